"""The slow scan of archived history."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from explorer.progress import Monitor
from explorer.text import plural
from explorer.ui.control import Control

if TYPE_CHECKING:
    from explorer.ui.app import Explorer


class Scanning(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self._lane = app.new_lane()

    @property
    def is_partial(self) -> bool:
        """Whether a scan has ended short of the whole history."""
        return self.app.timeline.pane.scan_state == "stopped" and bool(self.app.timeline.totals.unscanned)

    def start(self, then: Callable[[], object] = lambda: None) -> None:
        view, timeline = self.log.view, self.app.timeline
        if not view.archives:
            self.app.say("This log has no archived history")
            return

        def scan(monitor: Monitor) -> None:
            try:
                if self.log.history.hot_only:  # asking for the archives ends that
                    self.log.history.hot_only = False
                    self.log.history.refresh(monitor)
                self.log.history.scan(monitor, in_steps=True)
            except BaseException:
                self._lane.stream(monitor, lambda: self._set_state("stopped"))
                raise

        def done(_: None) -> None:
            self._set_state("stopped" if self.log.view.unscanned else "")
            for fault in self.log.view.faults[:3]:
                self.app.say(f"Partial: {fault}", "error")
            then()

        self._set_state("running")
        timeline.change(revealed=frozenset(file.name for file in view.archives))
        self._lane.submit(scan, done)

    def stop(self) -> bool:
        is_running = self.app.timeline.pane.scan_state == "running"
        if is_running:
            self._lane.cancel()
            unread = len(self.log.view.unscanned)
            self._set_state("stopped" if unread else "")
            if unread:
                self.app.say(f"Scan stopped; partial: {plural(unread, 'archive')} not read", "warning")
        return is_running

    def _set_state(self, state: str) -> None:
        self.app.timeline.pane.scan_state = state
        self.app.timeline.pane.redraw()
        self.app.timeline.describe()
        self.app.update_bars()
