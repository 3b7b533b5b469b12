"""Streaming gzip and zstd, of any number of members, without hiding a cut or corrupt end."""

import io
from collections.abc import Callable, Generator
from typing import Any

_LARGEST_WINDOW = 1 << 31  # `zstd --long=31`


class Unpacker(io.RawIOBase):
    """The plain bytes of a compressed file. Damage ends the stream early and sets `fault`."""

    def __init__(self, path: str) -> None:
        self.fault = ""
        self._chunks = self._unpack(path)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest:
            self._rest = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size

    def close(self) -> None:
        self._chunks.close()
        super().close()

    def _unpack(self, path: str) -> Generator[bytes, None, None]:
        with open(path, "rb") as packed:
            new_member, corruption, step = _codec(packed.peek(2)[:2])
            member = None
            try:
                while data := packed.read(step):
                    while data := data if member else data.lstrip(b"\0"):  # tapes pad with zeros
                        member = member or new_member()
                        if plain := member.decompress(data):
                            yield plain
                        data = b""
                        if member.eof:
                            data, member = member.unused_data, None
            except corruption as error:
                self.fault = f"corrupt compressed data ({error})"
            else:
                if member:
                    self.fault = "the compressed data is cut short"


def _codec(magic: bytes) -> tuple[Callable[[], Any], type[Exception], int]:
    """A maker of decompressors, their error, and a read size that cannot unpack to more than 64 MiB."""
    if magic == b"\x1f\x8b":
        from isal import isal_zlib

        corruption: Any = isal_zlib.error  # its stubs call it an instance
        return lambda: isal_zlib.decompressobj(31), corruption, 1 << 14
    import zstandard

    return (
        zstandard.ZstdDecompressor(max_window_size=_LARGEST_WINDOW).decompressobj,
        zstandard.ZstdError,
        1 << 11,
    )
