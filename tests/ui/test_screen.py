import random
import threading
import time

import pytest
from rich.cells import cell_len
from textual.command import CommandList
from textual.events import Paste

from explorer.index.bodies import Bodies
from explorer.index.indexed import Part
from explorer.ui import keys
from explorer.ui.help import PAGES
from tests.ui.driver import running

AWKWARD = "[/][b]\x1b[2J\r\x9b\ud83d"


async def test_help_lists_every_key_and_turns_its_pages(shop):
    async with running(shop.root, size=(80, 24)) as ui:
        await ui.press("?")
        seen = repr(ui.dialog)
        for _ in range(4):
            await ui.press("pagedown")
            seen += repr(ui.dialog)
        assert all(f" {action.key}  {action.does[:40]}" in seen for action in keys.ACTIONS)
        assert "…" not in seen
        await ui.press("right")
        assert f"{PAGES[1]} (2/" in ui.dialog
        assert len(ui.dialog.rows) > 3
        await ui.press("q")
        assert not ui.has_dialog
        assert ui.app.is_running


async def test_the_palette_runs_an_action_and_the_theme_is_remembered(shop):
    async with running(shop.root) as ui:
        await ui.press("ctrl+p")
        await ui.until(lambda: ui.app.screen.query_one(CommandList).option_count > 20)
        ui.send(*"dark and light")
        await ui.until(lambda: ui.app.screen.query_one(CommandList).option_count == 1)
        await ui.press("enter")
        await ui.until(lambda: not ui.app.current_theme.dark)
        await ui.app.workers.wait_for_complete()
    async with running(shop.root) as ui:
        assert not ui.app.current_theme.dark


async def test_the_mouse_selects_opens_and_presses_keys(shop):
    async with running(shop.root, size=(80, 24)) as ui:
        await ui.click(ui.tasks, 5, ui.tasks.lines.index(ui.tasks.row_with("T-2")))
        assert "T-2" in ui.timeline.captions
        await ui.click(ui.timeline, 5, 2)
        assert ui.timeline.selected == ui.timeline.lines[2]
        assert ui.timeline.widget.has_focus
        await ui.click(ui.timeline, 5, 2, times=2)
        assert ui.record.widget.has_focus
        await ui.click(ui.footer, ui.footer.lines[0].index("help"), 0)
        assert "Help" in ui.dialog


async def test_a_maximised_pane_gives_way_to_the_next(shop):
    async with running(shop.root) as ui:
        await ui.press("m")
        for pane, key in ((ui.tasks, "enter"), (ui.timeline, "tab"), (ui.record, "escape")):
            await ui.until(lambda pane=pane: pane.widget.outer_size == (150, 36))
            assert pane.widget.has_focus
            await ui.press(key)
        assert all(pane.widget.display for pane in (ui.tasks, ui.timeline, ui.record))


async def test_times_are_labelled_in_each_mode(app_log, monkeypatch):
    app_log.write({"msg": "noon", "time": "2020-01-01T12:00:00Z"})
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            async with running(app_log.path) as ui:
                for label, text in (("UTC", "12:00:00"), ("local (JST)", "21:00:00"), ("relative", "y ago")):
                    assert label in ui.histogram
                    assert text in ui.timeline
                    await ui.press("t")
    finally:
        time.tzset()


async def test_markup_and_control_characters_are_shown_as_text(app_log):
    app_log.path = app_log.path.with_name("[b]\x1b.log")
    app_log.write(
        {"msg": AWKWARD, "level": "error", "task_id": AWKWARD[:9], "type": AWKWARD, AWKWARD: AWKWARD}
    )
    async with running(app_log.path) as ui:
        await ui.press("j")
        drawn = [repr(pane) for pane in (ui.tasks, ui.timeline, ui.record)]
        assert all("[/][b]␛[2" in text for text in drawn)
        for key in "wcyx":
            await ui.press(key)
            drawn.append(repr(ui.dialog))
            await ui.press("escape")
        await ui.press("shift+tab", "G", "=", "f")
        assert "1 match" in ui.timeline
        ui.app.post_message(Paste(AWKWARD))
        await ui.settle()
        drawn += [ui.typed, repr(ui.timeline), repr(ui.header)]
        await ui.press("escape")
        await ui.enter(":", "[/][b]")
        assert "[/][b]" in ui.said
        assert "".join(drawn).replace("\n", "").isprintable()


@pytest.mark.parametrize("width", [81, 133])
async def test_wide_characters_keep_columns_aligned(ledger, width):
    for number, title in enumerate(("plain " * 20, "修复上传接口" * 9, "a修复🙂上传" * 9)):
        ledger.create_task(f"T-{number}", title)
    async with running(ledger.root, size=(width, 30)) as ui:
        assert len({cell_len(row[: row.rindex(" 2 ")]) for row in ui.tasks.rows[1:]}) == 1
        await ui.press("tab")
        for pane in (ui.tasks, ui.timeline, ui.record):
            assert len({cell_len(line) for line in pane.lines}) == 1


async def test_random_keys_raise_nothing_and_read_no_disk_on_the_ui_thread(story, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readers = set()

    def watched(read):
        def spy(*arguments):
            readers.add(threading.current_thread())
            return read(*arguments)

        return spy

    monkeypatch.setattr(Part, "__getitem__", watched(Part.__getitem__))
    monkeypatch.setattr(Bodies, "line", watched(Bodies.line))
    choices = [action.key for action in keys.ACTIONS if action.key not in "qvVT?"]
    choices += [*"jjkkgGhl", "pagedown", *["tab", "enter", "escape", "escape"] * 3]
    chance = random.Random(1)
    async with running(story, size=(100, 30), errors=True) as ui:
        for _ in range(25):
            ui.send(*chance.choices(choices, k=4))
            await ui.settle()
        assert not [error for error in ui.app.errors if "Error" in error]
    assert readers
    assert threading.current_thread() not in readers
