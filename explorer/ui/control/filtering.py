"""Filters: asking for one, completing it, and making one from a value or a count."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from explorer.index.indexed import preload
from explorer.index.selection import Selection
from explorer.progress import Monitor
from explorer.query.parser import choices_for, keys_for, parse
from explorer.query.terms import KIND_TABLES, Either, in_quotes, quoted
from explorer.query.values import path_text
from explorer.text import one_line, plural
from explorer.ui.control import Control
from explorer.ui.dialogs import Choice, Menu

if TYPE_CHECKING:
    from explorer.ui.app import Explorer

_HINTS = {
    False: 'Shift+Tab: filter tasks · level:error type:Commit* since:2h "text" /regex/ a.b=1 -actor:x OR',
    True: "Shift+Tab: filter events · status:failed errors>0 is:stuck, title text, or any event term",
}
_MOST_OPTIONS = 200
_MOST_COUNTS = 5000
_LONGEST_VALUE = 2000


class Filtering(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self._histories: dict[bool, list[str]] = {False: [], True: []}
        self._values: dict[str, list[str]] = {}
        self._lane = app.new_lane(follows_view=True)

    def ask(self) -> None:
        self._ask(self.app.focused_pane == "tasks")

    def _ask(self, on_tasks: bool) -> None:
        from explorer.ui.prompt import Prompt

        current = self.app.tasks.query if on_tasks else self.app.timeline.request.query

        def accept(query: str) -> Callable[[], None]:
            parse(query, tasks=on_tasks)
            return partial(self.app.tasks.set_filter if on_tasks else self.app.timeline.set_filter, query)

        label, history = "filter tasks" if on_tasks else "filter events", self._histories[on_tasks]
        complete = partial(self._complete, on_tasks)
        switch = partial(self._ask, not on_tasks)
        self.app.open_dialog(
            Prompt(label, _HINTS[on_tasks], accept, current and current + " ", history, complete, switch)
        )
        self._lane.submit(self._gather_values, self._values.update)

    def _gather_values(self, monitor: Monitor) -> dict[str, list[str]]:
        """Every type, actor and category, and the other keys of the newest events."""
        spans = self.log.view.spans
        preload((span.part for span in spans), "kinds")
        found: dict[str, set[str]] = {}
        for kind in {tuple(kind) for span in spans for kind in span.part["kinds"]}:
            for table, value in zip(KIND_TABLES, kind, strict=True):
                found.setdefault(table, set()).add(value)
        for keys in (keys for span in spans[-3:] for keys in span.part["keys"][-2000:]):
            for table, _, value in (key.partition(":") for key in keys):
                found.setdefault(table, set()).add(value)
        return {table: sorted(filter(None, values)) for table, values in found.items()}

    def _complete(self, on_tasks: bool, typed: str) -> tuple[int, Sequence[str]]:
        word = re.search(r"(?:^|[\s(])-?(\w*)(?::([^\s()]*))?$", typed)
        if not word:
            return 0, ()
        key, begun = word[1], word[2]
        if begun is None:
            return word.start(1), [f"{name}:" for name in keys_for(on_tasks) if name.startswith(key)]
        values: Iterable[str] = choices_for(key, on_tasks) or self._values.get(key, ())
        if key in ("task", "parent"):
            values = self.app.tasks.known
        begun = begun.lstrip('"').lower()
        return word.start(2), list(
            map(quoted, islice((v for v in values if v.lower().startswith(begun)), _MOST_OPTIONS))
        )

    def narrow(self, term: str) -> None:
        query = self.app.timeline.request.query
        self.app.moving.remember()
        self.app.timeline.set_filter(
            f"({query}) {term}" if isinstance(parse(query), Either) else f"{query} {term}".strip()
        )
        self.app.panes.go_to(self.app.timeline.pane)

    def on_value(self) -> None:
        selection = self.app.record.pane.selected()
        if not selection or len(selection.value) > _LONGEST_VALUE or selection.value[:1] in b"{[":
            self.app.say("Put the record's cursor on a short value first")
        elif selection.embedded:
            self.narrow(quoted(selection.text()))
        else:
            is_string = selection.value.startswith(b'"')
            value = in_quotes(selection.text()) if is_string else selection.text()
            self.narrow(f"{path_text(selection.path)}={value}")

    def count(self) -> None:
        from explorer.query.counts import COUNTED_TABLES

        keys = list(COUNTED_TABLES)
        selection = self.app.record.pane.selected()
        if selection and selection.path and not selection.embedded:
            keys.insert(0 if self.app.focused_pane == "record" else len(keys), path_text(selection.path))
        self.app.open_dialog(
            Menu(
                "Count the timeline's events by", [Choice(key, "", partial(self._count, key)) for key in keys]
            )
        )

    def _count(self, key: str) -> None:
        from explorer.query.counts import COUNTED_TABLES, count_values

        if (timeline := self.app.timeline.pane.timeline) is None:
            return

        def work(monitor: Monitor) -> tuple[int, list[tuple[str, int]]]:
            counts: Counter[str] = count_values(Selection(timeline.view, timeline.hits), key, monitor)
            return len(counts), counts.most_common(_MOST_COUNTS)

        def show(result: tuple[int, list[tuple[str, int]]]) -> None:
            total, counts = result
            if not counts:
                self.app.say(f"No event here has a {key}")
                return
            width, joint = len(f"{counts[0][1]:,}"), ":" if key in COUNTED_TABLES else "="
            choices = [
                Choice(
                    f"{count:>{width},}",
                    one_line(value),
                    partial(lambda v: self.narrow(key + joint + quoted(v)), value),
                )
                for value, count in counts
            ]
            facts = [
                f"{key}: {plural(total, 'value')}"
                + f", the {len(counts):,} commonest" * (total > len(counts))
            ]
            facts += [f"{plural(len(timeline.left_out), 'archive')} left out"] * bool(timeline.left_out)
            self.app.open_dialog(Menu(" · ".join(facts), choices, "Enter filters on it · Esc close"))

        self.errand(work, show)

    def odd_lines(self) -> None:
        totals = self.app.timeline.totals
        kinds = (
            (totals.damaged, "damaged line", "is:damaged"),
            (totals.uncommitted, "uncommitted record", "is:uncommitted"),
        )
        choices = [
            Choice(plural(count, noun), query, partial(self.app.moving.open, None, query))
            for count, noun, query in kinds
            if count
        ]
        problems = filter(None, (self.app.session.fault, *totals.problems))
        choices += [
            Choice("problem", problem, partial(self.app.say, problem, "error")) for problem in problems
        ]
        if choices:
            self.app.open_dialog(Menu("Lines that are not events", choices))
        else:
            self.app.say("Every line read so far is a committed event")

    def clear(self) -> bool:
        if self.app.focused_pane == "tasks" and self.app.tasks.clear():
            return True
        had_filter = bool(self.app.timeline.request.query) and self.app.focused_pane != "record"
        if had_filter:
            self.app.timeline.set_filter("", self.app.timeline.place)
        return had_filter
