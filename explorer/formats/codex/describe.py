"""A line in words: its summary, and its part in a failure trace."""

from explorer.formats.base import ERROR, INFO, WARNING, Clue, Record
from explorer.formats.codex.kinds import AGENT_MESSAGE, SESSION, call_of, is_output, kind_of, spoken, unwrap
from explorer.formats.codex.tools import arguments_of, outcome_of, polled_process
from explorer.formats.phrases import brief, clip, pairs
from explorer.formats.record import items, mapping, text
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
    clues,
)
from explorer.formats.transcript.wording import command_line, content_words, error_words, main_argument

_TELLING = ("message", "text", "content", "thread_name", "query", "user_facing_hint", "prompt", "reason")
_SETTINGS = ("model", "cwd", "originator", "cli_version", "agent_nickname", "thread_id")
_ENVELOPE = ("type", "id", "call_id", "turn_id", "timestamp", "internal_chat_message_metadata_passthrough")


def summary(body: Record) -> str:
    envelope, name, fields = unwrap(body)
    kind, mark = kind_of(envelope, name, fields)
    if kind in (PROMPT, THINKING):
        return spoken(kind, fields) or content_words(fields.get("content"))
    if kind == TOOL_CALL:
        return f"{text(fields.get('name')) or name}: {_subject(fields)}"
    if kind == TOOL_RESULT:
        return _result_words(name, fields)
    if kind == API_ERROR:
        return error_words(fields)
    if kind == TURN_START:
        return "turn started"
    if kind == TURN_END:
        return (error_words(fields.get("error")) or "turn failed") if mark == ERROR else "turn ended"
    if kind in (SESSION, "turn_context"):
        return pairs({setting: fields.get(setting) for setting in _SETTINGS})
    fields = mapping(mapping(fields.get("info")).get("total_token_usage")) or fields
    telling = (content_words(fields.get(field)) for field in _TELLING)
    return next(filter(None, telling), "") or pairs({k: v for k, v in fields.items() if k not in _ENVELOPE})


def clue(body: Record, mark: int) -> Clue | None:
    envelope, name, fields = unwrap(body)
    kind, words = kind_of(envelope, name, fields)[0], summary(body)
    if kind == TOOL_CALL:
        if process := polled_process(fields):  # it goes on with what an earlier call began
            return clues.call(words, call_of(fields), "", refers=(f"process {process}",))
        return clues.call(words, call_of(fields), _subject(fields) or words)
    if kind == TOOL_RESULT:
        outcome = outcome_of(name, fields)
        found = clues.result(words, (call_of(fields),), mark, "" if is_output(name) else _subject(fields))
        if outcome.process and outcome.exit_code is None:
            return found._replace(name=f"process {outcome.process}", success=False)
        return found
    if kind == PROMPT:
        return clues.prompt(words)
    if kind == AGENT_MESSAGE and words.startswith("Message Type: NEW_TASK"):
        return clues.prompt(words, opens=False)
    if kind == REPLY:
        return clues.answer(words)
    if kind == TURN_START:
        return Clue(words, opens=True)
    if kind == TURN_END:
        return clues.answer(words, "completed") if mark == INFO else clues.api_error(words, mark, "failed")
    if kind == API_ERROR:
        return clues.api_error(words, mark)
    if kind == INTERRUPTED:
        return Clue(words, ends="interrupted")
    return Clue(clip(words), suspect=True) if mark == WARNING else None


def _subject(fields: Record) -> str:
    """The command, the files or the remote tool that a call or an event is about."""
    if fields.get("command"):
        return command_line(fields["command"])
    if changes := fields.get("changes"):
        return ", ".join(mapping(changes) or (text(mapping(change).get("path")) for change in items(changes)))
    remote = mapping(fields.get("invocation")) or fields
    tool = f"{brief(remote['tool'])} " if remote.get("tool") else ""
    return (tool + main_argument(arguments_of(remote))).strip()


def _result_words(name: str, fields: Record) -> str:
    outcome = outcome_of(name, fields)
    if outcome.exit_code:
        state = f"exit code {outcome.exit_code}"
    elif outcome.exit_code is None and outcome.process:
        state = "still running"
    else:
        state = "declined" if outcome.refused and not outcome.output else ""
    heading = " → ".join(filter(None, ("" if is_output(name) else _subject(fields), state)))
    return ":\n".join(filter(None, (heading, outcome.output))) or "(no output)"
