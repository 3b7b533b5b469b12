"""What the tests of reading and recovery share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import explorer
from explorer.index import build, growing, jobs, merge
from explorer.source import lines
from explorer.tasks import snapshots
from tests.index import naive

CHECKOUT = Path(explorer.__file__).parents[1]
EVEX = [sys.executable, "-m", "explorer"]
TASKS = [f"T-{number}" for number in range(6)]


def seeds(count):
    """EVEX_TEST_SEEDS=100:400 tries others."""
    return range(*map(int, os.environ.get("EVEX_TEST_SEEDS", f"0:{count}").split(":")))


def environment():
    return os.environ | {"PYTHONPATH": str(CHECKOUT)}


def evex(*arguments, prefix=(), **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    command = [*prefix, *EVEX, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, env=environment(), timeout=120, **options)
    result.stderr = result.stderr.decode()
    assert "Traceback" not in result.stderr, result.stderr
    return result


def json_rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)
    return value


def shrink(monkeypatch, part_bytes=9000, snapshot_events=12):
    """Make parts and snapshots so small that a few events cross their boundaries."""
    for module in (build, growing, jobs):
        monkeypatch.setattr(module, "PART_BYTES", part_bytes)
    monkeypatch.setattr(lines, "BLOCK", 3000)
    monkeypatch.setattr(merge, "_MERGE_AT", 3)
    monkeypatch.setattr(merge, "_SMALL_ROWS", 12)
    monkeypatch.setattr(snapshots, "EVERY_EVENTS", snapshot_events)


def work(ledger, random, steps=1):
    """Write random steps in the life of a few tasks."""
    for _ in range(steps):
        task, other = random.sample(TASKS, 2)
        match random.randrange(8):
            case 0:
                ledger.create_task(task, f"修复 {random.randrange(100)}")
            case 1:
                ledger.publish(task)
            case 2:
                ledger.depend(task, other)
            case 3:
                ledger.dispatch(task)
            case 4 | 5:
                ledger.finish(task, random.choice(list(naive.OUTCOMES)))
            case 6:
                ledger.commit(task, reject="blocking_check_failed")
            case 7:
                ledger.heartbeat()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def ids(events):
    return [event.id for event in events]


def ids_of(*records):
    return [record["event_id"] for record in records]


def rows(tasks):
    return {
        task.id: (task.title, task.status, task.events, task.errors, task.first, task.last) for task in tasks
    }


def assert_true_to_disk(log, root, hot_only=False):
    expected = naive.read_events(root, hot_only)
    found = [(e.id, e.file, e.line, e.archived, e.raw, set(e.tasks)) for e in log.events()]
    assert found == [(e.id, e.file, e.line, e.archived, e.raw, e.tasks) for e in expected]
    assert rows(log.tasks()) == naive.task_rows(expected)
    for task in TASKS:
        assert ids(log.events(task=task)) == [event.id for event in expected if task in event.tasks]
    return expected


def cache_files(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def spoil(path, how, random):
    size = path.stat().st_size
    if how == "deleted":
        path.unlink()
        return
    with path.open("r+b") as file:
        if how == "cut":
            file.truncate(random.randrange(size + 1))
        elif how == "zeroed":
            file.write(bytes(size))
        else:
            for _ in range(1 + size // 3000):
                file.seek(random.randrange(size + 1))
                file.write(random.randbytes(8))


DAMAGE = ("deleted", "cut", "zeroed", "garbled")
