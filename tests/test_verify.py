from random import Random

import pytest

import explorer
from explorer.demo import payloads
from explorer.index.part import encode, section_key
from explorer.tasks import state
from tests.index.support import append, assert_true_to_disk, evex, json_rows, shrink, spoil, work


@pytest.fixture
def root(ledger, monkeypatch):
    shrink(monkeypatch, part_bytes=1 << 20)
    ledger.segments.max_lines = 40
    work(ledger, Random(0), 50)
    ledger.archive(1)
    with explorer.open(ledger.root) as log:
        log.tasks()
    return ledger.root


WRONG = {
    "marks": lambda part: [4] * part.info.rows,
    "notes": lambda part: [],
    "names": lambda part: [],
    "groups": lambda part: [1 if group else 0 for group in part["groups"]],
    "owners": lambda part: [[["Tother"], rows] for _, rows in part["owners"]],
    "ids": lambda part: [7] * part.info.rows,
}


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("section", WRONG)
def test_a_wrong_section_with_a_good_checksum_is_found_and_rebuilt(root, section, archived):
    with explorer.open(root) as log:
        part = next(span.part for span in log.whole_view().spans if span.file.archived == archived)
        wrong = {section_key(part.info.id, section): encode(section, WRONG[section](part))}
        assert part.shelf.store.write({}, wrong, lambda _: ())
        (difference,) = log.verify().differences
        assert difference.startswith(f"{'catalogue' if archived else 'index'} of {part.file.name}")
        assert_true_to_disk(log, root)
        assert log.verify().differences == []


def test_a_wrong_snapshot_is_found_and_the_command_exits_1_once(root):
    with explorer.open(root) as log:
        fold = log.board.update(log.whole_view())
        fold.states["T-1"][state.ERRORS] += 1
        log.board.saved.take(fold, log.view)
    result = evex("verify", root)
    assert (result.returncode, b"task T-1 differs" in result.stdout) == (1, True)
    assert evex("verify", root).returncode == 0
    with explorer.open(root) as log:
        assert_true_to_disk(log, root)


def test_sound_snapshots_with_and_without_archives_are_checked_and_kept(root, cache):
    with explorer.open(root, hot_only=True) as log:
        log.tasks()
    with explorer.open(root) as log:
        verdict = log.verify()
    assert (verdict.differences, verdict.snapshots, len(list(cache.glob("*/snapshot-*")))) == ([], 2, 2)


def test_a_garbled_snapshot_is_found(root, cache):
    spoil(next(cache.glob("*/snapshot-*")), "garbled", Random(0))
    with explorer.open(root) as log:
        assert ["checksum" in difference for difference in log.verify().differences] == [True]


def test_a_log_that_changed_since_the_last_look_is_no_difference(ledger, root):
    with explorer.open(root) as log:
        ledger.active.write_bytes(ledger.active.read_bytes().replace(b"T-1", b"T-2"))
        assert log.verify().differences == []


def test_the_ledgers_own_health_is_reported(ledger):
    ledger.write(
        ledger.record("X", {"note": "修复", "small": 1e-7}), ledger.record("X", {}) | {"payload": {"a": 1}}
    )
    ledger.rotate()
    ledger.seq = 1
    ledger.heartbeat()
    append(ledger.active, b"torn\n")
    ledger.write(*ledger.prepare_commit("A", *[payloads.run_completed("A", "r", "success")] * 2)[:-1])
    result = evex("verify", ledger.root, "--json")
    assert result.returncode == 0
    assert (
        json_rows(result)[0].items()
        >= {
            "hash_mismatches": ["events.log:2"],
            "repeated_seqs": [1],
            "damaged_lines": 1,
            "uncommitted": 2,
            "uncommitted_batches": 1,
        }.items()
    )
