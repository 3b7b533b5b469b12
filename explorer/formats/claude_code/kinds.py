"""What kind of line a record is, and what it says about its session."""

import re
from typing import Any

from explorer.formats.base import DEBUG, ERROR, INFO, NOISE, WARNING, Record
from explorer.formats.record import mapping, text
from explorer.formats.transcript import (
    API_ERROR,
    COMMAND,
    CONTEXT,
    INTERRUPTED,
    PROMPT,
    REPLY,
    THINKING,
    TOOL_CALL,
    TOOL_RESULT,
    TURN_END,
)
from explorer.formats.transcript.numbers import whole_number
from explorer.formats.transcript.progress import RUNNING, UNSETTLED, Status
from explorer.formats.transcript.wording import texts, typed_text

BOOKKEEPING = frozenset(
    (
        *("summary", "custom-title", "ai-title", "agent-name", "agent-color", "agent-setting", "tag"),
        *("progress", "queue-operation", "file-history-snapshot", "last-prompt", "permission-mode", "mode"),
        *("worktree-state", "relocated", "bridge-session", "atis-latch", "attribution-snapshot"),
    )
)
_ATTACHMENT_MARKS = {
    "queued_command": INFO,
    **dict.fromkeys(("hook_blocking_error", "hook_non_blocking_error"), WARNING),
}
_SYSTEM_MARKS = {
    "session_start": NOISE,
    **dict.fromkeys(("api_refusal", "model_refusal_fallback"), WARNING),
}
_STOPS: dict[str, Status] = {
    "end_turn": ("completed", "end_turn"),
    "stop_sequence": ("completed", "stop_sequence"),
    "refusal": ("failed", "refusal"),
    "tool_use": RUNNING,
    "pause_turn": RUNNING,
}
# Written after a turn however it ended, so they complete only a turn whose end is not yet known.
AFTER_TURN = ("turn_duration", "stop_hook_summary")
_COMMAND = re.compile(r"\s*<(?:command-(?:name|message)|bash-input|teammate-message)[ >]")
_COMMAND_OUTPUT = re.compile(r"\s*<(?:local-command-std|bash-std|task-notification)")
_COMMAND_PART = re.compile(r"<command-(name|args)>([^<]*)")
_TAG = re.compile(r"</?[a-z]+-[a-z-]+(?: [^<>]{0,300})?>")

# (type, mark, the status that it gives its task or None, ids of the tool calls that it makes or answers)
Kind = tuple[str, int, Status | None, tuple[str, ...]]


def subagent(record: Record) -> str | None:
    """The subagent's id; "" for the session's own line, None if the line does not say."""
    sidechain = record.get("isSidechain")
    return None if sidechain is None else text(record.get("agentId")) if sidechain else ""


def kind_of(record: Record, native: str, message: Record) -> Kind:
    if record.get("isApiErrorMessage") is True:
        return API_ERROR, ERROR, ("failed", text(record.get("error")) or API_ERROR), ()
    if native == "assistant":
        return _assistant(message)
    if native == "user":
        return _user(record, message.get("content"))
    if native == "attachment":
        name = text(mapping(record.get("attachment")).get("type"))
        return name or native, _ATTACHMENT_MARKS.get(name, NOISE), None, ()
    if native == "system":
        return _system(record)
    return native or "unknown", NOISE if native in BOOKKEEPING else INFO, None, ()


def _assistant(message: Record) -> Kind:
    content = message.get("content")
    calls: tuple[str, ...] = ()
    thinks = type(content) is list
    for block in content if type(content) is list else ():
        name = block.get("type") if type(block) is dict else None
        if name == "tool_use":
            calls += (text(block.get("id")),)
        elif name != "thinking" and name != "redacted_thinking":
            thinks = False
    if calls:
        return TOOL_CALL, INFO, RUNNING, calls
    if thinks:
        return THINKING, DEBUG, RUNNING, ()
    if message.get("model") == "<synthetic>":  # filler, as after an interruption
        return REPLY, NOISE, None, ()
    return REPLY, INFO, _STOPS.get(text(message.get("stop_reason")), UNSETTLED), ()


def _user(record: Record, content: Any) -> Kind:
    calls: tuple[str, ...] = ()
    mark = INFO
    for block in content if type(content) is list else ():
        if type(block) is dict and block.get("type") == "tool_result":
            calls += (text(block.get("tool_use_id")),)
            if block.get("is_error") is True:
                mark = ERROR
    if calls and len(calls) == len(content):
        return TOOL_RESULT, mark, None, calls
    found = texts(content)
    if any(words.startswith("[Request interrupted by user") for words in found):
        return TOOL_RESULT if calls else INTERRUPTED, max(mark, WARNING), ("interrupted", None), calls
    if calls:
        return TOOL_RESULT, mark, None, calls
    if record.get("isCompactSummary"):
        return "compact_summary", INFO, None, ()
    if not record.get("isMeta"):
        if typed_text(found) is not None:
            return PROMPT, INFO, RUNNING, ()
        if any(map(_COMMAND.match, found)):
            return COMMAND, INFO, None, ()
        if any(map(_COMMAND_OUTPUT.match, found)):
            return "command_output", INFO, None, ()
    return CONTEXT, NOISE, None, ()


def _system(record: Record) -> Kind:
    name, level = text(record.get("subtype")) or "system", record.get("level")
    if name in ("api_error", "error"):
        attempt, most = whole_number(record.get("retryAttempt")), whole_number(record.get("maxRetries"))
        retries = attempt is not None and most is not None and attempt < most
        return API_ERROR, ERROR, RUNNING if retries else ("failed", name), ()
    if level == "error":
        return name, ERROR, None, ()
    if name in AFTER_TURN:
        return TURN_END if name == "turn_duration" else name, NOISE, ("completed", name), ()
    return name, WARNING if level in ("warning", "warn") else _SYSTEM_MARKS.get(name, INFO), None, ()


def user_words(content: object) -> str:
    """What the user typed, with a slash command as it was entered; else the injected text, untagged."""
    found = texts(content)
    if (typed := typed_text(found)) is not None:
        return typed
    words = next(filter(_COMMAND.match, found), found[0])
    if parts := dict(_COMMAND_PART.findall(words)):
        return f"{parts.get('name', '')} {parts.get('args', '')}".strip()
    return _TAG.sub("", words.replace("<bash-input>", "!")).strip()
