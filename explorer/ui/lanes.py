"""Background work in lanes: each runs one job at a time, and only its newest request matters."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from explorer.errors import CancelledError, EvexError
from explorer.progress import Monitor, Progress

Result = TypeVar("Result")
Deliver = Callable[[Callable[[], object]], object]  # runs a function on the UI thread

REPORT_EVERY = 0.15  # seconds; work that is quicker than this shows no progress at all
_LONGEST_REST = 2.0


def explanation(error: Exception) -> str:
    return str(error) if isinstance(error, EvexError) else f"{type(error).__name__}: {error}"


class Lane:
    def __init__(
        self,
        deliver: Deliver,
        on_progress: Callable[[], object],
        on_error: Callable[[Exception], object],
        least_rest: float,
    ) -> None:
        self._least_rest = least_rest
        self._deliver, self._on_progress, self._on_error = deliver, on_progress, on_error
        self._wake = threading.Condition()
        self._pending: tuple[Callable[[Monitor], Any], Callable[[Any], object], bool] | None = None
        self._generation = 0  # a job whose generation has passed is cancelled, and its reply dropped
        self._unfinished = 0
        self._is_closed = False
        self._thread: threading.Thread | None = None
        self.progress: Progress | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._pending or self._unfinished)

    def submit(
        self, work: Callable[[Monitor], Result], done: Callable[[Result], object], urgent: bool = True
    ) -> None:
        """An urgent job cancels the running one. Any other waits for it, and then for a rest."""
        with self._wake:
            self._generation += urgent
            self._pending = work, done, urgent or bool(self._pending and self._pending[2])
            self._wake.notify()
        if not self._thread:
            self._thread = threading.Thread(target=self._serve, daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        with self._wake:
            self._generation += 1
            self._pending = self.progress = None

    def stream(self, monitor: Monitor, call: Callable[[], object]) -> None:
        """From a job: show a partial result, unless the job has been cancelled by then."""
        self._deliver(lambda: monitor.cancelled() or call())

    def close(self) -> None:
        with self._wake:
            self._is_closed = True
            self._generation += 1
            self._wake.notify()
        if self._thread:
            self._thread.join(2)

    def _serve(self) -> None:
        rest = 0.0
        while True:
            with self._wake:
                self._wake.wait_for(lambda: self._is_closed or (self._pending and self._pending[2]), rest)
                self._wake.wait_for(lambda: self._is_closed or self._pending)
                if self._is_closed or not self._pending:
                    return
                self._unfinished += 1
                (work, done, _), self._pending = self._pending, None
                generation = self._generation
            started = time.monotonic()
            self._run(work, done, generation)
            took = time.monotonic() - started
            rest = min(max(3 * took, self._least_rest) if self._least_rest else took, _LONGEST_REST)

    def _run(self, work: Callable[[Monitor], Any], done: Callable[[Any], object], generation: int) -> None:
        next_report = time.monotonic() + REPORT_EVERY

        def report(progress: Progress) -> None:
            nonlocal next_report
            if time.monotonic() >= next_report and generation == self._generation:
                next_report, self.progress = time.monotonic() + REPORT_EVERY, progress
                self._deliver(self._on_progress)

        def finish() -> None:
            with self._wake:
                self._unfinished -= 1
            if had_progress:
                self._on_progress()
            if generation == self._generation and reply:
                reply(result)

        reply: Callable[[Any], object] | None = done
        try:
            result = work(Monitor(report, lambda: generation != self._generation))
        except CancelledError:
            reply = result = None
        except Exception as error:  # shown, since a crash report would print log text
            reply, result = self._on_error, error
        had_progress, self.progress = self.progress, None
        self._deliver(finish)
