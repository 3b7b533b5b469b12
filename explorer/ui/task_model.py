"""The task list's rows: sorted, with children under their parents."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer.tasks.task import STATUSES, Task

_RANKS = {status: rank * 1e12 for rank, status in enumerate(STATUSES)}
# Single numbers sort quickly, and while a sort runs no other thread does.
SORTS: dict[str, Callable[[Task], Any]] = {
    "status": lambda task: _RANKS[task.status] - (task.last_seconds or 0),
    "recent": lambda task: -(task.last_seconds or 0.0),
    "errors": lambda task: -task.errors * 1e12 - (task.last_seconds or 0),
    "events": lambda task: -task.events,
    "id": lambda task: task.id,
}


class TaskList:
    def __init__(self, tasks: Sequence[Task], sort: str, total: int) -> None:
        """A family stands where its first member would, so that a failed child lifts its parent."""
        self.total = total
        self.failed = sum(task.status == "failed" for task in tasks)
        self.id_width = max((len(task.id) for task in tasks), default=0)
        ordered = sorted(tasks, key=SORTS[sort])
        self.first = ordered[0].id if ordered else None  # in the order, which nesting can hide
        self.tasks: list[Task] = ordered
        self.depths: dict[str, int] = {}
        if any(task.parent for task in ordered):
            self._nest(ordered)
        self.rows = {task.id: row for row, task in enumerate(self.tasks)}

    def _nest(self, ordered: list[Task]) -> None:
        by_id = {task.id: task for task in ordered}
        children: dict[str | None, list[Task]] = {}
        placed: set[str] = set()
        for task in ordered:
            line: set[str] = set()
            while task.id not in placed:
                placed.add(task.id)
                line.add(task.id)
                parent = by_id.get(task.parent or "")
                if parent is None or parent.id in line:  # parents can dangle or loop
                    children.setdefault(None, []).append(task)
                    break
                children.setdefault(parent.id, []).append(task)
                task = parent
        self.tasks = []
        pending = [(task, 0) for task in reversed(children[None])]
        while pending:
            task, depth = pending.pop()
            self.tasks.append(task)
            if depth:
                self.depths[task.id] = depth
            if task.id in children:
                pending += ((child, depth + 1) for child in reversed(children[task.id]))
