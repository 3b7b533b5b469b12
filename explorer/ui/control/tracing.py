"""Opening a task's failure trace."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from explorer.errors import EvexError
from explorer.progress import Monitor
from explorer.tasks.task import STUCK
from explorer.ui.control import Control
from explorer.ui.task_model import SORTS

if TYPE_CHECKING:
    from explorer.tasks.trace import Trace


class Tracing(Control):
    def why(self) -> None:
        from explorer.ui.trace_dialog import TraceDialog

        self.with_trace(lambda trace: self.app.open_dialog(TraceDialog(self.app, trace)))

    def with_trace(self, use: "Callable[[Trace], object]", task_id: str | None = None) -> None:
        """For the selected task; under All events, for the selected event's or the last to fail."""
        from explorer.tasks.trace import trace

        event, selected = self.app.timeline.event, self.app.timeline.request.task
        in_timeline = self.app.focused_pane != "tasks"

        def work(monitor: Monitor) -> "Trace":
            view = self.log.view
            tasks = self.log.board.tasks(view, monitor)
            names = [task_id, selected, *(event.tasks if event and in_timeline else ())]
            task = next((tasks[name] for name in names if name in tasks), None)
            if task is None and not in_timeline:
                task = min(
                    (t for t in tasks.values() if t.status in STUCK), key=SORTS["status"], default=None
                )
            if task is None and (len(tasks) == 1 or not in_timeline):
                candidates = [t for t in tasks.values() if t.errors or len(tasks) == 1]
                task = min(candidates, key=SORTS["recent"], default=None)
            if task is None:
                raise EvexError("Select a task, or one of its events, first")
            return trace(view, task, monitor)

        self.errand(work, use)
