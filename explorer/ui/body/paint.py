"""What a row says: runs of terminal-safe text, each with the role that decides its style."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from explorer.formats.spans import UNKNOWN
from explorer.text import one_line, plural, size_text, visible
from explorer.ui.body.layout import HEAD, INDENT, Layout, Row
from explorer.ui.body.nodes import MANY, Kind, Node, is_empty
from explorer.ui.body.prose import Span, cells, clip
from explorer.ui.body.search import KEY, Hit, Search

Run = tuple[str, str]

ROLES = ("key", "string", "text", "number", "literal", "dim", "guide", "added", "removed", "hunk")
MATCH_ROLES = ("match", "current-match")

_DIFF = re.compile(r"^(?:@@ -\d|diff --git |\*\*\* Begin Patch|--- .*\n\+\+\+ )", re.MULTILINE)
_DIFF_ROLES = {"+": "added", "-": "removed", "@": "hunk"}
_BARE_ROLES = {b"n": "dim", b"t": "literal", b"f": "literal"}


class Painter:
    def __init__(self, search: Search | None = None) -> None:
        self.search = search
        self.hit: Hit | None = None
        self._diffs: dict[Node, bool] = {}

    def paint(self, layout: Layout, row: Row) -> list[Run]:
        node = row.node
        indent = layout.indent(node)
        if row.piece == HEAD:
            runs = self._label(layout, node)
            room = layout.width - sum(cells(text) for text, _ in runs)
            runs += self._summary(node, room)
        elif node.kind is Kind.SCALAR:
            runs = [(" " * (indent + INDENT), "guide")] if row.line else self._label(layout, node)
            runs += self._scalar(layout, row)
        else:
            runs = [(" " * indent, "guide"), ("│ ", "guide")] if node.parent else []
            runs += self._line(layout, row, self._text_role(layout, row))
        return [(visible(text), role) for text, role in runs]

    def _label(self, layout: Layout, node: Node) -> list[Run]:
        if node.parent is None:
            return []
        mark = "  " if not node.is_foldable else "▾ " if node.is_open else "▸ "
        label = layout.label(node)
        if node.key is None:
            name = [(label, "dim")]
        elif self.search:
            spans = self.search.find(node.key.piece(0))
            name = _marked(label, 0, len(label), "key", spans, self._current(node, KEY))
        else:
            name = [(label, "key")]
        return [(" " * (layout.indent(node) - INDENT), "guide"), (mark, "dim"), *name, (": ", "dim")]

    def _scalar(self, layout: Layout, row: Row) -> list[Run]:
        runs = self._line(layout, row, _scalar_role(row.node))
        if row.node.prose.escaped:
            if row.line == 0:
                runs.insert(0, ('"', "dim"))
            if row.line == len(layout.wrapped(row.node, 0).lines) - 1:
                runs.append(('"', "dim"))
        return runs

    def _line(self, layout: Layout, row: Row, role: str) -> list[Run]:
        node, piece, line = row
        text, lines = layout.wrapped(node, piece)
        start, end = lines[line]
        if not self.search:
            return [(text[start:end], role)]
        return _marked(text, start, end, role, self.search.spans(node, piece), self._current(node, piece))

    def _current(self, node: Node, piece: int) -> int | None:
        """Where the current match starts, counted from the start of this piece."""
        hit = self.hit
        if hit is None or hit.node is not node:
            return None
        if hit.piece >= 0 and piece == hit.piece + 1:
            return hit.offset - len(node.prose.piece(hit.piece))
        return hit.offset if piece == hit.piece else None

    def _text_role(self, layout: Layout, row: Row) -> str:
        node = row.node
        if node not in self._diffs:
            self._diffs[node] = _DIFF.search(node.prose.piece(0)) is not None
        if not self._diffs[node]:
            return "text"
        text = layout.wrapped(node, row.piece).text
        start = text.rfind("\n", 0, layout.offset(row)) + 1
        return _DIFF_ROLES.get(text[start : start + 1], "text")

    def _summary(self, node: Node, room: int) -> list[Run]:
        """The rest of a heading: what the value is and, if it is folded, how it starts."""
        facts = _facts(node)
        runs = [(clip(facts, room), "dim")]
        room -= cells(facts) + 2
        if node.is_open or node.kind is Kind.BASE64 or room < 2:
            return runs
        runs.append(("  ", "dim"))
        for text, role in _preview(node, 1) if node.box else [(one_line(node.prose.head(999)), "text")]:
            width = cells(text)
            if width > room:  # a row that is exactly full gives up its last cell for the ellipsis
                last = (clip(text, room), role) if room else (runs[-1][0][:-1] + "…", runs.pop()[1])
                return [*runs, last]
            spans = self.search.find(text) if self.search and role != "dim" else []
            runs += _marked(text, 0, len(text), role, spans, None)
            room -= width
        return runs


def _marked(text: str, start: int, end: int, role: str, spans: list[Span], current: int | None) -> list[Run]:
    """A part of a text, split where matches begin and end."""
    runs = []
    for index in range(bisect_right(spans, start, key=lambda span: span[1]), len(spans)):
        left, right = spans[index]
        if left >= end:
            break
        cut, stop = max(left, start), min(right, end)
        runs += [(text[start:cut], role), (text[cut:stop], MATCH_ROLES[left == current])]
        start = max(start, stop)
    return [run for run in (*runs, (text[start:end], role)) if run[0]]


def _scalar_role(node: Node) -> str:
    prose = node.prose
    return "string" if prose.escaped else _BARE_ROLES.get(prose.raw[prose.start : prose.start + 1], "number")


def _facts(node: Node) -> str:
    size = node.end - node.member.start
    if node.kind is Kind.CONTAINER and node.box:
        opening, closing, noun = ("{", "}", "key") if node.box.keyed else ("[", "]", "item")
        facts = [opening + (plural(node.count, noun) if node.count else "") + closing]
        if node.end == UNKNOWN:
            facts.append("reading…")
        elif size >= 10_000:
            facts.append(size_text(size))
        elif not node.is_open and node.box.keyed and (empty := node.empty_members()):
            facts[0] = f"{{{plural(node.count, noun)}, {empty} empty}}"
        return " · ".join(facts)
    what = {Kind.BASE64: "base64", Kind.JSON: "JSON in a string"}.get(node.kind, "text")
    if node.kind is Kind.TEXT and node.prose.pieces == 1:
        lines = node.prose.piece(0).removesuffix("\n").count("\n") + 1
        what = plural(lines, "line") if lines > 1 else what
    reading = " · reading…" if node.kind is Kind.JSON and node.is_open and not node.box else ""
    return f"{what} · {size_text(node.prose.size)}{reading}"


def _preview(node: Node, levels: int) -> Iterator[Run]:
    """A container's members on one line, leaving out keys that hold nothing. Read only as far as fits."""
    separator = ""
    for child in map(node.child, range(min(node.count, MANY))):
        prose = child.prose
        if child.key and is_empty(prose.raw, child.member):
            continue
        yield separator, "dim"
        separator = ", "
        if child.key:
            yield child.key.head(99) + ": ", "dim"
        if child.kind is Kind.CONTAINER and child.box:
            opening, closing = "{}" if child.box.keyed else "[]"
            yield opening, "dim"
            yield from _preview(child, levels - 1) if levels else [("…" if child.count else "", "dim")]
            yield closing, "dim"
        elif child.kind is Kind.BASE64:
            yield "base64", "dim"
        else:
            text = one_line(prose.head(400), 60)
            yield f'"{text}"' if prose.escaped else text, _scalar_role(child)
    if node.count > MANY:
        yield ", …", "dim"
