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
_WORD = re.compile(r"[\w][\w.:/-]*\w")


class Link(NamedTuple):
    """It has one of: an event's id, a task's id, or a query."""

    label: str
    event: str = ""
    task: str = ""
    query: str = ""


def links_of(event: Event, tasks: Container[str]) -> Iterator[Link]:
    keys = dict(event.keys)
    body = event.body if event.size < LARGE_RECORD else None
    event_id = event.id or ""
    cause = keys.get("causation") or (event.format.cause(body) if body else "")
    if cause:
        yield Link("cause", event=cause)
    if event_id:
        yield Link("effects", query=f"causation:{quoted(event_id)}")
        yield Link("mentioned by", query=f"{quoted(event_id)} -id:{quoted(event_id)}")
    yield from (Link(table, query=f"{table}:{quoted(keys[table])}") for table in _SHARED if table in keys)
    if superseded := keys.get("supersede", ""):
        yield Link("supersedes", event=superseded)
    if event_id:
        yield Link("superseded by", query=f"supersede:{quoted(event_id)}")

    words = dict.fromkeys(event.tasks)
    for text in strings_in(body) if body else ():
        words |= dict.fromkeys(
            [text, *_WORD.findall(text[:5000])] if len(text) < 200 else _WORD.findall(text[:5000])
        )
    yield from [Link("task", task=word) for word in words if word in tasks][:_MOST_IDS]
    # An id in the body is told by its likeness to the record's own.
    prefix = re.match(r"[a-z]{3,}[-_]|", event_id)
    shape = _shape(event_id)
    ids = (
        w
        for w in words
        if event_id and (w.startswith(prefix[0]) if prefix and prefix[0] else _shape(w) == shape)
    )
    yield from [Link("event", event=word) for word in ids if word not in (event_id, cause, superseded)][
        :_MOST_IDS
    ]


def _shape(word: str) -> str:
    return re.sub("[0-9a-f]", "0", word)
