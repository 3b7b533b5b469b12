"""What a format must provide. `docs/formats.md` explains how to add one."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from explorer.formats.links import Links

Record = dict[str, Any]
Context = dict[str, Any]

# A line's mark: its level, or why it has none. NOISE is a debug event that the UI may fold.
NOISE, DEBUG, INFO, WARNING, ERROR, DAMAGED, BLANK = range(7)
LEVELS = ("debug", "debug", "info", "warning", "error", "warning", "debug")
NO_SEQ = -(2**63)
NO_TIME = float("nan")

# A title that the producer keeps outside its logs gives way only to one of this rank or higher.
OUTSIDE_TITLE_RANK = 5

# The tables that `Skim.keys` may name.
KEY_TABLES = (
    *("run", "session", "correlation", "causation", "transaction", "batch"),
    *("supersede", "entity", "obligation", "input_hash", "call"),
)

# (id or "", seq or NO_SEQ, epoch seconds or NO_TIME, mark, (type, actor, category), keys, fact).
# Keys are "table:value" strings. The fact is any plain data for `link`, or None to skip that step.
# A bare tuple, because one is made for every line. Its strings come from `record.text`.
Skim = tuple[str, int, float, int, tuple[str, str, str], tuple[str, ...], Any]


class Head(NamedTuple):
    """The start of a file, from which its format and context are read."""

    path: str
    stream: str  # the name below the log's root, without rotation or compression suffixes
    records: list[Record]  # the first JSON objects; may be empty
    fields: Mapping[str, str]  # the user's mapping: "task", "time", "level"... to a field path


class Clue(NamedTuple):
    """What one event means for its task's failure trace."""

    text: str  # in words; may have several lines
    opens: bool = False  # starts an attempt; starts of different types, with no clue between, are one
    ends: str = ""  # how the attempt ended, if this event ends it
    failure: bool = False
    suspect: bool = False  # taken as an inferred cause of the attempt's next failure
    prompt: bool = False  # taken as an inferred cause of every failure until the next prompt
    reasonless: bool = False  # a failure that takes its reason from the latest suspect or failure
    only_if_open: bool = False  # ignored unless an attempt is under way
    name: str = ""  # how later clues refer to this event, besides its id
    other_names: tuple[str, ...] = ()  # of further calls that the same event makes
    refers: tuple[str, ...] = ()  # names or ids of the events that the record gives as its causes
    awaits: bool = False  # a call: reported as never returned unless a later clue refers to it
    topic: str = ""  # what was tried; left empty, it is the topic of the event referred to
    success: bool = False  # recovers the open failures on its topic, or all of them for the topic "*"


class Format:
    """One producer's records. An instance reads one file, and is made from that file's context."""

    # True if no other file can add to a task, so that unscanned archives leave it complete.
    self_contained: ClassVar[bool] = False
    # Types that the trace reads besides warnings and errors. None reads all but debug events.
    clue_types: ClassVar[frozenset[str] | None] = frozenset()
    # Top-level keys that the body pane lists first.
    telling_keys: ClassVar[tuple[str, ...]] = ()

    def __init__(self, context: Context) -> None:
        self.context = context

    @classmethod
    def recognises(cls, head: Head) -> bool:
        raise NotImplementedError

    @classmethod
    def read_context(cls, head: Head) -> Context:
        """Step 1: JSON data that every line of the file needs. Must work on unrecognised files too."""
        return {}

    def skim(self, line: bytes) -> Skim | None:
        """Step 2: one line's keys and facts, or None if it is no JSON object. Never raises."""
        raise NotImplementedError

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        """Step 3: take (row, fact) in file order. The result must not depend on where calls divide a file."""
        raise NotImplementedError

    def event_id(self, body: Record) -> str:
        """The id that `skim` gives this record."""
        return ""

    def summary(self, body: Record) -> str:
        """The record in a few words. The caller cuts it to one line."""
        raise NotImplementedError

    def unwrapped(self, body: Record) -> Record | None:
        """The logical record inside a wrapper, for field paths."""
        return None

    def as_written(self, path: tuple[str | int, ...]) -> tuple[str | int, ...]:
        """Where a path in the unwrapped record leads in the record itself."""
        return path

    def cause(self, body: Record) -> str:
        """The id of the event that caused this one, where its `causation` key does not say."""
        return ""

    def clue(self, body: Record, mark: int) -> Clue | None:
        """What the event means for a failure trace. `mark` is the index's, after linking."""
        return Clue(self.summary(body), failure=mark == ERROR, suspect=mark == WARNING)

    def seal_holds(self, body: Record) -> bool:
        """False if the record carries a checksum of itself that does not match."""
        return True

    @classmethod
    def outside_titles(cls, path: str) -> dict[str, str]:
        """Task titles that the producer keeps outside its logs, given a log folder and its slash."""
        return {}
