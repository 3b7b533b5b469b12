"""evex: a read-only explorer for AI agents' event history. `explorer.open(path)` is the way in."""

from __future__ import annotations

from importlib import import_module

from explorer.errors import EvexError, LogChangedError, QueryError

TYPE_CHECKING = False  # worker processes import this package, and should not wait for all of it
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from explorer.index.event import Event
    from explorer.log import Log, PathLike
    from explorer.tasks.task import Task
    from explorer.tasks.trace import Trace

__version__ = "1.0.0"
__all__ = ["Event", "EvexError", "Log", "LogChangedError", "QueryError", "Task", "Trace", "open"]

_HOMES = {"Event": "index.event", "Log": "log", "Task": "tasks.task", "Trace": "tasks.trace"}


def open(
    path: PathLike | Sequence[PathLike] | None = None,
    *,
    hot_only: bool = False,
    format: str | None = None,
    fields: Mapping[str, str] | None = None,
) -> Log:
    """Open a ledger, a project, a folder of logs or files; by default the nearest `.towow`."""
    from explorer.log import Log

    return Log(path, hot_only=hot_only, format=format, fields=fields)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
