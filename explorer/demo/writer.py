"""Numbering, stamping and committing records, as Flowness's writer and commit gate do."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from explorer.demo import payloads, records
from explorer.demo.payloads import Event
from explorer.demo.records import Actor, Json, Subject
from explorer.demo.segments import MAX_BYTES, MAX_LINES, Segments

START = 1_782_892_800.0  # 2026-07-01T08:00:00Z


class RecordWriter:
    """The same seed and calls give the same bytes.

    `now` is the time of the next record, and moves on by `tick` after each; with `wall_clock` it is the
    real time. To continue a ledger, give its next `seq`.
    """

    def __init__(
        self,
        root: Path,
        *,
        seed: int = 0,
        seq: int | None = None,
        now: float = START,
        tick: float = 0.25,
        wall_clock: bool = False,
        max_lines: int = MAX_LINES,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self.root = Path(root)
        self.segments = Segments(self.root, max_lines, max_bytes)
        if seq is None and (self.segments.number or self.active.stat().st_size):
            raise ValueError(f"{root} already holds a ledger; give its next seq to continue it")
        self.seq, self.now, self.tick, self.wall_clock = seq or 0, now, tick, wall_clock
        # With `seq` in the seed, a continued ledger does not repeat its first ids.
        self.random = random.Random(f"{seed}:{self.seq}")

    @property
    def active(self) -> Path:
        return self.segments.hot(self.segments.number)

    def hex(self, digits: int) -> str:
        return f"{self.random.getrandbits(4 * digits):0{digits}x}"

    def take_place(self) -> tuple[int, str]:
        """Uses up the next sequence number and timestamp."""
        if self.wall_clock:
            self.now = time.time()
        place = self.seq, records.timestamp(self.now)
        self.seq += 1
        self.now += self.tick
        return place

    def record(
        self,
        type: str,
        payload: Json,
        *,
        wrapped: bool = False,
        task: str | None = None,
        actor: Actor | str = records.ORCHESTRATOR,
        session: str | None = None,
        run: str | None = None,
        correlation: str | None = None,
        causation: str | None = None,
        supersedes: str | None = None,
        novelty: str = "Corrects the earlier record.",
        subjects: Sequence[Subject | Json] | None = None,
        category: str | None = None,
        batch: str | None = None,
        position: int = 0,
    ) -> Json:
        """Builds the next record without writing it. `task` goes in `provenance.task_id`."""
        if isinstance(actor, str):
            actor = Actor("system", actor)
        if actor.skill and not session:
            session = f"sess-{self.hex(8)}"
        primary = records.primary_subject(payload, task)
        if wrapped:
            type, payload = "NodeTouched", records.wrap(type, payload, primary)
        usual_category, retention = records.filing(type)
        seq, timestamp = self.take_place()
        record = {
            "event_id": f"evt-{self.hex(32)}",
            "sequence_number": seq,
            "timestamp": timestamp,
            "transaction_id": batch and f"tx-{batch.removeprefix('b-')}",
            "batch_id": batch,
            "batch_position": position if batch else None,
            "record_hash": None,
            "local_intent_id": f"li-{self.hex(12)}",
            "event_type": type,
            "event_category": category or usual_category,
            "payload": payload,
            "provenance": {
                "actor_type": actor.type,
                "actor_id": actor.id,
                "session_id": session,
                "task_id": task,
                "run_id": run,
                "causation_event_id": causation,
                "correlation_id": correlation,
                "daemon_name": actor.id if actor.type == "daemon" else None,
                "skill_id": actor.skill,
                "parent_session_id": None,
                "fork_name": None,
                "writer_id": "m01-writer",
            },
            "base_classification": retention,
            "supersede": {
                "is_supersede": supersedes is not None,
                "superseded_event_id": supersedes,
                "novelty": supersedes and novelty,
                "novelty_type": supersedes and "corrected_error",
            },
            "subjects": [
                subject if isinstance(subject, dict) else records.subject_entry(*subject)
                for subject in subjects or [primary]
            ],
            "schema_version": "1.0.0",
        }
        return records.seal(record)

    line = staticmethod(records.line)

    def write(self, *batch: Json) -> None:
        self.segments.append(b"".join(map(records.line, batch)), len(batch))

    def emit(self, type: str, payload: Json, **options: Any) -> Json:
        """Builds a record, with the options of `record`, and writes it."""
        record = self.record(type, payload, **options)
        self.write(record)
        return record

    def prepare_commit(
        self,
        task: str | None,
        *events: Event,
        reject: str | None = None,
        evidence: Json | None = None,
        actor: Actor | None = None,
        session: str | None = None,
        run: str | None = None,
        **options: Any,
    ) -> list[Json]:
        """Builds an envelope, its batch and the sentinel. `options` are those of `record`, for each event.

        With no task it is a planner's commit. A rejected commit's events are never written.
        """
        actor = actor or (records.EXECUTOR if task else records.PLANNER)
        session = session or f"sess-{self.hex(8)}"
        owner = task or f"session:{session}"
        name, gate_run = self.hex(12), f"gr-{self.hex(12)}"
        batch_id, run_id = f"b-{name}", run or f"run-{name}"
        submitted = payloads.envelope(name, owner, run_id, events, records.timestamp(self.now))
        envelope = self.record(*submitted, actor=actor, session=session, run=run)
        if reject:
            batch = [self.record(*payloads.lock_released(owner, run_id), actor=records.GATE, batch=batch_id)]
            release = batch[0]["event_id"]
            verdict = payloads.rejected(envelope["event_id"], gate_run, release, reject, evidence or {})
        else:
            batch = [
                self.record(
                    *event, actor=actor, session=session, run=run, batch=batch_id, position=at, **options
                )
                for at, event in enumerate(events)
            ]
            verdict = payloads.accepted(envelope["event_id"], gate_run, batch)
        sentinel = self.record(
            *verdict,
            actor=records.GATE,
            subjects=[("concept", "commit_gate")],
            batch=batch_id,
            position=len(batch),
        )
        return [envelope, *batch, sentinel]

    def commit(self, task: str | None, *events: Event, **options: Any) -> list[Json]:
        """Writes what `prepare_commit` builds, in two writes, so the ledger can rotate after the envelope."""
        envelope, *batch = self.prepare_commit(task, *events, **options)
        self.write(envelope)
        self.write(*batch)
        return [envelope, *batch]
