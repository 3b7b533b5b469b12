"""Knowing when to look at the log again."""

import atexit
import threading
import time
from contextlib import suppress

LOOK_EVERY = 1.0  # seconds; network and container mounts send no notices


class Watcher:
    """Gathers file system notices, so that a burst of them is one look."""

    def __init__(self, folders: list[tuple[str, bool]]) -> None:
        self._changed = threading.Event()
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._written: set[str] | None = set()
        self._returned = self._full_look_due = time.monotonic()
        self._was_full = False
        self._threads = [
            threading.Thread(target=self._watch, args=(paths, recursive), name="watcher", daemon=True)
            for recursive in (True, False)
            if (paths := [path for path, deep in folders if deep == recursive])
        ]
        for thread in self._threads:
            thread.start()
        atexit.register(self.close)  # a thread left inside watchfiles can abort the interpreter's exit

    def _watch(self, paths: list[str], recursive: bool) -> None:
        import watchfiles

        while not self._stop.is_set():
            # A watch can fail to start, or end with its folder. The timer covers for it until it is back.
            with suppress(Exception):
                for changes in watchfiles.watch(
                    *paths,
                    watch_filter=None,
                    debounce=20,
                    step=3,
                    stop_event=self._stop,
                    recursive=recursive,
                    raise_interrupt=False,
                    ignore_permission_denied=True,
                ):
                    with self._lock:
                        if any(change != watchfiles.Change.modified for change, _ in changes):
                            self._written = None
                        elif self._written is not None:
                            self._written.update(path for _, path in changes)
                        self._changed.set()
            self._stop.wait(5 * LOOK_EVERY)

    def wake(self) -> None:
        self._changed.set()

    def wait(self) -> set[str] | None:
        """Return when something may have changed: with the files written to, or None if it could be any."""
        now = time.monotonic()
        if self._was_full:  # looking at thousands of files takes a while, so it is done less often
            self._full_look_due = now + min(max(LOOK_EVERY, 20 * (now - self._returned)), 3 * LOOK_EVERY)
        self._changed.wait(self._full_look_due - now)
        with self._lock:
            written, self._written = self._written, set()
            self._changed.clear()
        self._returned = time.monotonic()
        self._was_full = not written or self._returned >= self._full_look_due
        return None if self._was_full else written

    def close(self) -> None:
        atexit.unregister(self.close)
        self._stop.set()
        self.wake()
        for thread in self._threads:
            thread.join()
