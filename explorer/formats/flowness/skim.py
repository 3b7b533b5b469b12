"""One line to its keys, level and facts. This runs for every event, so the common case comes first."""

from msgspec import DecodeError

from explorer.formats.base import ERROR, INFO, NO_TIME, NOISE, WARNING, Record, Skim
from explorer.formats.flowness import attribution
from explorer.formats.flowness.describe import business_fields, logical
from explorer.formats.flowness.header import decode_header
from explorer.formats.links import mention, task
from explorer.formats.record import read_record, text

_MARKS = {
    **dict.fromkeys(("EscalationStillWaiting", "ReconcileCyclePublished", "SentinelPassCompleted"), NOISE),
    **dict.fromkeys(
        (
            *("MismatchDetected", "RePlanTriggered", "EscalationRaised", "GoalEscalationRaised"),
            *("ExecClaimReaped", "DriftDetected"),
        ),
        WARNING,
    ),
    **dict.fromkeys(
        (
            *("CommitRejected", "OrchestratorDispatchFailed", "CapsuleAssemblyFailed", "RunFailed"),
            *("SentinelPassFailed", "CapsuleInjectionFailed", "ObligationViolated", "OwnerGuardViolation"),
            *("IrreversibleActionBlocked", "SilentDeathAlarmed", "RedispatchExhausted", "PhaseStuckAlarmed"),
            *("SelfHealStuckAlarmed", "GoalLiveTargetUnsatisfied", "WorktreePromotionFailed"),
            "DeadLetterEnqueued",
        ),
        ERROR,
    ),
}
_DAEMON_MARKS: dict[str | None, int] = {"partial_failure": WARNING, "failed": ERROR}
# Types whose level is in a field: (its names, the mark for each value, the mark for any other).
_GRADED: dict[str, tuple[tuple[str, ...], dict[str, int], int]] = {
    "TaskRunCompleted": (("outcome",), {"success": INFO, "aborted_for_replan": WARNING}, ERROR),
    "FixCompleted": (("outcome",), {"resolved": INFO}, WARNING),
    "FindingCreated": (("severity",), {"critical": ERROR, "major": ERROR}, INFO),
    "GoalSessionTerminated": (("reason", "termination_reason"), {"completion": INFO}, WARNING),
    "AuditVerdictReceived": (("verdict",), {"fail": ERROR}, INFO),
    "DebtRegistered": (("severity",), {"blocking": WARNING}, INFO),
}
_READS_PAYLOAD = attribution.TYPES | _GRADED.keys()
# The commonest of those. The header has all that they need, which saves decoding them twice.
_COMMIT_TYPES = frozenset(("TransactionEnvelopeSubmitted", "PatchProposed", "CommitAccepted"))


def skim(line: bytes) -> Skim | None:
    try:
        header = decode_header(line)
    except (DecodeError, ValueError, RecursionError):
        from explorer.formats.flowness.salvage import salvage_header

        if (salvaged := salvage_header(line)) is None:
            return None
        header = salvaged

    kind, payload, provenance = header.event_type, header.payload, header.provenance
    if kind == "NodeTouched" and payload.kind and payload.stub_original_payload is not None:
        kind, payload = payload.kind, payload.stub_original_payload
    fields = payload.after_state or payload
    mark = (
        _DAEMON_MARKS.get(fields.outcome, NOISE) if kind == "DaemonRunCompleted" else _MARKS.get(kind, INFO)
    )

    keys: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    for subject in header.subjects:
        entity_type, entity = subject.entity_type, subject.entity_id
        keys += (f"entity:{entity_type}:{entity}",)
        if entity_type == "task":
            # Emitters label their own decisions and sessions as tasks too.
            if entity not in (payload.decision_id, fields.goal_session_id, fields.session_id) and (
                kind != "ReconcileCyclePublished" and attribution.may_be_task(entity)
            ):
                owners += (mention(entity),)
        elif entity_type == "obligation":
            keys += ("obligation:" + entity,)
    if provenance.session_id:
        keys += ("session:" + provenance.session_id,)
    if provenance.run_id:
        keys += ("run:" + provenance.run_id,)
    if provenance.correlation_id:
        keys += ("correlation:" + provenance.correlation_id,)
    if provenance.causation_event_id:
        keys += ("causation:" + provenance.causation_event_id,)
    if header.transaction_id:
        keys += ("transaction:" + header.transaction_id,)
    if batch := header.batch_id:
        keys += ("batch:" + batch,)
    if header.supersede.superseded_event_id:
        keys += ("supersede:" + header.supersede.superseded_event_id,)

    fact = None
    if provenance.task_id or fields.task_id or payload.task_id:
        named = [
            found
            for found in {provenance.task_id: 0, fields.task_id: 0, payload.task_id: 0}
            if found and attribution.may_be_task(found)
        ]
    else:
        named = None
    if kind in _COMMIT_TYPES:
        business = {"envelope_event_id": fields.envelope_event_id or payload.envelope_event_id}
        wrapped = header.event_type == "NodeTouched"
        fact = attribution.fact(kind, wrapped, header.event_id, batch, business, named or [], owners)
    elif mark != NOISE and (kind in _READS_PAYLOAD or kind.startswith(attribution.DEAD_LETTER)):
        record = read_record(line, exact=False) or {}
        business = business_fields(logical(record)[1])
        wrapped = header.event_type == "NodeTouched"
        mark = _graded_mark(kind, business, mark)
        if kind == "ResolverDecisionMade" and not wrapped and (key := text(business.get("input_hash"))):
            keys += (f"input_hash:{text(business.get('resolver_id')).replace(':', '_')}:{key}",)
        fact = attribution.fact(kind, wrapped, header.event_id, batch, business, named or [], owners)
    elif named or owners or batch:
        fact = (batch, False, (*map(task, named or ()), *owners), "", (), None)

    time = header.timestamp
    return (
        header.event_id,
        header.sequence_number,
        NO_TIME if time is None else time.timestamp(),
        mark,
        (kind, provenance.actor_id or "", header.event_category),
        keys,
        fact,
    )


def _graded_mark(kind: str, fields: Record, usual: int) -> int:
    if kind not in _GRADED:
        return usual
    names, marks, other = _GRADED[kind]
    return marks.get(text(fields.get(names[0]) or fields.get(names[-1])), other)
