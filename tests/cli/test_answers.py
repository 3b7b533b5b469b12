import pytest

from tests.cli.command import evex

ODD_LINES = [
    b'{"msg":"\\u4efb\\u52a1", "n": 1.50, "big": 18446744073709551617, "items":[{"k":"a\\nb"}, {"k":2}]}\r\n',
    b'{"msg":"\\ud83d \xff \xe2\x80\xa8 \\u001b[2J","n":NaN}\n',
    b'{"msg":"no newline"}',
]


@pytest.fixture
def odd(tmp_path):
    (path := tmp_path / "odd.jsonl").write_bytes(b"".join(ODD_LINES))
    return path


@pytest.fixture
def root(ledger):
    """T-1 is created in the base segment, fails in an archive and is rejected in a hot segment."""
    ledger.create_task("T-1", "修复 upload")
    ledger.rotate()
    ledger.finish("T-1", "aborted_external")
    envelope, *batch = ledger.prepare_commit("T-1", reject="write_conflict")
    ledger.write(envelope)
    ledger.rotate()
    ledger.write(*batch)
    ledger.archive(1)
    return ledger.root


def test_answers_come_from_the_whole_history(root):
    events = evex("task", "T-1", root, "--json")
    assert (events.status, events.notes) == (0, [])
    assert events.column("archived") == [False] * 2 + [True] * 4 + [False] * 2
    assert events.rows[0]["time"] == "2026-07-01T08:00:00.250000Z"
    assert evex("tasks", root, "--json").column("status") == ["failed"]
    assert evex("why", "T-1", root, "--json").column("role") == ["failure", "cause", "failure"]
    assert evex("why", "T-1", root, "--raw").column("event_type")[-1] == "CommitRejected"
    assert "\nFirst never recovered: aborted_external\n" in evex("why", "T-1", root).text


def test_hot_only_says_what_it_left_out(root):
    evex("tasks", root)  # the catalogue that this leaves must not count
    for command in (
        ["events"],
        ["task", "T-1"],
        ["why", "T-1"],
        ["tasks"],
        ["status"],
        ["show", "events.log:1"],
    ):
        result = evex(*command, root, "--hot-only")
        assert "evex: --hot-only: 1 archive left out" in result.notes
        assert "archive-000001" not in result.text
    assert "created?" in evex("tasks", root, "--hot-only").text
    assert "Partial: 1 archive not read" in evex("why", "T-1", root, "--hot-only").text


def test_status_scans_nothing_and_counts_this_runs_work(root, ledger):
    assert evex("status", root, "--json").column("archives_unscanned") == [1]
    ledger.heartbeat()
    ledger.heartbeat()
    assert evex("status", root, "--json").column("lines_parsed") == [2]
    assert evex("verify", root).status == 0


def test_show_finds_a_hot_commits_task_in_an_archive(root):
    assert evex("show", "events-000002.jsonl:2", root, "--json").column("tasks") == [["T-1"]]


def test_show_by_id_or_place(root, tmp_path):
    row = evex("events", root, "-q", "is:archived", "--json").rows[1]
    fresh = {"EVEX_CACHE_DIR": str(tmp_path / "fresh")}
    by_id = evex("show", row["id"], root, "--raw", env=fresh)
    assert by_id.out == evex("show", f"{row['file']}:{row['line']}", root, "--raw").out
    assert len(by_id.out) == row["size"] + 1
    assert evex("show", row["id"], root, "--json").rows == [row | {"body": by_id.rows[0]}]


@pytest.mark.parametrize(
    ("when", "statuses"), [("0", []), ("3", ["created"]), ("4", ["failed"]), ("2026-07-01", ["failed"])]
)
def test_the_past(root, when, statuses):
    result = evex("--at", when, "tasks", root, "--json")
    assert (result.status, result.column("status")) == (0 if statuses else 1, statuses)


def test_queries_and_counts(root):
    counted = evex("events", root, "-q", "-level:info", "-q", "seq>4", "--count-by", "type", "--json")
    assert counted.rows == [{"value": "CommitRejected", "count": 1}]
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "修复 upload" in evex("tasks", root, "-q", "修复", env=ascii_locale).text


def test_raw_is_the_original_bytes(odd):
    assert evex("events", odd, "--raw").out == odd.read_bytes() + b"\n"
    assert evex("show", "odd.jsonl:2", odd, "--raw").out == ODD_LINES[1]
    assert len(evex("events", odd, "--json").rows) == 3


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (["odd.jsonl:1", "--field", "n"], "1.50\n"),
        (["odd.jsonl:1", "--field", ".big"], "18446744073709551617\n"),
        (["odd.jsonl:1", "--field", "msg"], "任务\n"),
        (["odd.jsonl:1", "--field", "items[].k"], "a\nb\n2\n"),
        (["odd.jsonl:1", "--field", "items[0].k", "--json"], '"a\\nb"\n'),
        (["odd.jsonl:2", "--field", "n"], "NaN\n"),
    ],
)
def test_a_field_is_printed_unaltered(odd, arguments, printed):
    assert evex("show", *arguments[:1], odd, *arguments[1:]).text == printed


def test_a_body_keeps_its_numbers(odd):
    assert '  "n": 1.50,\n  "big": 18446744073709551617,\n' in evex("show", "odd.jsonl:1", odd).text
    assert ODD_LINES[0].strip() in evex("show", "odd.jsonl:1", odd, "--json").out


def test_a_field_of_a_wrapped_event(ledger):
    event = ledger.dispatch("T-1", reason="ready")["event_id"]
    assert evex("show", event, ledger.root, "--field", "payload.reason").text == "ready\n"


def test_lines_that_are_no_events_are_counted_and_listed(ledger):
    ledger.create_task("T-1", "Work")
    ledger.segments.append(b"panic\n", 1)
    ledger.write(ledger.record("Noted", {}, batch="b-open"))
    result = evex("events", ledger.root)
    assert (result.status, len(result.out.splitlines())) == (0, 3)
    assert [note.partition(" left out")[0] for note in result.notes] == [
        "evex: 1 damaged line",
        "evex: 1 uncommitted record",
    ]
    assert evex("events", ledger.root, "-q", "is:damaged", "--raw").out == b"panic\n"
    assert evex("events", ledger.root, "-q", "is:uncommitted", "--json").column("line") == [5]
    assert evex("show", "events.log:5", ledger.root).notes == [
        "evex: events.log:5 is no event: it is uncommitted"
    ]


@pytest.mark.parametrize("query", ["", "noted"])
def test_a_cut_archive_gives_its_good_rows_and_status_2(ledger, query):
    ledger.rotate()
    with ledger.segments.buffered():
        for _ in range(500):
            ledger.emit("Noted", {})
    ledger.rotate()
    archive = ledger.archive(1)
    archive.write_bytes(archive.read_bytes()[:-2000])
    result = evex("events", ledger.root, "-q", query, "--json")
    assert result.status == 2
    assert 0 < sum(result.column("archived")) < 500
    assert any(archive.name in note for note in result.notes)


def test_a_home_made_log_is_mapped_by_file_and_options(tmp_path):
    (log := tmp_path / "app.log").write_text('{"ctx": {"job": "a"}, "hosts": ["b"], "sev": "error"}\n')
    (config := tmp_path / "map.toml").write_bytes(
        b'\xef\xbb\xbftask-field = "ctx.job"\r\nlevel_field = "sev"\r\n'
    )
    mapped = evex("events", log, "--config", config, "--json")
    assert (mapped.column("tasks"), mapped.column("level"), mapped.notes) == ([["a"]], ["error"], [])
    assert evex("tasks", log, "--config", config, "--task-field", "hosts[0]", "--json").column("id") == ["b"]
    assert evex("tasks", log, "--task-field", "ctx.Job").notes == ["evex: task-field: no record has ctx.Job"]
