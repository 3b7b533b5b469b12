"""Reading what a timeline's visible rows say. It touches the disk, so it runs in a lane."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from explorer.errors import EvexError
from explorer.formats.base import NOISE
from explorer.index.event import Event
from explorer.index.part import LARGE_RECORD
from explorer.progress import Monitor
from explorer.query.line import strings_in
from explorer.query.patterns import Spans
from explorer.text import one_line
from explorer.ui.timeline_model import Timeline

Find = Callable[[str], Spans]
_LEAD = 16  # characters kept before a match


class Row(NamedTuple):
    seconds: float | None
    gap: float | None  # since the row before
    mark: int
    type: str
    actor: str
    task: str
    summary: str
    size: int
    archived: bool
    uncommitted: bool
    events: int  # more than 1 for a folded run


def load_rows(
    timeline: Timeline,
    indexes: range,
    find: Find | None,
    monitor: Monitor,
    have: Mapping[int, Row] | None = None,
) -> dict[int, Row]:
    rows = {}
    last_time = None
    for index in range(max(indexes.start - 1, 0), min(indexes.stop, len(timeline))):
        monitor.check()
        if have and index in have:
            rows[index], last_time = have[index], have[index].seconds
            continue
        if not isinstance(event := timeline.at(index), Event):
            last_time = None
            continue
        seconds, mark = event.seconds, event.mark
        if index in indexes:
            rows[index] = Row(
                seconds,
                None if seconds is None or last_time is None else seconds - last_time,
                mark,
                type_text(event),
                event.actor or "",
                ",".join(event.tasks[:2]) if timeline.request.task is None else "",
                _summary(event, find),
                event.size,
                event.archived,
                event.uncommitted,
                timeline.run_length(index) if mark == NOISE else 1,
            )
            if mark == NOISE and timeline.folds:
                rows[index] = _as_folded(rows[index], timeline, index)
        last_time = seconds
    return rows


def _as_folded(row: Row, timeline: Timeline, index: int) -> Row:
    """A run of several types lists them, and a line that repeats a neighbour does not say it again."""
    if len(types := timeline.types_in_run(index)) > 1:
        return row._replace(type="routine", actor="", summary=", ".join(types))
    near = (timeline.at(other) for other in range(max(index - 2, 0), min(index + 2, len(timeline))))
    twins = (e for e in near if isinstance(e, Event) and e.mark != NOISE and e.type == row.type)
    is_repeat = any(_summary(event, None) == row.summary for event in twins)
    return row._replace(type="routine", actor="", summary=f"the same {row.type} again") if is_repeat else row


def type_text(event: Event) -> str:
    return "not JSON" if event.damaged else event.type[:60]


def _summary(event: Event, find: Find | None) -> str:
    """The summary or, where a search matched elsewhere in the record, the text around that match."""
    try:
        summary = event.summary
        if find and event.size < LARGE_RECORD and (body := event.body):
            for text in (summary, *strings_in(body)[:2000]):
                if spans := find(text):
                    start = max(spans[0][0] - _LEAD, 0)
                    if text is summary and start < _LEAD:
                        return summary
                    return "…" * (start > 0 or text is not summary) + one_line(text[start:])
    except EvexError as error:
        return f"not read: {error}"
    return summary
