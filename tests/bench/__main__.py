"""Measures evex beside lnav, ripgrep and DuckDB, which are taken from PATH.

Times are of whole processes with a warm page cache: the median, the range, and the peak memory of the
largest process. The exit status is 1 if a target is missed, a command fails or answers disagree.
"""

import argparse
import compileall
import os
import platform
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import explorer
from tests.bench import agents, ledgers, peers, replay, ui, wide
from tests.bench.inputs import Inputs
from tests.bench.measure import BenchError, Runner
from tests.bench.report import Report
from tests.bench.shapes import SHAPES

SECTIONS = {
    "open": ledgers.first_open,
    "task": ledgers.one_task,
    "reopen": ledgers.reopen,
    "replay": replay.replay,
    "archives": ledgers.through_archives,
    "search": ledgers.text_search,
    "transcripts": agents.transcript_tree,
    "tail": agents.live_tail,
    "huge": agents.huge_file,
    **{f"shapes:{name}": partial(wide.one_shape, shape) for name, shape in SHAPES.items()},
    **ui.SECTIONS,
}


def _sections(names: str) -> list[str]:
    wanted = names.split(",")
    if unknown := [name for name in wanted if name not in SECTIONS and name not in ("shapes", "ui")]:
        raise argparse.ArgumentTypeError(f"no section is called {unknown[0]}")
    return [name for name in SECTIONS if name in wanted or name.partition(":")[0] in wanted]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tests.bench", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="keep the inputs here (about 14 GB), to use them again")
    choices = f"separated by commas: {', '.join(SECTIONS)}, or shapes or ui for all of those"
    add("--only", type=_sections, default=list(SECTIONS), metavar="NAMES", help=choices)
    add("--runs", type=int, metavar="N", help="runs of each command (5, or 1 with --quick)")
    add("--quick", action="store_true", help="small inputs: checks the answers, but not the targets")
    options = parser.parse_args()
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def _describe_machine(runner: Runner) -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    print(f"evex: {explorer.__version__} on Python {platform.python_version()}")
    for name, flag in peers.VERSION_FLAGS.items():
        if program := shutil.which(name):
            runner.time([program, flag])
        print(f"{name}:", runner.output.read_text().partition("\n")[0] if program else "not on PATH")


def main() -> int:
    options = _options()
    compileall.compile_dir(Path(explorer.__file__).parent, quiet=1)  # as an installation would
    report = Report(judging=not options.quick)
    if options.data:
        options.data.mkdir(parents=True, exist_ok=True)
    # The scratch folder lies beside the inputs, so that it can hold hard links to them.
    with tempfile.TemporaryDirectory(prefix="evex-bench-", dir=options.data) as folder:
        scratch = Path(folder).resolve()
        inputs = Inputs((options.data or scratch / "data").resolve(), options.quick)
        runner = Runner(scratch, options.runs or (1 if options.quick else 5))
        _describe_machine(runner)
        for name in options.only:
            runner.empty_cache()
            try:
                SECTIONS[name](inputs, runner, report)
            except BenchError as error:
                report.failure(name, error)
    report.heading(", ".join(f"{count} {word}" for word, count in report.verdicts.items()))
    return 1 if report.verdicts["MISSED"] or report.verdicts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
