"""The story, carried on in real time."""

import itertools
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from explorer.demo.chores import chore
from explorer.demo.ledger import LedgerWriter
from explorer.demo.schedule import Schedule, Script
from explorer.demo.story import begin_story

_PACE = 30  # seconds of the story in a real second
_STEP = 0.1
_SEGMENT_LINES = 200


class Sequel:
    """Adds tasks and moves segments. The story's own segments stay where they are, to be looked at.

    Archives are never deleted, so after `most_archives` no task starts and sealed segments are discarded.
    """

    def __init__(self, writer: LedgerWriter, schedule: Schedule, most_archives: int = 200) -> None:
        self._writer, self._schedule, self._archives_left = writer, schedule, most_archives
        writer.segments.max_lines = _SEGMENT_LINES
        self._oldest_hot = writer.rotate()
        schedule.start(schedule.time + 180, self._new_tasks())

    def advance(self, seconds: float) -> None:
        writer = self._writer
        self._schedule.run_until(self._schedule.time + seconds)
        while self._oldest_hot < writer.segments.number - 1:
            if self._archives_left:
                self._archives_left -= 1
                writer.archive(self._oldest_hot, "gz" if self._oldest_hot % 2 else "zst")
            else:
                writer.discard(self._oldest_hot)
            self._oldest_hot += 1

    def _new_tasks(self) -> Script:
        numbers = itertools.count(10)
        while self._archives_left:
            self._schedule.start(self._schedule.time, chore(self._writer, next(numbers)))
            yield self._writer.random.uniform(300, 700)


@contextmanager
def live_demo() -> Iterator[str]:
    """Yields the path of a ledger that grows until the block ends, and is then removed."""
    with tempfile.TemporaryDirectory(prefix="evex-") as folder, ThreadPoolExecutor(1, "demo") as pool:
        writer, schedule = begin_story(Path(folder, "shop", ".towow"))
        writer.wall_clock = True
        sequel, stop = Sequel(writer, schedule), threading.Event()

        def keep_writing() -> None:
            while not stop.wait(_STEP):
                sequel.advance(_STEP * _PACE)

        writing = pool.submit(keep_writing)
        try:
            yield str(writer.root)
        finally:
            stop.set()
        writing.result()  # an error is raised here, rather than printed over the screen
