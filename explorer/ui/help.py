"""The keys and the manual, over the panes."""

from importlib.resources import files
from typing import ClassVar

from rich.console import Console
from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.strip import Strip

from explorer.ui import keys
from explorer.ui.dialogs import Dialog, Lines
from explorer.ui.ink import Piece, caption, wrapped
from explorer.ui.lanes import Lane
from explorer.ui.task_pane import SIGNS

PAGES = ("keys", "guide", "queries", "commands", "api", "formats", "architecture", "performance", "changelog")
_MARKS: tuple[tuple[Piece, str], ...] = (
    (("?", "archive"), "after a status: provisional, as an unscanned archive could change it"),
    (("+", "dim"), "after a count: an unscanned archive could add to it"),
    (("░", "archive"), "archived history, or a row from it"),
    (("×", "accent"), "a folded run of noise, with its count"),
    (("¿", "warning"), "a line that is no JSON object"),
)


class Page(Lines):
    """Scrolls without a cursor."""

    def __init__(self) -> None:
        super().__init__()
        self.cursor = -1
        self.strips: list[Strip] = []

    def move_to(self, index: int, centre: bool = False) -> None:
        pass

    def action_move(self, rows: int) -> None:
        self.scroll_to(y=self.top + rows, animate=False, immediate=True)

    def action_page(self, direction: int) -> None:
        self.action_move(direction * (self.page_rows - 1))

    def turn(self, lines: list[list[Piece]], strips: list[Strip]) -> None:
        self.lines, self.strips = lines, strips
        self.set_rows(len(lines or strips), 0, 0)
        self.cursor = -1

    def render_line(self, y: int) -> Strip:
        if self.top + y < len(self.strips):
            line = Strip([Segment(" "), *self.strips[self.top + y]])
            return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)
        return super().render_line(y)


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark", "close", show=False),
        Binding("right,l,tab", "turn(1)", show=False),
        Binding("left,h,shift+tab", "turn(-1)", show=False),
    ]

    def __init__(self, lane: Lane) -> None:
        self._lane, self._page, self.number = lane, Page(), 0
        super().__init__("Help", "← → other pages of the manual · Esc close", self._page)

    def on_resize(self) -> None:
        self.action_turn(0)

    def action_turn(self, step: int) -> None:
        self.number = (self.number + step) % len(PAGES)
        name, width = PAGES[self.number], self.text_width
        following = PAGES[(self.number + 1) % len(PAGES)]
        self.pane.border_title = caption("Help", f"{name} ({self.number + 1}/{len(PAGES)})", f"→ {following}")
        if name == "keys":
            self._lane.cancel()
            self._page.turn(_key_lines(width), [])
        else:
            is_dark = self.app.current_theme.dark
            self._lane.submit(
                lambda _: _rendered(name, width, is_dark),
                lambda strips: self._page.turn([], strips),
            )


def _key_lines(width: int) -> list[list[Piece]]:
    blank = ("", "plain"), ""
    rows: list[tuple[Piece, str]] = [
        *(((key, "accent"), does) for key, does in keys.MOVEMENT),
        blank,
        *(((action.key, "accent"), action.does) for action in keys.ACTIONS),
        blank,
        *((sign, f"a task that is {status}") for status, sign in SIGNS.items()),
        *_MARKS,
    ]
    return [
        [(f"{'' if number else sign:>9}  ", ink), (line, "plain")]
        for (sign, ink), text in rows
        for number, line in enumerate(wrapped(text, width - 11))
    ]


def _rendered(name: str, width: int, is_dark: bool) -> list[Strip]:
    from rich.markdown import Markdown
    from rich.theme import Theme

    text = files("explorer").joinpath(f"docs/{name}.md").read_text("utf-8")
    ink = "#5ecfc0" if is_dark else "#0b7f74"
    styles = {
        "code": ink,
        "h1": "bold",
        "h2": f"bold {ink}",
        "h3": "bold",
        "table.border": "dim",
        "table.header": "bold",
    }
    console = Console(width=width, theme=Theme({f"markdown.{part}": style for part, style in styles.items()}))
    page = Markdown(text, code_theme="nord" if is_dark else "friendly", hyperlinks=False)
    return [Strip(line) for line in console.render_lines(page)]
