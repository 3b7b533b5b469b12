"""The evaluator. Index terms narrow first; bodies are read only for the rows that they leave open."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from explorer.errors import LogChangedError
from explorer.index.masks import Mask, mask_of, rows_of
from explorer.index.selection import Hit
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import QUIET, Monitor, Progress
from explorer.query.lookup import Lookup, lookup
from explorer.query.terms import All, BodyTerm, Either, Is, Key, Leaf, Node, Not, body_terms, leaves

if TYPE_CHECKING:
    from explorer.query.sweep import Ranges, Stretch

_JOB_BYTES = 40 << 20
_DENSE = 8  # with a row in this many wanted, reading the whole part is quicker than seeking


class Search:
    """One query. It remembers what it has read, so running it on a newer view costs only the new rows."""

    def __init__(self, node: Node, parallel_from: int) -> None:
        self.node = node
        self.body_terms = body_terms(node)
        self._parallel_from = parallel_from
        self._flags = {leaf.flag for leaf in leaves(node) if isinstance(leaf, Is)}
        self._tested: dict[
            int, tuple[Mask, list[Mask]]
        ] = {}  # by part: the rows tested, and each term's hits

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
        tested = self._test(
            [(span, possible ^ sure) for span, sure, possible in known if possible != sure], monitor
        )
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

    def _test(self, open_rows: Sequence[Hit], monitor: Monitor) -> Iterator[None]:
        """Test each span's open rows against every body term, pausing after each span."""
        from explorer import workers
        from explorer.query.sweep import sweep

        ranges = [_ranges(span, mask) for span, mask in open_rows]
        sizes = [
            its[-1][1] if span.file.archived and its else sum(end - start for start, end in its)
            for (span, _), its in zip(open_rows, ranges, strict=True)
        ]
        jobs = [(self.body_terms, stretches) for stretches in _jobs(open_rows, ranges, sizes)]
        done, total = 0, sum(sizes)
        results = workers.run(sweep, jobs, total >= self._parallel_from, monitor.cancelled)
        for (span, mask), size, (_, found) in zip(open_rows, sizes, results, strict=True):
            tested, hits = self._tested.get(span.info.id, (0, [0] * len(found)))
            hits = [old | _rows_at(span, offsets) for old, offsets in zip(hits, found, strict=True)]
            self._tested[span.info.id] = tested | mask, hits
            done += size
            monitor.report(Progress("Searching", done, total))
            yield


def _ranges(span: Span, mask: Mask) -> "Ranges":
    info = span.info
    if info.oversize:
        mask &= ~mask_of(info.oversize, info.rows)
    elif mask.bit_count() * _DENSE >= info.rows:
        return [(info.start, info.end)]
    offsets = span.part["offsets"]
    return [(offsets[row], offsets[row + 1]) for row in rows_of(mask)]


def _jobs(open_rows: Sequence[Hit], ranges: "list[Ranges]", sizes: list[int]) -> "list[list[Stretch]]":
    from explorer.query.sweep import Stretch

    jobs: list[list[Stretch]] = []
    size = _JOB_BYTES
    for (span, _), its_ranges, its_size in zip(open_rows, ranges, sizes, strict=True):
        same_file = bool(jobs) and jobs[-1][-1].file is span.file
        # An archive can only be read from its start, so it stays in one job.
        if (size >= _JOB_BYTES or len(jobs[-1]) > 200) and not (same_file and span.file.archived):
            jobs.append([])
            size, same_file = 0, False
        if not same_file:
            jobs[-1].append(Stretch(span.file, span.part.dialect, []))
        jobs[-1][-1].parts.append((its_ranges, span.info.escapes))
        size += its_size
    return jobs


def _rows_at(span: Span, starts: list[int]) -> Mask:
    if not starts:
        return 0
    offsets = span.part["offsets"]
    if len(starts) * _DENSE > span.info.rows:
        wanted = set(starts)
        mask = int.from_bytes(bytes(map(wanted.__contains__, offsets)), "little")
        is_sound = mask.bit_count() == len(wanted)
    else:
        rows = [bisect_left(offsets, start) for start in starts]
        is_sound = [offsets[row] for row in rows] == starts
        mask = mask_of(rows, span.info.rows + 1)
    if not is_sound:
        raise LogChangedError(span.file.name)
    return mask
