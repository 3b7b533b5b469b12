"""Giving each line to its session or subagent, and counting each reply's tokens once."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from xxhash import xxh32_hexdigest as short

from explorer.formats.base import Context
from explorer.formats.claude_code.kinds import AFTER_TURN
from explorer.formats.links import PARENT, TOKENS, Links, task
from explorer.formats.transcript.progress import ENDED, GENERATED, MAKESHIFT, SUMMARISED, Progress, remember

_UNIQUE_LENGTH = 12  # version 2.0's agent ids are shorter, and can recur in other sessions
_MOST_REPLIES = 128
_MOST_SUMMARIES = 64
_MOST_LEAVES = 128


def link(context: Context, facts: Iterable[tuple[int, Any]], links: Links) -> None:
    carry, progress = links.carry, Progress(links)
    counted: dict[str, int] = carry.setdefault("counted", {})
    summaries: dict[str, str] = carry.setdefault("summaries", {})  # waiting for the line that they are about
    uuids: deque[str] = deque(maxlen=_MOST_LEAVES)
    noted = None  # the speaker's latest status, which most lines repeat
    session, agent, task_id = carry.get("speaker", (context["session"], context["agent"], ""))
    owners = (task(task_id),)

    for row, (its_session, its_agent, uuid, status, tokens, title) in facts:
        if its_session != session or its_agent != agent or not task_id:
            its_session = its_session or session
            if its_agent is None:
                its_agent = agent if its_session == session else ""
            if its_session != session or its_agent != agent or not task_id:
                session, agent, noted = its_session, its_agent, None
                task_id = (
                    agent if len(agent) >= _UNIQUE_LENGTH else f"{session}/{agent}" if agent else session
                )
                owners = (task(task_id),)
                if agent:
                    links.note(row, PARENT, session, task_id)
                    if agent == context["agent"]:
                        progress.title(row, task_id, GENERATED, context["title"])
        links.own(row, owners)

        if status and status != noted and not (status[1] in AFTER_TURN and progress.state(task_id) in ENDED):
            progress.status(row, task_id, noted := status)
        if tokens:
            reply, count = tokens
            reply = reply and short(reply.encode())
            before = counted.get(reply)
            if before is None or count > before:
                links.note(row, TOKENS, count - (before or 0), task_id)
                if reply:
                    remember(counted, reply, count, _MOST_REPLIES)
        if title:
            rank, words, leaf = title
            if rank != SUMMARISED or short(leaf.encode()) in _leaves(carry, uuids):
                progress.title(row, task_id, rank, words)
            else:
                remember(summaries, leaf, words, _MOST_SUMMARIES)
                progress.title(row, task_id, MAKESHIFT, words)  # a file may hold nothing else
        if uuid:
            uuids.append(uuid)
            if summaries and uuid in summaries:
                progress.title(row, task_id, SUMMARISED, summaries.pop(uuid))

    carry["speaker"], carry["leaves"] = [session, agent, task_id], _leaves(carry, uuids)


def _leaves(carry: dict[str, Any], uuids: Iterable[str]) -> list[str]:
    """The latest lines that a summary may be about. Ids are hashed to keep the carry small."""
    return [*carry.get("leaves", ()), *map(short, map(str.encode, uuids))][-_MOST_LEAVES:]
