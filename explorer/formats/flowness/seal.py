"""A record's own checksum."""

import hashlib
import json

from explorer.formats.base import Record
from explorer.formats.record import mapping

_OPTIONAL = dict.fromkeys(("transaction_id", "batch_id", "batch_position"))
_OPTIONAL_IN = {
    "provenance": dict.fromkeys(
        (
            *("session_id", "task_id", "run_id", "causation_event_id", "correlation_id", "daemon_name"),
            *("skill_id", "parent_session_id", "fork_name"),
        )
    ),
    "supersede": dict.fromkeys(("superseded_event_id", "novelty", "novelty_type")),
}


def seal_holds(body: Record) -> bool:
    """Whether `record_hash`, if there is one, is that of the record as Flowness serialises it."""
    record = (
        _OPTIONAL | body | {name: nulls | mapping(body.get(name)) for name, nulls in _OPTIONAL_IN.items()}
    )
    stated, time = record.pop("record_hash", None), record.get("timestamp")
    if type(time) is str and time.endswith("Z"):
        record["timestamp"] = time[:-1] + "+00:00"
    if stated is None:
        return True
    try:
        return bool(stated == hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest())
    except RecursionError:  # too deep for Flowness to have hashed
        return False
