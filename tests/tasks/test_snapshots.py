from random import Random

import pytest

import explorer
from explorer.tasks import snapshots, state
from tests.index import naive
from tests.index.support import DAMAGE, append, evex, json_rows, rows, seeds, shrink, spoil, work


def saved(cache):
    return sorted(cache.glob("*/snapshot-*"))


def status_after_checking(root):
    with explorer.open(root) as log:
        assert rows(log.tasks()) == naive.task_rows(naive.read_events(root))
        return log.status()


@pytest.mark.parametrize("seed", seeds(6))
def test_a_snapshot_cut_anywhere_continues_to_a_full_replay(seed, ledger, tmp_path, monkeypatch):
    random = Random(seed)
    shrink(monkeypatch, snapshot_events=1)
    ledger.segments.max_lines = 25
    work(ledger, random, 40)
    copy, applied = tmp_path / ".towow", 0
    (copy / "events/hot").mkdir(parents=True)
    for number in range(ledger.segments.number + 1):
        path = ledger.segments.hot(number)
        data = path.read_bytes()
        cuts = sorted(random.randrange(len(data)) for _ in range(3))
        for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
            append(copy / path.relative_to(ledger.root), data[start:end])
            status = status_after_checking(copy)
            assert status["snapshot_fallbacks"] == []
            assert status["events_replayed"] == status["hot_events"] - applied
            applied = status["hot_events"]
    assert applied == ledger.seq


@pytest.mark.parametrize("seed", seeds(3))
def test_past_state_is_the_fold_of_the_events_until_then(seed, ledger, monkeypatch):
    random = Random(seed)
    shrink(monkeypatch)
    ledger.segments.max_lines = 25
    work(ledger, random, 30)
    ledger.archive(1)
    with explorer.open(ledger.root) as log:
        for _ in range(4):
            work(ledger, random, 8)
            log.refresh()
            log.tasks()
        expected, events = naive.read_events(ledger.root), log.events()
        for number in (0, len(expected) - 1, *random.sample(range(len(expected)), 8)):
            event = events[number]
            for at in (event, event.seq, event.time):
                assert rows(log.tasks(at=at)) == naive.task_rows(expected[: number + 1])
        assert log.tasks(at="2001-01-01") == []
        assert rows(log.tasks()) == naive.task_rows(expected)


@pytest.fixture
def generations(ledger, monkeypatch):
    """Five snapshots have been taken. Gives the events that each covered."""
    shrink(monkeypatch)
    random, covered = Random(1), []
    for _ in range(5):
        work(ledger, random, 12)
        covered.append(status_after_checking(ledger.root)["snapshot"]["position"]["events"])
    monkeypatch.setattr(snapshots, "EVERY_EVENTS", 10_000)
    return covered


def reported(ledger):
    """The real command's status, once its tasks have been checked against a full replay."""
    (status,) = json_rows(evex("status", ledger.root, "--json"))
    status_after_checking(ledger.root)
    return status


def test_a_small_log_takes_no_snapshot(ledger, cache):
    work(ledger, Random(0), 10)
    assert status_after_checking(ledger.root)["snapshot"] is None
    assert not saved(cache)


def test_an_old_snapshot_is_continued_with_only_the_new_events(ledger, cache, generations):
    assert len(saved(cache)) == 3
    ledger.finish("T-1")
    status = reported(ledger)
    assert (status["events_replayed"], status["snapshot_fallbacks"]) == (3, [])
    assert status["snapshot"]["restored"]
    assert status["snapshot"]["position"]["events"] == generations[-1]
    assert status["snapshot"]["bytes"] == saved(cache)[-1].stat().st_size


@pytest.mark.parametrize("how", DAMAGE[1:])
def test_a_corrupt_snapshot_falls_back_to_an_older_one(ledger, cache, generations, how):
    spoil(newest := saved(cache)[-1], how, Random(0))
    status = reported(ledger)
    assert status["snapshot_fallbacks"] == [f"{newest.name}: its checksum does not match"]
    assert status["events_replayed"] == generations[-1] - generations[-2]


def test_with_every_snapshot_corrupt_the_log_is_replayed_and_people_are_told(ledger, cache, generations):
    for path in saved(cache):
        spoil(path, "garbled", Random(0))
    assert evex("status", ledger.root).stdout.count(b"checksum does not match") == 3
    assert reported(ledger)["events_replayed"] == ledger.seq


@pytest.mark.parametrize(
    ("module", "name", "word"),
    [(snapshots, "SCHEMA_VERSION", "schema"), (state, "PROJECTION_VERSION", "projection")],
)
def test_a_snapshot_of_another_version_is_never_used(ledger, generations, monkeypatch, module, name, word):
    monkeypatch.setattr(module, name, 999)
    status = status_after_checking(ledger.root)
    assert [f"{word} version" in reason for reason in status["snapshot_fallbacks"]] == [True] * 3
    assert status["events_replayed"] == ledger.seq


def test_a_snapshot_past_the_end_of_the_log_falls_back(ledger, generations):
    ledger.active.write_bytes(b"".join(ledger.active.read_bytes().splitlines(True)[: generations[-2] + 1]))
    status = reported(ledger)
    assert ["past the end" in reason for reason in status["snapshot_fallbacks"]] == [True]
    assert status["snapshot"]["position"]["events"] == generations[-2]


def test_a_snapshot_of_other_bytes_is_never_used(ledger, generations):
    ledger.active.write_bytes(ledger.active.read_bytes().replace(b"T-1", b"T-9"))
    status = reported(ledger)
    assert ["no longer holds" in reason for reason in status["snapshot_fallbacks"]] == [True] * 3


def test_a_timeline_does_not_load_task_state(ledger, cache, generations):
    spoil(saved(cache)[-1], "zeroed", Random(0))
    assert evex("task", "T-1", ledger.root).returncode == 0
    assert len(reported(ledger)["snapshot_fallbacks"]) == 1
