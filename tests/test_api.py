import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta, timezone
from itertools import islice

import pytest

import explorer


@pytest.fixture
def ids(ledger):
    """Of one event each in the base segment, an archive and a hot segment."""
    found = []
    for _ in range(3):
        found.append(ledger.emit("Noted", {"n": len(found)}, task="T-1")["event_id"])
        ledger.rotate()
    ledger.archive(1)
    return found


def test_events_are_a_lazy_sequence(ledger, ids):
    with explorer.open(ledger.root.parent) as log:
        events = log.events("task:T-1")
        assert [(event.seq, event.archived) for event in events] == [(0, False), (1, True), (2, False)]
        assert (len(events), log.view.bodies.decoded) == (3, 0)
        assert [event.id for event in events[1:]] == ids[1:]
        assert events[-1].body["payload"] == {"n": 2}
        assert events[0].raw + b"\n" == (ledger.root / "events.log").read_bytes()
        assert events[1] == log.get(ids[1]) == log.get("archive-000001.jsonl.gz:1")


def test_no_scan_changes_what_the_log_contains(ledger, ids):
    with explorer.open(ledger.root) as log:
        assert log.get(ids[2]).id == ids[2]
        assert log.status()["archives_unscanned"] == 1
        for _ in range(2):
            assert [name in log for name in (*ids, "", None)] == [True, False, True, False, False]
            assert log.get(ids[1]).archived
        assert log.get("evt-absent") is log.get("events.log:2") is log.task("T-2") is None


def test_hot_only_ignores_the_catalogue(ledger, ids):
    for hot_only, events in ((False, 3), (True, 2)):
        with explorer.open(ledger.root, hot_only=hot_only) as log:
            assert [(task.events, task.complete) for task in log.tasks()] == [(events, not hot_only)]
            assert (log.get(ids[1]) is None) == hot_only


def test_answers_hold_still_until_a_refresh(ledger):
    ledger.create_task("T-1", "Work")
    with explorer.open(ledger.root) as log:
        ledger.finish("T-1")
        assert log.task("T-1").status == "created"
        assert log.refresh() == 3
        assert log.task("T-1").status == "completed"


def test_the_past_by_number_time_or_event(ledger):
    ledger.create_task("T-1", "Work")
    ledger.finish("T-1")
    with explorer.open(ledger.root) as log:
        *_, before, done, _ = log.events()
        for event, status in ((before, "created"), (done, "completed")):
            elsewhere = event.time.astimezone(timezone(timedelta(hours=8)))
            for at in (
                event,
                event.seq,
                str(event.seq),
                elsewhere,
                event.time.isoformat(timespec="microseconds"),
            ):
                assert [task.status for task in log.tasks(at=at)] == [status]


def test_follow_gives_each_new_event_once(ledger, ids):
    def note():
        return ledger.emit("Noted", {"note": "needle"})["event_id"]

    with explorer.open(ledger.root) as log:
        news = log.follow("type:Noted")
        wanted = [note(), note()]
        assert [event.id for event in islice(news, 2)] == wanted
        wanted = [note()]
        ledger.rotate()
        ledger.archive(3)
        ledger.compact(2, keep=lambda _: True)
        wanted.append(note())
        assert [event.id for event in islice(news, 2)] == wanted
        log.tasks()  # it scans the old archive, which holds nothing new
        assert note() == next(news).id


def test_threads_can_share_a_log(ledger, ids):
    with explorer.open(ledger.root) as log, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: log.events(f"payload.n={n % 3}")[0].id, range(24))) == ids * 8


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda root: explorer.open(root / "absent"), "No such file"),
        (lambda root: explorer.open(root, format="csv"), "unknown format csv"),
        (lambda root: explorer.open(root, fields={"job": "x"}), "unknown field job"),
        (lambda root: explorer.open(root).events("tsak:x"), "did you mean task"),
        (lambda root: explorer.open(root).follow("("), "never closed"),
        (lambda root: explorer.open(root).tasks(at="noon"), "or a sequence number"),
        (lambda root: explorer.open(root).counts("a..b"), "field path"),
    ],
)
def test_misuse_raises_at_once(ledger, ids, call, words):
    with pytest.raises(explorer.EvexError, match=words):
        call(ledger.root)


def test_workers_do_not_run_an_unguarded_script_again(ledger, ids, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import explorer, explorer.log\n"
        "explorer.log._PARALLEL_FROM = 0\n"
        f"print(len(explorer.open({str(ledger.root)!r}).events('noted payload.n>0')))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "2\n"
