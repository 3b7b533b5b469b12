import explorer
from explorer.query.related import links_of
from tests.formats.transcripts import Claude, write


def reached(log, event, label):
    """The ids at the end of an event's links of one kind."""
    links = [link for link in links_of(event, {task.id for task in log.tasks()}) if link.label == label]
    found = [event.id for link in links if link.query for event in log.events(link.query)]
    return found + [link.event or link.task for link in links if not link.query]


def test_effects_are_the_inverse_of_cause(ledger):
    envelope, patch, sentinel = (record["event_id"] for record in ledger.finish("T-1"))
    ledger.emit("Noted", {}, causation=envelope)
    ledger.emit("Noted", {"trigger_event_id": patch}, wrapped=True)
    ledger.emit("Noted", {"trigger_event_id": patch}, causation=sentinel)
    ledger.emit("Noted", {"note": envelope})
    with explorer.open(ledger.root) as log:
        events = list(log.events())
        causes = {(cause, event.id) for event in events for cause in reached(log, event, "cause")}
        assert causes == {(event.id, effect) for event in events for effect in reached(log, event, "effects")}
        assert len(causes) == 4
        assert (envelope, sentinel) in causes
        assert len(reached(log, log.get(envelope), "mentioned by")) == 3


def test_shared_keys_and_ids_in_the_body(ledger):
    _, old, sentinel = (record["event_id"] for record in ledger.finish("T-1"))
    ledger.create_task("T-2", "Other")
    note = {"note": f"见{sentinel}和T-2的结果, in logs/T-1."}
    new = ledger.emit("Noted", note, supersedes=old, run="a run", correlation="c:1")["event_id"]
    with explorer.open(ledger.root) as log:
        assert reached(log, log.get(old), "batch") == [old, sentinel]
        assert reached(log, log.get(old), "superseded by") == [new]
        event = log.get(new)
        assert reached(log, event, "supersedes") == [old]
        assert reached(log, event, "run") == reached(log, event, "correlation") == [new]
        assert reached(log, event, "event") == [sentinel]
        assert reached(log, event, "task") == ["T-2", "T-1"]


def test_a_tool_result_leads_to_its_call(tmp_path):
    chat = Claude()
    write(tmp_path / "chat.jsonl", [chat.user("Go"), chat.call("c1", "make"), chat.result("c1", "done")])
    with explorer.open(tmp_path) as log:
        _, call, result = log.events()
        assert reached(log, result, "call") == [call.id, result.id]
        assert reached(log, call, "effects") == [result.id]
