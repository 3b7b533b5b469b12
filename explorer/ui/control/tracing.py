"""Opening a task's failure trace."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from explorer.errors import EvexError
from explorer.progress import Monitor
from explorer.ui.control import Control

if TYPE_CHECKING:
    from explorer.tasks.trace import Trace


class Tracing(Control):
    def why(self) -> None:
        from explorer.ui.trace_dialog import TraceDialog

        self.with_trace(lambda trace: self.app.push_screen(TraceDialog(self.app, trace)))

    def with_trace(self, use: "Callable[[Trace], object]", task_id: str | None = None) -> None:
        """For the selected task; under All events, for the selected event's or the first that failed."""
        from explorer.tasks.trace import trace

        event, listed = self.app.timeline.event, self.app.tasks.pane.tasks.tasks
        in_timeline = self.app.focused_pane != "tasks"

        def work(monitor: Monitor) -> "Trace":
            view = self.log.view
            tasks = self.log.board.tasks(view, monitor)
            names = [task_id, self.app.timeline.request.task, *(event.tasks if event and in_timeline else ())]
            names += [] if in_timeline else [task.id for task in listed if task.status == "failed"][:1]
            if (task := next((tasks[name] for name in names if name in tasks), None)) is None:
                raise EvexError("Select a task, or one of its events, first")
            return trace(view, task, monitor)

        self.errand(work, use)
