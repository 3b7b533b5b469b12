"""Reading the header of a record in which some field has an unexpected type."""

from typing import Any

from msgspec import inspect

from explorer.formats.flowness.header import Header
from explorer.formats.record import items, read_record, sequence, text, time_of

_HEADER_TYPE = inspect.type_info(Header)
_DEEPEST = 4  # the record, its payload, the wrapped payload and its after_state


def salvage_header(line: bytes) -> Header | None:
    """The header of a line that `decode_header` refused, with each odd field read as far as it can be."""
    record = read_record(line)
    header: Header | None = None if record is None else _coerce(record, _HEADER_TYPE, 0)
    return header


def _coerce(value: Any, wanted: inspect.Type, depth: int) -> Any:
    match wanted:
        case inspect.UnionType(types=(first, _)):
            return _coerce(value, first, depth)
        case inspect.StructType() if type(value) is dict and depth < _DEEPEST:
            found = {f.name: _coerce(value.get(f.name), f.type, depth + 1) for f in wanted.fields}
            return wanted.cls(**{name: field for name, field in found.items() if field is not None})
        case inspect.VarTupleType():
            return tuple(filter(None, (_coerce(item, wanted.item_type, depth) for item in items(value))))
        case inspect.StrType():
            return text(value) or None
        case inspect.IntType():
            return sequence(value)
        case inspect.DateTimeType():
            return time_of(value)
    return None
