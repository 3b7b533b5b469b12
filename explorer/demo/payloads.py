"""The payloads that every ledger has, as (type, payload) pairs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from explorer.demo.records import NOISE, PROCESS, TRUTH, Json, business_fields

Event = tuple[str, Json]

_GATE_CHECKS = (
    *("envelope_integrity", "schema", "version_conflict", "write_conflict", "claim_boundary"),
    *("obligation_coverage", "novelty", "drift", "self_check", "audit_sampling"),
)
_REJECTION_TYPES = ("version_conflict", "write_conflict", "claim_boundary_exceeded", "drift_detected")
_PATCH_WORDS = ("content_summary", "description", "mismatch_summary", "fix_approach", "outcome")


def transition(event_type: str, entity: str, change: str, **after: Any) -> Event:
    return event_type, {"target_entity_type": entity, "transition_type": change, "after_state": after}


def task_created(task: str, description: str, parent: str | None, gate: bool, plan: str) -> Event:
    return transition(
        *("TaskNodeCreated", "task", "created"),
        task_id=task,
        plan_id=plan,
        task_type="code_change",
        parent_task_id=parent,
        description=description,
        phase="implementation",
        requires_owner_gate=gate,
    )


def package_published(task: str, description: str, digest: str, criteria: Sequence[str] = ()) -> Event:
    done = [
        {"criterion_id": f"dc-{number}", "description": words, "verification_type": "test_passes"}
        for number, words in enumerate(criteria, 1)
    ]
    return transition(
        *("TaskPackagePublished", "task", "modified"),
        task_id=task,
        package_hash=f"sha256:{digest}",
        is_self_contained=True,
        package_content={"task_type": "code_change", "description": description, "done_criteria": done},
    )


def edge_added(source: str, target: str) -> Event:
    return transition(
        *("TaskDependencyEdgeAdded", "task_edge", "created"),
        source_task_id=source,
        target_task_id=target,
        dependency_type="data_dependency",
        strength="hard",
    )


def run_completed(task: str, run: str, outcome: str) -> Event:
    return transition("TaskRunCompleted", "task", "modified", task_id=task, run_id=run, outcome=outcome)


def dispatched(task: str, decision: str, role: str, reason: str) -> Event:
    return "OrchestratorDispatched", {
        "kind": "OrchestratorDispatched",
        "decision_id": decision,
        "trigger_event_type": "PlanFreezed",
        "dispatch_to": role,
        "task_id": task,
        "reason": reason,
        "spawn_result": {"launched": True},
        "manual_orchestrator": False,
    }


def daemon_run(daemon: str, run: str, scanned: int, milliseconds: int, failure: str | None = None) -> Event:
    return transition(
        *("DaemonRunCompleted", "daemon_run", "created"),
        daemon_run_id=f"dr-{daemon}-{run}",
        daemon_name=daemon,
        scanned_count=scanned,
        findings_produced=0,
        cascade_events_produced=None,
        run_duration_ms=milliseconds,
        outcome="partial_failure" if failure else "completed",
        partial_failure_reason=failure,
    )


def envelope(name: str, task: str, run: str, events: Sequence[Event], submitted: str) -> Event:
    patches = [
        {
            "patch_id": f"p-{name}-{number}",
            "patch_type": "domain_event",
            "target": task,
            "summary": _patch_summary(*event),
            "detail_ref": None,
            "is_supersede": False,
        }
        for number, event in enumerate(events)
    ]
    return "TransactionEnvelopeSubmitted", {
        "envelope_id": f"env-{name}",
        "task_id": task,
        "run_id": run,
        "read_set": [{"entity_type": "task", "entity_id": task, "version": "evt-no-capsule"}],
        "write_set": [{"entity_type": "task", "entity_id": task, "change_type": "modified"}],
        "claims": [],
        "patches": patches,
        "uncertainties": [],
        "self_check": {"passed": True, "checks_run": [], "blocking_checks": []},
        "capsule_compiled_event_id": "evt-no-capsule",
        "schema_version": "1.0.0",
        "submitted_at": submitted,
    }


def _patch_summary(event_type: str, payload: Json) -> str:
    fields = business_fields(payload)
    words = next((fields[name] for name in _PATCH_WORDS if isinstance(fields.get(name), str)), event_type)
    return str(words[:120].partition("\n")[0])


def accepted(envelope_id: str, gate_run: str, batch: Sequence[Json]) -> Event:
    return "CommitAccepted", {
        "envelope_event_id": envelope_id,
        "capsule_compiled_event_id": "evt-no-capsule",
        "verdict": "accepted",
        "gate_run_id": gate_run,
        "accepted_domain_event_count": len(batch),
        "local_to_event_id_mapping": [
            {"local_intent_id": record["local_intent_id"], "event_id": record["event_id"]} for record in batch
        ],
        "checks_passed": [{"check_type": check, "result": "passed"} for check in _GATE_CHECKS],
        "audit_chain": [],
    }


def lock_released(task: str, run: str) -> Event:
    return transition(
        *("LockReleased", "task", "modified"),
        task_id=task,
        run_id=run,
        release_reason="rejection_default_strategy",
    )


def rejected(envelope_id: str, gate_run: str, release_id: str, reason: str, evidence: Json) -> Event:
    return "CommitRejected", {
        "envelope_event_id": envelope_id,
        "capsule_compiled_event_id": "evt-no-capsule",
        "verdict": "rejected",
        "rejection_type": reason if reason in _REJECTION_TYPES else "obligation_violation",
        "gate_run_id": gate_run,
        "recovery_of_abandoned": False,
        "rejection_reasons": [{"check_type": "self_check", "failure_reason": reason, "evidence": evidence}],
        "lock_release_event_ref": release_id,
        "rebase_allowed": False,
    }


def segment_moved(records: Sequence[Json], before: str, after: str | None, **more: Any) -> Event:
    """With no path `after`, the segment was discarded."""
    numbers = [record["sequence_number"] for record in records] or [0]
    classes = Counter(record["base_classification"] for record in records)
    return "ArchiveSegmentMoved", {
        "segment_range": {"start_seq": min(numbers), "end_seq": max(numbers)},
        "archive_destination": "cold" if after else "discarded",
        "original_event_count": len(records),
        "provenance_preserved": after is not None,
        "segment_path_before": before,
        "segment_path_after": after,
        "classification_summary": {f"{name}_count": classes[name] for name in (TRUTH, PROCESS, NOISE)},
        **more,
    }
