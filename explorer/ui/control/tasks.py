"""Drives the task list: its order, its filter, and its state now or in the past."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from explorer.index.event import Event
from explorer.progress import Monitor
from explorer.tasks.task import STUCK, Task
from explorer.text import plural
from explorer.ui.control import Control
from explorer.ui.ink import caption, first_that_fits, set_captions
from explorer.ui.task_model import SORTS, TaskList
from explorer.ui.task_pane import TaskPane

if TYPE_CHECKING:
    from explorer.query.task_filter import TaskFilter
    from explorer.ui.app import Explorer

_ROOM_FOR_FACTS = 24  # cells


class TaskControl(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.pane = TaskPane()
        self.pane.when_moved = self._moved
        self.pane.when_chosen = lambda: app.panes.go_to(app.timeline.pane)
        self.pane.when_resized = self.describe
        self.known: Mapping[str, Task] = {}  # as they are now, unfiltered
        self.sort, self.query, self.only_stuck = next(iter(SORTS)), "", False
        self.past: Event | None = None
        self._past_tasks: tuple[object, dict[str, Task]] = (None, {})
        self._past_seconds: float | None = None
        self._filter: TaskFilter | None = None
        # The last list, and what it was made from.
        self._listed: tuple[object, object, TaskList] | None = None
        self._selects_first = False
        self._lane = app.new_lane(0.1)

    def reload(self, urgent: bool = True) -> None:
        sort, chooser, only_stuck, past = self.sort, self._filter, self.only_stuck, self.past
        # A task that stops matching while it is selected stays listed, or the cursor would lose it.
        selected = None if urgent or self._selects_first else self.pane.task_at(self.pane.cursor)

        def work(monitor: Monitor) -> tuple[Mapping[str, Task], TaskList]:
            view = self.log.view
            tasks = known = self.log.board.tasks(view, monitor)
            wishes = sort, only_stuck, past and past.place, chooser and (chooser, view)
            if self._listed and self._listed[0] is known and self._listed[1] == wishes:
                return known, self._listed[2]
            limit = self.log.limit(past) if past else None
            if past and limit:
                if self._past_tasks[0] != (key := (past.place, len(view.unscanned), len(view.unread))):
                    self._past_tasks = key, self.log.board.past(view, limit, monitor)
                    self._past_seconds = past.seconds
                tasks = self._past_tasks[1]
            chosen = chooser.apply(tasks, view, monitor, limit) if chooser else list(tasks.values())
            chosen = [task for task in chosen if task.status in STUCK] if only_stuck else chosen
            if selected and selected.id in tasks and all(task.id != selected.id for task in chosen):
                chosen.append(tasks[selected.id])
            self._listed = known, wishes, TaskList(chosen, sort, len(tasks))
            return known, self._listed[2]

        self._lane.submit(lambda monitor: self.log.steadily(lambda: work(monitor)), self._show, urgent)

    def _show(self, result: tuple[Mapping[str, Task], TaskList]) -> None:
        pane, offset = self.pane, self.pane.cursor - self.pane.top
        self.known, pane.tasks = result
        cursor = pane.row_of(self.app.timeline.request.task)
        if self._selects_first and not cursor:
            cursor = pane.row_of(pane.tasks.first)
        pane.set_rows(len(pane.tasks.tasks) + 1, cursor, cursor - offset if pane.top else None)
        if self._selects_first:
            self._selects_first = False
            self._moved()
        self.describe()
        self.app.timeline.describe()
        self.app.timeline.pane.name_tasks(len(self.known) > 1)

    def describe(self) -> None:
        pane, tasks, totals = self.pane, self.pane.tasks, self.app.timeline.totals
        is_narrowed = self.only_stuck or self.query
        count = f"{len(tasks.tasks):,} of {tasks.total:,}" if is_narrowed else f"{tasks.total:,}"
        kind = "Past" if self.past else "Stuck" if self.only_stuck else "Tasks"
        title = caption(
            f"{kind} {count}",
            f"at {self.app.clock.text(self._past_seconds) or 'the event'}" if self.past else "",
            self.query and f"filter: {self.query[:40]}",
            f"{tasks.failed:,} failed" if tasks.failed else "",
            f"by {self.sort}" if self.sort != next(iter(SORTS)) else "",
        )
        if pane.size.width < _ROOM_FOR_FACTS:
            title = caption(f"{kind} {len(tasks.tasks):,}" + f"/{tasks.total:,}" * bool(is_narrowed))
            if self.past:
                title = caption(f"At {self.app.clock.text(self._past_seconds) or 'the event'}")
        archives = plural(totals.hidden_archives, "archive")
        notes = [" not in the index · a: slow scan", " not in the index · a: scan", " · a: scan", ""]
        marker = first_that_fits(pane.size.width - 4, *(caption(f"░ {archives}{note}") for note in notes))
        set_captions(pane, title, marker if totals.hidden_archives else caption())
        pane.empty_text = (
            ()
            if tasks.tasks
            else ("No task matches.", "Esc lists them all.", *["e finds errors."] * self.only_stuck)
            if is_narrowed
            else ("No tasks yet.",)
        )
        if pane.all_events != totals.shown_events:
            pane.all_events = totals.shown_events
            pane.redraw()

    def _moved(self) -> None:
        task = self.pane.task_at(self.pane.cursor)
        self.app.timeline.show_task(task.id if task else None)

    def point_at(self, task_id: str | None) -> None:
        """Move the cursor to a task that the timeline already shows."""
        if task_id is not None and not self.pane.row_of(task_id):
            self.clear()
        self.pane.move_to(self.pane.row_of(task_id), centre=True)

    def set_filter(self, query: str) -> None:
        self._filter = self.log.task_filter(query)
        self.query, self._selects_first = query, bool(query)
        self.reload()

    def clear(self) -> bool:
        is_narrowed = bool(self.query or self.only_stuck or self.past)
        if is_narrowed:
            self.only_stuck, self.past = False, None
            self.set_filter("")
        return is_narrowed

    def toggle_stuck(self) -> None:
        self._selects_first = self.only_stuck = not self.only_stuck
        self.reload()

    def next_sort(self) -> None:
        names = list(SORTS)
        self.sort = names[(names.index(self.sort) + 1) % len(names)]
        self.reload()

    def toggle_past(self) -> None:
        if self.past:
            self.past = None
        else:
            self.past = self.selected_event()
        self.reload()
