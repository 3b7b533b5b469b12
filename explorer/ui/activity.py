"""Counting a timeline's events and errors over time, for the histogram."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from explorer.formats.base import ERROR
from explorer.index.masks import Mask, flags_of
from explorer.index.selection import Hit
from explorer.index.span import Span
from explorer.progress import Monitor

# Round widths that start on the epoch, so that a span's counts hold while the log grows.
_WIDTHS = [step * 2**power for power in range(40) for step in (1, 1.25, 1.5, 1.75)]


class Activity(NamedTuple):
    first_bin: int = 0
    width: float = 1  # seconds
    events: Sequence[int] = ()
    errors: Sequence[int] = ()
    total_errors: int = 0
    extent: tuple[float, float] = (0, 0)  # the earliest and latest times

    def bounds(self, number: int) -> tuple[float, float]:
        return (self.first_bin + number) * self.width, (self.first_bin + number + 1) * self.width - 1e-6

    def bin_of(self, seconds: float) -> int:
        return int(seconds // self.width) - self.first_bin


def activity(hits: Sequence[Hit], most_bins: int, monitor: Monitor) -> Activity:
    errors = [(span, found) for span, mask in hits if (found := mask & span.marked(ERROR))]
    total_errors = sum(mask.bit_count() for _, mask in errors)
    ends = [time for span, mask in hits for time in _extent(span, mask)]
    if not ends:
        return Activity(total_errors=total_errors)
    low, high = min(ends), max(ends)
    width = next(width for width in _WIDTHS if high // width - low // width < max(most_bins, 2))
    bins = range(int(low // width), int(high // width) + 1)
    totals: list[Counter[int]] = [Counter(), Counter()]
    for total, chosen in zip(totals, (hits, errors), strict=True):
        for span, mask in chosen:
            monitor.check()
            total.update(_counts(span, mask, width))
    counts, error_counts = ([total[number] for number in bins] for total in totals)
    return Activity(bins.start, width, counts, error_counts, total_errors, (low, high))


def _times(span: Span, mask: Mask) -> list[float]:
    return [
        abs(time) for time in compress(span.part["times"], flags_of(mask, span.info.rows)) if time == time
    ]


def _extent(span: Span, mask: Mask) -> list[float]:
    if mask & span.events == span.events:
        return span.info.time_range

    def extent() -> list[float]:
        times = _times(span, mask)
        return [min(times), max(times)] if times else []

    found: list[float] = span.derived(("extent", mask), extent, span.info.rows)
    return found


def _counts(span: Span, mask: Mask, width: float) -> dict[int, int]:
    ends = span.info.time_range
    if not ends or ends[0] // width == ends[1] // width:
        return {int(ends[0] // width): mask.bit_count()} if ends else {}
    counts: dict[int, int] = span.derived(
        ("bins", mask, width),
        lambda: Counter(int(time // width) for time in _times(span, mask)),
        span.info.rows,
    )
    return counts
