"""Joining the small parts that live appends leave, without parsing a line again."""

from collections.abc import Sequence
from typing import Any

from explorer.formats.links import Links
from explorer.index.build import has_needs, link_sections, part_id, value_range
from explorer.index.indexed import Part
from explorer.index.part import PartInfo, encode

_MERGE_AT = 8  # small parts in a row
_SMALL_ROWS = 2048


def small_tail(parts: Sequence[Part]) -> int:
    """How many of the last parts should become one; 0 while there are few."""
    rows = count = 0
    for part in reversed(parts):
        rows += part.info.rows
        if rows > _SMALL_ROWS:
            break
        count += 1
    return count if count >= _MERGE_AT else 0


def merged(file_name: str, parts: Sequence[Part]) -> tuple[PartInfo, dict[str, bytes]]:
    """The part that building their bytes at once would have given."""
    first, last = parts[0].info, parts[-1].info
    values: dict[str, list[Any]] = {name: [] for name in ("hashes", "ids", "seqs", "times", "marks", "keys")}
    offsets, codes, large, oversize, gaps = [first.start], [], [], [], []
    kinds: dict[tuple[str, ...], int] = {}
    links = Links({}, {})
    for part in parts:
        shift = part.info.first_row - first.first_row
        for name, column in values.items():
            column += part[name]
        offsets += part["offsets"][1:]
        new_codes = [kinds.setdefault(tuple(kind), len(kinds)) for kind in part["kinds"]]
        codes += [new_codes[code] for code in part["codes"]]
        large += [(row + shift, *rest) for row, *rest in part["large"]]
        oversize += [row + shift for row in part.info.oversize]
        gaps += [[row + shift, *rest] for row, *rest in part.info.gaps]
        for owners, rows in part["owners"]:
            if resolved := links.resolve(owners):
                links.owned[resolved] += [row + shift for row in rows]
        links.notes += [(row + shift, *rest) for row, *rest in part["notes"]]
        links.defined |= {key: links.resolve(owners) for key, owners in part["defines"].items()}
    for rows in links.owned.values():
        rows.sort()

    values |= {"offsets": offsets, "codes": codes, "kinds": list(kinds), "large": large}
    sections = {name: encode(name, value) for name, value in values.items()}
    info = last._replace(
        start=first.start,
        first_row=first.first_row,
        rows=len(codes),
        edges=first.edges[:2] + last.edges[2:],
        damaged=sum(part.info.damaged for part in parts),
        blank=sum(part.info.blank for part in parts),
        oversize=oversize,
        seq_range=value_range([seq for part in parts for seq in part.info.seq_range]),
        time_range=value_range([time for part in parts for time in part.info.time_range]),
        gaps=gaps,
        escapes=any(part.info.escapes for part in parts),
        defines=bool(links.defined),
        needs=has_needs(links),
    )
    sections |= link_sections(links, 0, len(codes)) | {"carry": parts[-1].encoded("carry")}
    return info._replace(id=part_id(file_name, info)), sections
