"""Every command and API call on every shape: ten times the input may cost about ten times the time."""

import sys
from pathlib import Path

import orjson

from tests.bench.inputs import Inputs, bytes_in
from tests.bench.measure import HERE, BenchError, Command, Runner, Timing, require
from tests.bench.report import Report, duration, megabytes
from tests.bench.shapes import Shape

_MOST_GROWTH = 13
_TOO_SHORT = 0.01  # below this a time is mostly noise, so growth is counted from it
_ENOUGH = 1.0  # seconds; a command is not repeated once it has had this long


def one_shape(shape: Shape, inputs: Inputs, runner: Runner, report: Report) -> None:
    sizes = inputs.shape_sizes(shape)
    folders = [inputs.shape(shape, size) for size in sizes]
    on_disk = " and ".join(megabytes(bytes_in(folder)) for folder in folders)
    report.heading(f"Shape {shape.name}: {sizes[0]:,} and {sizes[1]:,} {shape.unit} ({on_disk})")
    small, large = (_time_all(shape, folder, runner, report) for folder in folders)
    for name in filter(large.__contains__, small):
        pair = small[name], large[name]
        growth = pair[1].median / max(pair[0].median, min(_TOO_SHORT, pair[1].median))
        cells = "".join(f"{duration(t.median):>11}{megabytes(t.peak) if t.peak else '':>10}" for t in pair)
        report.note(f"{name:<24}{cells}{growth:>8.1f}x  {report.verdict(growth <= _MOST_GROWTH)}")


def _time_all(shape: Shape, folder: Path, runner: Runner, report: Report) -> dict[str, Timing]:
    runner.empty_cache()
    timeline = runner.evex("task", shape.task, folder, "--json")
    timings = {"status, empty cache": runner.time(runner.evex("status", folder))}
    timings["task, first time"] = runner.time(timeline)
    with runner.output.open("rb") as rows:
        require(row := rows.readline(), f"{shape.task} has no events")
    first = orjson.loads(row)
    event = first["id"] or f"{first['file']}:{first['line']}"

    commands = {
        "status": runner.evex("status", folder),
        "tasks": runner.evex("tasks", folder),
        "tasks --json": runner.evex("tasks", folder, "--json"),
        "tasks --at": runner.evex("tasks", folder, "--at", "2026-07-01T08:30"),
        "task": runner.evex("task", shape.task, folder),
        "task --json": timeline,
        "events, by level": runner.evex("events", folder, "-q", "level:error"),
        "events, by text": runner.evex("events", folder, "-q", f'"{shape.text}"'),
        "events, by field": runner.evex("events", folder, "-q", shape.field),
        "events --raw": runner.evex("events", folder, "--raw"),
        "show": runner.evex("show", event, folder),
        "why": runner.evex("why", shape.task, folder),
        "verify": runner.evex("verify", folder),
    }
    for name, command in commands.items():
        try:
            timings[name] = _repeated(runner, command)
        except BenchError as error:
            report.failure(name, error)
    try:
        (calls,) = runner.rows([sys.executable, HERE / "api_calls.py", folder, shape.task, shape.text, event])
        timings |= {name: Timing([seconds]) for name, seconds in calls.items()}
    except BenchError as error:
        report.failure("the API", error)
    return timings


def _repeated(runner: Runner, command: Command) -> Timing:
    timing = Timing()
    while len(timing.seconds) < runner.runs and sum(timing.seconds) < _ENOUGH:
        runner.time(command, timing, keep=False)
    return timing
