"""A failure trace in words, the same on screen, in a terminal and in Markdown."""

import re
from collections.abc import Iterator

from explorer.tasks.trace import ATTEMPT, CAUSE, FAILURE, RECOVERY, Step, Trace
from explorer.text import iso_time, one_line, plural, visible

SIGNS = {ATTEMPT: "▸", CAUSE: "→", FAILURE: "✗", RECOVERY: "✓"}


def headline(trace: Trace) -> str:
    task, failures = trace.task, trace.failures
    facts = [task.status + (" (provisional)" if task.provisional else "")]
    if trace.attempts:
        facts.append(plural(len(trace.attempts), "attempt"))
    if failures:
        open_count = sum(not step.recovered_by for step in failures)
        facts.append(plural(len(failures), "failure"))
        facts.append(f"{open_count:,} never recovered" if open_count else "all recovered")
    else:
        facts.append("no failure in what was read" if trace.unread_archives else "no failure recorded")
    return " · ".join(facts)


def lack(trace: Trace) -> str:
    return f"{plural(trace.unread_archives, 'archive')} not read." if trace.unread_archives else ""


def lines_of(step: Step) -> list[str]:
    return [visible(line.removesuffix("\r")) for line in step.words.split("\n")] if step.words else []


def shown_steps(trace: Trace) -> list[Step]:
    """Repeats are counted on their first failure, and causes that led only to repeats go with them."""
    repeats = [step for step in trace.failures if step.repeat_of]
    needed = {cause for step in trace.failures if not step.repeat_of for cause in step.causes}
    left_out = {cause for step in repeats for cause in step.causes if cause.role == CAUSE} - needed
    starts = {step.event.place for step in trace.attempts}
    return [
        step
        for step in trace.steps
        if not (step.repeat_of or step in left_out or (step.role == CAUSE and step.event.place in starts))
    ]


def label(step: Step) -> str:
    return f"attempt {step.attempt}" if step.role == ATTEMPT else "call" if step.never_returned else step.role


def remarks(step: Step, first_unrecovered: Step | None) -> list[str]:
    facts = {
        step.outcome: step.outcome,
        "reason inferred" if step.reason else "inferred": step.inferred,
        "never returned": step.never_returned,
        f"{step.count:,} times": step.count > 1,
        "recovered": step.recovered_by,
        "first never recovered": step is first_unrecovered,
    }
    return [words for words, holds in facts.items() if holds]


def markdown(trace: Trace) -> Iterator[str]:
    """Log text goes only into code spans and blocks, where it cannot act as markup."""
    task, first = trace.task, trace.first_unrecovered
    yield f"# Failure trace of {_code(task.id)}\n"
    if task.title:
        yield f"\n{_code(task.title)}\n"
    yield f"\n{headline(trace)}\n"
    if trace.unread_archives:
        yield f"\n**Partial:** {lack(trace)}\n"
    if first:
        yield f"\nFirst never recovered: {_code(first.words or first.type)}\n"
    for step in shown_steps(trace):
        event = step.event
        facts = [
            _code(event.type),
            iso_time(event.time),
            event.id and _code(event.id),
            _code(f"{event.file}:{event.line}"),
        ]
        heading = (
            f"## {label(step).capitalize()}" if step.role == ATTEMPT else f"**{label(step).capitalize()}**"
        )
        notes = [_code(note) if note == step.outcome else note for note in remarks(step, first)]
        yield f"\n{heading}{' (' + ', '.join(notes) + ')' if notes else ''}\n"
        yield f"\n{' · '.join(filter(None, facts))}\n"
        if step.words:
            fence = _fence(step.words, 3)
            yield "\n".join(("", fence, *lines_of(step), fence, ""))


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return fence + pad + visible(one_line(text)) + pad + fence
