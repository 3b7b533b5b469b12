"""Telling which events are new, through merges, rotation, compaction and archiving."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress

from explorer.index.indexed import preload
from explorer.index.masks import Mask, flags_of, mask_of, rows_of
from explorer.index.selection import Selection
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import Monitor
from explorer.query.search import Search

Seen = dict[Hashable, tuple[Sequence[int], Mask]]


class Follower:
    """Lines are known by their hashes, so one that only moved to another file is not new."""

    def __init__(self, search: Search, past: View | None) -> None:
        """Nothing in `past` is new, not even in its archives, whenever they come to be scanned."""
        self._search = search
        self._seen: Seen = {}
        self._departed: Counter[int] = Counter()  # the last lines to leave without turning up elsewhere
        self._old_archives = {file.identity for file in past.unscanned} if past else set()
        if past:
            self._seen = self._compare(past)[0]

    def news(self, view: View, monitor: Monitor) -> Selection:
        seen, fresh, departed = self._compare(view)
        hits = list(self._search.hits(view, monitor, lambda span: fresh.get(span, 0))) if fresh else []
        self._seen, self._departed = seen, departed or self._departed
        return Selection(view, hits)

    def _compare(self, view: View) -> tuple[Seen, dict[Span, Mask], Counter[int]]:
        spans = {span.key: span for span in view.spans}
        moved = self._lines_of(self._seen.keys() - spans.keys())
        seen = {key: value for key, value in self._seen.items() if key in spans}
        unseen = [span for key, span in spans.items() if key not in seen]
        preload((span.part for span in unseen), "hashes")
        # Rotation is not one step: a copy can appear before its lines leave the live file, or after.
        streams = {span.file.stream for span in unseen if span.file.is_rotated}
        copied = (
            self._lines_of(key for key in seen if spans[key].file.name in streams) if streams else Counter()
        )
        fresh = {}
        for span in unseen:
            hashes, mask = seen[span.key] = span.part["hashes"], self._search.rows_in_play(span)
            sources = [lines for lines in (moved, *(copied, self._departed) * span.file.is_rotated) if lines]
            old = []
            for row in rows_of(mask) if sources else ():
                if lines := next((lines for lines in sources if lines[hashes[row]] > 0), None):
                    lines[hashes[row]] -= 1
                    old.append(row)
            if not (span.file.archived and span.file.identity in self._old_archives):
                fresh[span] = mask ^ mask_of(old, span.info.rows)
        return seen, fresh, +moved

    def _lines_of(self, keys: Iterable[Hashable]) -> Counter[int]:
        lines: Counter[int] = Counter()
        for hashes, mask in map(self._seen.__getitem__, keys):
            lines.update(compress(hashes, flags_of(mask, len(hashes))))
        return lines
