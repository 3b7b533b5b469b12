"""Testing chosen rows against body terms: sharing out the sweep, and turning its offsets into rows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from explorer import workers
from explorer.errors import LogChangedError
from explorer.index.masks import Mask, from_flags, mask_of, rows_of
from explorer.index.selection import Hit
from explorer.index.span import Span
from explorer.index.view import View
from explorer.progress import Monitor, Progress
from explorer.query.probes import probe_for
from explorer.query.sweep import Ranges, Stretch, matching_starts, sweep
from explorer.query.terms import BodyTerm

_JOB_BYTES = 40 << 20
_DENSE = 8  # with a row in this many wanted, reading the whole part is quicker than seeking


def matches(
    terms: Sequence[BodyTerm], view: View, open_rows: Sequence[Hit], parallel_from: int, monitor: Monitor
) -> Iterator[list[Mask]]:
    """For each span in turn, the rows that each term matches. Those outside its mask may be missing."""
    ranges = [_ranges(span, mask) for span, mask in open_rows]
    sizes = [
        its[-1][1] if span.file.archived and its else sum(end - start for start, end in its)
        for (span, _), its in zip(open_rows, ranges, strict=True)
    ]
    done, at = list(accumulate(sizes)), 0
    while at < len(open_rows):
        jobs = [(terms, stretches) for stretches in _jobs(open_rows[at:], ranges[at:], sizes[at:])]
        try:
            for _, found in workers.run(sweep, jobs, sum(sizes[at:]) >= parallel_from, monitor.cancelled):
                monitor.report(Progress("Searching", done[at], done[-1]))
                yield [_rows_at(open_rows[at][0], offsets) for offsets in found]
                at += 1
        except LogChangedError:
            moved = open_rows[at][0].file.name
            while at < len(open_rows) and open_rows[at][0].file.name == moved:
                yield _line_by_line(terms, view, *open_rows[at], monitor)
                at += 1


def _line_by_line(
    terms: Sequence[BodyTerm], view: View, span: Span, mask: Mask, monitor: Monitor
) -> list[Mask]:
    """For a file that was archived or rotated meanwhile. `Bodies` follows each line to where it now lies."""
    probes, found = list(map(probe_for, terms)), [list[int]() for _ in terms]
    rows = [row for row in rows_of(mask) if row not in span.info.oversize]
    for row, line in zip(rows, view.bodies.lines(span.part, rows), strict=True):
        monitor.check()
        verdicts = matching_starts(line, len(line), span.info.escapes, probes, span.part.format)
        for its_rows, starts in zip(found, verdicts, strict=True):
            its_rows += [row] * len(starts)
    return [mask_of(its_rows, span.info.rows) for its_rows in found]


def _ranges(span: Span, mask: Mask) -> Ranges:
    info = span.info
    if info.oversize:
        mask &= ~mask_of(info.oversize, info.rows)
    elif mask.bit_count() * _DENSE >= info.rows:
        return [(info.start, info.end)]
    offsets = span.part["offsets"]
    return [(offsets[row], offsets[row + 1]) for row in rows_of(mask)]


def _jobs(open_rows: Sequence[Hit], ranges: list[Ranges], sizes: list[int]) -> list[list[Stretch]]:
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
        mask = from_flags(map(wanted.__contains__, offsets))
        is_sound = mask.bit_count() == len(wanted)
    else:
        rows = [bisect_left(offsets, start) for start in starts]
        is_sound = [offsets[row] for row in rows] == starts
        mask = mask_of(rows, span.info.rows + 1)
    if not is_sound:
        raise LogChangedError(span.file.name)
    return mask
