"""The installed command, in a real pseudo-terminal."""

import os
import shlex
import sys
from pathlib import Path

from tests.index.support import wait_until
from tests.terminal import EVEX, Terminal


def test_open_append_rotate_scan_and_quit(shop):
    with Terminal(EVEX, cwd=shop.root.parent, columns=150) as terminal:
        terminal.wait_for("● live", "Migrate the orders", "1 archive (", "the hot attempt")
        terminal.press("F")
        shop.dispatch("T-2", "appended")
        terminal.wait_for("appended", "following")
        shop.rotate()
        shop.dispatch("T-2", "rotated")
        terminal.wait_for("rotated")
        terminal.press(":T-1\rz")  # in one write, and the last key is not for the prompt
        terminal.wait_for("provisional", without=["the archived attempt"])
        terminal.press("a")
        terminal.wait_for("1 archive scanned", "the archived attempt", "T-OLD")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_a_pipe_is_followed_and_keys_still_work(tmp_path):
    os.mkfifo(fifo := tmp_path / "fifo")
    with Terminal("sh", "-c", f"cat {shlex.quote(str(fifo))} | {shlex.quote(EVEX)}") as terminal:
        with fifo.open("w", buffering=1) as pipe:
            pipe.write('{"msg": "the first line"}\n')
            terminal.wait_for("the first line", "following")
            pipe.write("plain words\n")
            terminal.wait_for("plain words")
        terminal.wait_for("input ended")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_ctrl_c_quits_from_a_prompt_and_no_color_means_none(shop):
    with Terminal(EVEX, shop.root, columns=80, lines=24, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("Migrate the orders", "▌")
        terminal.press("/")
        terminal.wait_for("search timeline")
        cells = [cell for line in terminal.screen.buffer.values() for cell in line.values()]
        colours = {colour for cell in cells for colour in (cell.fg, cell.bg)} - {"default"}
        assert all(colour[:2] == colour[2:4] == colour[4:] for colour in colours)
        terminal.press("\x03")
        assert terminal.exit_status() == 0
        assert b"Traceback" not in terminal.output


def test_the_pager_gets_the_record_and_ctrl_c_there_does_not_end_evex(app_log, tmp_path):
    app_log.write({"msg": "read me"})
    (pager := tmp_path / "pager.py").write_text(
        "import signal, sys, time\n"
        "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
        "print('paging', open(sys.argv[1]).read(), 'done', flush=True)\n"
        "time.sleep(60)\n"
    )
    with Terminal(EVEX, app_log.path, env={"PAGER": shlex.join([sys.executable, str(pager)])}) as terminal:
        terminal.wait_for('msg: "read me"')
        terminal.press("v")
        terminal.wait_for("paging", '"msg": "read me"', "done")
        terminal.press("\x03")
        terminal.wait_for(without=["paging"])
        terminal.press("?")
        terminal.wait_for("other pages of the manual")


def test_the_picker_offers_agent_folders_and_the_demo(tmp_path):
    (folder := Path.home() / ".claude" / "projects").mkdir(parents=True)
    (folder / "one.jsonl").write_text('{"msg": "from the home folder"}\n')
    with Terminal(EVEX, cwd=tmp_path, columns=80, lines=24) as terminal:
        terminal.wait_for("Claude Code", "Demo", without=["Codex"])
        terminal.press("\r")
        terminal.wait_for("from the home folder")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_the_editor_gets_a_copy_and_the_log_stays_as_it_was(app_log, tmp_path):
    app_log.write({"msg": "edit me"})
    before, seen = app_log.path.read_bytes(), tmp_path / "seen"
    script = f"import shutil, sys; shutil.copy(sys.argv[1], {str(seen)!r}); open(sys.argv[1], 'w')"
    editor = shlex.join([sys.executable, "-c", script])
    with Terminal(EVEX, app_log.path, env={"VISUAL": "", "EDITOR": editor}) as terminal:
        terminal.wait_for('msg: "edit me"')
        terminal.press("V")
        wait_until(lambda: not terminal.read(0.01) and seen.exists() and "edit me" in seen.read_text())
    assert app_log.path.read_bytes() == before


def test_paging_the_palette_as_it_opens_does_not_end_evex(app_log):
    app_log.write({"msg": "still here"})
    with Terminal(EVEX, app_log.path) as terminal:
        terminal.wait_for("still here")
        terminal.press("\x10\x1b[6~")
        terminal.wait_for("Choose a theme")
        terminal.press("\x03")
        assert terminal.exit_status() == 0
