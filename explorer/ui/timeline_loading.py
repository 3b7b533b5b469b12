"""Making a timeline from a request. It touches the disk, so it runs in a lane."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from explorer.index.selection import Hit
from explorer.index.span import Place
from explorer.index.view import View
from explorer.progress import Monitor
from explorer.ui.header import Totals
from explorer.ui.timeline_model import Request, Timeline, scope
from explorer.ui.timeline_rows import Find, Row, load_rows

_STREAM_EVERY = 0.1  # seconds


class Loaded(NamedTuple):
    timeline: Timeline
    rows: dict[int, Row]
    totals: Totals


class Page(NamedTuple):
    """The rows that will be on screen. They come with the timeline, so that new events cause no flicker."""

    place: Place
    around: range  # counted from the row of `place`
    find: Find | None


def load_timeline(
    view: View,
    request: Request,
    shown: Timeline | None,
    page: Page,
    monitor: Monitor,
    show_partial: Callable[[Loaded], object],
) -> Loaded:
    def loaded(hits: Iterable[Hit], is_partial: bool) -> Loaded:
        timeline = Timeline(view, request, hits, is_partial, shown)
        at = timeline.index_of(page.place)
        wanted = range(max(at + page.around.start, 0), at + page.around.stop)
        return Loaded(
            timeline, load_rows(timeline, wanted, page.find, monitor), Totals.of(view, request.revealed)
        )

    within = scope(request, view)
    if not request.search:
        return loaded(((span, within(span)) for span in view.spans), False)
    # A whole result stays on screen until its update is whole too.
    streams = request.search.body_terms and (shown is None or shown.is_partial or shown.request != request)
    hits: list[Hit] = []
    next_show = time.monotonic() + _STREAM_EVERY
    for hit in request.search.hits(view, monitor, within, read=not request.is_stopped):
        hits.append(hit)
        if streams and time.monotonic() > next_show:
            show_partial(loaded(hits, True))
            next_show = time.monotonic() + _STREAM_EVERY
    return loaded(hits, request.is_stopped)
