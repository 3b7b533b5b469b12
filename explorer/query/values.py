"""Times, sizes and field paths as people type them. Each refuses other text with advice."""

import re
import time

from explorer.errors import QueryError
from explorer.formats.record import epoch_seconds
from explorer.query.terms import in_quotes

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_BYTES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_PRECISION = {10: 86_400, 13: 3_600, 16: 60, 19: 1}  # by the length of an ISO time without its zone
_STEP = r'(?:\.?[\w@$][\w@$-]*|\.?"(?:\\.|[^"\\])*"|\.?\[(?:\d+|"(?:\\.|[^"\\])*")?\])'
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
ANY_ITEM = -1


def time_span(text: str) -> tuple[float, float]:
    """The first and last instant of a time as written: `10:00` lasts a minute. With no zone it is UTC."""
    if ago := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smhdw])", text):
        seconds = time.time() - float(ago[1]) * _SECONDS[ago[2]]
        return seconds, seconds
    seconds = epoch_seconds(text)
    if seconds != seconds or re.fullmatch(r"\d{,8}(\.\d*)?", text):
        raise ValueError("expected a time such as 2026-07-01T10:00, or an age such as 90s, 15m, 2h or 3d")
    length = _PRECISION.get(len(re.sub(r"(?<=.{13})(Z|[+-][\d:]+)$", "", text)), 0) if "-" in text else 0
    return seconds, seconds + max(length - 1e-6, 0)


def amount(text: str) -> float:
    if number := re.fullmatch(r"(\d{1,18}(?:\.\d+)?)([kmg]?)(i?)b?", text.lower()):
        unit = 1024 ** list(_BYTES).index(number[2]) if number[3] else _BYTES[number[2]]
        return float(number[1]) * unit
    raise ValueError("expected a number such as 500, 10k or 2M")


def unquoted(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text[1:-1], flags=re.DOTALL)


def field_path(text: str) -> tuple[str | int, ...]:
    """`payload.items[0]."odd key"`, with or without jq's leading dot. `[]` is any item."""
    steps = re.findall(_STEP, text)
    if "".join(steps) != text.removesuffix(".") or text.endswith("..") or (text.endswith(".") and steps):
        raise QueryError("expected a field path such as payload.patches[0].summary", text, 0)
    path: list[str | int] = []
    for step in steps:
        step = step.removeprefix(".")
        inner = step[1:-1] if step[0] == "[" else step
        if step[0] == "[" and inner[:1] != '"':
            path.append(int(inner) if inner else ANY_ITEM)
        else:
            path.append(unquoted(inner) if inner[0] == '"' else inner)
    return tuple(path)


def path_text(path: tuple[str | int, ...]) -> str:
    """The inverse of `field_path`."""

    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return "." + (key if re.fullmatch(r"[\w@$][\w@$-]*", key) else in_quotes(key))

    return "".join(map(step, path))
