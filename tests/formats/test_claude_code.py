import pytest

from tests.formats.transcripts import (
    SESSION,
    Claude,
    claude_story,
    column,
    only_task,
    roles,
    tasks_in,
    trace,
    write,
)

AGENT = "a0123456789abcdef"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "project" / f"{SESSION}.jsonl"


def test_a_session_with_an_error_can_still_complete(path):
    task = only_task(write(path, claude_story()))
    assert (task.id, task.title, task.status) == (SESSION, "Upload tests", "completed")
    assert (task.events, task.errors, task.output_tokens) == (11, 1, 55)


def test_it_reads_as_a_transcript_once_bookkeeping_is_folded(path):
    assert column(write(path, claude_story()), "summary", "-level:debug") == [
        "Make the tests pass",
        "Bash: pytest -x tests/test_upload.py",
        "Exit code 1 AssertionError: 413 != 200",
        "Bash: pytest -x tests/test_upload.py",
        "1 passed",
        "The tests pass",
    ]


def test_a_result_is_found_with_its_call(path):
    assert column(write(path, claude_story()), "line", "call:t1") == [4, 5]


def test_why_gives_the_prompt_command_output_and_recovery(path):
    steps = {(role, line): text for role, line, text in trace(write(path, claude_story()), SESSION)}
    assert "Make the tests pass" in steps["cause", 2]
    assert "pytest -x tests/test_upload.py" in steps["cause", 4]
    assert "Exit code 1\nAssertionError" in steps["failure", 5]
    assert ("recovery", 8) in steps


def test_why_shows_a_call_that_never_returned(path):
    c = Claude()
    write(path, [c.user("Deploy"), c.call("t1", "ls"), c.call("t2", "./deploy"), c.result("t1", "a")])
    lines = {line for _, line in roles(path, SESSION)}
    assert 3 in lines
    assert 2 not in lines


def test_calls_that_share_a_line_are_told_apart(path):
    c = Claude()
    prompt, calls, second = c.user("Check"), c.call("t1", "make lint"), Claude().call("t2", "make test")
    calls["message"]["content"] += second["message"]["content"]
    write(path, [prompt, calls, c.result("t1", "clean"), c.result("t2", "Exit code 2", error=True)])
    assert any(role == "cause" and "make test" in text for role, _, text in trace(path, SESSION))


def api_error(c, attempt):
    return c.line("system", subtype="api_error", error={"status": 529}, retryAttempt=attempt, maxRetries=3)


def turn_over(c):
    return c.line("system", subtype="turn_duration", durationMs=5)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (lambda c: [], "running"),
        (lambda c: [c.call("t1", "sleep 99")], "running"),
        (lambda c: [c.call("t1", "rm x"), c.result("t1", "Permission denied", error=True)], "running"),
        (lambda c: [c.say("Done")], "completed"),
        (lambda c: [c.say("Done"), c.user("And the docs")], "running"),
        (lambda c: [c.say("Done"), c.user("<command-name>/exit</command-name>")], "completed"),
        (lambda c: [c.say("Perhaps done", stop=None)], "unknown"),
        (lambda c: [c.say("Done", stop=None), turn_over(c)], "completed"),
        (lambda c: [c.say("Done", stop=None), c.line("system", subtype="stop_hook_summary")], "completed"),
        (lambda c: [c.user("[Request interrupted by user for tool use]"), turn_over(c)], "interrupted"),
        (lambda c: [c.say("Usage limit reached", isApiErrorMessage=True), turn_over(c)], "failed"),
        (lambda c: [api_error(c, 1)], "running"),
        (lambda c: [api_error(c, 3)], "failed"),
        (lambda c: [api_error(c, 3), c.user("Again"), c.say("Done")], "completed"),
    ],
)
def test_status_is_that_of_the_last_turn(path, ending, status):
    c = Claude()
    assert only_task(write(path, [c.user("Go"), *ending(c)])).status == status


def titled(kind, field, words):
    return {"type": kind, field: words, "sessionId": SESSION}


@pytest.mark.parametrize(
    ("more", "title"),
    [
        ([], "Fix the upload"),
        ([{"type": "summary", "summary": "Of another session", "leafUuid": "elsewhere"}], "Fix the upload"),
        ([{"type": "summary", "summary": "Summed up", "leafUuid": "line-4"}], "Summed up"),
        ([titled("ai-title", "aiTitle", "First"), titled("ai-title", "aiTitle", "Second")], "Second"),
        ([titled("custom-title", "customTitle", "Mine"), titled("ai-title", "aiTitle", "Made")], "Mine"),
    ],
)
@pytest.mark.parametrize("at_start", [True, False])
def test_the_best_title_wins(path, more, title, at_start):
    c = Claude()
    lines = [
        c.user("Caveat: local commands follow", isMeta=True),
        c.user("<command-name>/clear</command-name>"),
        c.user("Continued from before", isCompactSummary=True),
        c.user([{"type": "text", "text": words} for words in ("<ide_selection>x", "Fix the upload")]),
        c.user("And then the download"),
    ]
    assert only_task(write(path, more + lines if at_start else lines + more)).title == title


def test_a_file_may_hold_only_a_summary(path):
    task = only_task(write(path, [{"type": "summary", "summary": "Old work", "leafUuid": "x"}]))
    assert (task.id, task.title) == (SESSION, "Old work")


def test_a_subagent_is_a_child_titled_by_its_sidecar(path):
    write(path, claude_story())
    folder, c = path.with_suffix("") / "subagents", Claude(agent=AGENT)
    write(folder / f"agent-{AGENT}.jsonl", [c.user("You are a reviewer"), c.say("Fine", tokens=7)])
    write(folder / f"agent-{AGENT}.meta.json", [{"description": "Review the patch"}])
    tasks = tasks_in(path.parent)
    child = tasks[AGENT]
    assert (child.parent, child.title, child.output_tokens) == (SESSION, "Review the patch", 7)
    assert tasks[SESSION].events == 11


def test_short_agent_ids_do_not_join_across_sessions(tmp_path):
    for session in ("s1", "s2"):
        write(tmp_path / session / "agent-a1b2.jsonl", [Claude(session, "a1b2").user("Look")])
    tasks = tasks_in(tmp_path)
    assert (tasks["s1/a1b2"].parent, tasks["s2/a1b2"].parent) == ("s1", "s2")


def test_a_sidechain_without_an_id_does_not_end_its_session(path):
    c = Claude()
    task = only_task(write(path, [c.user("Go"), c.call("t1", "x"), c.say("Found", isSidechain=True)]))
    assert (task.status, task.events) == ("running", 3)


def test_interleaved_replies_count_their_largest_usage_once(path):
    c = Claude()
    counts = [("first-000000000000", 2), ("other-000000000000", 5), ("first-000000000000", 30)]
    lines = [c.say("x", reply=reply, tokens=tokens) for reply, tokens in counts * 2]
    assert only_task(write(path, lines)).output_tokens == 35


def test_an_image_is_a_placeholder(path):
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD" * 5000}}
    assert column(write(path, [Claude().user([image])]), "summary") == ["[image]"]
