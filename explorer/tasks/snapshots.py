"""Saved folds. Each is one file: a checksum, a header with its position, then lines of task states."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import orjson
from xxhash import xxh3_64, xxh3_64_hexdigest

from explorer import __version__
from explorer.index.view import View
from explorer.source.cache import CacheFolder
from explorer.tasks import state
from explorer.tasks.fold import Fold, Limit, misfit

SCHEMA_VERSION = 1
GENERATIONS = 3
# docs/performance.md gives the measurement behind these.
EVERY_EVENTS = 10_000
EVERY_BYTES = 64 << 20
_STATES_A_LINE = 2000  # a line is decoded in one step, during which no other thread runs


class SnapshotInfo(NamedTuple):
    name: str
    events: int
    bytes: int
    files: int
    last_file: str
    last_line: int
    size: int
    build_ms: float


class UnusableError(Exception):
    """A snapshot that cannot be restored, with the reason."""


def family_of(view: View) -> str:
    """Archives lie before hot events, so a fold with them and one without never continue each other."""
    return "all" if len(view.unscanned) < len(view.archives) else "hot"


def _versions() -> list[Any]:
    return [SCHEMA_VERSION, f"{state.PROJECTION_VERSION} ({__version__})"]


class Snapshots:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder

    def names(self, family: str = "") -> list[str]:
        """Newest first."""
        return sorted(
            (name for name in self._folder.names() if name.startswith(f"snapshot-{family}")), reverse=True
        )

    def remove(self, name: str) -> None:
        self._folder.remove(name)

    def restore(self, name: str, view: View, limit: Limit | None = None) -> tuple[Fold, SnapshotInfo]:
        try:
            with open(f"{self._folder.path}/{name}", "rb") as stream:
                checksum, rest = stream.readline(64), stream.read()
        except OSError as error:
            raise UnusableError(error.strerror) from None
        if checksum.strip() != xxh3_64_hexdigest(rest).encode():
            raise UnusableError("its checksum does not match")
        lines = rest.splitlines()
        header = orjson.loads(lines[0])
        for kind, wanted in zip(("schema", "projection"), _versions(), strict=True):
            if header.get(kind) != wanted:
                raise UnusableError(f"its {kind} version is {header.get(kind)}, not {wanted}")
        if reason := misfit(header["position"], view, limit):
            raise UnusableError(reason)
        fold = Fold()
        fold.position, fold.last_need = header["position"], header["last_need"]
        fold.events, fold.bytes = header["events"], header["bytes"]
        for line in lines[1:]:
            fold.states.update(orjson.loads(line))
        return fold, _info(name, header, len(checksum) + len(rest))

    def take(self, fold: Fold, view: View) -> SnapshotInfo | None:
        """None if it could not be written, which costs only time."""
        started = time.perf_counter()
        lines = list(_state_lines(fold))
        last = next(shown for shown in reversed(view.files) if shown.rows)
        header = dict(zip(("schema", "projection"), _versions(), strict=True)) | {
            "events": fold.events,
            "bytes": fold.bytes,
            "last": [ascii(last.indexed.file.name)[1:-1], last.rows],
            "build_ms": round((time.perf_counter() - started) * 1000, 1),
            "last_need": fold.last_need,
            "position": fold.position,
        }
        lines.insert(0, orjson.dumps(header) + b"\n")
        checksum = xxh3_64()
        for line in lines:
            checksum.update(line)
        lines.insert(0, checksum.hexdigest().encode() + b"\n")
        family = family_of(view)
        name = f"snapshot-{family}-{time.time_ns():020}"
        try:
            self._folder.create()
            self._folder.publish(name, lines)
        except OSError:
            return None
        for old in self.names(family)[GENERATIONS:]:
            self.remove(old)
        return _info(name, header, sum(map(len, lines)))


def _state_lines(fold: Fold) -> Iterator[bytes]:
    states = iter(fold.states.items())
    while some := dict(islice(states, _STATES_A_LINE)):
        yield orjson.dumps(some, option=orjson.OPT_APPEND_NEWLINE)


def _info(name: str, header: dict[str, Any], size: int) -> SnapshotInfo:
    last_file, last_line = header["last"]
    files = len(header["position"])
    return SnapshotInfo(
        name, header["events"], header["bytes"], files, last_file, last_line, size, header["build_ms"]
    )
