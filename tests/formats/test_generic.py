import gzip
import json

import pytest

import explorer
from tests.formats.transcripts import START, application_story, column, stamp, tasks_in, trace, write

EPOCH = int(START.timestamp())
LOGGERS = {
    "pino": {"level": 50, "time": EPOCH * 1000, "pid": 7, "name": "api", "msg": "broke"},
    "bunyan": {"name": "api", "level": 60, "msg": "broke", "time": stamp(0), "v": 0},
    "zap": {"level": "dpanic", "ts": float(EPOCH), "logger": "api", "msg": "broke"},
    "structlog": {"event": "broke", "level": "critical", "logger": "api", "timestamp": str(EPOCH * 10**9)},
    "python": {"asctime": "2026-03-01 09:00:00,000", "levelname": "ERROR", "name": "api", "message": "broke"},
    "ecs": {"@timestamp": stamp(0), "log.level": "error", "log": {"logger": "api"}, "message": "broke"},
    "compose": "api-1  | " + json.dumps({"severity": "ERROR", "time": EPOCH, "name": "api", "msg": "broke"}),
    "a duration": {"time": 0.25, "timestamp": stamp(0), "level": "error", "logger": "api", "event": "broke"},
}


@pytest.mark.parametrize("logger", LOGGERS)
def test_the_usual_loggers_need_no_configuration(tmp_path, logger):
    with explorer.open(write(tmp_path / "app.log", [LOGGERS[logger]])) as log:
        (event,) = log.events("")
        assert (event.time, event.level, event.actor) == (START, "error", "api")
        assert event.summary.startswith("broke")
        assert list(event.tasks) == ["app.log"]


def test_forty_is_a_warning_in_pino_but_an_error_in_python(tmp_path):
    path = write(tmp_path / "app.log", [{"level": 40}, {"levelno": 40}, {"level": "20"}, {"level": "odd"}])
    assert column(path, "level") == ["warning", "error", "debug", "info"]


def test_the_task_is_the_first_id_present_or_the_file(tmp_path):
    lines = [{"request_id": "r", "run_id": "run"}, {"task_id": None, "trace_id": 2**64 + 1}, {"other": 1}]
    assert set(tasks_in(write(tmp_path / "app.log", lines))) == {"run", str(2**64 + 1), "app.log"}


def test_plain_text_is_no_event_but_an_unknown_shape_is(tmp_path):
    path = write(tmp_path / "app.log", ["starting up", {"hi": "there"}])
    assert column(path, "summary") == ["hi=there"]


def test_why_includes_the_stack(tmp_path):
    path = write(tmp_path / "app.log", application_story())
    assert trace(path, "job-1") == [("failure", 2, "upload failed\nat f")]


def test_a_mapping_reads_a_home_made_log_and_can_change(tmp_path):
    line = {"ctx": {"job": "j1", "host": "h1"}, "when": stamp(0), "sev": "fatal", "what": ["it broke"]}
    path = write(tmp_path / "app.log", [line])
    fields = {"task": "ctx.job", "time": "when", "level": "sev", "message": "what.0"}
    assert tasks_in(path, fields=fields)["j1"].errors == 1
    assert column(path, "time", fields=fields) == [START]
    assert column(path, "summary", fields=fields)[0].startswith("it broke")
    assert set(tasks_in(path, fields={"task": "ctx.host"})) == {"h1"}


def test_rotated_files_are_one_task_in_order(tmp_path):
    path = write(tmp_path / "app.log", [{"msg": "new"}])
    write(tmp_path / "app.log.1", [{"msg": "older"}])
    (tmp_path / "app.log.2.gz").write_bytes(gzip.compress(b'{"msg": "oldest"}\n'))
    assert column(path, "summary", "task:app.log") == ["oldest", "older", "new"]
    assert column(path, "archived") == [True, False, False]
