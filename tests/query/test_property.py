"""The evaluator against a naive filter. EVEX_SEEDS=500 runs more seeds."""

import os
import re
from random import Random

import pytest

from explorer.index import build
from explorer.log import Log
from explorer.query import matching, probes, sweep
from tests.query.naive import expected, random_query
from tests.query.random_logs import random_log

SEEDS = int(os.environ.get("EVEX_SEEDS", "20"))


def check(root, random, queries, in_workers=False):
    rows, archived = random_log(root, random)
    with Log(root) as log:
        if in_workers:
            log.whole_view()
            log.history.parallel_from = 0
        for _ in range(queries):
            query, test = random_query(random, rows, archived)
            found = [(int(re.sub(r"\D", "", event.file) or 0), event.line) for event in log.events(query)]
            assert found == expected(rows, query, test), ascii(query)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_in_process_across_blocks_and_parts(tmp_path, monkeypatch, seed):
    random = Random(seed)
    monkeypatch.setattr(sweep, "BLOCK", random.choice([61, 1500, 5000, 1 << 18]))
    monkeypatch.setattr(build, "PART_ROWS", random.choice([5, 1000]))
    monkeypatch.setattr(matching, "_DENSE", random.choice([1, 8]))
    monkeypatch.setattr(probes, "_SAMPLE_BYTES", 3000)
    check(tmp_path / ".towow", random, 50)


@pytest.mark.parametrize("seed", range(SEEDS // 10))
def test_through_workers(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(matching, "_JOB_BYTES", 10_000)
    check(tmp_path / ".towow", Random(f"workers {seed}"), 8, in_workers=True)
