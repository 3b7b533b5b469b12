"""A parsed query."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from explorer.formats.base import KEY_TABLES

KIND_TABLES = ("type", "actor", "category")
TABLES = ("task", *KIND_TABLES, "level", "id", *KEY_TABLES)
LEVEL_NAMES = ("debug", "info", "warning", "error")
EVENT_FLAGS = ("archived", "hot", "damaged", "uncommitted", "noise")
TASK_FLAGS = ("stuck", "provisional")
TASK_KEYS = ("status", "title", "parent")
TASK_COUNTS = ("events", "errors", "tokens")


# Each node has its own tag, since named tuples of different classes can otherwise be equal.
class Key(NamedTuple):
    table: str
    value: str
    is_pattern: bool = False  # `*` stands for anything
    tag: str = "key"

    def matcher(self) -> Callable[[str], object]:
        return _matcher(self.value, self.is_pattern, self.table in (*KIND_TABLES, "title"))


class Between(NamedTuple):
    column: str  # "seq", "time", "size", or one of TASK_COUNTS
    low: float
    high: float
    tag: str = "between"


class Is(NamedTuple):
    flag: str
    tag: str = "is"


class Text(NamedTuple):
    text: str
    tag: str = "text"


class Regex(NamedTuple):
    pattern: str
    tag: str = "regex"


class Field(NamedTuple):
    path: tuple[str | int, ...]
    operator: str
    value: str
    quoted: bool
    tag: str = "field"


class Cause(NamedTuple):
    """The record names this event as its cause, in a field that the index does not hold."""

    event: str
    tag: str = "cause"


class Not(NamedTuple):
    term: "Node"
    tag: str = "not"


class All(NamedTuple):
    terms: tuple["Node", ...]
    tag: str = "all"


class Either(NamedTuple):
    terms: tuple["Node", ...]
    tag: str = "either"


BodyTerm = Text | Regex | Field | Cause
Leaf = Key | Between | Is | BodyTerm
Node = Leaf | Not | All | Either
EVERYTHING = All(())


def leaves(node: Node) -> Iterator[Leaf]:
    if isinstance(node, Not):
        yield from leaves(node.term)
    elif isinstance(node, All | Either):
        for term in node.terms:
            yield from leaves(term)
    else:
        yield node


def body_terms(node: Node) -> list[BodyTerm]:
    return list(dict.fromkeys(leaf for leaf in leaves(node) if isinstance(leaf, BodyTerm)))


def is_caseless(text: str) -> bool:
    return not any(map(str.isupper, text))


def quoted(value: str) -> str:
    """A value as it must be written in a query, after a key or alone as text."""
    if re.fullmatch(r"(?!-|[A-Za-z_]+:|(?:OR|AND|NOT)$)[\w.:@+-]+", value):
        return value
    return in_quotes(value)


def in_quotes(value: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
    return '"' + value.translate(str.maketrans(escapes)) + '"'


@lru_cache(maxsize=64)
def _matcher(value: str, is_pattern: bool, any_case: bool) -> Callable[[str], object]:
    any_case = any_case and is_caseless(value)
    if not is_pattern and not any_case:
        return value.__eq__
    from fnmatch import translate  # its expressions never backtrack without bound

    pattern = translate(re.sub(r"[?\[]", r"[\g<0>]", value)) if is_pattern else re.escape(value) + r"\Z"
    return re.compile(pattern, re.IGNORECASE if any_case else 0).match
