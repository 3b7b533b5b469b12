"""Finding matches in a tree, folded or not, in steps that are each short."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from explorer.formats.spans import RUN, UNKNOWN, WINDOW, scalar_texts, unescape
from explorer.lru import Lru
from explorer.ui.body.layout import HEAD
from explorer.ui.body.nodes import Kind, Node
from explorer.ui.body.prose import Span

Find = Callable[[str], list[Span]]

KEY = HEAD - 1
_OVERLAP = 1024  # bytes read on either side of a piece, for matches that straddle a cut


class Hit(NamedTuple):
    """A match: in a node's KEY, in a piece of its text, or (HEAD) in embedded JSON across its values."""

    node: Node
    piece: int
    offset: int


class Search:
    """One pattern in one document. If not `anchored`, a match in a text also matches in a longer one."""

    def __init__(self, find: Find, anchored: bool = True) -> None:
        self.find = find
        self._anchored = anchored
        self._spans = Lru(100_000)
        # The pieces of a text, or blocks of members, that are known to hold no match.
        self._barren: defaultdict[Node, set[int]] = defaultdict(set)

    def spans(self, node: Node, piece: int) -> list[Span]:
        """The matches that touch a piece. One that began in the piece before has a negative start."""
        spans: list[Span] | None = self._spans.get((node, piece))
        if spans is None:
            text = node.prose.piece(piece)
            before, after = node.prose.around(piece, _OVERLAP)
            shift = len(before)
            found = ((start - shift, end - shift) for start, end in self.find(before + text + after))
            spans = [(start, end) for start, end in found if start < len(text) and end > max(0, start)]
            self._spans.put((node, piece), spans, len(spans) + 50)
        return spans

    def next_hit(self, root: Node, origin: Hit, backwards: bool) -> Generator[None, None, Hit | None]:
        """The nearest match past `origin`, going round the end."""
        step = -1 if backwards else 1
        if hit := (yield from self._in_node(origin.node, step, origin)):
            return hit
        for nodes in (self._walk(origin.node, step), self._walk_all(root, step)):
            for node in nodes:
                if node and (hit := (yield from self._in_node(node, step, None))):
                    return hit
                yield
        return None

    def _in_node(self, node: Node, step: int, past: Hit | None) -> Generator[None, None, Hit | None]:
        yield from _loaded(node)
        for piece in range(KEY, node.prose.pieces if node.has_text else 0)[::step]:
            if past and (piece - past.piece) * step < 0:
                continue
            offsets = yield from self._offsets(node, piece)
            for offset in offsets[::step]:
                if not past or piece != past.piece or (offset - past.offset) * step > 0:
                    return Hit(node, piece, offset)
        return None

    def _offsets(self, node: Node, piece: int) -> Generator[None, None, list[int]]:
        if piece == KEY:
            return [start for start, end in self.find(node.key.piece(0)) if end > start] if node.key else []
        if piece == HEAD:
            # A match that takes in a quote can lie across keys and values, where no row would show it.
            for number in range(node.prose.pieces if node.kind is Kind.JSON else 0):
                text = node.prose.piece(number)
                if any('"' in text[start:end] for start, end in self.find(text)):
                    return [0]
                yield
            return []
        if piece in self._barren[node]:
            return []
        offsets = [start for start, _ in self.spans(node, piece) if start >= 0]
        if not offsets:
            self._barren[node].add(piece)
        yield
        return offsets

    def _walk_all(self, root: Node, step: int) -> Iterator[Node | None]:
        start = root if step > 0 else (yield from self._deepest(root))
        yield start
        yield from self._walk(start, step)

    def _walk(self, node: Node, step: int) -> Iterator[Node | None]:
        """The nodes after (or before) `node` that may hold a match, with None between steps."""
        while step > 0:
            found = yield from self._child(node, 0, 1)
            while not found and node.parent:
                found = yield from self._child(node.parent, node.position + 1, 1)
                node = node.parent
            if not found:
                return
            yield (node := found)
        while node.parent:
            found = yield from self._child(node.parent, node.position - 1, -1)
            node = (yield from self._deepest(found)) if found else node.parent
            yield node

    def _deepest(self, node: Node) -> Generator[None, None, Node]:
        while True:
            yield from _loaded(node)
            found = yield from self._child(node, node.count - 1, -1)
            if not found:
                return node
            node = found

    def _child(self, node: Node, position: int, step: int) -> Generator[None, None, Node | None]:
        """The nearest child from `position` on that may hold a match. No node is made for the others."""
        box = node.box
        tried = None
        while box and 0 <= position < box.count:
            yield
            block = position // RUN
            if block != tried and box.count > RUN and block * RUN >= len(node.order):
                tried = block
                start, end = box.block_start(block), box.block_start(block + 1)
                if block in self._barren[node] or not self._may_match(box.raw, start, end):
                    self._barren[node].add(block)
                    position = (block + 1) * RUN if step > 0 else block * RUN - 1
                    continue
            member = box.member(node.index_at(position))
            if self._may_match(box.raw, member.key, member.end):
                return node.child(position)
            position += step
        return None

    def _may_match(self, raw: bytes, start: int, end: int) -> bool:
        if end == UNKNOWN or end - start > WINDOW:
            return True
        part = raw[start:end]
        if b'\\"' in part and (self._anchored or b"\\\\" in part):
            return True  # perhaps JSON in a string, whose own strings are not seen from here
        if self._anchored:
            return any(map(self.find, scalar_texts(part))) or (b'"[' in part and b']"' in part)
        # All the members as one string: one call instead of hundreds.
        if b"\\" in part:
            part = part.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022").replace(b'"', b" ")
        return bool(self.find(unescape(part)))


def _loaded(node: Node) -> Iterator[None]:
    if node.kind is Kind.JSON and not node.box:
        yield from node.load()
