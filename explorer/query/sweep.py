"""Reading ranges of files for the lines that body terms match. A job can run in a worker process."""

import os
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from explorer.errors import EvexError, LogChangedError
from explorer.formats.base import Format
from explorer.index.dialect import Dialect
from explorer.query.line import Line
from explorer.query.probes import Probe, probe_for
from explorer.query.terms import BodyTerm
from explorer.source.files import LogFile, stamp_of
from explorer.source.reading import advance, opened_at

BLOCK = 1 << 20  # larger than for indexing, since each search of a block has a cost of its own
Ranges = list[tuple[int, int]]


class Stretch(NamedTuple):
    """Parts of one file, each with the byte ranges of the lines to test."""

    file: LogFile
    dialect: Dialect
    parts: list[tuple[Ranges, bool]]  # with `PartInfo.escapes`


def sweep(job: tuple[Sequence[BodyTerm], Sequence[Stretch]]) -> Iterator[list[list[int]]]:
    """For each part: for each term, the offsets of the lines that match."""
    terms, stretches = job
    probes = list(map(probe_for, terms))
    for file, dialect, parts in stretches:
        reader = dialect.format()
        try:
            with opened_at(file, 0) as stream:
                position = 0
                for ranges, escapes in parts:
                    found: list[list[int]] = [[] for _ in probes]
                    for start, end in ranges:
                        advance(stream, file, position, start)
                        for offset, block, length in _blocks(stream, file, start, end):
                            matching = matching_starts(block, length, escapes, probes, reader)
                            for offsets, starts in zip(found, matching, strict=True):
                                offsets += (offset + start for start in starts)
                        position = end
                    _check_unchanged(file)
                    yield found
        except (FileNotFoundError, NotADirectoryError):
            raise LogChangedError(file.name) from None
        except OSError as error:
            raise EvexError(f"{file.name}: {error.strerror}") from None


def _blocks(stream: IO[bytes], file: LogFile, position: int, end: int) -> Iterator[tuple[int, bytes, int]]:
    """(offset, bytes, length of the whole lines at their start). Only a line across blocks is copied."""
    while position < end:
        block = stream.read(min(BLOCK, end - position))
        if not block:
            raise LogChangedError(file.name)
        whole = len(block) if position + len(block) == end else block.rfind(b"\n") + 1
        yield position, block, whole
        position += whole
        if whole < len(block):
            line = block[whole:] + stream.readline(end - position - len(block) + whole)
            yield position, line, len(line)
            position += len(line)


def matching_starts(
    block: bytes, end: int, escapes: bool, probes: list[Probe], reader: Format
) -> Iterator[list[int]]:
    """For each probe, where the lines that it matches start."""
    lines: dict[int, Line] = {}
    for probe in probes:
        verdicts: dict[int, bool] = {}
        for start, stop, is_certain in probe.suspects(block, end, escapes):
            if start not in verdicts:
                verdicts[start] = is_certain or probe.holds(
                    lines.get(start) or lines.setdefault(start, Line(block[start:stop], reader))
                )
        yield [start for start, holds in verdicts.items() if holds]


def _check_unchanged(file: LogFile) -> None:
    now = stamp_of(os.stat(file.path))
    if now != file.stamp and (now[1] != file.stamp[1] or now[0] <= file.size):
        raise LogChangedError(file.name)
