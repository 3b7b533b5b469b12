"""Keeps task state in step with the index: from memory, else from a snapshot, else by a full replay."""

import threading
from collections.abc import Iterable

from explorer.index.view import View
from explorer.progress import QUIET, Monitor
from explorer.tasks import snapshots
from explorer.tasks.fold import Fold, Limit, OutOfOrderError, misfit
from explorer.tasks.snapshots import SnapshotInfo, Snapshots, UnusableError, family_of
from explorer.tasks.state import IS_TASK
from explorer.tasks.task import Surroundings, Task, depends_on_others, task_from


class Board:
    def __init__(self, saved: Snapshots) -> None:
        self.saved = saved
        self._lock = threading.RLock()
        self._fold: Fold | None = None
        self._view: View | None = None
        self._tasks: dict[str, Task] = {}
        self._dependent: set[str] = set()
        self._around: Surroundings | None = None
        self.snapshot: SnapshotInfo | None = None  # the last that was restored or taken
        self.restored: SnapshotInfo | None = None
        self.replayed = 0  # events applied since this board was made
        self.fallbacks: list[str] = []

    def update(self, view: View, monitor: Monitor = QUIET) -> Fold:
        with self._lock:
            if self._fold and view is self._view:
                return self._fold
            fold, self._fold = self._fold, None  # an advance that fails leaves it spoilt
            if not fold or misfit(fold.position, view) or not self._advanced(fold, view, monitor):
                fold = self._recovered(view, monitor)
                self._around = None
            self._fold, self._view = fold, view
            last = self.snapshot if self.snapshot and family_of(view) in self.snapshot.name else None
            events, size = (
                fold.events - (last.events if last else 0),
                fold.bytes - (last.bytes if last else 0),
            )
            # Writing one costs in proportion to the tasks, so a log with very many takes fewer.
            is_due = (
                events >= max(snapshots.EVERY_EVENTS, len(fold.states) // 4) or size >= snapshots.EVERY_BYTES
            )
            if is_due and not view.unread:
                self.snapshot = self.saved.take(fold, view) or self.snapshot
            return fold

    def tasks(self, view: View, monitor: Monitor = QUIET) -> dict[str, Task]:
        """By id. A task that has not changed is the same object as last time."""
        with self._lock:
            fold, around = self.update(view, monitor), Surroundings.of(view)
            states = fold.states
            stale: Iterable[str] = fold.changed
            if around != self._around:
                self._tasks, self._dependent, stale = {}, set(), states
            elif not stale:
                return self._tasks
            self._dependent = {id for id in self._dependent.union(stale) if depends_on_others(states[id])}
            tasks = self._tasks.copy()
            for task_id in (*stale, *self._dependent):
                if states[task_id][IS_TASK] and (task := task_from(task_id, states, around)) != tasks.get(
                    task_id
                ):
                    tasks[task_id] = task
            fold.changed = set()
            self._tasks, self._around = tasks, around
            return tasks

    def task(self, view: View, task_id: str, monitor: Monitor = QUIET) -> Task | None:
        with self._lock:
            states = self.update(view, monitor).states
            is_task = task_id in states and states[task_id][IS_TASK]
            return task_from(task_id, states, Surroundings.of(view)) if is_task else None

    def past(self, view: View, limit: Limit, monitor: Monitor = QUIET) -> dict[str, Task]:
        """The tasks as they stood, from the nearest snapshot before that point."""
        for name in self.saved.names(family_of(view)):
            try:
                fold, _ = self.saved.restore(name, view, limit)
                fold.advance(view, limit, monitor)
                break
            except (UnusableError, OutOfOrderError):
                continue
        else:
            fold = Fold()
            fold.advance(view, limit, monitor)
        return tasks_in(fold, view)

    def reset(self) -> None:
        with self._lock:
            self._fold = self.snapshot = None

    def _advanced(self, fold: Fold, view: View, monitor: Monitor) -> bool:
        before = fold.events
        try:
            fold.advance(view, None, monitor)
        except OutOfOrderError:
            return False
        self.replayed += fold.events - before
        return True

    def _recovered(self, view: View, monitor: Monitor) -> Fold:
        for name in self.saved.names(family_of(view)):
            try:
                fold, info = self.saved.restore(name, view)
                if not self._advanced(fold, view, monitor):
                    raise UnusableError("events have appeared before some that it covers")
                self.snapshot = self.restored = info
                return fold
            except UnusableError as reason:
                if not view.unread:  # it may yet fit, once indexing ends
                    self.fallbacks = [*self.fallbacks[-20:], f"{name}: {reason}"]
                    self.saved.remove(name)
        self.snapshot = self.restored = None
        fold = Fold()
        fold.advance(view, None, monitor)
        self.replayed += fold.events
        return fold


def tasks_in(fold: Fold, view: View) -> dict[str, Task]:
    around = Surroundings.of(view)
    return {id: task_from(id, fold.states, around) for id, state in fold.states.items() if state[IS_TASK]}
