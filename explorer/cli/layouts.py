"""Events, tasks, traces and reports as lines for people."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from explorer.cli.output import paint
from explorer.index.event import Event
from explorer.text import plural, size_text, visible

if TYPE_CHECKING:
    from explorer.tasks.task import Task
    from explorer.tasks.trace import Trace
    from explorer.verify import Verdict

_LEVELS = {"error": "red", "warning": "yellow", "info": "", "debug": "dim"}
_STATUSES = {"completed": "green", "running": "cyan", "failed": "red"}
_ROLES = {"failure": "red", "cause": "yellow", "recovery": "green", "attempt": "bold"}
_LARGE = 20_000
_LISTED = 20


def _clock(seconds: float | None) -> str:
    return "-".ljust(20) if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def event_line(event: Event, with_tasks: bool) -> str:
    level = event.level
    words = [
        paint(_clock(event.seconds), "dim"),
        paint(f"{level:<7}", _LEVELS[level]),
        paint(f"{visible(event.type):<28}", "cyan"),
    ]
    if with_tasks and (tasks := event.tasks):
        words.append(paint(visible(",".join(tasks[:3]) + ",…" * (len(tasks) > 3)), "blue"))
    words.append(visible(event.summary))
    facts = [visible(f"{event.file}:{event.line}")]
    if event.size >= _LARGE:
        facts.append(size_text(event.size))
    if event.uncommitted:
        facts.append("uncommitted")
    return "  ".join((*words, paint(f"({', '.join(facts)})", "dim")))


def task_lines(tasks: "Sequence[Task]") -> Iterator[str]:
    from explorer.tasks.task import STUCK

    width = min(max([4, *(len(task.id) for task in tasks)]), 40)
    yield paint(f"{'STATUS':<13} {'TASK':<{width}} {'EVENTS':>9} {'ERRORS':>6}  {'LAST (UTC)':<20}  TITLE", "dim")
    for task in tasks:
        colour = _STATUSES.get(task.status, "yellow" if task.status in STUCK else "")
        yield (
            f"{paint((task.status + '?' * task.provisional).ljust(13), colour)} {_padded(task.id, width)} "
            f"{task.events:>9,} {paint(f'{task.errors:>6,}', 'red' if task.errors else 'dim')}  "
            f"{_clock(task.last_seconds)}  {visible(task.title)}"
        ).rstrip()


def _padded(text: str, width: int) -> str:
    text = visible(text)
    if text.isascii():
        return text.ljust(width)
    from rich.cells import cell_len

    return text + " " * (width - cell_len(text))


def trace_lines(trace: "Trace") -> Iterator[str]:
    from explorer.tasks import report

    yield paint(visible(f"{trace.task.id}  {trace.task.title}".rstrip()), "bold")
    yield report.headline(trace)
    first = trace.first_unrecovered
    for step in report.shown_steps(trace):
        event, indent = step.event, "" if step.role == "attempt" else "  "
        if step.role == "attempt":
            yield ""
        notes = visible(", ".join(report.remarks(step, first)))
        yield "  ".join(
            (
                indent + paint(f"{report.SIGNS[step.role]} {report.label(step)}", _ROLES[step.role]),
                paint(_clock(event.seconds), "dim"),
                paint(visible(event.type), "cyan"),
                *([f"[{notes}]"] if notes else []),
                paint(visible(f"({event.file}:{event.line})"), "dim"),
            )
        )
        yield from (f"{indent}    {visible(line)}".rstrip() for line in step.words.split("\n") if step.words)


def status_lines(status: dict[str, Any]) -> Iterator[str]:
    archives = "none"
    if status["archives"]:
        archives = (
            f"{status['archives']:,} ({size_text(status['archive_bytes'])}), {status['archives_unscanned']:,} not "
            f"scanned; {plural(status['archived_events'], 'archived event')} catalogued"
        )
    snapshot = "none; a log this small needs none" if not status["cache_fault"] else "none"
    if taken := status["snapshot"]:
        at = taken["position"]
        snapshot = (
            f"{'restored' if taken['restored'] else 'taken'} at event {at['events']:,} ({at['file']}:{at['line']}), "
            f"{size_text(taken['bytes'])}, built in {taken['build_ms']} ms"
        )
    rows = [
        ("log", f"{status['path']} ({', '.join(status['formats']) or 'empty'})"),
        ("hot", f"{plural(status['hot_events'], 'event')} in {plural(status['hot_files'], 'file')} ({size_text(status['hot_bytes'])})"),
        ("archives", archives),
        *([("discarded", plural(status["discarded_events"], "event"))] if status["discarded_events"] else []),
        ("tasks", f"{status['tasks']:,}"),
        ("not events", f"{plural(status['damaged_lines'], 'damaged line')}, {status['uncommitted']:,} uncommitted"),
        ("index", f"{size_text(status['index_bytes'])} in {status['cache']}"),
        *([("not saved", status["cache_fault"])] if status["cache_fault"] else []),
        ("this run", f"parsed {plural(status['lines_parsed'], 'line')}, replayed {plural(status['events_replayed'], 'event')}"),
        ("snapshot", snapshot),
        *(("fallback", reason) for reason in status["snapshot_fallbacks"]),
    ]
    return (f"{paint(name.ljust(11), 'dim')} {visible(value)}" for name, value in rows)


def verdict_lines(verdict: "Verdict") -> Iterator[str]:
    for difference in verdict.differences:
        yield paint("rebuilt  ", "yellow") + visible(difference)
    checked = f"{plural(verdict.events, 'event')} and {plural(verdict.snapshots, 'snapshot')}"
    yield f"Compared {checked} with a full replay: {plural(len(verdict.differences), 'difference')}."
    yield "The log's own health:"
    for name, found in (("record hash mismatches", verdict.hash_mismatches), ("repeated sequence numbers", verdict.repeated_seqs)):
        some = ", ".join(map(str, found[:_LISTED])) + (", … (--json lists all)" if len(found) > _LISTED else "")
        yield f"  {name:<26} {len(found):,}  {visible(some)}".rstrip()
    yield f"  {'damaged lines':<26} {verdict.damaged_lines:,}"
    yield f"  {'uncommitted batches':<26} {verdict.uncommitted_batches:,} ({plural(verdict.uncommitted, 'record')})"
