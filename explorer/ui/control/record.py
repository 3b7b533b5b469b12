"""Drives the Event pane."""

from typing import TYPE_CHECKING, NamedTuple

from explorer.errors import EvexError
from explorer.index.event import Event
from explorer.text import size_text
from explorer.ui.body import BodyView
from explorer.ui.control import Control
from explorer.ui.ink import caption, end_of, set_captions
from explorer.ui.timeline_rows import type_text

if TYPE_CHECKING:
    from explorer.ui.app import Explorer


class Shown(NamedTuple):
    event: Event
    digest: int
    raw: bytes
    is_json: bool
    first_keys: tuple[str, ...]
    facts: list[str]
    seconds: float | None
    fault: str


class RecordControl(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self.pane = BodyView(id="record")
        self.shown: Shown | None = None
        self._wanted: object = ()
        self._lane = app.new_lane(follows_view=True)

    def show(self, event: Event | None) -> None:
        wanted = event and (event.place, event.span.info.id)
        if wanted == self._wanted:
            return
        self._wanted = wanted
        if event is None:
            self._lane.cancel()
            self.shown = None
            self.pane.show_message("Select an event to read it here.")
            self.describe()
        else:
            last = self.shown
            self._lane.submit(lambda _: _read(event, last), self._show)

    def _show(self, shown: Shown) -> None:
        self.shown = shown
        if shown.fault:
            self.pane.show_message(shown.fault)
        else:
            self.pane.show(shown.raw, shown.is_json, shown.first_keys)
        self.describe()

    def describe(self) -> None:
        if (shown := self.shown) is None:
            set_captions(self.pane, caption("Event"), caption())
            return
        clock = self.app.clock
        time = (
            clock.text(shown.seconds, f"%Y-%m-%d %H:%M:%S {clock.label}")
            if self.pane.size.width > 100
            else ""
        )
        selection = self.pane.selected()
        path = "raw bytes: r" if self.pane.is_raw else selection.jq if selection else ""
        room = max(self.pane.size.width - 8, 10)
        set_captions(self.pane, caption(*shown.facts, time), caption(end_of(path, room)))

    def toggle_raw(self) -> None:
        self.pane.toggle_raw()
        self.describe()


def _read(event: Event, last: Shown | None) -> Shown:
    facts = [
        type_text(event),
        "uncommitted" * event.uncommitted,
        "archived" * event.archived,
        "" if event.seq is None else f"seq {event.seq}",
        size_text(event.size),
        f"{end_of(event.file.rpartition('/')[2], 28)}:{event.line}",
    ]
    try:
        raw, fault = (
            last.raw if last and not last.fault and last.digest == event.digest else event.raw,
            "",
        )
    except EvexError as error:
        raw, fault = b"", str(error)
    return Shown(
        event, event.digest, raw, not event.damaged, event.format.telling_keys, facts, event.seconds, fault
    )
