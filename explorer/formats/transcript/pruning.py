"""Decoding only the fields that the index needs."""

from collections.abc import Callable
from typing import Any

import msgspec

from explorer.formats.base import Record
from explorer.formats.record import read_record


def pruning_reader(shape: Any) -> Callable[[bytes], Record | None]:
    """A `read_record` that skips whatever the TypedDict `shape` does not name.

    Its result is a plain record, so the index and the display share their field logic.
    A line that does not fit the shape is read whole.
    """
    decode: Callable[[bytes], Record] = msgspec.json.Decoder(shape).decode

    def read(line: bytes) -> Record | None:
        try:
            return decode(line)
        except (ValueError, RecursionError):
            return read_record(line, exact=False)

    return read
