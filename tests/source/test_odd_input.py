import copy
import gzip
import json
import tracemalloc
from datetime import UTC, datetime
from random import Random

import pytest

import explorer
from explorer.errors import EvexError
from explorer.formats.flowness import attribution
from explorer.source import lines
from tests.index.support import append, evex, ids, ids_of, json_rows, rows, work


def test_a_line_written_byte_by_byte_is_shown_once_when_it_is_whole(ledger):
    line = '{"event_id":"evt-1","payload":{"task_id":"任务"}}\n'.encode()
    with explorer.open(ledger.root) as log:
        for size in range(1, len(line) + 1):
            append(ledger.active, line[size - 1 : size])
            log.refresh()
            whole = size >= len(line) - 1
            assert [event.raw for event in log.events(task="任务")] == [line[:-1]] * whole
            assert ([task.events for task in log.tasks()], log.view.damaged_lines) == ([1] * whole, 0)
        assert log.notices == []


def test_a_record_fused_to_a_torn_one_is_one_damaged_row(ledger):
    first, torn = ledger.heartbeat(), ledger.line(ledger.record("X", {}))[:200]
    append(ledger.active, torn)
    fused, last = ledger.heartbeat(), ledger.heartbeat()
    result = evex("events", ledger.root, "--json")
    assert [row["id"] for row in json_rows(result)] == ids_of(first, last)
    assert "1 damaged line" in result.stderr
    assert evex("events", ledger.root, "-q", "is:damaged", "--raw").stdout == torn + ledger.line(fused)


def respelled(data, **options):
    return "".join(json.dumps(json.loads(line), **options) + "\n" for line in data.splitlines()).encode()


SPELLINGS = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "banner": lambda data: b"ledger v1 starting\n" + data,
    "long first line": lambda data: b"#" * 100_000 + b"\n" + data,
    "bad lines": lambda data: b"oops\n" * 5000 + data,
    "no last newline": lambda data: data[:-1],
    "spaced, sorted and escaped": lambda data: respelled(data, sort_keys=True),
    "escaped key": lambda data: data.replace(b'"task_id"', b'"task\\u005fid"'),
}


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings_give_the_same_events(ledger, spelling, alone):
    def answers():
        with explorer.open(ledger.active if alone else ledger.root) as log:
            events = [(e.id, e.type, e.time, sorted(e.tasks), e.level, e.summary) for e in log.events()]
            return events, rows(log.tasks()), ids(log.events("修复"))

    ledger.create_task("T-1", "修复")
    work(ledger, Random(0), 12)
    clean = answers()
    ledger.active.write_bytes(SPELLINGS[spelling](ledger.active.read_bytes()))
    assert answers() == clean


@pytest.mark.parametrize(
    "value",
    [
        *(b"NaN", b"-Infinity", b"1e999", b'"\\ud83d"', b"18446744073709551617", b'"\xff"'),
        *('"a\u2028b\x85"'.encode(), b"9" * 5000, b'{"a":' * 200 + b"1" + b"}" * 200),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_unusual_values_keep_their_task_and_their_bytes(ledger, value):
    line = ledger.line(ledger.record("FixCompleted", {"task_id": "A", "outcome": "?"})).replace(b'"?"', value)
    append(ledger.active, line)
    with explorer.open(ledger.root) as log:
        (event,) = log.events(task="A")
        assert (event.raw + b"\n", event.as_json()["type"]) == (line, "FixCompleted")
        assert event.body["payload"]["outcome"]
        assert log.verify().differences == []
        if value.startswith(b"184"):
            assert event.body["payload"]["outcome"] == 2**64 + 1


@pytest.mark.parametrize("depth", [500, 990, 1020, 100_000])
def test_very_deep_nesting_is_no_crash(ledger, depth):
    line = ledger.line(ledger.record("FixCompleted", {"task_id": "A", "outcome": "?"}))
    append(ledger.active, line.replace(b'"?"', b'{"a":' * depth + b"1" + b"}" * depth))
    last = ledger.heartbeat()
    with explorer.open(ledger.root) as log:
        assert [event.as_json() for event in log.events()][-1]["id"] == last["event_id"]
        assert log.verify().differences == []


def places(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from places(inner, (*path, key))


ODD = [None, "", 7, -(2**70), 1.5, True, [], [None, [1]], {}, {"a": []}, "\ud83d", "\0", ...]
FIELDS = (
    "task_id outcome description parent_task_id source_task_id target_task_id dependency_type finding_id "
    "goal_session_id envelope_event_id resource frozen_task_ids entry package_content before_state "
    "input_hash resolver_id segment_range original_event_count rejection_reasons dispatch_to evidence"
)


def test_any_field_of_any_type_may_be_empty_absent_or_of_another_type(ledger):
    random, written = Random(0), []
    for kind in sorted(attribution.TYPES | {"DeadLetterEnqueued", "DaemonRunCompleted", "Unknown"}) * 40:
        fields = {name: random.choice([*ODD[:-1], "A", "B"]) for name in FIELDS.split()}
        record = ledger.record(kind, {}, wrapped=(wrapped := random.random() < 0.3))
        payload = record["payload"]["stub_original_payload"] if wrapped else record["payload"]
        payload |= copy.deepcopy({"after_state": fields, "archive_destination": "discarded"})
        *parents, key = random.choice([path for path in places(record) if path != ("batch_id",)])
        holder = record
        for parent in parents:
            holder = holder[parent]
        holder[key] = random.choice(ODD)
        if holder[key] is ...:
            del holder[key]
        written.append(json.dumps(record).encode())
    append(ledger.active, b"\n".join(written))
    with explorer.open(ledger.root) as log:
        assert [event.raw for event in log.events()] == written
        for task in log.tasks():
            assert len(log.events(task=task.id)) == task.events
        assert log.verify().differences == []
    assert len(json_rows(evex("events", ledger.root, "--json"))) == len(written)
    for command in (["events"], ["tasks"], ["tasks", "--json"], ["why", "A"], ["status"]):
        assert evex(*command, ledger.root).returncode == 0


def test_a_70_mb_record_between_two_small_ones(ledger):
    first = ledger.dispatch("A")
    append(
        ledger.active, b'{"event_id":"evt-big","payload":{"task_id":"A","x":"%s"}}\n' % (b"x" * 70_000_000)
    )
    last = ledger.dispatch("A")
    with explorer.open(ledger.root) as log:
        listed = [event.as_json()["id"] for event in log.events(task="A")]
        assert (listed, log.view.bodies.decoded) == ([first["event_id"], "evt-big", last["event_id"]], 2)
        assert len(log.get("evt-big").raw) == log.get("evt-big").size > 70_000_000


@pytest.mark.parametrize("kind", ["hot", "gz", "zst"])
def test_a_record_over_the_limit_is_skipped_in_bounded_memory(ledger, monkeypatch, kind):
    monkeypatch.setattr(lines, "LARGEST_RECORD", 1 << 20)
    monkeypatch.setattr("explorer.log._PARALLEL_FROM", 1 << 40)
    ledger.rotate()
    first = ledger.dispatch("A")
    append(ledger.active, b'{"x":"%s"}\n' % Random(0).randbytes(10 << 20).hex().encode())
    ledger.segments.max_bytes = 1 << 40
    last = ledger.dispatch("A")
    ledger.rotate()
    if kind != "hot":
        ledger.archive(1, kind)
    tracemalloc.start()
    try:
        with explorer.open(ledger.root) as log:
            events = log.events(task="A")
            assert len(events) == 2
            assert tracemalloc.get_traced_memory()[1] < 10 << 20
            assert ids(events) == ids_of(first, last)
            assert ":2: skipped a record over the limit" in log.view.warnings()[0]
            (skipped,) = log.events("is:damaged")
            assert "over the limit" in skipped.summary
            with pytest.raises(EvexError, match="over the limit"):
                skipped.raw  # noqa: B018
    finally:
        tracemalloc.stop()


def test_a_binary_file_among_the_logs_is_one_notice(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"message":"hello"}\n')
    (tmp_path / "b.log").write_bytes(Random(0).randbytes(50_000))
    result = evex("events", tmp_path)
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 1)
    (notice,) = result.stderr.splitlines()
    assert "b.log: expected UTF-8 JSON Lines" in notice


@pytest.mark.parametrize(
    "data",
    [
        *('{"a":1}\n{"a":2}\n'.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be")),
        *(b'[{"a":1},{"a":2}]', b'[\n  {\n    "a": 1\n  }\n]\n', b"a,b\n1,2\n", gzip.compress(b"a,b\n")),
        b'{"a":1}\r{"a":2}\r',
    ],
)
def test_a_file_with_no_json_line_says_what_was_expected(tmp_path, data):
    (path := tmp_path / "app.log").write_bytes(data)
    with pytest.raises(EvexError, match="expected UTF-8 JSON Lines"):
        explorer.open(path)


def test_times_in_any_spelling_and_a_clock_that_steps_back(ledger):
    noon = datetime(2026, 7, 1, 12, tzinfo=UTC)
    epochs = [int(noon.timestamp()) * 1000**power for power in range(4)]
    same = ["2026-07-01T12:00:00Z", "2026-07-01T15:00:00+03:00", "2026-07-01 12:00:00", *epochs]
    for time in (*same, "soon", "0001-01-01T00:00:00+05:00", "9999-12-31T23:59:59Z", "2026-07-01T11:00:00Z"):
        ledger.write(ledger.record("X", {"task_id": "A"}) | {"timestamp": time})
    with explorer.open(ledger.root) as log:
        earlier = noon.replace(hour=11)
        assert [event.time for event in log.events()] == [noon] * len(same) + [None] * 3 + [earlier]
        assert (log.task("A").first, log.task("A").last) == (earlier, noon)
