"""How the three panes share the screen."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widget import Widget

_NARROW, _WIDE = 110, 170  # columns
_IDS_ONLY = 19


class Panes(Container):
    """The first pane is the task list. A narrow screen gives its width to the side that has the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "step(1)", show=False, priority=True),
        Binding("shift+tab", "step(-1)", show=False, priority=True),
    ]

    def __init__(self, *panes: Widget) -> None:
        super().__init__(*panes, id="panes")
        self._panes, self.current = panes, panes[0]
        self.is_maximised = False
        self._columns = ""

    def go_to(self, pane: Widget) -> None:
        """At once, where `focus()` would let the next key reach the pane that was left."""
        self.current = pane
        self._arrange()
        self.screen.set_focus(pane, scroll_visible=False)

    def action_step(self, step: int) -> None:
        self.go_to(self._panes[(self._panes.index(self.current) + step) % len(self._panes)])

    def toggle_maximised(self) -> None:
        self.is_maximised = not self.is_maximised
        self.set_class(self.is_maximised, "-maximised")
        self._arrange()

    def restore(self) -> bool:
        if was_maximised := self.is_maximised:
            self.toggle_maximised()
        return was_maximised

    def on_descendant_focus(self) -> None:
        self.current = self.screen.focused or self.current
        self._arrange()

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        for pane in self._panes:
            pane.display = pane is self.current or not self.is_maximised
        width = self.app.size.width
        if self.is_maximised:
            columns = "1fr"
        elif width < _NARROW:
            columns = "58% 1fr" if self.current is self._panes[0] else f"{_IDS_ONLY} 1fr"
        else:
            columns = "38% 1fr" if width < _WIDE else "34% 1fr"
        if columns != self._columns:
            self._columns = columns
            self.styles.grid_columns = columns
