"""Dividing files into jobs, and doing one. A job can run in a worker process."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from explorer.index.build import PART_BYTES, Draft, Linker, drafts
from explorer.index.dialect import Dialect, Options, detect
from explorer.index.part import Built, PartInfo
from explorer.source.compressed import Unpacker
from explorer.source.files import LogFile
from explorer.source.lines import line_batches, skip_to_line_start
from explorer.source.reading import opened_at

_BATCH_BYTES = 4 << 20
_BATCH_FILES = 64
_NO_END = sys.maxsize


class Piece(NamedTuple):
    """The lines of a file that start in a range of its bytes."""

    file: LogFile
    start: int
    stop: int
    dialect: Dialect | None  # None: a whole file, whose worker finds the dialect
    options: Options


class Skimmed(NamedTuple):
    """A piece's result, or some of it. Parts from a file's start come linked; the rest wait for them."""

    name: str
    dialect: Dialect | None
    settled: bool
    found: list[Built | Draft]
    done: bool  # the file's last result
    fault: str = ""
    vanished: bool = False


def divided(file: LogFile, start: int, dialect: Dialect | None, options: Options) -> list[Piece]:
    if file.archived or dialect is None:
        return [Piece(file, 0, file.size, dialect, options)]
    starts = range(start, max(file.size, start + 1), PART_BYTES)
    return [Piece(file, at, min(at + PART_BYTES, file.size), dialect, options) for at in starts]


def batched(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Jobs large enough to be worth sending."""
    jobs: list[list[Piece]] = []
    size = _BATCH_BYTES
    for piece in pieces:
        if size >= _BATCH_BYTES or len(jobs[-1]) >= _BATCH_FILES:
            jobs.append([])
            size = 0
        jobs[-1].append(piece)
        size += piece.file.plain_size if piece.file.archived else piece.stop - piece.start
    return jobs


def skim_job(pieces: list[Piece]) -> Iterator[list[Skimmed]]:
    results: list[Skimmed] = []
    for piece in pieces:
        try:
            for result in _skim(piece):
                results.append(result)
                if not result.done:
                    yield results
                    results = []
        except OSError as error:
            gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            results.append(
                Skimmed(piece.file.name, None, False, [], True, error.strerror or str(error), gone)
            )
    if results:
        yield results


def _skim(piece: Piece) -> Iterator[Skimmed]:
    file = piece.file
    dialect, settled = (piece.dialect, True) if piece.dialect else detect(file, piece.options)
    linker = None if piece.start else Linker(file.name, dialect, None, b"")
    found: list[Built | Draft] = []
    with opened_at(file, 0) as stream:
        if file.archived:
            start, stop, end = 0, _NO_END, _NO_END
        else:
            start, stop, end = skip_to_line_start(stream, piece.start, piece.stop), piece.stop, file.size
        for draft in drafts(line_batches(stream, start, stop, end), start, dialect.format()):
            if found and not draft.info.unfinished:  # an archive is one piece, however large
                yield Skimmed(file.name, dialect, settled, found, False)
                found = []
            found.append(linker.link(draft) if linker else draft)
        fault = stream.raw.fault if isinstance(stream.raw, Unpacker) else ""
    yield Skimmed(file.name, dialect, settled, found, piece.stop == file.size, fault)


def rebuilt(
    file: LogFile, dialect: Dialect, info: PartInfo, previous: PartInfo | None, carry: bytes
) -> Built | None:
    """One part, made again from the bytes that it covered."""
    try:
        with opened_at(file, info.start) as stream:
            batches = line_batches(stream, info.start, info.end, info.end)
            draft = next(drafts(batches, info.start, dialect.format(), divide=False), None)
    except OSError:
        return None
    return draft and Linker(file.name, dialect, previous, carry).link(draft)
