"""Finding text and regexes in decoded strings. Regexes run on RE2, whose time is linear in the text."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from explorer.query.terms import BodyTerm, Cause, Field, Regex, is_caseless
from explorer.text import encodable

Spans = list[tuple[int, int]]

_ESCAPE_OR_NAME = r"\\[pP]\{\w+\}|\\x\{?[0-9A-Fa-f]+|\\.|\(\?P?<\w+>"
_TOKEN = r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|[$^]"
_MOST_SPANS = 10_000


@lru_cache(maxsize=64)
def compiled(
    pattern: str, as_bytes: bool = False, caseless: bool | None = None, in_line: bool = False
) -> Any:
    """Caseless unless it has a capital letter that is no part of an escape. Raises ValueError."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = in_line
    options.case_sensitive = not (is_caseless_regex(pattern) if caseless is None else caseless)
    pattern = "(?m)" + encodable(pattern)
    try:
        return re2.compile(pattern.encode() if as_bytes else pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        advice = (
            "; look-around and back-references are not supported"
            if re.search(r"\(\?<?[=!]|\\[1-9]", pattern)
            else ""
        )
        raise ValueError(reason.replace("(?m)", "") + advice) from None


def is_caseless_regex(pattern: str) -> bool:
    return is_caseless(re.sub(_ESCAPE_OR_NAME, "", pattern))


def without_anchors(pattern: str) -> str:
    """A regex that matches a record's raw line wherever `pattern` matches one of its unescaped strings."""
    return re.sub(_TOKEN, lambda token: "(?:)" if token[0] in ("^", "$", r"\A", r"\z") else token[0], pattern)


def finder(terms: Iterable[BodyTerm]) -> Callable[[str], Spans] | None:
    """Where any of the terms matches in a string, for highlighting."""
    patterns = []
    for term in terms:
        if isinstance(term, Regex):
            patterns.append(compiled(term.pattern))
        elif isinstance(term, Cause) or (isinstance(term, Field) and term.operator not in ("=", "~")):
            continue
        elif text := term.value if isinstance(term, Field) else term.text:
            patterns.append(re.compile(re.escape(text), re.IGNORECASE if is_caseless(text) else 0))
    if not patterns:
        return None

    def find(text: str) -> Spans:
        if not text.isascii():  # RE2 refuses lone surrogates; this keeps every position
            text = text.encode(errors="replace").decode()
        found = (
            match.span()
            for pattern in patterns
            for match, _ in zip(pattern.finditer(text), range(_MOST_SPANS), strict=False)
        )
        spans: Spans = []
        for start, end in sorted(found):
            if (start := max(start, spans[-1][1]) if spans else start) < end:
                spans.append((start, end))
        return spans

    return find
