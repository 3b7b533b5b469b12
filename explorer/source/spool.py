"""Plain, seekable copies of pipes and of compressed files that were named directly."""

import os
import shutil
import threading
from contextlib import suppress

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


class PackedSpool(Spool):
    def __init__(self, source: str, folder: str) -> None:
        self._source = source
        self._copied: Stamp | None = None
        # One copy a process, made afresh: a kept one could be damaged with nothing to check it against.
        self.path = f"{folder}/{xxh3_64_hexdigest(os.fsencode(source))}"

    def update(self) -> None:
        try:
            stamp = stamp_of(os.stat(self._source))
        except FileNotFoundError:
            with suppress(FileNotFoundError):
                os.unlink(self.path)
            return
        if stamp == self._copied and os.path.exists(self.path):
            return
        try:
            os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
            with Unpacker(self._source) as unpacker, open(self.path, "wb") as copy:
                shutil.copyfileobj(unpacker, copy)
        except OSError as error:
            raise EvexError(f"cannot unpack {self._source} into the cache: {error.strerror}") from None
        self._copied, self.fault = stamp, unpacker.fault


class PipeSpool(Spool):
    def __init__(self, source: str | None, path: str) -> None:
        """`source` None is standard input."""
        self.path = path
        self.flowing = True
        copy = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        # Duplicated, since the UI takes descriptor 0 back for the keyboard.
        self._thread = threading.Thread(target=self._copy, args=(source or os.dup(0), copy), daemon=True)
        self._thread.start()

    def _copy(self, source: str | int, descriptor: int) -> None:
        try:
            with open(source, "rb", buffering=0) as pipe, open(descriptor, "wb") as copy:
                last = b"\n"
                while chunk := pipe.read(1 << 20):
                    copy.write(last := chunk)
                    copy.flush()
                if not last.endswith(b"\n"):
                    copy.write(b"\n")  # nothing more can come, so the last line is whole
        except OSError as error:
            self.fault = f"copying it to the cache stopped: {error.strerror}"
        finally:
            self.flowing = False

    def drain(self) -> None:
        self._thread.join()
