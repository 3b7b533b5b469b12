"""How long work reports on itself, and learns that it should stop."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.errors import CancelledError


class Progress(NamedTuple):
    work: str  # "Indexing", "Scanning archives", "Searching"...
    done: int
    total: int

    @property
    def percent(self) -> int:
        return min(100 * self.done // max(self.total, 1), 100)


class Monitor(NamedTuple):
    report: Callable[[Progress], object] = lambda _: None
    cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        if self.cancelled():
            raise CancelledError


QUIET = Monitor()
