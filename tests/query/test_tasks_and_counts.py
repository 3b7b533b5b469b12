import pytest

import explorer


@pytest.fixture
def log(ledger):
    ledger.create_task("T-1", "Fix the upload")
    ledger.create_task("T-2", "修复 Upload", parent="T-1")
    ledger.create_task("T-3", "Ship it")
    ledger.depend("T-2", "T-3")
    ledger.finish("T-1")
    ledger.emit(
        "Noted", {"tags": ["a", "b", "a"], "n": 18446744073709551615}, task="T-1", run="r", actor="api"
    )
    ledger.emit("Noted", {"tags": ["a"], "n": None}, task="T-2", run="r", actor="job", wrapped=True)
    ledger.finish("T-2", "aborted_external")
    with explorer.open(ledger.root) as log:
        yield log


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("status:failed", "2"),
        ("is:stuck", "23"),
        ("-is:stuck", "1"),
        ("upload", "12"),
        ("Upload", "2"),
        ("/^t-[13]$/", "13"),
        ("title:修复", "2"),
        ("parent:T-1", "2"),
        ("task:T-*", "123"),
        ("errors>0", "2"),
        ("tokens>=0", ""),
        ("is:provisional", ""),
        ("level:error", "2"),
        ("-level:error", "13"),
        ("actor:api type:Noted", "1"),
        ("actor:api type:TaskRunCompleted", ""),
        ("payload.tags=b OR status:blocked", "13"),
        ("-level:error OR actor:api", "13"),
        ("task:T-* (-level:error OR actor:api)", "13"),
    ],
)
def test_task_queries(log, query, numbers):
    assert [task.id for task in log.tasks(query)] == [f"T-{number}" for number in numbers]


def test_a_query_on_the_past_sees_no_later_event(log):
    failure = log.events("level:error")[0]
    assert log.tasks("level:error", at=failure.seq - 1) == []
    assert [task.id for task in log.tasks("level:error", at=failure.seq)] == ["T-2"]


@pytest.mark.parametrize(
    ("key", "counts"),
    [
        ("type", {"Noted": 2}),
        ("level", {"info": 2}),
        ("task", {"T-1": 1, "T-2": 1}),
        ("actor", {"api": 1, "job": 1}),
        ("run", {"r": 2}),
        ("payload.tags", {"a": 2, "b": 1}),
        ("payload.n", {"18446744073709551615": 1, "null": 1}),
        ("payload.absent", {}),
    ],
)
def test_counts(log, key, counts):
    assert dict(log.counts(key, "type:Noted")) == counts


def test_every_item_of_a_long_list_is_counted(ledger):
    ledger.emit("Noted", {"items": [{"n": n} for n in range(1500)]})
    with explorer.open(ledger.root) as log:
        assert len(log.counts("payload.items.n")) == 1500
