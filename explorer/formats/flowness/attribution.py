"""Which tasks an event belongs to, what it does to them, and when its batch counts."""

from collections.abc import Iterable, Iterator
from typing import Any

from explorer.formats import links as notes
from explorer.formats.base import NO_SEQ, Record
from explorer.formats.flowness.describe import first_line, is_execution
from explorer.formats.links import Links, Owners, join, mention, task
from explorer.formats.record import items, mapping, sequence, text

Note = tuple[str, Any, str]
# (batch, ends its batch, owners, join key that it defines, notes, discarded range)
Fact = tuple[str | None, bool, Owners, str, tuple[Note, ...], tuple[int, int, int] | None]

DEAD_LETTER = "DeadLetter"
_SENTINELS = ("CommitAccepted", "CommitRejected")
_EDGE_ENDS = ("source_task_id", "target_task_id", "from_task", "to_task")
# Fields that hold task ids, besides `task_id`.
_TASK_FIELDS = {
    "LockAcquired": ("resource",),
    "EscalationAnswerApplied": ("applied_to_task_id",),
    "GoalEscalationRaised": ("owner_gate_task_id", "dead_letter_task_id"),
    "PlanFreezed": ("frozen_task_ids",),
    "RePlanTriggered": ("affected_tasks",),
    "PhaseStuckAlarmed": ("stuck_task_ids",),
    "TaskDependencyEdgeAdded": _EDGE_ENDS,
    "TaskDependencyEdgeRemoved": _EDGE_ENDS,
}
# Capsules for reviews and plans carry a finding or session id where the task id goes.
_CAPSULE_STEPS = ("ResolverDecisionMade", "ObligationScopeJudged", "ObligationActivated")
_CAPSULE_ENDS = ("CapsuleCompiled", "CapsuleAssemblyFailed")
# The field whose value later events of the same task repeat.
_DEFINES = {
    "TransactionEnvelopeSubmitted": "event_id",
    "PatchProposed": "event_id",
    "GoalSessionStarted": "goal_session_id",
    "MismatchDetected": "mismatch_id",
    "AdvisorConsultRequested": "consult_id",
    "FindingCreated": "finding_id",
    "FixProposed": "fix_id",
}
_TO_FINDING = (("finding_id", "finding_id"), ("related_finding_id", "finding_id"))
# (field, the defining field that it repeats)
_JOINS: dict[str, tuple[tuple[str, str], ...]] = {
    **dict.fromkeys((*_SENTINELS, "DriftDetected"), (("envelope_event_id", "event_id"),)),
    "GoalSessionTerminated": (("goal_session_id", "goal_session_id"),),
    "MismatchResolutionDecided": (("mismatch_id", "mismatch_id"),),
    "AdvisorVerdictDelivered": (("consult_id", "consult_id"),),
    "FindingCreated": (("related_patch_event_id", "event_id"),),
    **dict.fromkeys(
        ("FindingVerified", "FindingDisputed", "FindingResolved", "FindingAccepted"), _TO_FINDING
    ),
    **dict.fromkeys(("FindingClosureContractAmended", "FixProposed"), _TO_FINDING),
    "FixCompleted": (("fix_id", "fix_id"), *_TO_FINDING),
}
_OUTCOMES = {
    "success": ("completed", "completed"),
    **dict.fromkeys(("aborted_unrecoverable", "aborted_external", "failure"), ("failed", "failed")),
    **dict.fromkeys(("aborted_advisor_decision", "escalated"), ("escalated", "escalated")),
}
_STARTS = ("OrchestratorDispatched", "GoalSessionStarted", "SessionSpawned", "CapsuleCompiled")
_CUT_OFF = ("SilentDeathAlarmed", "ExecClaimReaped", "RedispatchExhausted")
_NEVER_BEGAN = ("OrchestratorDispatchFailed", "CapsuleAssemblyFailed")

# Every type that `fact` has a rule for, besides those that start with DEAD_LETTER.
TYPES = frozenset(
    (
        *(*_TASK_FIELDS, *_CAPSULE_STEPS, *_CAPSULE_ENDS, *_DEFINES, *_JOINS, *_STARTS, *_CUT_OFF),
        *(*_NEVER_BEGAN, "TaskNodeCreated", "TaskPackagePublished", "TaskRunCompleted"),
        *("TaskNodeClosed", "TaskNodeOwnerGateCleared", "ArchiveSegmentMoved"),
    )
)


def may_be_task(name: str) -> bool:
    return bool(name) and name != "unknown" and not name.startswith("session:")


def fact(
    kind: str,
    wrapped: bool,
    event_id: str,
    batch: str | None,
    fields: Record,
    named: list[str],
    mentions: Owners,
) -> Fact:
    """`named` holds the ids in the record's `task_id` fields, and `mentions` its task subjects."""
    capsule_of_other_work = kind in _CAPSULE_STEPS or (kind in _CAPSULE_ENDS and not is_execution(fields))
    owners = [*map(mention if capsule_of_other_work else task, named), *mentions]
    if kind == "TaskDependencyEdgeRemoved":
        fields = mapping(fields.get("before_state")) or fields
    for name in _TASK_FIELDS.get(kind, ()):
        value = fields.get(name)
        owners += map(task, filter(may_be_task, map(text, items(value) or [value])))
    if kind.startswith(DEAD_LETTER):
        entry = mapping(fields.get("entry"))
        if may_be_task(source := text(entry.get("source_object_ref"))):
            owners.append(
                task(source) if entry.get("source_object_type") in (None, "task") else mention(source)
            )
    for name, defining in _JOINS.get(kind, ()):
        if value := text(fields.get(name)):
            owners.append(join(f"{defining}:{value}"))

    defines = ""
    if name := _DEFINES.get(kind, ""):
        value = event_id if name == "event_id" else text(fields.get(name))
        defines = value and f"{name}:{value}"
    subject = text(fields.get("task_id")) or next(iter(named), "")
    found = tuple(_notes(kind, wrapped, fields, subject if may_be_task(subject) else ""))
    return batch, kind in _SENTINELS and not wrapped, tuple(owners), defines, found, _discarded(kind, fields)


def _notes(kind: str, wrapped: bool, fields: Record, subject: str) -> Iterator[Note]:
    if kind == "GoalSessionTerminated":
        yield notes.STOPPED, [True, text(fields.get("goal_session_id"))], ""
    elif kind.startswith("TaskDependencyEdge"):
        source = text(fields.get("source_task_id") or fields.get("from_task"))
        target = text(fields.get("target_task_id") or fields.get("to_task"))
        if source and target:
            yield notes.DEPENDS, [source, text(fields.get("dependency_type")), kind.endswith("Added")], target
    elif not subject:
        return
    elif kind in _STARTS:
        if is_execution(fields):
            yield notes.STARTED, text(fields.get("goal_session_id")), subject
    elif kind in _CUT_OFF or kind in _NEVER_BEGAN:
        if is_execution(fields):
            yield notes.STOPPED, [kind in _CUT_OFF, text(fields.get("goal_session_id"))], subject
    elif kind == "TaskNodeCreated":
        title, parent = first_line(fields.get("description")), text(fields.get("parent_task_id"))
        if wrapped:
            yield notes.TITLE, [1, title, False], subject
        else:
            yield notes.CREATED, [title, parent, fields.get("requires_owner_gate") is True], subject
    elif kind == "TaskPackagePublished":
        content = mapping(fields.get("package_content"))
        yield notes.TITLE, [0, first_line(content.get("description")), True], subject
        if not wrapped:
            yield notes.STATUS, ["planned", "planned"], subject
    elif wrapped:
        return  # it skipped the commit gate, and Flowness does not count it
    elif kind == "TaskRunCompleted":
        yield notes.STATUS, _OUTCOMES.get(text(fields.get("outcome")), ("replanning", "in_progress")), subject
    elif kind == "TaskNodeClosed":
        yield notes.STATUS, ["closed", "closed"], subject
    elif kind == "TaskNodeOwnerGateCleared":
        yield notes.GATE_CLEARED, None, subject


def _discarded(kind: str, fields: Record) -> tuple[int, int, int] | None:
    if kind != "ArchiveSegmentMoved" or fields.get("archive_destination") != "discarded":
        return None
    span = mapping(fields.get("segment_range"))
    first, last = sequence(span.get("start_seq")), sequence(span.get("end_seq"))
    count = sequence(fields.get("original_event_count"))
    return None if not 0 <= first <= last else (first, last, last - first + 1 if count == NO_SEQ else count)


def link(facts: Iterable[tuple[int, Fact]], links: Links) -> None:
    batch_owners: dict[str, list[str]] = links.carry
    for row, (batch, is_sentinel, owners, defines, found, discarded) in facts:
        if batch and is_sentinel:
            # A planner's envelope names no task, so its commit goes with the events that it releases.
            owners = (*owners, *batch_owners.pop(batch, ()))
            links.release(batch)
        owners = links.own(row, owners)
        if batch and not is_sentinel:
            links.hold(batch, row)
            batch_owners.setdefault(batch, []).extend(owners)
        if defines:
            links.define(defines, owners)
        for verb, value, task_id in found:
            links.note(row, verb, value, task_id)
        if discarded:
            links.gap(row, *discarded)
