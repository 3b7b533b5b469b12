import threading

from textual import events

from explorer import history
from explorer.demo import records
from explorer.log import Log
from explorer.ui.session import Session
from tests.index.support import wait_until
from tests.ui.driver import running


async def test_holding_still_counts_new_events_and_following_shows_them(app_log):
    app_log.steps(range(100))
    async with running(app_log.path) as ui:
        await ui.press("tab", "pageup", "k", "tab", "G", "h", "h")
        before = ui.timeline.lines, ui.record.lines
        assert "▸ detail" in ui.record
        app_log.steps(range(100, 103))
        await ui.sees(ui.timeline, "↓ 3 new")
        assert (ui.timeline.lines, ui.record.lines) == before

        await ui.press("F")
        app_log.steps([103])
        await ui.until(lambda: "step 103" in ui.timeline.selected)
        assert "following" in ui.timeline
        assert " new" not in ui.timeline
        await ui.press("shift+tab", "k")
        assert "following" not in ui.timeline


async def test_the_wheel_stops_following_and_its_place_is_kept(app_log):
    app_log.steps(range(200))
    async with running(app_log.path) as ui:
        await ui.press("F")
        for _ in range(30):
            ui.app.post_message(events.MouseScrollUp(None, 100, 8, 0, 0, 0, False, False, False))
        await ui.until(lambda: "step 123" in ui.timeline.lines[0] and "following" not in ui.timeline)
        await ui.settle()
        before = ui.timeline.lines
        app_log.steps([200])
        await ui.sees(ui.timeline, "↓ 1 new")
        assert ui.timeline.lines == before


async def test_scanned_rows_do_not_count_as_new(shop):
    async with running(shop.root) as ui:
        await ui.press("a")
        assert " new" not in ui.timeline.captions


async def test_a_rewritten_or_emptied_file_shows_only_its_new_content(app_log):
    app_log.steps(range(50))
    async with running(app_log.path) as ui:
        app_log.path.write_text(app_log.path.read_text().replace("step", "redo"))
        await ui.sees(ui.record, "redo 0")
        assert "step" not in ui.timeline
        assert "app.log was" in ui.said
        app_log.path.write_text("")
        await ui.sees(ui.timeline, "No events yet")
        assert "redo" not in ui.record
        app_log.steps([7])
        await ui.sees(ui.record, "step 007")


async def test_an_empty_ledger_says_so_and_every_key_is_safe_in_it(ledger):
    ledger.root.mkdir(parents=True, exist_ok=True)
    (ledger.root / "events.log").touch()
    async with running(ledger.root, size=(80, 24), errors=True) as ui:
        assert "No tasks yet" in ui.tasks
        assert "No events yet" in ui.timeline
        ui.send(*"weEsas=!uc[]bpzyvG", "tab", "enter", "tab", "enter", "escape", "escape")
        await ui.settle()
        assert not [error for error in ui.app.errors if "Error" in error]
        ledger.create_task("T-1", "The first")
        await ui.sees(ui.tasks, "T-1")


async def test_damaged_and_uncommitted_lines_are_counted_listed_and_readable(ledger):
    ledger.create_task("T-1", "Odd lines")
    ledger.segments.append(b'{"torn": \n', 1)
    *pending, sentinel = ledger.prepare_commit("T-1", ("PatchProposed", {"summary": "held back"}))
    ledger.segments.append(b"".join(map(records.line, pending)), len(pending))
    async with running(ledger.root) as ui:
        assert "1 damaged · 1 uncommitted" in ui.header
        assert "not JSON" in ui.timeline
        assert "4 events" in ui.timeline
        assert len(ui.timeline.rows) == 5
        await ui.press("!", "enter")
        assert '{"torn":' in ui.record
        await ui.press("!", "j", "enter")
        assert "uncommitted" in ui.timeline.selected
        assert "held back" in ui.record
        ledger.write(sentinel)
        await ui.until(lambda: "1 uncommitted" not in ui.header)


async def test_plain_text_lines_stand_in_place_and_can_be_searched(app_log):
    app_log.write({"msg": "before"}, "Traceback (most recent call last):", {"msg": "after"})
    async with running(app_log.path) as ui:
        await ui.press("j")
        assert ["before" in ui.timeline.rows[0], "Traceback" in ui.timeline.rows[1]] == [True, True]
        await ui.enter("/", "traceback")
        assert "Traceback" in ui.timeline.selected


def test_the_end_of_the_log_is_live_while_older_files_are_indexed(ledger, monkeypatch):
    ledger.create_task("T-1", "The oldest")
    ledger.rotate()
    ledger.dispatch("T-1", "the newest")
    may_go_on, read_backlog = threading.Event(), history.History.read_backlog
    monkeypatch.setattr(history, "_BACKLOG_FROM", 1)
    monkeypatch.setattr(
        history.History, "read_backlog", lambda *given: may_go_on.wait(60) and read_backlog(*given)
    )
    with Log(ledger.root, background=True) as log, Session(log, "log") as session:
        ledger.finish("T-1")
        wait_until(lambda: log.view.hot_events == 4)
        assert [(task.title, task.complete) for task in log.tasks()] == [("", False)]
        may_go_on.set()
        wait_until(lambda: session.is_ready)
        assert [(task.title, task.status, task.complete) for task in log.tasks()] == [
            ("The oldest", "completed", True)
        ]
        assert log.history.lines_parsed == log.view.hot_events == 7
