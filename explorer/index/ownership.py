"""Which tasks own which rows, once joins are followed across parts and files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import orjson

from explorer.formats.links import JOIN, MENTION, TASK
from explorer.index.indexed import preload
from explorer.index.masks import Mask, flags_of, mask_of
from explorer.index.span import Span

Group = tuple[Sequence[str], list[int]]  # owners, and their rows


class Ownership:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._joins: dict[tuple[int, str], tuple[str, ...]] = {}
        self._known: dict[str, bool] = {}

    def groups(self, span: Span) -> Sequence[Group]:
        """A span's rows by owners, each a task or a mention. Rows that are no events are among them."""
        groups: list[Group] = span.part["owners"]
        return self._settled(span, groups) if span.info.needs else groups

    def tasks_of(self, span: Span, row: int) -> list[str]:
        group = span.part["groups"][row]
        if not group:
            return []
        owners = span.part["owners"][group - 1][0]
        if len(owners) == 1 and owners[0][0] == TASK:
            return [owners[0][1:]]
        return self.tasks_among(
            self._settled(span, [(owners, [])])[0][0] if span.info.needs else owners, span
        )

    def tasks_among(self, owners: Sequence[str], span: Span) -> list[str]:
        known = (
            o[1:] for o in owners if o[0] == TASK or TASK + o[1:] in owners or self._is_task(o[1:], span)
        )
        return list(dict.fromkeys(known))

    def rows_of_task(self, task_id: str) -> dict[Span, Mask]:
        """Only parts that name the task, or a key that leads to it, are decoded."""
        spelled = orjson.dumps(task_id)[1:]
        own = {TASK + task_id, MENTION + task_id}
        leads: set[str] = set()
        found: dict[Span, Mask] = {}
        is_task = False
        for span in self._with_names():
            names = span.part["names"]
            if spelled not in names and not (
                leads and span.info.needs and not leads.isdisjoint(orjson.loads(names))
            ):
                continue
            found[span], certain, defined = self._matching(span, own, leads)
            is_task |= certain
            leads.update(defined)
        return {span: mask for span, mask in found.items() if mask} if is_task else {}

    def rows_of_tasks(self, span: Span, wanted: Callable[[str], object]) -> Mask:
        groups = self.groups(span)
        chosen = (
            rows for owners, rows in groups if self.tasks_among([o for o in owners if wanted(o[1:])], span)
        )
        return mask_of((row for rows in chosen for row in rows), span.info.rows)

    def _matching(self, span: Span, own: set[str], leads: set[str]) -> tuple[Mask, bool, list[str]]:
        """A span's rows of one task, whether an event proves it a task, and keys that may lead to it."""

        def match() -> tuple[Mask, bool, list[str]]:
            size, near = span.info.rows, own | set(joins)
            groups = self._settled(span, [g for g in span.part["owners"] if not near.isdisjoint(g[0])])
            mask = mask_of(
                (row for owners, rows in groups if not own.isdisjoint(owners) for row in rows), size
            )
            shown = flags_of(span.events, size)
            certain = any(shown[row] for owners, rows in groups if task in owners for row in rows)
            defines = span.part["defines"] if span.info.defines else {}
            return mask, certain, [key for key, owners in defines.items() if not near.isdisjoint(owners)]

        task = max(own)
        needed = leads.intersection(orjson.loads(span.part["names"])) if span.info.needs and leads else ()
        joins = self._resolved(span, needed)
        result: tuple[Mask, bool, list[str]] = span.derived(
            (task, frozenset(joins.items())), match, 4 * span.info.rows
        )
        return result

    def _with_names(self) -> Sequence[Span]:
        preload((span.part for span in self._spans), "names")
        return self._spans

    def _is_task(self, task_id: str, near: Span) -> bool:
        if task_id not in self._known:
            spelled = orjson.dumps(TASK + task_id)
            self._known[task_id] = task_id in _tasks_in(near) or (
                spelled in self._all_names
                and any(spelled in span.part["names"] and task_id in _tasks_in(span) for span in self._spans)
                if len(self._known) < 100
                else task_id in self._all_tasks
            )
        return self._known[task_id]

    @cached_property
    def _all_names(self) -> bytes:
        return b"".join(span.part["names"] for span in self._with_names())

    @cached_property
    def _all_tasks(self) -> set[str]:
        return set().union(*map(_tasks_in, self._spans))

    def _settled(self, span: Span, groups: Sequence[Group]) -> list[Group]:
        joins = self._resolved(span, {owner for owners, _ in groups for owner in owners if owner[0] == JOIN})
        return [(_replaced(owners, joins), rows) for owners, rows in groups] if joins else list(groups)

    def _resolved(self, span: Span, keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """What each key meant where the span starts."""
        part_id = span.info.id
        if missing := {key for key in keys if (part_id, key) not in self._joins}:
            # Each key waits for its nearest earlier definition, which can name other keys in turn.
            found: dict[str, list[str]] = {key: [] for key in missing}
            waiting = {key: {key} for key in missing}
            for earlier in self._definers_before(span):
                defines = earlier.part["defines"]
                for key, askers in [
                    (key, waiting.pop(key)) for key in sorted(defines.keys() & waiting.keys())
                ]:
                    for owner in defines[key]:
                        if owner[0] == JOIN:
                            waiting.setdefault(owner, set()).update(askers)
                        else:
                            for asker in askers:
                                found[asker].append(owner)
                if not waiting:
                    break
            self._joins.update(((part_id, key), tuple(owners)) for key, owners in found.items())
        return {key: self._joins[part_id, key] for key in keys}

    def _definers_before(self, span: Span) -> Iterator[Span]:
        for number in range(self._numbers[span] - 1, -1, -1):
            earlier = self._spans[number]
            if earlier.file.stream != span.file.stream:
                return
            if earlier.info.defines:
                yield earlier

    @cached_property
    def _numbers(self) -> dict[Span, int]:
        return {span: number for number, span in enumerate(self._spans)}


def _replaced(owners: Sequence[str], joins: dict[str, tuple[str, ...]]) -> Sequence[str]:
    if joins.keys().isdisjoint(owners):
        return owners
    return list(dict.fromkeys(found for owner in owners for found in joins.get(owner, (owner,))))


def _tasks_in(span: Span) -> frozenset[str]:
    """The ids that an event of this span shows to be tasks."""

    def collect() -> frozenset[str]:
        shown = flags_of(span.events, span.info.rows)
        groups = (owners for owners, rows in span.part["owners"] if any(map(shown.__getitem__, rows)))
        return frozenset(owner[1:] for owners in groups for owner in owners if owner[0] == TASK)

    tasks: frozenset[str] = span.derived("tasks", collect, 4 * len(span.part["names"]))
    return tasks
