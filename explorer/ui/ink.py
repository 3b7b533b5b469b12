"""Turning text into a line of cells. All log text that the panes draw passes through `Ink.line`."""

from collections.abc import Callable, Iterable

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from explorer.query.patterns import Spans
from explorer.text import visible
from explorer.ui.body.prose import wrap

Piece = tuple[str, str]  # text, and the name of its ink

INKS = (
    "plain",
    "bold",
    "dim",
    "faint",
    "primary",
    "accent",
    "error",
    "warning",
    "success",
    "archive",
    "match",
)
COMPONENTS = {f"ink--{name}" for name in (*INKS, "cursor", "marker")}


def fit(text: str, width: int) -> str:
    """Exactly `width` cells, with an ellipsis if the text is longer."""
    text = visible(text[: width * 2 + 2])
    if width <= 0 or cell_len(text) <= width:
        return set_cell_size(text, max(width, 0))
    return set_cell_size(text, width - 1) + "…"


def end_of(text: str, most: int) -> str:
    return text if len(text) <= most else "…" + text[1 - most :]


def wrapped(line: str, width: int) -> list[str]:
    line, width = visible(line), max(width, 2)
    if cell_len(line) <= width:
        return [line]
    return [line[start:end].rstrip() for start, end in wrap(line, width)]


def width_of(pieces: Iterable[Piece]) -> int:
    return sum(cell_len(visible(text)) for text, _ in pieces)


def caption(*facts: str) -> Content:
    """A border title or a label. A plain string there would be read as markup."""
    return Content(visible(" · ".join(filter(None, facts))))


def first_that_fits(width: int, *captions: Content) -> Content:
    return next((text for text in captions if text.cell_length <= width), captions[-1])


def set_captions(widget: Widget, title: Content, subtitle: Content) -> None:
    """Setting either repaints the whole widget, so it is done only on a change."""
    if widget.border_title != title.markup:
        widget.border_title = title
    if (widget.border_subtitle or "") != subtitle.markup:
        widget.border_subtitle = subtitle


def marked(text: str, ink: str, find: Callable[[str], Spans] | None) -> list[Piece]:
    pieces, at = [], 0
    for start, end in find(text) if find else ():
        pieces += [(text[at:start], ink), (text[start:end], "match")]
        at = end
    return [*pieces, (text[at:], ink)]


class Ink:
    """A widget's styles by name. Make a new one when its theme or focus changes."""

    def __init__(self, widget: Widget) -> None:
        self._widget = widget
        self._styles: dict[tuple[str, str], Style] = {}

    def style(self, name: str, ground: str = "plain") -> Style:
        if (style := self._styles.get((name, ground))) is None:
            own, under = (self._widget.get_component_rich_style(f"ink--{part}") for part in (name, ground))
            style = own if name in ("match", ground) else own + Style(bgcolor=under.bgcolor)
            self._styles[name, ground] = style
        return style

    def line(self, pieces: Iterable[Piece], width: int, ground: str = "plain") -> Strip:
        segments, room = [], width
        for text, name in pieces:
            text = visible(text[: room * 2 + 2])
            if (size := cell_len(text)) > room:
                text, size = fit(text, room), room
            segments.append(Segment(text, self.style(name, ground)))
            if not (room := room - size):
                break
        segments.append(Segment(" " * room, self.style("plain", ground)))
        return Strip(segments, width)
