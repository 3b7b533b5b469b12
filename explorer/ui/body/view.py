"""The widget: keys, mouse, scrollbar and styles around a `Reader`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from explorer.text import visible
from explorer.ui.body import theme
from explorer.ui.body.layout import Row
from explorer.ui.body.nodes import Kind
from explorer.ui.body.paint import MATCH_ROLES
from explorer.ui.body.prose import wrap
from explorer.ui.body.reader import Reader
from explorer.ui.body.search import Find, Search
from explorer.ui.body.selection import Selection
from explorer.ui.body.viewport import Viewport

_PAUSE = 0.002  # between slices of work, so that keys and paints get their turn


class BodyView(ScrollView, can_focus=True, inherit_bindings=False):
    """One record as a foldable JSON tree. The rows come from the reader; the scroll offset only follows."""

    ALLOW_SELECT = False
    DEFAULT_CSS = theme.CSS
    COMPONENT_CLASSES: ClassVar[set[str]] = theme.COMPONENTS
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, show=False, priority=True)
        for key, action in (
            ("up,k", "move(-1)"),
            ("down,j", "move(1)"),
            ("pageup,ctrl+u", "page(-1)"),
            ("pagedown,ctrl+d", "page(1)"),
            ("home,g", "first"),
            ("end,G", "last"),
            ("left,h", "fold"),
            ("right,l", "unfold"),
            ("space", "toggle_fold"),
            ("enter", "choose"),
            ("plus", "set_all_open(True)"),
            ("minus", "set_all_open(False)"),
        )
    ]

    class Moved(Message):
        """The cursor is on another row, or in another record."""

    @dataclass
    class Chosen(Message):
        """Enter was pressed on a scalar."""

        selection: Selection

    @dataclass
    class Searched(Message):
        """A `find_next` has ended, and was not cancelled."""

        found: bool

    def __init__(self, *, name: str | None = None, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(name=name, id=id, classes=classes)
        self._reader: Reader | None = None
        self._note = ""
        self._is_raw = False
        self._pattern: tuple[Find, bool] | None = None
        self._announced: Row | None = None
        self._work_is_due = False
        self._setting_scrollbar = False
        self._role_styles: dict[tuple[str, bool], Style] = {}

    @property
    def is_raw(self) -> bool:
        return self._is_raw

    @property
    def is_busy(self) -> bool:
        """Whether a big record is still being read or searched."""
        return self._reader is not None and self._reader.is_busy

    def show(self, raw: bytes, is_json: bool, first: tuple[str, ...] = ()) -> None:
        """Show a line, its `first` keys first. The line already shown keeps its cursor and folds."""
        if self._reader and self._reader.source == (raw, is_json, first):
            return
        self._close_reader()
        self._reader = Reader(raw, is_json, first, self._room())
        self._reader.set_raw(self._is_raw)
        self._reader.set_search(Search(*self._pattern) if self._pattern else None)
        self._changed()

    def show_message(self, text: str) -> None:
        self._close_reader()
        self._note = text
        self._changed()

    def toggle_raw(self) -> None:
        """Switch between the tree and the line's bytes. The choice lasts from record to record."""
        self._is_raw = not self._is_raw
        if self._reader:
            self._reader.set_raw(self._is_raw)
        self._changed()

    def selected(self) -> Selection | None:
        """The value under the cursor; None unless a tree is shown."""
        return self._reader.selected() if self._reader else None

    def highlight(self, find: Find | None, anchored: bool = True) -> None:
        """Mark what `find` matches, in this record and later ones.

        `anchored=False` promises a pattern without `^` or `$`. Many small values are then searched at once.
        """
        self._pattern = (find, anchored) if find else None
        if self._reader:
            self._reader.set_search(Search(find, anchored) if find else None)
        self.refresh()

    def find_next(self, backwards: bool = False) -> None:
        if self._reader:
            self._reader.start_search(backwards)
            self._work()
        else:
            self.post_message(self.Searched(False))

    def cancel_search(self) -> None:
        """Stop a `find_next` that is under way. The marks stay until `highlight(None)`."""
        if self._reader:
            self._reader.cancel_search()

    def action_move(self, count: int) -> None:
        self._apply(lambda viewport: viewport.move(count))

    def action_page(self, direction: int) -> None:
        self._apply(lambda viewport: viewport.page(direction))

    def action_first(self) -> None:
        self._apply(Viewport.go_first)

    def action_last(self) -> None:
        self._apply(Viewport.go_last)

    def action_fold(self) -> None:
        self._apply(Viewport.fold)

    def action_unfold(self) -> None:
        self._apply(Viewport.unfold)

    def action_toggle_fold(self) -> None:
        self._apply(Viewport.toggle)

    def action_set_all_open(self, is_open: bool) -> None:
        self._apply(lambda viewport: viewport.set_all_open(is_open))

    def action_choose(self) -> None:
        if self._reader and self._reader.viewport.cursor.node.kind is not Kind.SCALAR:
            self.action_toggle_fold()
        elif selection := self.selected():
            self.post_message(self.Chosen(selection))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if self._reader and offset is not None and offset.y < len(self._reader.viewport.rows):
            self._reader.viewport.click(offset.y)
            self._changed()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def on_resize(self) -> None:
        if self._reader and self.size:  # a hidden pane has no size, and keeps its place
            self._reader.resize(self._room())
            self._changed()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        # A resize moves the offset too, before `on_resize` runs. Only the user's scrolling counts.
        if self._reader and not self._setting_scrollbar and self._reader.size == self._room():
            self._reader.viewport.seek(round(old_value), round(new_value))
            self._changed(scrollbar=False)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._role_styles = {}

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        on_cursor = False
        if self._reader is None:
            runs = [(visible(self._note[a:b]), "dim") for a, b in wrap(self._note, width - 2)[y : y + 1]]
        else:
            runs = self._reader.paint(y) if y < len(self._reader.viewport.rows) else []
            on_cursor = y == self._reader.viewport.y
        edge = self._style("cursor", on_cursor)
        segments = [Segment("▎" if on_cursor else " ", edge)]
        segments += [Segment(text, self._style(role, on_cursor)) for text, role in runs]
        return Strip(segments).adjust_cell_length(width, self._style("text", on_cursor))

    def _style(self, role: str, on_cursor: bool) -> Style:
        style = self._role_styles.get((role, on_cursor))
        if style is None:
            style = self.get_component_rich_style(f"body--{role}")
            if role not in MATCH_ROLES:
                ground = self.get_component_rich_style("body--cursor") if on_cursor else self.rich_style
                style += Style(bgcolor=ground.bgcolor, bold=ground.bold if role == "key" else None)
            self._role_styles[role, on_cursor] = style
        return style

    def _room(self) -> tuple[int, int]:
        """The size left for rows, between the cursor's bar and a margin."""
        width, height = self.scrollable_content_region.size
        return (width - 2, height) if width else (80, 1)

    def _apply(self, change: Callable[[Viewport], None]) -> None:
        if self._reader:
            change(self._reader.viewport)
            self._changed()

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
        self._reader = None

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        event.prevent_default().stop()
        self._apply(
            lambda viewport: viewport.scroll(direction * max(1, round(self.app.scroll_sensitivity_y)))
        )

    def _work(self) -> None:
        found = self._reader.work() if self._reader else None
        self._changed()
        if found is not None:
            self.post_message(self.Searched(found))

    def _resume_work(self) -> None:
        self._work_is_due = False
        self._work()

    def _changed(self, scrollbar: bool = True) -> None:
        viewport = self._reader.viewport if self._reader else None
        if scrollbar:
            above, total = viewport.extent() if viewport else (0, 0)
            self._setting_scrollbar = True
            self.virtual_size = Size(0, total)
            self.scroll_target_y = self.scroll_y = above
            self._setting_scrollbar = False
        self.refresh()
        cursor = viewport.cursor if viewport else None
        if cursor != self._announced:
            self._announced = cursor
            self.post_message(self.Moved())
        if self.is_busy and not self._work_is_due and self.is_running:
            self._work_is_due = True
            self.set_timer(_PAUSE, self._resume_work)
