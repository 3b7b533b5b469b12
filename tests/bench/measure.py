"""Timing whole processes, away from the user's home and cache."""

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orjson

HERE = Path(__file__).parent
TIME_LIMIT = 600

Command = Sequence[str | Path]


class BenchError(Exception):
    """A command failed, or its answer cannot be compared with its peer's."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise BenchError(otherwise)


@dataclass
class Timing:
    """Every run of one command."""

    seconds: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    peak: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


@dataclass
class Entrant:
    name: str
    command: Command
    before: Callable[[], object] = lambda: None  # not timed
    timing: Timing = field(default_factory=Timing)


class Runner:
    def __init__(self, scratch: Path, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        self.cache, self.output = scratch / "cache", scratch / "output"
        (scratch / "home").mkdir(exist_ok=True)
        self.environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(scratch / "home"),
            "TMPDIR": str(scratch),
            "EVEX_CACHE_DIR": str(self.cache),
            "LANG": "C.UTF-8",
        }

    def evex(self, *arguments: str | Path) -> Command:
        program = shutil.which("evex", path=Path(sys.executable).parent) or shutil.which("evex")
        require(program, "evex is not installed in this environment")
        return [program, *arguments]

    def empty_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def time(self, command: Command, timing: Timing | None = None, keep: bool = True) -> Timing:
        """One run. With `keep`, what it printed is in `output`. Status 1 only means that nothing matched."""
        output = self.output if keep else os.devnull
        done = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "stopwatch.py", str(TIME_LIMIT), output, *command],
            env=self.environment,
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        status, *figures = done.stdout.split() or ["unknown"]
        if status not in ("0", "1") or "Traceback" in done.stderr:
            last_words = done.stderr.strip().rpartition("\n")[2] or f"killed, or over {TIME_LIMIT} s"
            raise BenchError(f"{Path(command[0]).name} ended with status {status}: {last_words}")
        timing = timing or Timing()
        timing.seconds.append(float(figures[0]))
        timing.cpu.append(float(figures[1]))
        timing.peak = max(timing.peak, int(figures[2]))
        return timing

    def rows(self, command: Command) -> list[dict]:
        """The JSON Lines that a command prints. Asking also warms the page cache for it."""
        self.time(command)
        with self.output.open("rb") as lines:
            return list(map(orjson.loads, lines))

    def race(self, *entrants: Entrant | None, repeat: int = 1) -> None:
        """Runs them in turn, so that a slow moment of the machine falls on all. None is an absent peer."""
        for _ in range(self.runs * repeat):
            for entrant in filter(None, entrants):
                entrant.before()
                self.time(entrant.command, entrant.timing)

    def clone(self, folder: Path, changing: Path) -> Path:
        """A copy of `folder`, made of hard links, in which only the file `changing` may be written."""

        def copy(source: str, target: str) -> None:
            (shutil.copy2 if Path(source) == changing else os.link)(source, target)

        clone = self.scratch / "clone" / folder.name
        shutil.rmtree(clone.parent, ignore_errors=True)
        return shutil.copytree(folder, clone, copy_function=copy)
