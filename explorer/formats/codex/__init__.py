"""Codex: rollouts of every generation, and the output of `codex exec --json`."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any

from explorer.formats.base import Clue, Context, Format, Head, Record, Skim
from explorer.formats.codex import describe
from explorer.formats.codex.kinds import thread_of, unwrap
from explorer.formats.links import Links
from explorer.formats.record import items, mapping, read_record, sequence, text

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_HOME = re.compile(r"(.*)/(?:archived_)?sessions/", re.DOTALL)
_THREAD_IN_NAME = re.compile(r"rollout-[\dT-]{19}-([\da-f-]{36})(_)?")  # "_": the thread was reverted


class Codex(Format):
    self_contained = True
    clue_types = None
    telling_keys = ("type", "payload", "item", "error")

    @classmethod
    def recognises(cls, head: Head) -> bool:
        return any(map(_is_codex, head.records))

    @classmethod
    def read_context(cls, head: Head) -> Context:
        """The first header describes this thread. A later one may be a copy of its parent's."""
        header = next((fields for _, name, fields in map(unwrap, head.records) if name == "session_meta"), {})
        named = _THREAD_IN_NAME.search(head.stream)
        thread = thread_of(header) or (named[1] if named else text(head.stream))
        role = mapping(header.get("source")).get("subagent")
        spawn = mapping(role).get("thread_spawn")
        origin = mapping(spawn) | {name: value for name, value in header.items() if value}
        parent = text(
            origin.get("parent_thread_id") or origin.get("forked_from_id") or origin.get("session_id")
        )
        nickname = text(origin.get("agent_nickname"))
        job = text(origin.get("agent_path") or origin.get("agent_role") or role)
        return {
            "thread": thread,
            "parent": "" if parent == thread else parent,
            "inherits": parent not in ("", thread) or bool(named and named[2]),
            "nickname": nickname,
            "title": f"{nickname} {job}".strip(),
            "own_from": max(sequence(header.get("subagent_history_start_ordinal")), 0),
        }

    @cached_property
    def skim(self) -> Callable[[bytes], Skim | None]:
        from explorer.formats.codex.skim import skimmer  # a warm query never loads msgspec

        return skimmer(self.context)

    def link(self, facts: Iterable[tuple[int, Any]], links: Links) -> None:
        from explorer.formats.codex.link import Thread

        Thread(self.context, links).take(facts)

    def summary(self, body: Record) -> str:
        return describe.summary(body)

    def clue(self, body: Record, mark: int) -> Clue | None:
        return describe.clue(body, mark)

    @classmethod
    def outside_titles(cls, path: str) -> dict[str, str]:
        home = _HOME.match(path)
        if not home:
            return {}
        index = home[1] + "/session_index.jsonl"
        try:
            status = os.stat(index)
            return _thread_names(index, status.st_size, status.st_mtime_ns)
        except OSError:
            return {}


def _is_codex(record: Record) -> bool:
    kind = record.get("type")
    if kind is None:  # before envelopes: the header, or a marker between items
        return ("instructions" in record and "id" in record and "timestamp" in record) or (
            len(record) == 1 and record.get("record_type") == "state"
        )
    return (
        (kind in _ENVELOPES and "payload" in record)
        or (kind == "thread.started" and "thread_id" in record)
        or (kind == "item.completed" and "item" in record)
        or (kind == "function_call" and "call_id" in record and "arguments" in record)
        or (
            kind == "message"
            and any(mapping(b).get("type") == "input_text" for b in items(record.get("content")))
        )
    )


@lru_cache(maxsize=4)
def _thread_names(index: str, size: int, changed: int) -> dict[str, str]:
    """The index is appended to, so a thread's last entry holds."""
    with open(index, "rb") as lines:
        entries = filter(None, map(read_record, lines))
        return {text(e.get("id")): name for e in entries if (name := text(e.get("thread_name")))}


FORMAT = Codex
