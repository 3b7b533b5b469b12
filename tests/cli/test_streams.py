import io
import json
import signal
import subprocess

import pytest

from tests.cli.command import evex, next_line, running
from tests.terminal import EVEX

LINE = b'{"msg": "one", "task_id": "piped"}\n'


@pytest.fixture
def long_segment(ledger):
    """Larger than a pipe and one read, so that an export has to come back to it."""
    ledger.rotate()
    with ledger.segments.buffered():
        for _ in range(300):
            ledger.emit("Noted", {"note": "needle " * 1000})
    ledger.rotate()
    return ledger.segments.hot(1).read_bytes()


def test_a_reader_that_leaves_ends_it_quietly(ledger, long_segment):
    with running("events", ledger.root, "--raw") as process:
        next_line(process)
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("query", ["", "needle"])
def test_an_export_outlives_the_archiving_of_its_segment(ledger, long_segment, query):
    ledger.emit("Noted", {"note": "needle"})
    wanted = long_segment + ledger.active.read_bytes()
    with running("events", ledger.root, "-q", query, "--raw") as process:
        first = next_line(process)
        ledger.archive(1)
        assert first + process.stdout.read() == wanted
        assert process.wait(60) == 0


def test_closed_streams_do_no_harm(ledger):
    ledger.create_task("T-1", "Work")
    done = subprocess.run(["sh", "-c", '"$0" task T-2 "$1" 2>&- <&-', EVEX, ledger.root], capture_output=True)
    assert (done.returncode, done.stdout) == (1, b"")


def test_piped_input(ledger):
    ledger.create_task("T-1", "Work")
    assert evex("tasks", "--json", input=LINE).column("id") == ["piped"]
    assert evex("events", "-", "--raw", input=LINE.strip(), cwd=ledger.root).out == LINE
    fallen_back = evex("tasks", "--json", input=b"T-1\n", cwd=ledger.root)  # as in a `while read` loop
    assert fallen_back.column("id") == ["T-1"]
    assert "reading the nearest ledger" in fallen_back.notes[0]


def test_follow_through_rotation_and_archiving(ledger):
    def note():
        ledger.heartbeat()
        return ledger.line(ledger.emit("Noted", {"note": "needle"}, task="T-1"))

    history = note()
    with running("task", "T-1", ledger.root, "-q", "needle", "--follow", "--raw") as process:
        assert next_line(process) == history
        for change in (ledger.rotate, ledger.rotate, lambda: ledger.archive(1), ledger.rotate):
            change()
            assert note() == next_line(process)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stdout.read()) == (130, b"")
        assert process.stderr.read() == b"evex: events/hot/events-000001.jsonl was archived\n"


def test_follow_a_file_that_is_renamed(tmp_path):
    (path := tmp_path / "app.log").write_bytes(LINE)
    with running("events", path, "--follow", "--raw") as process:
        assert next_line(process) == LINE
        with path.open("ab") as old:
            path.rename(tmp_path / "app.log.1")
            old.write(b'{"msg": "two"}\n')
        path.write_bytes(b'{"msg": "three"}\n')
        assert sorted(json.loads(next_line(process))["msg"] for _ in range(2)) == ["three", "two"]
        process.stdout.close()
        assert process.wait(60) == 0  # without waiting for another event


def test_follow_outlives_a_file_emptied_while_it_prints(tmp_path):
    (path := tmp_path / "app.log").write_text(
        "".join(f'{{"n": {n}, "msg": "{"x" * 5000}"}}\n' for n in range(400))
    )
    with running("events", path, "--follow", "--raw") as process:
        next_line(process)
        path.write_bytes(LINE)
        assert LINE in io.BufferedReader(process.stdout)
        process.kill()
        assert b"app.log was rewritten before" in process.stderr.read()


def test_follow_a_pipe_to_its_end():
    with running("events", "--follow", "--raw", stdin=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdin.write(LINE)
            assert next_line(process) == LINE
        process.stdin.write(b"panic\n" + LINE.strip())
        process.stdin.close()
        assert (process.stdout.read(), process.wait(60)) == (LINE, 0)
        assert b"1 damaged line" in process.stderr.read()
