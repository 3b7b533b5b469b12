"""The rows that a tree fills at one width. Rows have no numbers: each is reached from its neighbour."""

from bisect import bisect_right
from typing import NamedTuple

from explorer.formats.spans import UNKNOWN
from explorer.lru import Lru
from explorer.ui.body.document import Document
from explorer.ui.body.nodes import Kind, Node
from explorer.ui.body.prose import PIECE, Span, cells, clip, wrap

HEAD = -1
INDENT = 2


class Row(NamedTuple):
    """A node's heading, or one wrapped line of one piece of its text."""

    node: Node
    piece: int = HEAD
    line: int = 0


class Wrapped(NamedTuple):
    text: str
    lines: list[Span]


class Layout:
    def __init__(self, document: Document, width: int) -> None:
        self.document = document
        self.width = max(width, 12)
        self._wrapped = Lru(64 * PIECE)

    def indent(self, node: Node) -> int:
        """The cells before a node's key, its fold mark included. Very deep nodes stop moving right."""
        return INDENT * (min(node.depth, self.width // (2 * INDENT) - 1) + 1)

    def label(self, node: Node) -> str:
        if node.key is None:
            return str(node.index) if node.parent else ""
        room = self.width - self.indent(node)
        value = max(node.prose.size + 5, 10) if node.kind is Kind.SCALAR else 14  # cells to leave for it
        return clip(node.key.head(6 * room), max(room * 2 // 3 - 2, room - value)) or '""'

    def wrapped(self, node: Node, piece: int) -> Wrapped:
        found: Wrapped | None = self._wrapped.get((node, piece))
        if found is None:
            text = node.prose.piece(piece)
            room = self.width - self.indent(node) - (INDENT if node.parent else 0)
            if node.kind is Kind.SCALAR:  # it follows "key: ", and needs room for its quotes
                quote = node.prose.escaped
                lines = wrap(text, room - quote, cells(self.label(node)) + 2 + quote - INDENT)
            else:
                lines = wrap(text, room)
            found = Wrapped(text, lines)
            self._wrapped.put((node, piece), found, len(text) + 200)
        return found

    def row_at(self, node: Node, piece: int, offset: int) -> Row:
        """The row that holds a character of a piece."""
        lines = self.wrapped(node, piece).lines
        return Row(node, piece, max(0, bisect_right(lines, offset, key=lambda line: line[0]) - 1))

    def offset(self, row: Row) -> int:
        return 0 if row.piece == HEAD else self.wrapped(row.node, row.piece).lines[row.line][0]

    def first(self, node: Node) -> Row:
        """A node's first row. The root has no heading unless it is empty."""
        if node.parent is None and node.count:
            node = node.child(0)
        return Row(node, 0) if node.kind is Kind.SCALAR or (not node.parent and node.has_text) else Row(node)

    def last(self, node: Node) -> Row:
        """The last row of a node and all that it shows."""
        while node.is_open and node.count:
            node = node.child(node.count - 1)
        return self._last_line(node, node.prose.pieces - 1) if node.is_open and node.has_text else Row(node)

    def after(self, row: Row) -> Row | None:
        node, piece, line = row
        if node.is_open and node.has_text:
            if piece != HEAD and line + 1 < len(self.wrapped(node, piece).lines):
                return Row(node, piece, line + 1)
            if piece + 1 < node.prose.pieces:
                return Row(node, piece + 1)
        elif node.is_open and node.count:
            return self.first(node.child(0))
        while node.parent:
            if node.position + 1 < node.parent.count:
                return self.first(node.parent.child(node.position + 1))
            node = node.parent
        return None

    def before(self, row: Row) -> Row | None:
        node, piece, line = row
        if line:
            return Row(node, piece, line - 1)
        if piece > 0:
            return self._last_line(node, piece - 1)
        if node.parent is None:
            return None
        if piece == 0 and node.kind is not Kind.SCALAR:
            return Row(node)
        if node.position:
            return self.last(node.parent.child(node.position - 1))
        return Row(node.parent) if node.parent.parent else None

    def walk(self, row: Row, count: int) -> list[Row]:
        """Up to `count` rows after `row`, or before it if negative; nearest first."""
        step = self.after if count > 0 else self.before
        rows: list[Row] = []
        while len(rows) < abs(count) and (found := step(row)):
            rows.append(row := found)
        return rows

    def fraction(self, row: Row) -> float:
        """How far into the record's bytes a row lies, from 0 to 1."""
        node = row.node
        at = float(node.member.start)
        if row.piece != HEAD:
            part = row.line / len(self.wrapped(node, row.piece).lines)
            at += node.prose.size * (row.piece + part) / node.prose.pieces
        for host in reversed(node.lineage()[:-1]):
            if host.kind is Kind.JSON:
                at = host.prose.start + host.prose.size * at / len(host.inner.raw)
        return at / max(1, len(self.document.raw))

    def seek(self, fraction: float) -> Row:
        """The row that shows the byte at `fraction` of the record."""
        node = self.document.root
        at = fraction * len(self.document.raw)
        while node.is_open and (box := node.box) and box.count:
            if node.kind is Kind.JSON:
                at = (at - node.prose.start) / node.prose.size * len(node.inner.raw)
            index = max(0, bisect_right(range(box.count), at, key=lambda i: box.member(i).key) - 1)
            node = node.child(node.order.index(index) if index < len(node.order) else index)
        if not (node.is_open and node.has_text) or node.end == UNKNOWN or at <= node.prose.start:
            return self.first(node)
        piece, part = divmod(
            min(0.999999, (at - node.prose.start) / (node.prose.size or 1)) * node.prose.pieces, 1
        )
        return Row(node, int(piece), int(part * len(self.wrapped(node, int(piece)).lines)))

    def _last_line(self, node: Node, piece: int) -> Row:
        return Row(node, piece, len(self.wrapped(node, piece).lines) - 1)
