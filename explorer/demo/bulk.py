"""Large ledgers in the production mix: `python -m explorer.demo.bulk ROOT EVENTS [--archived N]`."""

import argparse
import itertools
import math
from pathlib import Path

from explorer.demo.chores import chore
from explorer.demo.ledger import LedgerWriter
from explorer.demo.noise import Noise
from explorer.demo.schedule import Schedule, Script
from explorer.demo.work import Work

KNOWN_TASK = "T-CHECKOUT-42"
KNOWN_TASK_EVENTS = 36
FEWEST_EVENTS = 50

_EVENTS_PER_TASK = 235  # leaves 91% of the records wrapped
_MOST_PER_TASK = 60
_EVENTS_PER_ARCHIVE = 3  # the commit that announces it
_STRIDE = 8  # daemon records between two looks at the tasks


def write_bulk(root: Path, events: int, archived: int = 0, seed: int = 0) -> LedgerWriter:
    """Writes exactly `events` events, and moves the first `archived` numbered segments to gzip archives.

    `KNOWN_TASK` is planned a fifth of the way in, fails half way, and succeeds at the very end.
    """
    writer = LedgerWriter(root, seed=seed, tick=1.37)
    room = events - FEWEST_EVENTS - archived * _EVENTS_PER_ARCHIVE
    if room < 0:
        raise ValueError(f"at least {events - room} events are needed, not {events}")
    noise, schedule, numbers = Noise(writer), Schedule(writer), itertools.count(1000)
    plan, first_run, retry = _known_task(writer)
    chapters = [(room // 2, first_run), (room // 5, plan)]

    with writer.segments.buffered():
        next_task = 0
        # Tasks stop starting early enough for those under way to finish within the count.
        while writer.seq < room - 8 * _MOST_PER_TASK:
            if writer.seq >= next_task:
                schedule.start(writer.now, chore(writer, next(numbers)))
                next_task += _EVENTS_PER_TASK
            if chapters and writer.seq >= chapters[-1][0]:
                _play(chapters.pop()[1])
            schedule.run_until(writer.now)
            noise.write(_STRIDE)
        schedule.run_until(math.inf)
        for _, chapter in reversed(chapters):
            _play(chapter)
        noise.write(room - writer.seq)
        _play(retry)
        noise.write(events - archived * _EVENTS_PER_ARCHIVE - writer.seq)

    if archived >= max(writer.segments.number, 1):
        raise ValueError(f"{events} events fill too few segments for {archived} archives")
    for number in range(1, archived + 1):
        writer.archive(number)
    return writer


def _known_task(writer: LedgerWriter) -> tuple[Script, Script, Script]:
    work = Work(
        writer, KNOWN_TASK, "Charge a card only once when checkout is retried", "shop/checkout/pay.py"
    )
    return (
        itertools.chain(work.create(), work.publish()),
        itertools.chain(
            work.start(),
            work.rejected_patch("Send an idempotency key", "blocking_check_failed", check="tests_pass"),
            work.mismatch("The gateway ignores the key", "2 charges for 1 order in the sandbox"),
            work.finish("aborted_unrecoverable"),
        ),
        itertools.chain(work.publish(), work.succeed("Record each charge before it is sent")),
    )


def _play(script: Script) -> None:
    for _ in script:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a Flowness ledger in the production mix.")
    parser.add_argument("root", type=Path, help="the .towow folder to make")
    parser.add_argument("events", type=int)
    parser.add_argument("--archived", type=int, default=0, metavar="N", help="segments to archive")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        write_bulk(options.root, options.events, options.archived, options.seed)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
