import time

from explorer.query.search import Search
from tests.ui.driver import running


async def test_a_filter_stays_live_and_steps_out_to_its_neighbours(app_log):
    app_log.steps(range(30))
    async with running(app_log.path, query="detail.n>27") as ui:
        assert len(ui.timeline.rows) == 2
        app_log.steps([3, 40])
        await ui.sees(ui.timeline, "3 matches")
        await ui.press("tab", "g", "u")
        assert "step 028" in ui.timeline.selected
        assert "step 027" in ui.timeline
        await ui.press("b")
        assert "3 matches" in ui.timeline
        await ui.press("escape")
        assert "32 events" in ui.timeline
        assert "step 028" in ui.timeline.selected


async def test_the_prompt_completes_remembers_and_points_at_faults(shop):
    async with running(shop.root) as ui:
        ui.send("tab", "f", *"typ")  # typed ahead, before the prompt is there
        await ui.settle()
        ui.send("tab", *"Orcx", "backspace", "h", "tab")
        await ui.settle()
        assert ui.typed == "type:OrchestratorDispatched"
        await ui.press("enter")
        assert "1 match" in ui.timeline
        assert "1 archive left out" in ui.timeline
        await ui.enter("f", "level:error levle:error")
        assert "at 13" in ui.hint
        assert "level" in ui.hint
        await ui.press("up")
        assert ui.typed == "type:OrchestratorDispatched"
        await ui.press("escape")
        assert not ui.has_dialog
        assert "1 match" in ui.timeline


async def test_esc_stops_a_slow_filter_and_labels_it_partial(app_log, monkeypatch):
    app_log.steps(range(5))
    hits = Search.hits

    def endless(self, view, monitor, within, read=True):
        while read:
            monitor.check()
            time.sleep(0.01)
        return hits(self, view, monitor, within, read=read)

    async with running(app_log.path) as ui:
        monkeypatch.setattr(Search, "hits", endless)
        ui.send("tab", "f", *"step", "enter")
        await ui.until(lambda: ui.app.timeline.request.query == "step")
        await ui.press("escape")
        assert "partial" in ui.timeline
        assert "filter: step" in ui.timeline
        await ui.press("escape")
        assert "5 events" in ui.timeline
        assert "partial" not in ui.timeline


async def test_counts_and_values_become_filters(app_log):
    app_log.write(
        *({"msg": "m", "level": level, "who": who} for level, who in (("warn", 'a "b"'), ("warn", "c")))
    )
    app_log.write({"msg": "m", "who": 'a "b"'})
    async with running(app_log.path) as ui:
        await ui.press("#")
        await ui.choose("level")
        assert ui.dialog.rows[0].split()[1:] == ["2", "warning"]
        await ui.press("enter")
        assert "2 matches" in ui.timeline
        await ui.press("b", "tab", "G", "=")
        assert "2 matches · filter: .who=" in ui.timeline


async def test_search_goes_from_match_to_match_and_shows_what_matched(app_log):
    app_log.steps(range(40))
    app_log.write({"msg": "first", "note": "the 任务 is hidden"})
    app_log.steps(range(40))
    app_log.write({"msg": "second 任务", "items": [*range(200), "deep 任务"]})
    async with running(app_log.path) as ui:
        await ui.press("tab", "g")
        await ui.enter("/", "任务")
        assert "the 任务 is hidden" in ui.timeline.selected
        await ui.press("n")
        assert "second" in ui.timeline.selected
        await ui.press("n")
        assert "hidden" in ui.timeline.selected
        assert "Went round" in ui.said
        await ui.press("N", "tab")
        await ui.enter("/", "/de+p/")
        assert "deep" in ui.record.selected
        assert ".items[200]" in ui.record
        await ui.press("shift+tab")
        await ui.enter("/", "nowhere")
        assert "No match in this timeline" in ui.said


async def test_errors_and_histogram_bars_are_a_key_or_a_click_away(app_log):
    for name in ("early", "late"):
        app_log.steps(range(50))
        app_log.write({"msg": name, "level": "error"})
    app_log.steps(range(10))
    async with running(app_log.path) as ui:
        await ui.press("E")
        assert "late" in ui.timeline.selected
        await ui.press("E")
        assert "early" in ui.timeline.selected
        await ui.press("e", "]")
        assert "step 000" in ui.timeline.selected
        await ui.press("[")
        assert "late" in ui.timeline.selected
        await ui.click(ui.histogram, ui.histogram.lines[0].index("✗"), 1)
        assert "early" in ui.timeline.selected


async def test_links_and_jumps_can_be_retraced(shop):
    envelope, *_ = shop.finish("T-2")
    async with running(shop.root) as ui:
        await ui.press("tab", "c")
        await ui.choose("batch")
        assert "filter: batch:" in ui.timeline
        assert "TaskRunCompleted" in ui.timeline
        await ui.press("b")
        assert "CommitAccepted" in ui.timeline.selected
        assert "filter" not in ui.timeline
        for name in (envelope["event_id"], str(envelope["sequence_number"])):
            await ui.enter(":", "T-1")
            await ui.enter(":", name)
            assert f"seq {envelope['sequence_number']} " in ui.record
            assert "T-2" in ui.tasks.selected
        await ui.enter(":", "events.log:2")
        assert "events.log:2" in ui.record
        await ui.enter(":", "no-such-id")
        assert "No event or task no-such-id" in ui.said


async def test_enter_follows_an_id_in_the_body(shop):
    shop.emit("NoteTaken", {"about": "T-1"})
    async with running(shop.root) as ui:
        await ui.press("shift+tab")
        await ui.enter("/", "T-1")
        await ui.press("enter")
        assert "T-1" in ui.tasks.selected


async def test_noise_folds_but_never_a_failure(ledger):
    for failure in (None, None, None, "relay down", None, None):
        ledger.heartbeat(failure=failure)
    async with running(ledger.root) as ui:
        assert len(ui.timeline.rows) == 3
        assert "×3" in ui.timeline.rows[0]
        assert "×2" in ui.timeline.rows[2]
        await ui.press("tab", "enter")
        assert len(ui.timeline.rows) == 4
        for _ in range(3):
            ledger.heartbeat()
        await ui.until(lambda: "×3" in ui.timeline.rows[-1])
        await ui.press("z")
        assert len(ui.timeline.rows) == 9
