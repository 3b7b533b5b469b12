"""A line in words: its summary, and its part in a failure trace."""

from explorer.formats.base import ERROR, WARNING, Clue, Record
from explorer.formats.claude_code.kinds import kind_of, subagent, user_words
from explorer.formats.phrases import brief, clip, pairs
from explorer.formats.record import items, mapping, text
from explorer.formats.transcript import (
    API_ERROR,
    COMMAND,
    PROMPT,
    REPLY,
    THINKING,
    TOOL_CALL,
    TOOL_RESULT,
    TURN_END,
    clues,
)
from explorer.formats.transcript.progress import ENDED
from explorer.formats.transcript.wording import content_words, error_words, main_argument
from explorer.text import duration_text

_TELLING = ("customTitle", "aiTitle", "summary", "lastPrompt", "content", "prompt")
# On most lines, and so of no use in telling one from another.
_ENVELOPE = frozenset(
    (
        *("type", "subtype", "uuid", "parentUuid", "sessionId", "session_id", "timestamp", "isSidechain"),
        *("cwd", "version", "gitBranch", "userType", "entrypoint", "slug", "isMeta", "level", "agentId"),
    )
)


def summary(body: Record) -> str:
    native, message = text(body.get("type")), mapping(body.get("message"))
    kind, content = kind_of(body, native, message)[0], message.get("content")
    if kind == TOOL_CALL:
        return "; ".join(map(_call_words, _blocks(content, "tool_use")))
    if kind == TOOL_RESULT:
        return "\n".join(map(_result_words, _blocks(content, "tool_result")))
    if kind == THINKING:
        return "\n".join(text(block.get("thinking")) for block in _blocks(content, "thinking"))
    if kind == API_ERROR:
        return content_words(content) or error_words(body.get("error") or body.get("content")) or "API error"
    if kind == TURN_END and type(length := body.get("durationMs")) is int and 0 <= length < 1 << 50:
        return f"took {duration_text(length / 1000)}"
    if message:
        return (user_words(content) if native == "user" else "") or content_words(content)
    fields = mapping(body.get("attachment") or body.get("data")) or body
    telling = (content_words(fields.get(name)) for name in _TELLING)
    return next(filter(None, telling), "") or pairs({k: v for k, v in fields.items() if k not in _ENVELOPE})


def clue(body: Record, mark: int) -> Clue | None:
    message = mapping(body.get("message"))
    kind, _, status, calls = kind_of(body, text(body.get("type")), message)
    content = message.get("content")
    guest = bool(body.get("isSidechain")) and not subagent(body)  # its turns are not its task's
    ends = status[0] if status and not guest and status[0] in ENDED else ""
    if kind == TOOL_CALL:
        words = summary(body)
        return clues.call(words, calls[0], words)._replace(other_names=calls[1:])
    if kind == TOOL_RESULT:
        results = _blocks(content, "tool_result")
        failed = [block for block in results if block.get("is_error") is True]
        words = "\n".join(map(_result_words, failed or results))
        answered = (*(text(block.get("tool_use_id")) for block in failed), *calls)
        return clues.result(words, answered, mark)._replace(ends=ends)
    words = summary(body)
    if kind in (PROMPT, COMMAND):
        return None if guest else clues.prompt(words, opens=kind == PROMPT)
    if kind == REPLY:
        return clues.answer(words, ends)
    if kind == API_ERROR:
        return clues.api_error(words, mark, ends)
    if mark in (WARNING, ERROR):
        return Clue(clip(words), ends=ends, failure=mark == ERROR, suspect=mark == WARNING and not ends)
    return None


def _blocks(content: object, name: str) -> list[Record]:
    return [block for block in items(content) if mapping(block).get("type") == name]


def _call_words(block: Record) -> str:
    return f"{brief(block.get('name'))}: {main_argument(block.get('input'))}"


def _result_words(block: Record) -> str:
    words = content_words(block.get("content"))
    return words.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>") or "(no output)"
