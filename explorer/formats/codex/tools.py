"""Reading a tool call's arguments and its result's outcome, both of which Codex may store as text."""

import re
from typing import Any, NamedTuple

from explorer.formats.base import Record
from explorer.formats.codex.kinds import is_output
from explorer.formats.record import mapping, read_record, text
from explorer.formats.transcript.numbers import whole_number
from explorer.formats.transcript.wording import content_words

_HEADER_LENGTH = 400
_HEADER_END = re.compile(r"^Output:\n?", re.MULTILINE)
_HEADER_LINE = re.compile(
    r"^(?:(?:Exit code:|Process exited with code) (-?\d{1,18})|Process running with session ID (\d+))",
    re.MULTILINE,
)
_FAILED_OPENINGS = (
    *("apply_patch verification failed", "write_stdin failed", "exec_command failed", "Script failed"),
    *("failed to parse function arguments", "failed in sandbox", "execution error:", "unsupported call:"),
)
_REFUSED_OPENINGS = ("aborted", "exec command rejected", "patch rejected")


class Outcome(NamedTuple):
    failed: bool
    refused: bool  # declined or cut short by the user
    exit_code: int | None
    process: str  # of a command that may outlive its call
    output: str


def arguments_of(fields: Record) -> Any:
    arguments = (
        fields.get("arguments") or fields.get("input") or fields.get("action") or fields.get("command")
    )
    return (_inner_record(arguments) if type(arguments) is str else None) or arguments


def polled_process(fields: Record) -> str:
    """The running command that this call waits on, if it is such a call."""
    return (
        text(mapping(arguments_of(fields)).get("session_id")) if fields.get("name") == "write_stdin" else ""
    )


def outcome_of(name: str, fields: Record) -> Outcome:
    if is_output(name):
        return _read_output(fields.get("output"))
    exit_code, result = _exit_code(fields), mapping(fields.get("result"))
    answer = mapping(result.get("Ok")) or result
    status = fields.get("status")
    failed = bool(exit_code) or status == "failed" or fields.get("success") is False
    failed = failed or "Err" in result or answer.get("isError") is True
    streams = (fields.get("stdout"), fields.get("stderr"), mapping(fields.get("error")).get("message"))
    output = (
        fields.get("aggregated_output")
        or result.get("Err")
        or answer.get("content")
        or [*filter(None, streams)]
    )
    return Outcome(
        failed, status == "declined", exit_code, text(fields.get("process_id")), content_words(output)
    )


def _read_output(output: object) -> Outcome:
    words = content_words(mapping(output).get("content") or output)
    wrapper = _inner_record(words) if '"metadata"' in words[:20] + words[-200:] else None
    if wrapper and (exit_code := _exit_code(mapping(wrapper.get("metadata")))) is not None:
        return Outcome(exit_code != 0, False, exit_code, "", content_words(wrapper.get("output")))
    if words.startswith(_FAILED_OPENINGS):
        return Outcome(True, False, None, "", words)
    # What follows "Output:" is the command's own, and may speak of any exit code.
    end = _HEADER_END.search(words, 0, _HEADER_LENGTH)
    stated = _HEADER_LINE.search(words, 0, end.start()) if end else _HEADER_LINE.match(words)
    if end and (stated or words.startswith("Script completed")):
        words = words[end.end() :].lstrip("\n")
    if not stated:
        return Outcome(False, words.startswith(_REFUSED_OPENINGS), None, "", words)
    exit_code = int(stated[1]) if stated[1] else None
    return Outcome(bool(exit_code), False, exit_code, stated[2] or "", words)


def _exit_code(fields: Record) -> int | None:
    return whole_number(fields.get("exit_code"))


def _inner_record(words: str) -> Record | None:
    return read_record(words.encode("utf-8", "replace"), exact=False) if words.startswith("{") else None
