"""Claude Code's transcripts: a file for each session, and for each subagent."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from explorer.formats.base import Clue, Context, Format, Head, Record, Skim
from explorer.formats.claude_code import describe
from explorer.formats.claude_code.kinds import BOOKKEEPING, subagent
from explorer.formats.links import Links
from explorer.formats.record import read_record, text

_SIDECAR_BYTES = 1 << 16


class ClaudeCode(Format):
    self_contained = True
    clue_types = None
    telling_keys = ("type", "subtype", "message", "content", "error", "attachment", "toolUseResult")

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(
            ("sessionId" in r and "uuid" in r and "parentUuid" in r)
            # A file can start with any number of these, or hold nothing else.
            or (text(r.get("type")) in BOOKKEEPING and ("leafUuid" in r or "snapshot" in r))
            for r in head.records
        ) or (
            bool(head.records)
            and all("sessionId" in r and text(r.get("type")) in BOOKKEEPING for r in head.records)
        )

    @classmethod
    def read_context(cls, head: Head) -> Context:
        """Whose the first lines are, if they do not say, and what the subagent's sidecar adds."""
        named = [r for r in head.records if text(r.get("sessionId"))]
        first = next((r for r in named if "isSidechain" in r), named[0] if named else {})
        session = text(first.get("sessionId")) or text(os.path.basename(head.stream).removesuffix(".jsonl"))
        agent = subagent(first) or ""
        title = text(_sidecar(head.path).get("description")) if agent else ""
        return {"session": session, "agent": agent, "title": title}

    @cached_property
    def skim(self) -> Callable[[bytes], Skim | None]:
        from explorer.formats.claude_code.skim import skim  # a warm query never loads msgspec

        return skim

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        from explorer.formats.claude_code.link import link

        link(self.context, facts, links)

    def event_id(self, body: Record) -> str:
        return text(body.get("uuid"))

    def summary(self, body: Record) -> str:
        return describe.summary(body)

    def clue(self, body: Record, mark: int) -> Clue | None:
        return describe.clue(body, mark)


def _sidecar(path: str) -> Record:
    try:
        with open(path.rpartition(".jsonl")[0] + ".meta.json", "rb") as stream:
            return read_record(stream.read(_SIDECAR_BYTES)) or {}
    except OSError:
        return {}


FORMAT = ClaudeCode
