"""How one file is read: its format, and what its start says about all its lines."""

from collections.abc import Mapping
from typing import NamedTuple

from explorer import formats
from explorer.formats.base import Context, Format, Head, Record
from explorer.formats.record import read_record
from explorer.source.files import LogFile
from explorer.source.reading import opened_at

_MOST_RECORDS = 50
_FEWEST_RECORDS = 5
_ENOUGH_BYTES = 16 << 10
_MOST_BYTES = 32 << 20


class Dialect(NamedTuple):
    name: str
    context: Context

    def format(self) -> Format:
        return formats.named(self.name)(self.context)


class Options(NamedTuple):
    """What the user said about reading the log."""

    format: str | None
    fields: Mapping[str, str]


def detect(file: LogFile, options: Options) -> tuple[Dialect, bool]:
    """The file's dialect, and whether lines yet to come cannot change it."""
    records: list[Record] = []
    forced = options.format or (None if options.fields else file.format)
    settled = bool(forced) and forced == file.format
    if not settled:
        with opened_at(file, 0) as stream:
            size = 0
            while not settled and (line := stream.readline(_MOST_BYTES - size)):
                size += len(line)
                if (record := read_record(line, exact=False)) is not None:
                    records.append(record)
                enough = _FEWEST_RECORDS if size > _ENOUGH_BYTES else _MOST_RECORDS
                settled = size >= _MOST_BYTES or len(records) >= enough
    return Dialect(
        *formats.detect(Head(file.path, file.stream or "ledger", records, options.fields), forced)
    ), settled
