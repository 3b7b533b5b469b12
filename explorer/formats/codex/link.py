"""Following a thread: its status and tokens, and what it says twice or copied from its parent."""

from collections.abc import Iterable
from typing import Any

from explorer.formats.base import NOISE, WARNING, Context
from explorer.formats.codex.kinds import SESSION, THREAD_NAME, TOKEN_COUNT
from explorer.formats.links import PARENT, TOKENS, Links, task
from explorer.formats.transcript import (
    API_ERROR,
    INTERRUPTED,
    PROMPT,
    REPLY,
    THINKING,
    TOOL_CALL,
    TOOL_RESULT,
    TURN_END,
    TURN_START,
)
from explorer.formats.transcript.progress import (
    ASKED,
    HINTED,
    MAKESHIFT,
    NAMED,
    RUNNING,
    TITLE_LENGTH,
    UNSETTLED,
    Progress,
    Status,
    remember,
)
from explorer.text import one_line

_MOST_FAILURES = 64
_MOST_POLLS = 16
_MOST_TEXTS = 12
_TEXT_START = 48
_EVENTS = ("event_msg", "item_completed")


class Thread:
    def __init__(self, context: Context, links: Links) -> None:
        self._context, self._links, self._progress = context, links, Progress(links)
        self._state = links.carry.setdefault("thread", _fresh(context["thread"]))

    def take(self, facts: Iterable[tuple[int, Any]]) -> None:
        links, state, parent = self._links, self._state, self._context["parent"]
        owners = (task(state["id"]),)
        for row, (kind, ordinal, turn, detail) in facts:
            if kind == SESSION and detail and detail != state["id"]:
                state.update(_fresh(detail))
                owners = (task(detail),)
            links.own(row, owners)
            if not state["begun"]:
                self._begin(row)
            elif parent and self._is_copied(ordinal, turn):
                links.mark(row, NOISE)
                if kind == TOKEN_COUNT and detail[0] is not None:
                    state["tokens"] = detail[0]
                continue
            if detail is None:
                continue
            if kind == TOKEN_COUNT:
                if detail[0] != state["tokens"]:  # every other one repeats the total
                    self._count(row, *detail)
            elif kind == TOOL_CALL:
                self._call(row, *detail)
            elif kind == TOOL_RESULT:
                self._result(row, *detail)
            elif kind in (PROMPT, REPLY, THINKING):
                self._speech(row, kind, *detail)
            else:
                self._event(row, kind, detail)

    def _begin(self, row: int) -> None:
        self._state["begun"] = True
        if self._context["parent"]:
            self._links.note(row, PARENT, self._context["parent"], self._state["id"])
        self._title(row, HINTED, self._context["title"])

    def _is_copied(self, ordinal: int, turn: str) -> bool:
        if self._context["own_from"] and ordinal >= 0:
            return bool(ordinal < self._context["own_from"])
        # Older children mark no boundary, but a turn older than the thread itself is its parent's.
        state = self._state
        if _is_time_ordered(turn) and _is_time_ordered(state["id"]):
            state["copying"] = turn[:13] < state["id"][:13]
        return bool(state["copying"])

    def _count(self, row: int, total: int | None, last: int | None) -> None:
        state = self._state
        before = state["tokens"]
        if total is None or total == before:
            return
        if self._context["inherits"] and not state["counted"] and last is not None:
            added = last  # its total may or may not go on from another file's
        else:
            added = total if before is None or total < before else total - before
        state["tokens"], state["counted"] = total, True
        self._links.note(row, TOKENS, added, state["id"])
        if state["answered"]:
            # Where turns have no end marker: usage closes a response, and one with no call ends the turn.
            self._status(row, ("completed", None))

    def _call(self, row: int, call: str, tool: str, process: str) -> None:
        self._status(row, RUNNING)
        if process:
            remember(self._state["polls"], call, process, _MOST_POLLS)
        elif tool == "exec":
            self._state["script"] = call

    def _result(self, row: int, call: str, event: str, failed: bool, exited: bool, process: str) -> None:
        """A failure can be told by an event, its call's output, a later poll and its script's output."""
        state = self._state
        reported, script = state["reported"], state["script"]
        polled = state["polls"].pop(call, "")
        if call == script:
            state["script"] = ""
        if not failed:
            if not event and reported.get(call):  # an output that does not show its event's failure
                self._links.mark(row, WARNING)
            return
        names = [call] if call else []
        if exited and (process or polled):
            names.append(f"process {process or polled}")
        if any(reported.get(name, event) != event for name in names):
            self._links.mark(row, WARNING)
            return
        if event and script and script != call:
            names.append(script)
        for name in names:
            remember(reported, name, event, _MOST_FAILURES)

    def _speech(self, row: int, kind: str, words: str, envelope: str, phase: str) -> None:
        state = self._state
        if kind == PROMPT:  # a user item may be context of a kind that is not recognised; an event never is
            self._title(row, ASKED if envelope in _EVENTS else HINTED, words)
        # Most texts are written both for the model and for the screen.
        key = kind + words[:_TEXT_START]
        if state["said"].pop(key, envelope) != envelope:
            self._links.mark(row, NOISE)
            return
        remember(state["said"], key, envelope, _MOST_TEXTS)
        if kind == PROMPT or state["in_turn"]:
            self._status(row, RUNNING)
        elif kind == REPLY and self._progress.state(state["id"]) != "completed":
            self._status(row, ("completed", "final_answer") if phase == "final_answer" else UNSETTLED)
            state["answered"] = not phase
        if kind == REPLY and not state["replied"]:  # `codex exec` does not print its prompt
            state["replied"] = True
            self._title(row, MAKESHIFT, words)

    def _event(self, row: int, kind: str, detail: Any) -> None:
        state = self._state
        if kind == TURN_START:
            state["in_turn"] = True
            self._status(row, RUNNING)
        elif kind == TURN_END:
            name, failed, tokens = detail
            if state["error"]:
                self._links.mark(row, WARNING)  # it ends in the error that was just told
            state["in_turn"] = False
            self._status(row, ("failed" if failed or state["error"] else "completed", name))
            self._count(row, tokens, None)
        elif kind == INTERRUPTED:
            state["in_turn"] = False
            self._status(row, ("interrupted", detail or None))
        elif kind == API_ERROR:
            self._status(row, ("failed", "error"))
            state["error"] = True
        elif kind == THREAD_NAME:
            self._title(row, NAMED, detail)

    def _status(self, row: int, status: Status) -> None:
        self._state["error"] = self._state["answered"] = False
        self._progress.status(row, self._state["id"], status)

    def _title(self, row: int, rank: int, words: str) -> None:
        self._progress.title(row, self._state["id"], rank, one_line(words, TITLE_LENGTH))


def _fresh(thread: str) -> dict[str, Any]:
    return {
        "id": thread,
        **dict.fromkeys(("begun", "copying", "counted", "in_turn", "replied"), False),
        "answered": False,  # the latest step is a reply that may be its turn's last
        "tokens": None,  # the latest running total
        "error": False,  # the latest step is an API error
        "script": "",  # the open call whose script runs the commands now reported
        "polls": {},  # call to process
        "reported": {},  # a failure's names, to the event that first told it or "" for an output
        "said": {},  # recent texts, to their envelope
    }


def _is_time_ordered(uuid: str) -> bool:
    """Whether it is of version 7, and so starts with its time."""
    return len(uuid) == 36 and uuid[13:15] == "-7"
