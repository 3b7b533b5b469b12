"""One record's tree, its folds, and the reading that is still to be done."""

import time
from collections import deque
from collections.abc import Iterator

from explorer.formats.spans import (
    RUN,
    UNKNOWN,
    WINDOW,
    Member,
    Outline,
    json_start,
    key_text,
    opens_container,
)
from explorer.ui.body.nodes import MANY, Kind, Node

_REARRANGED = 4 * RUN  # top-level keys among which the `first` are sought


def run_for(steps: Iterator[None], seconds: float) -> bool:
    """Take steps for a time; true if that was the last of them."""
    deadline = time.perf_counter() + seconds
    return not any(time.perf_counter() > deadline for _ in steps)


class Document:
    """A line as a tree, or as one text if it is no JSON. `advance` reads on while `is_reading`."""

    def __init__(self, raw: bytes, is_json: bool, first: tuple[str, ...] = ()) -> None:
        self.raw = raw
        self._first = first
        self._has_default_folds = True
        self._jobs: deque[Iterator[None]] = deque()
        start = json_start(raw)
        if is_json and opens_container(raw, start):
            outline = Outline(raw)
            scan = outline.scan(start)
            next(scan)  # opens the root, so that the node does not read it whole
            self.root = Node(outline, Member(0, 0, start, UNKNOWN), None)
            self._jobs.append(scan)
        else:
            self.root = self._as_text()

    @property
    def is_reading(self) -> bool:
        return bool(self._jobs)

    def advance(self, seconds: float) -> None:
        if not self._jobs:
            return
        try:
            if run_for(self._jobs[0], seconds):
                self._jobs.popleft()
        except ValueError:
            self._jobs.clear()
            self.root = self._as_text()
        self._arrange()

    def set_open(self, node: Node, is_open: bool) -> None:
        if not node.is_foldable or node.is_open == is_open:
            return
        node.is_open = is_open
        self._has_default_folds = False
        if is_open and node.kind is Kind.JSON and not node.box:
            self._jobs.append(node.load())

    def set_all_open(self, is_open: bool) -> None:
        """Base64, and big JSON in a string, stay folded until they are asked for."""
        self._has_default_folds = False
        for node in self._nodes():
            node.unfold_all = is_open
            node.is_open = node.starts_open() or (is_open and node.is_open)

    def fold_grown(self) -> None:
        """Fold the containers that looked small only because little of them had been read."""
        if self._has_default_folds:
            for node in self._nodes()[1:]:
                node.is_open &= node.count <= MANY

    def close(self) -> None:
        """Break the tree's cycles, so that a huge record is freed now and not at some later collection."""
        self._jobs.clear()
        for node in self._nodes():
            node.children = {}

    def _nodes(self) -> list[Node]:
        nodes = [self.root]
        for node in nodes:
            nodes.extend(node.children.values())
        return nodes

    def _as_text(self) -> Node:
        return Node(Outline(self.raw), Member(0, 0, 0, len(self.raw)), None)

    def _arrange(self) -> None:
        """Put the `first` keys first, and open them unless they are big."""
        root = self.root
        count = min(root.count, _REARRANGED)
        if not self._first or not root.box or not root.box.keyed or len(root.order) == count:
            return
        leading: dict[int, int] = {}
        for index in range(count):
            member = root.box.member(index)
            if member.key_end - member.key < WINDOW and (key := key_text(self.raw, member)) in self._first:
                leading[index] = self._first.index(key)
        known = len(root.order)
        root.order = sorted(range(count), key=lambda index: leading.get(index, len(self._first)))
        for position, index in enumerate(root.order):
            if index in leading or index in root.children:
                node = root.child(position)
                node.position = position
                if index in leading and index >= known and node.kind is Kind.CONTAINER:
                    node.is_open = node.count <= MANY
