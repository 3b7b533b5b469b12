"""The words in a message, a tool call or an error."""

import re
import shlex

from explorer.formats.base import Record
from explorer.formats.phrases import brief, pairs

# Agents wrap what they inject in tags such as <ide_selection>. A user's <div> or <task> is not one.
_INJECTED = re.compile(r"\s*(?:<[a-z]+[-_ ][a-z_-]+[ >]|</?image\b|# AGENTS\.md instructions)")
_MAIN_ARGUMENTS = ("command", "cmd", "pattern", "file_path", "path", "url", "query", "description")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)


def texts(content: object) -> list[str]:
    """The texts of a content field, which is a string, a block or a list of either."""
    if type(content) is str:
        return [content]
    blocks = content if type(content) is list else [content]
    found = [block.get("text") if type(block) is dict else block for block in blocks]
    return [words for words in found if type(words) is str]


def content_words(content: object) -> str:
    """Its texts, or else what kinds of block it holds, such as `[image]`."""
    if type(content) is str:
        return content
    if found := texts(content):
        return "\n".join(found)
    blocks = content if type(content) is list else []
    return " ".join(f"[{brief(block.get('type'))}]" for block in blocks[:8] if type(block) is dict)


def typed_text(found: list[str]) -> str | None:
    """The first text that a person wrote; "" for a message with no text, None if all was injected."""
    for words in found:
        if not _INJECTED.match(words):
            return words
    return None if found else ""


def command_line(command: object) -> str:
    """A command as it would be typed, without the shell that was started to run it."""
    if type(command) is not list:
        return "" if command is None else brief(command)
    words = list(map(brief, command))
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c", "-Command") else shlex.join(words)


def main_argument(arguments: object) -> str:
    """What a tool was asked to do. The same words later mean a second try at the same thing."""
    if type(arguments) is dict:
        name = next((name for name in _MAIN_ARGUMENTS if arguments.get(name)), None)
        return command_line(arguments[name]) if name else pairs(arguments)
    words = command_line(arguments)
    return ", ".join(_PATCHED_FILE.findall(words)) if words.startswith("*** Begin Patch") else words


def error_words(error: object) -> str:
    """The message of an error, which an API may have wrapped several times."""
    fields: Record = {}
    status = ""
    while type(error) is dict:
        fields = error
        status = status or (f"{brief(error['status'])} " if error.get("status") else "")
        error = error.get("message") or error.get("error")
    return status + brief(error) if error else pairs(fields)
