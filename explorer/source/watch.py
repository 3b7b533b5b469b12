"""Knowing when to look at the log again."""

import threading
from contextlib import suppress

LOOK_EVERY = 1.0  # seconds; network and container mounts send no notices


class Watcher:
    """Turns file system notices into one wake-up flag, so that a burst of them is one look."""

    def __init__(self, folders: list[tuple[str, bool]]) -> None:
        self._changed = threading.Event()
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._watch, args=(paths, recursive), name="watcher", daemon=True)
            for recursive in (True, False)
            if (paths := [path for path, deep in folders if deep == recursive])
        ]
        for thread in self._threads:
            thread.start()

    def _watch(self, paths: list[str], recursive: bool) -> None:
        import watchfiles

        while not self._stop.is_set():
            # A watch can fail to start, or end with its folder. The timer covers for it until it is back.
            with suppress(Exception):
                for _ in watchfiles.watch(
                    *paths,
                    watch_filter=None,
                    debounce=20,
                    step=5,
                    stop_event=self._stop,
                    recursive=recursive,
                    raise_interrupt=False,
                    ignore_permission_denied=True,
                ):
                    self._changed.set()
            self._stop.wait(5 * LOOK_EVERY)

    def wake(self) -> None:
        self._changed.set()

    def wait(self) -> None:
        """Return when something may have changed."""
        self._changed.wait(LOOK_EVERY)
        self._changed.clear()

    def close(self) -> None:
        self._stop.set()
        self.wake()
        for thread in self._threads:
            thread.join()
