"""A part as one view shows it: which of its rows are events."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from explorer.formats.base import BLANK, DAMAGED
from explorer.index.digests import NO_ID
from explorer.index.indexed import IndexedFile, Part
from explorer.index.masks import Mask, first_rows, flags_of, mask_of, rows_of, where

Place = tuple[str, bool, int]  # segment, hot, line: it sorts in log order, and outlives the view


class Span:
    __slots__ = ("_events", "file", "held", "hidden", "info", "part", "twins")

    def __init__(self, indexed: IndexedFile, part: Part) -> None:
        self.file, self.part, self.info = indexed.file, part, part.info
        self.held: Mask = 0  # uncommitted
        self.hidden: Mask = 0  # hot rows that their archive shows instead
        self.twins: dict[int, tuple[Span, int]] = {}  # an archive's rows that are hot too
        self._events: Mask | None = None
        if held := indexed.held:
            first, size = part.info.first_row, part.info.rows
            if rows := held[bisect_left(held, first) : bisect_left(held, first + size)]:
                self.held = mask_of([row - first for row in rows], size)

    @property
    def key(self) -> Hashable:
        """Equal for spans that show the same rows of the same bytes."""
        return (self.info.id, self.held, self.hidden) if self.held or self.hidden else self.info.id

    @property
    def events(self) -> Mask:
        if self._events is None:
            rows = first_rows(self.info.rows)
            if self.info.damaged or self.info.blank:
                rows ^= where(self.part["marks"], (DAMAGED, BLANK))
            self._events = rows & ~(self.held | self.hidden) if self.held or self.hidden else rows
        return self._events

    @property
    def event_count(self) -> int:
        info = self.info
        return self.events.bit_count() if self.held or self.hidden else info.rows - info.damaged - info.blank

    @property
    def damaged(self) -> Mask:
        return where(self.part["marks"], (DAMAGED,)) & ~self.hidden if self.info.damaged else 0

    @property
    def uncommitted(self) -> Mask:
        return self.held & ~self.hidden

    @property
    def archived(self) -> Mask:
        """The rows that only the archive holds."""
        if not self.file.archived:
            return 0
        return first_rows(self.info.rows) ^ (mask_of(self.twins, self.info.rows) if self.twins else 0)

    def rows_until(self, place: Place, inclusive: bool) -> Mask:
        """The rows that lie before a place."""
        here, size = (self.file.segment, not self.file.archived), self.info.rows
        if here != place[:2]:
            return first_rows(size) if here < place[:2] else 0
        return first_rows(size) >> 8 * (size - min(max(place[2] + inclusive - self.info.first_row, 0), size))

    def marked(self, mark: int) -> Mask:
        mask: Mask = self.derived(
            ("marked", mark), lambda: where(self.part["marks"], (mark,)), self.info.rows
        )
        return mask

    def rows_in(self, mask: Mask) -> Sequence[int]:
        """`rows_of`, kept for indexing into again and again."""
        rows: Sequence[int] = self.derived(("rows", mask), lambda: rows_of(mask), 40 * self.info.rows)
        return rows

    def derived(self, name: Hashable, make: Callable[[], Any], weight: int) -> Any:
        """A value that depends only on this span, kept while there is room."""
        cache, key = self.part.shelf.decoded, (self.key, name)
        value = cache.get(key)
        if value is None:
            cache.put(key, value := make(), weight + 200)
        return value


def pair_twins(archive: Sequence[Span], hot: Sequence[Span]) -> None:
    """Make one event of each that a segment has both hot and archived. The archive gives the order."""
    copies: dict[tuple[int, int], list[tuple[Span, int]]] = {}
    for span in reversed(hot):
        for row, identity in reversed(list(_identities(span))):
            copies.setdefault(identity, []).append((span, row))
    paired: dict[Span, list[int]] = {}
    for span in archive:
        for row, identity in _identities(span):
            if candidates := copies.get(identity):
                twin = span.twins[row] = candidates.pop()
                paired.setdefault(twin[0], []).append(twin[1])
    for span, rows in paired.items():
        span.hidden = mask_of(rows, span.info.rows)


def _identities(span: Span) -> Iterator[tuple[int, tuple[int, int]]]:
    ids, hashes, held = span.part["ids"], span.part["hashes"], flags_of(span.held, span.info.rows)
    for row in range(span.info.rows):
        yield row, (hashes[row] if ids[row] == NO_ID else ids[row], held[row])
