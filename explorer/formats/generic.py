"""Any other JSON Lines: the usual fields of application loggers, or the user's own mapping."""

from collections.abc import Iterable
from typing import Any

from explorer.formats.base import (
    DEBUG,
    ERROR,
    INFO,
    NO_SEQ,
    NO_TIME,
    WARNING,
    Clue,
    Context,
    Format,
    Head,
    Record,
    Skim,
)
from explorer.formats.links import Links, task
from explorer.formats.phrases import brief, clip, pairs
from explorer.formats.record import epoch_seconds, mapping, read_record, text

# For each role, the paths to try in turn. A dot is part of a key or steps into an object.
_USUAL = {
    "task": (
        *("task_id", "taskId", "run_id", "runId", "session_id", "sessionId"),
        *("trace_id", "traceId", "trace.id", "request_id", "requestId"),
    ),
    "time": ("time", "ts", "timestamp", "@timestamp", "asctime", "created_at", "datetime"),
    "level": ("levelname", "level", "severity", "log.level", "levelno"),
    "message": ("msg", "message", "event", "log"),
    "type": ("event_type", "type", "kind", "event.action"),
    "actor": ("actor", "logger", "log.logger", "name", "service.name", "pid"),
    "id": ("event_id", "event.id", "uuid"),
}
_DETAIL = (
    *("err.stack", "err.message", "err", "error.stack_trace", "error.message", "error"),
    *("exception", "exc_info", "stacktrace"),
)
_MARKS = {
    **dict.fromkeys(("trace", "debug", "verbose"), DEBUG),
    **dict.fromkeys(("warn", "warning"), WARNING),
    **dict.fromkeys(("error", "err", "exception", "severe", "critical", "crit", "fatal"), ERROR),
    **dict.fromkeys(("panic", "dpanic", "alert", "emerg", "emergency"), ERROR),
}
_MOST_SHAPES = 1000
_LONGEST_DURATION = 1e8

Paths = tuple[str, ...]


class Generic(Format):
    telling_keys = ("msg", "message", "event", "err", "error", "exception", "exc_info", "stacktrace")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._paths = _USUAL | {role: (path.lstrip("."),) for role, path in context["fields"].items()}
        self._shapes: dict[Paths, dict[str, Paths]] = {}

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return True

    @classmethod
    def read_context(cls, head: Head) -> Context:
        return {"stream": text(head.stream), "fields": dict(head.fields)}

    def skim(self, line: bytes) -> Skim | None:
        record = read_record(line, exact=False)
        if record is None:
            return None
        paths = self._paths_in(record)
        return (
            _name(record, paths["id"], line),
            NO_SEQ,
            _time(record, paths["time"]),
            _mark(record, paths["level"]),
            (_name(record, paths["type"], line) or "log", _name(record, paths["actor"], line), ""),
            (),
            _name(record, paths["task"], line),
        )

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        stream = self.context["stream"]
        for row, task_id in facts:
            links.own(row, (task(task_id or stream),))

    def event_id(self, body: Record) -> str:
        return _name(body, self._paths["id"])

    def summary(self, body: Record) -> str:
        message = self._message(body)
        shown = {path for role in ("time", "level", "type") for path in self._paths[role]}
        rest = {key: value for key, value in body.items() if key not in shown and value is not message}
        if message is None:
            return pairs(rest)
        # These are the same on every line of a process, and would crowd out what differs.
        for key in ("v", "pid", "hostname", "ecs.version", *self._paths["actor"], *self._paths["task"]):
            rest.pop(key, None)
        return f"{brief(message)}  {pairs(rest)}".rstrip()

    def clue(self, body: Record, mark: int) -> Clue | None:
        message, detail = self._message(body), _first(body, _DETAIL)
        words = self.summary(body) if message is None else brief(message)
        if detail:
            words += "\n" + brief(detail)
        return Clue(clip(words), failure=mark == ERROR, suspect=mark == WARNING)

    def _message(self, body: Record) -> Any:
        if "message" in self.context["fields"]:
            return _first(body, self._paths["message"])
        # In ECS, `event` and `log` are objects rather than messages.
        return next((body[key] for key in _USUAL["message"] if text(body.get(key))), None)

    def _paths_in(self, record: Record) -> dict[str, Paths]:
        """The paths worth trying. A log has few shapes, so this saves most of a line's look-ups."""
        shape = tuple(record)
        found = self._shapes.get(shape)
        if found is None:
            if len(self._shapes) >= _MOST_SHAPES:
                self._shapes.clear()
            starts = {key.partition(".")[0] for key in shape}
            found = self._shapes[shape] = {
                role: tuple(path for path in paths if path.partition(".")[0] in starts)
                for role, paths in self._paths.items()
            }
        return found


def _at(value: Any, path: str) -> Any:
    if type(value) is dict and path in value:
        return value[path]
    if type(value) is list:
        index, _, rest = path.partition(".")
        if not index.isdecimal() or int(index) >= len(value):
            return None
        return _at(value[int(index)], rest) if rest else value[int(index)]
    fields = mapping(value)
    dot = -1
    while (dot := path.find(".", dot + 1)) >= 0:
        if path[:dot] in fields and (found := _at(fields[path[:dot]], path[dot + 1 :])) is not None:
            return found
    return None


def _first(record: Record, paths: Paths) -> Any:
    for path in paths:
        value = _at(record, path)
        if value is not None and value != "":
            return value
    return None


def _name(record: Record, paths: Paths, line: bytes = b"") -> str:
    for path in paths:
        value = _at(record, path)
        if line and type(value) is float:  # perhaps an id of over 64 bits, which the fast parser rounds
            value = _at(read_record(line), path)
        if name := text(value):
            return name
    return ""


def _time(record: Record, paths: Paths) -> float:
    """The first that is a date: a field called `time` may hold a duration beside the real timestamp."""
    found = NO_TIME
    for path in paths:
        seconds = epoch_seconds(_at(record, path))
        if seconds >= _LONGEST_DURATION:
            return seconds
        if found != found:
            found = seconds
    return found


def _mark(record: Record, paths: Paths) -> int:
    for path in paths:
        level = _at(record, path)
        if type(level) is str and level:
            if not (level.isdecimal() and len(level) < 4):
                return _MARKS.get(level.strip().lower(), INFO)
            level = int(level)
        if type(level) is int or type(level) is float:
            if path.endswith("levelno"):  # Python's scale lies ten below pino's
                level += 10
            return ERROR if level >= 50 else WARNING if level >= 40 else DEBUG if 10 <= level < 30 else INFO
    return INFO


FORMAT = Generic
