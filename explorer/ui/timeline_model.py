"""A timeline's rows: events, folded runs of noise, and markers for what is not there to see."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from explorer import formats
from explorer.formats.base import NOISE
from explorer.index.event import Event
from explorer.index.indexed import preload
from explorer.index.masks import Mask, first_rows, rows_of
from explorer.index.selection import Hit
from explorer.index.span import Place, Span
from explorer.index.view import Gap, View
from explorer.query.search import Search
from explorer.source.files import LogFile

START: Place = ("", False, -9)
END: Place = ("\U0010ffff", True, 0)
_MOST_UNFOLDED = 50

_SAMPLED_ROWS = 64


class Request(NamedTuple):
    """What the timeline is to show."""

    task: str | None = None
    query: str = ""
    search: Search | None = None
    is_stopped: bool = False  # the filter was cancelled: only rows already tested count
    revealed: frozenset[str] = frozenset()  # archives whose rows the user has asked for
    folds_noise: bool = True
    unfolded: tuple[tuple[Place, Place], ...] = ()

    def unfolding(self, first: Place, last: Place) -> tuple[tuple[Place, Place], ...]:
        return *self.unfolded[-_MOST_UNFOLDED:], (first, last)

    def shows(self, span: Span) -> bool:
        return not span.file.archived or span.file.name in self.revealed


class Archives(NamedTuple):
    """Neighbouring archives whose rows are not shown."""

    files: list[LogFile]
    events: int | None  # of this timeline, where the catalogue knows


class Block(NamedTuple):
    span: Span
    events: Mask
    rows: Mask  # `events` without those folded into the row before
    event_count: int
    row_count: int
    damaged_count: int  # lines that are among `events`, though they are none
    noise_before: bool
    noise_last: bool


Entry = Block | Archives | Gap


def scope(request: Request, view: View) -> Callable[[Span], Mask]:
    """The rows that the filter, if any, chooses among."""
    owned = None if request.task is None else view.ownership.rows_of_task(request.task)
    # Where a file is a task, its plain-text lines belong in that task's timeline.
    homes = {
        span.file.name
        for span in owned or ()
        if span.file.stream == request.task or formats.named(span.part.dialect.name).self_contained
    }

    def within(span: Span) -> Mask:
        damaged = span.damaged if owned is None or span.file.name in homes else 0
        if owned is not None and span not in owned and not damaged:
            return 0
        rows = (
            request.search.rows_in_play(span)
            if request.search
            else span.events | damaged
            if damaged
            else span.events
        )
        if request.search and request.search.body_terms and not request.shows(span):
            rows &= ~span.archived
        return rows if owned is None else rows & (owned.get(span, 0) | damaged)

    return within


class Timeline:
    def __init__(
        self, view: View, request: Request, hits: Iterable[Hit], is_partial: bool, previous: "Timeline | None"
    ) -> None:
        self.view, self.request, self.is_partial = view, request, is_partial
        self.entries: list[Entry] = []
        self._places: list[Place] = []
        self._row_ends: list[int] = []
        self._event_ends: list[int] = []
        self.hot_events = self.damaged_lines = 0
        self._after_noise = False
        masks = {span: mask for span, mask in hits if mask}
        self.folds = request.folds_noise and not request.search
        # An append changes one span, so the others' blocks are taken over.
        old = previous.entries if previous and previous.request == request else ()
        self._reusable = {entry.span: entry for entry in old if isinstance(entry, Block)}
        preload((span.part for span in masks if span not in self._reusable), "marks")
        for place, entry in self._entries(masks):
            rows, events = (entry.row_count, entry.event_count) if isinstance(entry, Block) else (1, 0)
            self.entries.append(entry)
            self._places.append(place)
            self._row_ends.append(len(self) + rows)
            self._event_ends.append(self.events + events)
            self.hot_events += events * place[1]
        self._reusable = {}

    def __len__(self) -> int:
        return self._row_ends[-1] if self._row_ends else 0

    @property
    def events(self) -> int:
        return self._event_ends[-1] if self._event_ends else 0

    @property
    def hits(self) -> list[Hit]:
        return [(entry.span, entry.events) for entry in self.entries if isinstance(entry, Block)]

    @cached_property
    def left_out(self) -> list[LogFile]:
        return [file for entry in self.entries if isinstance(entry, Archives) for file in entry.files]

    def _entries(self, masks: dict[Span, Mask]) -> Iterator[tuple[Place, Entry]]:
        view, request = self.view, self.request
        shown = {file.indexed.file.name: file for file in view.files}
        unscanned = {file.name for file in view.unscanned}
        is_unsearched = bool(request.search and request.search.body_terms)
        # An archive of another stream cannot hold a conversation's events.
        streams = {s.file.stream for s in masks if formats.named(s.part.dialect.name).self_contained}
        gaps, waiting, has_rows = list(view.gaps), Archives([], 0), False
        lost: Gap | None = None  # the gaps since the last row, as one
        for file in view.listed:
            spans = shown[file.name].spans if file.name in shown else []
            is_hidden = file.archived and file.name not in request.revealed
            if file.archived and not (request.task and streams and file.stream not in streams):
                count = (
                    sum((masks[s] & s.archived).bit_count() for s in spans if s in masks) if is_hidden else 0
                )
                is_unknown = file.name in unscanned or (is_hidden and is_unsearched)
                if count or is_unknown:
                    total = None if is_unknown or waiting.events is None else waiting.events + count
                    waiting.files.append(file)
                    waiting = Archives(waiting.files, total)
            for span in spans:
                while gaps and gaps[0].stream == file.stream and span.info.seq_range[:1] > [gaps[0].last_seq]:
                    gap = gaps.pop(0)
                    if has_rows or request.task is None:
                        lost = (
                            lost._replace(last_seq=gap.last_seq, events=lost.events + gap.events)
                            if lost
                            else gap
                        )
                mask = masks.get(span, 0)
                if not (mask := mask & ~span.archived if mask and is_hidden else mask):
                    continue
                place = file.segment, not file.archived, span.info.first_row
                if waiting.files or lost:
                    yield from _markers(place, waiting, lost)
                    waiting, lost, self._after_noise = Archives([], 0), None, False
                has_rows = True
                yield place, self._block(span, mask)
        if waiting.files or lost:
            yield from _markers((view.listed[-1].segment + "~", True, 0), waiting, lost)

    def _block(self, span: Span, mask: Mask) -> Block:
        block, before = self._reusable.get(span), self._after_noise
        if not block or block.events != mask or block.noise_before != before:
            rows = self._folded(span, mask) if self.folds else mask
            counts = mask.bit_count(), rows.bit_count(), (mask & span.damaged).bit_count()
            block = Block(span, mask, rows, *counts, before, self._after_noise)
        self._after_noise = block.noise_last
        self.damaged_lines += block.damaged_count
        return block

    def _folded(self, span: Span, mask: Mask) -> Mask:
        size = span.info.rows
        noise = mask & span.marked(NOISE)
        for first, last in self.request.unfolded if noise else ():
            noise &= ~(span.rows_until(last, True) & ~span.rows_until(first, False))
        if not noise:
            self._after_noise = False
            return mask
        # Adding 1 just after each noise row carries over the rows that are not shown, to the next that is.
        carried: Mask = (first_rows(size) ^ mask) * 0xFF + (noise << 8) + self._after_noise
        self._after_noise = bool(carried >> 8 * size)
        return mask ^ (carried & noise)

    def at(self, index: int) -> Event | Archives | Gap:
        number = bisect_right(self._row_ends, index)
        entry = self.entries[number]
        if not isinstance(entry, Block):
            return entry
        return Event(self.view, entry.span, entry.span.rows_in(entry.rows)[index - self._row_ends[number]])

    def place_at(self, index: int) -> Place:
        found = self.at(index)
        return found.place if isinstance(found, Event) else self._places[bisect_right(self._row_ends, index)]

    def index_of(self, place: Place) -> int:
        """The row of that place: the folded row that holds it, or else the next row."""
        number = bisect_right(self._places, place) - 1
        if number < 0:
            return 0
        entry, before = self.entries[number], self._row_ends[number - 1] if number else 0
        if not isinstance(entry, Block):
            return min(before + (place != self._places[number]), len(self) - 1)
        upto = entry.span.rows_until(place, True)
        is_here = entry.events & upto & ~entry.span.rows_until(place, False)
        return max(min(before + (entry.rows & upto).bit_count() - bool(is_here), len(self) - 1), 0)

    def nearest_event(self, index: int, step: int) -> int:
        """Past the markers at an end, if there is anything past them."""
        rows = range(index, len(self) if step > 0 else -1, step) if self else ()
        return next((row for row in rows if isinstance(self.at(row), Event)), index)

    def end_of_run(self, index: int) -> Place:
        """A place at or after the last event that a row stands for, and before any that comes later."""
        if index + 1 < len(self):
            return self.place_at(index + 1)
        span = self.hits[-1][0]
        return *self._places[-1][:2], span.info.first_row + span.info.rows - 1

    def events_before(self, place: Place) -> int:
        number = bisect_left(self._places, place) - 1
        if number < 0:
            return 0
        entry = self.entries[number]
        later = entry.events & ~entry.span.rows_until(place, False) if isinstance(entry, Block) else 0
        return self._event_ends[number] - later.bit_count()

    def types_in_run(self, index: int) -> list[str]:
        """The types among the first events that a row stands for."""
        block, head = self.entries[bisect_right(self._row_ends, index)], self.at(index)
        if not (isinstance(block, Block) and isinstance(head, Event)):
            return []
        rest = block.events >> 8 * head.row & first_rows(_SAMPLED_ROWS)
        rows = rows_of(rest)[: self.run_length(index)]
        kinds, codes = block.span.part["kinds"], block.span.part["codes"]
        return list(dict.fromkeys(kinds[codes[head.row + row]][0] for row in rows))

    def run_length(self, index: int) -> int:
        """How many events a row stands for."""
        after = self.events_before(self.place_at(index + 1)) if index + 1 < len(self) else self.events
        return after - self.events_before(self.place_at(index))


def _markers(before: Place, archives: Archives, gap: Gap | None) -> Iterator[tuple[Place, Entry]]:
    if archives.files:
        yield (*before[:2], before[2] - 2), archives
    if gap:
        yield (*before[:2], before[2] - 1), gap
