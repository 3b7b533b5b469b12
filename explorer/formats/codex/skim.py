"""One line to its keys, level and facts."""

from collections.abc import Callable
from typing import Any, TypedDict

from explorer.formats.base import ERROR, NO_SEQ, NO_TIME, NOISE, WARNING, Context, Record, Skim
from explorer.formats.codex.kinds import (
    SESSION,
    THREAD_NAME,
    TOKEN_COUNT,
    call_of,
    is_output,
    kind_of,
    output_tokens,
    spoken,
    thread_of,
    unwrap,
)
from explorer.formats.codex.tools import outcome_of, polled_process
from explorer.formats.record import mapping, sequence, text
from explorer.formats.transcript import PROMPT, REPLY, THINKING, TOOL_CALL, TOOL_RESULT, TURN_END
from explorer.formats.transcript.progress import TITLE_LENGTH
from explorer.formats.transcript.pruning import Time, pruning_reader


class _Usage(TypedDict, total=False):
    output_tokens: Any


class _Info(TypedDict, total=False):
    total_token_usage: _Usage | None
    last_token_usage: _Usage | None


class _Text(TypedDict, total=False):
    text: Any


class _Answer(TypedDict, total=False):
    isError: Any


class _Result(_Answer, total=False):
    Ok: _Answer
    Err: Any


class _Turn(TypedDict, total=False):
    turn_id: Any


class _Item(TypedDict, total=False):
    type: Any
    id: Any
    call_id: Any
    role: Any
    name: Any
    content: str | list[_Text] | None
    summary: Any
    summary_text: Any
    message: Any
    text: Any
    phase: Any
    arguments: Any
    output: Any
    status: Any
    exit_code: Any
    process_id: Any
    success: Any
    result: str | _Result | None
    error: Any
    item_type: Any


class _Payload(_Item, _Turn, total=False):
    info: _Info | None
    item: _Item
    internal_chat_message_metadata_passthrough: _Turn | None
    thread_id: Any
    thread_name: Any
    reason: Any


class _Line(_Payload, total=False):
    timestamp: Time
    ordinal: Any
    payload: _Payload
    record_type: Any
    usage: _Usage | None


_read = pruning_reader(_Line)
_PASSED_THROUGH = "internal_chat_message_metadata_passthrough"
_TURN_FIELDS = frozenset(("turn_id", _PASSED_THROUGH))
_ACTORS = {PROMPT: "user", REPLY: "assistant", THINKING: "assistant", TOOL_RESULT: "tool"}


def skimmer(context: Context) -> Callable[[bytes], Skim | None]:
    session, nickname = ("session:" + context["thread"],), context["nickname"]

    def skim(line: bytes) -> Skim | None:
        record = _read(line)
        if record is None:
            return None
        envelope, name, fields = unwrap(record)
        kind, mark = kind_of(envelope, name, fields)
        payload = record.get("payload")
        turn = _turn(payload) if type(payload) is dict and not _TURN_FIELDS.isdisjoint(payload) else ""
        keys: tuple[str, ...] = (*session, "run:" + turn) if turn else session
        actor = _ACTORS.get(kind, "system")

        detail: Any = None
        if kind == TOKEN_COUNT:
            info = fields.get("info")
            detail = (output_tokens(info, "total_token_usage"), output_tokens(info, "last_token_usage"))
        elif kind in (TOOL_CALL, TOOL_RESULT):
            if call := call_of(fields):
                keys += ("call:" + call,)
            if kind == TOOL_CALL:
                actor = text(fields.get("name")) or "assistant"
                detail = (call, actor, polled_process(fields))
            else:
                failed, refused, exit_code, process, _ = outcome_of(name, fields)
                mark = ERROR if failed else WARNING if refused else mark
                detail = (call, "" if is_output(name) else name, failed, exit_code is not None, process)
        elif kind in _ACTORS:
            words = text(spoken(kind, fields)[: TITLE_LENGTH * 2])
            if kind == THINKING and not words:  # encrypted
                mark = NOISE
            detail = (words, envelope, text(fields.get("phase")))
        elif mark != NOISE or kind == THREAD_NAME:
            detail = _rare_detail(kind, name, mark, record, fields)

        ordinal = sequence(record["ordinal"]) if "ordinal" in record else NO_SEQ
        if nickname and actor == "assistant":
            actor = nickname
        time = stamp.timestamp() if (stamp := record.get("timestamp")) else NO_TIME
        return "", ordinal, time, mark, (kind, actor, name), keys, (kind, ordinal, turn, detail)

    return skim


def _turn(payload: Record) -> str:
    return text(payload.get("turn_id") or mapping(payload.get(_PASSED_THROUGH)).get("turn_id"))


def _rare_detail(kind: str, name: str, mark: int, record: Record, fields: Record) -> Any:
    if kind == TURN_END:
        return name, mark == ERROR, output_tokens(record, "usage")
    if kind == SESSION:  # only `codex exec` puts several threads in one file
        return thread_of(fields) if record.get("type") == "thread.started" else ""
    return text(fields.get("thread_name" if kind == THREAD_NAME else "reason"))
