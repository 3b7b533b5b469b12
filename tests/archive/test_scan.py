import gzip
from random import Random

import pytest
import zstandard

import explorer
from explorer.errors import CancelledError
from explorer.log import Log
from explorer.progress import Monitor
from tests.index.support import assert_true_to_disk, evex, ids, ids_of, json_rows, work


@pytest.fixture
def finished(ledger):
    """Task A is planned in the base segment and finished in segment 1, whose records this gives."""
    ledger.create_task("A", "Upload")
    ledger.publish("A")
    ledger.rotate()
    records = ledger.finish("A")
    ledger.rotate()
    ledger.create_task("B", "Later")
    return records


@pytest.mark.parametrize("kind", ["gz", "zst"])
def test_a_scan_never_changes_the_hot_index(ledger, finished, kind):
    ledger.archive(1, kind)
    cold, hot = finished[0]["event_id"], ledger.heartbeat()["event_id"]
    for unscanned in (1, 0):
        with explorer.open(ledger.root) as log:
            before = log.status()
            assert (before["archives_unscanned"], cold in log, hot in log) == (unscanned, False, True)
            assert log.get(cold).archived
            assert (cold in log, hot in log) == (False, True)
            assert log.status()["hot_events"] == before["hot_events"]
            assert unscanned or log.history.lines_parsed == 0


def test_a_status_that_an_unscanned_archive_could_change_is_provisional(ledger, finished):
    ledger.archive(1)
    result = evex("tasks", ledger.root, "--json", "--hot-only")
    assert "1 archive left out" in result.stderr
    assert [(row["status"], row["provisional"], row["complete"]) for row in json_rows(result)] == [
        ("planned", True, False),
        ("created", False, False),
    ]
    with explorer.open(ledger.root) as log:
        assert [(t.status, t.provisional, t.complete) for t in log.tasks()] == [
            ("completed", False, True),
            ("created", False, True),
        ]


def test_a_segment_archived_while_open_is_catalogued_at_once(ledger, finished):
    with explorer.open(ledger.root) as log:
        ledger.archive(1)
        log.refresh()
        assert log.notices == ["events/hot/events-000001.jsonl was archived"]
        assert not log.view.unscanned
        assert finished[0]["event_id"] not in log


def test_an_event_both_hot_and_archived_appears_once_as_hot(ledger, finished):
    ledger.archive(1, keep_hot=True)
    with explorer.open(ledger.root) as log:
        assert_true_to_disk(log, ledger.root)
        assert not log.events("is:archived")
        assert finished[0]["event_id"] in log


def test_after_compaction_the_archive_gives_the_order(ledger, finished):
    ledger.compact(1, lambda record: record["batch_id"])
    with explorer.open(ledger.root) as log:
        events = log.events(task="A")[-3:]
        assert ids(events) == ids_of(*finished)
        assert [event.archived for event in events] == [True, False, False]
        assert [event.id in log for event in events] == [False, True, True]


def test_a_discarded_segment_is_a_gap(ledger, finished):
    ledger.discard(1)
    with explorer.open(ledger.root) as log:
        assert [gap[1:] for gap in log.view.gaps] == [(6, 8, 3)]
    assert "discarded 3 events" in evex("events", ledger.root).stderr


def test_a_cancelled_scan_keeps_what_it_finished(ledger, monkeypatch):
    monkeypatch.setattr("explorer.index.jobs._BATCH_FILES", 1)
    ledger.segments.max_lines = 10
    work(ledger, Random(0), 30)
    for number in (1, 2, 3):
        ledger.archive(number)
    with Log(ledger.root) as log:
        reports = []
        with pytest.raises(CancelledError):
            log.history.scan(Monitor(reports.append, lambda: bool(reports)))
        assert len(log.view.unscanned) == 2
        assert_true_to_disk(log, ledger.root)


def long_window(data):
    settings = zstandard.ZstdCompressionParameters(window_log=31)
    stream = zstandard.ZstdCompressor(compression_params=settings).compressobj()
    return stream.compress(data) + stream.flush()


PACKERS = {
    "gz members": lambda data: gzip.compress(data[:900]) + gzip.compress(b"") + gzip.compress(data[900:]),
    "gz padded": lambda data: gzip.compress(data) + bytes(512),
    "zst frames": lambda data: zstandard.compress(data[:900]) + zstandard.compress(data[900:]),
    "zst sizeless": zstandard.ZstdCompressor(write_content_size=False).compress,
    "zst skippable": lambda data: b"\x50\x2a\x4d\x18\x02\0\0\0ab" + zstandard.compress(data),
    "zst long": long_window,
}


@pytest.mark.parametrize("packer", PACKERS)
def test_every_kind_of_archive_is_read_whole(ledger, finished, packer):
    data = ledger.segments.read_sealed(1)
    archive = ledger.archive(1, packer.split()[0])
    archive.write_bytes(PACKERS[packer](data))
    for path, query in ((ledger.root, "is:archived"), (archive, "")):
        with explorer.open(path) as log:
            assert b"".join(log.events(query).json_lines()) == data
            assert not log.view.faults


@pytest.mark.parametrize("data", [b"", gzip.compress(b""), zstandard.compress(b"")])
def test_an_empty_archive_is_no_fault(ledger, finished, data):
    ledger.archive(1).write_bytes(data)
    with explorer.open(ledger.root) as log:
        assert not log.events("is:archived")
        assert not log.view.faults + log.view.unscanned


@pytest.mark.parametrize("kind", ["gz", "zst"])
@pytest.mark.parametrize("how", ["cut", "corrupt"])
@pytest.mark.parametrize("count", [3, 400])
def test_a_damaged_archive_gives_its_good_rows_and_is_never_catalogued(ledger, kind, how, count):
    ledger.rotate()
    written = ids_of(*(ledger.heartbeat() for _ in range(count)))
    ledger.rotate()
    data = ledger.segments.read_sealed(1)
    archive = ledger.archive(1, kind)
    pack = gzip.compress if kind == "gz" else zstandard.ZstdCompressor(write_checksum=True).compress
    archive.write_bytes(pack(data)[:-2] + (b"" if how == "cut" else b"??"))
    result = evex("events", ledger.root, "--json", "-q", "is:archived")
    assert (result.returncode, archive.name in result.stderr) == (2, True)
    assert [row["id"] for row in json_rows(result)] == written
    with explorer.open(ledger.root) as log:
        assert log.status()["archives_unscanned"] == 1
        archive.write_bytes(pack(data))
        log.refresh()
        assert (ids(log.events("is:archived")), log.view.faults) == (written, [])
