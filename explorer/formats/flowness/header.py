"""The fields of a record that the index needs, decoded without building the rest."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from explorer.formats.base import NO_SEQ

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
    envelope_event_id: str | None = None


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
