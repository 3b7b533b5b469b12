"""Flowness's Open Alpha demo: one run of producers and judges, in a file of its own."""

from collections.abc import Iterable
from typing import Any

from explorer.formats.base import ERROR, INFO, WARNING, Clue, Context, Format, Head, Record, Skim
from explorer.formats.links import STATUS, TITLE, Links, task
from explorer.formats.phrases import clip, pairs
from explorer.formats.record import epoch_seconds, mapping, read_record, sequence, text


class OpenAlpha(Format):
    self_contained = True
    clue_types = frozenset(("candidate_sealed", "jury_decided", "run_completed"))
    telling_keys = ("event_type", "actor", "payload")

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(
            "event_hash" in r and "event_type" in r and "sequence" in r and "at" in r for r in head.records
        )

    @classmethod
    def read_context(cls, head: Head) -> Context:
        return {"stream": text(head.stream)}

    def skim(self, line: bytes) -> Skim | None:
        record = read_record(line)
        if record is None:
            return None
        kind, payload = text(record.get("event_type")), mapping(record.get("payload"))
        turn = text(payload.get("round"))
        return (
            self.event_id(record),
            sequence(record.get("sequence")),
            epoch_seconds(record.get("at")),
            _mark(kind, payload),
            (kind or "unknown", text(record.get("actor")), ""),
            (f"run:round-{turn}",) if turn else (),
            (kind, _status(kind, payload)),
        )

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        owners = (task(self.context["stream"]),)
        for row, (kind, status) in facts:
            links.own(row, owners)
            if kind == "run_started":
                links.note(row, TITLE, [0, "Open Alpha run", False])
            if status:
                links.note(row, STATUS, status)

    def event_id(self, body: Record) -> str:
        return text(body.get("event_hash"))

    def summary(self, body: Record) -> str:
        payload = mapping(body.get("payload")) or body
        first = {key: payload[key] for key in ("verdict", "decision", "state", "round") if key in payload}
        # A reference to a file is told well enough by its path.
        rest = {key: mapping(value).get("path", value) for key, value in payload.items()}
        return f"{text(body.get('actor'))}  {pairs(first | rest)}".strip()

    def clue(self, body: Record, mark: int) -> Clue | None:
        kind, words = body.get("event_type"), clip(self.summary(body))
        if kind == "candidate_sealed":
            return Clue(words, opens=True)
        decision = text(mapping(body.get("payload")).get("decision")) if kind == "jury_decided" else ""
        return Clue(
            words,
            ends=decision,
            failure=mark == ERROR,
            suspect=mark == WARNING,
            topic="*" if decision == "accepted" else "",
            success=decision == "accepted",
        )

    def seal_holds(self, body: Record) -> bool:
        from explorer.formats.hash_chain import seal_holds

        return seal_holds(body, "event_hash")


def _mark(kind: str, payload: Record) -> int:
    """A judge's objection is the cause; the failure, counted once, is the jury's block."""
    if kind == "judge_completed":
        return INFO if payload.get("verdict") == "pass" else WARNING
    blocked = kind == "jury_decided" and payload.get("decision") != "accepted"
    return ERROR if blocked or kind.endswith("_failed") else INFO


def _status(kind: str, payload: Record) -> list[str | None] | None:
    if kind == "run_completed":
        state = text(payload.get("state"))
        return ["completed" if state.startswith("accepted") else "closed", state or None]
    if kind == "run_failed":
        return ["failed", kind]
    if kind == "jury_decided" and _mark(kind, payload) == ERROR:
        return ["blocked", text(payload.get("decision")) or None]
    return (
        ["running", None]
        if kind in ("run_started", "targeted_rework_completed", "candidate_sealed")
        else None
    )


FORMAT = OpenAlpha
