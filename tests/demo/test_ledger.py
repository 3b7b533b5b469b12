import pytest

from explorer.demo.ledger import LedgerWriter
from tests.demo.reading import contents, hash_holds, history, kind, records_of, segment_files


@pytest.fixture
def writer(tmp_path):
    return LedgerWriter(tmp_path / ".towow")


def test_a_record_is_compact_utf8_with_nulls_and_a_true_hash(writer):
    record = writer.emit("NatureJudgmentCaptured", {"quote": "修复", "tiny": 1e-7}, task="T-1")
    line = writer.active.read_bytes()
    assert line == writer.line(record)
    assert b'"sequence_number":0,"timestamp":"2026-07-01T08:00:00Z","transaction_id":null,' in line
    assert '"payload":{"quote":"修复",'.encode() in line
    assert hash_holds(records_of(writer.active)[0])


def test_the_same_seed_gives_the_same_bytes(tmp_path):
    def written(name, seed):
        writer = LedgerWriter(tmp_path / name, seed=seed)
        writer.rotate()
        writer.create_task("T-1", "Add a cart")
        writer.rotate()
        writer.archive(1)
        return contents(writer.root)

    assert written("a", 1) == written("b", 1) != written("c", 2)


def test_a_ledger_is_continued_only_from_a_given_seq(writer):
    writer.rotate()
    first = writer.heartbeat()
    with pytest.raises(ValueError, match="next seq"):
        LedgerWriter(writer.root)
    second = LedgerWriter(writer.root, seq=writer.seq).heartbeat()
    assert records_of(writer.active) == [first, second]
    assert second["sequence_number"] == 1
    assert second["event_id"] != first["event_id"]


def test_an_accepted_commit_is_an_envelope_then_one_batch(writer):
    envelope, event, sentinel = writer.finish("T-1")
    assert (envelope["batch_id"], envelope["payload"]["task_id"]) == (None, "T-1")
    assert event["batch_id"] == sentinel["batch_id"] is not None
    assert (event["batch_position"], sentinel["batch_position"]) == (0, 1)
    assert sentinel["payload"]["envelope_event_id"] == envelope["event_id"]
    assert writer.publish("T-1")[0]["payload"]["task_id"].startswith("session:")


def test_a_rejected_commit_never_writes_its_events(writer):
    writer.commit("T-1", ("PatchProposed", {}), reject="write_conflict")
    written = [kind(record) for record in history(writer.root)]
    assert written == ["TransactionEnvelopeSubmitted", "LockReleased", "CommitRejected"]


@pytest.mark.parametrize(("limit", "sizes"), [({"max_lines": 4}, [4, 2]), ({"max_bytes": 1}, [1, 2, 1, 2])])
def test_rotation_never_splits_a_write(tmp_path, limit, sizes):
    writer = LedgerWriter(tmp_path, **limit)
    writer.finish("T-1")
    writer.finish("T-2")
    assert [len(records_of(path)) for path in segment_files(tmp_path)] == sizes


@pytest.fixture
def sealed(writer):
    writer.rotate()
    written = [writer.heartbeat(), *writer.finish("T-1")]
    writer.rotate()
    return written


@pytest.mark.parametrize(("compression", "keep_hot"), [("gz", False), ("zst", True)])
def test_archiving_moves_a_whole_segment_and_says_so(writer, sealed, compression, keep_hot):
    assert records_of(writer.archive(1, compression, keep_hot)) == sealed
    assert writer.segments.hot(1).exists() == keep_hot
    assert records_of(writer.active)[1]["payload"]["segment_range"] == {"start_seq": 0, "end_seq": 3}


def test_discarding_leaves_only_the_notice(writer, sealed):
    writer.discard(1)
    _, notice, _ = history(writer.root)
    assert notice["payload"]["archive_destination"] == "discarded"


def test_compaction_keeps_whole_batches_hot(writer, sealed):
    archive = writer.compact(1, lambda record: kind(record) == "TaskRunCompleted")
    assert records_of(archive) == sealed
    assert records_of(writer.segments.hot(1)) == sealed[2:]


@pytest.mark.parametrize("number", [0, 2])
def test_the_base_and_active_segments_cannot_be_archived(writer, sealed, number):
    with pytest.raises(ValueError, match="sealed"):
        writer.archive(number)
