"""A log that keeps itself up to date on a thread of its own. It starts before Textual has loaded."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Self

from explorer import workers
from explorer.errors import CancelledError, EvexError
from explorer.log import Log
from explorer.progress import Monitor, Progress
from explorer.source.watch import Watcher
from explorer.ui.lanes import REPORT_EVERY, explanation

_SECTION_CACHE_BYTES = 128 << 20  # more than a command needs, since the UI comes back to the same parts
_SWITCH_INTERVAL = 0.0005  # seconds that the UI thread may wait for a busy one


class Session:
    def __init__(self, log: Log, label: str, follow: bool = False) -> None:
        self.log, self.label = log, label
        self.follow = follow or bool(log.origin.pipes)
        self.listener: Callable[[], object] = lambda: None  # called from any thread
        self.notices: deque[str] = deque(maxlen=20)
        self.progress: Progress | None = None
        self.is_ready = False  # the first read is over
        self.fault = ""
        self.refusal = ""  # why there is nothing to show at all
        self._stop = threading.Event()
        self._watcher: Watcher | None = None
        self._thread = threading.Thread(target=self._open, name="open", daemon=True)
        self._tail_thread = threading.Thread(target=self._tail, name="tail", daemon=True)
        log.history.hot.shelf.decoded.capacity = _SECTION_CACHE_BYTES
        log.history.on_view = lambda _: self.listener()
        log.history.on_notice = self._notice

    def __enter__(self) -> Self:
        self._interval = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        workers.niceness = 10
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        if self._watcher:
            self._watcher.wake()
        self._tail_thread.join()
        sys.setswitchinterval(self._interval)
        workers.niceness = 0

    def _notice(self, notice: str) -> None:
        self.notices.append(notice)
        self.listener()

    def _open(self) -> None:
        history, origin = self.log.history, self.log.origin
        self._attempt(partial(history.refresh, is_first=True))
        self._tail_thread.start()
        self._attempt(history.read_backlog)
        try:
            if not (origin.pipes or self.fault or self._stop.is_set()):
                self.log.check_readable()
        except EvexError as error:
            self.refusal = str(error)
        self.is_ready = True
        self.listener()

    def _tail(self) -> None:
        self._watcher = watcher = Watcher(self.log.origin.watched())
        try:
            while not self._stop.is_set():
                self._attempt(partial(self.log.history.refresh, written=watcher.wait()))
        finally:
            watcher.close()

    def _attempt(self, read: Callable[[Monitor], None]) -> None:
        before = self.fault, self.log.origin.flowing
        next_report, has_reported = time.monotonic() + REPORT_EVERY * self.is_ready, False

        def report(progress: Progress) -> None:
            nonlocal next_report, has_reported
            if time.monotonic() >= next_report:
                self.progress, next_report, has_reported = progress, time.monotonic() + REPORT_EVERY, True
                self.listener()

        try:
            read(Monitor(report, self._stop.is_set))
            self.fault = ""
        except CancelledError:
            return
        except Exception as error:  # the tail must go on, and say what is wrong until it mends
            self.fault = explanation(error)
        if has_reported:
            self.progress = None
        if has_reported or before != (self.fault, self.log.origin.flowing) or self.log.origin.pipes:
            self.listener()
