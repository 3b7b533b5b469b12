"""One line to its keys, level and facts."""

from collections.abc import Callable
from typing import Any, TypedDict

from explorer.formats.base import ERROR, NO_SEQ, NOISE, WARNING, Context, Record, Skim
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
from explorer.formats.record import epoch_seconds, sequence, text
from explorer.formats.transcript import API_ERROR, PROMPT, REPLY, THINKING, TOOL_CALL, TOOL_RESULT, TURN_END
from explorer.formats.transcript.progress import TITLE_LENGTH, token_count
from explorer.formats.transcript.pruning import pruning_reader
from explorer.formats.transcript.wording import error_words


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
    timestamp: Any
    ordinal: Any
    payload: _Payload
    record_type: Any
    usage: _Usage | None


_read = pruning_reader(_Line)
_ACTORS = {PROMPT: "user", REPLY: "assistant", THINKING: "assistant", TOOL_RESULT: "tool"}


def skimmer(context: Context) -> Callable[[bytes], Skim | None]:
    session, nickname = ("session:" + context["thread"],), context["nickname"]

    def skim(line: bytes) -> Skim | None:
        record = _read(line)
        if record is None:
            return None
        envelope, name, fields = unwrap(record)
        kind, mark = kind_of(envelope, name, fields)
        turn = _turn(record.get("payload"))
        keys = (*session, "run:" + turn) if turn else session
        actor = _ACTORS.get(kind, "system")

        detail: Any = None
        if kind == TOKEN_COUNT:
            info = fields.get("info")
            total, last = output_tokens(info, "total_token_usage"), output_tokens(info, "last_token_usage")
            detail = (token_count(total), token_count(last))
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
            detail = (words, envelope, fields.get("phase") == "final_answer")
        elif mark != NOISE or kind == THREAD_NAME:
            detail = _rare_detail(kind, name, mark, record, fields)

        ordinal = sequence(record["ordinal"]) if "ordinal" in record else NO_SEQ
        if nickname and actor == "assistant":
            actor = nickname
        time = epoch_seconds(record.get("timestamp"))
        return "", ordinal, time, mark, (kind, actor, name), keys, (kind, ordinal, turn, detail)

    return skim


def _turn(payload: object) -> str:
    if type(payload) is not dict:
        return ""
    holder = payload.get("internal_chat_message_metadata_passthrough") or payload
    return text(holder["turn_id"]) if type(holder) is dict and "turn_id" in holder else ""


def _rare_detail(kind: str, name: str, mark: int, record: Record, fields: Record) -> Any:
    if kind == API_ERROR:
        return _error_start(fields)
    if kind == TURN_END:
        error = _error_start(fields.get("error")) if mark == ERROR else None
        return name, error, token_count(output_tokens(record, "usage"))
    if kind == SESSION:  # only `codex exec` puts several threads in one file
        return thread_of(fields) if record.get("type") == "thread.started" else ""
    return text(fields.get("thread_name" if kind == THREAD_NAME else "reason"))


def _error_start(error: object) -> str:
    return text(error_words(error)[:TITLE_LENGTH])
