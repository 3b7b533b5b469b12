from explorer.demo.story import FAILED_TASK, GATED_TASK
from tests.ui.driver import running


def ids(ui):
    return [next(word for word in row.split() if word.startswith("T-")) for row in ui.tasks.rows[1:]]


def plan(ledger):
    for task, parent in (("T-A", None), ("T-B", None), ("T-C", "T-B")):
        ledger.create_task(task, f"Title of {task[-1]}", parent)
    ledger.dispatch("T-C")
    ledger.finish("T-C", "aborted_unrecoverable")
    ledger.dispatch("T-A")
    ledger.finish("T-A")


async def test_children_stay_under_their_parents_in_every_order(ledger):
    plan(ledger)
    async with running(ledger.root) as ui:
        assert ids(ui) == ["T-B", "T-C", "T-A"]
        assert ui.tasks.row_with("T-C").index("T-") > ui.tasks.row_with("T-B").index("T-")
        await ui.press("j", "o")
        assert ids(ui) == ["T-A", "T-B", "T-C"]
        assert "by recent" in ui.tasks
        assert "T-B" in ui.tasks.selected
        await ui.press("o")
        assert ids(ui) == ["T-B", "T-C", "T-A"]
        assert "by errors" in ui.tasks


async def test_stuck_selects_the_failure_rather_than_its_blocked_parent(ledger):
    plan(ledger)
    ledger.depend("T-C", "T-B")
    async with running(ledger.root) as ui:
        await ui.press("s")
        assert ids(ui) == ["T-B", "T-C"]
        assert "Stuck 2 of 3" in ui.tasks
        assert "T-C" in ui.tasks.selected
        await ui.press("escape")
        assert len(ids(ui)) == 3


async def test_three_keys_lead_from_launch_to_the_cause(story):
    async with running(story, size=(80, 24)) as ui:
        await ui.press("s", "w")
        assert "cause" in ui.dialog.selected
        assert "first never recovered" in ui.dialog
        await ui.press("enter")
        assert not ui.has_dialog
        assert "MismatchDetected" in ui.timeline.selected
        assert "MismatchDetected" in ui.record


async def test_a_trace_can_be_walked_copied_and_names_a_gate(story):
    async with running(story) as ui:
        await ui.enter(":", FAILED_TASK)
        await ui.press("w")
        assert "3 attempts" in ui.dialog
        await ui.press("y")
        assert ui.app.clipboard.startswith(f"# Failure trace of `{FAILED_TASK}`")
        await ui.press("G", "enter")
        assert "✗" in ui.timeline.selected
        await ui.enter(":", GATED_TASK)
        await ui.press("w")
        assert "gate" in ui.dialog


async def test_past_state_is_labelled_and_the_same_key_ends_it(ledger):
    plan(ledger)
    async with running(ledger.root) as ui:
        await ui.press("tab", "e", "p")
        assert "Past 3 · at " in ui.tasks
        assert "◌" in ui.tasks.row_with("T-A")
        assert "✗" in ui.tasks.row_with("T-C")
        await ui.press("k", "p")
        assert "Past" not in ui.tasks
        assert "✓" in ui.tasks.row_with("T-A")


async def test_the_task_filter_is_live_and_one_key_from_the_event_filter(ledger):
    plan(ledger)
    async with running(ledger.root) as ui:
        assert "f filter tasks" in ui.footer
        await ui.enter("f", "status:failed")
        assert ids(ui) == ["T-C"]
        assert "filter: status:failed" in ui.tasks
        ledger.finish("T-B", "aborted_unrecoverable")
        await ui.sees(ui.tasks, "T-B")
        await ui.press("f")
        assert "Shift+Tab: filter events" in ui.hint
        await ui.enter("shift+tab", "level:error")
        assert "1 match · filter: level:error" in ui.timeline
        await ui.enter("f", "nothing-has-this")
        assert "No task matches" in ui.tasks
        await ui.press("tab")
        assert "f filter events" in ui.footer


async def test_the_selected_task_stays_in_a_narrowed_list_when_it_stops_matching(ledger):
    plan(ledger)
    async with running(ledger.root) as ui:
        await ui.press("s")
        ledger.finish("T-C")
        await ui.until(lambda: "✓" in ui.tasks.selected)
        assert "T-C" in ui.tasks.selected


async def test_why_on_an_application_log_takes_the_task_with_errors(app_log):
    app_log.write({"task_id": "J1", "level": "error", "msg": "disk full"}, {"task_id": "J2"}, "plain text")
    async with running(app_log.path) as ui:
        await ui.press("w")
        assert "J1" in ui.dialog
        assert "disk full" in ui.dialog


async def test_a_folded_run_of_several_types_names_them(ledger):
    ledger.heartbeat()
    ledger.emit("SentinelPassCompleted", {})
    async with running(ledger.root, size=(200, 30)) as ui:
        assert "×2 DaemonRunCompleted, SentinelPassCompleted" in ui.timeline.row_with("routine")


async def test_a_filter_on_past_tasks_sees_no_later_event(ledger):
    ledger.create_task("T-1", "Fails later")
    ledger.finish("T-1", "aborted_unrecoverable")
    async with running(ledger.root) as ui:
        await ui.enter(":", "2")
        await ui.press("p", "shift+tab")
        await ui.enter("f", "level:error")
        assert "Past 0 of 1" in ui.tasks
        await ui.press("p")
        assert "Tasks 1 of 1" in ui.tasks
