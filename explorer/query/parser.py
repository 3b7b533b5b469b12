"""Query text to terms. A fault is reported with its place and, where there is one, the fix."""

import math
import re
from collections.abc import Iterable

from explorer.errors import QueryError
from explorer.query import terms, values
from explorer.query.terms import All, Between, Cause, Either, Field, Is, Key, Node, Not, Regex, Text
from explorer.tasks.task import STATUSES

_QUOTED = r'"(?:\\.|[^"\\])*"'
_HEAD = rf"((?>[\w@$.][\w@$.\[\]-]*(?:{_QUOTED}[\w@$.\[\]-]*)*))(!=|>=|<=|[:=<>~])"
_ENDS = " \t\n()"
_DEEPEST = 50
_COUNTS = ("seq", "size")
_OTHER_KEYS = ("cause", "since", "until", "is", *_COUNTS)


def keys_for(tasks: bool) -> tuple[str, ...]:
    return (*(terms.TASK_KEYS + terms.TASK_COUNTS if tasks else ()), *terms.TABLES, *_OTHER_KEYS)


def choices_for(key: str, tasks: bool) -> tuple[str, ...]:
    """The values of a key that has only a few."""
    flags = terms.EVENT_FLAGS + (terms.TASK_FLAGS if tasks else ())
    return {"is": flags, "level": terms.LEVEL_NAMES, "status": STATUSES}.get(key, ())


def parse(query: str, tasks: bool = False) -> Node:
    """`tasks` allows the keys that only a task has."""
    parser = _Parser(query, tasks)
    node = parser.either(0)
    if parser.at < len(query):
        raise parser.fault("this ) closes nothing; remove it, or quote the text")
    return node


def hint_for(query: str, tasks: bool) -> str:
    """For a query that matched nothing: a field test that was probably meant as a key, such as `type=X`."""
    for leaf in terms.leaves(parse(query, tasks)):
        if isinstance(leaf, Field) and len(leaf.path) == 1 and (name := leaf.path[0]) in keys_for(tasks):
            meant = f"{name}:{terms.quoted(leaf.value)}"
            return f"{name}{leaf.operator} tests a field of the record; did you mean {meant}?"
    return ""


def nearest(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    choices = list(choices)
    close = [c for c in choices if word and c.startswith(word.lower())] or get_close_matches(
        word.lower(), choices, 1
    )
    return close[0] if close else ""


class _Parser:
    def __init__(self, query: str, tasks: bool) -> None:
        self.query, self.tasks, self.at = query, tasks, 0

    def fault(self, message: str, at: int | None = None) -> QueryError:
        return QueryError(message, self.query, self.at if at is None else at)

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern, re.DOTALL).match(self.query, self.at):
            self.at = match.end()
        return match

    def either(self, depth: int) -> Node:
        branches: list[list[Node]] = [[]]
        while self._take(r"\s*") and self.query[self.at : self.at + 1] not in ("", ")"):
            start = self.at
            if self._take(r"OR(?![^\s()])"):
                if not branches[-1] or re.match(r"\s*(\)|$)", self.query[self.at :]):
                    raise self.fault('OR needs a term on each side; write "OR" to search for the word', start)
                branches.append([])
            elif not self._take(r"AND(?=[\s(])"):
                branches[-1].append(self._term(depth))
        nodes = [branch[0] if len(branch) == 1 else All(tuple(branch)) for branch in branches]
        return nodes[0] if len(nodes) == 1 else Either(tuple(nodes))

    def _term(self, depth: int) -> Node:
        if depth > _DEEPEST:
            raise self.fault(f"terms nest more than {_DEEPEST} deep")
        start = self.at
        if self._take(r"-(?=[^\s)-])|NOT(?:\s+(?=[^\s)])|(?=\())"):
            return Not(self._term(depth + 1))
        if self._take(r"\("):
            node = self.either(depth + 1)
            if not self._take(r"\)"):
                raise self.fault("this ( is never closed; add a ), or quote the text", start)
            return node
        if regex := self._take(r"/((?:\\.|[^/\\])+)/(?![^\s)])"):
            return self._regex(regex[1], start)
        if head := self._take(_HEAD):
            if node_with_head := self._keyed(head[1], head[2], start):
                return node_with_head
            self.at = start
        return Text(self._value()[0])

    def _regex(self, pattern: str, start: int) -> Regex:
        from explorer.query.patterns import compiled

        try:
            compiled(pattern)
        except ValueError as error:
            raise self.fault(f"bad regex: {error}", start) from None
        return Regex(pattern)

    def _value(self) -> tuple[str, bool]:
        if text := self._take(_QUOTED):
            return values.unquoted(text[0]), True
        if self.query.startswith('"', self.at):
            raise self.fault('this quote is never closed; add a "')
        start, depth = self.at, 0
        # Parentheses inside a word, as in `main()`, belong to it.
        while self.at < len(self.query) and not self.query[self.at].isspace():
            depth += {"(": 1, ")": -1}.get(self.query[self.at], 0)
            if depth < 0:
                break
            self.at += 1
        return self.query[start : self.at], False

    def _keyed(self, name: str, operator: str, start: int) -> Node | None:
        """None if it is only text with a colon in it, such as a URL or a time of day."""
        keys, value_at = keys_for(self.tasks), self.at
        counts = _COUNTS + (terms.TASK_COUNTS if self.tasks else ())
        if operator == ":" and name not in keys:
            rest = self.query[value_at : value_at + 1]
            if not re.fullmatch("[A-Za-z_]+", name) or rest in "/\\:" + _ENDS:
                return None
            if name in keys_for(True):
                raise self.fault(f"{name}: applies to tasks; for a field of the record write {name}=…", start)
            close = nearest(name, keys)
            advice = (
                f"did you mean {close}:?" if close else f'write {name}=… for a field, or "{name}:…" for text'
            )
            raise self.fault(f"unknown key {name}: {advice}", start)
        value, is_quoted = self._value()
        if not value and not is_quoted:
            raise self.fault(f"{name}{operator} needs a value, with no space before it", value_at)
        if operator in ("=", "!=") and value[:1] in ("=", "~") and not is_quoted:
            meant = "~" if operator + value[0] == "=~" else operator
            advice = f"write {name}{meant}{value[1:]}, or quote the text"
            raise self.fault(f"there is no {operator}{value[0]}; {advice}", value_at - len(operator))
        if operator != ":" and (name not in counts or operator == "~"):
            try:
                return Field(values.field_path(name), operator, value, is_quoted)
            except QueryError as error:
                raise self.fault(f"{error}, or quote the text", start) from None
        if name == "cause":
            return Either((Key("causation", value), Cause(value)))
        try:
            if name in counts:
                return _count(name, operator, value)
            if name in ("since", "until"):
                first, last = values.time_span(value)
                return Between("time", *((first, math.inf) if name == "since" else (0, last)))
        except ValueError as error:
            raise self.fault(str(error), value_at) from None
        is_pattern = "*" in value and not is_quoted
        if choices := choices_for(name, self.tasks):
            value = value.lower()
            if value not in choices and not (is_pattern and name != "is"):
                if value in choices_for(name, True):
                    raise self.fault(f"{name}:{value} applies to tasks; filter the task list", value_at)
                close = nearest(value, choices)
                advice = f"did you mean {name}:{close}?" if close else "it takes " + ", ".join(choices)
                raise self.fault(f"unknown value for {name}: {advice}", value_at)
        return Is(value) if name == "is" else Key(name, value, is_pattern)


def _count(name: str, operator: str, value: str) -> Node:
    def number(text: str) -> float:
        return int(text) if text.isdecimal() and len(text) < 20 else values.amount(text)

    if operator == ":" and (inner := re.match("[<>]=?", value)):
        operator, value = inner[0], value[inner.end() :]
    if operator == ":" and ".." in value:
        low, _, high = value.partition("..")
        between = Between(name, number(low) if low else 0, number(high) if high else math.inf)
        if between.low > between.high:
            raise ValueError(f"this range is empty; did you mean {name}:{high}..{low}?")
        return between
    limit = number(value)
    bounds = {
        ">": (math.floor(limit) + 1, math.inf),
        ">=": (limit, math.inf),
        "<": (-1e18, math.ceil(limit) - 1),
        "<=": (-1e18, limit),
    }
    node = Between(name, *bounds.get(operator, (limit, limit)))
    return Not(node) if operator == "!=" else node
