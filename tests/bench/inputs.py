"""The logs that the benchmarks read. Each is generated once, and kept in the data folder."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from explorer.demo.bulk import write_bulk
from tests.bench import transcripts
from tests.bench.shapes import Shape


class Inputs:
    def __init__(self, data: Path, quick: bool) -> None:
        self.data, self.quick = data, quick
        self.sizes = (4_000, 40_000) if quick else (240_000, 2_400_000)
        self.archived_events, self.archives = (40_000, 3) if quick else (240_000, 31)
        self.transcript_count = 100 if quick else 5_000

    def ledger(self, events: int) -> Path:
        return self._made(f"{events // 1000}k", lambda to: write_bulk(to / ".towow", events)) / ".towow"

    def archived_ledger(self) -> Path:
        events, archives = self.archived_events, self.archives
        name = f"{events // 1000}k-archived"
        return self._made(name, lambda to: write_bulk(to / ".towow", events, archives)) / ".towow"

    def transcript_tree(self) -> Path:
        count = self.transcript_count
        return self._made(f"transcripts-{count}", lambda to: transcripts.write_tree(to, count, 400_000))

    def huge_transcript(self) -> Path:
        size = 60_000_000 if self.quick else 3_000_000_000
        name = f"transcript-{size // 1_000_000}mb"
        return (
            self._made(name, lambda to: transcripts.write_claude(to / "huge.jsonl", 0, size)) / "huge.jsonl"
        )

    def shape_sizes(self, shape: Shape) -> tuple[int, int]:
        """A size, and ten times it."""
        size = max(shape.size // (1_000 if self.quick else 10), shape.smallest)
        return size, size * 10

    def shape(self, shape: Shape, size: int) -> Path:
        return self._made(f"shapes/{shape.name}-{size}", lambda to: shape.write(to, size))

    def _made(self, name: str, write: Callable[[Path], object]) -> Path:
        folder, draft = self.data / name, self.data / f"{name}.draft"
        if not folder.exists():
            print(f"  (writing {name})", file=sys.stderr, flush=True)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            write(draft)
            draft.rename(folder)
        return folder


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
