"""Where the values of a JSON text lie, found without decoding them, so that each can be read as written.

Decoders hold the GIL for a whole text. The scans here are generators that yield after each bounded step.
"""

import json
import re
from collections.abc import Generator, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from explorer.formats.record import json_text

WINDOW = 16_384  # the most bytes that one step looks at
RUN = 64  # members in a block
UNKNOWN = -1

# Atomic groups, since possessive repeats of a group match wrongly before Python 3.11.5.
_STRING = rb'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"'
_BARE = rb'[^\s"\[\]{},:]++'
_BARE_VALUE = re.compile(_BARE)
_SCALARS = re.compile(_STRING + b"|" + _BARE)
_SPACE = re.compile(rb"\s*+")
_LOW_SURROGATE = re.compile(rb"\\u[dD][c-fC-F]..")
_BACKSLASHES = b"\\" * 4096
_decode = json.JSONDecoder(strict=False).decode


class Member(NamedTuple):
    """Byte positions, quotes included. Array items have an empty key; `end` is UNKNOWN for big containers."""

    key: int
    key_end: int
    start: int
    end: int


@cache
def _member_pattern(keyed: bool, run: bool) -> re.Pattern[bytes]:
    """Matches a member that is small and shallow enough to pass over at once, or RUN of them."""
    value = _STRING
    for _ in range(6):
        value = rb'%b|[\[{](?>(?:[^"\[\]{}]++|%b)*)[\]}]' % (_STRING, value)
    value += b"|" + _BARE
    if run:
        key = _STRING + rb"\s*+:\s*+" if keyed else b""
        return re.compile(rb"(?>\s*+%b(?:%b)\s*+,){%d}" % (key, value, RUN))
    key = rb"(%b)\s*+:\s*+" % _STRING if keyed else b"()"
    return re.compile(rb"\s*+%b(%b)\s*+(?=[,\]}])" % (key, value))


class Container:
    """An object or array. A block of small members is kept as one position, and read again when needed."""

    def __init__(self, raw: bytes, start: int) -> None:
        self.raw = raw
        self.end = UNKNOWN
        self.count = 0
        self.keyed = raw[start : start + 1] == b"{"
        self.blocks: list[list[Member] | int] = []
        self._last_read: tuple[int, list[Member]] = (UNKNOWN, [])

    def add(self, member: Member) -> None:
        if self.count % RUN and isinstance(block := self.blocks[-1], list):
            block.append(member)
        else:
            self.blocks.append([member])
        self.count += 1

    def member(self, index: int) -> Member:
        block = self.blocks[index // RUN]
        if isinstance(block, list):
            return block[index % RUN]
        if self._last_read[0] != block:
            found = _member_pattern(self.keyed, False).finditer(self.raw, block)
            members = [Member(*one.span(1), *one.span(2)) for _, one in zip(range(RUN), found, strict=False)]
            self._last_read = block, members
        return self._last_read[1][index % RUN]

    def block_start(self, number: int) -> int:
        """Where a block's members start. Past the last block, the container's end."""
        if number >= len(self.blocks):
            return self.end
        block = self.blocks[number]
        return block[0].key if isinstance(block, list) else block


class Outline:
    """The containers of one JSON text. One scan finds all the big ones; small ones are read on demand."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self._containers: dict[int, Container] = {}

    def container(self, start: int) -> Container:
        """The container that opens at `start`: as far as a running scan has come, or else whole."""
        if start not in self._containers:
            for _ in self.scan(start):
                pass
        return self._containers[start]

    def end(self, member: Member) -> int:
        return self.container(member.start).end if member.end == UNKNOWN else member.end

    def scan(self, start: int) -> Iterator[None]:
        """Read the container that opens at `start`. Raises ValueError where its structure is broken."""
        raw = self.raw
        stack = [self._open(start)]
        at = start + 1
        while stack:
            yield
            box = stack[-1]
            full = box.count and not box.count % RUN
            if full and (found := _member_pattern(box.keyed, True).match(raw, at, at + WINDOW)):
                box.blocks.append(at)
                box.count += RUN
                at = found.end()
                continue
            if found := _member_pattern(box.keyed, False).match(raw, at, at + WINDOW):
                box.add(Member(*found.span(1), *found.span(2)))
                at = found.end()
            elif box.count or not raw.startswith((b"]", b"}"), skip_space(raw, at)):
                member = yield from _big_member(raw, skip_space(raw, at), box.keyed)
                box.add(member)
                if member.end == UNKNOWN:
                    stack.append(self._open(member.start))
                    at = member.start + 1
                    continue
                at = member.end
            while stack:
                at = skip_space(raw, at) + 1
                mark = raw[at - 1 : at]
                if mark == b",":
                    break
                if mark != (b"}" if stack[-1].keyed else b"]"):
                    raise ValueError(f"no JSON at byte {at - 1}")
                stack.pop().end = at
                yield

    def _open(self, start: int) -> Container:
        box = self._containers[start] = Container(self.raw, start)
        return box


def _big_member(raw: bytes, at: int, keyed: bool) -> Generator[None, None, Member]:
    key = key_end = at
    if keyed:
        key_end = yield from _string_end(raw, key)
        at = skip_space(raw, key_end)
        if not raw.startswith(b":", at):
            raise ValueError(f"no colon at byte {at}")
        at = skip_space(raw, at + 1)
    if opens_container(raw, at):
        return Member(key, key_end, at, UNKNOWN)
    bare = _BARE_VALUE.match(raw, at)
    return Member(key, key_end, at, bare.end() if bare else (yield from _string_end(raw, at)))


def _string_end(raw: bytes, start: int) -> Generator[None, None, int]:
    at = start + 1
    while raw.startswith(b'"', start) and (chunk := raw[at : at + WINDOW]):
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        if (quote := chunk.find(b'"')) >= 0:
            return at + quote + 1
        at += len(chunk) + chunk.endswith(b"\\")
        yield
    raise ValueError(f"no whole string at byte {start}")


def skip_space(raw: bytes, at: int) -> int:
    space = _SPACE.match(raw, at)
    return max(at, space.end()) if space else at


def opens_container(raw: bytes, at: int) -> bool:
    return raw.startswith((b"{", b"["), at)


def json_start(line: bytes) -> int:
    """Where a line's JSON starts. Only its head is copied."""
    head = line[:1024]
    return skip_space(line, len(head) - len(json_text(head)))


def unescape(content: bytes) -> str:
    """The text that stands between a string's quotes, or a part of it that ends at a `safe_cut`."""
    text = content.decode("utf-8", "replace")
    try:
        return str(_decode(f'"{text}"')) if "\\" in text else text
    except ValueError:
        return text


def scalar_texts(part: bytes) -> Iterator[str]:
    """The text of each distinct key and scalar in some whole members."""
    return (unescape(token[1:-1] if token[0] == 0x22 else token) for token in set(_SCALARS.findall(part)))


def safe_cut(raw: bytes, at: int, escaped: bool) -> int:
    """The first position from `at` that splits no character, nor (in a string) an escape or its pair."""
    limit = min(at + 3, len(raw))
    while at < limit and raw[at] & 0xC0 == 0x80:
        at += 1
    if not escaped:
        return at
    slash = raw.rfind(b"\\", max(0, at - 5), at)
    if slash >= 0 and _starts_escape(raw, slash):
        at = max(at, slash + (6 if raw.startswith(b"u", slash + 1) else 2))
    return at + 6 if _LOW_SURROGATE.match(raw, at) else at


def _starts_escape(raw: bytes, slash: int) -> bool:
    while raw.endswith(_BACKSLASHES, 0, slash):
        slash -= len(_BACKSLASHES)
    before = raw[max(0, slash - len(_BACKSLASHES)) : slash]
    return (len(before) - len(before.rstrip(b"\\"))) % 2 == 0


def key_text(raw: bytes, member: Member) -> str:
    return unescape(raw[member.key + 1 : member.key_end - 1])


def value_at(raw: bytes, path: Sequence[str | int]) -> bytes | None:
    """The JSON at `path` in a record's line, exactly as written, or None if there is none."""
    outline = Outline(raw)
    member = Member(0, 0, json_start(raw), UNKNOWN)
    if not opens_container(raw, member.start):
        return None
    try:
        for step in path:
            if not opens_container(raw, member.start):
                return None
            found = _find(outline.container(member.start), step)
            if found is None:
                return None
            member = found
        return raw[member.start : outline.end(member)]
    except ValueError:
        return None


def _find(box: Container, step: str | int) -> Member | None:
    if isinstance(step, int):
        return box.member(step % box.count) if not box.keyed and -box.count <= step < box.count else None
    # Of two equal keys the last counts, as it does for every decoder.
    members = map(box.member, reversed(range(box.count if box.keyed else 0)))
    return next((member for member in members if key_text(box.raw, member) == step), None)


def value_text(value: bytes) -> str:
    """A string's decoded text; for any other value, its JSON as written."""
    return unescape(value[1:-1]) if value.startswith(b'"') else value.decode("utf-8", "replace")
