import pytest

from explorer.demo.bulk import FEWEST_EVENTS, KNOWN_TASK, write_bulk
from tests.demo.reading import contents, fields, hash_holds, history, kind, records_of


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return write_bulk(tmp_path_factory.mktemp("bulk"), 15_000, archived=1).root


def test_the_mix_is_that_of_production(large):
    found = history(large)
    assert [record["sequence_number"] for record in found] == list(range(15_000))
    assert len({record["event_id"] for record in found}) == len(found)
    assert all(map(hash_holds, found))
    assert sum(record["event_type"] == "NodeTouched" for record in found) / len(found) == pytest.approx(
        0.91, 0.02
    )
    assert {"CommitRejected", "MismatchDetected", "TaskRunCompleted"} <= set(map(kind, found))


def test_segments_have_the_production_size_and_can_be_archived(large):
    base = large / "events.log"
    assert base.stat().st_size == pytest.approx(10 << 20, 0.01)
    assert base.stat().st_size / len(records_of(base)) == pytest.approx(1_500, 0.05)
    assert set(contents(large)) == {"events.log", "archive-000001.jsonl.gz", "events-000002.jsonl"}


@pytest.mark.parametrize("events", [FEWEST_EVENTS, 531, 2_000])
def test_the_count_is_exact_and_the_known_task_is_the_same_at_every_size(tmp_path, large, events):
    def known(found):
        return [kind(record) for record in found if fields(record).get("task_id") == KNOWN_TASK]

    found = history(write_bulk(tmp_path, events, seed=events).root)
    assert len(found) == events
    assert known(found) == known(history(large))


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    first, again, other = (write_bulk(tmp_path / name, 900, seed=len(name)).root for name in ("a", "b", "cc"))
    assert contents(first) == contents(again) != contents(other)


@pytest.mark.parametrize(("events", "archived"), [(3, 0), (500, 1)])
def test_an_impossible_request_is_refused(tmp_path, events, archived):
    with pytest.raises(ValueError, match="events"):
        write_bulk(tmp_path, events, archived)
