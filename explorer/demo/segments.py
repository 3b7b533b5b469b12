"""A ledger's files: appending with rotation, and the file steps of archiving."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import zstandard
from isal import igzip

MAX_LINES = 10_000
MAX_BYTES = 10 * 1024 * 1024


class Segments:
    """Segment 0 is the base segment. No file is held open, so a test may change any between writes."""

    def __init__(self, root: Path, max_lines: int, max_bytes: int) -> None:
        self.root, self.max_lines, self.max_bytes = root, max_lines, max_bytes
        for folder in ("events/hot", "events/cold/staging"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        if not self.hot(0).exists():
            self.hot(0).touch()
        self.number = max(self.hot_numbers(), default=0)
        self._lines = self._bytes = 0
        self._pending: list[bytes] = []
        self._buffering = False

    def hot(self, number: int) -> Path:
        return self.root / (f"events/hot/events-{number:06}.jsonl" if number else "events.log")

    def cold(self, number: int, kind: str) -> Path:
        return self.root / f"events/cold/archive-{number:06}.jsonl.{kind}"

    def hot_numbers(self) -> list[int]:
        files = (self.root / "events/hot").glob("events-*.jsonl")
        return sorted(int(path.stem.removeprefix("events-")) for path in files)

    def append(self, data: bytes, lines: int) -> None:
        """One write, which never spans files."""
        if not self._buffering:
            self._measure()
        if self._bytes and (self._lines + lines > self.max_lines or self._bytes >= self.max_bytes):
            self.rotate()
        self._lines += lines
        self._bytes += len(data)
        self._pending.append(data)
        if not self._buffering:
            self.flush()

    @contextmanager
    def buffered(self) -> Iterator[None]:
        """Holds writes back until their segment is sealed or the block ends."""
        self._measure()
        self._buffering = True
        try:
            yield
        finally:
            self._buffering = False
            self.flush()

    def flush(self) -> None:
        if self._pending:
            with self.hot(self.number).open("ab") as file:
                file.write(b"".join(self._pending))
            self._pending.clear()

    def rotate(self) -> int:
        self.flush()
        self.number += 1
        self._lines = self._bytes = 0
        self.hot(self.number).touch()
        return self.number

    def read_sealed(self, number: int) -> bytes:
        if not 0 < number < self.number:
            raise ValueError(f"segment {number} is not a sealed, numbered segment")
        return self.hot(number).read_bytes()

    def stage(self, number: int, kind: str, data: bytes) -> Path:
        if kind not in ("gz", "zst"):
            raise ValueError(f"an archive is gz or zst, not {kind}")
        cold = self.cold(number, kind)
        staged = cold.parent / "staging" / f"{cold.name}.tmp"
        staged.write_bytes(igzip.compress(data, mtime=0) if kind == "gz" else zstandard.compress(data))
        return staged

    def replace_hot(self, number: int, data: bytes) -> None:
        thin = self.hot(number).with_suffix(".jsonl.thin.tmp")
        thin.write_bytes(data)
        thin.replace(self.hot(number))

    def _measure(self) -> None:
        active = self.hot(self.number)
        size = active.stat().st_size if active.exists() else 0
        if size != self._bytes:
            self._bytes = size
            self._lines = sum(1 for line in active.read_bytes().split(b"\n") if line.strip()) if size else 0
