"""Logs of awkward shapes, which the index was not tuned for. Each generator fills one folder."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from explorer.demo import payloads
from explorer.demo.bulk import KNOWN_TASK, write_bulk
from explorer.demo.exhibits import pytest_output
from explorer.demo.ledger import LedgerWriter
from explorer.demo.noise import RARE_PHRASE, Noise
from explorer.demo.records import timestamp
from explorer.demo.stencil import Stencil
from explorer.demo.writer import START
from tests.bench import transcripts
from tests.bench.peers import segment_files

TASK = "T-1"


@dataclass(frozen=True)
class Shape:
    name: str
    write: Callable[[Path, int], object]
    size: int  # the larger of the two that are measured
    unit: str
    task: str = TASK  # one that exists at every size
    text: str = RARE_PHRASE.lower()  # to search for
    field: str = "payload.after_state.outcome=success"
    smallest: int = 3


def production_mix(folder: Path, events: int) -> None:
    write_bulk(folder / ".towow", events)


def one_long_task(folder: Path, events: int) -> None:
    writer = LedgerWriter(folder / ".towow")
    step = Stencil(writer, *_patch("Step <$unique>"))
    with writer.segments.buffered():
        writer.create_task(TASK, "One task that never ends")
        while writer.seq < events:
            if writer.seq % 1_000 == 10:
                writer.commit(TASK, _patch("A step too far"), reject="write_conflict")
            step.stamp()


def many_tasks(folder: Path, tasks: int) -> None:
    writer = LedgerWriter(folder / ".towow")
    steps = (
        Stencil(writer, *payloads.task_created("T-<$n>", "Chore <$unique>", None, False, "plan-1")),
        Stencil(writer, *payloads.dispatched("T-<$n>", "orch-<$unique>", "execution", "ready"), wrapped=True),
        Stencil(writer, *payloads.run_completed("T-<$n>", "run-<$unique>", "<$outcome>")),
    )
    with writer.segments.buffered():
        for number in range(1, tasks + 1):
            for step in steps:
                step.stamp(n=number, outcome="failure" if number % 10 == 1 else "success")


def large_bodies(folder: Path, events: int) -> None:
    writer = LedgerWriter(folder / ".towow")
    log = pytest_output(Random(0), 1_150)
    step = Stencil(writer, *_patch("Run <$unique>", test_log=log))
    with writer.segments.buffered():
        writer.create_task(TASK, "Keep every test log")
        for _ in range(events):
            step.stamp()
        writer.finish(TASK, "failure")


def escaped_text(folder: Path, events: int) -> None:
    """An application log, since it is Python's `json` that writes every Chinese character as an escape."""
    random = Random(0)
    phrases = (
        "订单已创建",
        "库存扣减成功",
        "等待支付回调",
        "正在同步物流轨迹",
        "优惠券校验通过",
        "缓存未命中",
    )
    usual = [json.dumps("，".join(random.choices(phrases, k=20))) for _ in range(97)]
    with (folder / "app.log").open("w") as file:
        for number in range(events):
            level, words = (
                ("info", usual[number % 97]) if number % 1_000 else ("error", json.dumps("退款失败"))
            )
            start = f'"timestamp": "{timestamp(START + number)}", "level": "{level}"'
            file.write(f'{{{start}, "task_id": "T-{number // 500 + 1}", "message": {words}}}\n')


def many_archives(folder: Path, archives: int) -> None:
    """Every archive holds some of one task, so its scan can skip none."""
    writer = LedgerWriter(folder / ".towow")
    noise = Noise(writer)
    with writer.segments.buffered():
        writer.create_task(TASK, "Appear in every archive")
        writer.rotate()
        for number in range(1, archives + 1):
            writer.create_task(f"T-{number + 1}", "Stay in one archive")
            writer.finish(TASK, "failure")
            noise.write(1_000)
            writer.rotate()
            writer.archive(number)


def small_files(folder: Path, files: int) -> None:
    transcripts.write_tree(folder, files, 0)


def one_huge_file(folder: Path, events: int) -> None:
    ledger = write_bulk(folder / ".towow", events).root
    base, *later = segment_files(ledger)
    with base.open("ab") as file:
        for segment in later:
            with segment.open("rb") as source:
                shutil.copyfileobj(source, file)
            segment.unlink()


def _patch(summary: str, **more: str) -> payloads.Event:
    return payloads.transition(
        "PatchProposed", "patch", "created", task_id=TASK, content_summary=summary, **more
    )


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("tiny", production_mix, 1_000, "events", KNOWN_TASK, "gateway", smallest=100),
        Shape("long-task", one_long_task, 1_000_000, "events", text="too far"),
        Shape("many-tasks", many_tasks, 200_000, "tasks", text="failure"),
        Shape("large-bodies", large_bodies, 5_000, "events of 100 kB", text="assertionerror"),
        Shape("escapes", escaped_text, 500_000, "events", text="退款失败", field="level=error"),
        Shape("broad-search", production_mix, 240_000, "events", KNOWN_TASK, "nodetouched"),
        Shape("archives", many_archives, 300, "archives"),
        Shape("small-files", small_files, 5_000, "files", transcripts.session_id(0), "git diff", "type=user"),
        Shape("huge-file", one_huge_file, 1_000_000, "events", KNOWN_TASK),
    )
}
