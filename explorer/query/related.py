"""Where one can go from an event."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from explorer.index.event import Event
from explorer.index.part import LARGE_RECORD
from explorer.query.line import strings_in
from explorer.query.terms import quoted

_SHARED = ("batch", "run", "correlation", "session", "transaction", "call")
_MOST_IDS = 60
# An id can hold punctuation, or stand against it; Chinese puts no space around one.
_WORDS = (re.compile(r"\w[\w.:/-]*\w"), re.compile(r"\w[\w-]*\w", re.ASCII))


class Link(NamedTuple):
    """It has one of: an event's id, a task's id, or a query."""

    label: str
    event: str = ""
    task: str = ""
    query: str = ""


def links_of(event: Event, tasks: Container[str]) -> Iterator[Link]:
    pairs = dict.fromkeys(event.keys)
    keys = dict(event.keys)
    body = event.body if event.size < LARGE_RECORD else None
    event_id = event.id or ""
    cause = keys.get("causation") or (event.format.cause(body) if body else "")
    if cause:
        yield Link("cause", event=cause)
    if event_id:
        yield Link("effects", query=f"cause:{quoted(event_id)}")
        yield Link("mentioned by", query=f"{quoted(event_id)} -id:{quoted(event_id)}")
    for table in _SHARED:
        yield from (Link(table, query=f"{table}:{quoted(value)}") for name, value in pairs if name == table)
    if superseded := keys.get("supersede", ""):
        yield Link("supersedes", event=superseded)
    if event_id:
        yield Link("superseded by", query=f"supersede:{quoted(event_id)}")

    words = dict.fromkeys(event.tasks)
    for text in strings_in(body) if body else ():
        words |= dict.fromkeys([text[:200], *(word for by in _WORDS for word in by.findall(text[:5000]))])
    yield from [Link("task", task=word) for word in words if word in tasks][:_MOST_IDS]
    ids = filter(_like(event_id).fullmatch, words) if event_id else ()
    others = [word for word in ids if word not in (event_id, cause, superseded)]
    yield from (Link("event", event=word) for word in others[:_MOST_IDS])


def _like(event_id: str) -> re.Pattern[str]:
    """An id in a body is told by its likeness to the record's own: its prefix, or else its shape."""
    if prefix := re.match(r"[a-z]{3,}[-_]", event_id):
        return re.compile(prefix[0] + r"[\w-]+", re.ASCII)
    return re.compile(re.sub("[0-9a-f]", "[0-9a-f]", re.escape(event_id[:200])))
