"""Going to the next row that matches: a search, an error or a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from explorer.index.event import Event
from explorer.index.masks import rows_of
from explorer.index.selection import Hit
from explorer.index.span import Place
from explorer.index.view import View
from explorer.progress import Monitor, Progress
from explorer.query.parser import parse
from explorer.query.patterns import finder, without_anchors
from explorer.query.search import Search
from explorer.query.terms import BodyTerm, Key, Node, Regex, Text
from explorer.text import plural
from explorer.ui.control import Control
from explorer.ui.timeline_model import START

if TYPE_CHECKING:
    from explorer.ui.app import Explorer


class Finding(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.term: Text | Regex | None = None
        self._search: Search | None = None
        self._filter_terms: Sequence[BodyTerm] = ()
        self._history: list[str] = []

    def ask_search(self) -> None:
        from explorer.ui.prompt import Prompt

        where = "this record" if self.app.focused_pane == "record" else "timeline"
        hint = "text or /regex/; caseless unless it has a capital · n and N repeat · ↑ history"
        self.app.open_dialog(Prompt(f"search {where}", hint, self._accept, history=self._history))

    def _accept(self, text: str) -> Callable[[], None]:
        node = parse(text) if re.fullmatch(r"/(\\.|[^/\\])+/", text) else None

        def search() -> None:
            self.term = node if isinstance(node, Regex) else Text(text) if text else None
            self._search = self.log.search(self.term) if self.term else None
            self.show_matches(self._filter_terms)
            self.app.timeline.reload()
            if self.term:
                self.next_match(inclusive=True)

        return search

    def show_matches(self, filter_terms: Sequence[BodyTerm]) -> None:
        self._filter_terms = filter_terms
        terms = [self.term] if self.term else filter_terms
        self.app.timeline.pane.find = find = finder(terms)
        anchored = any(isinstance(t, Regex) and without_anchors(t.pattern) != t.pattern for t in terms)
        self.app.record.pane.highlight(find, anchored)
        self.app.update_bars()

    def next_match(self, backwards: bool = False, inclusive: bool = False) -> None:
        if self.app.focused_pane == "record" and self.app.timeline.pane.find:
            self.app.record.pane.find_next(backwards)
        elif self._search:
            self._go(self._search, "match", backwards, inclusive)
        else:
            self.ask_search()

    def previous_match(self) -> None:
        self.next_match(backwards=True)

    def next_error(self, backwards: bool = False) -> None:
        self._go(self.log.search(Key("level", "error")), "error", backwards)

    def previous_error(self) -> None:
        self.next_error(backwards=True)

    def go_to_first(self, node: Node) -> None:
        self._go(self.log.search(node), "such event", False, True, START)

    def _go(
        self, search: Search, noun: str, backwards: bool, inclusive: bool = False, start: Place | None = None
    ) -> None:
        if (timeline := self.app.timeline.pane.timeline) is None:
            return
        place = start or self.app.timeline.place

        def work(monitor: Monitor) -> Event | None:
            hits = timeline.hits
            before = [(span, mask & span.rows_until(place, backwards == inclusive)) for span, mask in hits]
            after = [(span, mask ^ early) for (span, mask), (_, early) in zip(hits, before, strict=True)]
            for part in (before[::-1], after[::-1]) if backwards else (after, before):
                if event := _first(
                    search, timeline.view, [hit for hit in part if hit[1]], backwards, monitor
                ):
                    return event
            return None

        def done(event: Event | None) -> None:
            left_out = len(timeline.left_out)
            note = f"; {plural(left_out, 'archive')} left out (press a to scan)" if left_out else ""
            if event is None:
                self.app.say(f"No {noun} in this timeline{note}", "warning")
                return
            if (event.place > place if backwards else event.place < place) and not inclusive:
                self.app.say(f"Went round to the {'last' if backwards else 'first'} {noun}{note}")
            self.app.timeline.go_to(event.place)
            if self.app.focused_pane == "tasks":
                self.app.panes.go_to(self.app.timeline.pane)

        self.errand(work, done)

    def stop(self) -> bool:
        is_running = self.app.errands.is_busy
        self.app.record.pane.cancel_search()
        if is_running:
            self.app.errands.cancel()
            self.app.update_bars()
            self.app.say("Stopped")
        return is_running

    def clear(self) -> bool:
        had_term = self.term is not None
        if had_term:
            self.term = self._search = None
            self.show_matches(self._filter_terms)
            self.app.timeline.reload()
        return had_term


def _first(search: Search, view: View, hits: list[Hit], backwards: bool, monitor: Monitor) -> Event | None:
    """Looks in ever larger steps, so that a near match costs little and a far one uses every core."""
    done, step = 0, 1
    while done < len(hits):
        monitor.report(Progress("Searching", done, len(hits)))
        some = defaultdict(int, hits[done : done + step])
        if found := [
            hit for hit in search.hits(view, Monitor(cancelled=monitor.cancelled), some.__getitem__) if hit[1]
        ]:
            span, mask = found[-1 if backwards else 0]
            return view.event(span, rows_of(mask)[-1 if backwards else 0])
        done, step = done + step, min(step * 3, max(60, len(hits) // 8))
    return None
