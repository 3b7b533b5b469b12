"""The Tasks pane."""

from explorer.tasks.task import Task
from explorer.text import count_text
from explorer.ui.clock import age
from explorer.ui.ink import Piece, fit, width_of
from explorer.ui.list_pane import ListPane
from explorer.ui.task_model import TaskList

SIGNS: dict[str, Piece] = {
    "failed": ("✗", "error"),
    "escalated": ("▲", "warning"),
    "interrupted": ("■", "warning"),
    "blocked": ("◆", "warning"),
    "replanning": ("↻", "warning"),
    "running": ("●", "primary"),
    "planned": ("○", "dim"),
    "created": ("◌", "dim"),
    "unknown": ("·", "dim"),
    "completed": ("✓", "success"),
    "closed": ("–", "dim"),
}
_DEEPEST = 4
_LONGEST_ID, _SHORT_ID = 14, 9


class TaskPane(ListPane):
    """Row 0 is "All events"; the tasks follow."""

    def __init__(self) -> None:
        super().__init__("tasks")
        self.tasks = TaskList([], "id", 0)
        self.all_events = 0
        self.count = 1

    def task_at(self, index: int) -> Task | None:
        return self.tasks.tasks[index - 1] if index else None

    def row_of(self, task_id: str | None) -> int:
        return self.tasks.rows.get(task_id or "", -1) + 1

    def pieces(self, index: int, width: int) -> list[Piece]:
        if (task := self.task_at(index)) is None:
            count = f" {self.all_events:,}" * (width >= 24)
            return [("≡  ", "primary"), (fit("All events", width - len(count) - 4), "bold"), (count, "dim")]
        sign, ink = SIGNS[task.status]
        lead = [("  " * min(self.tasks.depths.get(task.id, 0), _DEEPEST) + sign, ink)]
        lead.append(("? " if task.provisional else "  ", "archive"))
        if width >= 76:
            lead.append((f"{task.status:<12}", ink))
        tail = [(f" {count_text(task.errors)}✗" if task.errors and width >= 24 else "", "error")]
        if width >= 36:
            last = "" if task.last_seconds is None else age(task.last_seconds)
            tail.append((f" {count_text(task.events) + '+' * (not task.complete):>4} {last:>4}", "dim"))
        room = width - width_of(lead + tail) - 1
        is_long = self.tasks.id_width > _LONGEST_ID
        id_width = _SHORT_ID if is_long else self.tasks.id_width
        if not task.title or room < id_width + 6:
            # With room for one of them only, a title says more than the start of a long id.
            return [*lead, (fit(task.title if is_long and task.title else task.id, room), "plain"), *tail]
        title = fit(" " + task.title, room - id_width)
        return [*lead, (fit(task.id, id_width), "primary"), (title, "plain"), *tail]
