"""The histogram above the panes."""

import math
from collections.abc import Callable

from textual import events
from textual.strip import Strip

from explorer.ui.activity import Activity
from explorer.ui.bars import Bar
from explorer.ui.clock import Clock
from explorer.ui.ink import Piece

_HEIGHTS = "▂▃▄▅▆▇█"
_TIME_CELLS = len(" 07-01 10:00 ")
_WIDEST_BAR = 6


class Histogram(Bar):
    """Events over time. A cross marks errors, and many turn the bar red. A pointer marks the cursor."""

    def __init__(self, clock: Clock, jump: Callable[[int], object], resized: Callable[[], object]) -> None:
        super().__init__("histogram", self._bars)
        self._clock, self._jump, self._resized = clock, jump, resized
        self.activity = Activity()
        self._selected: float | None = None

    @property
    def room(self) -> int:
        """Cells for bars, between the two times."""
        return max(self.app.size.width - 2 * _TIME_CELLS - len(self._clock.label) - 2, 2)

    @property
    def selected_bar(self) -> int | None:
        return None if self._selected is None else self.activity.bin_of(self._selected)

    def select(self, seconds: float | None) -> None:
        before, self._selected = self.selected_bar, seconds
        if self.selected_bar != before:
            self.refresh()

    def _cells(self) -> list[int]:
        """The bar that each cell shows."""
        bars = len(self.activity.events)
        cells = min(self.room, bars * _WIDEST_BAR)
        return [cell * bars // cells for cell in range(cells)]

    def _bars(self, width: int) -> list[Piece]:
        activity = self.activity
        if not activity.events:
            return []
        most = max(activity.events)
        bars = [
            # By the square root, so that one burst does not flatten the rest.
            (
                _HEIGHTS[math.ceil(math.sqrt(count / most) * len(_HEIGHTS)) - 1],
                "error" if errors and errors * 10 >= count else "primary",
            )
            if count
            else ("▁", "faint")
            for count, errors in zip(activity.events, activity.errors, strict=True)
        ]
        first, last = activity.extent
        pattern = (
            "%Y-%m-%d" if last - first > 90 * 86_400 else "%m-%d %H:%M" if last - first > 600 else "%H:%M:%S"
        )
        start, end = (self._clock.text(seconds, pattern) for seconds in (first, last))
        return [
            (f"{start} ".rjust(_TIME_CELLS), "dim"),
            *(bars[bar] for bar in self._cells()),
            (f" {end} {self._clock.label}", "dim"),
        ]

    def _marks(self) -> list[Piece]:
        marks: list[Piece] = [(" " * _TIME_CELLS, "plain")]
        selected, before = self.selected_bar, None
        signs: list[Piece] = []
        for bar in self._cells():
            if bar != before:
                signs = [("✗", "error")] * bool(self.activity.errors[bar]) + [("▼", "accent")] * (
                    bar == selected
                )
            marks.append(signs.pop() if signs else (" ", "plain"))
            before = bar
        return marks

    def render_line(self, y: int) -> Strip:
        return super().render_line(y) if y else self._ink.line(self._marks(), self.size.width)

    def on_resize(self) -> None:
        self._resized()

    def on_click(self, event: events.Click) -> None:
        if 0 <= (cell := event.x - _TIME_CELLS) < len(cells := self._cells()):
            self._jump(cells[cell])
