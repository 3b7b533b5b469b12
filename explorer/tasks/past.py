"""Where the past ends: at a sequence number, a time or an event, each inclusive."""

from explorer.errors import EvexError
from explorer.formats.base import NO_SEQ
from explorer.index.columns import seq_between, time_between
from explorer.index.event import Event
from explorer.index.masks import Mask, first_rows
from explorer.index.span import Span
from explorer.index.view import View
from explorer.tasks.fold import Limit


def until_seq(view: View, seq: int) -> Limit:
    if view.spans and not any(span.info.seq_range for span in view.spans):
        raise EvexError("this log has no sequence numbers; give a time")
    return lambda span: seq_between(span, NO_SEQ + 1, seq)


def until_time(seconds: float) -> Limit:
    def limit(span: Span) -> Mask:
        # Lines before a file's first time belong with it.
        if span.info.time_range and span.info.time_range[0] <= seconds:
            return first_rows(span.info.rows) ^ time_between(span, seconds + 1e-6, float("inf"))
        return 0

    return limit


def until_event(event: Event, is_one_sequence: bool) -> Limit:
    """Files of other streams have no order relative to the event's own, so there its time decides."""
    by_time = until_time(event.seconds or 0)

    def limit(span: Span) -> Mask:
        is_ordered = is_one_sequence or span.file.stream == event.span.file.stream
        return span.rows_until(event.place, True) if is_ordered else by_time(span)

    return limit
