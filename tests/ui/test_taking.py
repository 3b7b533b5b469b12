import threading

import pytest

from explorer.ui.control import taking
from explorer.ui.prompt import Prompt
from tests.ui.driver import running

LINE = '{"msg": "big",  "n": 18446744073709551617}'


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def test_copies_keep_the_original_spelling(app_log):
    app_log.write(LINE)
    async with running(app_log.path) as ui:
        await ui.press("shift+tab", "G")
        for key, copied in {"v": "18446744073709551617", "p": ".n", "i": "app.log:1", "r": LINE}.items():
            await ui.press("y", key)
            assert ui.app.clipboard == copied
        await ui.press("r")
        assert LINE in ui.record


async def test_what_is_too_large_for_a_clipboard_is_offered_as_a_file(app_log):
    app_log.write({"msg": "word " * 20_000})
    async with running(app_log.path) as ui:
        await ui.press("y", "r")
        assert ui.typed == "record.json"
        assert not ui.app.clipboard


async def test_export_writes_the_view_and_asks_before_overwriting(app_log, tmp_path):
    app_log.write({"msg": "small"}, LINE)
    target = tmp_path / "events.jsonl"
    target.write_text("mine")
    async with running(app_log.path, query="big") as ui:
        await ui.press("x", "t", "enter")
        assert "exists" in ui.dialog
        await ui.press("enter")
        assert target.read_text() == "mine"
        await ui.press("enter", "o")
        assert target.read_text() == LINE + "\n"
    assert {path.name for path in tmp_path.iterdir()} == {"logs", "events.jsonl"}


async def test_export_says_what_it_left_out_and_never_writes_into_the_log(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    before = sorted(shop.root.rglob("*"))
    async with running(shop.root, errors=True) as ui:
        for folder in (shop.root, "link", "missing"):
            await ui.press("x")
            await ui.enter("t", f"{folder}/out.jsonl")
        assert ["never writes there" in error for error in ui.app.errors] == [True, True, False]
        await ui.press("j", "x", "t", "enter")
        assert "1 archive left out" in ui.app.said[-1]
        await ui.press("x", "w", "enter")
    assert sorted(shop.root.rglob("*")) == before
    assert (tmp_path / "why-T-2.md").read_text().startswith("# Failure trace")


async def test_export_may_lie_beside_a_log_file_but_not_pass_for_a_rotated_copy(app_log):
    app_log.write({"msg": "one"})
    async with running(app_log.path, errors=True) as ui:
        for ending in ("-export.jsonl", ".1"):
            await ui.press("x")
            await ui.enter("t", f"{app_log.path}{ending}")
    assert sorted(path.name for path in app_log.path.parent.iterdir()) == ["app.log", "app.log-export.jsonl"]


async def test_exports_begun_while_another_is_writing_are_all_saved(app_log, tmp_path, monkeypatch):
    app_log.write({"msg": "one"})
    may_write, write_file = threading.Event(), taking.write_file
    monkeypatch.setattr(taking, "write_file", lambda *given: may_write.wait(60) and write_file(*given))
    paths = [tmp_path / f"export-{number}.jsonl" for number in range(3)]
    async with running(app_log.path) as ui:
        for path in paths:
            ui.send("x", "t")
            await ui.until(lambda: isinstance(ui.app.screen, Prompt))
            await ui.drain()
            ui.app.screen.input.value = str(path)
            ui.send("enter")
            await ui.until(lambda: not ui.has_dialog)
        may_write.set()
        await ui.settle()
    assert [path.read_bytes() for path in paths] == [app_log.path.read_bytes()] * 3
