"""All that the pane knows about one record: its two views, and the search in them."""

from collections.abc import Iterator

from explorer.ui.body.document import Document, run_for
from explorer.ui.body.layout import HEAD
from explorer.ui.body.paint import Painter, Run
from explorer.ui.body.search import KEY, Hit, Search
from explorer.ui.body.selection import Selection
from explorer.ui.body.viewport import Viewport

SLICE = 0.01  # seconds of work between two turns of the event loop


class Reader:
    """Long jobs are done by calling `work` for as long as `is_busy`."""

    def __init__(self, raw: bytes, is_json: bool, first: tuple[str, ...], size: tuple[int, int]) -> None:
        self.source = raw, is_json, first
        self.size = size
        document = Document(raw, is_json, first)
        document.advance(2 * SLICE)
        self.viewport = self._tree = Viewport(document, *size)
        self._raw: Viewport | None = None
        self._painter = Painter()
        self._searching: Iterator[None] | None = None
        self._found = False

    @property
    def is_busy(self) -> bool:
        return self.viewport.document.is_reading or self._searching is not None

    def work(self) -> bool | None:
        """Do one slice. If that ends a search, the result is whether it found a match."""
        if self.viewport.document.is_reading:
            self.viewport.read_on(SLICE)
        elif self._searching and run_for(self._searching, SLICE):
            self._searching = None
            return self._found
        return None

    def resize(self, size: tuple[int, int]) -> None:
        if size != self.size:
            self.size = size
            for viewport in filter(None, (self._tree, self._raw)):
                viewport.resize(*size)

    def set_raw(self, is_raw: bool) -> None:
        if is_raw and not self._raw:
            self._raw = Viewport(Document(self.source[0], False), *self.size)
        self.viewport = self._raw if is_raw and self._raw else self._tree
        self.cancel_search()

    def paint(self, y: int) -> list[Run]:
        return self._painter.paint(self.viewport.layout, self.viewport.rows[y])

    def selected(self) -> Selection | None:
        return Selection(self.viewport.cursor.node) if self.viewport.document.root.box else None

    def set_search(self, search: Search | None) -> None:
        self._painter = Painter(search)
        self.cancel_search()

    def start_search(self, backwards: bool) -> None:
        self._searching = self._search(backwards)

    def cancel_search(self) -> None:
        self._searching = None

    def close(self) -> None:
        self.cancel_search()
        self._tree.document.close()

    def _search(self, backwards: bool) -> Iterator[None]:
        hit = None
        if search := self._painter.search:
            hit = yield from search.next_hit(self.viewport.document.root, self._origin(), backwards)
        if hit:
            self.viewport.reveal(*hit)
        self._painter.hit = hit
        self._found = hit is not None

    def _origin(self) -> Hit:
        """The last match if the cursor is still on it, or else just before the cursor's row."""
        layout, cursor, hit = self.viewport.layout, self.viewport.cursor, self._painter.hit
        is_first = cursor == layout.first(cursor.node)
        if (
            hit
            and hit.node is cursor.node
            and (is_first if hit.piece <= HEAD else cursor == layout.row_at(*hit))
        ):
            return hit
        return (
            Hit(cursor.node, KEY, -1)
            if is_first
            else Hit(cursor.node, cursor.piece, layout.offset(cursor) - 1)
        )
