"""One line of the log. What the index knows costs nothing; the rest is read when it is asked for."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import orjson

from explorer.formats.base import BLANK, DAMAGED, LEVELS, NO_SEQ, Format, Record
from explorer.formats.record import json_text, read_record
from explorer.index.indexed import Part, Pinned
from explorer.index.masks import has_row
from explorer.index.span import Place, Span
from explorer.source.lines import LARGEST_RECORD
from explorer.text import encodable, json_line, moment, one_line, size_text

if TYPE_CHECKING:
    from explorer.index.view import View


class Event:
    __slots__ = ("_body", "_line", "_part", "_row", "_sections", "row", "span", "view")

    def __init__(
        self, view: "View", span: Span, row: int, line: bytes | None = None, pinned: Pinned | None = None
    ) -> None:
        self.view, self.span, self.row = view, span, row
        home, self._row = span.twins.get(row, (span, row)) if span.twins else (span, row)
        self._part = home.part
        self._sections: Part | Pinned = pinned if pinned is not None and home is span else home.part
        self._line = line if home is span else None
        self._body: Record | None = None

    def __repr__(self) -> str:
        return f"<Event {self.type} at {self.file}:{self.line}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, int, int]:
        return self.file, self.line, self.digest

    @property
    def digest(self) -> int:
        digest: int = self._sections["hashes"][self._row]
        return digest

    @property
    def place(self) -> Place:
        file = self.span.file
        return file.segment, not file.archived, self.span.info.first_row + self.row

    @property
    def id(self) -> str | None:
        if large := self._large():
            return large[0] or None
        body = self.body
        return (self.format.event_id(body) or None) if body else None

    @property
    def seq(self) -> int | None:
        seq: int = self._sections["seqs"][self._row]
        return None if seq == NO_SEQ else seq

    @property
    def time(self) -> datetime | None:
        """The record's own time, in UTC."""
        seconds = self._sections["times"][self._row]
        return moment(seconds) if seconds > 0 or str(seconds) == "0.0" else None

    @property
    def seconds(self) -> float | None:
        """The epoch time of this record or, if it has none, of the nearest one before it."""
        seconds: float = self._sections["times"][self._row]
        return abs(seconds) if seconds == seconds else None

    @property
    def mark(self) -> int:
        mark: int = self._sections["marks"][self._row]
        return mark

    @property
    def level(self) -> str:
        return LEVELS[self.mark]

    @property
    def type(self) -> str:
        return self._kind[0] or ("damaged" if self.damaged else "unknown")

    @property
    def actor(self) -> str | None:
        return self._kind[1] or None

    @property
    def _kind(self) -> list[str]:
        kind: list[str] = self._sections["kinds"][self._sections["codes"][self._row]]
        return kind

    @property
    def keys(self) -> list[tuple[str, str]]:
        """(table, value) for each of the run, batch, correlation and other keys that the record has."""
        return [key.partition(":")[::2] for key in self._sections["keys"][self._row]]

    @property
    def tasks(self) -> list[str]:
        return self.view.ownership.tasks_of(self.span, self.row)

    @property
    def file(self) -> str:
        return self._part.file.name

    @property
    def line(self) -> int:
        return self._part.info.first_row + self._row + 1

    @property
    def size(self) -> int:
        """In bytes, without the newline."""
        offsets = self._sections["offsets"]
        size: int = offsets[self._row + 1] - offsets[self._row]
        return size if self._part.info.unfinished else size - 1

    @property
    def archived(self) -> bool:
        return self._part.file.archived

    @property
    def damaged(self) -> bool:
        return self.mark in (DAMAGED, BLANK)

    @property
    def uncommitted(self) -> bool:
        return bool(self.span.held) and has_row(self.span.held, self.row)

    @property
    def format(self) -> Format:
        return self._part.format

    @property
    def raw(self) -> bytes:
        """The line as it was written, without the newline."""
        return (self._line or self.view.bodies.line(self._part, self._row)).removesuffix(b"\n")

    @property
    def body(self) -> Record | None:
        """The decoded record, shared with other readers, or None for a damaged line."""
        if self._body is not None or self.mark >= DAMAGED:
            return self._body
        if self._line is None:
            return self.view.bodies.body(self._part, self._row, lambda: self.raw)
        self.view.bodies.decoded += 1
        self._body = read_record(self._line)  # read in bulk, which would only flush the cache
        return self._body

    @property
    def summary(self) -> str:
        if large := self._large():
            return large[1]
        if self._row in self._part.info.oversize:
            return f"skipped: {size_text(self.size)} is over the limit of {LARGEST_RECORD >> 20} MiB"
        body = self.body
        return one_line(
            self.raw[:2000].decode(errors="replace") if body is None else self.format.summary(body)
        )

    def _large(self) -> list[str] | None:
        large = self._sections["large"]
        return next((rest for row, *rest in large if row == self._row), None) if large else None

    def as_json(self) -> dict[str, Any]:
        """For `text.json_line`."""
        return {
            "id": self.id,
            "seq": self.seq,
            "time": self.time,
            "type": self.type,
            "tasks": self.tasks,
            "actor": self.actor,
            "level": self.level,
            "summary": self.summary,
            "file": encodable(self.file),
            "line": self.line,
            "size": self.size,
            "archived": self.archived,
        }

    def as_json_with_body(self) -> bytes:
        """The body goes in as it was written, so that no number changes."""
        body = b"null" if self.damaged else json_text(self.raw).strip()
        return json_line(self.as_json() | {"body": orjson.Fragment(body)})
