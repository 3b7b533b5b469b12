"""The app only wires panes to the parts that drive them."""

import gc
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.screen import Screen

from explorer.errors import LogChangedError
from explorer.text import visible
from explorer.ui import keys
from explorer.ui.bars import Bar, Footer
from explorer.ui.base import ThemedApp
from explorer.ui.body import BodyView
from explorer.ui.clock import Clock
from explorer.ui.control.charting import Charting
from explorer.ui.control.filtering import Filtering
from explorer.ui.control.finding import Finding
from explorer.ui.control.moving import Moving
from explorer.ui.control.paging import Paging
from explorer.ui.control.record import RecordControl
from explorer.ui.control.scanning import Scanning
from explorer.ui.control.taking import Taking
from explorer.ui.control.tasks import TaskControl
from explorer.ui.control.timeline import TimelineControl
from explorer.ui.control.tracing import Tracing
from explorer.ui.header import header
from explorer.ui.ink import Piece
from explorer.ui.lanes import Lane, explanation
from explorer.ui.panes import Panes
from explorer.ui.session import Session

_KEY_PAUSE = 0.25  # seconds


@dataclass
class Delivery(Message):
    """A function that another thread wants run on the UI's."""

    call: Callable[[], object]


class Explorer(ThemedApp):
    AUTO_FOCUS = "#tasks"
    # With priority, here and in the panes, a key is acted on before the next one is passed to any widget.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"do('{name}')", show=False, priority=True)
        for key, name in (
            *((action.key, action.name) for action in keys.ACTIONS),
            ("escape", "escape"),
            ("backspace", "moving.back"),
        )
    ]

    def __init__(self, session: Session, query: str = "") -> None:
        super().__init__()
        self.session, self.source = session, session.log
        self.lanes: list[Lane] = []
        self.errands = self.new_lane()  # what the user asks for once, and Esc can stop
        self.clock = Clock()
        self.paging, self.charting = Paging(self), Charting(self)
        self.timeline, self.tasks, self.record = TimelineControl(self), TaskControl(self), RecordControl(self)
        self.scanning, self.filtering, self.finding = Scanning(self), Filtering(self), Finding(self)
        self.moving, self.tracing, self.taking = Moving(self), Tracing(self), Taking(self)
        self.header, self.footer = Bar("header", self._header), Footer(self._footer_keys, self._press)
        self.panes = Panes(self.tasks.pane, self.timeline.pane, self.record.pane)
        self._first_query = query
        self._seen: tuple[object, ...] = ()
        self._is_notified, self._last_key = False, 0.0
        self._opening: Awaitable[None] | None = None

    def compose(self) -> ComposeResult:
        yield from (self.header, self.charting.histogram, self.panes, self.footer)

    def on_mount(self) -> None:
        # A full collection walks every task and row, which would stall a large log's UI.
        gc.set_threshold(10_000, 5, 10_000)
        self.timeline.set_filter(self._first_query)
        self.session.listener = self._session_changed
        self._catch_up()
        self.set_interval(1, self._tick)

    def on_unmount(self) -> None:
        self.session.listener = lambda: None
        for lane in self.lanes:
            lane.close()

    def new_lane(self, least_rest: float = 0, follows_view: bool = False) -> Lane:
        """A lane that `follows_view` gets new work when the log changes, so a change is no fault."""

        def failed(error: Exception) -> None:
            if not (follows_view and isinstance(error, LogChangedError)):
                self.say(explanation(error), "error")

        self.lanes.append(Lane(self.deliver, self.update_bars, failed, least_rest))
        return self.lanes[-1]

    @property
    def is_settled(self) -> bool:
        """Whether the screen shows all that is known, with no work under way."""
        is_current = self.session.is_ready and self._seen == (self.source.view, True)
        return is_current and not (self.record.pane.is_busy or any(lane.is_busy for lane in self.lanes))

    def deliver(self, call: Callable[[], object]) -> None:
        self.post_message(Delivery(call))

    def on_delivery(self, delivery: Delivery) -> None:
        if self.screen_stack:  # replies can outlast the screen
            delivery.call()

    def open_dialog(self, dialog: Screen[None]) -> None:
        self._opening = self.push_screen(dialog)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._last_key = time.monotonic()
            if opening := self._opening:  # or what is typed ahead is lost
                self._opening = None
                await opening
            text = (
                event.text.strip()
                if isinstance(event, events.Paste)
                else event.is_printable and event.character
            )
            if text and (type_in := getattr(self.screen, "type_in", None)):  # a prompt
                type_in(text)
                return
            is_paging = isinstance(event, events.Key) and event.key in ("pageup", "pagedown")
            if is_paging and isinstance(self.screen, CommandPalette):
                return  # Textual's list fails if it is paged before it is laid out
        await super().on_event(event)

    def say(self, text: str, severity: SeverityLevel = "information") -> None:
        self.notify(
            visible(text), severity=severity, markup=False, timeout=4 if severity == "information" else 8
        )

    def _session_changed(self) -> None:
        if not self._is_notified:  # a burst of changes is one message
            self._is_notified = True
            self.deliver(self._catch_up)

    def _catch_up(self) -> None:
        self._is_notified = False
        if self.session.refusal:
            self.exit(self.session.refusal)
        while self.session.notices:
            self.say(self.session.notices.popleft(), "warning")
        # While the first read goes on, its rows wait for a pause in the keys rather than slow them.
        is_typing = not self.session.is_ready and time.monotonic() < self._last_key + _KEY_PAUSE
        if (now := (self.source.view, self.session.is_ready)) != self._seen and not is_typing:
            self._seen = now
            self.timeline.reload(urgent=False)
            self.tasks.reload(urgent=False)
        self.update_bars()

    def _tick(self) -> None:
        """Ages move on even when the log does not."""
        self.tasks.pane.redraw()
        if self.clock.mode == "relative":
            self.timeline.pane.redraw()
            self.charting.histogram.update()

    def next_clock(self) -> None:
        self.clock.next_mode()
        self.timeline.pane.redraw()
        self.charting.recount()
        self.record.describe()
        self.tasks.describe()

    def update_bars(self) -> None:
        self.header.update()
        self.footer.update()

    def _header(self, width: int) -> list[Piece]:
        progress = next(filter(None, (lane.progress for lane in self.lanes)), None)
        return header(self.session, self.timeline.totals, progress, self.scanning.is_partial, width)

    def _footer_keys(self) -> list[tuple[str, str]]:
        shown = keys.FOOTER_KEYS[self.focused_pane] + "?q"
        if not self.timeline.totals.hidden_archives:
            shown = shown.replace("a", "")
        shown = "n" * bool(self.finding.term) + "b" * bool(self.moving.trail) + shown.replace("b", "")
        labels = {"f": "filter tasks" if self.focused_pane == "tasks" else "filter events"}
        return [(key, labels.get(key, keys.BY_KEY[key].label)) for key in shown]

    def _press(self, key: str) -> None:
        self.action_do(keys.BY_KEY[key].name)

    @property
    def focused_pane(self) -> str:
        return self.panes.current.id or ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "do" or len(self.screen_stack) == 1

    def action_do(self, name: str) -> None:
        attrgetter(name)(self)()

    def escape(self) -> None:
        steps = (
            self.scanning.stop,
            self.finding.stop,
            self.timeline.stop,
            self.panes.restore,
            self.finding.clear,
        )
        if not any(step() for step in (*steps, self.filtering.clear)):
            self.panes.go_to(self.timeline.pane if self.focused_pane == "record" else self.tasks.pane)

    def show_help(self) -> None:
        from explorer.ui.help import Help

        self.open_dialog(Help(self.errands))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for action in keys.ACTIONS:
            yield SystemCommand(
                action.does,
                f"{action.label} · key: {action.key}",
                partial(self.action_do, action.name),
            )
        yield SystemCommand("Choose a theme", "it is remembered", self.search_themes)

    def on_descendant_focus(self) -> None:
        self.footer.update()

    def on_paste(self, event: events.Paste) -> None:
        if len(self.screen_stack) == 1 and event.text.strip():
            self.moving.jump(event.text.strip()[:1000])

    def on_body_view_moved(self) -> None:
        self.record.describe()

    def on_body_view_chosen(self, message: BodyView.Chosen) -> None:
        self.moving.follow_value(message.selection)

    def on_body_view_searched(self, message: BodyView.Searched) -> None:
        if not message.found:
            self.say("No match in this record")
