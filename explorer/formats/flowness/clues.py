"""What each event means for a failure trace."""

from explorer.formats.base import ERROR, WARNING, Clue, Record
from explorer.formats.flowness.describe import business_fields, is_execution, logical, summary
from explorer.formats.record import mapping, text

_STARTS = ("OrchestratorDispatched", "GoalSessionStarted", "SessionSpawned", "CapsuleCompiled")
_ENDS = {
    "SilentDeathAlarmed": "session died",
    "OrchestratorDispatchFailed": "dispatch failed",
    "CapsuleAssemblyFailed": "capsule failed",
}
# Warnings that follow an attempt's end, and so explain no later failure.
_AFTERMATH = ("RePlanTriggered", "ExecClaimReaped", "FixCompleted")
_OTHERS = ("TaskRunCompleted", "AdvisorVerdictDelivered")
TYPES = frozenset((*_STARTS, *_OTHERS, "FindingResolved", "FixCompleted"))


def clue(body: Record, mark: int, cause: str) -> Clue | None:
    kind, payload = logical(body)
    fields, words = business_fields(payload), summary(body)
    refers = (cause,) if cause else ()
    finding = "finding " + text(fields.get("finding_id") or fields.get("related_finding_id"))

    if kind in _STARTS:
        return Clue(words, opens=True) if is_execution(fields) else None
    if kind == "TaskRunCompleted":
        outcome = text(fields.get("outcome")) or "unknown outcome"
        if outcome == "success":
            return Clue(words, ends=outcome, success=True, topic="*")
        return Clue(outcome, ends=outcome, failure=True, reasonless=True, refers=refers)
    if kind == "GoalSessionTerminated":
        return Clue(f"session ended: {words}", ends="session ended", failure=True, only_if_open=True)
    if kind in ("FindingResolved", "FixCompleted") and mark != WARNING:
        return Clue(words, success=True, topic=finding)
    if kind == "MismatchDetected":
        detail = text(mapping(fields.get("evidence")).get("discrepancy"))
        return Clue(f"{text(fields.get('mismatch_summary')) or words}\n{detail}".strip(), suspect=True)
    if mark == ERROR:
        topic = finding if kind == "FindingCreated" else ""
        return Clue(words, ends=_ENDS.get(kind, ""), failure=True, refers=refers, topic=topic)
    return Clue(
        words, suspect=kind == "AdvisorVerdictDelivered" or (mark == WARNING and kind not in _AFTERMATH)
    )
