"""Telling a file that only grew from one that was cut, rewritten or replaced."""

import os
import time
from itertools import pairwise

from explorer.errors import LogChangedError
from explorer.index.digests import digest_of, line_digest
from explorer.index.indexed import IndexedFile, Part
from explorer.source.files import LogFile

# How many of the last indexed bytes are compared line by line, besides the file's first and last bytes.
# The deep check is made at a process's first look at a file that grew, and then once a second.
_DEEP = 16 << 20
_SHALLOW = 256 << 10


def is_current(known: IndexedFile, file: LogFile) -> bool:
    """Whether the stamp vouches for the bytes. It cannot if they changed in the clock tick of our look."""
    changed = file.stamp[3]
    tick = 20_000_000 if changed % 10_000_000 else 2_000_000_000
    return known.file.stamp == file.stamp and abs(known.looked - changed) > tick


def what_happened(known: IndexedFile, file: LogFile, is_first_look: bool) -> str:
    """Empty if the indexed bytes are still there."""
    before, now = known.file.stamp, file.stamp
    if now[1] != before[1]:
        return "replaced"
    if now[0] < before[0]:
        return "cut short"
    if now[0] == before[0] and now != before:
        depth = now[0]  # it may only have been touched: an append sets the time before the size
    else:
        depth = _DEEP if is_first_look or known.looked // 10**9 != time.time_ns() // 10**9 else _SHALLOW
    try:
        return "" if _still_there(known, depth) else "rewritten"
    except (OSError, LogChangedError):
        return "replaced"


def _still_there(known: IndexedFile, depth: int) -> bool:
    if not (parts := known.parts):
        return True
    with open(known.file.path, "rb", buffering=0) as stream:
        descriptor = stream.fileno()
        for info in {0: parts[0].info, 1: parts[-1].info, 2: parts[-2:][0].info}.values():
            head, head_digest, tail, tail_digest = info.edges
            if digest_of(os.pread(descriptor, head, info.start)) != head_digest:
                return False
            if digest_of(os.pread(descriptor, tail, info.end - tail)) != tail_digest:
                return False
        since = parts[-1].info.end - depth
        return all(_lines_match(descriptor, part) for part in parts if part.info.start >= since)


def _lines_match(descriptor: int, part: Part) -> bool:
    if part.info.oversize:  # only its first bytes were hashed
        return True
    start = part.info.start
    data = os.pread(descriptor, part.info.end - start, start)
    if part.info.unfinished:
        return bool(line_digest(data) == part["hashes"][0])
    whole = memoryview(data)
    lines = (whole[first - start : end - start] for first, end in pairwise(part["offsets"]))
    return bool(list(map(digest_of, lines)) == part["hashes"].tolist())
