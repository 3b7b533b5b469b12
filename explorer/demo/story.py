"""The demo's ledger: the plot, the daemons' heartbeats, and the maintenance that moves segments."""

import time
from functools import partial
from pathlib import Path

from explorer.demo.ledger import LedgerWriter
from explorer.demo.plot import Plot
from explorer.demo.schedule import Schedule, Script, once

RECOVERED_TASK = "T-PAY-03"  # its failed first run lies in an archive
FAILED_TASK = "T-DB-01"  # three runs, three different failures
LARGE_RECORD_TASK = "T-SRCH-03"
RUNNING_TASK = "T-SRCH-04"
GATED_TASK = "T-PAY-05"
ARCHIVED_TASK = "T-CART-01"  # no event of it is hot

_MINUTES = 1_800
# Minutes before the end at which segments 1 to 5 begin. Segment 2 is the night, when only daemons write.
_ROTATIONS = (1_740, 1_440, 600, 240, 60)
_DAEMONS = ("mailbox_materialize", "projection_refresh", "lease_expiry")


def write_story(root: Path, seed: int = 0, end_time: float | None = None) -> LedgerWriter:
    """The story up to `end_time` (epoch seconds; by default, now). `root` is the `.towow` folder."""
    return begin_story(root, seed, end_time)[0]


def begin_story(root: Path, seed: int = 0, end_time: float | None = None) -> tuple[LedgerWriter, Schedule]:
    """`write_story`, with the schedule that holds what happens next."""
    end = int(time.time()) if end_time is None else end_time
    writer = LedgerWriter(root, seed=seed, now=end - _MINUTES * 60, tick=0.013)
    schedule = Schedule(writer)
    plot = Plot(writer, schedule, end)
    plot.stage()
    plot.at(_MINUTES - 1, _heartbeats(writer, end))
    for minutes_ago in _ROTATIONS:
        plot.at(minutes_ago, once(writer.rotate))
    plot.at(235, once(partial(writer.archive, 1, "gz")), once(partial(writer.discard, 2)))
    plot.at(180, once(partial(writer.archive, 3, "zst")))
    plot.at(33, once(partial(writer.heartbeat, failure="mail relay: connection reset by peer")))

    with writer.segments.buffered():
        writer.emit("ProjectInitialized", {"summary": "shop", "harness_version": "1.0.0"})
        schedule.run_until(end - 1)  # the last step's records need a moment too
    writer.now = end
    return writer, schedule


def _heartbeats(writer: LedgerWriter, end: float) -> Script:
    while True:
        writer.heartbeat(writer.random.choice(_DAEMONS))
        # Idle daemons report once in five minutes.
        yield writer.random.uniform(20, 70) if end - writer.now < 3_600 else 300
