"""The fields of a record that the index needs, decoded without building the rest."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, inspect

from explorer.formats.base import NO_SEQ
from explorer.formats.record import epoch_seconds, items, read_record, sequence, text
from explorer.text import moment

Sequence = Annotated[int, Meta(ge=NO_SEQ + 1, le=-NO_SEQ - 1)]


class Fields(Struct, gc=False):
    """A payload, or any object inside one: the same names occur at several depths."""

    kind: str | None = None
    stub_original_payload: "Fields | None" = None
    after_state: "Fields | None" = None
    task_id: str | None = None
    outcome: str | None = None
    decision_id: str | None = None
    goal_session_id: str | None = None
    session_id: str | None = None


class Provenance(Struct, gc=False):
    actor_id: str | None = None
    session_id: str | None = None
    task_id: str | None = None
    run_id: str | None = None
    causation_event_id: str | None = None
    correlation_id: str | None = None


class Supersede(Struct, gc=False):
    superseded_event_id: str | None = None


class Subject(Struct, gc=False):
    entity_type: str = ""
    entity_id: str = ""


class Header(Struct, gc=False):
    event_id: str = ""
    sequence_number: Sequence = NO_SEQ
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    transaction_id: str | None = None
    batch_id: str | None = None
    event_type: str = ""
    event_category: str = ""
    payload: Fields = msgspec.field(default_factory=Fields)
    provenance: Provenance = msgspec.field(default_factory=Provenance)
    supersede: Supersede = msgspec.field(default_factory=Supersede)
    subjects: tuple[Subject, ...] = ()


decode_header = msgspec.json.Decoder(Header).decode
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
            seconds = epoch_seconds(value)
            return moment(seconds) if seconds == seconds else None
    return None
