"""Answering a term from the index alone."""

from collections.abc import Callable, Iterable

import orjson

from explorer.formats.base import LEVELS, NOISE
from explorer.index import columns
from explorer.index.digests import NO_ID
from explorer.index.masks import Mask, first_rows, from_flags, mask_of, rows_of, where
from explorer.index.part import unpacked
from explorer.index.span import Span
from explorer.index.view import View
from explorer.query.terms import KIND_TABLES, Between, Is, Key
from explorer.text import encodable

Lookup = Callable[[Span], Mask]
# Tables whose keys have a qualifier, which a query may leave out: an entity's type, a hash's resolver.
_QUALIFIED = ("entity", "input_hash")


def lookup(term: Key | Between | Is, view: View) -> Lookup:
    if isinstance(term, Is):
        return _FLAGS[term.flag]
    if isinstance(term, Between):
        between, low, high = _COLUMNS[term.column], term.low, term.high
        return lambda span: between(span, low, high)
    term = term._replace(value=encodable(term.value))
    matches = term.matcher()
    if term.table in KIND_TABLES:
        column = KIND_TABLES.index(term.table)
        return _remembered(
            term, lambda span: columns.of_kind(span, lambda kind: kind[column] and matches(kind[column]))
        )
    if term.table == "level":
        marks = [mark for mark, name in enumerate(LEVELS) if matches(name)]
        return lambda span: where(span.part["marks"], marks)
    if term.table == "task":
        if term.is_pattern:
            return lambda span: view.ownership.rows_of_tasks(span, matches)
        return _from(view.ownership.rows_of_task(term.value))
    if term.table == "id":
        return _with_id(term, view)
    in_keys = _remembered(term, lambda span: _with_key(span, term))
    return _latest_by_key(in_keys, term, view) if term.table == "input_hash" else in_keys


_COLUMNS: dict[str, Callable[..., Mask]] = {
    "seq": columns.seq_between,
    "time": columns.time_between,
    "size": columns.size_between,
}
_FLAGS: dict[str, Lookup] = {
    "archived": lambda span: span.archived,
    "hot": lambda span: first_rows(span.info.rows) ^ span.archived,
    "damaged": lambda span: span.damaged,
    "uncommitted": lambda span: span.uncommitted,
    "noise": lambda span: span.marked(NOISE),
}


def _remembered(term: Key, find: Lookup) -> Lookup:
    return lambda span: span.derived(term, lambda: find(span), span.info.rows)


def _from(masks: dict[Span, Mask]) -> Lookup:
    return lambda span: masks.get(span, 0)


def _at(places: Iterable[tuple[Span, int]]) -> Lookup:
    masks: dict[Span, Mask] = {}
    for span, row in places:
        masks[span] = masks.get(span, 0) | 1 << 8 * row
    return _from(masks)


def _with_id(term: Key, view: View) -> Lookup:
    if not term.is_pattern:
        event = view.with_id(term.value)
        return _at([(event.span, event.row)] if event else [])
    matches = term.matcher()

    def by_body(span: Span) -> Mask:  # the index has only their hashes
        rows = [row for row, digest in enumerate(span.part["ids"]) if digest != NO_ID]
        events = (view.event(span, row) for row in rows)
        return mask_of((event.row for event in events if matches(event.id or "")), span.info.rows)

    return _remembered(term, by_body)


def _key_matcher(term: Key) -> Callable[[str], object]:
    prefix, matches = term.table + ":", term.matcher()
    if term.table in _QUALIFIED:
        return lambda key: (
            key.startswith(prefix) and (matches(key[len(prefix) :]) or matches(key.split(":", 2)[-1]))
        )
    return lambda key: key.startswith(prefix) and matches(key[len(prefix) :])


def _with_key(span: Span, term: Key) -> Mask:
    text = unpacked(span.part.encoded("keys"))
    piece = max(term.value.split("*"), key=len) if term.is_pattern else term.value
    if orjson.dumps(piece)[1:-1] not in text or f'"{term.table}:'.encode() not in text:
        return 0
    rows, matches = orjson.loads(text), _key_matcher(term)
    wanted = set(filter(matches, {key for keys in rows for key in keys if piece in key}))
    return first_rows(len(rows)) ^ from_flags(map(wanted.isdisjoint, rows))


def _latest_by_key(in_keys: Lookup, term: Key, view: View) -> Lookup:
    matches = _key_matcher(term)
    latest = {
        key: (span, row)
        for span in view.spans
        for row in rows_of(in_keys(span) & span.events)
        for key in filter(matches, span.part["keys"][row])
    }
    return _at(latest.values())
