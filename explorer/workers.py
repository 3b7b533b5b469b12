"""Runs jobs on every core.

`multiprocessing` would either fork, which is unsafe beside threads, or import the caller's main script
again. These workers are fresh interpreters that end the moment their parent's pipe closes.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any, TypeVar

from explorer.errors import CancelledError, EvexError

Job = TypeVar("Job")
Item = TypeVar("Item")

MOST_WORKERS = 8
_QUEUED = 2  # jobs handed to a worker ahead of time, so that it never waits for the parent
_AHEAD = 6  # jobs a worker may be ahead of the oldest unfinished one, which bounds buffered results
_ITEM, _DONE, _FAILED = range(3)
# Or glibc hands each block back to the system, and the next read faults it in again.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(32 << 20), "MALLOC_MMAP_THRESHOLD_": str(4 << 20)}
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from explorer.workers import serve; serve()"

niceness = 0  # a UI raises it, so that its keys come before its workers


def run(
    work: Callable[[Job], Iterable[Item]],
    jobs: Sequence[Job],
    parallel: bool,
    cancelled: Callable[[], bool] | None = None,
) -> Iterator[tuple[int, Item]]:
    """Yield (job number, item) for all that `work`, a module-level function, yields, in job order."""
    items = _in_workers(work, jobs) if parallel and jobs else _in_process(work, jobs)
    try:
        for item in items:
            if cancelled and cancelled():
                raise CancelledError
            if item is not None:
                yield item
    finally:
        items.close()


def _in_process(work: Callable[[Job], Iterable[Item]], jobs: Sequence[Job]) -> Any:
    return ((number, item) for number, job in enumerate(jobs) for item in work(job))


def _in_workers(work: Callable[[Job], Iterable[Item]], jobs: Sequence[Job]) -> Any:
    """Like `_in_process`, with a None at every pause so that the caller can cancel."""
    import selectors
    import subprocess

    home = os.path.dirname(os.path.dirname(__file__))
    flags = ["-I", "-S", f"-Xutf8={sys.flags.utf8_mode}"]  # file names must mean the same to both
    command = [sys.executable or "", *flags, "-c", _BOOT, *filter(None, sys.path), home]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    assigned: dict[Any, deque[int]] = {}
    results: dict[int, list[tuple[int, Any]]] = {}
    sent = oldest = 0
    with selectors.DefaultSelector() as selector:
        try:
            for _ in range(min(cores, MOST_WORKERS, len(jobs))):
                pipe = subprocess.PIPE
                try:
                    worker = subprocess.Popen(
                        command,
                        stdin=pipe,
                        stdout=pipe,
                        stderr=subprocess.DEVNULL,
                        process_group=0,
                        env=_KEEP_MEMORY | os.environ,
                    )
                except OSError:  # no more processes are allowed, or Python is embedded
                    break
                assigned[worker] = deque()
                if niceness:
                    with suppress(OSError):
                        os.setpriority(os.PRIO_PROCESS, worker.pid, niceness)
                assert worker.stdout
                selector.register(worker.stdout, selectors.EVENT_READ, worker)
                _widen(worker.stdout)
            if not assigned:
                yield from _in_process(work, jobs)
                return
            while oldest < len(jobs):
                while sent < min(len(jobs), oldest + _AHEAD * len(assigned)):
                    worker = min(assigned, key=lambda candidate: len(assigned[candidate]))
                    if len(assigned[worker]) >= (_QUEUED if len(jobs) - sent > len(assigned) else 1):
                        break
                    _send(worker.stdin, (work, jobs[sent]))
                    assigned[worker].append(sent)
                    sent += 1
                yield None
                for kind, value in results.pop(oldest, ()):
                    if kind == _FAILED:
                        raise value
                    if kind == _ITEM:
                        yield oldest, value
                    else:
                        oldest += 1
                has_work = oldest == sent or oldest in results
                for key, _ in selector.select(0 if has_work else 0.05):
                    kind, value = _receive(key.fd)
                    queue = assigned[key.data]
                    results.setdefault(queue[0] if kind == _ITEM else queue.popleft(), []).append(
                        (kind, value)
                    )
        except (EOFError, BrokenPipeError) as error:
            raise EvexError("a worker process ended early; it may have run out of memory") from error
        finally:
            for worker in assigned:
                worker.kill()
            for worker in assigned:
                with suppress(OSError), worker:
                    pass


def _widen(pipe: IO[bytes]) -> None:
    """Let a whole result fit in the pipe, where the system allows it, so that the worker moves on."""
    import fcntl

    with suppress(AttributeError, OSError):
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def _send(stream: Any, message: object) -> None:
    import pickle

    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    stream.write(len(data).to_bytes(8, "little") + data)
    stream.flush()


def _receive(descriptor: int) -> Any:
    import pickle

    return pickle.loads(_read(descriptor, int.from_bytes(_read(descriptor, 8), "little")))


def _read(descriptor: int, size: int) -> bytes:
    pieces = []
    while size:
        if not (piece := os.read(descriptor, min(size, 1 << 20))):
            raise EOFError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def serve() -> None:
    """A worker's main loop."""
    import gc
    import queue
    import threading

    gc.set_threshold(200_000, 50, 100)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(_receive(0))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        work, job = inbox.get()
        try:
            for item in work(job):
                _send(sys.stdout.buffer, (_ITEM, item))
            _send(sys.stdout.buffer, (_DONE, None))
        except Exception as error:
            _send(sys.stdout.buffer, (_FAILED, error))
