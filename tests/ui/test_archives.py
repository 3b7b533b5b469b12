import time

from textual.events import Paste

from explorer.progress import Progress
from tests.ui.driver import running


async def test_every_pane_marks_the_archive_until_it_is_scanned(shop):
    async with running(shop.root) as ui:
        assert "1 archive" in ui.header
        assert "a: slow scan" in ui.header
        assert "1 archive not in the index" in ui.tasks
        assert "?" in ui.tasks.row_with("T-1")
        assert "?" not in ui.tasks.row_with("T-2")
        assert "T-OLD" not in ui.tasks
        await ui.enter(":", "T-1")
        assert "planned (provisional)" in ui.timeline
        assert "not in the index. a: slow scan" in ui.timeline.rows[-1]

        await ui.press("a")
        assert "1 archive scanned" in ui.header
        assert "archive" not in ui.tasks.captions
        assert "T-OLD" in ui.tasks
        assert "?" not in ui.tasks.row_with("T-1")
        assert "T-1 · failed" in ui.timeline
        assert "slow scan" not in ui.timeline
        assert "░" in ui.timeline.row_with("the archived attempt")
        assert "░" not in ui.timeline.row_with("TaskNodeCreated")


async def test_a_catalogued_archive_has_an_exact_marker_which_enter_opens(shop):
    async with running(shop.root) as ui:
        await ui.press("a")
    async with running(shop.root) as ui:
        await ui.enter(":", "T-2")
        assert "Archived history" not in ui.timeline
        await ui.enter(":", "T-OLD")
        assert "2 events in 1 archive" in ui.timeline.selected
        assert "Press a" in ui.timeline
        await ui.press("enter")
        assert "Only in the archive" in ui.timeline.row_with("TaskNodeCreated")


async def test_the_marker_is_plain_at_80_by_24(shop):
    async with running(shop.root, size=(80, 24)) as ui:
        assert "not scanned · a: slow scan" in ui.header
        assert "1 archive not in the index" in ui.tasks
        assert "Migrate the orders" in ui.tasks
        assert "? help" in ui.footer
        assert "q quit" in ui.footer
        await ui.enter(":", "T-1")
        await ui.sees(ui.timeline, "not in the index. a: slow scan")


async def test_a_scan_shows_progress_and_esc_leaves_it_partial(shop, monkeypatch):
    async with running(shop.root) as ui:

        def endless(monitor, in_steps):
            while True:
                time.sleep(0.01)
                monitor.check()
                monitor.report(Progress("Scanning archives", 2, 5))

        await ui.enter(":", "T-1")
        with monkeypatch.context() as patch:
            patch.setattr(ui.app.source.history, "scan", endless)
            ui.send("a")
            await ui.until(lambda: "40% · Esc stops" in ui.header and "Esc: stop" in ui.timeline)
            await ui.press("escape")
        assert "partial" in ui.header
        assert "%" not in ui.header
        assert "T-1 · partial" in ui.timeline
        assert "Partial: scan stopped" in ui.timeline
        await ui.press("a")
        assert "the archived attempt" in ui.timeline
        assert "artial" not in ui.timeline
        assert "partial" not in ui.header


async def test_a_cut_archive_never_passes_for_whole(shop):
    archive = shop.segments.cold(1, "gz")
    archive.write_bytes(archive.read_bytes()[:-40])
    async with running(shop.root, errors=True) as ui:
        await ui.enter(":", "T-1")
        await ui.press("a")
        assert archive.name in ui.said
        assert "partial" in ui.header
        assert "1 problem" in ui.header
        assert "cut or corrupt" in ui.timeline
        await ui.press("!")
        assert archive.name in ui.dialog


async def test_rows_move_behind_the_marker_when_their_segment_is_archived(shop):
    async with running(shop.root) as ui:
        await ui.enter(":", "T-2")
        sealed = shop.rotate() - 1
        shop.dispatch("T-2", "after the rotation")
        await ui.sees(ui.timeline, "after the rotation")
        shop.archive(sealed, "zst")
        await ui.until(lambda: "was archived" in ui.said and "the hot attempt" not in ui.timeline)
        await ui.settle()
        assert "Archived history" in ui.timeline.rows[0]
        assert "after the rotation" in ui.timeline
        assert "修复上传接口" in ui.tasks.selected


async def test_discarded_segments_show_as_a_gap(ledger):
    ledger.create_task("T-1", "Lose the middle")
    for _ in range(2):
        ledger.rotate()
        ledger.dispatch("T-1")
    ledger.rotate()
    ledger.discard(1)
    ledger.discard(2)
    async with running(ledger.root) as ui:
        assert "Gap: 2 events discarded" in ui.timeline
        assert "no scan can fill it" in ui.timeline
        await ui.press("j")
        assert "Gap: 2 events discarded" in ui.timeline.rows[-1]


async def test_a_pasted_id_is_found_in_an_archive(shop):
    event = shop.dispatch("T-2", "soon archived")
    shop.archive(shop.rotate() - 1)
    async with running(shop.root) as ui:
        ui.app.post_message(Paste(f'"{event["event_id"]}"\n'))
        await ui.until(lambda: "soon archived" in ui.timeline.selected)
        await ui.sees(ui.record, "archived · ")


async def test_the_samples_retried_task_before_and_after_a_scan(samples):
    async with running(samples / "flowness", size=(150, 110)) as ui:
        await ui.enter(":", "T-UP-02")
        assert "Archived history: 2 archives" in ui.timeline.rows[0]
        assert "CommitRejected" in ui.timeline
        assert "aborted" not in ui.timeline
        await ui.press("w")
        assert "Partial: 2 archives not read" in ui.dialog
        await ui.press("a")
        await ui.sees(ui.dialog, "MismatchDetected")
        assert "recovery" in ui.dialog
        assert "Partial" not in ui.dialog
        await ui.press("escape")
        assert "░" in ui.timeline.row_with("✗ TaskRunCompleted")


async def test_a_jump_to_an_archived_sequence_number_scans_for_it(shop):
    async with running(shop.root) as ui:
        await ui.enter(":", "6")
        await ui.sees(ui.record, "seq 6 ")
        assert "the archived attempt" in ui.timeline.selected
