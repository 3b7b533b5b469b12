import json
import re

from textual import events
from textual.app import App

from explorer.ui.body import BodyView, reader

RECORD = json.dumps(
    {"id": "[/]", "payload": {"task": "T-1"}, "rows": {f"k{n}": n for n in range(40)}}
).encode()
LONG = json.dumps({f"k{n}": n for n in range(20_000)}).encode()


class Host(App):
    CSS = "BodyView { border: round $primary; }"

    def __init__(self, raw):
        super().__init__()
        self.raw = raw
        self.view = BodyView()
        self.heard = []

    def compose(self):
        yield self.view

    def on_mount(self):
        self.view.show(self.raw, True)

    def on_body_view_moved(self):
        self.heard.append("moved")

    def on_body_view_chosen(self, message):
        self.heard.append(message.selection.text())

    def on_body_view_searched(self, message):
        self.heard.append(message.found)

    def lines(self):
        return [self.view.render_line(y).text[1:].rstrip() for y in range(self.view.size.height)]


async def settle(pilot):
    await pilot.pause()
    while pilot.app.view.is_busy:
        await pilot.pause()
    await pilot.pause()


def finder(pattern):
    return lambda text: [match.span() for match in re.finditer(pattern, text)]


async def test_keys():
    app = Host(RECORD)
    async with app.run_test(size=(40, 12)) as pilot:
        assert app.lines()[:2] == ['  id: "[/]"', "▾ payload: {1 key}"]
        for keys, jq in [
            ("j down", ".payload.task"),
            ("enter h", ".payload"),
            ("enter j", ".rows"),
            ("k space l", ".payload.task"),
            ("G", ".rows.k39"),
            ("pageup", ".rows.k30"),
            ("minus", ".rows"),
            ("plus home pagedown", ".rows.k5"),
            ("g", ".id"),
        ]:
            await pilot.press(*keys.split())
            assert app.view.selected().jq == jq, keys
        assert set(app.heard) == {"moved", "T-1"}


async def test_mouse():
    app = Host(RECORD)
    async with app.run_test(size=(40, 12)) as pilot:
        await pilot.click(BodyView, offset=(5, 2))
        assert app.lines()[1] == '▸ payload: {1 key}  task: "T-1"'
        app.view.post_message(events.MouseScrollDown(app.view, 5, 5, 0, 0, 0, False, False, False))
        await settle(pilot)
        assert (app.lines()[0], app.view.scroll_y) == ("▾ rows: {40 keys}", 2)


async def test_the_scrollbar_seeks_in_a_long_record():
    app = Host(LONG)
    async with app.run_test(size=(40, 12)) as pilot:
        await settle(pilot)
        app.view.scroll_to(y=app.view.max_scroll_y // 2, animate=False)
        assert 9_000 < int(app.view.selected().value) < 12_000
        app.view.scroll_to(y=app.view.max_scroll_y, animate=False)
        assert app.lines()[-1] == "  k19999: 19999"


async def test_cursor_and_folds_outlast_a_resize_and_a_repeated_show():
    app = Host(RECORD)
    async with app.run_test(size=(40, 12)) as pilot:
        await pilot.press("j", "h", "G")
        for size in [(70, 30), (9, 3), (40, 60)]:
            await pilot.resize_terminal(*size)
            await settle(pilot)
            app.view.show(RECORD, True)
            assert app.view.selected().jq == ".rows.k39"
        assert app.lines()[1].startswith("▸ payload")


async def test_search_reports_and_can_be_cancelled(monkeypatch):
    app = Host(LONG)
    async with app.run_test(size=(40, 12)) as pilot:
        for pattern in ("k19000", "absent"):
            app.view.highlight(finder(pattern), anchored=False)
            app.view.find_next()
            await settle(pilot)
        monkeypatch.setattr(reader, "SLICE", 0)
        app.view.highlight(finder("k19999"))
        app.view.find_next()
        app.view.cancel_search()
        await settle(pilot)
        assert [each for each in app.heard if each != "moved"] == [True, False]
        assert app.view.selected().jq == ".k19000"


async def test_raw_plain_and_empty_states():
    app = Host(b'{"a": 1}')
    async with app.run_test(size=(40, 12)) as pilot:
        app.view.toggle_raw()
        assert (app.view.is_raw, app.lines()[0]) == (True, '{"a": 1}')
        app.view.toggle_raw()
        for show, expected in [
            (lambda: app.view.show(b"banner \x1b[2J", False), "banner ␛[2J"),
            (lambda: app.view.show(b"", False), ""),
            (lambda: app.view.show_message("No [b]event"), "No [b]event"),
        ]:
            show()
            await pilot.press("j", "G", "enter", "h", "l", "plus")
            assert (app.lines()[0], app.view.selected()) == (expected, None)


async def test_colours_follow_theme_and_focus():
    app = Host(RECORD)
    async with app.run_test(size=(40, 12)) as pilot:
        grounds = set()
        for change in (lambda: None, app.view.blur, lambda: setattr(app, "theme", "textual-light")):
            change()
            await settle(pilot)
            grounds.add(list(app.view.render_line(0))[-1].style.bgcolor)
        assert len(grounds) == 3
