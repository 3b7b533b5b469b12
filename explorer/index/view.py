"""The log at one moment. A view never changes, so any thread can read it while the next is made."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from explorer.index.bodies import Bodies
from explorer.index.digests import digest_of, extended, first_digest
from explorer.index.event import Event
from explorer.index.indexed import IndexedFile, preload
from explorer.index.masks import has_row
from explorer.index.ownership import Ownership
from explorer.index.span import Span, pair_twins
from explorer.source.files import LogFile
from explorer.source.lines import LARGEST_RECORD
from explorer.text import encodable, plural, storable


class Gap(NamedTuple):
    """Events that the writer discarded."""

    stream: str
    first_seq: int
    last_seq: int
    events: int


class ShownFile:
    __slots__ = ("indexed", "rows", "spans")

    def __init__(self, indexed: IndexedFile) -> None:
        self.indexed = indexed
        self.spans = spans = [Span(indexed, part) for part in indexed.shown_parts]
        self.rows = spans[-1].info.first_row + spans[-1].info.rows if spans else 0

    def digest_at(self, rows: int) -> int:
        """The running digest of the file's first `rows` lines."""
        if rows == self.rows:
            return self.spans[-1].info.digest
        span = next(span for span in reversed(self.spans) if span.info.first_row < rows)
        count, before = rows - span.info.first_row, span.part.previous
        if count == span.info.rows:
            return span.info.digest
        digest = before.info.digest if before else first_digest(self.indexed.dialect)
        return extended(digest, span.part["hashes"][:count].tobytes())

    @property
    def holds_no_json(self) -> bool:
        spans = self.spans
        if not spans or not spans[0].info.damaged:
            return False
        return all(s.info.damaged + s.info.blank == s.info.rows and not s.info.oversize for s in spans)


class View:
    def __init__(
        self,
        listed: Sequence[LogFile],
        indexed: Mapping[str, IndexedFile],
        bodies: Bodies,
        faults: Sequence[str] = (),
        previous: "View | None" = None,
    ) -> None:
        self.listed, self.bodies = listed, bodies
        self.files: list[ShownFile] = []
        self.unscanned: list[LogFile] = []  # archives that have not been read to their end
        self.unread: list[LogFile] = []  # hot files that indexing has yet to reach
        self.not_json: list[ShownFile] = []
        self.faults = list(faults)  # each is a reason why answers may lack events
        self._segments: dict[str, list[ShownFile]] = {}

        segments: dict[str, list[IndexedFile]] = {}
        for file in listed:
            found = indexed.get(file.name)
            if fault := file.fault or (found and found.fault):
                self.faults.append(f"{file.name}: {fault}")
            if file.archived and (not found or found.fault):
                self.unscanned.append(file)
            elif not found:
                self.unread.append(file)
            if found:
                segments.setdefault(file.segment, []).insert(0, found)  # an archive leads its hot copy
        for segment, copies in segments.items():
            shown = previous._segments.get(segment) if previous else None
            if (
                not shown
                or len(shown) != len(copies)
                or any(s.indexed is not c for s, c in zip(shown, copies, strict=True))
            ):
                shown = list(map(ShownFile, copies))
                if len(shown) > 1:
                    pair_twins(shown[0].spans, shown[1].spans)
            self._segments[segment] = shown
            for one in shown:
                (self.not_json if one.holds_no_json else self.files).append(one)

    def shows_the_same(self, other: "View") -> bool:
        return (self.files, self.not_json, self.listed, self.faults) == (
            other.files,
            other.not_json,
            other.listed,
            other.faults,
        )

    @cached_property
    def keyed(self) -> dict[str, ShownFile]:
        """Files by segment, which outlives archiving. A hot copy beside its archive has a `+`."""
        files: dict[str, ShownFile] = {}
        for shown in self.files:
            key = storable(shown.indexed.file.segment)
            files[key + "+" if key in files else key] = shown
        return files

    @cached_property
    def spans(self) -> list[Span]:
        return [span for shown in self.files for span in shown.spans]

    @cached_property
    def hot_spans(self) -> list[Span]:
        return [span for span in self.spans if not span.file.archived]

    @cached_property
    def archives(self) -> list[LogFile]:
        return [file for file in self.listed if file.archived]

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.spans)

    @cached_property
    def hot_events(self) -> int:
        return sum(s.info.rows - s.info.damaged - s.info.blank - s.held.bit_count() for s in self.hot_spans)

    @cached_property
    def events(self) -> int:
        return sum(span.event_count for span in self.spans)

    @cached_property
    def damaged_lines(self) -> int:
        return sum(span.damaged.bit_count() if span.hidden else span.info.damaged for span in self.spans)

    @cached_property
    def uncommitted(self) -> int:
        return sum(span.uncommitted.bit_count() for span in self.spans if span.held)

    @cached_property
    def gaps(self) -> list[Gap]:
        """The discarded ranges whose events are indeed gone."""
        found = {
            Gap(span.file.stream, *gap)
            for span in self.spans
            for row, *gap in span.info.gaps
            if has_row(span.events, row)
        }
        starts = (
            {(s.file.stream, s.info.seq_range[0]) for s in self.spans if s.info.seq_range} if found else ()
        )
        return sorted(gap for gap in found if (gap.stream, gap.first_seq) not in starts)

    def warnings(self) -> list[str]:
        """What was passed over, besides damaged lines and uncommitted records."""
        found = []
        if self.not_json:
            first, others = self.not_json[0], len(self.not_json) - 1
            lines = plural(sum(shown.rows for shown in self.not_json), "line")
            names = first.indexed.file.name + (f" and {plural(others, 'other file')}" if others else "")
            found.append(f"{names}: expected UTF-8 JSON Lines, but found no JSON object in {lines}")
        for span in self.spans:
            for row in span.info.oversize:
                place = f"{span.file.name}:{span.info.first_row + row + 1}"
                found.append(f"{place}: skipped a record over the limit of {LARGEST_RECORD >> 20} MiB")
        return found

    def event(self, span: Span, row: int) -> Event:
        return Event(self, span, row)

    def with_id(self, event_id: str, hot_only: bool = False) -> Event | None:
        """The last event with that id; a hot one before any that is only archived."""
        wanted = digest_of(encodable(event_id).encode())
        archived = [] if hot_only else [span for span in self.spans if span.file.archived]
        for spans in (self.hot_spans, archived) if event_id else ():
            for span in _newest_first(spans):
                for row in reversed(span.part.rows_holding("ids", wanted)):
                    if not has_row(span.held, row) and (event := self._as_shown(span, row)).id == event_id:
                        return event
        return None

    def at_line(self, file: LogFile, line: int) -> Event | None:
        for span in self.spans:
            if span.file.name == file.name and 0 <= (row := line - 1 - span.info.first_row) < span.info.rows:
                return self._as_shown(span, row)
        return None

    def _as_shown(self, span: Span, row: int) -> Event:
        if has_row(span.hidden, row):
            for archive in self._segments[span.file.segment][0].spans:
                for its_row, twin in archive.twins.items():
                    if twin == (span, row):
                        return Event(self, archive, its_row)
        return Event(self, span, row)


def _newest_first(spans: Sequence[Span]) -> Iterator[Span]:
    for end in range(len(spans), 0, -64):
        some = spans[max(end - 64, 0) : end]
        preload((span.part for span in some), "ids")
        yield from reversed(some)
