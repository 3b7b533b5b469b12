"""What is known of one task, and what each note does to it. Plain lists, so that a snapshot is just JSON."""

from typing import Any

from explorer.formats import links

# Raise it when a rule here or in fold.py changes. Snapshots made under another are then never used.
PROJECTION_VERSION = 1

State = list[Any]
(
    IS_TASK,  # False while the id has only been mentioned
    EVENTS,
    ERRORS,
    FIRST,
    LAST,
    TITLE,
    TITLE_RANK,
    PARENT,
    STATUS,
    NATIVE,
    ACTIVITY,  # "running" or "interrupted", which stand in for STATUS until the next one
    RUN,
    TOKENS,
    GATED,
    WAITS,  # [task, kind of edge]
    SELF_CONTAINED,
    HOME,  # the segment in which it was first seen
    CREATED_IN,  # segments; None stands for HOME, and "" for none
    STATUS_IN,
    NOTED_IN,
    NOTED_ROW,
) = range(21)

_CREATION_RANK = 100


def new_state(segment: str, self_contained: bool) -> State:
    return [
        *(False, 0, 0, None, None, "", -1, "", "unknown", None, "", "", None, None, []),
        *(self_contained, segment, "", "", "", -1),
    ]


def segment_at(state: State, field: int) -> str:
    segment: str = state[HOME] if state[field] is None else state[field]
    return segment


def apply_note(state: State, verb: str, value: Any, segment: str, row: int, explicit: bool) -> bool:
    """False, and nothing done, if a later note has been applied already."""
    here = None if segment == state[HOME] else segment
    if verb == links.TOKENS:
        state[TOKENS] = (state[TOKENS] or 0) + value
        return True
    if (segment, row) < (segment_at(state, NOTED_IN), state[NOTED_ROW]):
        return False
    state[NOTED_IN], state[NOTED_ROW] = here, row

    if verb == links.STATUS:
        state[STATUS], state[NATIVE] = value
        state[ACTIVITY], state[RUN], state[STATUS_IN] = "", "", here
    elif verb == links.CREATED:
        if state[CREATED_IN] == "":
            title, state[PARENT], gated = value
            if title:
                state[TITLE], state[TITLE_RANK] = title, _CREATION_RANK
            state[GATED] = gated if state[GATED] is None else state[GATED]
            state[STATUS] = state[NATIVE] = "created"
            state[CREATED_IN] = state[STATUS_IN] = here
    elif verb == links.TITLE:
        rank, title, replaces = value
        if title and rank + replaces > state[TITLE_RANK]:
            state[TITLE], state[TITLE_RANK] = title, rank
    elif verb == links.PARENT:
        state[PARENT] = value
    elif verb == links.STARTED:
        if state[STATUS] not in ("completed", "closed"):
            state[RUN] = value or (state[RUN] if state[ACTIVITY] == "running" else "")
            state[ACTIVITY] = "running"
    elif verb == links.STOPPED:
        cut_off, run = value
        if state[ACTIVITY] == "running" and (not run or run == state[RUN] or (explicit and not state[RUN])):
            state[ACTIVITY] = "interrupted" if cut_off else ""
    elif verb == links.DEPENDS:
        *edge, exists = value
        state[WAITS] = [other for other in state[WAITS] if other != edge] + [edge] * exists
    elif verb == links.GATE_CLEARED:
        state[GATED] = False
    return True
