"""Task state as a fold of the index's facts, with the exact position that it has reached."""

from collections.abc import Callable

from explorer import formats
from explorer.formats.base import ERROR
from explorer.formats.links import TASK, TOKENS
from explorer.index.indexed import preload
from explorer.index.masks import Mask, first_rows, flags_of, mask_of, rows_of
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import QUIET, Monitor, Progress
from explorer.tasks import state as field
from explorer.tasks.state import State, apply_note, new_state

# For each file: the lines covered, their digest, and those among them that were not events yet.
Position = dict[str, tuple[int, int, list[int]]]
# The rows of a span that lie in the past.
Limit = Callable[[Span], Mask]

_SPANS_AT_ONCE = 64


class OutOfOrderError(Exception):
    """New events belong before some that were applied. The fold is spoilt."""


def misfit(position: Position, view: View, limit: Limit | None = None) -> str:
    """Why a position is no prefix of the view; empty if it is one."""
    files = view.keyed
    for key, (rows, digest, skipped) in position.items():
        if (shown := files.get(key)) is None:
            return "it covers a file that is no longer there"
        if rows > shown.rows:
            return f"it reaches past the end of {shown.indexed.file.name}"
        if shown.digest_at(rows) != digest:
            return f"{shown.indexed.file.name} no longer holds the bytes that it covers"
        for span in shown.spans:
            if limit or span.held or span.hidden:
                left_out = span.held | span.hidden | (span.events & ~limit(span) if limit else 0)
                if left_out and left_out & _covered(span, rows, skipped):
                    return f"it covers events of {shown.indexed.file.name} that are not in this view"
    return ""


def _covered(span: Span, rows: int, skipped: list[int]) -> Mask:
    first, size = span.info.first_row, span.info.rows
    mask = first_rows(max(min(rows - first, size), 0))
    return (
        mask & ~mask_of((row - first for row in skipped if first <= row < first + size), size)
        if skipped
        else mask
    )


class Fold:
    def __init__(self) -> None:
        self.states: dict[str, State] = {}
        self.position: Position = {}
        self.last_need = ""  # the last file with a join that an earlier one might settle
        self.events = self.bytes = 0
        self.changed: set[str] = set()

    def advance(self, view: View, limit: Limit | None = None, monitor: Monitor = QUIET) -> None:
        """Apply what the view has beyond the position, which must fit it."""
        work: list[tuple[str, Span, Mask]] = []
        reached: Position = {}
        last_need = self.last_need
        for key, shown in view.keyed.items():
            rows, _, skipped = self.position.get(key, (0, 0, []))
            if rows == shown.rows and not skipped:
                continue
            left_out: list[int] = []
            for span in shown.spans:
                info = span.info
                if span.held or span.hidden:
                    left_out += (info.first_row + row for row in rows_of(span.held | span.hidden))
                if info.first_row + info.rows > rows or skipped:
                    mask = span.events & ~_covered(span, rows, skipped) if rows else span.events
                    if mask := mask & limit(span) if limit else mask:
                        work.append((key, span, mask))
                    if mask or (info.first_row >= rows and not span.hidden):
                        if info.defines and key < last_need:
                            raise OutOfOrderError
                        if info.needs:
                            self.last_need = max(self.last_need, key)
            if len(left_out) < shown.rows:
                reached[key] = shown.rows, shown.spans[-1].info.digest, left_out
        for start in range(0, len(work), _SPANS_AT_ONCE):
            some = work[start : start + _SPANS_AT_ONCE]
            if len(some) > 1:
                monitor.report(Progress("Reading tasks", start, len(work)))
                preload((span.part for _, span, _ in some), "owners", "notes", "marks", "times")
            for key, span, mask in some:
                monitor.check()
                self._apply(view, key, span, mask)
        self.position |= reached

    def _apply(self, view: View, key: str, span: Span, mask: Mask) -> None:
        part, info, states, changed = span.part, span.info, self.states, self.changed
        count = mask.bit_count()
        self.events += count
        self.bytes += (info.end - info.start) * count // info.rows
        self_contained = formats.named(part.dialect.name).self_contained
        shown = None if count == info.rows else flags_of(mask, info.rows)
        times, marks = part["times"], part["marks"]
        has_errors = ERROR in marks
        groups = view.ownership.groups(span)

        for owners, rows in groups:
            if shown and not (rows := [row for row in rows if shown[row]]):
                continue
            if len(rows) == info.rows:
                errors, seconds = marks.count(ERROR), info.time_range
            else:
                errors = [marks[row] for row in rows].count(ERROR) if has_errors else 0
                seconds = [abs(time) for row in rows if (time := times[row]) == time]
            for task_id in (owners[0][1:],) if len(owners) == 1 else dict.fromkeys(o[1:] for o in owners):
                state = states.get(task_id) or states.setdefault(task_id, new_state(key, self_contained))
                changed.add(task_id)
                state[field.IS_TASK] = state[field.IS_TASK] or TASK + task_id in owners
                state[field.EVENTS] += len(rows)
                state[field.ERRORS] += errors
                if seconds:
                    if state[field.FIRST] is not None:
                        state[field.FIRST] = min(state[field.FIRST], *seconds)
                        state[field.LAST] = max(state[field.LAST], *seconds)
                    else:
                        state[field.FIRST], state[field.LAST] = min(seconds), max(seconds)

        for row, verb, value, subject in part["notes"]:
            if shown and not shown[row]:
                continue
            if verb == TOKENS and subject in changed:  # by far the commonest
                states[subject][field.TOKENS] = (states[subject][field.TOKENS] or 0) + value
                continue
            group = 0 if subject else part["groups"][row]
            for task_id in {o[1:] for o in groups[group - 1][0]} if group else filter(None, [subject]):
                state = states.get(task_id) or states.setdefault(task_id, new_state(key, self_contained))
                changed.add(task_id)
                if not apply_note(state, verb, value, key, info.first_row + row, bool(subject)):
                    raise OutOfOrderError
