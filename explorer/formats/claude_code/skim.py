"""One line to its keys, level and facts."""

from typing import Any, TypedDict

from explorer.formats.base import NO_SEQ, NO_TIME, Record, Skim
from explorer.formats.claude_code.kinds import kind_of, subagent, user_words
from explorer.formats.record import text
from explorer.formats.transcript import COMMAND, PROMPT, TOOL_RESULT
from explorer.formats.transcript.numbers import token_count
from explorer.formats.transcript.progress import (
    ASKED,
    GENERATED,
    HINTED,
    MAKESHIFT,
    NAMED,
    SUMMARISED,
    TITLE_LENGTH,
)
from explorer.formats.transcript.pruning import Time, pruning_reader
from explorer.text import one_line


class _Block(TypedDict, total=False):
    type: Any
    text: Any
    id: Any
    tool_use_id: Any
    is_error: Any


class _Usage(TypedDict, total=False):
    output_tokens: Any


class _Message(TypedDict, total=False):
    model: Any
    id: Any
    content: str | list[_Block]
    stop_reason: Any
    usage: _Usage | None


class _Attachment(TypedDict, total=False):
    type: Any


class _Line(TypedDict, total=False):
    parentUuid: str | None
    isSidechain: Any
    promptId: str | None
    agentId: Any
    type: str
    message: _Message
    uuid: str
    timestamp: Time
    sessionId: str
    attachment: _Attachment
    subtype: Any
    level: Any
    isMeta: Any
    isApiErrorMessage: Any
    isCompactSummary: Any
    logicalParentUuid: str | None
    error: Any
    retryAttempt: Any
    maxRetries: Any
    customTitle: Any
    aiTitle: Any
    summary: Any
    leafUuid: Any


_read = pruning_reader(_Line)
_TITLE_FIELDS = {
    "custom-title": (NAMED, "customTitle"),
    "ai-title": (GENERATED, "aiTitle"),
    "summary": (SUMMARISED, "summary"),
}
_TITLED = frozenset((PROMPT, COMMAND, *_TITLE_FIELDS))
_NO_MESSAGE: Record = {}


def skim(line: bytes) -> Skim | None:
    record = _read(line)
    if record is None:
        return None
    get = record.get
    native, uuid, session, time = get("type", ""), get("uuid", ""), get("sessionId", ""), get("timestamp")
    message = get("message")
    if type(message) is not dict:
        message = _NO_MESSAGE
    kind, mark, status, calls = kind_of(record, native, message)

    keys: tuple[str, ...] = ("session:" + session,) if session else ()
    if parent := get("parentUuid") or get("logicalParentUuid"):
        keys += ("causation:" + parent,)
    if turn := get("promptId"):
        keys += ("run:" + turn,)
    for call in calls:
        if call:
            keys += ("call:" + call,)

    tokens = None
    if "usage" in message and type(usage := message["usage"]) is dict:
        count = token_count(usage.get("output_tokens"))
        tokens = None if count is None else (text(message.get("id")), count)
    title = _title(record, kind, message) if kind in _TITLED else None
    agent = "" if (sidechain := get("isSidechain")) is False else subagent(record)
    actor = agent or ("tool" if kind == TOOL_RESULT else native if message else "system")
    if sidechain and not agent:
        # Version 1.0 gave subagents no id, so their lines stay in the session but do not speak for it.
        actor, status = "subagent", None
        if title and title[0] <= ASKED:
            title = (MAKESHIFT, *title[1:])
    fact = (session, agent, uuid, status, tokens, title)
    return uuid, NO_SEQ, time.timestamp() if time else NO_TIME, mark, (kind, actor, native), keys, fact


def _title(record: Record, kind: str, message: Record) -> tuple[int, str, str]:
    """A title's rank and text, and the line that a summary is about."""
    if kind in _TITLE_FIELDS:
        rank, field = _TITLE_FIELDS[kind]
        words = text(record.get(field))
    else:
        words = user_words(message.get("content"))
        rank = ASKED if kind == PROMPT else HINTED if " " in words else MAKESHIFT  # such as a bare /clear
    return rank, one_line(words, TITLE_LENGTH), text(record.get("leafUuid"))
