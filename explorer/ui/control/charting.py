"""Drives the histogram: its counts, and going from bar to bar."""

from typing import TYPE_CHECKING

from explorer.query.terms import Between
from explorer.ui.activity import Activity, activity
from explorer.ui.control import Control
from explorer.ui.histogram import Histogram

if TYPE_CHECKING:
    from explorer.ui.app import Explorer

_HALF_A_DAY = 43_200


class Charting(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.histogram = Histogram(app.clock, self.go_to_bar, self.recount)
        self.errors = 0
        self._lane = app.new_lane(0.3, follows_view=True)

    def recount(self, urgent: bool = True) -> None:
        if (timeline := self.app.timeline.pane.timeline) is not None:
            hits, room = timeline.hits, self.histogram.room
            self._lane.submit(lambda monitor: activity(hits, room, monitor), self._show, urgent)

    def _show(self, found: Activity) -> None:
        self.histogram.activity, self.errors = found, found.total_errors
        self.histogram.refresh()
        pane = self.app.timeline.pane
        if (spans_days := found.width * len(found.events) > _HALF_A_DAY) != pane.spans_days:
            pane.spans_days = spans_days
            pane.redraw()
        self.app.timeline.describe()

    def go_to_bar(self, number: int, step: int = 1) -> None:
        """Or to the nearest that has events, in the direction of `step`."""
        found = self.histogram.activity
        for bar in range(number, len(found.events) if step > 0 else -1, step):
            if 0 <= bar < len(found.events) and found.events[bar]:
                self.app.finding.go_to_first(Between("time", *found.bounds(bar)))
                return

    def later(self, step: int = 1) -> None:
        selected = self.histogram.selected_bar
        self.go_to_bar(0 if selected is None else selected + step, step)

    def earlier(self) -> None:
        self.later(-1)
