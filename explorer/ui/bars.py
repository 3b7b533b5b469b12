"""The one-line widgets around the panes: header, histogram and footer."""

import math
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from explorer.ui.activity import Activity
from explorer.ui.clock import Clock
from explorer.ui.ink import COMPONENTS, Ink, Piece, width_of

_LEVELS = "▁▂▃▄▅▆▇█"


class Bar(Widget):
    """Shows what `content` gives for its width."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = COMPONENTS

    def __init__(self, id: str, content: Callable[[int], list[Piece]]) -> None:
        super().__init__(id=id)
        self._content = content
        self._ink = Ink(self)
        self._shown: list[Piece] = []

    def update(self) -> None:
        if self._content(self.size.width) != self._shown:
            self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._ink = Ink(self)

    def render_line(self, y: int) -> Strip:
        self._shown = self._content(self.size.width)
        return self._ink.line(self._shown, self.size.width)


class Footer(Bar):
    """Keys and their labels. Those that do not fit are left out, but never the last two."""

    def __init__(self, keys: Callable[[], Sequence[tuple[str, str]]], press: Callable[[str], object]) -> None:
        super().__init__("footer", self._pieces)
        self._keys, self._press = keys, press

    def _pieces(self, width: int) -> list[Piece]:
        keys = list(self._keys())
        while len(keys) > 2 and sum(len(key) + len(label) + 3 for key, label in keys) > width + 1:
            del keys[-3]
        return [piece for key, label in keys for piece in ((f" {key}", "accent"), (f" {label} ", "dim"))]

    def on_click(self, event: events.Click) -> None:
        for end in range(2, len(self._shown) + 1, 2):
            if event.x < width_of(self._shown[:end]):
                self._press(self._shown[end - 2][0].strip())
                return


class Histogram(Bar):
    """Events over time. A bar with errors is red, under a cross; the selected event's bar has a pointer."""

    def __init__(self, clock: Clock, jump: Callable[[int], object]) -> None:
        super().__init__("histogram", self._bars)
        self._clock, self._jump = clock, jump
        self.activity = Activity()
        self.selected: float | None = None

    @property
    def room(self) -> int:
        """Cells for bars, between the two times."""
        return max(
            (self.size.width or self.app.size.width) - 2 * len(" 07-01 10:00 ") - len(self._clock.label) - 2,
            2,
        )

    def _cells(self) -> list[int]:
        """The bin that each cell shows."""
        bins, room = len(self.activity.events), self.room
        return [cell * bins // room for cell in range(room)] if bins else []

    def _bars(self, width: int) -> list[Piece]:
        activity = self.activity
        if not activity.events:
            return []
        scale = math.log1p(max(activity.events)) or 1
        bars = []
        for number in self._cells():
            count = activity.events[number]
            height = _LEVELS[min(int(math.log1p(count) / scale * 7.99), 7)] if count else "▁"
            bars.append((height, "error" if activity.errors[number] else "primary" if count else "faint"))
        first, last = activity.bounds(0)[0], activity.bounds(len(activity.events) - 1)[1]
        pattern = "%m-%d %H:%M" if last - first > 600 else "%H:%M:%S"
        start, end = (self._clock.text(seconds, pattern) for seconds in (first, last))
        return [(f" {start:>11} ", "dim"), *bars, (f" {end:<11} {self._clock.label}", "dim")]

    def _marks(self) -> list[Piece]:
        activity, cells = self.activity, self._cells()
        selected = None if self.selected is None else activity.bin_of(self.selected)
        marks: list[Piece] = [(" " * 13, "plain")]
        for cell, number in enumerate(cells):
            is_first = not cell or cells[cell - 1] != number
            sign = (
                ("▼", "accent") if number == selected else ("✗", "error") if activity.errors[number] else None
            )
            marks.append(sign if sign and is_first else (" ", "plain"))
        return marks

    def select(self, seconds: float | None) -> None:
        before, self.selected = self.selected, seconds
        if None in (before, seconds) or self.activity.bin_of(before or 0) != self.activity.bin_of(
            seconds or 0
        ):
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return (
            super().render_line(y)
            if y == self.size.height - 1
            else self._ink.line(self._marks(), self.size.width)
        )

    def on_click(self, event: events.Click) -> None:
        if 0 <= (cell := event.x - 13) < len(cells := self._cells()):
            self._jump(cells[cell])
