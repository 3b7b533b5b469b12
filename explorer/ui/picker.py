"""With no path and no ledger nearby: a choice of the agent logs in the user's home, and the demo."""

from textual.app import ComposeResult
from textual.screen import Screen

from explorer.formats import agent_folders
from explorer.ui.base import ThemedApp
from explorer.ui.dialogs import Lines
from explorer.ui.ink import caption

DEMO = "demo"


class Picker(Screen[None]):
    def compose(self) -> ComposeResult:
        choices = [*agent_folders(), ("Demo", DEMO)]
        pane = Lines()
        pane.border_title = caption("No .towow here. Open one of these, or run: evex PATH")
        pane.border_subtitle = caption("Enter open · q quit")
        pane.styles.height, pane.styles.max_width = len(choices) + 2, 78
        details = {DEMO: "a generated ledger that keeps growing"}
        pane.lines = [
            [(f" {label:<14}", "bold"), (details.get(path, path), "dim")] for label, path in choices
        ]
        pane.count = len(choices)
        pane.when_chosen = lambda: self.app.exit(choices[pane.cursor][1])
        yield pane

    def key_q(self) -> None:
        self.app.exit()

    key_escape = key_q


class PickerApp(ThemedApp):
    ENABLE_COMMAND_PALETTE = False

    def get_default_screen(self) -> Picker:
        return Picker()


def pick() -> str | None:
    return PickerApp().run()
