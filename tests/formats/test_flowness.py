import json
from collections import Counter

import pytest

import explorer
from explorer.demo import payloads
from tests.index.support import append, evex, ids, ids_of, json_rows


@pytest.fixture
def sample(samples):
    return samples / "flowness", json.loads((samples / "flowness/expected.json").read_text())


def test_the_sample_has_the_events_that_flowness_reads(sample):
    path, expected = sample
    with explorer.open(path) as log:
        assert ids(log.events()) == expected["all_event_ids"]
        assert ids(log.events("is:archived")) == expected["archived"]["event_ids"]
        assert ids(log.events("is:uncommitted")) == expected["notes"]["uncommitted_tail_batch"]["event_ids"]
        verdict = log.verify()
    assert (verdict.differences, verdict.hash_mismatches, verdict.repeated_seqs) == ([], [], [])
    assert [row["id"] for row in json_rows(evex("events", path, "--json", "--hot-only"))] == (
        expected["hot"]["event_ids"]
    )


@pytest.mark.parametrize("half", ["hot", "archived"])
def test_the_samples_tables_agree_with_flowness(sample, half):
    path, expected = sample
    counts, only = dict(expected[half]["counts"]), f"is:{half}"
    with explorer.open(path, hot_only=half == "hot") as log:
        events = list(log.events(only))
        assert Counter(event.body["event_type"] for event in events) == counts.pop("type")
        for table, values in counts.items():
            for value, count in values.items():
                assert len(log.events(f'{only} {table.removeprefix("logical_")}:"{value}"')) == count
        for table in ("batch", "transaction"):
            for value, count in Counter(event.body[f"{table}_id"] for event in events).items():
                assert value is None or len(log.events(f"{only} {table}:{value}")) == count
        for entity, found in expected[half]["by_task_subjects"].items():
            assert ids(log.events(f'{only} entity:"task:{entity}"')) == list(dict.fromkeys(found))
        for rule in ("by_task_provenance", "by_task_subjects", "by_task_scope_rule"):
            for task in expected[half][rule].keys() & expected["tasks"].keys():
                assert set(expected[half][rule][task]) <= set(ids(log.events(task=task)))
        for event in events[::40]:
            assert log.get(event.id) == event == log.events(f"seq:{event.seq}")[0]


def test_the_samples_input_hashes_have_flownesss_winners(sample):
    path, expected = sample
    with explorer.open(path, hot_only=True) as log:
        for winner in expected["hot"]["input_hash_winners"]:
            assert ids(log.events(f"input_hash:{winner['input_hash']}")) == [winner["event_id"]]


def test_the_samples_tasks_have_flownesss_statuses(sample):
    path, expected = sample
    tasks = {row["id"]: row for row in json_rows(evex("tasks", path, "--json"))}
    assert tasks.keys() == expected["tasks"].keys()
    for name, task in expected["tasks"].items():
        assert (tasks[name]["native_status"], tasks[name]["parent"]) == (
            task["status"],
            task["parent_task_id"],
        )
        assert tasks[name]["title"][:100] == " ".join(task["description"].split("\n")[0].split())[:100]


def tasks_of(ledger, record):
    with explorer.open(ledger.root) as log:
        tasks = sorted(log.get(record["event_id"]).tasks)
        for task in log.tasks():
            timeline = ids(log.events(task=task.id))
            assert (record["event_id"] in timeline, len(timeline)) == (task.id in tasks, task.events)
        assert set(tasks) <= {task.id for task in log.tasks()}
        return tasks


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize(
    ("kind", "payload", "tasks"),
    [
        ("PatchProposed", {"after_state": {"task_id": "A"}}, "A"),
        ("OwnerGuardViolation", {"task_id": "A"}, "A"),
        ("NeverHeardOf", {"task_id": "A", "after_state": {}}, "A"),
        ("LockAcquired", {"after_state": {"resource": "A"}}, "A"),
        ("EscalationAnswerApplied", {"applied_to_task_id": "A"}, "A"),
        ("GoalEscalationRaised", {"owner_gate_task_id": "A"}, "A"),
        ("GoalEscalationRaised", {"after_state": {"dead_letter_task_id": "A"}}, "A"),
        ("DeadLetterEnqueued", {"entry": {"source_object_ref": "A"}}, "A"),
        ("DeadLetterEnqueued", {"entry": {"source_object_ref": "f", "source_object_type": "finding"}}, ""),
        ("PlanFreezed", {"frozen_task_ids": ["A", "B"], "plan_id": "plan-1"}, "AB"),
        ("RePlanTriggered", {"after_state": {"task_id": "A", "affected_tasks": ["A", "B"]}}, "AB"),
        ("PhaseStuckAlarmed", {"stuck_task_ids": ["A", "B"]}, "AB"),
        ("TaskDependencyEdgeAdded", {"from_task": "A", "to_task": "B"}, "AB"),
        ("TaskDependencyEdgeRemoved", {"before_state": {"source_task_id": "A", "target_task_id": "B"}}, "AB"),
        ("TransactionEnvelopeSubmitted", {"task_id": "session:s-1"}, ""),
        ("OrchestratorDispatched", {"decision_id": "orch-dispatch-1", "task_id": "unknown"}, ""),
    ],
)
def test_fields_that_name_tasks(ledger, kind, payload, tasks, wrapped):
    assert tasks_of(ledger, ledger.emit(kind, payload, wrapped=wrapped)) == list(tasks)


def test_a_subject_or_a_review_capsule_counts_only_for_a_known_task(ledger):
    subject = ledger.emit("NeverHeardOf", {}, subjects=[("task", "A"), ("task", "sess-1")])
    review = ledger.emit("CapsuleCompiled", {"scene_type": "review"}, task="A")
    assert tasks_of(ledger, subject) == tasks_of(ledger, review) == []
    ledger.rotate()
    execution = ledger.emit("CapsuleCompiled", {"scene_type": "execution"}, task="A")
    assert tasks_of(ledger, subject) == tasks_of(ledger, review) == tasks_of(ledger, execution) == ["A"]


CHAINS = [
    [("TransactionEnvelopeSubmitted", {}), ("CommitRejected", {"envelope_event_id": ...})],
    [("TransactionEnvelopeSubmitted", {}), ("DriftDetected", {"envelope_event_id": ...})],
    [("GoalSessionStarted", {"goal_session_id": "g"}), ("GoalSessionTerminated", {"goal_session_id": "g"})],
    [("MismatchDetected", {"mismatch_id": "m"}), ("MismatchResolutionDecided", {"mismatch_id": "m"})],
    [("AdvisorConsultRequested", {"consult_id": "c"}), ("AdvisorVerdictDelivered", {"consult_id": "c"})],
    [
        ("PatchProposed", {}),
        ("FindingCreated", {"related_patch_event_id": ..., "finding_id": "f"}),
        ("FixProposed", {"related_finding_id": "f", "fix_id": "x"}),
        ("FixCompleted", {"fix_id": "x"}),
        ("FindingResolved", {"finding_id": "f"}),
    ],
]


@pytest.mark.parametrize("apart", ["one file", "files", "archives"])
@pytest.mark.parametrize("chain", CHAINS, ids=lambda chain: chain[-1][0])
def test_joins_lead_to_the_task(ledger, chain, apart):
    ledger.rotate()
    (kind, fields), *rest = chain
    written = [ledger.emit(kind, {**fields, "task_id": "A"})]
    for kind, fields in rest:
        if apart != "one file":
            ledger.rotate()
        if apart == "archives":
            ledger.archive(ledger.segments.number - 1)
        first = written[0]["event_id"]
        written.append(ledger.emit(kind, {k: first if v is ... else v for k, v in fields.items()}))
    assert [tasks_of(ledger, record) for record in written] == [["A"]] * len(chain)
    with explorer.open(ledger.root, hot_only=True) as log:
        assert log.get(written[-1]["event_id"]).tasks == ([] if apart == "archives" else ["A"])


def test_a_planners_commit_goes_with_the_events_that_it_releases(ledger):
    assert tasks_of(ledger, ledger.create_task("A", "Plan")[-1]) == ["A"]


def test_a_wrapped_event_has_its_logical_type_and_a_plain_kind_means_nothing(ledger):
    ledger.dispatch("A", reason="ready")
    ledger.emit("NodeTouched", {"kind": "CommitRejected"})
    with explorer.open(ledger.root) as log:
        assert [(e.type, e.level, e.summary) for e in log.events()] == [
            ("OrchestratorDispatched", "info", "execution · ready"),
            ("NodeTouched", "info", ""),
        ]


def test_a_batch_shows_only_with_its_sentinel_and_an_abandoned_one_stalls_nothing(ledger):
    lost = ledger.prepare_commit("A", payloads.run_completed("A", "r1", "success"))
    envelope, event, sentinel = ledger.prepare_commit("B", payloads.run_completed("B", "r2", "success"))
    ledger.write(*lost[:2], envelope, event)
    append(ledger.active, b'{"event_id": "evt-raw", "event_type": "NodeTouched"}\n')
    with explorer.open(ledger.root) as log:
        assert ids(log.events()) == [*ids_of(lost[0], envelope), "evt-raw"]
        assert event["event_id"] not in log
        ledger.write(sentinel)
        assert log.refresh() == 2
        assert ids(log.events(task="B")) == ids_of(envelope, event, sentinel)
        assert ids(log.events("is:uncommitted")) == ids_of(lost[1])
        assert [task.status for task in log.tasks()] == ["unknown", "completed"]
    assert "1 uncommitted record" in evex("events", ledger.root).stderr


def test_a_last_file_with_nothing_committed_in_it(ledger):
    patch = ledger.commit("A", ("PatchProposed", {"task_id": "A"}))[1]
    ledger.rotate()
    finding = "FindingCreated", {"related_patch_event_id": patch["event_id"], "finding_id": "f"}
    ledger.write(ledger.prepare_commit("A", finding)[1])
    assert tasks_of(ledger, patch) == ["A"]


def test_repeated_ids_and_numbers_are_all_listed_and_the_last_wins(ledger):
    def decide(resolver):
        return ledger.emit(
            "ResolverDecisionMade", {"after_state": {"resolver_id": resolver, "input_hash": "h"}}
        )

    first, other = decide("r1"), decide("r2")
    ledger.rotate()
    ledger.seq = 0
    last = decide("r1")
    ledger.write(first | {"event_type": "Again", "sequence_number": 9})
    with explorer.open(ledger.root) as log:
        assert ids(log.events("input_hash:h")) == ids_of(other, last)
        assert ids(log.events("seq:0")) == ids_of(first, last)
        assert (len(log.events()), log.get(first["event_id"]).type) == (4, "Again")
        assert log.get("events.log:1").type == "ResolverDecisionMade"


def test_statuses_follow_a_tasks_life(ledger):
    def emit(kind, wrapped=False, **fields):
        ledger.emit(kind, {"after_state": {"task_id": "A", **fields}}, wrapped=wrapped)

    edge = payloads.edge_added("B", "A")[1]["after_state"]
    life = [
        (lambda: ledger.create_task("A", "修复\nmore", parent="P", gate=True), "blocked", "created"),
        (lambda: emit("TaskNodeOwnerGateCleared"), "created", "created"),
        (lambda: ledger.publish("A", "Another title"), "planned", "planned"),
        (lambda: ledger.depend("B", "A"), "blocked", "planned"),
        (lambda: ledger.emit("TaskDependencyEdgeRemoved", {"before_state": edge}), "planned", "planned"),
        (lambda: ledger.depend("B", "A"), "blocked", "planned"),
        (lambda: ledger.finish("B"), "planned", "planned"),
        (lambda: ledger.dispatch("A", role="review"), "planned", "planned"),
        (lambda: ledger.dispatch("A"), "running", "planned"),
        (lambda: emit("SilentDeathAlarmed", wrapped=True), "interrupted", "planned"),
        (lambda: emit("GoalSessionStarted", goal_session_id="g"), "running", "planned"),
        (lambda: ledger.emit("GoalSessionTerminated", {"goal_session_id": "g"}), "interrupted", "planned"),
        (lambda: ledger.finish("A", "aborted_for_replan"), "replanning", "in_progress"),
        (lambda: ledger.finish("A", "aborted_advisor_decision"), "escalated", "escalated"),
        (lambda: ledger.finish("A", "aborted_unrecoverable"), "failed", "failed"),
        (lambda: ledger.create_task("A", "Repeated"), "failed", "failed"),
        (lambda: emit("TaskNodeClosed", wrapped=True), "failed", "failed"),
        (lambda: emit("TaskNodeClosed", reason="retired"), "closed", "closed"),
        (lambda: ledger.finish("A"), "completed", "completed"),
    ]
    with explorer.open(ledger.root) as log:
        for step, status, native in life:
            step()
            log.refresh()
            task = log.task("A")
            assert (task.status, task.native_status, task.title, task.parent) == (status, native, "修复", "P")
