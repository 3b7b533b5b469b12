"""The one fold: lines are skimmed into drafts, and drafts are linked, in order, into parts."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count, repeat
from operator import is_not
from typing import Any, NamedTuple

import orjson
import stringzilla

from explorer.formats.base import BLANK, DAMAGED, NO_SEQ, NO_TIME, Format, Skim
from explorer.formats.links import JOIN, Links
from explorer.formats.record import LAST_TIME, json_text, read_record
from explorer.index.dialect import Dialect
from explorer.index.digests import digest_of, extended, first_digest, line_digest
from explorer.index.part import LARGE_RECORD, Built, PartInfo, decode, encode
from explorer.source.lines import Oversize
from explorer.text import one_line

PART_BYTES = 12 << 20  # a whole Flowness segment
PART_ROWS = 1 << 15
_EDGE_BYTES = 4096
_ASCII_ESCAPE = re.compile(rb"\\u00[^01]")  # control characters are always escaped, and never sought as bytes
_DAMAGED: Skim = ("", NO_SEQ, NO_TIME, DAMAGED, ("", "", ""), (), None)
_BLANK: Skim = ("", NO_SEQ, NO_TIME, BLANK, ("", "", ""), (), None)


class Draft(NamedTuple):
    """Skimmed lines. It depends only on their bytes and the dialect, so drafts are made in parallel."""

    info: PartInfo
    sections: dict[str, bytes]
    facts: list[tuple[int, Any]]
    lacks_times: bool


def drafts(
    batches: Iterable[list[bytes]], start: int, reader: Format, divide: bool = True
) -> Iterator[Draft]:
    sheet = _Sheet(start, reader)
    for lines in batches:
        last = lines[-1]
        unfinished = not (last.finished if type(last) is Oversize else last.endswith(b"\n"))
        is_full = sheet.end - sheet.start >= PART_BYTES or len(sheet.sizes) >= PART_ROWS
        if divide and sheet.sizes and (unfinished or is_full):
            yield sheet.draft()
            sheet = _Sheet(sheet.end, reader)
        sheet.add(lines, unfinished)
    if sheet.sizes:
        yield sheet.draft()


class _Sheet:
    def __init__(self, start: int, reader: Format) -> None:
        self.start = self.end = start
        self.reader = reader
        self.sizes: list[int] = []
        self.hashes: list[int] = []
        self.columns: tuple[list[Any], ...] = [], [], [], [], [], []
        self.facts: list[tuple[int, Any]] = []
        self.codes: defaultdict[tuple[str, str, str], int] = defaultdict(count().__next__)
        self.large: list[tuple[int, str, str]] = []
        self.oversize: list[int] = []
        self.head = self.tail = b""
        self.unfinished = self.waiting = self.escapes = False

    def add(self, lines: list[bytes], unfinished: bool) -> None:
        first, sizes = lines[0], list(map(len, lines))
        skims: list[Any] = [None]
        if type(first) is Oversize:
            self.oversize.append(len(self.sizes))
            sizes, self.tail = [first.size], b""
        else:
            # Parsing half of a huge record at each of its writes would be quadratic.
            if not unfinished or first[-64:].rstrip().endswith(b"}"):
                skims = list(map(self.reader.skim, lines))
            self.tail = b"".join(line[-_EDGE_BYTES:] for line in lines[-8:])[-_EDGE_BYTES:]
        if not all(skims):
            skims = [
                skim or (_DAMAGED if json_text(line).strip() else _BLANK)
                for skim, line in zip(skims, lines, strict=True)
            ]
        if not self.sizes:
            self.head = b"".join(line[:_EDGE_BYTES] for line in lines[:8])[:_EDGE_BYTES]
        # Only a batch's last line can be longer than a block.
        if sizes[-1] > LARGE_RECORD and skims[-1] is not _DAMAGED and (body := read_record(lines[-1], False)):
            self.large.append(
                (len(self.sizes) + len(lines) - 1, skims[-1][0], one_line(self.reader.summary(body)))
            )
        self.escapes = self.escapes or _has_ascii_escape(b"".join(lines))
        self.unfinished = unfinished
        self.waiting = unfinished and skims[0] is _DAMAGED and _may_become_a_record(first)
        self.hashes += map(line_digest if unfinished or type(first) is Oversize else digest_of, lines)
        # Taken apart at once, while they are still in the processor's cache.
        ids, seqs, times, marks, kinds, keys, facts = zip(*skims, strict=True)
        id_hashes, codes = map(digest_of, map(str.encode, ids)), map(self.codes.__getitem__, kinds)
        for column, values in zip(self.columns, (id_hashes, seqs, times, marks, codes, keys), strict=True):
            column += values
        self.facts += compress(enumerate(facts, len(self.sizes)), map(is_not, facts, repeat(None)))
        self.sizes += sizes
        self.end += sum(sizes)

    def draft(self) -> Draft:
        ids, seqs, times, marks, codes, keys = self.columns
        time_range = [min(times), max(times)]
        lacks_times = math.isnan(sum(times)) or not 0 <= time_range[0] <= time_range[1] < LAST_TIME
        if lacks_times:
            times = [time if 0 <= time < LAST_TIME else NO_TIME for time in times]
        seq_range = [min(seqs), max(seqs)]
        if seq_range[0] == NO_SEQ:
            seq_range = value_range([seq for seq in seqs if seq != NO_SEQ])
        values = {
            "offsets": accumulate(self.sizes, initial=self.start),
            "hashes": self.hashes,
            "ids": ids,
            "seqs": seqs,
            "times": times,
            "marks": marks,
            "codes": codes,
            "kinds": list(self.codes),
            "keys": keys,
            "large": self.large,
        }
        sections = {name: encode(name, value) for name, value in values.items()}
        info = PartInfo(
            id=0,
            start=self.start,
            end=self.end,
            first_row=0,
            rows=len(ids),
            digest=0,
            edges=[len(self.head), digest_of(self.head), len(self.tail), digest_of(self.tail)],
            unfinished=self.unfinished,
            waiting=self.waiting,
            damaged=sections["marks"].count(DAMAGED),
            blank=sections["marks"].count(BLANK),
            oversize=self.oversize,
            seq_range=seq_range,
            time_range=time_range,
            gaps=[],
            defines=False,
            escapes=self.escapes,
            needs=False,
        )
        return Draft(info, sections, self.facts, lacks_times)


def _may_become_a_record(start: bytes) -> bool:
    """Records divided by bare CRs make one line that will never end."""
    return json_text(start[:200]).lstrip().startswith(b"{") and start.find(b"}\r{", 0, LARGE_RECORD) < 0


def _has_ascii_escape(block: bytes) -> bool:
    at = stringzilla.find(block, b"\\u00")
    return at >= 0 and bool(_ASCII_ESCAPE.search(block, at))


def value_range(values: list[Any]) -> list[Any]:
    return [min(values), max(values)] if values else []


def part_id(file_name: str, info: PartInfo) -> int:
    """The same for the same bytes, so that processes which share a cache agree."""
    return digest_of(repr((file_name, info.start, info.end, info.digest)).encode()) >> 5


def link_sections(links: Links, first_row: int, size: int) -> dict[str, bytes]:
    """The link step's output, with rows counted from the part's start."""
    owned = [
        (owners, [row - first_row for row in rows] if first_row else rows)
        for owners, rows in links.owned.items()
    ]
    groups = [0] * size
    for number, (_, rows) in enumerate(owned, 1):
        for row in rows:
            groups[row] = number
    values = {
        "owners": owned,
        "groups": groups,
        "names": list({owner: None for owners in links.owned for owner in owners}),
        "defines": links.defined,
        "notes": [(row - first_row, *rest) for row, *rest in links.notes] if first_row else links.notes,
    }
    return {name: encode(name, value) for name, value in values.items()}


def has_needs(links: Links) -> bool:
    return any(owner[0] == JOIN for owners in links.owned for owner in owners)


class Linker:
    """Turns one file's drafts into parts. It resumes after `previous`, given that part's carry section."""

    def __init__(self, file_name: str, dialect: Dialect, previous: PartInfo | None, carry: bytes) -> None:
        self._file_name = file_name
        self._reader = dialect.format()
        self._row = previous.first_row + previous.rows if previous else 0
        self._digest = previous.digest if previous else first_digest(dialect)
        self._carry = carry if previous else b"[{}, {}, null]"

    def link(self, draft: Draft) -> Built:
        first, sections = self._row, draft.sections
        carry, held, last_time = orjson.loads(self._carry)
        links = Links(carry, held)
        self._reader.link([(first + row, fact) for row, fact in draft.facts] if first else draft.facts, links)

        if links.marks:
            marks = bytearray(sections["marks"])
            for row, mark in links.marks.items():
                marks[row - first] = mark
            sections["marks"] = bytes(marks)
        times, time_range = decode("times", sections["times"])[0], draft.info.time_range
        if draft.lacks_times:
            times = times.tolist()
            time_range = _inherit_times(times, last_time)
            sections["times"] = encode("times", times)
        self._carry = sections["carry"] = encode("carry", (links.carry, links.held, abs(times[-1])))
        self._row += draft.info.rows
        self._digest = extended(self._digest, sections["hashes"][:-1])
        info = draft.info._replace(
            first_row=first,
            digest=self._digest,
            time_range=time_range,
            gaps=[[row - first, *rest] for row, *rest in links.gaps],
            defines=bool(links.defined),
            needs=has_needs(links),
        )
        return Built(
            info._replace(id=part_id(self._file_name, info)),
            sections | link_sections(links, first, info.rows),
            sorted(row for rows in links.held.values() for row in rows),
        )


def _inherit_times(times: list[float], last: float | None) -> list[float]:
    """Give a row with no time the one before it, negated to tell it from its own. Returns their range."""
    latest = NO_TIME if last is None else last
    for row, time in enumerate(times):
        if time == time:
            latest = time
        else:
            times[row] = -latest
    return value_range([abs(time) for time in times if time == time])
