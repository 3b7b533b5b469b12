"""A seeded writer of Flowness ledgers: tasks' usual steps, and the maintenance that moves segments."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from explorer.demo import payloads, records
from explorer.demo.records import Actor, Json
from explorer.demo.writer import RecordWriter


class LedgerWriter(RecordWriter):
    """`root` is the `.towow` folder. Steps that go through the gate return the whole commit."""

    def create_task(
        self, id: str, description: str, parent: str | None = None, gate: bool = False
    ) -> list[Json]:
        return self.commit(None, payloads.task_created(id, description, parent, gate, "plan-1"))

    def publish(self, id: str, description: str = "") -> list[Json]:
        return self.commit(None, payloads.package_published(id, description, self.hex(64)))

    def depend(self, source: str, target: str) -> list[Json]:
        """`source` must finish before `target`."""
        edge = [("task_edge", f"{source}->{target}")]
        return self.commit(None, payloads.edge_added(source, target), subjects=edge)

    def dispatch(self, id: str, reason: str = "ready to run", role: str = "execution") -> Json:
        return self.emit(*payloads.dispatched(id, f"orch-dispatch-{self.hex(8)}", role, reason), wrapped=True)

    def finish(self, id: str, outcome: str = "success") -> list[Json]:
        run = f"run-{self.hex(12)}"
        return self.commit(id, payloads.run_completed(id, run, outcome), run=run)

    def heartbeat(self, daemon: str = "mailbox_materialize", failure: str | None = None) -> Json:
        scanned, milliseconds = self.random.randrange(120), self.random.randrange(8, 900)
        event = payloads.daemon_run(daemon, self.hex(12), scanned, milliseconds, failure)
        return self.emit(*event, wrapped=True, actor=Actor("daemon", daemon))

    def rotate(self) -> int:
        return self.segments.rotate()

    def archive(self, number: int, kind: str = "gz", keep_hot: bool = False) -> Path:
        """Moves a sealed segment to cold storage. `keep_hot` is a crash before the hot file is unlinked."""
        archive = self._copy_to_cold(number, kind, self.segments.read_sealed(number))
        if not keep_hot:
            self.segments.hot(number).unlink()
        return archive

    def discard(self, number: int) -> None:
        self._announce_move(number, self.segments.read_sealed(number), None)
        self.segments.hot(number).unlink()

    def compact(self, number: int, keep: Callable[[Json], bool], kind: str = "gz") -> Path:
        """Archives a whole segment, and leaves hot the records that `keep` picks, with their batches."""
        data = self.segments.read_sealed(number)
        found = _records_in(data)
        pinned = {_batch_or_id(record) for _, record in found if keep(record)}
        kept = [(line, record) for line, record in found if _batch_or_id(record) in pinned]
        ids = [record["event_id"] for _, record in kept]
        archive = self._copy_to_cold(
            number, kind, data, rewritten_hot_segment=True, compacted_retained_event_ids=ids
        )
        self.segments.replace_hot(number, b"".join(line + b"\n" for line, _ in kept))
        return archive

    def _copy_to_cold(self, number: int, kind: str, data: bytes, **details: Any) -> Path:
        staged, archive = self.segments.stage(number, kind, data), self.segments.cold(number, kind)
        self._announce_move(number, data, archive, **details)
        return staged.replace(archive)

    def _announce_move(self, number: int, data: bytes, archive: Path | None, **details: Any) -> None:
        def in_project(path: Path) -> str:
            return f".towow/{path.relative_to(self.root).as_posix()}"

        before, after = in_project(self.segments.hot(number)), in_project(archive) if archive else None
        moved = payloads.segment_moved([record for _, record in _records_in(data)], before, after, **details)
        self.commit(None, moved, actor=records.ARCHIVER, subjects=[("snapshot", f"segment-{number}")])
        self.segments.flush()


def _records_in(data: bytes) -> list[tuple[bytes, Json]]:
    """Each line that Flowness can read, with its record."""
    found = []
    for line in data.split(b"\n"):
        with suppress(orjson.JSONDecodeError):
            record = orjson.loads(line)
            if isinstance(record, dict) and record.keys() >= {"sequence_number", "base_classification"}:
                found.append((line, record))
    return found


def _batch_or_id(record: Json) -> str:
    return str(record["batch_id"] or record["event_id"])
