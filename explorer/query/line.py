"""One line under test, decoded at most once however many terms look at it."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from explorer.formats.base import Format, Record
from explorer.formats.record import read_record
from explorer.query.values import ANY_ITEM

Path = tuple[str | int, ...]


class Line:
    def __init__(self, raw: bytes, reader: Format) -> None:
        self.raw, self._reader = raw, reader

    @cached_property
    def record(self) -> Record | None:
        return read_record(self.raw)

    @cached_property
    def strings(self) -> list[str]:
        """Every key and value as text; for a damaged line, the line."""
        if self.record is None:
            return [self.raw.decode(errors="replace").rstrip("\r\n")]
        return strings_in(self.record)

    def values(self, path: Path) -> Iterator[Any]:
        """What a path reaches in the record as written, and as unwrapped."""
        if self.record is not None:
            yield from (value for _, value in reached(self.record, path))
            if inner := self._reader.unwrapped(self.record):
                yield from (value for _, value in reached(inner, path))


def strings_in(value: Any) -> list[str]:
    strings: list[str] = []
    pending = [value]
    for item in pending:
        if type(item) is str:
            strings.append(item)
        elif type(item) is dict:
            strings += item
            pending += item.values()
        elif type(item) is list:
            pending += item
        else:
            strings.append(spelled(item))
    return strings


def spelled(scalar: Any) -> str:
    return "null" if scalar is None else str(scalar) if type(scalar) is int else json.dumps(scalar)


def reached(value: Any, path: Path, trail: Path = ()) -> Iterator[tuple[Path, Any]]:
    """(exact path, value). A key looks into each item of a list, and can itself hold dots, as ECS's do."""
    if not path:
        yield trail, value
    elif type(value) is list:
        step = int(path[0]) if str(path[0]).isdecimal() else path[0]
        if type(step) is int and step != ANY_ITEM:
            if step < len(value):
                yield from reached(value[step], path[1:], (*trail, step))
        else:
            for index, item in enumerate(value):
                if step == ANY_ITEM or type(item) is dict:
                    yield from reached(item, path[1:] if step == ANY_ITEM else path, (*trail, index))
    elif type(value) is dict:
        key = ""
        for length, step in enumerate(path, 1):
            if type(step) is not str:
                break
            key = f"{key}.{step}" if length > 1 else step
            if key in value:
                yield from reached(value[key], path[length:], (*trail, key))
