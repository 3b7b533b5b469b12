"""A task as people see it: its state, with what follows from other tasks and from unread archives."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from explorer import formats
from explorer.formats.base import OUTSIDE_TITLE_RANK
from explorer.index.view import View
from explorer.tasks import state as field
from explorer.tasks.state import State, segment_at
from explorer.text import moment, storable

STATUSES = (
    *("failed", "escalated", "interrupted", "blocked", "replanning", "running"),
    *("planned", "created", "unknown", "completed", "closed"),
)
STUCK = STATUSES[:5]
_NOT_BEGUN = ("created", "planned")
_DONE = ("completed", "closed")


class Task(NamedTuple):
    id: str
    title: str
    status: str
    native_status: str | None
    parent: str | None
    events: int
    errors: int
    first_seconds: float | None
    last_seconds: float | None
    output_tokens: int | None
    complete: bool  # False while unread history could change any of this
    provisional: bool  # unread history could change the status
    waits_for: tuple[str, ...]  # the unfinished tasks that block it
    gated: bool  # blocked until its owner opens a gate

    @property
    def first(self) -> datetime | None:
        return moment(self.first_seconds)

    @property
    def last(self) -> datetime | None:
        return moment(self.last_seconds)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "native_status": self.native_status,
            "parent": self.parent,
            "events": self.events,
            "errors": self.errors,
            "first": moment(self.first_seconds),
            "last": moment(self.last_seconds),
            "output_tokens": self.output_tokens,
            "complete": self.complete,
            "provisional": self.provisional,
        }


class Surroundings(NamedTuple):
    """What, besides the fold, decides how tasks are shown."""

    last_unread: dict[str, str]  # for each stream, the last segment that has not been read
    titles: dict[str, str]

    @classmethod
    def of(cls, view: View) -> "Surroundings":
        unread = sorted(storable(file.segment) for file in (*view.unscanned, *view.unread))
        sources: dict[int, dict[str, str]] = {}  # many folders share one
        files = (shown.indexed for shown in view.files)
        for name, folder in {(one.dialect.name, one.file.path.rpartition("/")[0]) for one in files}:
            if found := formats.named(name).outside_titles(folder + "/"):
                sources[id(found)] = found
        titles = {task_id: title for found in sources.values() for task_id, title in found.items()}
        return cls({segment.partition("\0")[0]: segment for segment in unread}, titles)


def depends_on_others(state: State) -> bool:
    return bool(state[field.WAITS]) and state[field.STATUS] in _NOT_BEGUN


def task_from(task_id: str, states: Mapping[str, State], around: Surroundings) -> Task:
    state = states[task_id]
    status = state[field.ACTIVITY] or state[field.STATUS]
    waits: tuple[str, ...] = ()
    gated = False
    if status in _NOT_BEGUN:
        if state[field.WAITS]:
            sources = dict.fromkeys(source for source, _ in state[field.WAITS])
            waits = tuple(s for s in sources if s not in states or states[s][field.STATUS] not in _DONE)
        gated = bool(state[field.GATED])
        if waits or gated:
            status = "blocked"
    complete, provisional = True, False
    if around.last_unread:
        unread = around.last_unread.get(state[field.HOME].partition("\0")[0], "")
        complete = state[field.SELF_CONTAINED] and not unread
        # A task that has not begun may have edges anywhere after its creation.
        decided_in = (
            field.CREATED_IN
            if state[field.STATUS] in _NOT_BEGUN and not state[field.ACTIVITY]
            else field.STATUS_IN
        )
        provisional = bool(unread) and (
            segment_at(state, decided_in) <= unread
            or any(s not in states or segment_at(states[s], field.STATUS_IN) <= unread for s in waits)
        )
    title = around.titles.get(task_id) if state[field.TITLE_RANK] < OUTSIDE_TITLE_RANK else None
    return Task(
        task_id,
        title or state[field.TITLE],
        status,
        state[field.NATIVE],
        state[field.PARENT] or None,
        state[field.EVENTS],
        state[field.ERRORS],
        state[field.FIRST],
        state[field.LAST],
        state[field.TOKENS],
        complete,
        provisional,
        waits,
        gated,
    )
