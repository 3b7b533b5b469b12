"""Interleaving many things that happen at once into one ledger."""

import heapq
import itertools
from collections.abc import Callable, Iterator

from explorer.demo.writer import RecordWriter

# Writes records, and yields the seconds that pass before it goes on.
Script = Iterator[float]


class Schedule:
    def __init__(self, writer: RecordWriter) -> None:
        self.writer = writer
        self.time = writer.now
        self._waiting: list[tuple[float, int, Script]] = []
        self._order = itertools.count()

    def start(self, at: float, *scripts: Script) -> None:
        """The scripts run one after another."""
        heapq.heappush(self._waiting, (at, next(self._order), itertools.chain(*scripts)))

    def run_until(self, end: float) -> None:
        while self._waiting and self._waiting[0][0] <= end:
            self.time, _, script = heapq.heappop(self._waiting)
            if not self.writer.wall_clock:
                self.writer.now = max(self.writer.now, self.time)
            if (pause := next(script, None)) is not None:
                heapq.heappush(self._waiting, (self.time + pause, next(self._order), script))
        self.time = end


def wait(seconds: float) -> Script:
    yield seconds


def once(action: Callable[[], object]) -> Script:
    action()
    yield 0
