"""An indexed file and its parts, whose sections load on demand and are made again if they are lost."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from explorer.errors import LogChangedError
from explorer.formats.base import Format
from explorer.index.dialect import Dialect
from explorer.index.part import SECTIONS, PartInfo, decode, section_key
from explorer.index.store import Store
from explorer.lru import Lru
from explorer.source.files import LogFile

_KEYS_A_QUERY = 500


class Shelf:
    """Where the parts of one store get their sections."""

    def __init__(self, store: Store, decoded: Lru) -> None:
        self.store = store
        self.decoded = decoded
        self.lines_parsed = 0


class Part:
    __slots__ = ("_format", "dialect", "file", "info", "kept", "previous", "shelf")

    def __init__(
        self,
        info: PartInfo,
        shelf: Shelf,
        file: LogFile,
        dialect: Dialect,
        previous: "Part | None",
        kept: dict[str, bytes] | None = None,
    ) -> None:
        self.info, self.shelf, self.file, self.dialect, self.previous = info, shelf, file, dialect, previous
        self.kept = kept  # the sections themselves, while the store may lack them
        self._format: Format | None = None

    @property
    def format(self) -> Format:
        if self._format is None:
            self._format = self.dialect.format()
        return self._format

    def __getitem__(self, name: str) -> Any:
        key = self.info.id, name
        value = self.shelf.decoded.get(key)
        if value is None:
            value, weight = decode(name, self.encoded(name))
            self.shelf.decoded.put(key, value, weight + 200)
        return value

    def encoded(self, name: str) -> bytes:
        data = self._stored(name)
        return self.heal()[name] if data is None else data

    def rows_holding(self, column: str, value: int) -> list[int]:
        """The rows at which a column of hashes has this value."""
        data, wanted = self[column].obj, value.to_bytes(8, sys.byteorder)
        rows, at = [], -1
        while (at := data.find(wanted, at + 1, -1)) >= 0:
            if not at % 8:
                rows.append(at // 8)
        return rows

    def detach(self) -> None:
        """Take the sections out of the store, which is about to drop them, for views still in use."""
        if self.kept is None:
            keys = {section_key(self.info.id, name): name for name in SECTIONS}
            self.kept = {keys[key]: data for key, data in self.shelf.store.sections(list(keys)).items()}

    def _stored(self, name: str) -> bytes | None:
        if (kept := self.kept) and name in kept:
            return kept[name]
        key = section_key(self.info.id, name)
        return self.shelf.store.sections([key]).get(key)

    def heal(self) -> dict[str, bytes]:
        """Read this part's bytes again, from the nearest part whose link state survives."""
        from explorer.index.jobs import rebuilt

        self.shelf.store.is_sound()  # or what is written now could be lost again
        lost, carry = [self], None
        while (before := lost[-1].previous) and (carry := before._stored("carry")) is None:
            lost.append(before)
        sections: dict[str, bytes] = {}
        for part in reversed(lost):
            previous = part.previous.info if part.previous else None
            built = rebuilt(part.file, part.dialect, part.info, previous, carry or b"")
            if built is None or built.info.id != part.info.id:
                raise LogChangedError(part.file.name)
            self.shelf.lines_parsed += part.info.rows
            sections, carry = built.sections, built.sections["carry"]
            rows = {section_key(part.info.id, name): data for name, data in sections.items()}
            if not self.shelf.store.write({}, rows, lambda _: ()):
                part.kept = sections
        return sections


class Pinned(dict[str, Any]):
    """A part's sections, held for going through many of its rows."""

    def __init__(self, part: Part) -> None:
        self._part = part

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self._part[name])


def preload(parts: Iterable[Part], *names: str) -> None:
    """Load sections of many parts in a few queries."""
    wanted: dict[Shelf, dict[int, tuple[int, str]]] = {}
    for part in parts:
        for name in names:
            if part.kept is None and part.shelf.decoded.get((part.info.id, name)) is None:
                wanted.setdefault(part.shelf, {})[section_key(part.info.id, name)] = part.info.id, name
    for shelf, sections in wanted.items():
        keys = list(sections)
        for start in range(0, len(keys), _KEYS_A_QUERY):
            for key, data in shelf.store.sections(keys[start : start + _KEYS_A_QUERY]).items():
                value, weight = decode(sections[key][1], data)
                shelf.decoded.put(sections[key], value, weight + 200)


class IndexedFile(NamedTuple):
    file: LogFile  # as it was listed before it was read
    looked: int  # when, in nanoseconds
    dialect: Dialect
    settled: bool  # long enough that more lines cannot change its dialect
    parts: Sequence[Part]
    held: list[int]  # uncommitted rows
    fault: str = ""  # why it could not be read to its end

    @property
    def finished_parts(self) -> Sequence[Part]:
        return self.parts[:-1] if self.parts and self.parts[-1].info.unfinished else self.parts

    @property
    def shown_parts(self) -> Sequence[Part]:
        """Without a half-written record, which waits for its end."""
        parts = self.parts
        return parts[:-1] if parts and parts[-1].info.waiting and not self.file.sealed else parts
