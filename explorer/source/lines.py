"""Splitting a stream into lines, in bounded memory."""

import io
from collections.abc import Iterator
from typing import IO

LARGEST_RECORD = 256 << 20
BLOCK = 1 << 18  # small enough to stay in the processor's cache between the passes over it


class Oversize(bytes):
    """The first bytes of a line longer than LARGEST_RECORD."""

    size: int
    finished: bool


def skip_to_line_start(stream: IO[bytes], start: int, stop: int) -> int:
    """Seek to the first line that starts at or after `start`, giving up at `stop`."""
    position = stream.seek(max(start - 1, 0))
    while start and position < stop and (piece := stream.readline(BLOCK)):
        position += len(piece)
        if piece.endswith(b"\n"):
            return position
    return max(position, stop) if start else 0


def line_batches(stream: IO[bytes], position: int, stop: int, end: int) -> Iterator[list[bytes]]:
    """The lines that start before `stop`, newlines kept, from a stream at `position` that ends by `end`.

    An Oversize line, and a last line with no newline, each come in a batch of their own.
    """
    while position < stop and (block := stream.read(min(BLOCK, stop - position))):
        position += len(block)
        lines = io.BytesIO(block).readlines()
        if block.endswith(b"\n"):
            yield lines
            continue
        start = lines.pop()
        rest = stream.readline(min(LARGEST_RECORD + 1 - len(start), end - position))
        position += len(rest)
        if len(start) + len(rest) > LARGEST_RECORD:
            last = Oversize(start[:200])
            last.size, last.finished = len(start) + len(rest), rest.endswith(b"\n")
            while not last.finished and (rest := stream.readline(min(BLOCK, end - position))):
                position += len(rest)
                last.size, last.finished = last.size + len(rest), rest.endswith(b"\n")
            yield from filter(None, (lines, [last]))
        elif rest.endswith(b"\n"):
            lines.append(start + rest)
            del rest
            yield lines
        else:
            yield from filter(None, (lines, [start + rest]))
            return
