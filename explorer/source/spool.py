"""Plain, seekable copies of pipes and of compressed files that were named directly."""

import os
import shutil
import threading
from contextlib import suppress
from typing import IO

from xxhash import xxh3_64_hexdigest

from explorer.errors import EvexError
from explorer.source.compressed import Unpacker
from explorer.source.files import Stamp, stamp_of


class Spool:
    path = ""
    fault = ""
    flowing = False

    def update(self) -> None:
        """Bring the copy up to date, if that is not happening by itself."""

    def drain(self) -> None:
        """Wait for the end of the input."""

    def close(self) -> None:
        """Let go of the copy."""


class PackedSpool(Spool):
    def __init__(self, source: str, folder: str) -> None:
        self._source = source
        self._copied: tuple[Stamp | None, Stamp | None] | None = None  # the source's stamp, and the copy's
        # One copy a process, made afresh: a kept one could be damaged with nothing to check it against.
        self.path = f"{folder}/{xxh3_64_hexdigest(os.fsencode(source))}"

    def update(self) -> None:
        if (stamp := _stamp(self._source)) is None:
            with suppress(FileNotFoundError):
                os.unlink(self.path)
        elif (stamp, _stamp(self.path)) != self._copied:
            try:
                with Unpacker(self._source) as unpacker, _created(self.path) as copy:
                    shutil.copyfileobj(unpacker, copy)
            except OSError as error:
                raise EvexError(f"cannot unpack {self._source} into the cache: {error.strerror}") from None
            self._copied, self.fault = (stamp, _stamp(self.path)), unpacker.fault


class PipeSpool(Spool):
    def __init__(self, source: str | None, path: str) -> None:
        """`source` None is standard input."""
        self.path = path
        self.flowing = True
        self._lock = threading.Lock()
        self._copy = _created(path)  # held open, since a pipe cannot be read again if the cache is deleted
        # Duplicated, since the UI takes descriptor 0 back for the keyboard.
        self._thread = threading.Thread(target=self._pour, args=(source or os.dup(0),), daemon=True)
        self._thread.start()

    def _pour(self, source: str | int) -> None:
        try:
            with open(source, "rb", buffering=0) as pipe:
                last = b"\n"
                while (chunk := pipe.read(1 << 20)) and self._write(chunk):
                    last = chunk
                if not last.endswith(b"\n"):
                    self._write(b"\n")  # nothing more can come, so the last line is whole
        except OSError as error:
            self.fault = f"copying it to the cache stopped: {error.strerror}"
        finally:
            self.flowing = False

    def _write(self, data: bytes) -> bool:
        """False once the log has been closed."""
        with self._lock:
            if self._copy.closed:
                return False
            self._copy.write(data)
            self._copy.flush()
            return True

    def update(self) -> None:
        if os.path.exists(self.path):
            return
        with self._lock:
            try:
                copy = _created(self.path)
                self._copy.seek(0)
                shutil.copyfileobj(self._copy, copy)
                copy.flush()
            except OSError as error:
                raise EvexError(f"cannot keep the piped input in the cache: {error.strerror}") from None
            deleted, self._copy = self._copy, copy
            deleted.close()

    def drain(self) -> None:
        self._thread.join()

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._copy.close()


def _stamp(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except FileNotFoundError:
        return None


def _created(path: str) -> IO[bytes]:
    return open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600), "r+b")
