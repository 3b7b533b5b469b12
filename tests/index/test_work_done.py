"""How much is read and decoded, by counting."""

import os
from random import Random

import pytest

import explorer
from explorer.errors import LogChangedError
from explorer.index import change
from explorer.lru import Lru
from tests.index.support import append, assert_true_to_disk, evex, ids, ids_of, json_rows, work


def test_seven_events_among_100_000_decode_seven_bodies_and_two_appended_parse_two_lines(ledger):
    line = b'{"event_id":"evt-%d","sequence_number":%d,"event_type":"X","payload":{"task_id":"T-%d"}}\n'
    append(ledger.active, b"".join(line % (n, n, n % 14_286) for n in range(100_000)))
    with explorer.open(ledger.root) as log:
        for _ in range(2):
            assert [event.body["payload"]["task_id"] for event in log.events("task:T-5")] == ["T-5"] * 7
            assert log.view.bodies.decoded == 7
        ledger.emit("X", {}), ledger.emit("X", {})
        assert (log.refresh(), log.history.lines_parsed) == (2, 100_002)
    ledger.emit("X", {}), ledger.emit("X", {})
    for parsed in (2, 0):
        assert json_rows(evex("status", ledger.root, "--json"))[0]["lines_parsed"] == parsed


def test_many_small_appends_are_merged_without_parsing_again(ledger):
    with explorer.open(ledger.root) as log:
        for step in range(60):
            work(ledger, Random(step))
            log.refresh()
        assert_true_to_disk(log, ledger.root)
        assert log.history.lines_parsed == ledger.seq
        assert len(log.view.spans) < 10


def test_the_cache_is_bounded_by_weight_and_drops_the_least_recent():
    cache = Lru(10)
    cache.put("a", 1, 4), cache.put("b", 2, 4), cache.get("a"), cache.put("c", 3, 4), cache.put("d", 4, 11)
    assert ([cache.get(key) for key in "abcd"], cache.weight) == ([1, None, 3, None], 8)


@pytest.fixture
def segment(ledger):
    """Segment 1 of three, with ten events."""
    for _ in range(3):
        for _ in range(10):
            ledger.dispatch("T-1")
        ledger.rotate()
    return ledger.segments.hot(1)


def replace(path, data):
    path.with_name("draft").write_bytes(data)
    path.with_name("draft").replace(path)


CHANGES = {
    "cut short": (lambda path, lines: path.write_bytes(b"".join(lines[:4])), 4),
    "rewritten": (lambda path, lines: path.write_bytes(b"".join(lines[::-1])), 10),
    "rewritten, longer": (lambda path, lines: path.write_bytes(b"".join(lines[::-1] + lines)), 20),
    "replaced": (lambda path, lines: replace(path, b"".join(lines[3:])), 7),
    "removed": (lambda path, lines: path.unlink(), 0),
}


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("what", CHANGES)
def test_only_the_changed_file_is_read_again_and_the_user_is_told(ledger, segment, what, restart):
    alter, lines = CHANGES[what]
    with explorer.open(ledger.root) as first:
        alter(segment, segment.read_bytes().splitlines(True))
        with explorer.open(ledger.root) if restart else first as log:
            log.refresh()
            assert log.history.lines_parsed == lines + (0 if restart else 30)
            (notice,) = log.notices
            assert notice.startswith(f"events/hot/{segment.name} was {what.partition(',')[0]}")
            assert_true_to_disk(log, ledger.root)


def test_a_file_that_was_only_touched_is_not_parsed_again(ledger, segment):
    with explorer.open(ledger.root) as log:
        os.utime(segment, (1, 1))
        log.refresh()
        assert (log.notices, log.history.lines_parsed) == ([], 30)


def test_a_rewrite_in_the_middle_of_a_growing_file_is_noticed(ledger, segment, monkeypatch):
    monkeypatch.setattr(change, "_SHALLOW", 0)
    lines = segment.read_bytes().splitlines(True)
    with explorer.open(ledger.root) as log:
        lines[5] = lines[5].replace(b"T-1", b"T-2")
        segment.write_bytes(b"".join(lines) + b"\n")
        later = change.time.time_ns() + 10**9
        monkeypatch.setattr(change.time, "time_ns", lambda: later)
        log.refresh()
        assert_true_to_disk(log, ledger.root)


def test_a_file_archived_between_listing_and_opening(ledger, segment, monkeypatch):
    listed = explorer.source.origin.Origin.list_files

    def list_then_archive(origin):
        found = listed(origin)
        if segment.exists():
            ledger.archive(1)
        return found

    monkeypatch.setattr("explorer.source.origin.Origin.list_files", list_then_archive)
    with explorer.open(ledger.root) as log:
        assert_true_to_disk(log, ledger.root)


@pytest.mark.parametrize("what", ["archived", "compacted", "rewritten", "replaced"])
def test_held_events_follow_their_records(ledger, segment, what):
    lines = segment.read_bytes().splitlines(True)
    with explorer.open(ledger.root) as log:
        held = log.events()[10:20]
        if what == "archived":
            ledger.archive(1)
        elif what == "compacted":
            ledger.compact(1, lambda record: record["sequence_number"] % 2)
        else:
            (replace if what == "replaced" else type(segment).write_bytes)(segment, b"".join(lines[::-1]))
        assert [event.raw + b"\n" for event in held] == lines
        assert len(log.notices) == 1
        assert log.history.lines_parsed < 50


def test_a_held_event_whose_record_has_gone_never_shows_another(ledger):
    old, new = (ledger.record("X", {}) for _ in range(2))
    ledger.write(old)
    with explorer.open(ledger.root) as log:
        (held,) = log.events()
        ledger.active.write_bytes(ledger.line(new))
        with pytest.raises(LogChangedError):
            held.raw  # noqa: B018
        assert ids(log.events()) == ids_of(new)
