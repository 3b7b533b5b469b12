"""Takes the pictures in this folder from the real command: `python -m screenshots.make`."""

import tempfile
import time
from pathlib import Path

from explorer.demo import story
from explorer.demo.bulk import KNOWN_TASK, write_bulk
from screenshots.picture import save_picture
from screenshots.transcripts import write_transcripts
from tests.terminal import EVEX, Terminal

HERE = Path(__file__).parent


def opened(home, path, columns=156, lines=40):
    environment = {"HOME": str(home), "XDG_CONFIG_HOME": "", "EVEX_CACHE_DIR": str(home / "cache")}
    terminal = Terminal(EVEX, path, columns=columns, lines=lines, env=environment)
    terminal.wait_for("live", "events")
    return terminal


def take(terminal, name, *texts):
    terminal.wait_for(*texts)
    while terminal.read(0.3):
        pass
    save_picture(terminal.screen, HERE / f"{name}.png")


def jump(terminal, task):
    terminal.press(":")
    terminal.wait_for("jump to")
    terminal.press(f"{task}\r")
    terminal.wait_for(f"─ {task} ·")


def ledger_pictures(home):
    story.write_story(home / "shop" / ".towow", end_time=time.time())
    with opened(home, home / "shop") as terminal:
        jump(terminal, story.FAILED_TASK)
        terminal.press("e")
        take(terminal, "main", "payload")
        jump(terminal, story.RECOVERED_TASK)
        take(terminal, "archive-marker", "Archived history")
        terminal.press("a")
        terminal.wait_for("archives scanned")
        terminal.press("w")
        take(terminal, "failure-trace", "recovery")
        terminal.press("q")
        terminal.wait_for(without=["Why ·"])
        jump(terminal, story.LARGE_RECORD_TASK)
        terminal.press("f")
        terminal.wait_for("filter events")
        terminal.press("size>1M\r")
        terminal.wait_for("1 match", " MB ·")
        terminal.press("\rm/")
        terminal.wait_for("search this record")
        terminal.press("AssertionError\r")
        take(terminal, "large-record", "FAILURES")
    with opened(home, home / "shop", 80, 24) as terminal:
        terminal.press("T")
        jump(terminal, story.RECOVERED_TASK)
        take(terminal, "light-80x24", "payload")
    (home / ".config" / "evex" / "theme").unlink()


def scan_picture(home):
    write_bulk(home / "fleet" / ".towow", 400_000, archived=50)
    with opened(home, home / "fleet") as terminal:
        jump(terminal, KNOWN_TASK)
        terminal.press("a")
        terminal.wait_for("Scanning archives ━━━━━━")
        while terminal.read(0.03):
            pass
        save_picture(terminal.screen, HERE / "scan.png")


def transcript_picture(home):
    write_transcripts(home / ".claude" / "projects" / "shop")
    with opened(home, home / ".claude" / "projects") as terminal:
        terminal.press("j")
        terminal.wait_for("The checkout total")
        terminal.press("e")
        take(terminal, "transcript", "is_error")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for pictures in (ledger_pictures, scan_picture, transcript_picture):
            pictures(Path(folder))
