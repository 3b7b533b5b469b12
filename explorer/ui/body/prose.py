"""Text of any length, decoded a piece at a time and wrapped by cell width."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from rich.cells import cell_len

from explorer.formats.spans import safe_cut, unescape
from explorer.text import visible

PIECE = 8192  # bytes; few enough that a pattern which matches every character does not stall

Span = tuple[int, int]


class Prose:
    """The bytes from `start` to `end`: a string's content if `escaped`, else plain UTF-8."""

    __slots__ = ("end", "escaped", "pieces", "raw", "start")

    def __init__(self, raw: bytes, start: int, end: int, escaped: bool) -> None:
        self.raw = raw
        self.start = start
        self.end = end
        self.escaped = escaped
        self.pieces = (end - start) // PIECE or 1

    @property
    def size(self) -> int:
        return self.end - self.start

    def piece(self, number: int) -> str:
        return self._decode(self._cut(number), self._cut(number + 1))

    def head(self, size: int) -> str:
        """The text of about the first `size` bytes."""
        if self.size <= size:
            return self._decode(self.start, self.end)
        return self._decode(self.start, safe_cut(self.raw, self.start + size, self.escaped))

    def around(self, number: int, size: int) -> tuple[str, str]:
        """The text of about `size` bytes before a piece, and after it."""
        before = after = ""
        if number:
            start = self._cut(number)
            before = self._decode(safe_cut(self.raw, start - size, self.escaped), start)
        if number + 1 < self.pieces:
            end = self._cut(number + 1)
            after = self._decode(end, safe_cut(self.raw, end + size, self.escaped))
        return before, after

    def _decode(self, start: int, end: int) -> str:
        part = self.raw[start:end]
        return unescape(part) if self.escaped else part.decode("utf-8", "backslashreplace")

    def _cut(self, number: int) -> int:
        """Where a piece starts. That is also a new row, so a line break or a space is preferred."""
        if number == 0:
            return self.start
        if number >= self.pieces:
            return self.end
        at = self.start + number * PIECE
        newline = self.raw.find(b"\\n", at, at + PIECE // 4) if self.escaped else -1
        at = newline + 2 if newline >= 0 else self.raw.find(b" ", at, at + 200) + 1 or at
        return safe_cut(self.raw, at, self.escaped)


class _Widths(dict[str, int]):
    def __missing__(self, character: str) -> int:
        # The emoji selector has no width of its own, but can widen the character before it.
        width = self[character] = 1 if character == "\ufe0f" else cell_len(visible(character))
        return width


_width = _Widths().__getitem__


def _edges(text: str) -> Sequence[int]:
    """The cell at which each character starts once visible, and then the width of all."""
    if text.isascii() and text.isprintable():
        return range(len(text) + 1)
    return list(accumulate(map(_width, text), initial=0))


def cells(text: str) -> int:
    return _edges(text)[-1]


def clip(text: str, width: int) -> str:
    """`text`, ending in an ellipsis if it is wider than `width` cells."""
    edges = _edges(text)
    return text if edges[-1] <= width else text[: max(0, bisect_right(edges, width - 1) - 1)] + "…"


def wrap(text: str, width: int, taken: int = 0) -> list[Span]:
    """The spans of the rows that `text` fills, where `taken` cells of the first row are in use."""
    rows = []
    offset = 0
    for line in text.removesuffix("\n").split("\n"):
        edges = _edges(line)
        at = 0
        while edges[-1] - edges[at] > width - taken and at + 1 < len(line):
            end = max(at + 1, bisect_right(edges, edges[at] + width - taken) - 1)
            end = line.rfind(" ", (at + end) // 2, end) + 1 or end
            while end > at + 1 and (line[end] in "\ufe0f\u200d" or line[end - 1] == "\u200d"):
                end -= 1  # keep an emoji sequence whole
            rows.append((offset + at, offset + end))
            at, taken = end, 0
        rows.append((offset + at, offset + len(line)))
        offset += len(line) + 1
        taken = 0
    return rows
