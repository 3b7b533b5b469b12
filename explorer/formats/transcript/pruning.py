"""Decoding only the fields that the index needs."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

import msgspec

from explorer.formats.base import Record
from explorer.formats.record import read_record, text, time_of

Time = Annotated[datetime, msgspec.Meta(tz=True)] | None


def pruning_reader(shape: Any) -> Callable[[bytes], Record | None]:
    """A `read_record` that skips whatever the TypedDict `shape` does not name.

    Its result is a plain record, so the index and the display share their field logic. A line that does
    not fit is read whole, so only top-level fields declared `str`, `str | None` or `Time` are sure to be so.
    """
    decode: Callable[[bytes], Record] = msgspec.json.Decoder(shape).decode
    coercions = {str: text, str | None: text, Time: time_of}
    typed = [(name, coercions[hint]) for name, hint in shape.__annotations__.items() if hint in coercions]

    def read(line: bytes) -> Record | None:
        try:
            return decode(line)
        except (ValueError, RecursionError):
            record = read_record(line)
            return record and record | {
                name: coerce(record[name]) for name, coerce in typed if name in record
            }

    return read
