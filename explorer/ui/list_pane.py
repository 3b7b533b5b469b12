"""A list of any length with a cursor, which draws only its visible rows."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from explorer.ui.ink import COMPONENTS, Ink, Piece, wrapped


class ListPane(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = COMPONENTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, show=False, priority=True)
        for key, action in (
            ("up,k", "move(-1)"),
            ("down,j", "move(1)"),
            ("pageup,ctrl+u", "page(-1)"),
            ("pagedown,ctrl+d,space", "page(1)"),
            ("home,g", "end(0)"),
            ("end,G", "end(1)"),
            ("enter", "choose"),
        )
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.cursor = self.count = 0
        self.empty_text: Sequence[str] = ()
        self.when_moved: Callable[[], object] = lambda: None  # by the user
        self.when_chosen: Callable[[], object] = lambda: None
        self.when_scrolled: Callable[[], object] = lambda: None
        self.when_resized: Callable[[], object] = lambda: None
        self._ink = Ink(self)
        self._drawn: dict[tuple[int, bool, int], Strip] = {}

    def pieces(self, index: int, width: int) -> list[Piece]:
        raise NotImplementedError

    def ground(self, index: int) -> str:
        return "plain"

    @property
    def top(self) -> int:
        return self.scroll_offset.y

    @property
    def page_rows(self) -> int:
        return self.size.height or self.app.size.height

    def set_rows(self, count: int, cursor: int, top: int | None = None) -> None:
        """New content. Without `top`, the list scrolls only as far as the cursor needs."""
        self.count, self.cursor = count, max(min(cursor, count - 1), 0)
        self.virtual_size = Size(0, count)
        self._scroll_to_row(self._top_showing_cursor() if top is None else top)
        self.redraw()

    def redraw(self) -> None:
        self._drawn.clear()
        self.refresh()

    def move_to(self, index: int, centre: bool = False) -> None:
        before, self.cursor = self.cursor, max(min(index, self.count - 1), 0)
        top = self._top_showing_cursor()
        self._scroll_to_row(self.cursor - self.page_rows // 2 if centre and top != self.top else top)
        self.refresh(*(Region(0, row - self.top, self.size.width, 1) for row in (before, self.cursor)))

    def move_to_middle(self) -> None:
        self._scroll_to_row(self.cursor - self.page_rows // 2)

    def _top_showing_cursor(self) -> int:
        return min(max(self.top, self.cursor - self.page_rows + 1), self.cursor)

    def _scroll_to_row(self, top: int) -> None:
        top = max(min(top, self.count - self.page_rows), 0)
        if top != self.top:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)
        self.when_moved()

    def action_page(self, direction: int) -> None:
        rows = direction * max(self.page_rows - 1, 1)
        self._scroll_to_row(self.top + rows)
        self.action_move(rows)

    def action_end(self, last: int) -> None:
        self.action_move(self.count if last else -self.count)

    def action_choose(self) -> None:
        self.when_chosen()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := self.top + offset.y) < self.count:
            self.move_to(index)
            self.when_moved()
            if event.chain > 1:
                self.action_choose()

    def on_resize(self) -> None:
        self._scroll_to_row(self._top_showing_cursor())
        self.when_scrolled()
        self.when_resized()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.when_scrolled()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._ink, self._drawn = Ink(self), {}

    def render_line(self, y: int) -> Strip:
        index, width = self.top + y, self.scrollable_content_region.width
        if index >= self.count:
            lines = ["", *(line for text in self.empty_text for line in wrapped(text, width - 3))]
            text = lines[index - self.count] if index - self.count < len(lines) else ""
            return self._ink.line([(f"  {text}", "dim")], width)
        is_cursor = index == self.cursor
        if (strip := self._drawn.get((index, is_cursor, width))) is None:
            if len(self._drawn) > 1000:
                self._drawn.clear()
            pieces = [("▌" if is_cursor else " ", "cursor"), *self.pieces(index, width - 1)]
            strip = self._ink.line(pieces, width, "cursor" if is_cursor else self.ground(index))
            self._drawn[index, is_cursor, width] = strip
        return strip
