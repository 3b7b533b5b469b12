import json

import pytest

import explorer
from explorer.demo import story
from explorer.tasks import report
from explorer.text import json_line
from tests.formats.transcripts import SESSION, Claude, write


def why(path, task="T-1", **options):
    with explorer.open(path, **options) as log:
        return log.why(task)


def outline(trace):
    return [(step.role, step.type) for step in trace.steps if step.role != "attempt"]


def mismatch(ledger, words):
    return ledger.emit("MismatchDetected", {"after_state": {"task_id": "T-1", "mismatch_summary": words}})


def abort(ledger, task="T-1", **options):
    return ledger.emit(
        "TaskRunCompleted", {"after_state": {"task_id": task, "outcome": "failure"}}, **options
    )


def fail(ledger, error, **options):
    return ledger.emit("RunFailed", {"error": error}, task="T-1", **options)


def test_the_sample(samples):
    trace = why(samples / "flowness", "T-UP-02")
    assert outline(trace) == [
        ("cause", "MismatchDetected"),
        ("failure", "TaskRunCompleted"),
        ("cause", "TransactionEnvelopeSubmitted"),
        ("failure", "CommitRejected"),
        ("recovery", "TaskRunCompleted"),
    ]
    assert report.headline(trace) == "completed · 2 attempts · 2 failures · all recovered"


def test_the_demo_story(tmp_path):
    story.write_story(root := tmp_path / ".towow")
    failed = why(root, story.FAILED_TASK)
    assert [s.outcome for s in failed.attempts] == [
        "aborted_external",
        "session died",
        "aborted_unrecoverable",
    ]
    assert failed.first_unrecovered.type == "CommitRejected"
    assert "cannot lock the orders table" in failed.failures[-2].words

    whole, hot = (why(root, story.RECOVERED_TASK, hot_only=hot_only) for hot_only in (False, True))
    assert [(len(trace.failures), trace.unread_archives) for trace in (whole, hot)] == [(2, 0), (1, 2)]
    assert whole.failures[0].event.archived
    assert ["**Partial:** 2 archives" in "".join(report.markdown(t)) for t in (whole, hot)] == [False, True]


def test_only_failures_before_a_success_are_recovered(ledger):
    for outcome in ("aborted_external", "success", "aborted_unrecoverable"):
        ledger.dispatch("T-1")
        ledger.emit("GoalSessionStarted", {"task_id": "T-1", "spawned_role": "execution"}, wrapped=True)
        ledger.finish("T-1", outcome)
    ledger.dispatch("T-1", role="review")
    trace = why(ledger.root)
    assert [(step.attempt, bool(step.recovered_by)) for step in trace.failures] == [(1, True), (3, False)]
    assert trace.first_unrecovered is trace.failures[1]
    assert report.headline(trace) == "failed · 3 attempts · 2 failures · 1 never recovered"


@pytest.mark.parametrize("is_recorded", [False, True])
def test_a_recorded_cause_is_told_from_an_inferred_one(ledger, is_recorded):
    first, _ = mismatch(ledger, "disk full"), mismatch(ledger, "slow mirror")
    abort(ledger, causation=first["event_id"] if is_recorded else None)
    *causes, failure = why(ledger.root).steps
    assert [cause.inferred for cause in causes] == [not is_recorded, True]
    assert failure.words == ("failure: disk full" if is_recorded else "failure: slow mirror")
    assert report.remarks(failure, None) == ([] if is_recorded else ["reason inferred"])


def test_a_death_is_the_reason_for_the_abort_that_follows(ledger):
    ledger.dispatch("T-1")
    ledger.emit("SilentDeathAlarmed", {"task_id": "T-1", "alarm": "out of memory"}, wrapped=True)
    abort(ledger)
    assert why(ledger.root).failures[-1].words == "failure: out of memory"


def test_no_reason_is_taken_from_an_earlier_attempt_or_a_resolved_finding(ledger):
    ledger.dispatch("T-1")
    mismatch(ledger, "old trouble")
    ledger.dispatch("T-1")
    ledger.emit("FindingCreated", {"finding_id": "f", "severity": "major"}, task="T-1")
    ledger.emit("FindingResolved", {"finding_id": "f"})
    abort(ledger)
    trace = why(ledger.root)
    assert trace.first_unrecovered.words == "failure"
    assert trace.attempts[0].outcome == "no end recorded"


def test_an_interruption_that_is_no_failure_has_a_cause(ledger):
    ledger.dispatch("T-1")
    ledger.emit("ExecClaimReaped", {"task_id": "T-1", "reason": "its holder is gone"})
    assert [(step.role, step.words) for step in why(ledger.root).steps[1:]] == [
        ("cause", "its holder is gone")
    ]


def test_repeats_are_counted_on_the_first(ledger):
    for reason in ("write_conflict", "write_conflict", "audit_failed", "write_conflict"):
        ledger.commit("T-1", reject=reason)
    trace = why(ledger.root)
    shown = report.shown_steps(trace)
    assert [(s.words, s.count) for s in shown[1::2]] == [("write_conflict", 3), ("audit_failed", 1)]
    assert [step.role for step in shown] == ["cause", "failure"] * 2
    assert len(trace.failures) == 4


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_cause_in_another_task_is_not_this_tasks_failure(ledger, is_archived):
    ledger.rotate()
    other = abort(ledger, "T-2")
    if is_archived:
        ledger.rotate()
        ledger.archive(1)
    fail(ledger, "its input is missing", causation=other["event_id"])
    trace = why(ledger.root)
    assert outline(trace) == [("cause", "TaskRunCompleted"), ("failure", "RunFailed")]
    assert not trace.steps[0].inferred


def test_links_that_loop_or_dangle_end(ledger):
    records = [ledger.record("RunFailed", {"error": str(n)}, task="T-1") for n in range(30)]
    ids = [record["event_id"] for record in records]
    for record, cause in zip(
        records, [ids[1], ids[0], ids[2], *(f"evt-gone-{n}" for n in range(27))], strict=True
    ):
        record["provenance"]["causation_event_id"] = cause
    ledger.write(*records)
    assert outline(why(ledger.root)) == [("failure", "RunFailed")] * 30


def test_a_blocked_task_names_what_still_holds_it(ledger):
    for task in ("T-1", "T-2", "T-3"):
        ledger.create_task(task, "Work", gate=task == "T-1")
    ledger.depend("T-2", "T-1")
    ledger.depend("T-3", "T-1")
    ledger.finish("T-2")
    assert [(step.type, step.words) for step in why(ledger.root).steps] == [
        ("TaskNodeCreated", "blocked: waits for its owner gate"),
        ("TaskDependencyEdgeAdded", "blocked: waits for T-3 (data_dependency)"),
    ]
    assert why(ledger.root, "T-2").steps == []
    assert why(ledger.root, "T-4") is None


def test_a_transcript_keeps_the_failure_whole_and_the_rest_brief(tmp_path):
    chat, long = Claude(), "\n".join(map(str, range(40)))
    lines = [chat.user(f"Run the tests\n{long}"), chat.call("a", "make test")]
    lines += [chat.result("a", f"Exit code 2\n{long}", error=True), chat.call("b", "make test")]
    lines += [chat.result("b", long), chat.call("c", "sleep 9999")]
    write(tmp_path / "chat.jsonl", lines)
    attempt, call, failure, recovery, pending = report.shown_steps(why(tmp_path, SESSION))
    assert attempt.words == "Run the tests\n0\n1\n2\n3\n… 36 more lines"
    assert call.words == "Bash: make test"
    assert failure.words.endswith(long)
    assert failure.recovered_by is recovery
    assert len(report.lines_of(recovery)) == 6
    assert pending.never_returned


def test_log_text_is_inert_in_markdown_and_valid_in_json(ledger):
    ledger.create_task("T-1", "a `b` <img>")
    fail(ledger, "```\n# not a heading\x1b[2J\r\nend")
    record = ledger.record("AdvisorVerdictDelivered", {"decision": "\x00"}, task="T-1")
    ledger.segments.append(ledger.line(record).replace(b"\\u0000", b"\\ud83d"), 1)
    abort(ledger)
    with explorer.open(ledger.root) as log:
        trace = log.why("T-1")
        assert [json.loads(json_line(step.as_json()))["text"] for step in trace.steps][
            -1
        ] == r"failure: \ud83d"
        text = "".join(report.markdown(trace))
    assert "\n`` a `b` <img> ``\n" in text
    assert "\n````\n```\n# not a heading␛[2J\nend\n````\n" in text
