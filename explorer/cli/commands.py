"""What each command does, and what it says about the parts of the log that its answer lacks."""

import gc
from argparse import Namespace
from collections.abc import Callable

from explorer.cli import layouts
from explorer.cli.opening import absent_fields, paths_for_command, reading_options
from explorer.cli.output import PROGRESS, check_reader, complain, write_json, write_lines, write_raw
from explorer.errors import EvexError, LogChangedError
from explorer.index.event import Event
from explorer.index.selection import Selection
from explorer.log import Log
from explorer.progress import Monitor
from explorer.text import encodable, plural, visible


class _UnknownError(Exception):
    """The task or event that was named is not in the log."""


def run_command(arguments: Namespace) -> int:
    is_following = getattr(arguments, "follow", False)
    paths, options = paths_for_command(arguments), reading_options(arguments)
    with Log(paths, monitor=Monitor(PROGRESS.report), background=is_following, **options) as log:
        try:
            is_found = _COMMANDS[arguments.command](log, arguments)
        except _UnknownError:
            is_found, subject = False, arguments.subject
            complain(
                f"no event {subject}; give an id, or FILE:LINE"
                if arguments.command == "show"
                else f"no task {subject}; {_advice_on_task(log, subject)}"
            )
            _report_omissions(log, arguments, with_counts=False)
        else:
            if not is_found and "query" in arguments and arguments.query:
                from explorer.query.parser import hint_for

                if hint := hint_for(arguments.query, arguments.command == "tasks"):
                    complain(hint)
            _report_omissions(log, arguments)
        finally:
            PROGRESS.clear()
        return 2 if log.view.faults else 0 if is_found else 1


def _advice_on_task(log: Log, begun: str) -> str:
    """The UI shortens long ids, and people copy what they see."""
    longer = [task_id for task_id in log.board.tasks(log.view) if task_id.startswith(begun.rstrip("…"))]
    return f"did you mean {longer[0]}?" if len(longer) == 1 else "`evex tasks` lists them"


def _report_omissions(log: Log, arguments: Namespace, with_counts: bool = True) -> None:
    view = log.view
    messages = [*log.notices, *view.warnings(), *view.faults, *absent_fields(log)]
    log.notices.clear()
    if arguments.hot_only:
        messages.append(f"--hot-only: {plural(len(view.archives), 'archive')} left out")
    if with_counts and arguments.command in ("tasks", "task", "events", "why"):
        query = getattr(arguments, "query", "")
        for count, noun, flag in (
            (view.damaged_lines, "damaged line", "is:damaged"),
            (view.uncommitted, "uncommitted record", "is:uncommitted"),
        ):
            if count and flag not in query:
                messages.append(f"{plural(count, noun)} left out; `evex events -q {flag}` lists them")
        if view.gaps:
            messages.append(f"the writer discarded {plural(sum(gap.events for gap in view.gaps), 'event')}")
    for message in messages:
        complain(message)


def _collect_now_and_then() -> None:
    gc.set_threshold(200_000, 50, 100)
    gc.enable()


def _status(log: Log, arguments: Namespace) -> bool:
    status = log.status()
    return bool(write_json([status]) if arguments.json else write_lines(layouts.status_lines(status)))


def _tasks(log: Log, arguments: Namespace) -> bool:
    tasks = log.tasks(arguments.query, arguments.at)
    if not tasks and not arguments.query:
        complain(
            "no tasks"
            + (" by then" if arguments.at else "" if log.view.events else ": the log has no events")
        )
    if arguments.json:
        write_json(task.as_json() for task in tasks)
    elif tasks:
        write_lines(layouts.task_lines(tasks))
        if any(task.provisional for task in tasks):
            complain("? marks a status that an unread archive could change")
    return bool(tasks)


def _events(log: Log, arguments: Namespace) -> bool:
    _collect_now_and_then()
    task = arguments.subject if arguments.command == "task" else None
    if arguments.count_by and (arguments.follow or arguments.raw):
        raise EvexError(f"--count-by cannot go with {'--follow' if arguments.follow else '--raw'}")
    if arguments.follow:
        return _follow(log, arguments, task)
    if arguments.count_by:
        is_found = _counts(log, arguments, task)
    else:
        is_found = _write_events(log.steadily(lambda: _started(log.events(arguments.query, task))), arguments)
    if not is_found and task is not None and not log.events(task=task):
        raise _UnknownError
    if not log.view.events and not is_found:
        complain("the log has no events")
    elif not is_found and arguments.count_by:
        complain(f"no matching event has a value for {arguments.count_by}")
    return is_found


def _counts(log: Log, arguments: Namespace, task: str | None) -> bool:
    counts = log.counts(arguments.count_by, arguments.query, task)
    if arguments.json:
        return bool(write_json({"value": encodable(value), "count": count} for value, count in counts))
    return bool(write_lines(f"{count:>10,}  {visible(value)}" for value, count in counts))


def _started(events: Selection) -> Selection:
    """Until the first line is printed, a file that changes can still be met by starting again."""
    bool(events)
    return events


def _follow(log: Log, arguments: Namespace, task: str | None) -> bool:
    is_found, said = False, set[str]()
    for number, events in enumerate(log.follow_batches(arguments.query, task, from_start=True)):
        if not number and not log.origin.pipes:
            log.check_readable()
            _report_omissions(log, arguments)
            said.update(log.view.faults)
        for hit in events.hits():
            try:
                is_found |= _write_events(Selection(events.view, [hit]), arguments)
            except LogChangedError as error:
                complain(f"{error.file} was rewritten before all its events could be printed")
        for message in (*log.notices, *set(log.view.faults) - said):
            complain(message)
        log.notices.clear()
        said.update(log.view.faults)
        check_reader()
    log.check_readable()
    return is_found


def _write_events(events: Selection, arguments: Namespace) -> bool:
    if arguments.raw:
        return bool(write_raw(events.json_lines()))
    if arguments.json:
        return bool(write_json(map(Event.as_json, events.loaded())))
    with_tasks = arguments.command == "events"
    return bool(write_lines(layouts.event_line(event, with_tasks) for event in events.loaded()))


def _show(log: Log, arguments: Namespace) -> bool:
    from explorer.query.fields import field_of, pretty

    if (event := log.get(arguments.subject)) is None:
        raise _UnknownError
    if event.damaged or event.uncommitted:
        complain(
            f"{arguments.subject} is no event: it is {'no JSON object' if event.damaged else 'uncommitted'}"
        )
    if arguments.field is not None:
        from explorer.formats.spans import value_text

        values = field_of(event, arguments.field)
        if not values:
            complain(f"{arguments.subject} has no field {arguments.field}")
        as_written = arguments.json or arguments.raw
        return bool(
            write_raw(
                (value if as_written else encodable(value_text(value)).encode()) + b"\n" for value in values
            )
        )
    if arguments.json:
        if event.span.part["groups"][event.row] and not event.tasks:  # an archive may hold its link to a task
            log.whole_view()
            event = log.get(arguments.subject) or event
        return bool(write_raw([event.as_json_with_body()]))
    return bool(write_raw([(event.raw if arguments.raw else pretty(event.raw)) + b"\n"]))


def _why(log: Log, arguments: Namespace) -> bool:
    from explorer.tasks import report
    from explorer.tasks.trace import ATTEMPT

    if (trace := log.why(arguments.subject)) is None:
        raise _UnknownError
    steps = [step for step in trace.steps if step.role != ATTEMPT]
    if arguments.json:
        write_json(step.as_json() for step in steps)
    elif arguments.raw:
        write_raw(event.raw + b"\n" for event in dict.fromkeys(step.event for step in steps))
    elif arguments.markdown:
        write_raw(piece.encode() for piece in report.markdown(trace))
    else:
        write_lines(layouts.trace_lines(trace))
    return bool(steps)


def _verify(log: Log, arguments: Namespace) -> bool:
    _collect_now_and_then()
    verdict = log.verify()
    if arguments.json:
        texts = {
            name: list(map(encodable, getattr(verdict, name))) for name in ("differences", "hash_mismatches")
        }
        write_json([verdict._asdict() | texts])
    else:
        write_lines(layouts.verdict_lines(verdict))
    return not verdict.differences


_COMMANDS: dict[str, Callable[[Log, Namespace], bool]] = {
    "status": _status,
    "tasks": _tasks,
    "task": _events,
    "events": _events,
    "show": _show,
    "why": _why,
    "verify": _verify,
}
