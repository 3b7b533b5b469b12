"""The private folder that holds all that evex derives from one log."""

import os
import time
from contextlib import suppress

from xxhash import xxh3_64_hexdigest

_OWNER = "log-paths"  # names the log, and marks the folder as ours to delete
_SWEEP_EVERY = 3600


def cache_root() -> str:
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.abspath(os.environ.get("EVEX_CACHE_DIR") or os.path.join(user_cache, "evex"))


class CacheFolder:
    def __init__(self, paths: list[str], lasting: bool) -> None:
        """A cache that is not `lasting` belongs to this process, and goes when it ends."""
        self._owner = b"\0".join(map(os.fsencode, paths))
        self._lasting = lasting
        self._root = cache_root()
        self._name = "log-" + xxh3_64_hexdigest(self._owner) if lasting else f"run-{os.getpid()}-{id(self):x}"
        is_new = not os.path.isdir(self.path)
        if not self.create() and not lasting:
            import tempfile

            with suppress(OSError):
                self._root = tempfile.gettempdir()  # a spool cannot live in memory
            self.create()
        self._sweep(is_new)

    @property
    def path(self) -> str:
        return os.path.join(self._root, self._name)

    def create(self) -> bool:
        """Make the folder if it has gone. False if that cannot be done."""
        try:
            if _owner_of(self.path) != self._owner:
                os.makedirs(self._root, 0o700, exist_ok=True)
                os.makedirs(self.path, 0o700, exist_ok=True)
                self.publish(_OWNER, [self._owner])
        except OSError:
            return False
        return True

    def publish(self, name: str, pieces: list[bytes]) -> None:
        """Write a private file so that no reader ever sees half of it."""
        draft = f"{self.path}/draft-{os.getpid()}-{id(pieces):x}"
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
                stream.writelines(pieces)
            os.replace(draft, f"{self.path}/{name}")
        finally:
            with suppress(OSError):
                os.unlink(draft)

    def names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except OSError:
            return []

    def remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(f"{self.path}/{name}")

    def close(self) -> None:
        if not self._lasting or not _any_exists(self._owner):
            _remove_tree(self.path)

    def _sweep(self, is_new: bool) -> None:
        """Clear away what killed processes left, and the caches of logs that no longer exist."""
        for name in self.names():
            if name.startswith("draft-") and not _is_running(name):
                self.remove(name)
        with suppress(OSError):
            names = os.listdir(self._root)
            # With few caches a sweep is free. With many, it waits for a new one or for an hour.
            if not is_new and len(names) > 50 and time.time() - os.stat(self._root).st_mtime < _SWEEP_EVERY:
                return
            for name in names:
                folder = os.path.join(self._root, name)
                if (
                    name == self._name
                    or name[:4] not in ("log-", "run-")
                    or (owner := _owner_of(folder)) is None
                ):
                    continue
                if not (_any_exists(owner) if name.startswith("log-") else _is_running(name)):
                    _remove_tree(folder)
            if self._root == cache_root():
                os.utime(self._root)


def _owner_of(folder: str) -> bytes | None:
    try:
        with open(f"{folder}/{_OWNER}", "rb") as stream:
            return stream.read()
    except OSError:
        return None


def _any_exists(owner: bytes) -> bool:
    return any(map(os.path.exists, owner.split(b"\0")))


def _is_running(name: str) -> bool:
    """Whether the process whose id follows the first dash is alive."""
    try:
        os.kill(int(name.split("-")[1]), 0)
    except (ProcessLookupError, ValueError, OverflowError):
        return False
    except PermissionError:
        pass
    return True


def _remove_tree(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
