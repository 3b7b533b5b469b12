"""Drives the timeline: what it shows, and where the cursor stays as the log changes."""

from functools import partial
from typing import TYPE_CHECKING, Any

from explorer.index.event import Event
from explorer.index.span import Place
from explorer.progress import Monitor
from explorer.query.parser import parse
from explorer.text import one_line, plural
from explorer.ui.control import Control
from explorer.ui.header import Totals
from explorer.ui.ink import caption, first_that_fits, set_captions
from explorer.ui.timeline_loading import Loaded, Page, load_timeline
from explorer.ui.timeline_model import END, START, Archives, Request, Timeline
from explorer.ui.timeline_pane import TimelinePane

if TYPE_CHECKING:
    from explorer.ui.app import Explorer


class TimelineControl(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.pane = pane = TimelinePane(app.clock)
        pane.when_moved, pane.when_chosen, pane.when_resized = self._moved, self._chosen, self._resized
        pane.when_scrolled, pane.when_scrolled_back = app.paging.read_ahead, self._hold_still
        self.request, self.totals = Request(), Totals()
        self.is_following = app.session.follow
        self.new_events = 0
        self._target: Place | None = END  # where the cursor goes when rows arrive; None leaves it be
        self._last_places: dict[str | None, Place] = {}
        self._lane = app.new_lane()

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
        pane, request, height = self.pane, self.request, self.pane.page_rows
        # The wheel can have scrolled the cursor out of sight.
        middle = 0 if self._target or self.is_following else pane.top + height // 2 - pane.cursor
        page = Page(
            END if self.is_following else self.place, range(middle - height, middle + height), pane.find
        )

        def work(monitor: Monitor) -> Loaded:
            def show_partial(loaded: Loaded) -> None:
                self._lane.stream(monitor, partial(self._show, loaded))

            return self.log.steadily(
                lambda: load_timeline(self.log.view, request, pane.timeline, page, monitor, show_partial)
            )

        self._lane.submit(work, self._show, urgent)

    def _show(self, loaded: Loaded) -> None:
        pane, old, timeline = self.pane, self.pane.timeline, loaded.timeline
        is_same = old is not None and old.request == timeline.request and not old.is_partial
        cursor, top = self._position_in(timeline)
        if not is_same or self.is_following or self._target:
            self.new_events = 0
        elif old is not None:
            is_backlog = len(timeline.view.unread) != len(old.view.unread)
            self.new_events += 0 if is_backlog else max(timeline.hot_events - old.hot_events, 0)
        if self.app.session.is_ready and len(timeline) and not (timeline.is_partial and self._lane.is_busy):
            self._target = None
        if not is_same:
            self.app.charting.errors = 0
        pane.timeline, self.totals = timeline, loaded.totals
        pane.take(loaded.rows)
        pane.empty_text = () if timeline.events else self._why_empty(timeline)
        pane.set_rows(len(timeline), cursor, top)
        self.app.paging.restart()
        self.show_selected()
        self.app.update_bars()
        self.app.tasks.describe()
        self.app.charting.recount(urgent=not is_same)

    def _position_in(self, timeline: Timeline) -> tuple[int, int | None]:
        """The cursor's row and the top row."""
        pane, place = self.pane, END if self.is_following else self.place
        cursor = timeline.index_of(place)
        if place == START:
            return timeline.nearest_event(cursor, 1), 0
        if place == END:
            return timeline.nearest_event(cursor, -1), cursor
        if self._target:
            return cursor, cursor - pane.page_rows // 2
        # At the very top, rows that a scan puts above the cursor come into sight.
        return cursor, cursor - (pane.cursor - pane.top) if pane.top or cursor == pane.cursor else None

    def _why_empty(self, timeline: Timeline) -> list[str]:
        if not self.app.session.is_ready or (timeline.is_partial and not timeline.request.is_stopped):
            return ["Reading…"]
        if timeline.request.search:
            return ["Nothing read so far matches the filter.", "f changes it; Esc drops it."]
        if timeline.left_out:
            return ["None of these events is in the index.", "Press a to scan the archives."]
        return ["No events yet. They appear here as they are written.", *self.totals.problems[:3]]

    def show_selected(self) -> None:
        row = self.pane.rows.get(self.pane.cursor)
        self.app.charting.histogram.select(row.seconds if row else None)
        self.app.record.show(self.event)
        self.describe()

    def _moved(self) -> None:
        if self.pane.timeline is not None and self.pane.timeline.request == self.request:
            self._target = None  # otherwise it is a place in the rows that are about to replace these
        if self.pane.cursor == self.pane.count - 1:
            self.new_events = 0
        else:
            self.is_following = False
        self.show_selected()

    def _hold_still(self) -> None:
        self.is_following = False
        self.describe()

    def _resized(self) -> None:
        self.describe()
        self.app.record.describe()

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
            self.change(place, unfolded=self.request.unfolding(place, place))

    def _chosen(self) -> None:
        pane = self.pane
        if not (timeline := pane.timeline):
            return
        if isinstance(timeline.at(pane.cursor), Archives):
            self.app.scanning.start()
        elif self.event and timeline.run_length(pane.cursor) > 1:
            self.change(unfolded=self.request.unfolding(self.event.place, timeline.end_of_run(pane.cursor)))
        else:
            self.app.panes.go_to(self.app.record.pane)

    def describe(self) -> None:
        if (timeline := self.pane.timeline) is None:
            return
        request, errors, room = timeline.request, self.app.charting.errors, self.pane.size.width - 4
        left_out = plural(len(timeline.left_out), "archive") if timeline.left_out else ""
        task = self.app.tasks.known.get(request.task or "")
        name = (
            "All events"
            if request.task is None
            else one_line(request.task, 14 if task and task.title else 40)
        )
        title = caption(
            name,
            "partial" * bool(timeline.is_partial or (left_out and self.app.scanning.is_partial)),
            task.status + " (provisional)" * task.provisional if task else "",
            plural(timeline.events, "match", "matches")
            if request.search
            else plural(timeline.events - timeline.damaged_lines, "event"),
            request.query and f"filter: {one_line(request.query, 60)}",
            plural(errors, "error") if errors else "",
            one_line(task.title, 120) if task and room > 70 else "",
        )
        pace = "following" if self.is_following else f"↓ {self.new_events:,} new" if self.new_events else ""
        subtitle = first_that_fits(
            room,
            caption(
                left_out and f"░ {left_out} left out · a: scan", pace + " · F follows" * pace.endswith("new")
            ),
            caption(left_out and f"░ {left_out} left out", pace),
            caption(left_out and f"░ {left_out}", pace),
        )
        set_captions(self.pane, title, subtitle)

    def stop(self) -> bool:
        """Stop a filter that is still reading bodies, and keep what it has found."""
        shown, search = self.pane.timeline, self.request.search
        is_new = shown is None or shown.is_partial or shown.request != self.request
        is_reading = bool(
            search and search.body_terms and is_new and self._lane.is_busy and not self.request.is_stopped
        )
        if is_reading:
            self.change(is_stopped=True)
        return is_reading

    def toggle_follow(self) -> None:
        self.is_following = not self.is_following
        self.reload()

    def toggle_folding(self) -> None:
        self.change(folds_noise=not self.request.folds_noise, unfolded=())
        self.app.say(
            "Runs of noise are folded" if self.request.folds_noise else "Every event has its own row"
        )
