"""Archived history: the slow scan, and the catalogue that it leaves apart from the hot index."""

from collections.abc import Callable, Iterable, Sequence

from explorer.index.indexed import IndexedFile
from explorer.index.indexer import Indexer, Plan
from explorer.progress import Monitor
from explorer.source.files import LogFile


class Catalogue:
    def __init__(self, indexer: Indexer) -> None:
        self.indexer = indexer
        self._seen: set[str] | None = None

    @property
    def files(self) -> dict[str, IndexedFile]:
        return self.indexer.files

    def survey(self, archives: Sequence[LogFile]) -> tuple[list[LogFile], dict[str, str]]:
        """Forget archives that changed. Returns those new since the last look, and what happened to each."""
        plans, happened = self.indexer.survey(archives)
        arrived = [] if self._seen is None else [p.file for p in plans if p.file.name not in self._seen]
        self._seen = {file.name for file in archives}
        return arrived, happened

    def scan(self, archives: Iterable[LogFile], monitor: Monitor, step: Callable[[], None]) -> bool:
        """Stream the archives that are not yet catalogued. False if one of them moved meanwhile."""
        plans = [Plan(file) for file in archives if file.name not in self.files]
        return self.indexer.read(plans, "Scanning archives", monitor, step)
