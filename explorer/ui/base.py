"""What both of evex's apps share: styles, the remembered theme, and Ctrl+C."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from explorer.ui import themes


class ThemedApp(App[str]):
    TITLE = "evex"
    CSS_PATH = "evex.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self) -> None:
        super().__init__()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self._saved_theme = themes.remembered()
        self.theme = self._saved_theme = (
            self._saved_theme if self._saved_theme in self.available_themes else themes.DARK.name
        )

    def watch_theme(self, name: str) -> None:
        if self.is_running and name != self._saved_theme:
            self._saved_theme = name
            self.run_worker(lambda: themes.remember(name), thread=True)

    def toggle_light(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name
