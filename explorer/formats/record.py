"""Reading one line as a record, and its fields as the types that the index stores."""

import json
import re
from datetime import UTC, datetime
from typing import Any

import orjson

from explorer.formats.base import NO_SEQ, NO_TIME, Record
from explorer.text import encodable, moment

# A byte order mark, or the "service | " that Docker Compose puts before each line.
_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:[\w.-]+ +\| +(?=\{))?")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789:,[-\t", b"000000000     ")
_LONG_INTEGER = b" " + b"0" * 19
LAST_TIME = 253_402_214_400  # the year 9999, the last that `datetime` can show in any zone


def json_text(line: bytes) -> bytes:
    """The line from where its JSON starts."""
    if line[:1] == b"{":
        return line
    lead = _LEAD.match(line)
    return line[lead.end() :] if lead else line


def read_record(line: bytes, exact: bool = True) -> Record | None:
    """The line's JSON object, or None if it holds none.

    orjson refuses NaN and lone surrogates, which Python writers produce, and rounds integers past 64 bits.
    Such lines take the standard parser. `exact=False` skips the search for long integers.
    """
    line = json_text(line)
    try:
        if exact and _LONG_INTEGER in line.translate(_DIGITS_AS_ZERO):
            raise ValueError
        record = orjson.loads(line)
    except ValueError:
        if line.lstrip()[:1] != b"{":
            return None
        try:
            record = json.loads(line.decode("utf-8", "replace"), parse_int=_integer)
        except (ValueError, RecursionError):
            return None
    return record if type(record) is dict else None


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 4000 else float(digits)  # `int` refuses longer text


def text(value: object) -> str:
    """A string or whole number as a key; anything else is no key."""
    if type(value) is str:
        return value if value.isascii() else encodable(value)
    return str(value) if type(value) is int else ""


def mapping(value: object) -> Record:
    return value if type(value) is dict else {}


def items(value: object) -> list[Any]:
    return value if type(value) is list else []


def sequence(value: object) -> int:
    if type(value) is str and value.isdecimal() and len(value) < 19:
        return int(value)
    return value if type(value) is int and NO_SEQ < value < -NO_SEQ else NO_SEQ


def epoch_seconds(value: object) -> float:
    """An ISO time (UTC if it names no zone) or an epoch number in s, ms, µs or ns, quoted or not."""
    try:
        if type(value) is str and not value.replace(".", "", 1).isdecimal():
            time = datetime.fromisoformat(value)
            seconds = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
        elif type(value) is str or type(value) is int or type(value) is float:
            number = float(value)
            seconds = number / (
                1 if number < 1e11 else 1e3 if number < 1e14 else 1e6 if number < 1e17 else 1e9
            )
        else:
            return NO_TIME
    except (ValueError, OverflowError):
        return NO_TIME
    return seconds if 0 <= seconds < LAST_TIME else NO_TIME


def time_of(value: object) -> datetime | None:
    seconds = epoch_seconds(value)
    return moment(seconds) if seconds == seconds else None
