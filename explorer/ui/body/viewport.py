"""The cursor and the rows around it."""

from explorer.ui.body.document import Document
from explorer.ui.body.layout import HEAD, Layout, Row
from explorer.ui.body.nodes import Node

_COUNTED_BYTES = 32_768  # records up to this size have their rows counted for the scrollbar,
_COUNTED_ROWS = 300  # unless there are more than these
_BYTES_A_ROW = 40


class Viewport:
    """`rows` are those on screen. The cursor is always one of them, the one at `y`."""

    def __init__(self, document: Document, width: int, height: int) -> None:
        self.document = document
        self.layout = Layout(document, width)
        self.height = max(1, height)
        self.rows: list[Row] = []
        self.y = 0
        self._counted: list[Row] | None = None
        self._edge = 0  # while the record is being read, the cursor keeps to its start (-1) or end (1)
        self.go_first()

    @property
    def cursor(self) -> Row:
        return self.rows[self.y]

    def place(self, cursor: Row, y: int) -> None:
        """Put the cursor on a row, and that row as near to `y` as leaves the screen full."""
        y = max(0, min(y, self.height - 1))
        above = self.layout.walk(cursor, -y)
        below = self.layout.walk(cursor, self.height - 1 - len(above))
        if len(above) + len(below) + 1 < self.height:
            above = self.layout.walk(cursor, len(below) + 1 - self.height)
        self.rows = [*reversed(above), cursor, *below]
        self.y = len(above)
        self._edge = 0

    def go_to(self, row: Row, y: int) -> None:
        """Move the cursor, scrolling (to put it at `y`) only if the row is off screen."""
        self.place(row, self.rows.index(row) if row in self.rows else y)

    def go_first(self) -> None:
        self.place(self.layout.first(self.document.root), 0)
        self._edge = -1

    def go_last(self) -> None:
        self.place(self.layout.last(self.document.root), self.height)
        self._edge = 1

    def move(self, count: int) -> None:
        if rows := self.layout.walk(self.cursor, count):
            self.go_to(rows[-1], self.y + count)

    def page(self, direction: int) -> None:
        if rows := self.layout.walk(self.cursor, direction * max(1, self.height - 1)):
            self.place(rows[-1], self.y)

    def scroll(self, count: int) -> None:
        if rows := self.layout.walk(self.rows[0], count):
            self._scroll_to(rows[-1], 0 if count > 0 else self.height)

    def set_open(self, node: Node, is_open: bool) -> None:
        self.document.set_open(node, is_open)
        self._counted = None
        self.go_to(self.layout.first(node), 0)

    def fold(self) -> None:
        """Fold the value under the cursor, or else step out to its parent."""
        node = self.cursor.node
        if node.is_foldable and node.is_open:
            self.set_open(node, False)
        elif node.parent and node.parent.parent:
            self.go_to(Row(node.parent), 0)

    def unfold(self) -> None:
        """Unfold the value under the cursor, or else step into it."""
        node, piece, _ = self.cursor
        if node.is_foldable and not node.is_open:
            self.set_open(node, True)
            if self.y == self.height - 1:  # what was unfolded is out of sight
                self.place(self.cursor, self.height // 2)
        elif node.is_foldable and piece == HEAD:
            self.move(1)

    def toggle(self) -> None:
        node = self.cursor.node
        if node.is_foldable and node.is_open:
            self.fold()
        else:
            self.unfold()

    def click(self, y: int) -> None:
        """Move to a row on screen, and fold or unfold it if it is a heading."""
        self.place(self.rows[y], y)
        if self.cursor.piece == HEAD:
            self.toggle()

    def set_all_open(self, is_open: bool) -> None:
        self.document.set_all_open(is_open)
        self._counted = None
        folded = next((node for node in self.cursor.node.lineage() if not node.is_open), None)
        self.place(Row(folded) if folded else self.cursor, self.y)

    def reveal(self, node: Node, piece: int, offset: int) -> None:
        """Go to a character of a node's text, or to its key, unfolding what hides it."""
        for each in node.lineage()[: -1 if piece < 0 else None]:
            self.document.set_open(each, True)
        self._counted = None
        row = self.layout.first(node) if piece < 0 else self.layout.row_at(node, piece, offset)
        self.go_to(row, self.height // 3)

    def resize(self, width: int, height: int) -> None:
        cursor, edge = self.cursor, self._edge
        offset = self.layout.offset(cursor)
        self.layout = Layout(self.document, width)
        self.height = max(1, height)
        self._counted = None
        if cursor.piece != HEAD:
            cursor = self.layout.row_at(cursor.node, cursor.piece, offset)
        self.place(cursor, self.y)
        self._edge = edge

    def read_on(self, seconds: float) -> None:
        """Read more of the record, and show what that adds."""
        root = self.document.root
        self.document.advance(seconds)
        self._counted = None
        if self._edge:
            self.document.fold_grown()
        if self._edge > 0:
            self.go_last()
        elif self._edge < 0 or root is not self.document.root or self.cursor == Row(root):
            self.go_first()
        else:
            self.place(self.cursor, self.y)

    def extent(self) -> tuple[int, int]:
        """The rows above the screen and the rows in all. In a long record both are estimated from bytes."""
        if counted := self._count():
            return counted.index(self.rows[0]), len(counted)
        hidden = max(_COUNTED_ROWS, len(self.document.raw) // _BYTES_A_ROW)
        if self.layout.before(self.rows[0]) is None:
            above = 0
        elif self.layout.after(self.rows[-1]) is None:
            above = hidden
        else:
            above = max(1, min(hidden - 1, round(self.layout.fraction(self.rows[0]) * hidden)))
        return above, hidden + self.height

    def seek(self, was_above: int, above: int) -> None:
        """Follow the scrollbar from one of `extent`'s positions to another."""
        hidden = self.extent()[1] - self.height
        if self._count() or (abs(above - was_above) <= self.height and 0 < above < hidden):
            self.scroll(above - was_above)
        elif above <= 0:
            self.go_first()
        elif above >= hidden:
            self.go_last()
        else:
            self._scroll_to(self.layout.seek(above / hidden), self.y)

    def _scroll_to(self, top: Row, fallback: int) -> None:
        cursor = self.cursor
        self.place(top, 0)
        self.y = self.rows.index(cursor) if cursor in self.rows else min(fallback, len(self.rows) - 1)

    def _count(self) -> list[Row]:
        """Every row, or none if they are too many to count."""
        if self._counted is None:
            limit = max(self.height + 1, _COUNTED_ROWS if len(self.document.raw) < _COUNTED_BYTES else 0)
            first = self.layout.first(self.document.root)
            rest = self.layout.walk(first, limit)
            self._counted = [first, *rest] if len(rest) < limit else []
        return self._counted
