import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import explorer
from explorer.demo import payloads
from tests.index.support import append, assert_true_to_disk, environment, shrink, wait_until

READER = """
import os, sys, explorer
from tests.index.test_concurrency import look
with explorer.open(sys.argv[1]) as log:
    print(flush=True)
    while not os.path.exists(sys.argv[2]):
        look(log)
    print(look(log), log.notices)
"""


def look(log):
    """Every batch has three runs and a sentinel, so any other ratio is part of one."""
    log.refresh()
    types = [event.type for event in log.events("-type:Transaction*")]
    assert types == (["TaskRunCompleted"] * 3 + ["CommitAccepted"]) * (len(types) // 4)
    assert len({task.events for task in log.tasks() if task.id != "T-0"}) <= 1
    return len(types) // 4


def test_readers_in_threads_and_processes_never_see_part_of_a_batch(ledger, tmp_path, monkeypatch):
    shrink(monkeypatch)
    random, done, batches = Random(0), tmp_path / "done", 150
    runs = [payloads.run_completed(f"T-{number}", "r", "success") for number in (1, 2, 3)]
    command = [sys.executable, "-c", READER, ledger.root, done]
    others = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) for _ in range(2)]
    looked = threading.Event()

    def read():
        while not done.exists():
            look(log)
            looked.set()

    with explorer.open(ledger.root) as log, ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for process in others:
                process.stdout.readline()
            for number in range(batches):
                data = b"".join(map(ledger.line, ledger.prepare_commit("T-0", *runs)))
                for start in range(0, len(data), size := random.randint(200, 3000)):
                    append(ledger.active, data[start : start + size])
                    if random.random() < 0.1:
                        looked.clear()
                        wait_until(lambda: looked.is_set() or all(reader.done() for reader in readers))
                if number % 40 == 39:
                    ledger.rotate()
        finally:
            done.touch()
            outputs = [process.communicate()[0] for process in others]
        for reader in readers:
            reader.result()
        assert outputs == [b"%d []\n" % batches] * 2
        assert look(log) == batches
        assert_true_to_disk(log, ledger.root)
    with explorer.open(ledger.root) as log:
        assert_true_to_disk(log, ledger.root)
