"""Where a ledger keeps its segments."""

import os
import re
from collections.abc import Iterator

FOLDER = ".towow"
BASE = "events.log"
_SEGMENT = re.compile(r"(?:events|archive)-(\d{6,})\.jsonl(\.gz|\.zst)?")
# A backup keeps `hot/` with no `events/` above it.
_SEGMENT_FOLDERS = ("events/cold", "events/hot", "hot")


def ledger_in(folder: str) -> str | None:
    """`folder` if it is a ledger, or the ledger of the project that it is."""
    if os.path.isdir(inner := os.path.join(folder, FOLDER)):
        return inner
    if os.path.basename(folder) == FOLDER or any(number for number, _ in segments(folder)):
        return folder
    return None


def segments(ledger: str) -> Iterator[tuple[int, str]]:
    """(number, name below the ledger) of each file that may be a segment. The base segment is number 0."""
    yield 0, BASE
    # Hot first: a segment that is archived between the two listings is then seen at least once.
    for folder in reversed(_SEGMENT_FOLDERS):
        try:
            names = os.listdir(f"{ledger}/{folder}")
        except (FileNotFoundError, NotADirectoryError):
            continue
        for name in names:
            if match := _SEGMENT.fullmatch(name):
                yield int(match[1]), f"{folder}/{name}"


def hot_name(name: str) -> str:
    return name.replace("events/cold/archive-", "events/hot/events-")
