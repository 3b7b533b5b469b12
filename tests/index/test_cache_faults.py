import os
import resource
import shutil
import subprocess
from random import Random

import psutil
import pytest

import explorer
from explorer.demo.bulk import write_bulk
from tests.index import naive
from tests.index.support import (
    DAMAGE,
    EVEX,
    assert_true_to_disk,
    cache_files,
    environment,
    evex,
    json_rows,
    seeds,
    shrink,
    spoil,
    wait_until,
    work,
)


@pytest.fixture
def root(ledger):
    ledger.segments.max_lines = 30
    work(ledger, Random(0), 50)
    ledger.archive(1)
    ledger.compact(2, lambda record: record["sequence_number"] % 5 == 0, "zst")
    return ledger.root


def assert_commands_are_right(root, **options):
    result = evex("events", root, "--raw", **options)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [event.raw for event in naive.read_events(root)]


@pytest.mark.parametrize("seed", [*seeds(1), 19])  # 19 garbles keys, so that rows vanish with no error
@pytest.mark.parametrize("while_open", [False, True])
@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_cache_changes_no_answer_and_mends(ledger, root, cache, monkeypatch, how, while_open, seed):
    shrink(monkeypatch)
    random = Random(seed)
    with explorer.open(root) as log:
        log.tasks()
    with explorer.open(root) as first:
        for path in cache_files(cache):
            spoil(path, how, random)
        if how == "deleted":
            shutil.rmtree(cache)
        with first if while_open else explorer.open(root) as log:
            assert_true_to_disk(log, root)
            work(ledger, random, 3)
            log.refresh()
            assert_true_to_disk(log, root)
    for _ in range(3):
        with explorer.open(root) as log:
            assert_true_to_disk(log, root)
    assert log.history.lines_parsed == 0


@pytest.mark.parametrize("room", [0, 30_000, 70_000])
def test_a_full_disk_changes_no_answer(root, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert_commands_are_right(root, preexec_fn=limit)
    assert evex("verify", root, preexec_fn=limit).returncode == 0
    assert_commands_are_right(root)


def test_a_cache_folder_that_cannot_be_made_changes_no_answer(root, cache):
    cache.write_text("a file is in the way")
    assert_commands_are_right(root)
    assert json_rows(evex("status", root, "--json"))[0]["cache_fault"]
    assert evex("verify", root).returncode == 0
    assert evex("events", "-", "--raw", input=b'{"a":1}\n').stdout == b'{"a":1}\n'


@pytest.fixture
def bound_by_permissions():
    """A command prefix under which file modes hold, for root too."""
    prefix = [] if os.getuid() else ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"]
    if prefix and (not shutil.which(prefix[0]) or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root cannot give up its rights here")
    return prefix


def test_a_read_only_cache_and_log_change_no_answer(ledger, root, cache, bound_by_permissions):
    assert_commands_are_right(root)
    work(ledger, Random(1), 3)
    paths = [cache, root, *cache.rglob("*"), *root.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    try:
        assert_commands_are_right(root, prefix=bound_by_permissions)
        assert json_rows(evex("status", root, "--json", prefix=bound_by_permissions))[0]["cache_fault"]
    finally:
        for path in paths:
            path.chmod(0o700)


@pytest.mark.parametrize("name", ["events/hot/events-000003.jsonl", "events/cold/archive-000001.jsonl.gz"])
def test_an_unreadable_file_is_named_and_the_rest_is_shown(root, name, bound_by_permissions):
    (root / name).chmod(0)
    result = evex("events", root, prefix=bound_by_permissions)
    assert (result.returncode, bool(result.stdout)) == (2, True)
    assert f"{name}: Permission denied" in result.stderr
    (root / name).chmod(0o600)
    assert_commands_are_right(root)


def test_the_log_is_never_written_and_the_cache_is_private(root, cache, monkeypatch):
    def stamps():
        return {path: path.stat().st_ctime_ns for path in (root.parent, *root.parent.rglob("*"))}

    shrink(monkeypatch)
    before = stamps()
    with explorer.open(root) as log, explorer.open(root / "events/cold/archive-000001.jsonl.gz"):
        log.tasks(), log.verify(), log.status()
        assert not [path for path in (cache, *cache.rglob("*")) if path.stat().st_mode & 0o077]
    assert stamps() == before


def test_caches_of_vanished_logs_are_cleared_and_nothing_else(root, cache, tmp_path):
    (other := tmp_path / "app.jsonl").write_text('{"a":1}\n')
    explorer.open(other).close()
    (vanishing,) = cache.iterdir()
    (cache / "log-of-the-users").mkdir()
    explorer.open(root).close()
    assert vanishing.exists()
    other.unlink()
    explorer.open(root).close()
    assert (vanishing.exists(), len(list(cache.iterdir()))) == (False, 2)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Large enough for workers and a snapshot."""
    return write_bulk(tmp_path_factory.mktemp("large") / ".towow", 12_000).root


def start(*arguments):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    return psutil.Popen([*EVEX, *map(str, arguments)], env=environment(), **pipes)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("moment", ["workers", "index-*.db", "index-*-journal", "snapshot-*"])
def test_a_kill_leaves_no_worker_and_changes_no_answer(large, cache, moment):
    with start("status", large) as process:
        workers = wait_until(lambda: process.children() or has_ended(process))
        wait_until(lambda: moment == "workers" or any(cache.glob(f"*/{moment}")) or has_ended(process))
        process.kill()
    wait_until(lambda: workers is True or all(map(has_ended, workers)))
    with explorer.open(large) as log:
        assert (log.status()["hot_events"], log.task("T-CHECKOUT-42").events) == (12_000, 36)


def test_several_processes_build_one_cache_at_once(large):
    processes = [start("tasks", large, "--json") for _ in range(3)]
    outputs = {process.communicate()[0] for process in processes}
    assert ([process.returncode for process in processes], len(outputs)) == ([0] * 3, 1)
    with explorer.open(large) as log:
        assert (log.verify().differences, log.history.lines_parsed) == ([], 0)
