"""How long the events between two snapshots take to replay, which is what fixes that interval."""

import sys
from pathlib import Path

from explorer.tasks.snapshots import EVERY_EVENTS
from tests.bench.inputs import Inputs
from tests.bench.measure import Runner
from tests.bench.report import Report
from tests.bench.shapes import SHAPES

# A fresh process folds a whole warm index, and prints the seconds for each event.
_FOLD = """
import gc, sys, time, explorer
from explorer.tasks.fold import Fold
gc.disable()
with explorer.open(sys.argv[1]) as log:
    fold, started = Fold(), time.perf_counter()
    fold.advance(log.view)
    print((time.perf_counter() - started) / fold.events)
"""


def replay(inputs: Inputs, runner: Runner, report: Report) -> None:
    report.heading(f"Replaying {EVERY_EVENTS:,} events into task state")
    logs: dict[str, Path] = {"production mix": inputs.ledger(inputs.sizes[0])}
    for name in ("long-task", "many-tasks", "small-files"):
        logs[name] = inputs.shape(SHAPES[name], inputs.shape_sizes(SHAPES[name])[0])
    for name, folder in logs.items():
        runner.time(runner.evex("status", folder))
        each = [runner.rows([sys.executable, "-c", _FOLD, folder])[0] for _ in range(runner.runs)]
        report.target(name, [1000 * EVERY_EVENTS * seconds for seconds in each], " ms", most=100)
