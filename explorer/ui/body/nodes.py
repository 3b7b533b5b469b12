"""A record's values as a tree, whose nodes are made when first looked at."""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto

from explorer.formats.spans import (
    RUN,
    UNKNOWN,
    WINDOW,
    Container,
    Member,
    Outline,
    key_text,
    opens_container,
    skip_space,
)
from explorer.text import encodable
from explorer.ui.body.prose import Prose

SHORT = 400  # bytes of a value that stays beside its key
MANY = 50  # members above which a container starts folded
DEEP = 12  # the depth at which containers start folded

_JSON_HEAD = re.compile(rb'(?: |\\[nrt])*[\[{](?: |\\[nrt])*(?:\\"|[\[{\d-])')
_JSON_TAIL = re.compile(rb"[\]}](?: |\\[nrt])*\Z")
_BASE64 = re.compile(r"(?:data:[\w.+/-]+;base64,)?(?:[\w+/-]{60,}+\r?\n)*[\w+/-]*+={0,2}\n?", re.ASCII)


class Kind(Enum):
    CONTAINER = auto()
    SCALAR = auto()  # shown beside its key
    TEXT = auto()  # shown below its key
    BASE64 = auto()
    JSON = auto()  # a string that holds JSON


class Node:
    """One value. `index` is its place in its parent as written, and `position` its place as shown."""

    def __init__(self, outline: Outline, member: Member, parent: "Node | None", index: int = 0) -> None:
        self.outline = self.inner = outline  # `inner` holds the children, and differs for embedded JSON
        self.member = member
        self.parent = parent
        self.index = self.position = index
        self.depth: int = parent.depth + 1 if parent else -1
        self.box: Container | None = None
        self.children: dict[int, Node] = {}
        self.order: list[int] = []  # the index at each of the leading positions, if they were rearranged
        self.unfold_all: bool | None = parent.unfold_all if parent else None
        raw, start, end = outline.raw, member.start, member.end
        self.key = (
            Prose(raw, member.key + 1, member.key_end - 1, True) if member.key_end > member.key else None
        )
        quoted = parent is not None and raw[start] == 0x22
        self.prose = Prose(raw, start + quoted, max(start, end - quoted), quoted)
        self.kind = self._classify()
        self.is_open = self.starts_open()

    @property
    def count(self) -> int:
        return self.box.count if self.box else 0

    @property
    def end(self) -> int:
        """UNKNOWN while the scan is still inside this value."""
        return self.box.end if self.box and self.kind is Kind.CONTAINER else self.member.end

    @property
    def is_foldable(self) -> bool:
        if self.parent is None or self.kind is Kind.SCALAR:
            return False
        return self.kind is not Kind.CONTAINER or self.count > 0 or self.end == UNKNOWN

    @property
    def has_text(self) -> bool:
        return self.kind is not Kind.CONTAINER and self.kind is not Kind.JSON

    @property
    def step(self) -> str | int:
        """The last step of this value's path."""
        return key_text(self.outline.raw, self.member) if self.key else self.index

    def lineage(self) -> list["Node"]:
        """The nodes from the top level down to this one."""
        nodes = []
        node = self
        while node.parent:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def index_at(self, position: int) -> int:
        return self.order[position] if position < len(self.order) else position

    def child(self, position: int) -> "Node":
        index = self.index_at(position)
        node = self.children.get(index)
        if node is None:
            assert self.box
            node = self.children[index] = Node(self.inner, self.box.member(index), self, index)
            node.position = position
        return node

    def empty_members(self) -> int:
        """How many members of a small container hold nothing."""
        if not self.box or self.count > RUN:
            return 0
        return sum(is_empty(self.box.raw, self.box.member(index)) for index in range(self.count))

    def starts_open(self) -> bool:
        if self.parent is None or self.kind is Kind.SCALAR:
            return True
        if self.kind is Kind.BASE64 or (self.kind is Kind.JSON and not self.box):
            return False
        if self.unfold_all is not None:
            return self.unfold_all
        if self.kind is not Kind.CONTAINER:
            return self.kind is Kind.TEXT
        if self.count > MANY or self.depth >= DEEP:
            return False
        # Mostly nulls, and small enough that the preview can tell the rest.
        small = 0 < self.end - self.member.start < 2 * SHORT
        return not (small and self.count >= 4 and self.empty_members() * 2 > self.count)

    def load(self) -> Iterator[None]:
        """Read the JSON in this string, in steps. If it proves to be none, the string is text."""
        parts = []
        for number in range(self.prose.pieces):
            parts.append(encodable(self.prose.piece(number)).encode())
            yield
        outline = Outline(b"".join(parts))
        del parts
        start = skip_space(outline.raw, 0)
        try:
            if len(outline.raw) <= WINDOW:  # the scan alone would let "[1st try]" through
                json.loads(outline.raw.decode(), parse_int=str, strict=False)
            yield from outline.scan(start)
            whole = skip_space(outline.raw, outline.container(start).end) == len(outline.raw)
        except (ValueError, RecursionError):
            whole = False
        if not whole:
            self.kind = Kind.TEXT
        elif not self.box:  # a search may have got here first
            self.inner, self.box = outline, outline.container(start)

    def _classify(self) -> Kind:
        prose = self.prose
        raw = prose.raw
        if self.parent is None and self.member.end != UNKNOWN:
            return Kind.TEXT
        if opens_container(raw, self.member.start):
            try:
                self.box = self.outline.container(self.member.start)
            except ValueError:
                return Kind.TEXT
            return Kind.CONTAINER
        if _JSON_HEAD.match(raw, prose.start, prose.start + 99) and _JSON_TAIL.search(
            raw, max(prose.start, prose.end - 99), prose.end
        ):
            self.kind = Kind.JSON
            if prose.size <= WINDOW:
                for _ in self.load():
                    pass
            if self.kind is Kind.JSON:
                return Kind.JSON
        if prose.size < 120 and raw.find(b"\\", prose.start, prose.end) < 0:
            return Kind.SCALAR
        head = prose.head(2000)
        if prose.size >= 200 and _is_base64(head):
            return Kind.BASE64
        return Kind.TEXT if prose.size > SHORT or "\n" in head else Kind.SCALAR


def is_empty(raw: bytes, member: Member) -> bool:
    return raw.startswith((b"null", b'""', b"[]", b"{}"), member.start)


def _is_base64(head: str) -> bool:
    # Mixed case and many different characters tell it from hex, a long path or a repeated word.
    varied = len(set(head)) >= 48 and head not in (head.lower(), head.upper())
    return (varied or head.startswith("data:")) and _BASE64.fullmatch(head) is not None
