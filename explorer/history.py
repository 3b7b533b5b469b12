"""Everything derived from one log's files, kept in step with them and published as views."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Set

from explorer.archive import Catalogue
from explorer.errors import EvexError
from explorer.index.bodies import Bodies
from explorer.index.dialect import Options
from explorer.index.indexed import Part, Shelf
from explorer.index.indexer import Indexer, Plan
from explorer.index.part import INDEX_VERSION
from explorer.index.store import Store
from explorer.index.view import View
from explorer.lru import Lru
from explorer.progress import QUIET, Monitor
from explorer.source.cache import CacheFolder
from explorer.source.files import LogFile, restamped, unarchived_name
from explorer.source.origin import Origin
from explorer.text import plural

SECTION_CACHE_BYTES = 24 << 20
_TRIES = 4
_BACKLOG_FROM = 32 << 20  # bytes
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 2.0  # seconds


class History:
    def __init__(
        self, origin: Origin, folder: CacheFolder, options: Options, hot_only: bool, parallel_from: int
    ) -> None:
        self.origin, self.folder, self.options, self.hot_only = origin, folder, options, hot_only
        self.parallel_from = parallel_from
        names = [f"{name}-{INDEX_VERSION}.db" for name in ("index", "catalogue")]
        for name in folder.names():
            if ".db" in name and name.removesuffix("-journal") not in names:
                folder.remove(name)
        self._sections = Lru(SECTION_CACHE_BYTES)
        self.hot, archived = (
            Indexer(Shelf(Store(folder, name), self._sections), options, parallel_from) for name in names
        )
        self.catalogue = Catalogue(archived)
        self.bodies = Bodies(self._relocate)
        self.view = View([], {}, self.bodies)
        self.on_view: Callable[[View], object] = lambda _: None
        self.on_notice: Callable[[str], object] = lambda _: None
        self._listed: tuple[Sequence[LogFile], Sequence[str]] = [], []
        self._hot_files = self.hot.files
        self._backlog: dict[str, Plan] = {}
        self._writer = threading.RLock()
        self._publisher = threading.Lock()

    @property
    def lines_parsed(self) -> int:
        return self.hot.shelf.lines_parsed + self.catalogue.indexer.shelf.lines_parsed

    def refresh(
        self, monitor: Monitor = QUIET, is_first: bool = False, written: Set[str] | None = None
    ) -> None:
        """Bring the hot index up to date.

        A UI's first look publishes views as it goes, and leaves a long read of older files to `read_backlog`.
        `written` names the only files to look at.
        """
        with self._writer:
            for _ in range(_TRIES):
                if self._look(monitor, is_first, written):
                    break
                written = None
            else:
                listed, faults = self._listed
                moving = [
                    f"{f.name}: keeps changing"
                    for f in listed
                    if not f.archived and f.name not in self.hot.files and f.name not in self._backlog
                ]
                self._listed = listed, [*faults, *moving]
            self._publish()

    def _look(self, monitor: Monitor, is_first: bool, written: Set[str] | None) -> bool:
        listed, faults = self._listed
        if not (written and (listed := restamped(listed, written))):
            if self.origin.is_spooled:
                self.folder.create()  # it may have been deleted
            listed, faults = self.origin.list_files()
        plans, happened = self.hot.survey([file for file in listed if not file.archived])
        if is_first and not self._backlog:
            older = plans[:-1]
            if sum(plan.file.size - plan.start for plan in older) >= _BACKLOG_FROM:
                self._backlog = {plan.file.name: plan for plan in older}
        plans = [plan for plan in plans if plan.file.name not in self._backlog]
        archives = [file for file in listed if file.archived]
        steady = True
        if not self.hot_only:
            arrived, to_archives = self.catalogue.survey(archives)
            happened |= to_archives
            # At once, so that a segment's tasks do not vanish when it is archived.
            steady = self.catalogue.scan(arrived, monitor, lambda: None)

        def settle() -> None:
            with self._publisher:  # a scan may be publishing, and must see both or neither
                self._listed, self._hot_files = (listed, faults), dict(self.hot.files)

        def step() -> None:
            settle()
            self._publish()

        steady &= self.hot.read(plans, "Indexing", monitor, _paced(step) if is_first else lambda: None)
        settle()
        for notice in _notices(happened, archives):
            self.on_notice(notice)
        return steady

    def read_backlog(self, monitor: Monitor) -> None:
        """It can run beside `refresh`, so the end of the log is live meanwhile."""

        def step() -> None:
            with self._publisher:
                self._hot_files = dict(self.hot.files)
            self._publish()

        if self._backlog:
            try:
                self.hot.read(list(self._backlog.values()), "Indexing", monitor, _paced(step))
            finally:
                self._backlog = {}
            self.refresh(monitor)

    def scan(self, monitor: Monitor = QUIET, in_steps: bool = False) -> None:
        """Catalogue every archive. It can run beside `refresh`."""
        if self.hot_only:
            return
        for _ in range(_TRIES):
            if not self.view.unscanned:
                return
            try:
                if self.catalogue.scan(
                    self.view.unscanned, monitor, _paced(self._publish) if in_steps else lambda: None
                ):
                    return
            finally:
                self._publish()
            self.refresh(monitor)
        raise EvexError("the archives keep changing; try again")

    def read_exactly(self, listed: Sequence[LogFile], monitor: Monitor) -> None:
        """Read files only as far as another view had them, for comparing the two."""
        self.hot.read(
            [Plan(file) for file in listed if not file.archived], "Replaying", monitor, lambda: None
        )
        self._listed = listed, []
        self._publish()
        self.scan(monitor)

    def hot_view(self) -> View:
        return View(self._listed[0], self._hot_files, self.bodies)

    def distrust(self, name: str, what: str = "rewritten") -> None:
        (self.catalogue.indexer if name in self.catalogue.files else self.hot).distrust(name, what)

    def _publish(self) -> None:
        with self._publisher:
            listed, faults = self._listed
            view = View(listed, self._hot_files | self.catalogue.files, self.bodies, faults, self.view)
            if not view.shows_the_same(self.view):
                self.view = view
                self.on_view(view)

    def _relocate(self, file: LogFile, digest: int) -> Iterator[tuple[Part, int]]:
        """Cheapest first, since every row of a held selection may come this way."""
        yield from self._places(file, digest)
        self.refresh()
        yield from self._places(file, digest)
        if any(part.file.name == file.name for part, _ in self._places(file, digest)):
            self.distrust(file.name)  # the index has it where it is not
            self.refresh()
            yield from self._places(file, digest)

    def _places(self, file: LogFile, digest: int) -> Iterator[tuple[Part, int]]:
        nearby = [span for span in self.view.spans if span.file.stream == file.stream]
        for span in sorted(nearby, key=lambda span: span.file.segment != file.segment):
            if rows := span.part.rows_holding("hashes", digest):
                yield span.part, rows[0]

    def forget(self) -> None:
        """Let go of the stores and of the sections read from them. Both come back on demand."""
        self._sections.clear()
        self._close_stores()

    def close(self) -> None:
        self.origin.close()
        self.bodies.close()
        self._close_stores()  # freeing the sections too would only delay a command's exit

    def _close_stores(self) -> None:
        self.hot.shelf.store.close()
        self.catalogue.indexer.shelf.store.close()


def _paced(step: Callable[[], None]) -> Callable[[], None]:
    """The first call goes through at once, and later ones ever less often: each repaints a screen."""
    due, pause = 0.0, _FIRST_PAUSE

    def paced() -> None:
        nonlocal due, pause
        if time.monotonic() >= due:
            step()
            due, pause = time.monotonic() + pause, min(pause * 1.6, _LONGEST_PAUSE)

    return paced


def _notices(happened: Mapping[str, str], archives: Sequence[LogFile]) -> list[str]:
    """One line for each kind of change."""
    archived = {unarchived_name(file.name) for file in archives} if happened else ()
    names_by_change: dict[str, list[str]] = {}
    for name, what in sorted(happened.items()):
        if what == "removed" and name in archived:
            what = "archived"
        names_by_change.setdefault(what, []).append(name)
    endings = {"archived": "", "removed": ", with its events"}
    return [
        f"{names[0]} was {what}{endings.get(what, ', and was read again')}"
        + (f"; so were {plural(len(names) - 1, 'other file')}" if len(names) > 1 else "")
        for what, names in names_by_change.items()
    ]
