"""The two formats that Flowness's demos write."""

from tests.formats.transcripts import column, jury_story, only_task, proposal_story, roles, tasks_in, write


def test_a_proposed_record_counts_once_its_proposal_is_accepted(tmp_path):
    path = write(tmp_path / "ledger.jsonl", proposal_story()[:-1])
    assert column(path, "id", "type:proposed_record") == []
    write(path, proposal_story())
    assert column(path, "id", "type:proposed_record") == ["r2"]
    assert column(path, "line", "is:uncommitted") == [4]


def test_a_proposal_is_a_task(tmp_path):
    path = write(tmp_path / "ledger.jsonl", proposal_story())
    found = {id: (task.title, task.status, task.events) for id, task in tasks_in(path).items()}
    assert found == {"P-1": ("add a check", "completed", 3), "P-2": ("drop a check", "failed", 2)}
    assert roles(path, "P-2") == {("cause", 3), ("failure", 5)}


def test_a_blocked_run_recovers_in_the_next_round(tmp_path):
    path = write(tmp_path / "events.jsonl", jury_story()[:4])
    assert only_task(path).status == "blocked"
    task = only_task(write(path, jury_story()))
    assert (task.status, task.errors) == ("completed", 1)
    assert roles(path, task.id) == {("cause", 3), ("failure", 4), ("recovery", 6)}
