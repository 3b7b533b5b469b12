"""Small logs of each producer, built in code, and ways to read them back."""

import itertools
import json
from datetime import UTC, datetime, timedelta

import explorer
from explorer import formats
from explorer.formats.base import Head

SESSION = "5e551011-0000-4000-8000-000000000001"
THREAD = "019c0000-5000-7000-8000-000000000001"
START = datetime(2026, 3, 1, 9, tzinfo=UTC)


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records))
    return path


def detect(records, path="/logs/a.jsonl"):
    return formats.detect(Head(path, path.rpartition("/")[2], records, {}), None)


def tasks_in(path, **options):
    with explorer.open(path, **options) as log:
        return {task.id: task for task in log.tasks()}


def only_task(path, **options):
    (task,) = tasks_in(path, **options).values()
    return task


def column(path, name, query="", **options):
    with explorer.open(path, **options) as log:
        return [getattr(event, name) for event in log.events(query)]


def trace(path, task_id):
    """(role, line, text) of each step but the attempts."""
    with explorer.open(path) as log:
        return [(s.role, s.event.line, s.text) for s in log.why(task_id).steps if s.role != "attempt"]


def roles(path, task_id):
    return {(role, line) for role, line, _ in trace(path, task_id)}


def stamp(second):
    return (START + timedelta(seconds=second)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Claude:
    """Each method makes the conversation's next line."""

    def __init__(self, session=SESSION, agent=None):
        self.envelope = {"sessionId": session, "isSidechain": agent is not None}
        self.envelope |= {"agentId": agent} if agent else {}
        self.numbers, self.last = itertools.count(1), None

    def line(self, kind, **fields):
        number, parent = next(self.numbers), self.last
        self.last = f"{self.envelope.get('agentId', 'line')}-{number}"
        own = {"type": kind, "uuid": self.last, "parentUuid": parent, "timestamp": stamp(number)}
        return self.envelope | own | fields

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block, stop=None, reply=None, tokens=1, **fields):
        message = {"role": "assistant", "id": reply or f"msg-{self.last}", "content": [block]}
        message |= {"stop_reason": stop, "usage": {"output_tokens": tokens}}
        return self.line("assistant", message=message, **fields)

    def say(self, words, stop="end_turn", **fields):
        return self.assistant({"type": "text", "text": words}, stop, **fields)

    def call(self, call, command, **fields):
        block = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
        return self.assistant(block, **fields)

    def result(self, call, output, error=False):
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": error}])


def envelope(outer, payload, **fields):
    return {"timestamp": stamp(0), "type": outer, "payload": payload, **fields}


def meta(thread=THREAD, **fields):
    return envelope("session_meta", {"id": thread, "cwd": "/repo", **fields})


def event(kind, **fields):
    return envelope("event_msg", {"type": kind, **fields})


def item(kind, **fields):
    return envelope("response_item", {"type": kind, **fields})


def message(role, words):
    kind = "output_text" if role == "assistant" else "input_text"
    return item("message", role=role, content=[{"type": kind, "text": words}])


def call(call_id, name="exec_command", **arguments):
    return item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def output(call_id, words):
    return item("function_call_output", call_id=call_id, output=words)


def completed(kind, **fields):
    return event("item_completed", item={"type": kind, **fields})


def usage(total, last=None):
    counts = {"total_token_usage": {"output_tokens": total}, "last_token_usage": {"output_tokens": last}}
    return event("token_count", info=counts)


def claude_story():
    c = Claude()
    return [
        {"type": "file-history-snapshot", "messageId": "line-1", "snapshot": {}},
        c.user("Make the tests pass"),
        c.assistant({"type": "thinking", "thinking": "Run them first"}, reply="m1", tokens=3),
        c.call("t1", "pytest -x tests/test_upload.py", reply="m1", tokens=40),
        c.result("t1", "Exit code 1\nAssertionError: 413 != 200", error=True),
        c.line("progress", data={"type": "hook_progress"}),
        c.call("t2", "pytest -x tests/test_upload.py", tokens=10),
        c.result("t2", "1 passed"),
        c.say("The tests pass", tokens=5),
        c.line("system", subtype="turn_duration", durationMs=9000),
        {"type": "summary", "summary": "Upload tests", "leafUuid": "line-8"},
    ]


def codex_story():
    return [
        meta(),
        message("user", "<environment_context>\n<cwd>/repo</cwd>\n</environment_context>"),
        event("task_started", turn_id="turn-1"),
        message("user", "Make the build pass"),
        event("user_message", message="Make the build pass"),
        call("c1", cmd="make all"),
        usage(20),
        output("c1", "Process running with session ID 77\nOutput:\ncompiling"),
        call("c2", "write_stdin", session_id=77, chars=""),
        event(
            "exec_command_end",
            call_id="c1",
            process_id="77",
            command=["bash", "-lc", "make all"],
            exit_code=2,
            aggregated_output="main.c:3: error",
        ),
        output("c2", "Process exited with code 2\nOutput:\nmain.c:3: error"),
        usage(20),
        call("c3", cmd="make all"),
        output("c3", "Process exited with code 0\nOutput:\nbuilt"),
        event("agent_message", message="It builds"),
        message("assistant", "It builds"),
        usage(50),
        event("task_complete", turn_id="turn-1"),
    ]


def proposal_story():
    steps = [
        ("proposal", "P-1", None, {"metadata": {"purpose": "add a check"}}),
        ("proposed_record", "P-1", None, {"type": "check.added"}),
        ("proposal", "P-2", None, {"metadata": {"purpose": "drop a check"}}),
        ("proposed_record", "P-2", None, {"type": "check.dropped"}),
        ("decision", "P-2", "rejected", {"metadata": {"review": "no evidence"}}),
        ("decision", "P-1", "accepted", {}),
    ]
    return [
        {"format": "flowness-ledger-core/v0", "kind": kind, "proposal_id": proposal, "outcome": outcome}
        | {"payload": payload, "record_id": f"r{number}", "sequence": number, "occurred_at": stamp(number)}
        for number, (kind, proposal, outcome, payload) in enumerate(steps, 1)
    ]


def jury_story():
    steps = [
        ("run_started", {}),
        ("candidate_sealed", {"round": 1}),
        ("judge_completed", {"round": 1, "verdict": "fail"}),
        ("jury_decided", {"round": 1, "decision": "blocked"}),
        ("candidate_sealed", {"round": 2}),
        ("jury_decided", {"round": 2, "decision": "accepted"}),
        ("run_completed", {"state": "accepted_after_targeted_rework"}),
    ]
    return [
        {"actor": "controller", "at": stamp(number), "event_hash": f"h{number}", "event_type": kind}
        | {"payload": payload, "sequence": number}
        for number, (kind, payload) in enumerate(steps, 1)
    ]


def application_story():
    return [
        {"time": stamp(0), "level": "info", "msg": "started", "task_id": "job-1", "log": {"logger": "app"}},
        {"time": stamp(1), "level": 50, "msg": "upload failed", "task_id": "job-1", "err": {"stack": "at f"}},
    ]


STORIES = {
    "claude-code": claude_story,
    "codex": codex_story,
    "ledger-core": proposal_story,
    "open-alpha": jury_story,
    "generic": application_story,
}
