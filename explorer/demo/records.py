"""How Flowness spells one record: who writes each type, how it is filed, and its bytes."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

Json = dict[str, Any]
Subject = tuple[str, str] | tuple[str, str, str]  # entity type, id, and the role unless it is primary


class Actor(NamedTuple):
    type: str
    id: str
    skill: str | None = None


ORCHESTRATOR = Actor("system", "f11-orchestrator")
PLANNER = Actor("agent_session", "m13-planner", "M-1.3")
EXECUTOR = Actor("agent_session", "m14-execution-session", "M-1.4")
REVIEWER = Actor("agent_session", "m15-review-session", "M-1.5")
GATE = Actor("commit_gate", "m05_commit_gate")
ASSEMBLER = Actor("capsule_assembler", "m03-capsule-assembler")
ARCHIVER = Actor("snapshot_module", "m07-gc-cold-move")
OWNER = Actor("nature", "owner")

TRUTH, PROCESS, NOISE = "immutable_truth", "abstractable_process", "discardable_noise"

# (start of the type, category, retention class); the first match counts.
_FILING = (
    ("NodeTouched", "envelope", NOISE),
    ("TransactionEnvelope", "envelope", TRUTH),
    ("Commit", "commit", TRUTH),
    ("Finding", "finding", TRUTH),
    ("Obligation", "obligation", PROCESS),
    ("Capsule", "capsule", PROCESS),
    (("Resolver", "Audit", "NatureJudgment"), "semantic_judgment", PROCESS),
    ("Snapshot", "snapshot", TRUTH),
    ("ArchiveSegment", "consolidation", PROCESS),
    (("Daemon", "Reconcile", "ExecClaim", "Orchestrator"), "state_transition", PROCESS),
)
# (field that names it, entity type); the first that a payload has is its primary subject.
_SUBJECT_FIELDS = (
    ("finding_id", "finding"),
    ("patch_id", "patch"),
    ("mismatch_id", "mismatch"),
    ("consult_id", "advisor_consult"),
    ("obligation_id", "obligation"),
    # Flowness has no subject type for decisions, sessions or plans, and calls them tasks.
    ("decision_id", "task"),
    ("goal_session_id", "task"),
    ("task_id", "task"),
    ("plan_id", "task"),
    ("daemon_name", "concept"),
)
# The hash is defined on Python's own spelling of JSON, which orjson cannot produce.
_python_json = json.JSONEncoder(sort_keys=True, check_circular=False).encode


def filing(event_type: str) -> tuple[str, str]:
    """The category and retention class of a type."""
    for start, category, retention in _FILING:
        if event_type.startswith(start):
            return category, retention
    return "state_transition", TRUTH


def business_fields(payload: Json) -> Json:
    after = payload.get("after_state")
    return after if isinstance(after, dict) and after else payload


def primary_subject(payload: Json, task: str | None) -> Subject:
    fields = business_fields(payload)
    for name, entity_type in _SUBJECT_FIELDS:
        if isinstance(fields.get(name), str):
            return entity_type, fields[name]
    return ("task", task) if task else ("concept", "ledger")


def subject_entry(entity_type: str, entity_id: str, role: str = "primary") -> Json:
    return {"entity_type": entity_type, "entity_id": entity_id, "role": role}


def wrap(kind: str, payload: Json, target: Subject) -> Json:
    return {
        "target_entity_type": target[0],
        "target_entity_id": target[1],
        "touch_type": "write",
        "kind": kind,
        "stub_original_payload": payload,
    }


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


def hashed_form(record: Json) -> bytes:
    plain = {**record, "timestamp": record["timestamp"].replace("Z", "+00:00")}
    del plain["record_hash"]
    return _python_json(plain).encode()


def seal(record: Json) -> Json:
    """Sets `record_hash`; call it again after editing a record."""
    record["record_hash"] = hashlib.sha256(hashed_form(record)).hexdigest()
    return record


def line(record: Json) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
