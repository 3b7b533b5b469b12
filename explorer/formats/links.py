"""What the link step can say about rows: whose they are, when they count and what they do to a task.

A row is a line's number in its file, from 0. An owner is a string made by `task`, `mention` or `join`.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

TASK, MENTION, JOIN = "T", "M", "J"
Owners = tuple[str, ...]

# Notes, with their values. tasks/state.py gives each its effect.
CREATED = "created"  # [title, parent or "", waits for a gate]; only the first counts
TITLE = "title"  # [rank, text, replaces a title of the same rank]; a higher rank wins
PARENT = "parent"  # task id
STATUS = "status"  # [status, the producer's own word or None]
STARTED = "started"  # the run's id or None: running until STATUS or STOPPED, unless completed or closed
STOPPED = "stopped"  # [cut off, rather than never begun; the run's id, or "" for any run]
TOKENS = "tokens"  # output tokens to add
DEPENDS = "depends"  # [task waited for, kind of edge, whether the edge now exists]
GATE_CLEARED = "gate_cleared"  # None


def task(task_id: str) -> str:
    """An id that is certainly a task."""
    return TASK + task_id


def mention(task_id: str) -> str:
    """An id that counts only if some event shows it to be a task."""
    return MENTION + task_id


def join(key: str) -> str:
    """Whoever owns the nearest earlier definition of `key`, in this file or one before it."""
    return JOIN + key


class Links:
    """The link step's output for one part of a file."""

    def __init__(self, carry: dict[str, Any], held: dict[str, list[int]]) -> None:
        self.carry = carry  # the format's own JSON state, handed to the file's next part; keep it small
        self.held = held
        self.owned: defaultdict[Owners, list[int]] = defaultdict(list)
        self.defined: dict[str, Owners] = {}
        self.notes: list[tuple[int, str, Any, str]] = []
        self.marks: dict[int, int] = {}
        self.gaps: list[tuple[int, int, int, int]] = []

    def resolve(self, owners: Iterable[str]) -> Owners:
        """Replace the joins that this part has defined so far."""
        found: dict[str, None] = {}
        for owner in owners:
            if owner in self.defined:
                found.update(dict.fromkeys(self.defined[owner]))
            else:
                found[owner] = None
        return tuple(found)

    def own(self, row: int, owners: Owners) -> Owners:
        """Give a row its owners, at most once. Returns them resolved, ready for `define`."""
        if self.defined or len(owners) > 1:
            owners = self.resolve(owners)
        if owners:
            self.owned[owners].append(row)
        return owners

    def define(self, key: str, owners: Owners) -> None:
        """Make `join(key)` mean `owners`, which `own` returned, for later rows."""
        self.defined[JOIN + key] = owners

    def note(self, row: int, verb: str, value: Any = None, task_id: str = "") -> None:
        """Record what a row does to `task_id` or, without one, to the row's owners."""
        self.notes.append((row, verb, value, task_id))

    def mark(self, row: int, mark: int) -> None:
        """Change the mark of a row of this part, such as a failure that was reported twice."""
        self.marks[row] = mark

    def hold(self, batch: str, row: int) -> None:
        """Keep a row uncommitted until its batch is released."""
        self.held.setdefault(batch, []).append(row)

    def release(self, batch: str) -> None:
        self.held.pop(batch, None)

    def gap(self, row: int, first_seq: int, last_seq: int, count: int) -> None:
        """Record that the writer discarded a range of events."""
        self.gaps.append((row, first_seq, last_seq, count))
