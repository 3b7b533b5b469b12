import os
import subprocess
import sys

import psutil
import pytest

from explorer import workers
from explorer.errors import CancelledError, EvexError
from tests.index.support import environment

SCRIPT = """
import sys, explorer, explorer.index.jobs, explorer.log
explorer.log._PARALLEL_FROM = 0
print("started")
with explorer.open(sys.argv[1]) as log:
    print(len(log.events()), "subprocess" in sys.modules)
"""


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("parallel", [False, True])
def test_items_come_in_job_order(parallel):
    jobs = [3000, 0, *range(40)]
    expected = [(number, item) for number, job in enumerate(jobs) for item in range(job)]
    assert list(workers.run(range, jobs, parallel)) == expected


def test_a_jobs_error_reaches_the_caller():
    with pytest.raises(TypeError):
        list(workers.run(range, [1, "two"], True))


def test_a_worker_that_dies_is_one_clear_error():
    with pytest.raises(EvexError, match="ended early"):
        list(workers.run(os._exit, [1], True))


def test_endless_work_can_be_cancelled():
    seen = []
    with pytest.raises(CancelledError):
        seen.extend(workers.run(range, [10**15], True, lambda: len(seen) > 2))


def test_work_is_done_in_process_where_no_worker_can_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert list(workers.run(range, [1, 2], True)) == [(0, 0), (1, 0), (1, 1)]


def test_a_script_with_no_main_guard_runs_once(ledger, tmp_path):
    ledger.finish("A")
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, script, ledger.root]
    assert subprocess.check_output(command, env=environment(), timeout=60) == b"started\n3 True\n"
