"""Archived history: the slow scan, and the catalogue that it leaves apart from the hot index."""

from collections.abc import Callable, Iterable, Sequence

from explorer.index.indexed import IndexedFile
from explorer.index.indexer import Indexer, Plan
from explorer.progress import Monitor
from explorer.source.files import LogFile


class Catalogue:
    def __init__(self, indexer: Indexer) -> None:
        self.indexer = indexer
        self._left: set[tuple[int, int]] | None = None  # those not catalogued at the last look

    @property
    def files(self) -> dict[str, IndexedFile]:
        return self.indexer.files

    def survey(self, archives: Sequence[LogFile]) -> tuple[list[LogFile], dict[str, str]]:
        """Forget archives that changed. Returns those new since the last look, and what happened to each."""
        left = self._left and self._left - {known.file.identity for known in list(self.files.values())}
        plans, happened = self.indexer.survey(archives)
        arrived = [] if left is None else [plan.file for plan in plans if plan.file.identity not in left]
        self._left = {plan.file.identity for plan in plans}
        return arrived, happened

    def scan(self, archives: Iterable[LogFile], monitor: Monitor, step: Callable[[], None]) -> bool:
        """Stream the archives that are not yet catalogued. False if one of them moved meanwhile."""
        plans = [Plan(file) for file in archives if file.name not in self.files]
        return self.indexer.read(plans, "Scanning archives", monitor, step)
