"""Flowness's ledger-core demo: proposals, their records, and the decisions that let those count."""

from collections.abc import Iterable
from typing import Any

from explorer.formats.base import ERROR, INFO, Clue, Context, Format, Head, Record, Skim
from explorer.formats.links import STATUS, TITLE, Links, task
from explorer.formats.phrases import clip, pairs
from explorer.formats.record import epoch_seconds, mapping, read_record, sequence, text
from explorer.text import one_line


class LedgerCore(Format):
    self_contained = True
    clue_types = frozenset(("proposal", "decision"))
    telling_keys = ("kind", "outcome", "proposal_id", "payload")

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(text(r.get("format")).startswith("flowness-ledger-core/") for r in head.records)

    @classmethod
    def read_context(cls, head: Head) -> Context:
        return {"stream": text(head.stream)}

    def skim(self, line: bytes) -> Skim | None:
        record = read_record(line)
        if record is None:
            return None
        kind, proposal, outcome = (text(record.get(name)) for name in ("kind", "proposal_id", "outcome"))
        purpose = mapping(mapping(record.get("payload")).get("metadata")).get("purpose")
        return (
            self.event_id(record),
            sequence(record.get("sequence")),
            epoch_seconds(record.get("occurred_at")),
            ERROR if kind == "decision" and outcome == "rejected" else INFO,
            (kind or "unknown", "", ""),
            ("batch:" + proposal,) if proposal else (),
            (kind, proposal, outcome, one_line(text(purpose))),
        )

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        for row, (kind, proposal, outcome, purpose) in facts:
            links.own(row, (task(proposal or self.context["stream"]),))
            if kind == "proposed_record":
                links.hold(proposal, row)
            elif kind == "proposal":
                links.note(row, STATUS, ["created", None])
                if purpose:
                    links.note(row, TITLE, [0, purpose, False])
            elif kind == "decision":
                status = {"accepted": "completed", "rejected": "failed"}.get(outcome, "unknown")
                links.note(row, STATUS, [status, outcome or None])
                if outcome == "accepted":
                    links.release(proposal)

    def event_id(self, body: Record) -> str:
        return text(body.get("record_id"))

    def summary(self, body: Record) -> str:
        payload = dict(mapping(body.get("payload")) if "payload" in body else body)
        if type(payload.get("metadata")) is dict:
            payload = payload.pop("metadata") | payload
        return f"{text(body.get('outcome'))}  {pairs(payload)}".strip()

    def clue(self, body: Record, mark: int) -> Clue | None:
        words, proposal = clip(self.summary(body)), text(body.get("proposal_id"))
        if body.get("kind") == "proposal":
            return Clue(words, opens=True, name=proposal)
        return Clue(words, ends=text(body.get("outcome")), failure=mark == ERROR, refers=(proposal,))

    def seal_holds(self, body: Record) -> bool:
        from explorer.formats.hash_chain import seal_holds

        return seal_holds(body, "record_hash")


FORMAT = LedgerCore
