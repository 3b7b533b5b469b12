"""Lists that float over the panes: a menu, and the base of the trace and the help."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from explorer.ui.ink import Piece, caption
from explorer.ui.list_pane import ListPane


class Lines(ListPane):
    """A list whose rows are made beforehand."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[list[Piece]] = ()

    def show(self, lines: Sequence[list[Piece]], cursor: int = 0) -> None:
        self.lines = lines
        self.set_rows(len(lines), cursor)

    def pieces(self, index: int, width: int) -> list[Piece]:
        return self.lines[index]


class Dialog(ModalScreen[None]):
    AUTO_FOCUS = "ListPane"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "close", show=False, priority=True)]

    def __init__(self, title: str, way_out: str, pane: Lines | None = None) -> None:
        super().__init__()
        self.pane = pane or Lines()
        self.pane.border_title, self.pane.border_subtitle = caption(title), caption(way_out)

    def compose(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        self.set_focus(self.pane)

    @property
    def text_width(self) -> int:
        """As the stylesheet will make it, less the border, scrollbar and margins."""
        return min(self.app.size.width * 96 // 100, 120) - 6

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Choice(NamedTuple):
    label: str
    detail: str
    act: Callable[[], object]
    key: str = ""


class Menu(Dialog):
    def __init__(
        self, title: str, choices: Sequence[Choice], way_out: str = "Enter choose · Esc close"
    ) -> None:
        super().__init__(title, way_out)
        self._choices = choices
        self.pane.styles.height = len(choices) + 2
        self.pane.when_chosen = lambda: self._choose(choices[self.pane.cursor])

    def on_mount(self) -> None:
        width = max(len(choice.label) for choice in self._choices)
        key_width = max(len(choice.key) for choice in self._choices)
        self.pane.show(
            [
                [
                    (choice.key.ljust(key_width) + " ", "accent"),
                    (f"{choice.label:<{width}}  ", "bold"),
                    (choice.detail, "plain"),
                ]
                for choice in self._choices
            ]
        )

    def on_key(self, event: events.Key) -> None:
        if choice := next((choice for choice in self._choices if choice.key == event.character), None):
            event.stop()
            self._choose(choice)

    def _choose(self, choice: Choice) -> None:
        if self.is_active:
            self.dismiss()
            choice.act()
