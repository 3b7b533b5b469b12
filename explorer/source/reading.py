"""Reading a range of a file's plain bytes, hot or archived."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from explorer.lru import Lru
from explorer.source.compressed import Unpacker
from explorer.source.files import LogFile
from explorer.source.lines import BLOCK

ARCHIVE_CACHE_BYTES = 48 << 20


@contextmanager
def opened_at(file: LogFile, start: int) -> Iterator[io.BufferedReader]:
    """The file's plain bytes from `start` on."""
    with _unpacked(file) if file.archived else open(file.path, "rb") as stream:
        advance(stream, file, 0, start)
        yield stream


def advance(stream: IO[bytes], file: LogFile, position: int, target: int) -> None:
    """An archive cannot seek, so it is read up to there."""
    if not file.archived:
        stream.seek(target)
    while file.archived and position < target and (skipped := stream.read(min(target - position, BLOCK))):
        position += len(skipped)


def _unpacked(file: LogFile) -> io.BufferedReader:
    return io.BufferedReader(Unpacker(file.path))


class Reader:
    """Reads single records. An archive can only be read forwards, so its recent blocks are kept."""

    def __init__(self) -> None:
        self._blocks = Lru(ARCHIVE_CACHE_BYTES)
        self._lock = threading.Lock()
        self._open: tuple[LogFile, IO[bytes]] | None = None
        self._next_block = 0

    def read(self, file: LogFile, start: int, size: int) -> bytes:
        if not file.archived:
            # Never mmap: a writer that empties the file in place would kill this process.
            descriptor = os.open(file.path, os.O_RDONLY)
            try:
                return os.pread(descriptor, size, start)
            finally:
                os.close(descriptor)
        numbers = range(start // BLOCK, (start + size - 1) // BLOCK + 1)
        return b"".join(self._block(file, number) for number in numbers)[start % BLOCK :][:size]

    def _block(self, file: LogFile, number: int) -> bytes:
        block: bytes | None = self._blocks.get((file.path, file.stamp, number))
        if block is not None:
            return block
        with self._lock:
            if not self._open or self._open[0] != file or self._next_block > number:
                self.close()
                self._open, self._next_block = (file, _unpacked(file)), 0
            while True:
                try:
                    block = self._open[1].read(BLOCK)
                except OSError:
                    self.close()
                    raise
                self._blocks.put((file.path, file.stamp, self._next_block), block, len(block) + 200)
                self._next_block += 1
                if self._next_block > number:
                    return block

    def close(self) -> None:
        if self._open:
            self._open[1].close()
            self._open = None
