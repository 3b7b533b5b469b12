"""Why a task failed: its attempts, each failure with what led to it, and what recovered it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from explorer import formats
from explorer.formats import links
from explorer.formats.base import ERROR, INFO, WARNING, Clue
from explorer.index.columns import of_kind
from explorer.index.digests import digest_of
from explorer.index.event import Event
from explorer.index.indexed import preload
from explorer.index.masks import Mask, from_flags, has_row, mask_of, where
from explorer.index.selection import Hit, Selection
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import Monitor, Progress
from explorer.tasks.task import Task
from explorer.text import encodable, plural

Found = tuple[Event, str, Clue]  # with the event's id

FAILURE, CAUSE, RECOVERY, ATTEMPT = "failure", "cause", "recovery", "attempt"
_MOST_SUSPECTS = 3
_BRIEF_LINES = 5  # of a prompt or a success, which would otherwise bury the failures
_FEW_IDS = 20  # up to this many, seeking each is quicker than one pass for all
_LAST_OUTCOMES = {"running": "under way", "completed": "completed", "interrupted": "interrupted"}


@dataclass(eq=False, slots=True)
class Step:
    """One line of a trace, which is always a real event."""

    event: Event
    role: str
    text: str
    attempt: int  # from 1; 0 outside any
    inferred: bool = False  # a cause, or a failure's reason, that no record names as one
    outcome: str = ""  # for an attempt: how it ended
    reason: "Step | None" = None  # for a failure that states none: where it was taken from
    causes: list["Step"] = field(default_factory=list)
    recovered_by: "Step | None" = None
    repeat_of: "Step | None" = None
    count: int = 1  # of this failure, its repeats included
    never_returned: bool = False
    type: str = field(init=False)  # read at once, so that showing a step needs no disk
    seconds: float | None = field(init=False)

    def __post_init__(self) -> None:
        self.type, self.seconds = self.event.type, self.event.seconds

    @property
    def words(self) -> str:
        return f"{self.text}: {self.reason.text.partition(chr(10))[0]}" if self.reason else self.text

    def as_json(self) -> dict[str, Any]:
        row = self.event.as_json() | {
            "role": self.role,
            "text": encodable(self.words),
            "attempt": self.attempt or None,
            "inferred": self.inferred,
        }
        if self.role == FAILURE:
            return row | {"recovered": bool(self.recovered_by), "count": (self.repeat_of or self).count}
        return row | {"never_returned": self.never_returned}


@dataclass
class Trace:
    task: Task
    steps: list[Step]  # in log order
    unread_archives: int

    @property
    def attempts(self) -> list[Step]:
        return [step for step in self.steps if step.role == ATTEMPT]

    @property
    def failures(self) -> list[Step]:
        return [step for step in self.steps if step.role == FAILURE]

    @property
    def first_unrecovered(self) -> Step | None:
        return next((step for step in self.failures if not step.recovered_by), None)


def trace(view: View, task: Task, monitor: Monitor) -> Trace:
    rows = view.ownership.rows_of_task(task.id)
    telling = [(span, mask & span.events & _telling(span)) for span, mask in rows.items()]
    clues = list(_clues(view, telling, monitor))
    # Any other event is read only if one of these names it.
    names = {name for _, event_id, clue in clues for name in (event_id, clue.name, *clue.other_names)}
    if wanted := {name for *_, clue in clues if clue.failure for name in clue.refers} - names:
        clues = sorted([*clues, *_named(view, wanted, rows)], key=lambda found: found[0].place)
    tracer = _Tracer()
    for found in clues:
        tracer.take(*found)
    steps = tracer.finish(task) + _blockers(view, task, rows)
    order = {ATTEMPT: 0, CAUSE: 1, FAILURE: 2, RECOVERY: 3}
    return Trace(
        task,
        sorted(steps, key=lambda step: (step.event.place, order[step.role])),
        0 if task.complete else len(view.unscanned),
    )


def _clues(view: View, hits: list[Hit], monitor: Monitor) -> Iterator[Found]:
    chosen = Selection(view, hits)
    for number, event in enumerate(chosen.loaded()):
        if not number % 500:
            monitor.check()
            monitor.report(Progress("Tracing", number, len(chosen)))
        if (body := event.body) is not None and (clue := event.format.clue(body, event.mark)):
            # A fresh event, as this one holds its body.
            yield view.event(event.span, event.row), event.id or "", clue


def _named(view: View, ids: set[str], near: Collection[Span]) -> Iterator[Found]:
    """These events as bare causes: one may be another task's, whose failure or start is not this one's."""
    streams = {span.file.stream for span in near}
    far = [span for span in reversed(view.spans) if span.file.stream in streams and span not in near]
    wanted = {digest_of(name.encode()) for name in ids}

    def hit(span: Span) -> Hit:
        if len(wanted) > _FEW_IDS:
            return span, span.events & from_flags(map(wanted.__contains__, span.part["ids"]))
        rows = (row for digest in wanted for row in span.part.rows_holding("ids", digest))
        return span, span.events & mask_of(rows, span.info.rows)

    for spans in (near, far):
        if wanted:
            preload((span.part for span in spans), "ids")
            for event in Selection(view, list(map(hit, spans))).loaded():
                if (event_id := event.id or "") in ids:
                    wanted.discard(digest_of(event_id.encode()))
                    clue = event.format.clue(event.body or {}, event.mark)
                    yield (
                        view.event(event.span, event.row),
                        event_id,
                        Clue(clue.text if clue else event.summary),
                    )


def _brief(text: str) -> str:
    lines = text.split("\n")
    if len(lines) <= _BRIEF_LINES + 1:
        return text
    return "\n".join([*lines[:_BRIEF_LINES], f"… {plural(len(lines) - _BRIEF_LINES, 'more line')}"])


def _telling(span: Span) -> Mask:
    types = formats.named(span.part.dialect.name).clue_types
    if types is None:
        return where(span.part["marks"], (INFO, WARNING, ERROR))
    return where(span.part["marks"], (WARNING, ERROR)) | of_kind(span, lambda kind: kind[0] in types)


def _blockers(view: View, task: Task, rows: dict[Span, Mask]) -> list[Step]:
    found: dict[str, Step] = {}
    for span in rows if task.status == "blocked" else ():
        for row, verb, value, subject in span.part["notes"]:
            if subject != task.id or not has_row(span.events, row):
                continue
            if verb == links.DEPENDS and value[0] in task.waits_for and value[2]:
                words = f"blocked: waits for {value[0]}" + (f" ({value[1]})" if value[1] else "")
                found[value[0]] = Step(view.event(span, row), CAUSE, words, 0)
            elif verb == links.CREATED and task.gated:
                found.setdefault(
                    "", Step(view.event(span, row), CAUSE, "blocked: waits for its owner gate", 0)
                )
    return list(found.values())


class _Tracer:
    def __init__(self) -> None:
        self._steps: dict[Step, None] = {}
        self._attempts = 0
        self._attempt: Step | None = None  # under way
        self._starts: set[str] = set()  # the types that began it, while it has had nothing else
        self._named: dict[str, tuple[Step, str]] = {}  # with its topic
        self._awaited: dict[str, Step] = {}
        self._began_with: dict[Step, Step] = {}  # a poll, to the call that started what it waits on
        self._suspects: list[Step] = []
        self._prompt: Step | None = None
        self._last_failure: Step | None = None
        self._last_warning: Step | None = None  # since the last attempt began
        self._open: dict[str, list[Step]] = {}  # unrecovered failures, by topic
        self._first_of: dict[str, dict[str, Step]] = {}  # by topic, then by wording

    def take(self, event: Event, event_id: str, clue: Clue) -> None:
        if clue.only_if_open and not self._attempt:
            return
        if not clue.opens:
            self._starts = set()
        elif self._attempt and self._starts and event.type not in self._starts:
            self._starts.add(event.type)
        else:
            self._begin(event, clue)
        step = Step(event, CAUSE, clue.text, self._attempts, inferred=True)
        referred = [self._named[name] for name in clue.refers if name in self._named]
        topic = clue.topic or next((topic for _, topic in referred if topic), "")
        for name in clue.refers:
            self._awaited.pop(name, None)
        for name in filter(None, (event_id, clue.name, *clue.other_names)):
            self._named[name] = step, topic
        if clue.awaits:
            self._awaited |= dict.fromkeys((clue.name, *clue.other_names), step)
        recorded = [cause for cause, _ in referred]
        if recorded and recorded[0] in self._began_with:
            recorded.insert(0, self._began_with[recorded[0]])
        if recorded and clue.name and not clue.failure:
            self._began_with[step] = recorded[0]

        if event.mark == WARNING:
            self._last_warning = step
        if clue.failure:
            self._fail(step, clue, topic, recorded)
        elif clue.success:
            self._recover(step, topic, recorded)
        elif clue.prompt:
            self._prompt = step
        elif clue.suspect:
            self._suspects = [*self._suspects[1 - _MOST_SUSPECTS :], step]
        if clue.ends:
            if self._attempt:
                self._attempt.outcome = clue.ends
            # A session can die before its run is reported as aborted, and is then the reason for that.
            is_reason = clue.failure and not clue.reasonless
            self._attempt, self._suspects, self._last_failure = None, [], step if is_reason else None

    def _begin(self, event: Event, clue: Clue) -> None:
        if self._attempt:
            self._attempt.outcome = "no end recorded"
        self._attempts, self._last_warning = self._attempts + 1, None
        self._attempt = Step(event, ATTEMPT, _brief(clue.text), self._attempts)
        self._steps[self._attempt] = None
        self._starts, self._suspects, self._last_failure = {event.type}, [], None

    def _fail(self, step: Step, clue: Clue, topic: str, recorded: list[Step]) -> None:
        if clue.reasonless:
            candidates = [c for c in (self._last_failure, *self._suspects) if c and not c.recovered_by]
            step.reason = max(candidates, key=lambda c: (c in recorded, c.event.place), default=None)
        step.role, step.inferred = FAILURE, bool(step.reason) and step.reason not in recorded
        for cause in recorded:
            cause.inferred &= cause.role == FAILURE
        step.causes = [*filter(None, [self._prompt]), *self._suspects, *recorded]
        self._suspects, self._last_failure = [], step
        self._open.setdefault(topic, []).append(step)
        first = self._first_of.setdefault(topic, {}).setdefault(f"{step.event.type} {step.words[:500]}", step)
        if first is not step:
            step.repeat_of = first
            first.count += 1
        self._steps |= dict.fromkeys((*step.causes, step))

    def _recover(self, step: Step, topic: str, recorded: list[Step]) -> None:
        topics = list(self._open) if topic == "*" else [topic] if topic in self._open and topic else []
        for recovered in topics:
            self._first_of.pop(recovered, None)
            for failure in self._open.pop(recovered):
                failure.recovered_by = step
        if topics:
            step.role, step.inferred = RECOVERY, False
            calls = (call.text for call in recorded[:1] if call.role == CAUSE)
            step.text = _brief("\n".join([*calls, step.text]))
            self._steps[step] = None

    def finish(self, task: Task) -> list[Step]:
        if self._attempt:
            self._attempt.outcome = _LAST_OUTCOMES.get(task.status, "no end recorded")
        for call in self._awaited.values():
            call.never_returned, call.inferred = True, False
            self._steps[call] = None
        if task.status in ("escalated", "replanning", "interrupted"):
            self._steps |= dict.fromkeys(self._suspects)
            if self._last_warning and task.status == "interrupted" and not self._last_failure:
                self._steps[self._last_warning] = None  # what cut it off, such as a reaped claim
        return list(self._steps)
