"""A slow, plain reader of Flowness ledgers that shares no code with the index."""

import gzip
import json
from datetime import datetime
from types import SimpleNamespace

import zstandard

SENTINELS = ("CommitAccepted", "CommitRejected")
OUTCOMES = {"success": "completed", "aborted_external": "failed", "aborted_for_replan": "replanning"}


def lines_of(path, root):
    """A file's lines, each with its record or None, and whether it is committed."""
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    elif path.suffix == ".zst":
        data = zstandard.decompress(data)
    found, waiting = [], {}
    for number, raw in enumerate(data.split(b"\n"), 1):
        try:
            record = json.loads(raw.decode(errors="replace"))
        except ValueError:
            continue
        if not isinstance(record, dict):
            continue
        line = SimpleNamespace(
            raw=raw, record=record, id=record["event_id"], file=str(path.relative_to(root)), line=number
        )
        line.committed, line.archived = True, "archive" in path.name
        if batch := record.get("batch_id"):
            if record["event_type"] in SENTINELS:
                for held in waiting.pop(batch, ()):
                    held.committed = True
            else:
                line.committed = False
                waiting.setdefault(batch, []).append(line)
        found.append(line)
    return found


def all_lines(root, hot_only=False):
    hot = {int(path.name[7:13]): path for path in root.glob("events/hot/events-*.jsonl")}
    cold = {} if hot_only else {int(path.name[8:14]): path for path in root.glob("events/cold/archive-*")}
    lines = lines_of(root / "events.log", root)
    for number in sorted(hot.keys() | cold.keys()):
        copies = lines_of(hot[number], root) if number in hot else []
        for line in lines_of(cold[number], root) if number in cold else ():
            twin = next((one for one in copies if (one.id, one.committed) == (line.id, line.committed)), None)
            if twin:
                copies.remove(twin)
            lines.append(twin or line)
        lines += copies
    return lines


def read_events(root, hot_only=False):
    """The committed events in order, each with its logical type, its fields and the tasks that it names."""
    lines, envelopes, batches = all_lines(root, hot_only), {}, {}
    for line in lines:
        record = line.record
        line.type, payload = record["event_type"], record.get("payload", {})
        if "stub_original_payload" in payload:
            line.type, payload = payload["kind"], payload["stub_original_payload"]
        line.fields = fields = payload.get("after_state") or payload
        named = (fields.get(name) for name in ("task_id", "source_task_id", "target_task_id"))
        line.tasks = {name for name in named if name and not name.startswith("session:")}
        batch = line.file, record.get("batch_id")
        if line.type == "TransactionEnvelopeSubmitted":
            envelopes[line.id] = line.tasks
        elif line.type in SENTINELS:
            line.tasks = envelopes.get(fields["envelope_event_id"], set()) | batches.pop(batch, set())
        elif batch[1]:
            batches[batch] = batches.get(batch, set()) | line.tasks
    return [line for line in lines if line.committed]


def task_rows(events):
    """(title, status, events, errors, first, last) by task, for the steps that `LedgerWriter` takes."""
    tasks = {}
    for event in events:
        kind, fields = event.type, event.fields
        failed = kind == "CommitRejected" or fields.get("outcome") == "aborted_external"
        for name in event.tasks:
            blank = {"title": "", "status": "unknown", "created": False, "running": False, "errors": 0}
            task = tasks.setdefault(name, SimpleNamespace(**blank, times=[], needs=set()))
            task.times.append(datetime.fromisoformat(event.record["timestamp"]))
            task.errors += failed
            if kind == "TaskNodeCreated" and not task.created:
                task.created, task.title, task.status = True, fields["description"], "created"
            elif kind == "TaskPackagePublished":
                task.status, task.running = "planned", False
            elif kind == "TaskRunCompleted":
                task.status, task.running = OUTCOMES[fields["outcome"]], False
            elif kind == "OrchestratorDispatched" and task.status != "completed":
                task.running = True
            elif kind == "TaskDependencyEdgeAdded" and name == fields["target_task_id"]:
                task.needs.add(fields["source_task_id"])

    def status(task):
        if task.running:
            return "running"
        waits = any(tasks[other].status != "completed" for other in task.needs)
        return "blocked" if waits and task.status in ("created", "planned") else task.status

    return {
        name: (task.title, status(task), len(task.times), task.errors, min(task.times), max(task.times))
        for name, task in tasks.items()
    }
