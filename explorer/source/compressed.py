"""Streaming gzip and zstd, of any number of members, without hiding a cut or corrupt end."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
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
            given = 0
            try:
                for plain in _members(iter(lambda: packed.read(step), b""), new_member):
                    given += len(plain)
                    yield plain
            except EOFError:
                self.fault = "the compressed data is cut short"
            except corruption as error:
                self.fault = f"corrupt compressed data ({error})"
                # The failed call lost all that it had unpacked, so creep up on the damage again.
                near = packed.tell() - 2 * step
                packed.seek(0)
                pieces = iter(lambda: packed.read(step if packed.tell() < near else 1), b"")
                with suppress(corruption, EOFError):
                    for plain in _members(pieces, new_member):
                        if len(plain) > given:
                            yield plain[given:]
                        given = max(given - len(plain), 0)


def _members(pieces: Iterable[bytes], new_member: Callable[[], Any]) -> Iterator[bytes]:
    member = None
    for data in pieces:
        while data := data if member else data.lstrip(b"\0"):  # tapes pad with zeros
            member = member or new_member()
            if plain := member.decompress(data):
                yield plain
            data = b""
            if member.eof:
                data, member = member.unused_data, None
    if member:
        raise EOFError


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
