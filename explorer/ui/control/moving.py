"""Jumping to events and tasks, and back again."""

import math
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from explorer.index.event import Event
from explorer.index.span import Place
from explorer.progress import Monitor
from explorer.query.terms import Between
from explorer.query.values import time_span
from explorer.text import one_line, plural
from explorer.ui.body import Selection
from explorer.ui.control import Control
from explorer.ui.dialogs import Choice, Menu
from explorer.ui.timeline_model import START

if TYPE_CHECKING:
    from explorer.query.related import Link
    from explorer.ui.app import Explorer

_LONGEST_ID = 500


class Stop(NamedTuple):
    task: str | None
    query: str
    place: Place


class Moving(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.trail: list[Stop] = []
        self._history: list[str] = []

    def remember(self) -> None:
        timeline = self.app.timeline
        self.trail = [*self.trail[-99:], Stop(timeline.request.task, timeline.request.query, timeline.place)]

    def back(self) -> None:
        if self.trail:
            self._show(self.trail.pop())
        else:
            self.app.say("Nothing to go back to")

    def open(self, task: str | None, query: str = "", place: Place = START) -> None:
        self.remember()
        self._show(Stop(task, query, place))

    def _show(self, stop: Stop) -> None:
        timeline = self.app.timeline
        unfolded = timeline.request.unfolding(stop.place, stop.place)
        timeline.set_filter(stop.query, stop.place, task=stop.task, unfolded=unfolded)
        self.app.tasks.point_at(stop.task)
        self.app.panes.go_to(timeline.pane)

    def show_event(self, event: Event, task: str | None = None) -> None:
        """In `task` or the current one, if that has it; else in its own."""
        timeline, preferred = self.app.timeline, task or self.app.timeline.request.task

        def locate(_: Monitor) -> tuple[list[str], str]:
            return event.tasks, "is:uncommitted" * event.uncommitted

        def show(found: tuple[list[str], str]) -> None:
            tasks, query = found
            if event.span.file.archived:
                timeline.request = timeline.request._replace(
                    revealed=timeline.request.revealed | {event.span.file.name}
                )
            self.open(
                None if query else preferred if preferred in tasks else next(iter(tasks), None),
                query,
                event.place,
            )

        self.errand(locate, show)

    def step_out(self) -> None:
        """First out of the filter, then out of the task."""
        if event := self.selected_event():
            request = self.app.timeline.request
            self.open(request.task if request.query else None, "", event.place)

    def ask_jump(self) -> None:
        from explorer.ui.prompt import Prompt

        hint = "an event or task id, FILE:LINE, a sequence number or a time · pasting an id jumps too"
        self.app.open_dialog(
            Prompt("jump to", hint, lambda text: partial(self.jump, text), history=self._history)
        )

    def jump(self, name: str) -> None:
        name = name.strip("\"'")
        if not name:
            return
        if name in self.app.tasks.known:
            self.open(name)
            return

        start = _start_named(name)

        def show(event: Event | None) -> None:
            if event:
                self.show_event(event)
            elif name in self.app.tasks.known:
                self.open(name)
            elif start:
                if start.column == "seq":
                    self.app.say(f"No event has seq {name}; going to the next in this timeline", "warning")
                elif (timeline := self.app.timeline.pane.timeline) and timeline.left_out:
                    left_out = plural(len(timeline.left_out), "archive")
                    self.app.say(f"That time may lie in {left_out} left out; press a to scan", "warning")
                self.remember()
                self.app.finding.go_to_first(start)
            else:
                unread = len(self.log.view.unscanned)
                self.app.say(
                    f"No event or task {one_line(name, 80)}"
                    + f"; {plural(unread, 'archive')} not read" * bool(unread),
                    "warning",
                )

        def find() -> Event | None:
            event = self.log.get(name)
            if not event and start and start.column == "seq":
                return next(iter(self.log.events(f"seq:{int(name)}")), None)
            return event

        def look(monitor: Monitor) -> Event | None:
            if not (event := find()) and not (start and start.column == "time"):
                self.log.history.scan(monitor, in_steps=True)
                event = find()
                self.app.tasks.known = self.log.board.tasks(self.log.view, monitor)
            return event

        self.errand(look, show)

    def follow_value(self, selection: Selection) -> None:
        if selection.value.startswith(b'"') and len(selection.value) < _LONGEST_ID:
            name = selection.text()
            if name in self.app.tasks.known:
                self.open(name)
            else:
                self.errand(lambda _: self.log.view.with_id(name), partial(self._show_or_offer_scan, name))

    def _show_or_offer_scan(self, name: str, event: Event | None) -> None:
        if event:
            self.show_event(event)
        elif unread := len(self.log.view.unscanned):
            choice = Choice(f"Look in {plural(unread, 'archive')}", "a slow scan", partial(self.jump, name))
            self.app.open_dialog(Menu(f"No hot event has the id {one_line(name, 50)}", [choice]))
        else:
            self.app.say("That is no event's or task's id")

    def links(self) -> None:
        from explorer.query.related import links_of

        if not (event := self.selected_event()):
            return
        tasks = self.app.tasks.known

        def show(links: "list[Link]") -> None:
            choices = [
                Choice(link.label, link.event or link.task or link.query, partial(self._follow, link))
                for link in links
            ]
            if choices:
                self.app.open_dialog(Menu("Go to", choices, "Enter go · b comes back · Esc close"))
            else:
                self.app.say("This event has no links")

        self.errand(lambda _: list(links_of(event, tasks)), show)

    def _follow(self, link: "Link") -> None:
        if link.query:
            self.open(None, link.query)
        else:
            self.jump(link.event or link.task)


def _start_named(name: str) -> Between | None:
    """All that lies at or after a sequence number or a time."""
    if name.isdecimal() and len(name) < 19:
        return Between("seq", int(name), math.inf)
    with suppress(ValueError):
        return Between("time", time_span(name)[0], math.inf)
    return None
