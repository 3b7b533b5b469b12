"""Drives the timeline and its histogram: what they show, and where the cursor stays as the log changes."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.index.event import Event
from explorer.index.selection import Hit
from explorer.index.span import Place
from explorer.progress import Monitor
from explorer.query.parser import parse
from explorer.text import plural
from explorer.ui.activity import Activity, activity
from explorer.ui.bars import Histogram
from explorer.ui.clock import Clock
from explorer.ui.control import Control
from explorer.ui.header import Totals
from explorer.ui.ink import caption, set_captions
from explorer.ui.timeline_model import Archives, Request, Timeline, scope
from explorer.ui.timeline_pane import TimelinePane
from explorer.ui.timeline_rows import Row, load_rows

if TYPE_CHECKING:
    from explorer.ui.app import Explorer

START: Place = ("", False, -9)
END: Place = ("\U0010ffff", True, 0)
_STREAM_EVERY = 0.1


class Loaded(NamedTuple):
    timeline: Timeline
    rows: dict[int, Row]
    totals: Totals


class TimelineControl(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.clock = Clock()
        self.pane = pane = TimelinePane(self.clock)
        self.histogram = Histogram(self.clock, lambda number: app.finding.go_to_bar(number))
        pane.when_moved, pane.when_chosen, pane.when_scrolled = self._moved, self._chosen, self._load_page
        self.request, self.totals = Request(), Totals()
        self.is_following = app.session.follow
        self.new_events = 0
        self._target: Place | None = END  # where the cursor goes when rows arrive; None leaves it be
        self._last_places: dict[str | None, Place] = {}
        self._lane, self._page_lane, self._activity_lane = app.new_lane(), app.new_lane(), app.new_lane(0.3)
        self._loaded = range(0)

    @property
    def event(self) -> Event | None:
        found = self.pane.timeline.at(self.pane.cursor) if self.pane.timeline else None
        return found if isinstance(found, Event) else None

    @property
    def place(self) -> Place:
        timeline = self.pane.timeline
        return self._target or (timeline.place_at(self.pane.cursor) if timeline else START)

    def change(self, target: Place | None = None, **changes: Any) -> None:
        self.request = self.request._replace(**changes)
        if target:
            self._target, self.is_following = target, self.is_following and target == END
        self.reload()

    def show_task(self, task: str | None) -> None:
        if task != self.request.task:
            self._last_places[self.request.task] = self.place
            usual = END if task is None else START
            self.change(
                END if self.is_following else self._last_places.get(task, usual), task=task, is_stopped=False
            )

    def set_filter(self, query: str, target: Place | None = None, **changes: Any) -> None:
        search = self.log.search(parse(query)) if query else None
        self.app.finding.show_matches(search.body_terms if search else [])
        self.change(target, query=query, search=search, is_stopped=False, **changes)

    def reload(self, urgent: bool = True) -> None:
        request, find, height = self.request, self.pane.find, self.pane.page_rows
        place = END if self.is_following else self.place

        def loaded(timeline: Timeline, monitor: Monitor) -> Loaded:
            # With its page already read, so that new events never make the screen flicker.
            at = timeline.index_of(place)
            rows = load_rows(timeline, range(max(at - height, 0), at + height), find, monitor)
            return Loaded(timeline, rows, Totals.of(timeline.view, request.revealed))

        def work(monitor: Monitor) -> Loaded:
            view = self.log.view
            within = scope(request, view)
            if not request.search:
                return loaded(
                    Timeline(
                        view,
                        request,
                        ((span, within(span)) for span in view.spans),
                        False,
                        self.pane.timeline,
                    ),
                    monitor,
                )
            hits: list[Hit] = []
            next_show = time.monotonic() + _STREAM_EVERY
            for hit in request.search.hits(view, monitor, within, read=not request.is_stopped):
                hits.append(hit)
                if request.search.body_terms and time.monotonic() > next_show and self._is_new(request):
                    self._lane.stream(
                        monitor,
                        self._shower(
                            loaded(Timeline(view, request, hits, True, self.pane.timeline), monitor)
                        ),
                    )
                    next_show = time.monotonic() + _STREAM_EVERY
            return loaded(Timeline(view, request, hits, request.is_stopped, self.pane.timeline), monitor)

        self._lane.submit(lambda monitor: self.log.steadily(lambda: work(monitor)), self._show, urgent)

    def _is_new(self, request: Request) -> bool:
        shown = self.pane.timeline
        return shown is None or shown.is_partial or shown.request != request

    def _shower(self, loaded: Loaded) -> Callable[[], None]:
        return lambda: self._show(loaded)

    def _show(self, loaded: Loaded) -> None:
        pane, old, timeline = self.pane, self.pane.timeline, loaded.timeline
        is_same = old is not None and old.request == timeline.request and not old.is_partial
        place = END if self.is_following else self.place
        cursor = timeline.index_of(place)
        top: int | None = cursor - (pane.cursor - pane.top)
        if self._target or self.is_following or not old:
            top = 0 if place == START else cursor - pane.page_rows // 2
            while (
                place == START and cursor + 1 < len(timeline) and not isinstance(timeline.at(cursor), Event)
            ):
                cursor += 1
        if not is_same or self.is_following or self._target:
            self.new_events = 0
        elif old is not None:
            self.new_events += max(timeline.events - old.events, 0)
        if self.app.session.is_ready and len(timeline) and not (timeline.is_partial and self._lane.is_busy):
            self._target = None
        pane.timeline, pane.rows, self.totals, self._loaded = timeline, loaded.rows, loaded.totals, range(0)
        pane.empty_text = () if timeline.events else self._why_empty(timeline)
        pane.set_rows(len(timeline), cursor, top)
        self._load_page()
        self._selected()
        self.app.update_bars()
        self.app.tasks.describe()
        hits, room = timeline.hits, self.histogram.room
        self._activity_lane.submit(
            lambda monitor: activity(hits, room, monitor), self._show_activity, urgent=not is_same
        )
        if not is_same:
            self.histogram.activity = self.histogram.activity._replace(total_errors=0)

    def _why_empty(self, timeline: Timeline) -> list[str]:
        if not self.app.session.is_ready or (timeline.is_partial and not timeline.request.is_stopped):
            return ["Reading…"]
        if timeline.request.search:
            return ["Nothing read so far matches the filter.", "f changes it; Esc drops it."]
        if timeline.left_out:
            return ["No event of this is in the hot index.", "Press a to scan the archives."]
        return ["No events yet. They appear here as they are written.", *self.totals.problems[:3]]

    def _show_activity(self, found: Activity) -> None:
        self.histogram.activity = found
        self.histogram.refresh()
        if (spans_days := found.width * len(found.events) > 43_200) != self.pane.spans_days:
            self.pane.spans_days = spans_days
            self.pane.redraw()
        self.describe()

    def _load_page(self) -> None:
        """Read a page ahead each way, before the cursor gets there."""
        pane, timeline, height = self.pane, self.pane.timeline, self.pane.page_rows
        near = range(max(pane.top - height // 2, 0), min(pane.top + height + height // 2, pane.count))
        if not timeline or (near.start in self._loaded and near.stop - 1 in self._loaded):
            return
        self._loaded = wanted = range(max(pane.top - 2 * height, 0), pane.top + 3 * height)
        find, have, top = pane.find, pane.rows, pane.top

        def show(rows: dict[int, Row]) -> None:
            if pane.timeline is timeline:
                is_lacking = any(
                    row not in pane.rows and row in rows for row in range(pane.top, pane.top + height)
                )
                pane.rows = {index: row for index, row in pane.rows.items() if index in wanted} | rows
                if is_lacking:
                    pane.redraw()
                    self._selected()

        def work(monitor: Monitor) -> dict[int, Row]:
            page = load_rows(timeline, range(top, top + height), find, monitor, have)
            self._page_lane.stream(monitor, lambda: show(page))
            return load_rows(timeline, wanted, find, monitor, have | page)

        self._page_lane.submit(work, show)

    def _selected(self) -> None:
        row = self.pane.rows.get(self.pane.cursor)
        self.histogram.select(row.seconds if row else None)
        self.app.record.show(self.event)
        self.describe()

    def _moved(self) -> None:
        self._target = None
        if self.pane.cursor == self.pane.count - 1:
            self.new_events = 0
        else:
            self.is_following = False
        self._selected()

    def go_to(self, place: Place) -> None:
        """Within the rows shown, unfolding the run that holds it."""
        timeline = self.pane.timeline
        if (
            timeline
            and timeline.place_at(index := timeline.index_of(place)) == place
            and self.request == timeline.request
        ):
            self.pane.move_to(index, centre=True)
            self.is_following = False
            self._moved()
        else:
            self.change(place, unfolded=(*self.request.unfolded[-50:], (place, place)))

    def _chosen(self) -> None:
        pane = self.pane
        if not (timeline := pane.timeline):
            return
        if isinstance(timeline.at(pane.cursor), Archives):
            self.app.scanning.start()
        elif self.event and timeline.run_length(pane.cursor) > 1:
            last = timeline.place_at(pane.cursor + 1) if pane.cursor + 1 < pane.count else END
            self.change(unfolded=(*self.request.unfolded[-50:], (self.place, last)))
        else:
            self.app.record.pane.focus()

    def describe(self) -> None:
        if (timeline := self.pane.timeline) is None:
            return
        request, errors = timeline.request, self.histogram.activity.total_errors
        task = self.app.tasks.known.get(request.task or "")
        name = "All events" if request.task is None else request.task[:40]
        status = task and task.status + " (provisional)" * task.provisional
        counts = plural(
            timeline.events, "match" if request.search else "event", "matches" if request.search else ""
        )
        title = caption(
            name,
            status or "",
            request.query and f"filter: {request.query[:60]}",
            counts,
            "partial" * timeline.is_partial,
            plural(errors, "error") if errors else "",
        )
        left_out = len(timeline.left_out)
        subtitle = caption(
            f"░ {plural(left_out, 'archive')} left out: a" if left_out else "",
            "following"
            if self.is_following
            else f"↓ {self.new_events:,} new: F follows"
            if self.new_events
            else "",
        )
        set_captions(self.pane, title, subtitle)

    def stop(self) -> bool:
        """Stop a filter that is still reading bodies, and keep what it has found."""
        is_reading = (
            self._lane.is_busy and self._lane.progress is not None and self.request.search is not None
        )
        if is_reading:
            self.change(is_stopped=True)
        return is_reading

    def toggle_follow(self) -> None:
        self.is_following = not self.is_following
        self.reload()

    def toggle_folding(self) -> None:
        self.change(self.place, folds_noise=not self.request.folds_noise, unfolded=())
        self.app.say(
            "Runs of noise are folded" if self.request.folds_noise else "Every event has its own row"
        )

    def next_clock(self) -> None:
        self.clock.next_mode()
        self.pane.redraw()
        self.histogram.refresh()
        self.app.record.describe()
