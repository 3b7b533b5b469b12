"""The one entry object. The UI, the commands and programs all go through it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self, TypeVar

from explorer import formats
from explorer.errors import EvexError, LogChangedError
from explorer.history import History
from explorer.index.dialect import Options
from explorer.index.event import Event
from explorer.index.selection import Selection
from explorer.index.view import View
from explorer.progress import QUIET, Monitor
from explorer.source.cache import CacheFolder
from explorer.source.origin import Origin

if TYPE_CHECKING:
    from explorer.query.search import Search
    from explorer.query.task_filter import TaskFilter
    from explorer.query.terms import Node
    from explorer.tasks.board import Board
    from explorer.tasks.fold import Limit
    from explorer.tasks.task import Task
    from explorer.tasks.trace import Trace
    from explorer.verify import Verdict

Result = TypeVar("Result")
PathLike = str | os.PathLike[str]
When = int | str | datetime | Event

_PARALLEL_FROM = 12 << 20  # bytes; below this, starting workers costs more than they save
_BACKGROUND_FROM = 1 << 20  # beside a UI, all but the smallest jobs leave its process


class Log:
    """Answers come from the whole history, scanning archives when they must. Threads can share it."""

    def __init__(
        self,
        path: PathLike | Sequence[PathLike] | None = None,
        *,
        hot_only: bool = False,
        format: str | None = None,
        fields: Mapping[str, str] | None = None,
        monitor: Monitor = QUIET,
        background: bool = False,
    ) -> None:
        """With `background`, nothing is read or scanned until the caller asks."""
        paths = [] if path is None else [path] if isinstance(path, str | os.PathLike) else path
        for given, known, kind in (
            ([format] if format else [], formats.NAMES, "format"),
            (fields or {}, formats.FIELDS, "field"),
        ):
            if unknown := set(given) - set(known):
                raise EvexError(f"unknown {kind} {min(unknown)}; choose from {', '.join(known)}")
        self.origin = origin = Origin([os.fspath(path) for path in paths])
        self.monitor, self._background = monitor, background
        folder = CacheFolder(origin.paths, lasting=not (origin.pipes or origin.packed))
        self.notices: list[str] = []
        # Formats write an index as a step; queries write it in brackets.
        options = Options(
            format, {name: re.sub(r"\[(\d+)\]", r".\1", at) for name, at in (fields or {}).items()}
        )
        self.history = History(
            origin, folder, options, hot_only, _BACKGROUND_FROM if background else _PARALLEL_FROM
        )
        self.history.on_notice = self._note
        self._board: Board | None = None
        try:
            origin.start(folder.path)
            if not background:
                origin.drain()
                self.history.refresh(monitor)
                self.check_readable()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.history.close()
        self.history.folder.close()

    def _note(self, notice: str) -> None:
        self.notices[:] = [*self.notices[-99:], notice]

    @property
    def view(self) -> View:
        """What has been read so far, as of the last refresh."""
        return self.history.view

    @property
    def board(self) -> "Board":
        if self._board is None:  # one task's timeline never needs it
            from explorer.tasks.board import Board
            from explorer.tasks.snapshots import Snapshots

            self._board = Board(Snapshots(self.history.folder))
        return self._board

    def refresh(self) -> int:
        """Read what has changed on disk. Returns the change in the number of hot events."""
        before = self.view
        self.history.refresh(self.monitor)
        return self.view.hot_events - before.hot_events

    def check_listed(self) -> None:
        """Refuse a path with no log files, without reading any."""
        listed, faults = (self.view.listed, []) if self.view.listed else self.origin.list_files()
        if not listed:
            nothing = f"{self.origin.label}: no log files here; evex reads a .towow ledger or JSON Lines"
            raise EvexError(faults[0] if faults else nothing)

    def check_readable(self) -> None:
        """Refuse a path in which no line is JSON."""
        self.check_listed()
        view = self.view
        if view.not_json and not view.unscanned and not any(shown.rows for shown in view.files):
            raise EvexError(view.faults[0] if view.faults else view.warnings()[0])

    def whole_view(self) -> View:
        """The view with every archive in it, unless the log is hot-only."""
        if not self._background:
            self.history.scan(self.monitor)
        return self.view

    def steadily(self, work: Callable[[], Result]) -> Result:
        """Do `work` again if a file changes under it."""
        for distrust in (False, True, True):
            try:
                return work()
            except LogChangedError as error:
                if distrust:
                    self.history.distrust(error.file)
                self.refresh()
        return work()

    def search(self, node: "Node") -> "Search":
        from explorer.query.search import Search

        return Search(node, self.history.parallel_from * 4)

    def task_filter(self, query: str) -> "TaskFilter | None":
        if not query:
            return None
        from explorer.query.parser import parse
        from explorer.query.task_filter import TaskFilter

        return TaskFilter(parse(query, tasks=True), self.search)

    def events(self, query: str = "", task: str | None = None) -> Selection:
        """The events that match, in log order: a lazy sequence."""
        search = self.search(_node(query, task))
        view = self.whole_view()
        return Selection(view, search.hits(view, self.monitor))

    def tasks(self, query: str = "", at: When | None = None) -> "list[Task]":
        """Tasks in the order in which they began; with `at`, as they stood then."""
        chooser = self.task_filter(query)

        def work() -> "list[Task]":
            view = self.whole_view()
            limit = None if at is None else self.limit(at)
            tasks = (
                self.board.past(view, limit, self.monitor) if limit else self.board.tasks(view, self.monitor)
            )
            chosen = chooser.apply(tasks, view, self.monitor, limit) if chooser else tasks.values()
            return sorted(chosen, key=lambda task: (task.first_seconds or 0, task.id))

        return self.steadily(work)

    def limit(self, at: When) -> "Limit":
        from explorer.query.values import time_span
        from explorer.tasks import past

        if isinstance(at, Event):
            return past.until_event(at, self.origin.is_one_sequence)
        if isinstance(at, int) or (isinstance(at, str) and at.isdecimal() and len(at) < 19):
            return past.until_seq(self.view, int(at))
        try:
            return past.until_time(
                time_span(at if isinstance(at, str) else at.isoformat(timespec="microseconds"))[1]
            )
        except ValueError as error:
            raise EvexError(f"{at}: {error}, or a sequence number") from None

    def task(self, task_id: str) -> "Task | None":
        return self.steadily(lambda: self.board.task(self.whole_view(), task_id, self.monitor))

    def why(self, task_id: str) -> "Trace | None":
        """The task's failure trace, or None if there is no such task."""
        from explorer.tasks.trace import trace

        return self.steadily(lambda: (task := self.task(task_id)) and trace(self.view, task, self.monitor))

    def counts(self, key: str, query: str = "", task: str | None = None) -> list[tuple[str, int]]:
        """Each value of a key or a body field among the matching events, commonest first."""
        from explorer.query.counts import count_values

        return self.steadily(lambda: count_values(self.events(query, task), key, self.monitor).most_common())

    def get(self, name: str) -> Event | None:
        """The event with this id, or the line at `FILE:LINE`. Hot files first, then the archives."""

        def work() -> Event | None:
            place = re.fullmatch(r"(.+):(\d{1,18})", name)
            file = place and self.origin.file_named(place[1], self.view.listed)
            if place and file:
                return (self.whole_view() if file.archived else self.view).at_line(file, int(place[2]))
            return self.view.with_id(name, hot_only=True) or self.whole_view().with_id(name)

        return self.steadily(work)

    def __contains__(self, event_id: object) -> bool:
        """Whether the hot index has this id. No scan changes the answer."""
        return isinstance(event_id, str) and bool(
            self.steadily(lambda: self.view.with_id(event_id, hot_only=True))
        )

    def follow(self, query: str = "", task: str | None = None, from_start: bool = False) -> Iterator[Event]:
        """Matching events that arrive from now on, each once. It ends only when a pipe closes."""
        batches = self.follow_batches(query, task, from_start)
        return (event for batch in batches for event in batch)

    def follow_batches(
        self, query: str = "", task: str | None = None, from_start: bool = False
    ) -> Iterator[Selection]:
        from explorer.query.follow import Follower
        from explorer.source.watch import Watcher

        follower = Follower(self.search(_node(query, task)), None if from_start else self.view)

        def batches() -> Iterator[Selection]:
            watcher = Watcher(self.origin.watched())
            try:
                written = None
                while True:
                    is_last = bool(self.origin.pipes) and not self.origin.paths and not self.origin.flowing
                    self.history.refresh(self.monitor, written=None if is_last else written)
                    if from_start:
                        self.history.scan(self.monitor)
                    yield self.steadily(lambda: follower.news(self.view, self.monitor))
                    if is_last:
                        return
                    written = watcher.wait()
            finally:
                watcher.close()

        return batches()

    def status(self) -> dict[str, Any]:
        """The state of the index and of task state, both brought up to date. Scans no archive."""
        from explorer.status import status

        return self.steadily(lambda: status(self.history, self.board, self.monitor))

    def verify(self) -> "Verdict":
        """Compare all that is derived with a full replay, and rebuild what differs."""
        from explorer.verify import verify

        return self.steadily(lambda: verify(self.history, self.board, self.monitor))


def _node(query: str, task: str | None) -> "Node":
    from explorer.query.terms import EVERYTHING, All, Key

    node: Node = EVERYTHING
    if query:
        from explorer.query.parser import parse

        node = parse(query)
    return node if task is None else All((Key("task", task), node))
