"""Noting a conversation's status and title as its lines go by."""

from typing import Any

from explorer.formats.base import OUTSIDE_TITLE_RANK
from explorer.formats.links import STATUS, TITLE, Links

# Ranks of a title. From SUMMARISED up, the latest of a rank holds; below it, the first.
MAKESHIFT, HINTED, ASKED, SUMMARISED, GENERATED = range(5)
NAMED = OUTSIDE_TITLE_RANK
TITLE_LENGTH = 120
_MOST_TASKS = 16

Status = tuple[str, str | None]  # with the producer's own word
RUNNING: Status = ("running", None)
# Some versions record no end of a turn, so a last reply may or may not be the end.
UNSETTLED: Status = ("unknown", None)
ENDED = ("completed", "failed", "interrupted")


def remember(recent: dict[str, Any], key: str, value: Any, most: int) -> None:
    """Keep the carry small, in a way that does not depend on where a file's parts divide."""
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


class Progress:
    """Notes only what changes a task."""

    def __init__(self, links: Links) -> None:
        self._links = links
        self._statuses: dict[str, list[Any]] = links.carry.setdefault("statuses", {})
        self._ranks: dict[str, int] = links.carry.setdefault("ranks", {})

    def status(self, row: int, task_id: str, status: Status) -> None:
        if self._statuses.get(task_id) != (now := [*status]):
            remember(self._statuses, task_id, now, _MOST_TASKS)
            self._links.note(row, STATUS, now, task_id)

    def state(self, task_id: str) -> str:
        return str(self._statuses.get(task_id, UNSETTLED)[0])

    def title(self, row: int, task_id: str, rank: int, title: str) -> None:
        replaces = rank >= SUMMARISED
        if title and rank + replaces > self._ranks.get(task_id, -1):
            remember(self._ranks, task_id, rank, _MOST_TASKS)
            self._links.note(row, TITLE, [rank, title, replaces], task_id)
