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
_LONGEST_ID = 14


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
            count = f" {self.all_events:,} "
            return [("≡  ", "primary"), (fit("All events", width - len(count) - 3), "bold"), (count, "dim")]
        sign, ink = SIGNS[task.status]
        lead = [("  " * min(self.tasks.depths.get(task.id, 0), _DEEPEST) + sign, ink)]
        lead.append(("? " if task.provisional else "  ", "archive"))
        is_wide = width >= 38
        tail = [(f" {count_text(task.errors) + '✗' if task.errors else '':>{4 if is_wide else 0}}", "error")]
        if is_wide:
            last = "" if task.last_seconds is None else age(task.last_seconds)
            tail.append((f" {count_text(task.events) + '+' * (not task.complete):>5} {last:>4}", "dim"))
        if width >= 58:
            lead.append((f"{task.status:<12}", ink))
        room = width - width_of(lead + tail) - 1
        if not task.title:
            return [*lead, (fit(task.id, room), "plain"), *tail]
        id_width = min(self.tasks.id_width if self.tasks.id_width <= _LONGEST_ID else 9, room)
        return [
            *lead,
            (fit(task.id, id_width), "primary"),
            (fit(" " + task.title, room - id_width), "plain"),
            *tail,
        ]
