"""The UI's targets: through a real pseudo-terminal, and action by action on each shape."""

import statistics
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from pathlib import Path

import pexpect

from explorer.demo import payloads
from explorer.demo.bulk import KNOWN_TASK
from explorer.demo.ledger import LedgerWriter
from explorer.demo.noise import RARE_PHRASE, Noise
from tests.bench import peers
from tests.bench.inputs import Inputs
from tests.bench.measure import HERE, BenchError, Entrant, Runner
from tests.bench.report import Report, duration
from tests.bench.shapes import SHAPES, TASK

CURSOR = "▌".encode()
_FIRST_SCREEN = (b"T-", b"seq ", b"payload")  # a task, the selected event and its body
_PAUSE = 0.03  # between keys, as when one is held down
_RATE, _FLOOD_SECONDS = 5_000, 60


class Screen:
    """The UI at 160x45. A paint has happened when its bytes reach the terminal."""

    def __init__(self, runner: Runner, ledger: Path) -> None:
        program, *arguments = map(str, runner.evex(ledger))
        environment = runner.environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.started = time.perf_counter()
        self._process = pexpect.spawn(program, arguments, env=environment, dimensions=(45, 160))
        self._process.delaybeforesend = None
        self.seen = b""

    def until(self, *texts: bytes) -> float:
        while not all(text in self.seen for text in texts):
            try:
                self.seen += self._process.read_nonblocking(1 << 20, 120)
            except (pexpect.EOF, pexpect.TIMEOUT):
                raise BenchError(f"the UI never showed {texts}") from None
        return time.perf_counter()

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            try:
                self.seen += self._process.read_nonblocking(1 << 20, left)
            except pexpect.TIMEOUT:
                break

    def timed(self, act: Callable[[], object], *texts: bytes) -> float:
        self.rest(_PAUSE)
        self.seen, started = b"", time.perf_counter()
        act()
        return self.until(*texts) - started

    def key(self, key: str, *texts: bytes) -> float:
        return self.timed(lambda: self._process.send(key), *texts or [CURSOR])

    def close(self) -> None:
        self._process.send("\x03")
        self._process.expect(pexpect.EOF)
        self._process.close()


@contextmanager
def screen_on(runner: Runner, ledger: Path):
    screen = Screen(runner, ledger)
    try:
        yield screen
    finally:
        screen.close()


def _p95(report: Report, what: str, seconds: Sequence[float], most: float) -> None:
    if len(seconds) < 2:
        return report.note(f"{what}: over before it could be measured")
    report.note(f"{what}: median {duration(statistics.median(seconds))} of {len(seconds)}")
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return report.target(f"{what}, p95", [p95 * 1000], " ms", most=most)


def first_screen(inputs: Inputs, runner: Runner, report: Report) -> None:
    report.heading("UI: a usable first screen")
    warm = []
    for events in inputs.sizes:
        ledger = inputs.ledger(events)
        runner.empty_cache()
        with screen_on(runner, ledger) as screen:
            rows, end = screen.until(*_FIRST_SCREEN) - screen.started, screen.until(b"live") - screen.started
        report.note(f"cold at {events:,}: rows after {duration(rows)}, indexed after {duration(end)}")
        runner.time(runner.evex("status", ledger))
        warm.append(Entrant(f"warm at {events:,}", ()))
        for _ in range(runner.runs * 2):
            with screen_on(runner, ledger) as screen:
                warm[-1].timing.seconds.append(screen.until(*_FIRST_SCREEN) - screen.started)
    lnav = peers.lnav(inputs.ledger(inputs.sizes[0]), "-n", "-q")
    runner.race(lnav, repeat=2)
    report.times(*warm, lnav)
    report.ratio(lnav, warm[0], least=5)
    report.ratio(warm[1], warm[0], most=1.5)


def _keys(screen: Screen, count: int, more: Callable[[], bool] = lambda: True) -> list[float]:
    """Up and down the timeline, which has the focus."""
    times: list[float] = []
    while len(times) < count and more():
        times.append(screen.key("k" if len(times) % 100 < 70 else "j"))
    return times


def _appends(screen: Screen, writer: LedgerWriter, count: int, more=lambda: True) -> list[float]:
    times: list[float] = []
    while len(times) < count and more():
        word = writer.hex(8)
        times.append(screen.timed(lambda word=word: writer.emit("RunStarted", {"note": word}), word.encode()))
    return times


def _growing(runner: Runner, ledger: Path, events: int) -> LedgerWriter:
    last = max(ledger.glob("events/hot/*.jsonl"), default=ledger / "events.log")
    return LedgerWriter(runner.clone(ledger, last), seq=events)


def latency(inputs: Inputs, runner: Runner, report: Report) -> None:
    events = inputs.sizes[-1]
    report.heading(f"UI: key to paint and append to paint, {events:,} events")
    writer = _growing(runner, inputs.ledger(events), events)
    with screen_on(runner, writer.root) as screen:
        screen.until(*_FIRST_SCREEN)
        screen.key("\t")
        _p95(report, "key, while indexing", _keys(screen, 200, lambda: b"live" not in screen.seen), 30)
    runner.empty_cache()
    with screen_on(runner, writer.root) as screen:
        screen.until(*_FIRST_SCREEN)
        screen.key("F", b"following")
        screen.rest(0.3)
        _p95(
            report,
            "append, while indexing",
            _appends(screen, writer, 80, lambda: b"live" not in screen.seen),
            100,
        )
    runner.time(runner.evex("status", writer.root))
    with screen_on(runner, writer.root) as screen:
        screen.until(*_FIRST_SCREEN)
        screen.key("\t")
        screen.rest(1)
        _p95(report, "key, in the timeline", _keys(screen, 200), 30)
        screen.key("F", b"following")
        _p95(report, "append", _appends(screen, writer, 100), 100)
        screen.key("\x1b[Z")
        _p95(
            report,
            "key, in the task list",
            [screen.key("j") for _ in range(100 if events > 100_000 else 20)],
            30,
        )

    shape = SHAPES["archives"]
    ledger = inputs.shape(shape, inputs.shape_sizes(shape)[1]) / ".towow"
    writer = _growing(runner, ledger, 10**7)
    Noise(writer).write(10)
    for _ in range(200):
        writer.dispatch(TASK)
    for what, most in (("key", 30), ("append", 100)):
        runner.empty_cache()
        with screen_on(runner, writer.root) as screen:
            screen.until(*_FIRST_SCREEN)
            screen.key("\t")
            screen.key("F", b"following")
            screen.key("a", b"archive")

            def scanning(screen: Screen = screen) -> bool:
                return b"archives scanned" not in screen.seen and time.perf_counter() < screen.started + 2.5

            times = _keys(screen, 200, scanning) if what == "key" else _appends(screen, writer, 100, scanning)
            _p95(report, f"{what}, while scanning", times, most)


def flood(inputs: Inputs, runner: Runner, report: Report) -> None:
    events, seconds = inputs.sizes[-1], 3 if inputs.quick else _FLOOD_SECONDS
    report.heading(f"UI: {_RATE:,} events a second for {seconds} s, onto {events:,}")
    writer = _growing(runner, inputs.ledger(events), events)
    runner.time(runner.evex("status", writer.root))
    noise = Noise(writer)

    def write() -> None:
        started = time.perf_counter()
        for step in range(1, seconds * 50 + 1):
            with writer.segments.buffered():
                noise.write(_RATE // 50 - 1)
                writer.dispatch(KNOWN_TASK)
            time.sleep(max(started + step / 50 - time.perf_counter(), 0))

    with screen_on(runner, writer.root) as screen:
        screen.until(*_FIRST_SCREEN)
        screen.key("\t")
        writing = threading.Thread(target=write)
        sys.setswitchinterval(0.0005)  # or the writer would delay the stopwatch
        writing.start()
        times = _keys(screen, 10**6, writing.is_alive)
        ended = time.perf_counter()
        lag = screen.timed(lambda: writer.heartbeat(), f"{writer.seq + 1:,} events".encode())
        report.note(
            f"all {writer.seq - events:,} counted, {duration(time.perf_counter() - ended)} after the last"
        )
        _p95(report, "key, meanwhile", times, 30)
        report.target("the last append to paint", [lag * 1000], " ms", most=100)


def _walk(runner: Runner, report: Report, *arguments: str | Path) -> dict[str, list[float]]:
    (timings,) = runner.rows([sys.executable, HERE / "ui_actions.py", *arguments])
    for action, (seconds, stall) in timings.items():
        verdict = report.verdict(stall <= 0.1)
        report.note(f"{action:<24}{duration(seconds):>10}   longest stall {duration(stall):>9}  {verdict}")
    return timings


def large_record(inputs: Inputs, runner: Runner, report: Report) -> None:
    size = 50_000 if inputs.quick else 1_000_000
    values = {
        "one string": "a line of the test log, fifty bytes long at last\n" * size,
        "a million items": [{"step": number, "result": "passed as expected"} for number in range(size)],
    }
    for name, value in values.items():
        report.heading(f"UI: a record of 50 MB, {name}")
        writer = LedgerWriter(runner.scratch / name / ".towow")
        writer.create_task(TASK, "Keep a large record")
        writer.emit(*payloads.transition("PatchProposed", "patch", "created", task_id=TASK, log=value))
        writer.dispatch(TASK)
        timings = _walk(runner, report, writer.root)
        report.target("first screen of the record", [timings["show it"][0]], " s", most=0.5)


def actions(inputs: Inputs, runner: Runner, report: Report) -> None:
    report.heading(f"UI actions on {inputs.sizes[-1]:,} events")
    _walk(runner, report, inputs.ledger(inputs.sizes[-1]), KNOWN_TASK, RARE_PHRASE.lower())
    for shape in SHAPES.values():
        size = inputs.shape_sizes(shape)[1]
        report.heading(f"UI actions on the shape {shape.name}: {size:,} {shape.unit}")
        runner.empty_cache()
        _walk(runner, report, inputs.shape(shape, size), shape.task, shape.text)


SECTIONS = {
    "ui:first-screen": first_screen,
    "ui:latency": latency,
    "ui:flood": flood,
    "ui:large-record": large_record,
    "ui:actions": actions,
}
