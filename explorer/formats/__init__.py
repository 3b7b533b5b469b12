"""One module per producer. Nothing outside this package knows a field name."""

import os
from functools import cache
from importlib import import_module

from explorer.formats.base import Context, Format, Head

# In the order in which they are tried; the last accepts anything. Each is a module that exports `FORMAT`.
NAMES = ("flowness", "claude-code", "codex", "open-alpha", "ledger-core", "generic")
# What a user can map to a field of a home-made log.
FIELDS = ("task", "time", "level", "message", "type", "actor", "id")

# Anyone may use these names, so each counts only beside one of the folders that its producer keeps.
_CODEX_FOLDERS = ("sessions", "archived_sessions")
_SIDE_FILES = {
    "history.jsonl": (*_CODEX_FOLDERS, "projects"),
    "session_index.jsonl": _CODEX_FOLDERS,
    "codex-tui.log": ("../sessions",),
    "codex-login.log": ("../sessions",),
    "journal.jsonl": ("../../../subagents/workflows",),
}


@cache
def named(name: str) -> type[Format]:
    """The format of that name, imported on first use to keep start-up short."""
    found: type[Format] = import_module(f"{__name__}.{name.replace('-', '_')}").FORMAT
    return found


def detect(head: Head, forced: str | None) -> tuple[str, Context]:
    """A file's format name and context."""
    name = forced or (NAMES[-1] if head.fields else next(n for n in NAMES if named(n).recognises(head)))
    return name, named(name).read_context(head)


def is_side_file(path: str) -> bool:
    """Whether a file found in a folder is a producer's bookkeeping rather than a log."""
    folder, _, name = path.rpartition("/")
    return name in _SIDE_FILES and any(os.path.isdir(f"{folder}/{beside}") for beside in _SIDE_FILES[name])


def agent_folders() -> list[tuple[str, str]]:
    """(label, path) of each folder in which an agent keeps this user's transcripts."""
    setting = os.environ.get
    claude_homes = (
        *setting("CLAUDE_CONFIG_DIR", "").split(","),
        "~/.claude",
        f"{setting('XDG_CONFIG_HOME') or '~/.config'}/claude",
    )
    # (label, the agent's home, the folder to open, folders of which one must be there)
    places = [
        *(("Claude Code", home, "projects", ("projects",)) for home in claude_homes),
        *(("Codex", home, "", _CODEX_FOLDERS) for home in (setting("CODEX_HOME", ""), "~/.codex")),
    ]
    found: dict[str, tuple[str, str]] = {}
    for label, given, opened, needed in places:
        home = os.path.expanduser(given.strip())
        if home and any(os.path.isdir(f"{home}/{folder}") for folder in needed):
            path = os.path.abspath(f"{home}/{opened}")
            found.setdefault(os.path.realpath(path), (label, path))
    return list(found.values())
