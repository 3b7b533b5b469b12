"""Unwrapping a decoded record, and putting it into words."""

from explorer.formats.base import Record
from explorer.formats.record import items, mapping, text
from explorer.text import one_line, plural

# Paths in the business fields; a list stands for each of its items.
_SUMMARY_PATHS = {
    "TaskNodeCreated": "description",
    "TaskPackagePublished": "package_content.description",
    "TaskRunCompleted": "outcome run_id",
    "TaskNodeClosed": "reason superseded_by.ref_id",
    "TaskReadSetClaimed": "read_set.entity_id",
    "TaskWriteSetClaimed": "write_set.entity_id",
    "TaskModelTierAssigned": "model_tier assignment_reason",
    "PlanFreezed": "plan_id frozen_task_ids",
    "PlannerSessionStarted": "plan_id",
    "PatchProposed": "content_summary",
    "FixProposed": "fix_approach",
    "FixCompleted": "outcome",
    "TransactionEnvelopeSubmitted": "patches.summary self_check.blocking_checks.detail",
    "MismatchDetected": "mismatch_summary severity_judgment",
    "MismatchResolutionDecided": "resolution_action executor_rationale",
    "AdvisorConsultRequested": "question",
    "AdvisorVerdictDelivered": "decision rationale",
    "RePlanTriggered": "trigger_source suggested_action",
    "FindingCreated": "severity description",
    "FindingResolved": "resolution",
    "FindingDisputed": "dispute_reason",
    "EscalationRaised": "nature_facing_summary",
    "GoalEscalationRaised": "owner_question",
    "NatureJudgmentCaptured": "quote",
    "DaemonRunCompleted": "daemon_name outcome partial_failure_reason",
    "OrchestratorDispatched": "dispatch_to reason",
    "GoalSessionStarted": "spawned_role",
    "SessionSpawned": "spawned_role session_id",
    "GoalSessionTerminated": "reason termination_reason final_status",
    "LockAcquired": "resource",
    "LockReleased": "release_reason",
    "ResolverDecisionMade": "resolver_id final_active_set",
    "CapsuleCompiled": "scene_type",
    "ObligationViolated": "violation_description",
    "AuditTriggered": "trigger_reason audit_scope",
    "DriftDetected": "drift_nodes",
    "AuditVerdictReceived": "verdict",
    "DebtRegistered": "title severity",
    "CapsuleInjectionFailed": "missing_file",
    "WorktreePromoted": "branch outcome",
    "DeadLetterEnqueued": "entry.entry_reason",
}
_SUMMARY_STEPS = {kind: [path.split(".") for path in paths.split()] for kind, paths in _SUMMARY_PATHS.items()}
# For any other type, the first of these that the record has.
_TELLING = (
    *("final_error", "error", "alarm", "failure_reason", "reason", "summary", "description", "title"),
    *("message", "note", "outcome", "obligation_id", "snapshot_type"),
)
_SENTENCES = {
    "EscalationStillWaiting": "waiting for {waited_s} s",
    "ReconcileCyclePublished": "{dispatched_count} dispatched, {active_session_count} active",
    "TaskDependencyEdgeAdded": "{source_task_id} → {target_task_id} · {dependency_type}",
    "TaskDependencyEdgeRemoved": "{before_state[source_task_id]} → {before_state[target_task_id]} removed",
    "ArchiveSegmentMoved": "{archive_destination} · seq {segment_range[start_seq]}–{segment_range[end_seq]}"
    " · {original_event_count} events",
}


def logical(body: Record) -> tuple[str, Record]:
    """The event's type and payload, unwrapped."""
    kind, payload = text(body.get("event_type")), mapping(body.get("payload"))
    inner = payload.get("stub_original_payload")
    if kind == "NodeTouched" and text(payload.get("kind")) and type(inner) is dict:
        return text(payload["kind"]), inner
    return kind, payload


def business_fields(payload: Record) -> Record:
    after = payload.get("after_state")
    return {**payload, **after} if type(after) is dict else payload


def is_execution(fields: Record) -> bool:
    """Whether a dispatch, session or capsule is the task's own work, rather than a review or plan."""
    role = fields.get("dispatch_to") or fields.get("spawned_role") or fields.get("scene_type")
    return role is None or role == "execution"


def first_line(value: object) -> str:
    return one_line(text(value).lstrip().partition("\n")[0])


def summary(body: Record) -> str:
    kind, payload = logical(body)
    fields = business_fields(payload)
    if kind == "CommitRejected":
        return _rejection(fields)
    if kind == "CommitAccepted" and type(count := fields.get("accepted_domain_event_count")) is int:
        return plural(count, "event") + " committed"
    if kind in _SENTENCES:
        try:
            return _SENTENCES[kind].format_map(fields)
        except (KeyError, TypeError, RecursionError):
            pass
    words = [found for path in _SUMMARY_STEPS.get(kind, ()) if (found := _words_at(fields, path))]
    return " · ".join(words) or next(filter(None, (text(fields.get(name)) for name in _TELLING)), "")


def _words_at(value: object, path: list[str]) -> str:
    if type(value) is list:
        return ", ".join(
            filter(None, (_words_at(item, path) for item in value[:20] if type(item) is not list))
        )
    return _words_at(mapping(value).get(path[0]), path[1:]) if path else _words(value)


def _words(value: object) -> str:
    try:
        if type(value) is dict:
            return ", ".join(f"{key}: {item}" for key, item in value.items() if item is not None)
        return "" if value is None else str(value)
    except RecursionError:
        return "…"


def _rejection(fields: Record) -> str:
    # `rejection_type` is mostly a catch-all, so it only stands in for a missing reason.
    first = mapping(next(iter(items(fields.get("rejection_reasons"))), None))
    abandoned = "envelope abandoned" if fields.get("recovery_of_abandoned") is True else ""
    reason = text(first.get("failure_reason")) or text(fields.get("rejection_type"))
    return " · ".join(filter(None, (abandoned, reason, _words(first.get("evidence")))))
