"""Events, tasks, traces and reports as lines for people."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from explorer.cli.output import paint
from explorer.index.event import Event
from explorer.text import one_line, plural, size_text, visible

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
    yield paint(
        f"{'STATUS':<13} {'TASK':<{width}} {'EVENTS':>9} {'ERRORS':>6}  {'LAST (UTC)':<20}  TITLE", "dim"
    )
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
    if trace.unread_archives:
        yield paint(f"Partial: {report.lack(trace)}", "yellow")
    if first := trace.first_unrecovered:
        yield f"{paint('First never recovered:', 'red')} {visible(one_line(first.words or first.type, 200))}"
    for number, step in enumerate(report.shown_steps(trace)):
        event, indent = step.event, "" if step.role == "attempt" else "  "
        if step.role == "attempt" or not number:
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
        yield from (f"{indent}    {line}".rstrip() for line in report.lines_of(step))


def status_lines(status: dict[str, Any]) -> Iterator[str]:
    def some(key: str, noun: str) -> str:
        return plural(status[key], noun)

    def size(key: str) -> str:
        return size_text(status[key])

    archives = snapshot = "none"
    if status["archives"]:
        archives = (
            f"{status['archives']:,} ({size('archive_bytes')}), {status['archives_unscanned']:,} unscanned; "
            f"{some('archived_events', 'archived event')} catalogued"
        )
    if taken := status["snapshot"]:
        at, how = taken["position"], "restored" if taken["restored"] else "taken"
        snapshot = (
            f"{how} at event {at['events']:,} ({at['file']}:{at['line']}), "
            f"{size_text(taken['bytes'])}, built in {taken['build_ms']} ms"
        )
    rows = [
        ("log", f"{status['path']} ({', '.join(status['formats']) or 'empty'})"),
        ("hot", f"{some('hot_events', 'event')} in {some('hot_files', 'file')} ({size('hot_bytes')})"),
        ("archives", archives),
        ("discarded", status["discarded_events"] and some("discarded_events", "event")),
        ("tasks", f"{status['tasks']:,}"),
        ("not events", f"{some('damaged_lines', 'damaged line')}, {status['uncommitted']:,} uncommitted"),
        ("index", f"{size('index_bytes')} in {status['cache']}"),
        ("not saved", status["cache_fault"]),
        ("this run", f"parsed {some('lines_parsed', 'line')}, replayed {some('events_replayed', 'event')}"),
        ("snapshot", snapshot),
        *(("fallback", reason) for reason in status["snapshot_fallbacks"]),
    ]
    return (f"{paint(name.ljust(11), 'dim')} {visible(value)}" for name, value in rows if value)


def verdict_lines(verdict: "Verdict") -> Iterator[str]:
    def listing(found: Sequence[object]) -> str:
        some = ", ".join(map(str, found[:_LISTED])) + "; --json lists all" * (len(found) > _LISTED)
        return f"{len(found):,} ({visible(some)})" if found else "0"

    for difference in verdict.differences:
        yield paint("rebuilt  ", "yellow") + visible(difference)
    checked = f"{plural(verdict.events, 'event')} and {plural(verdict.snapshots, 'snapshot')}"
    yield f"Compared {checked} with a full replay: {plural(len(verdict.differences), 'difference')}."
    yield "The log's own health:"
    yield f"  record hash mismatches     {listing(verdict.hash_mismatches)}"
    yield f"  repeated sequence numbers  {listing(verdict.repeated_seqs)}"
    yield f"  damaged lines              {verdict.damaged_lines:,}"
    yield f"  uncommitted batches        {verdict.uncommitted_batches:,} (records: {verdict.uncommitted:,})"
