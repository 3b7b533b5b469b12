"""Text for people: log text made safe for a terminal, and sizes, counts and times in words."""

from datetime import UTC, datetime
from typing import Any

import orjson

_VISIBLE = {code: chr(0x2400 + code) for code in range(0x20)} | {0x09: "    ", 0x7F: "␡"}
# C1 controls, line separators and bidirectional overrides have no picture.
for _code in (*range(0x80, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)):
    _VISIBLE[_code] = f"\\u{_code:04x}"


def encodable(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def storable(name: str) -> str:
    """A file's name, byte for byte, as JSON can hold it: one that is not UTF-8 has lone surrogates."""
    return name if name.isascii() else name.encode("utf-8", "surrogateescape").decode("latin-1")


def visible(text: str) -> str:
    """Make every control character visible. All log text passes through here on its way to a terminal."""
    return text if text.isprintable() else encodable(text).translate(_VISIBLE)


def one_line(text: str, limit: int = 300) -> str:
    """The start of `text`, with each run of white space as one space."""
    line = " ".join(text[: limit * 4].split())
    return encodable(line[: limit - 1] + "…" if len(line) > limit or len(text) > limit * 4 else line)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def count_text(count: int) -> str:
    """In at most four characters."""
    if 10**6 <= count < 10**7:
        return f"{count // 10**5 / 10:g}M"
    for size, unit in ((10**9, "G"), (10**6, "M"), (1000, "k")):
        if count >= size:
            return f"{count // size}{unit}"
    return str(count)


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5 or unit == "GB":
            break
        size /= 1000
    return f"{size:.1f} {unit}" if size < 9.95 and unit != "B" else f"{size:.0f} {unit}"


def duration_text(seconds: float) -> str:
    """A length of time in its largest whole unit, such as `3m`."""
    for length, unit in ((31_536_000, "y"), (86_400, "d"), (3_600, "h"), (60, "m"), (1, "s")):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{int(seconds * 1000)}ms"


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def json_line(row: dict[str, Any]) -> bytes:
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z)


def iso_time(time: datetime | None) -> str | None:
    return None if time is None else time.isoformat().replace("+00:00", "Z")
