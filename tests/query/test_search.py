import json
import time

import pytest

import explorer
from explorer.query import sweep
from explorer.query.parser import parse
from explorer.query.patterns import finder
from explorer.query.terms import body_terms


def lines_found(tmp_path, lines, query):
    path = tmp_path / "app.jsonl"
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    with explorer.open(path) as log:
        return [event.line for event in log.events(query)]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("timeout", [1, 2, 3]),
        ("Timeout", [2]),
        (r"/time\S+/", [1, 2, 3]),
        ("/TIME/", [3]),
        ("msg~timeout", [1, 2, 3]),
        ("msg=timeout", [1]),
        ("échec", [4]),
    ],
)
def test_only_a_capital_makes_case_count(tmp_path, query, found):
    lines = [json.dumps({"msg": text}).encode() for text in ("timeout", "Timeout", "TIMEOUT", "ÉCHEC")]
    assert lines_found(tmp_path, lines, query) == found


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("1.50", [1, 2]),
        (r"/^1\.50$/", [1, 2]),
        ("n=1.5", [1, 2]),
        ("e19", []),
        ("n=18446744073709551616", []),
    ],
)
def test_numbers_are_found_as_they_are_written(tmp_path, query, found):
    lines = [b'{"n":1.50}', rb'{"\u006e":1.50}', rb'{"\u006e":18446744073709551617}']
    assert lines_found(tmp_path, lines, query) == found


@pytest.mark.parametrize("query", ["/(a+)+$/", "/(a|aa)*b/", "/(.*a){25}c/", "task:" + "*a" * 25 + "*b"])
def test_no_pattern_backtracks(tmp_path, query):
    line = json.dumps({"task_id": "a" * 3000, "msg": "a" * 100_000 + "!"}).encode()
    started = time.process_time()
    assert lines_found(tmp_path, [line], f"{query} nothing") == []
    assert time.process_time() - started < 5


def test_index_terms_choose_the_lines_that_are_read(ledger, monkeypatch):
    with ledger.segments.buffered():
        records = [ledger.emit("Noted", {"note": "needle"}, task=f"T-{n % 100}") for n in range(300)]
    read, blocks = [], sweep._blocks
    monkeypatch.setattr(sweep, "_blocks", lambda *given: read.append(given[3] - given[2]) or blocks(*given))
    with explorer.open(ledger.root) as log:
        assert len(log.events("task:T-7 OR level:error seq<5")) == 3
        assert (read, log.view.bodies.decoded) == ([], 0)
        for query in ("needle task:T-7", "task:T-7 -/thread/", "task:T-7 (payload.note=needle OR x)"):
            read.clear()
            assert len(log.events(query)) == 3
            assert read == [len(ledger.line(record)) for record in records[7::100]]


@pytest.mark.parametrize("kind", ["gz", "zst"])
def test_a_search_outlives_the_archiving_of_its_segment(ledger, kind):
    wanted = []
    for _ in range(3):
        wanted += [ledger.emit("Noted", {"note": note})["event_id"] for note in ("needle", "hay")][:1]
        ledger.rotate()
    with explorer.open(ledger.root) as log:
        events = iter(log.events("needle"))
        first = next(events)
        ledger.archive(1, kind)
        assert [event.id for event in (first, *events)] == wanted


def test_a_search_outlives_the_renaming_of_its_file(tmp_path):
    path = tmp_path / "app.log"
    path.write_text('{"msg":"hay"}\n{"msg":"needle"}\n')
    with explorer.open(path) as log:
        events = log.events("needle")
        path.rename(tmp_path / "app.log.1")
        path.write_text('{"msg":"needle, later"}\n' * 3)
        assert [event.body for event in events] == [{"msg": "needle"}]


def test_what_matched_can_be_shown():
    find = finder(body_terms(parse("上传 /f.il/ note~ED size>3 cause:x")))
    assert find("\ud83d 上传 FAILED") == [(2, 4), (5, 9), (9, 11)]
