"""The one-line widgets around the panes: header and footer."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from explorer.ui.ink import COMPONENTS, Ink, Piece, width_of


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
        while len(keys) > 2 and sum(len(key) + len(label) + 3 for key, label in keys) > width:
            del keys[-3]
        return [piece for key, label in keys for piece in ((f" {key}", "accent"), (f" {label} ", "dim"))]

    def on_click(self, event: events.Click) -> None:
        for end in range(2, len(self._shown) + 1, 2):
            if event.x < width_of(self._shown[:end]):
                self._press(self._shown[end - 2][0].strip())
                return
