"""Choosing a span's rows by the index's columns."""

from collections.abc import Callable

from explorer.index.masks import Mask, first_rows, from_flags, where
from explorer.index.span import Span


def seq_between(span: Span, low: int, high: int) -> Mask:
    known = span.info.seq_range
    if not known or known[0] > high or known[1] < low:
        return 0
    if low <= known[0] and known[1] <= high:
        low, high = known  # so that every range which spans it shares one mask
    mask: Mask = span.derived(
        ("seq", low, high),
        lambda: from_flags([low <= seq <= high for seq in span.part["seqs"]]),
        span.info.rows,
    )
    return mask


def time_between(span: Span, low: float, high: float) -> Mask:
    """A row with no time of its own goes by the one before it."""
    known = span.info.time_range
    if not known or known[0] > high or known[1] < low:
        return 0
    times = span.part["times"]
    if low <= known[0] and known[1] <= high and times[0] == times[0]:
        return first_rows(span.info.rows)
    return from_flags([low <= abs(time) <= high for time in times])


def size_between(span: Span, low: float, high: float) -> Mask:
    if span.info.end - span.info.start < low:
        return 0
    offsets, newline = span.part["offsets"], not span.info.unfinished
    low, high = low + newline, high + newline
    return from_flags([low <= size <= high for size in map(int.__sub__, offsets[1:], offsets)])


def of_kind(span: Span, wanted: Callable[[list[str]], object]) -> Mask:
    """The rows whose (type, actor, category) is wanted."""
    kinds = span.part["kinds"]
    codes = {code for code, kind in enumerate(kinds) if wanted(kind)}
    if len(codes) in (0, len(kinds)):
        return first_rows(span.info.rows) if codes else 0
    column = span.part["codes"]
    return (
        where(column.tobytes(), codes)
        if column.itemsize == 1
        else from_flags(map(codes.__contains__, column))
    )
