import json

import pytest
import zstandard

from tests.formats.transcripts import (
    THREAD,
    call,
    codex_story,
    column,
    completed,
    event,
    item,
    message,
    meta,
    only_task,
    output,
    roles,
    stamp,
    tasks_in,
    trace,
    usage,
    write,
)

PARENT = "019c0000-1000-7000-8000-000000000009"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sessions/2026/03/01" / f"rollout-2026-03-01T10-00-00-{THREAD}.jsonl"


def test_a_thread_counts_its_failure_and_tokens_once(path):
    task = only_task(write(path, codex_story()))
    assert (task.id, task.title, task.status) == (THREAD, "Make the build pass", "completed")
    assert (task.events, task.errors, task.output_tokens) == (18, 1, 50)


def test_what_is_said_twice_is_shown_once(path):
    write(path, codex_story())
    assert column(path, "summary", "-level:debug type:prompt") == ["Make the build pass"]
    assert column(path, "summary", "-level:debug type:reply") == ["It builds"]


def test_why_gives_the_prompt_command_exit_code_and_recovery(path):
    steps = {(role, line): text for role, line, text in trace(write(path, codex_story()), THREAD)}
    assert [line for role, line in steps if role == "failure"] == [10]
    assert "make all → exit code 2:\nmain.c:3: error" in steps["failure", 10]
    assert {("cause", 4), ("cause", 6), ("recovery", 14)} <= steps.keys()


def test_a_failure_seen_only_by_a_poll_leads_back_to_its_command(path):
    write(path, [line for line in codex_story() if line["payload"].get("type") != "exec_command_end"])
    assert {("failure", 10), ("cause", 6), ("recovery", 13)} <= roles(path, THREAD)


def test_why_shows_a_call_that_never_returned(path):
    write(path, [meta(), event("task_started"), call("c1", cmd="./deploy")])
    assert any(line == 3 and "./deploy" in text for _, line, text in trace(path, THREAD))


SCRIPT = item("custom_tool_call", call_id="s1", name="exec", input="await tools.exec_command({})")
SCRIPT_FAILED = item("custom_tool_call_output", call_id="s1", output="Script failed\nOutput:\n")


@pytest.mark.parametrize(
    ("lines", "errors"),
    [
        ([output("c", json.dumps({"output": "no", "metadata": {"exit_code": 1}}))], 1),
        ([output("c", json.dumps({"output": "Exit code: 1", "metadata": {"exit_code": 0}}))], 0),
        ([output("c", "Exit code: 127\nWall time: 0 seconds\nOutput:\nnot found")], 1),
        ([output("c", "Exit code: 0\nOutput:\nProcess exited with code 1")], 0),
        ([output("c", [{"type": "input_text", "text": "Process exited with code -1\nOutput:\n"}])], 1),
        ([output("c", "apply_patch verification failed: no such line")], 1),
        ([output("c", "write_stdin failed: no such process")], 1),
        ([event("patch_apply_end", call_id="c", success=False)], 1),
        ([event("mcp_tool_call_end", call_id="c", result={"Err": "timed out"})], 1),
        ([event("mcp_tool_call_end", call_id="c", result={"Ok": {"isError": True}})], 1),
        ([event("mcp_tool_call_end", call_id="c", result={"Ok": {"isError": False}})], 0),
        ([event("exec_command_end", call_id="c", exit_code=1), output("c", "Exit code: 1\nOutput:\n")], 1),
        ([output("c", "Exit code: 1\nOutput:\n"), event("exec_command_end", call_id="c", exit_code=1)], 1),
        ([output("c", "Exit code: 1\nOutput:\n"), output("d", "Exit code: 1\nOutput:\n")], 2),
        ([SCRIPT, completed("CommandExecution", id="e1", exit_code=1), SCRIPT_FAILED], 1),
        (
            [
                SCRIPT,
                completed("CommandExecution", id="e1", exit_code=1),
                completed("FileChange", id="e2", status="failed"),
                SCRIPT_FAILED,
            ],
            2,
        ),
        ([SCRIPT, SCRIPT_FAILED], 1),
        ([event("error", message="quota"), event("task_complete", error={"message": "Out of quota"})], 1),
    ],
)
def test_each_failure_counts_once(path, lines, errors):
    assert only_task(write(path, [meta(), *lines])).errors == errors


@pytest.mark.parametrize("spelled", [float, str])
def test_numbers_may_be_respelled(path, spelled):
    task = only_task(
        write(path, [meta(), event("exec_command_end", exit_code=spelled(2)), usage(spelled(7))])
    )
    assert (task.errors, task.output_tokens) == (1, 7)


BEGIN, REPLY = event("task_started"), event("agent_message", message="Done")


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        ([BEGIN], "running"),
        ([BEGIN, REPLY, usage(5)], "running"),
        ([BEGIN, REPLY, event("task_complete")], "completed"),
        ([BEGIN, event("task_complete"), BEGIN], "running"),
        ([BEGIN, event("turn_aborted", reason="interrupted")], "interrupted"),
        ([BEGIN, event("task_complete", error={"message": "quota"})], "failed"),
        ([BEGIN, event("error", message="quota"), usage(5), event("task_complete")], "failed"),
        ([BEGIN, event("error", message="reconnecting"), REPLY, event("task_complete")], "completed"),
        ([REPLY], "unknown"),
        ([REPLY, usage(5)], "completed"),
        ([REPLY, call("c", cmd="ls"), usage(5)], "running"),
    ],
)
def test_status_is_that_of_the_last_turn(path, lines, status):
    assert only_task(write(path, [meta(), event("user_message", message="Go"), *lines])).status == status


def test_the_threads_name_outranks_the_index_which_outranks_the_prompt(path, tmp_path):
    write(path, codex_story())
    write(tmp_path / "history.jsonl", [{"session_id": "other", "ts": 1, "text": "hello"}])
    write(tmp_path / "session_index.jsonl", [{"id": THREAD, "thread_name": name} for name in ("Old", "New")])
    assert only_task(tmp_path).title == "New"
    write(path, [*codex_story(), event("thread_name_updated", thread_name="Renamed")])
    assert only_task(tmp_path).title == "Renamed"


def history(turn, prompt, total, last):
    failure = output(turn, "Exit code: 1\nOutput:\n")
    return [
        event("task_started", turn_id=turn),
        event("user_message", message=prompt),
        failure,
        usage(total, last),
    ]


@pytest.mark.parametrize("numbered", [True, False])
def test_a_child_does_not_count_the_history_that_it_copied(path, numbered):
    header = meta(source={"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}})
    lines = [
        header,
        meta(PARENT),
        *history("019c0000-2000-7000-8000-00000000000a", "The parent's job", 900, 900),
        *history("019c0000-6000-7000-8000-00000000000b", "The child's job", 930, 30),
    ]
    if numbered:
        header["payload"]["subagent_history_start_ordinal"] = 6
        lines = [line | {"ordinal": ordinal} for ordinal, line in enumerate(lines)]
    child = tasks_in(write(path, lines))[THREAD]
    assert (child.parent, child.title, child.errors, child.output_tokens) == (
        PARENT,
        "The child's job",
        1,
        30,
    )


def test_a_reverted_threads_second_file_adds_only_its_own_tokens(path):
    write(path, [meta(), usage(100, 100)])
    write(path.with_name(f"{path.stem}_{PARENT}.jsonl"), [meta(), usage(120, 20)])
    assert only_task(path.parent).output_tokens == 120


def test_a_compressed_rollout_is_archived_until_it_is_unpacked(path):
    plain = write(path, codex_story()).read_bytes()
    path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(plain))
    path.unlink()
    assert column(path.parent, "archived") == [True] * 18
    assert only_task(path.parent).errors == 1
    path.write_bytes(plain)
    assert column(path.parent, "archived") == [False] * 18
    assert only_task(path.parent).output_tokens == 50


def test_rollouts_from_before_envelopes(tmp_path):
    failure = output("c", json.dumps({"output": "no rule", "metadata": {"exit_code": 2}}))
    items = [message("user", "Build it"), call("c", "shell", command=["bash", "-lc", "make"]), failure]
    header = [{"id": THREAD, "timestamp": stamp(0)}, {"record_type": "state"}]
    path = write(tmp_path / "old.jsonl", header + [line["payload"] for line in items])
    task = only_task(path)
    assert (task.id, task.title, task.errors) == (THREAD, "Build it", 1)
    assert column(path, "summary", "call:c") == ["shell: make", "exit code 2: no rule"]


def test_the_output_of_codex_exec(tmp_path):
    run = {"id": "item_1", "type": "command_execution", "command": "make"}
    lines = [
        {"type": "thread.started", "thread_id": THREAD},
        {"type": "turn.started"},
        {"type": "item.started", "item": run | {"exit_code": None}},
        {"type": "item.completed", "item": run | {"exit_code": 2, "status": "failed"}},
        {"type": "turn.completed", "usage": {"output_tokens": 12}},
        {"type": "thread.started", "thread_id": PARENT},
        {"type": "error", "message": "quota"},
        {"type": "turn.failed", "error": {"message": "quota"}},
    ]
    tasks = tasks_in(write(tmp_path / "exec.jsonl", lines))
    assert (tasks[THREAD].status, tasks[THREAD].errors, tasks[THREAD].output_tokens) == ("completed", 1, 12)
    assert (tasks[PARENT].status, tasks[PARENT].errors) == ("failed", 1)
