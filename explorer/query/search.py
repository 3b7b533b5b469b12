"""The evaluator. Index terms narrow first; bodies are read only for the rows that they leave open."""

from collections.abc import Callable, Iterator, Sequence

from explorer.index.masks import Mask
from explorer.index.selection import Hit
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import QUIET, Monitor
from explorer.query.lookup import Lookup, lookup
from explorer.query.terms import All, BodyTerm, Either, Is, Key, Leaf, Node, Not, body_terms, leaves


class Search:
    """One query. It remembers what it has read, so running it on a newer view costs only the new rows."""

    def __init__(self, node: Node, parallel_from: int) -> None:
        self.node = node
        self.body_terms = body_terms(node)
        self._parallel_from = parallel_from
        self._flags = {leaf.flag for leaf in leaves(node) if isinstance(leaf, Is)}
        # By part: the rows tested, and each term's hits.
        self._tested: dict[int, tuple[Mask, list[Mask]]] = {}

    def rows_in_play(self, span: Span) -> Mask:
        """Events, and the lines that are none if the query names them."""
        rows = span.events
        if "damaged" in self._flags:
            rows |= span.damaged
        return rows | span.uncommitted if "uncommitted" in self._flags else rows

    def hits(
        self,
        view: View,
        monitor: Monitor = QUIET,
        within: Callable[[Span], Mask] | None = None,
        read: bool = True,
    ) -> Iterator[Hit]:
        """In log order. `within` replaces `rows_in_play`. Without `read`, only known hits count."""
        lookups: dict[Leaf, Lookup] = {
            leaf: lookup(leaf, view) for leaf in set(leaves(self.node)) if not isinstance(leaf, BodyTerm)
        }
        within = within or self.rows_in_play
        spans = [span for span in view.spans if not self._is_ruled_out(span, lookups)]

        def bounds(span: Span) -> tuple[Mask, Mask]:
            monitor.check()
            return self._bounds(self.node, span, within(span), lookups)

        if not (self.body_terms and read):
            yield from ((span, bounds(span)[0]) for span in spans)
            return
        known = [(span, *bounds(span)) for span in spans]
        self._tested = {s.info.id: self._tested[s.info.id] for s in spans if s.info.id in self._tested}
        open_rows = [(span, possible ^ sure) for span, sure, possible in known if possible != sure]
        tested = self._test(view, open_rows, monitor)
        for span, sure, possible in known:
            if possible != sure:
                next(tested)
                sure = bounds(span)[0]
            yield span, sure

    def _is_ruled_out(self, span: Span, lookups: dict[Leaf, Lookup]) -> bool:
        """A short cut for one task's timeline, which most spans have nothing of."""
        first = self.node.terms[0] if isinstance(self.node, All) and self.node.terms else self.node
        return isinstance(first, Key) and first.table == "task" and not lookups[first](span)

    def _bounds(self, node: Node, span: Span, rows: Mask, lookups: dict[Leaf, Lookup]) -> tuple[Mask, Mask]:
        """Of `rows`: those that certainly match, and those that may."""
        if not rows:
            return 0, 0
        if isinstance(node, Not):
            sure, possible = self._bounds(node.term, span, rows, lookups)
            return rows ^ possible, rows ^ sure
        if isinstance(node, All):
            sure = possible = rows
            for term in node.terms:
                its_sure, possible = self._bounds(term, span, possible, lookups)
                sure &= its_sure
            return sure, possible
        if isinstance(node, Either):
            sure = possible = 0
            for term in node.terms:
                its_sure, its_possible = self._bounds(term, span, rows ^ sure, lookups)
                sure, possible = sure | its_sure, possible | its_possible
            return sure, possible
        if isinstance(node, BodyTerm):
            tested, hits = self._tested.get(span.info.id, (0, []))
            sure = rows & hits[self.body_terms.index(node)] if tested else 0
            return sure, sure | (rows & ~tested if tested else rows)
        sure = rows & lookups[node](span)
        return sure, sure

    def _test(self, view: View, open_rows: Sequence[Hit], monitor: Monitor) -> Iterator[None]:
        """Test each span's open rows against every body term, pausing after each span."""
        from explorer.query.matching import matches

        found = matches(self.body_terms, view, open_rows, self._parallel_from, monitor)
        for (span, mask), masks in zip(open_rows, found, strict=True):
            tested, hits = self._tested.get(span.info.id, (0, [0] * len(masks)))
            self._tested[span.info.id] = tested | mask, list(map(int.__or__, hits, masks))
            yield
