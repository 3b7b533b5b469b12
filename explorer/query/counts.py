"""How many of the chosen events have each value of a key or a field."""

from collections import Counter
from itertools import chain, compress

from explorer.formats.base import KEY_TABLES, LEVELS
from explorer.index.masks import Mask, flags_of
from explorer.index.selection import Selection
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import Monitor, Progress
from explorer.query.line import Line, items_of, spelled
from explorer.query.terms import KIND_TABLES, TABLES
from explorer.query.values import field_path

COUNTED_TABLES = tuple(table for table in TABLES if table != "id")


def count_values(selection: Selection, key: str, monitor: Monitor) -> Counter[str]:
    counts: Counter[str] = Counter()
    hits = list(selection.hits())
    for number, (span, mask) in enumerate(hits):
        monitor.check()
        monitor.report(Progress("Counting", number, len(hits)))
        counter = _in_table if key in COUNTED_TABLES else _in_field
        counts.update(counter(selection.view, span, mask, key))
    return counts


def _in_table(view: View, span: Span, mask: Mask, table: str) -> Counter[str]:
    chosen, part = flags_of(mask, span.info.rows), span.part
    counts: Counter[str] = Counter()
    if table in KEY_TABLES:
        prefix = table + ":"
        rows = (keys if len(keys) < 2 else set(keys) for keys in compress(part["keys"], chosen))
        counts.update(key[len(prefix) :] for key in chain.from_iterable(rows) if key.startswith(prefix))
    elif table == "task":
        for owners, its_rows in view.ownership.groups(span):
            if count := sum(map(chosen.__getitem__, its_rows)):
                counts.update(dict.fromkeys(view.ownership.tasks_among(owners, span), count))
    else:
        column = part["marks"] if table == "level" else part["codes"]
        for code, count in Counter(compress(column, chosen)).items():
            if value := LEVELS[code] if table == "level" else part["kinds"][code][KIND_TABLES.index(table)]:
                counts[value] += count
    return counts


def _in_field(view: View, span: Span, mask: Mask, key: str) -> Counter[str]:
    path = field_path(key)
    counts: Counter[str] = Counter()
    reader = span.part.format
    for raw in Selection(view, [(span, mask)]).json_lines():
        items = items_of(Line(raw, reader).values(path))
        counts.update(
            {item if type(item) is str else spelled(item) for item in items if type(item) not in (dict, list)}
        )
    return counts
