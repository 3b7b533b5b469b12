import time
from datetime import datetime
from pathlib import Path

import pytest

from explorer.demo import story
from explorer.demo.live import Sequel, live_demo
from tests.demo.reading import contents, fields, hash_holds, history, kind, records_of, segment_files

END = 1_783_000_000


@pytest.fixture(scope="module", params=[0, 1, 2])
def root(tmp_path_factory, request):
    return story.write_story(tmp_path_factory.mktemp("story"), request.param, END).root


def about(task, root, archived):
    files = [path for path in segment_files(root) if path.name.startswith("archive") == archived]
    return [record for path in files for record in records_of(path) if fields(record).get("task_id") == task]


def outcomes(records):
    return [fields(record)["outcome"] for record in records if kind(record) == "TaskRunCompleted"]


def test_the_same_seed_and_end_give_the_same_bytes(tmp_path):
    assert contents(story.write_story(tmp_path / "a", 5, END).root) == contents(
        story.write_story(tmp_path / "b", 5, END).root
    )


def test_the_story_is_a_true_ledger_that_reaches_its_end_time(root):
    found = history(root)
    times = [datetime.fromisoformat(record["timestamp"]).timestamp() for record in found]
    assert times == sorted(times)
    assert END - 120 < times[-1] <= END
    assert all(map(hash_holds, found))
    assert sum(kind(record) == "TaskNodeCreated" for record in found) == 30


def test_there_are_both_kinds_of_archive_and_a_discarded_night(root):
    assert list(contents(root)) == [
        *("events.log", "archive-000001.jsonl.gz", "archive-000003.jsonl.zst"),
        *("events-000004.jsonl", "events-000005.jsonl"),
    ]
    (gap,) = (r["payload"] for r in history(root) if r["payload"].get("archive_destination") == "discarded")
    assert gap["classification_summary"]["discardable_noise_count"] == gap["original_event_count"] > 0


def test_the_showcase_tasks_are_as_named(root):
    assert outcomes(about(story.RECOVERED_TASK, root, archived=True)) == ["aborted_unrecoverable"]
    assert outcomes(about(story.RECOVERED_TASK, root, archived=False)) == ["success"]
    assert kind(about(story.FAILED_TASK, root, archived=False)[-1]) == "RedispatchExhausted"
    assert kind(about(story.RUNNING_TASK, root, archived=False)[-1]) == "PatchProposed"
    assert outcomes(about(story.ARCHIVED_TASK, root, archived=True)) == ["success"]
    assert not about(story.ARCHIVED_TASK, root, archived=False)
    assert max(len(str(record)) for record in about(story.LARGE_RECORD_TASK, root, archived=False)) > 2e6


def test_the_sequel_finishes_running_tasks_and_stops_taking_disk(tmp_path):
    writer, schedule = story.begin_story(tmp_path, 0, END)
    sequel = Sequel(writer, schedule, most_archives=2)
    for _ in range(100):
        sequel.advance(300)
    assert writer.segments.number >= 11
    assert len(segment_files(tmp_path)) == 5 + 2 + 2  # the story's, the archives, and two hot segments
    assert outcomes(about(story.RUNNING_TASK, tmp_path, archived=True)) == ["success"]


def test_the_live_demo_grows_and_is_removed():
    with live_demo() as path:
        active, deadline = segment_files(Path(path))[-1], time.monotonic() + 20
        while not active.stat().st_size:
            assert time.monotonic() < deadline
            time.sleep(0.02)
    assert not Path(path).parent.parent.exists()
