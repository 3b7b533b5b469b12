"""The Flowness event ledger."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from explorer.formats.base import Clue, Format, Head, Record, Skim
from explorer.formats.flowness import clues, describe
from explorer.formats.links import Links
from explorer.formats.record import mapping, text


class Flowness(Format):
    clue_types = clues.TYPES
    telling_keys = ("event_type", "payload")

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any("event_id" in r and "sequence_number" in r and "event_type" in r for r in head.records)

    @cached_property
    def skim(self) -> Callable[[bytes], Skim | None]:
        from explorer.formats.flowness.skim import skim  # a warm query never loads msgspec

        return skim

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        from explorer.formats.flowness.attribution import link

        link(facts, links)

    def event_id(self, body: Record) -> str:
        return text(body.get("event_id"))

    def summary(self, body: Record) -> str:
        return describe.summary(body)

    def unwrapped(self, body: Record) -> Record | None:
        kind, payload = describe.logical(body)
        return None if payload is body.get("payload") else {**body, "event_type": kind, "payload": payload}

    def as_written(self, path: tuple[str | int, ...]) -> tuple[str | int, ...]:
        return ("payload", "stub_original_payload", *path[1:]) if path[:1] == ("payload",) else path

    def cause(self, body: Record) -> str:
        fields = describe.business_fields(describe.logical(body)[1])
        names = ("envelope_event_id", "trigger_event_id", "related_patch_event_id", "escalation_event_id")
        stated = mapping(body.get("provenance")).get("causation_event_id")
        return next(filter(None, map(text, (stated, *map(fields.get, names)))), "")

    def clue(self, body: Record, mark: int) -> Clue | None:
        return clues.clue(body, mark, self.cause(body))

    def seal_holds(self, body: Record) -> bool:
        from explorer.formats.flowness.seal import seal_holds

        return seal_holds(body)


FORMAT = Flowness
