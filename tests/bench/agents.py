"""The speed targets on Claude Code's and Codex's transcripts."""

import itertools
import os
import select
import subprocess
import sys
import time
from pathlib import Path

import orjson

from explorer.demo.records import timestamp
from tests.bench import transcripts
from tests.bench.inputs import Inputs, bytes_in
from tests.bench.measure import Entrant, Runner, require
from tests.bench.report import Report, megabytes

_STAT_ALL = """
import os, sys
print(len([os.stat(f"{at}/{name}") for at, _, names in os.walk(sys.argv[1]) for name in names]))
"""
_PATIENCE = 60


def transcript_tree(inputs: Inputs, runner: Runner, report: Report) -> None:
    tree, ledger, count = inputs.transcript_tree(), inputs.ledger(inputs.sizes[-1]), inputs.transcript_count
    sizes = bytes_in(tree), bytes_in(ledger)
    report.heading(f"{count:,} transcripts ({megabytes(sizes[0])}), beside a ledger ({megabytes(sizes[1])})")
    opens = [
        Entrant(f"first open, {name}", runner.evex("status", path, "--json"), runner.empty_cache)
        for name, path in (("transcripts", tree), ("ledger", ledger))
    ]
    for entrant, files in zip(opens, (tree.rglob("*.jsonl"), None), strict=True):
        (status,) = runner.rows(entrant.command)
        expected = sum(map(_lines_in, files)) if files else inputs.sizes[-1]
        require(status["hot_events"] == expected, f"evex counts {status['hot_events']}, not {expected}")
    runner.race(*opens)
    report.times(*opens)
    speeds = [[size / seconds for seconds in e.timing.seconds] for size, e in zip(sizes, opens, strict=True)]
    report.target("transcripts", [speed / 1e6 for speed in speeds[0]], " MB/s")
    report.target(
        "transcripts' / ledger's bytes a second", [a / b for a, b in zip(*speeds, strict=True)], least=1
    )

    tasks = Entrant("warm task list", runner.evex("tasks", tree, "--json"))
    stat = Entrant("stat from Python", [sys.executable, "-c", _STAT_ALL, tree])
    listed = len(runner.rows(tasks.command))
    require([listed] == runner.rows(stat.command) == [count], f"evex lists {listed} tasks in {count} files")
    runner.race(tasks, stat, repeat=4)
    report.times(tasks, stat)
    report.ratio(tasks, stat, most=5)


def live_tail(inputs: Inputs, runner: Runner, report: Report) -> None:
    original = inputs.transcript_tree()
    report.heading(f"Following one of {inputs.transcript_count:,} transcripts")
    tree = runner.clone(original, transcripts.claude_path(original, 0))
    file, query = transcripts.claude_path(tree, 0), f"task:{transcripts.session_id(0)}"
    runner.time(runner.evex("status", tree))
    command = runner.evex("events", tree, "-q", query, "--follow", "--json")
    numbers = itertools.count()
    with subprocess.Popen(command, env=runner.environment, stdout=subprocess.PIPE) as follower:
        try:
            # Until a first line comes back, the follower may still be starting.
            started = any(_echo(file, follower, next(numbers), 1) for _ in range(_PATIENCE))
            require(started, "nothing that was appended was printed")
            delays = [_echo(file, follower, next(numbers), _PATIENCE) for _ in range(runner.runs * 4)]
        finally:
            follower.terminate()
    require(all(delays), "an appended line was never printed")
    report.target("append to output", [delay * 1000 for delay in delays], " ms")


def huge_file(inputs: Inputs, runner: Runner, report: Report) -> None:
    file = inputs.huge_transcript()
    report.heading(f"First open of one transcript of {megabytes(file.stat().st_size)}")
    evex = Entrant("evex", runner.evex("status", file, "--json"), runner.empty_cache)
    (status,), lines = runner.rows(evex.command), _lines_in(file)
    require(status["hot_events"] == lines, f"evex counts {status['hot_events']} events in {lines} lines")
    runner.race(evex)
    report.times(evex)
    busy = [cpu / seconds for cpu, seconds in zip(evex.timing.cpu, evex.timing.seconds, strict=True)]
    report.target("cores kept busy", busy, "", least=1.5)


def _lines_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def _echo(file: Path, follower: subprocess.Popen, number: int, patience: float) -> float | None:
    """Appends a prompt, and gives the seconds until the follower prints it."""
    uuid = f"ffffffff-ffff-4000-8000-{number:012}"
    line = {"parentUuid": None, "sessionId": transcripts.session_id(0), "type": "user", "uuid": uuid}
    line |= {"timestamp": timestamp(time.time()), "message": {"role": "user", "content": "Go on"}}
    with file.open("ab") as stream:
        stream.write(orjson.dumps(line) + b"\n")
    started, printed = time.perf_counter(), b""
    while uuid.encode() not in printed:
        if not select.select([follower.stdout], [], [], patience)[0]:
            return None
        require(block := os.read(follower.stdout.fileno(), 1 << 16), "the follower ended")
        printed = printed[-len(uuid) :] + block
    return time.perf_counter() - started
