"""Writing to the terminal: data to stdout, and everything else to stderr."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from explorer.errors import QueryError
from explorer.progress import Progress
from explorer.text import json_line, visible

_CODES = {"dim": "2", "bold": "1", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}
_QUIET_SECONDS = 0.25
_CLEAR_LINE = "\r\x1b[K"


class ProgressLine:
    """Shown on a terminal, once work has taken long enough to wonder about."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS if os.isatty(2) else float("inf")
        self._is_shown = False

    def report(self, progress: Progress) -> None:
        if time.monotonic() >= self._next:
            self._next, self._is_shown = time.monotonic() + 0.1, True
            print(f"{_CLEAR_LINE}{progress.work}… {progress.percent}%", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            self._is_shown = False
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


PROGRESS = ProgressLine()
IS_TERMINAL = os.isatty(1)
_HAS_COLOUR = IS_TERMINAL and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, colour: str) -> str:
    return f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if _HAS_COLOUR and colour else text


def complain(message: str) -> None:
    PROGRESS.clear()
    _say(f"evex: {visible(message)}")


def _say(text: str) -> None:
    with suppress(OSError):  # with nobody to read a note, the answer and its exit status still stand
        os.write(2, f"{text}\n".encode())


def explain_query_error(error: QueryError) -> None:
    from rich.cells import cell_len

    complain(str(error))
    indent = " " * cell_len(visible(error.query[: error.position]))
    _say(f"  {visible(error.query)}\n  {indent}^")


def check_reader() -> None:
    """End as a write would if the pipe's reader has left, since the next event may be long in coming."""
    import select

    poll = select.poll()
    poll.register(1, 0)
    if any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poll.poll(0)):
        raise BrokenPipeError


def write_bytes(pieces: Iterable[bytes]) -> int:
    """Returns how many there were."""
    count = 0
    with open(1, "wb", 1 << 16, closefd=False) as stream:
        for piece in pieces:
            count += 1
            if IS_TERMINAL:
                PROGRESS.clear()
            stream.write(piece)
            if IS_TERMINAL:
                stream.flush()
    return count


def write_lines(lines: Iterable[str]) -> int:
    """Log text in them must have passed through `visible`."""
    return write_bytes(f"{line}\n".encode() for line in lines)


def write_json(rows: Iterable[dict[str, Any]]) -> int:
    return write_raw(map(json_line, rows))


def write_raw(pieces: Iterable[bytes]) -> int:
    """Exact for a file or a pipe. A terminal would obey control characters, so there they are shown."""
    if IS_TERMINAL:
        texts = (piece.decode(errors="backslashreplace").replace("\r\n", "\n") for piece in pieces)
        pieces = ("\n".join(map(visible, text.split("\n"))).encode() for text in texts)
    return write_bytes(pieces)
