"""What can be named, and following it while it changes."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest
import watchfiles
import zstandard

import explorer
from explorer.log import Log
from explorer.source import watch
from tests.index.support import EVEX, append, environment, evex, ids, ids_of, json_rows, wait_until


def line(*numbers):
    return b"".join(b'{"message":"%d"}\n' % number for number in numbers)


def numbers(events):
    return [int(event.body["message"]) for event in events]


def until(batches, count):
    """The next `count` events that a follower gives."""
    found = []
    wait_until(lambda: found.extend(next(batches)) or len(found) >= count)
    return found


@pytest.fixture(params=["working", "silent", "broken"])
def watcher(request, monkeypatch):
    def fake(*_, stop_event, **__):
        if request.param == "broken":
            raise OSError("no watches left")
        stop_event.wait()
        return ()

    if request.param != "working":
        monkeypatch.setattr(watchfiles, "watch", fake)
    monkeypatch.setattr(watch, "LOOK_EVERY", 0.02)


def test_a_project_its_ledger_a_backup_and_the_nearest_ledger_all_open(ledger, tmp_path, monkeypatch):
    ledger.rotate()
    written = ids_of(*ledger.finish("A"))
    backup = tmp_path / "ledger"
    shutil.copytree(ledger.root / "events/hot", backup / "hot")
    (ledger.root / "events/hot/events-000001.jsonl.thin.tmp").write_bytes(line(1))
    (below := ledger.root.parent / "src").mkdir()
    monkeypatch.chdir(below)
    for path in (ledger.root, ledger.root.parent, backup, ledger.active, None):
        with explorer.open(path) as log:
            assert ids(log.events(task="A")) == ids(log.events()) == written


@pytest.mark.parametrize("name", ["absent", "."])
def test_a_wrong_path_or_an_empty_folder_gets_one_line(tmp_path, name):
    result = evex("tasks", tmp_path / name)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


def test_rotated_copies_come_oldest_first(tmp_path):
    (tmp_path / "app.log.10.gz").write_bytes(gzip.compress(line(1)))
    (tmp_path / "app.log.2.zst").write_bytes(zstandard.compress(line(2)))
    (tmp_path / "app.log.1").write_bytes(line(3))
    (tmp_path / "app.log").write_bytes(line(4))
    for path in (tmp_path, tmp_path / "app.log"):
        with explorer.open(path) as log:
            assert numbers(log.events()) == [1, 2, 3, 4]


def test_a_catalogued_archive_stays_so_when_rotation_renames_it(tmp_path):
    (tmp_path / "app.log.1.gz").write_bytes(gzip.compress(line(1)))
    (path := tmp_path / "app.log").write_bytes(line(2))
    with explorer.open(path) as log:
        assert numbers(log.events()) == [1, 2]
        (tmp_path / "app.log.1.gz").rename(tmp_path / "app.log.2.gz")
        (tmp_path / "app.log.1.gz").write_bytes(gzip.compress(line(2, 3)))
        path.write_bytes(b"")
        log.refresh()
        assert not log.view.unscanned
        assert numbers(log.events()) == [1, 2, 3]


def test_a_file_name_that_is_not_utf_8(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.jsonl")).write_bytes(line(1))
    except OSError:
        pytest.skip("this file system refuses the name")
    for parsed in (1, 0):
        with explorer.open(tmp_path) as log:
            assert (numbers(log.events()), log.status()["lines_parsed"]) == ([1], parsed)


def test_a_pipe_is_read_to_its_end_and_leaves_nothing_behind(ledger, cache):
    written = ids_of(*ledger.finish("A"))
    result = evex("task", "A", "-", "--json", input=ledger.active.read_bytes()[:-1])
    assert [row["id"] for row in json_rows(result)] == written
    assert not list(cache.iterdir())


def test_a_pipe_outlives_the_deletion_of_the_cache(tmp_path, cache):
    os.mkfifo(fifo := tmp_path / "pipe")
    with Log(fifo, background=True) as log:
        with fifo.open("wb", buffering=0) as pipe:
            pipe.write(line(1))
            wait_until(log.refresh)
            shutil.rmtree(cache)
            log.refresh()
            pipe.write(line(2))
        log.origin.drain()
        log.refresh()
        assert numbers(log.events()) == [1, 2]


@pytest.mark.parametrize("how", ["deleted", "garbled"])
def test_a_compressed_file_named_directly_outlives_damage_to_its_copy(tmp_path, cache, how):
    (path := tmp_path / "data").write_bytes(gzip.compress(line(1, 2)))
    with explorer.open(path) as log:
        held = log.events()
        if how == "deleted":
            shutil.rmtree(cache)
        else:
            with open(log.view.listed[0].path, "wb") as copy:
                copy.write(line(7))
        assert numbers(held) == [1, 2]
    assert not list(cache.iterdir())


def test_following_a_ledger_through_rotation_and_archiving(ledger, watcher):
    ledger.heartbeat()
    with explorer.open(ledger.root) as log:
        batches = log.follow_batches(task="A")
        for maintain in (ledger.rotate, ledger.rotate, lambda: ledger.archive(1), ledger.rotate):
            written = ledger.finish("A")
            maintain()
            assert ids(until(batches, 3)) == ids_of(*written)
        written = ledger.finish("A")  # archived before it is ever seen hot
        ledger.rotate()
        ledger.archive(3, "zst")
        ledger.compact(2, lambda record: record["batch_id"])
        written += ledger.finish("A")
        assert ids(until(batches, 6)) == ids_of(*written)
        batches.close()


def test_following_a_file_through_rename_and_refill(tmp_path, watcher):
    (path := tmp_path / "app.log").write_bytes(line(0))
    (tmp_path / "app.log.2.gz").write_bytes(gzip.compress(line(-1)))
    with explorer.open(path) as log:
        batches = log.follow_batches()
        append(path, line(1))
        assert numbers(until(batches, 1)) == [1]
        (tmp_path / "app.log.2.gz").rename(tmp_path / "app.log.3.gz")
        append(path.rename(tmp_path / "app.log.1"), line(2))
        path.write_bytes(line(3))
        assert numbers(until(batches, 2)) == [2, 3]
        path.write_bytes(line(4, 5, 6))
        assert numbers(until(batches, 3)) == [4, 5, 6]
        batches.close()


def test_the_watcher_alone_notices_an_append(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "LOOK_EVERY", 1000)
    (folder := tmp_path / ".venv/logs").mkdir(parents=True)
    watcher = watch.Watcher([(str(folder), True)])
    try:
        wait_until(lambda: append(folder / "app.log", line(1)) or watcher._changed.is_set())
    finally:
        watcher.close()


def test_a_script_can_end_while_it_is_following(ledger):
    ledger.heartbeat()
    script = "import sys, explorer; news = explorer.open(sys.argv[1]).follow(from_start=True); next(news)"
    result = subprocess.run(
        [sys.executable, "-c", script, ledger.root], env=environment(), capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")


def test_the_command_follows_a_ledger(ledger):
    first = ledger.heartbeat()
    command = [*EVEX, "events", ledger.root, "--follow", "--raw"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == ledger.line(first)
            ledger.rotate()
            second = ledger.heartbeat()
            assert process.stdout.readline() == ledger.line(second)
        finally:
            process.kill()


def test_following_loses_nothing_when_rotation_reuses_an_archives_name(tmp_path):
    live, newest_archive = tmp_path / "app.log", tmp_path / "app.log.1.gz"
    live.write_bytes(line(0))
    newest_archive.write_bytes(gzip.compress(line(-1)))
    with explorer.open(live) as log:
        batches = log.follow_batches()
        next(batches)
        newest_archive.rename(tmp_path / "app.log.2.gz")
        newest_archive.write_bytes(gzip.compress(line(0) + line(1)))
        live.write_bytes(line(2))
        assert numbers(next(batches)) == [1, 2]
        batches.close()


@pytest.mark.parametrize("steps", [("copy", "empty"), ("empty", "copy")])
def test_following_repeats_nothing_when_it_looks_in_the_middle_of_a_rotation(tmp_path, steps):
    live = tmp_path / "app.log"
    live.write_bytes(line(0))
    with explorer.open(live) as log:
        batches = log.follow_batches()
        found = numbers(next(batches))
        for step in steps:
            if step == "copy":
                (tmp_path / "app.log.1").write_bytes(line(0) + line(1))
            else:
                live.write_bytes(line(2))
            log.refresh()
            found += numbers(next(batches))
        assert sorted(found) == [1, 2]
        batches.close()
