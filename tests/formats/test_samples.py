"""Agreement with files that the real producers wrote."""

import json

import explorer
from explorer import formats
from explorer.formats.record import read_record
from tests.formats.transcripts import column, detect, tasks_in


def expectations(folder):
    return json.loads((folder / "expected.json").read_text())


def records_in(path):
    return [record for line in path.read_bytes().split(b"\n") if (record := read_record(line))]


def test_each_agent_log_has_the_expected_events_tasks_failures_and_tokens(samples):
    for name, expected in expectations(samples / "agents").items():
        path = samples / "agents" / name
        assert detect(records_in(path)[:10])[0] == expected["format"], name
        with explorer.open(path) as log:
            events, tasks = list(log.events("")), [task for task in log.tasks() if task.events]
            assert len(events) == sum(task.events for task in tasks) == expected["json_lines"], name
            assert [e.line for e in events if e.level == "error"] == expected["failure_lines"], name
            assert [e.line for e in events if e.type == "interrupted"] == expected["interrupted_lines"], name
            assert [e.line for e in log.events("is:damaged")] == expected["non_json_lines"], name
            traced = {s.event.line for t in tasks for s in log.why(t.id).steps if s.role == "failure"}
            assert traced >= set(expected["failure_lines"]), name
        assert sum(task.errors for task in tasks) == expected["distinct_failures"], name
        ids = expected.get("agent_ids") or expected["session_ids"] or [path.name]
        assert {task.id for task in tasks} == set(ids[:1] if expected["format"] == "codex" else ids), name
        if expected["format"] == "claude-code":
            tokens = sum(task.output_tokens or 0 for task in tasks)
            assert tokens == expected["output_tokens_deduplicated"], name


def test_real_subagents_are_titled_children(samples):
    tasks = tasks_in(samples / "agents/claude-code/projects").values()
    assert all(task.title for task in tasks)
    assert [task.parent for task in tasks if task.parent] == ["ef958aa1-0e93-49f0-bb71-150f63befcd1"] * 6


def test_the_demos_logs(samples):
    folder = samples / "flowness-demos"
    expected = expectations(folder)
    run, ledger = folder / "open-alpha/events.jsonl", folder / "ledger-core/ledger.jsonl"
    rows = zip(*(column(run, name) for name in ("seq", "type", "actor")), strict=True)
    assert list(map(list, rows)) == expected["open-alpha"]["events"]
    committed = [record["record_id"] for record in expected["ledger-core"]["committed"]]
    assert column(ledger, "id", "type:proposed_record") == committed
    for path in (run, ledger):
        records = records_in(path)
        name, context = detect(records)
        reader = formats.named(name)(context)
        assert all(map(reader.seal_holds, records))
        assert not reader.seal_holds(records[0] | {"sequence": 99})
