"""evex's two themes, and remembering the one chosen."""

import os
from contextlib import suppress

from textual.theme import Theme

DARK = Theme(
    "evex-dark",
    primary="#7aa7e8",
    secondary="#b49af0",
    accent="#5ecfc0",
    warning="#e5b567",
    error="#f0717d",
    success="#8bcb85",
    foreground="#d5d9e2",
    background="#12151c",
    surface="#1a1e28",
    panel="#232837",
)
LIGHT = Theme(
    "evex-light",
    primary="#2f63b8",
    secondary="#7549c4",
    accent="#0b7f74",
    warning="#a36800",
    error="#c62f3e",
    success="#2e7d32",
    foreground="#22262e",
    background="#fbfbfc",
    surface="#eff1f5",
    panel="#e2e5ec",
    dark=False,
)


def _path() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "evex", "theme")


def remembered() -> str:
    try:
        with open(_path(), encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(100).strip()
    except OSError:
        return ""


def remember(name: str) -> None:
    with suppress(OSError):  # with a read-only home, the choice lasts for this run
        os.makedirs(os.path.dirname(_path()), exist_ok=True)
        with open(_path(), "w", encoding="utf-8") as stream:
            stream.write(name + "\n")
