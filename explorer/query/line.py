"""One line under test, decoded at most once however many terms look at it."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from explorer.formats.base import Format, Record
from explorer.formats.record import json_text, read_record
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
        others: list[Any] = []
        strings = strings_in(self.record, others.append)
        if float in map(type, others):  # decoding lost its spelling, which is what people search for
            from explorer.formats.spans import scalar_texts

            return list(scalar_texts(json_text(self.raw)))
        return [*strings, *map(spelled, others)]

    @property
    def cause(self) -> str:
        return self._reader.cause(self.record) if self.record else ""

    def values(self, path: Path) -> Iterator[Any]:
        """What a path reaches in the record as written, and as unwrapped."""
        if self.record is not None:
            yield from (value for _, value in reached(self.record, path))
            if inner := self._reader.unwrapped(self.record):
                yield from (value for _, value in reached(inner, path))


def strings_in(value: Any, take_other: Callable[[Any], object] | None = None) -> list[str]:
    """Keys and values at any depth. Numbers, booleans and nulls are spelled out, or go to `take_other`."""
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
        elif take_other:
            take_other(item)
        else:
            strings.append(spelled(item))
    return strings


def items_of(values: Iterable[Any]) -> list[Any]:
    """A list stands for each of its items."""
    return [item for value in values for item in (value if type(value) is list else [value])]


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
