"""The events that a query chose, as masks. They are found as they are needed, and read later still."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from explorer.index.event import Event
from explorer.index.indexed import Pinned
from explorer.index.masks import Mask, rows_of
from explorer.index.span import Span
from explorer.index.view import View

Hit = tuple[Span, Mask]


class Selection(Sequence[Event]):
    def __init__(self, view: View, hits: Iterable[Hit]) -> None:
        self.view = view
        self._coming = iter(hits)
        self._hits: list[Hit] = []
        self._ends: list[int] = []
        self._failure: BaseException | None = None

    def hits(self) -> Iterator[Hit]:
        number = 0
        while number < len(self._hits) or self._fetch():
            yield self._hits[number]
            number += 1

    def _fetch(self) -> bool:
        if self._failure:  # or a second try would pass for the end
            raise self._failure
        try:
            hit = next((hit for hit in self._coming if hit[1]), None)
        except BaseException as error:
            self._failure = error
            raise
        if hit:
            self._hits.append(hit)
            self._ends.append((self._ends[-1] if self._ends else 0) + hit[1].bit_count())
        return bool(hit)

    def __iter__(self) -> Iterator[Event]:
        view = self.view
        return (Event(view, span, row) for span, mask in self.hits() for row in rows_of(mask))

    def __bool__(self) -> bool:
        return bool(self._hits) or self._fetch()

    def __len__(self) -> int:
        while self._fetch():
            pass
        return self._ends[-1] if self._ends else 0

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        index = range(len(self))[index]
        number = bisect_right(self._ends, index)
        span, mask = self._hits[number]
        return Event(self.view, span, span.rows_in(mask)[index - self._ends[number]])

    def loaded(self) -> Iterator[Event]:
        """The events with their bytes already read, in bulk: for going through many once."""
        view = self.view
        for span, mask in self.hits():
            rows = rows_of(mask)
            if span.info.oversize or span.part["large"] or (span.twins and not mask & span.archived):
                yield from (Event(view, span, row) for row in rows)
            else:
                pinned = Pinned(span.part)
                for row, line in zip(rows, view.bodies.lines(span.part, rows), strict=True):
                    yield Event(view, span, row, line, pinned)

    def json_lines(self) -> Iterator[bytes]:
        """The records as they were written, each with a newline."""
        for span, mask in self.hits():
            if span.twins:
                yield from (Event(self.view, span, row).raw + b"\n" for row in rows_of(mask))
            else:
                lines = self.view.bodies.lines(span.part, rows_of(mask))
                yield from (line + b"\n" for line in lines) if span.info.unfinished else lines
