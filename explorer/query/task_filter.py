"""A query on the task list. Terms about events choose the tasks that have such an event."""

from collections.abc import Callable, Mapping

from explorer.index.masks import flags_of
from explorer.index.view import View
from explorer.progress import Monitor
from explorer.query import terms
from explorer.query.search import Search
from explorer.query.terms import All, Between, Either, Is, Key, Leaf, Node, Not, Regex, Text
from explorer.tasks.fold import Limit
from explorer.tasks.task import STUCK, Task

Test = Callable[[Task], object]


class TaskFilter:
    def __init__(self, node: Node, new_search: Callable[[Node], Search]) -> None:
        self._node, self._new_search = node, new_search
        self._searches: dict[Node, Search] = {}

    def apply(
        self, tasks: Mapping[str, Task], view: View, monitor: Monitor, limit: Limit | None = None
    ) -> list[Task]:
        """With `limit`, only the events up to it count."""
        test = _test(self._node, lambda node: self._having(node, view, monitor, limit))
        return list(filter(test, tasks.values()))

    def _having(self, node: Node, view: View, monitor: Monitor, limit: Limit | None) -> Test:
        search = self._searches.get(node) or self._searches.setdefault(node, self._new_search(node))
        within = (lambda span: search.rows_in_play(span) & limit(span)) if limit else None
        found: set[str] = set()
        for span, mask in search.hits(view, monitor, within):
            if mask:
                is_hit = flags_of(mask, span.info.rows).__getitem__
                groups = view.ownership.groups(span)
                found.update(
                    owner[1:] for owners, rows in groups if any(map(is_hit, rows)) for owner in owners
                )
        return lambda task: task.id in found


def _test(node: Node, having: Callable[[Node], Test]) -> Test:
    if isinstance(node, Not):
        inner = _test(node.term, having)
        return lambda task: not inner(task)
    if isinstance(node, Either):
        tests = [_test(term, having) for term in node.terms]
        return lambda task: any(test(task) for test in tests)
    if isinstance(node, All):
        # Terms about events must hold for one event, as they would in a timeline.
        of_events = tuple(filter(_asks_for_an_event, node.terms))
        tests = [_test(term, having) for term in node.terms if term not in of_events]
        if of_events:
            tests.append(having(All(of_events)))
        return lambda task: all(test(task) for test in tests)
    return _own_test(node) or having(node)


def _asks_for_an_event(node: Node) -> bool:
    if isinstance(node, All | Either):
        return all(map(_asks_for_an_event, node.terms))
    return not isinstance(node, Not) and not _own_test(node)


def _own_test(term: Leaf) -> Test | None:
    """The test for a term about the task's own row."""
    if isinstance(term, Key) and term.table in (*terms.TASK_KEYS, "task", "id"):
        if term.table == "title" and not term.is_pattern:
            return _text_test(Text(term.value), lambda task: [task.title])
        matches, name = term.matcher(), "id" if term.table == "task" else term.table
        return lambda task: matches(getattr(task, name) or "")
    if isinstance(term, Between) and term.column in terms.TASK_COUNTS:
        name = "output_tokens" if term.column == "tokens" else term.column
        return lambda task: (count := getattr(task, name)) is not None and term.low <= count <= term.high
    if isinstance(term, Is) and term.flag in terms.TASK_FLAGS:
        return (lambda task: task.status in STUCK) if term.flag == "stuck" else lambda task: task.provisional
    if isinstance(term, Text | Regex):
        return _text_test(term, lambda task: [task.id, task.title])
    return None


def _text_test(term: Text | Regex, strings: Callable[[Task], list[str]]) -> Test:
    from explorer.query.probes import RegexProbe, TextProbe

    probe = (
        RegexProbe(term) if isinstance(term, Regex) else TextProbe(term.text, terms.is_caseless(term.text))
    )
    return lambda task: probe.is_in(strings(task))
