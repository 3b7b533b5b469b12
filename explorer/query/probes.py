"""Testing bodies. A probe finds the few lines of a block that might match, and decodes only those."""

import math
import operator
import re
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import orjson
import stringzilla

from explorer.query.line import Line, items_of, spelled, strings_in
from explorer.query.patterns import compiled, is_caseless_regex, without_anchors
from explorer.query.terms import BodyTerm, Cause, Field, Regex, Text, is_caseless

Find = Callable[[bytes, int, int], int]  # (block, start, end) to a position, or -1
Suspect = tuple[int, int, bool]  # a line's start and end, and whether it certainly matches

_SAMPLE_BYTES = 100_000
_ESCAPED = re.compile(r'["\\/\x00-\x1f\ud800-\udfff\ufffd]')
_STRUCTURE = re.compile(r"[\s{}\[\],:]")
_IN_A_NUMBER = re.compile(r"[-+.\deE]+")
_WILD = re.compile(r"\.|\[[:^]|\\[DPSWpx]|[^\0-\x7f]-|\ufffd")  # what could match U+FFFD
_ORDER = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_NUMBER = re.compile(r"-?\d{1,300}(\.\d+)?([eE][+-]?\d+)?", re.ASCII)


@lru_cache(maxsize=32)  # so that a worker tries its rival searches once, not for each job
def probe_for(term: BodyTerm) -> "Probe":
    if isinstance(term, Text):
        return TextProbe(term.text, is_caseless(term.text))
    if isinstance(term, Cause):
        return CauseProbe(term)
    return RegexProbe(term) if isinstance(term, Regex) else FieldProbe(term)


class Probe:
    def suspects(self, block: bytes, end: int, has_escapes: bool) -> Iterator[Suspect]:
        """Lines of `block[:end]`, among them every one that matches. A line can come twice."""
        raise NotImplementedError

    def holds(self, line: Line) -> bool:
        raise NotImplementedError


def _lines_with(find: Find, block: bytes, end: int, start: int = 0) -> Iterator[tuple[int, int, int]]:
    """(start, end, position of the find) for each line in which something is found."""
    while start < end and 0 <= (at := find(block, start, end)) < end:
        line_start = block.rfind(b"\n", start, at) + 1 or start
        start = block.find(b"\n", at, end) + 1 or end
        yield line_start, start, at


def _exactly(needle: bytes) -> Find:
    return lambda block, start, end: stringzilla.find(block, needle, start, end)


def _in_any_case(needle: bytes) -> Find:
    return lambda block, start, end: stringzilla.utf8_uncased_search(block, needle, start, end)


def _invalid_utf8(block: bytes, start: int, end: int) -> int:
    try:
        str(memoryview(block)[start:end], "utf-8")
    except UnicodeDecodeError as error:
        return start + error.start
    return -1


def _by_word(word: bytes, needle: bytes) -> Find:
    """Looks for one word of the needle, and for the whole needle only around that."""
    find_word, find_needle = _in_any_case(word), _in_any_case(needle)

    def find(block: bytes, start: int, end: int) -> int:
        for line_start, line_end, _ in _lines_with(find_word, block, end, start):
            if (at := find_needle(block, line_start, line_end)) >= 0:
                return at
        return -1

    return find


def _quickest(finds: list[Find], block: bytes, end: int) -> Find:
    def seconds(find: Find) -> float:
        started = time.thread_time()
        sum(1 for _ in _lines_with(find, block, end))
        return time.thread_time() - started

    return min(finds, key=lambda find: min(seconds(find), seconds(find)))


class TextProbe(Probe):
    def __init__(self, text: str, caseless: bool) -> None:
        self._caseless = caseless
        self._text = text.casefold() if caseless else text
        # The longest piece that JSON writes as it is, unless it uses \u escapes.
        piece = max(_ESCAPED.split(text), key=len)
        has_case, needle = caseless and piece.upper() != piece, piece.encode()
        self._find = (_in_any_case if has_case else _exactly)(needle)
        # How fast a caseless search runs depends on the needle's letters and the text's, so it is tried.
        words = re.findall(rb"[a-z0-9]{4,}", needle)[:6] if has_case else []
        self._rivals = [_by_word(word, needle) for word in words if word != needle]
        self._is_ascii, self._is_empty = piece.isascii(), not piece
        self._is_plain = bool(text) and text == piece and not _STRUCTURE.search(text)
        self._is_wordy = self._is_plain and not _IN_A_NUMBER.fullmatch(text)  # no respelled number holds it

    def suspects(self, block: bytes, end: int, has_escapes: bool) -> Iterator[Suspect]:
        if self._rivals and end > _SAMPLE_BYTES:
            self._find, self._rivals = _quickest([self._find, *self._rivals], block, end), []
        for start, stop, at in _lines_with(
            (lambda _, start, __: start) if self._is_empty else self._find, block, end
        ):
            # A hit just after a backslash may lie inside an escape.
            yield start, stop, self._is_plain and block.find(b"\\", max(at - 5, start), at) < 0
        if self._is_empty or (self._is_ascii and not has_escapes):
            return
        for start, stop, _ in _lines_with(_exactly(b"\\u00" if self._is_ascii else b"\\u"), block, end):
            try:
                plain = orjson.dumps(orjson.loads(block[start:stop]))
            except (ValueError, TypeError):
                yield start, stop, False
                continue
            if (at := self._find(plain, 0, len(plain))) >= 0:
                yield start, stop, self._is_wordy and plain.find(b"\\", max(at - 5, 0), at) < 0

    def holds(self, line: Line) -> bool:
        return self.is_in(line.strings)

    def is_in(self, strings: list[str]) -> bool:
        if "\0" in self._text:
            return any(self._text in (string.casefold() if self._caseless else string) for string in strings)
        joined = "\0".join(strings)
        return self._text in (joined.casefold() if self._caseless else joined)


class RegexProbe(Probe):
    def __init__(self, term: Regex) -> None:
        self._exact = compiled(term.pattern, True)
        loose, caseless = without_anchors(term.pattern), is_caseless_regex(term.pattern)
        self._loose = compiled(loose, True, caseless)
        # Or each line's match of `[^x]*` would run on to the end of the block.
        self._in_line = compiled(loose, True, caseless, in_line=True)
        # Lines whose strings are not their bytes.
        self._encoded = [_exactly(b"\\"), *([_invalid_utf8] if _WILD.search(term.pattern) else [])]

    def suspects(self, block: bytes, end: int, has_escapes: bool) -> Iterator[Suspect]:
        def find(block: bytes, start: int, end: int) -> int:
            match = self._in_line.search(block, start, end)
            return match.start() if match else -1

        for finder in (find, *self._encoded):
            for start, stop, _ in _lines_with(finder, block, end):
                yield start, stop, False

    def holds(self, line: Line) -> bool:
        return self.is_in(line.strings)

    def is_in(self, strings: list[str]) -> bool:
        # One search of them all rules most out, as each call costs more than the search itself.
        joined = "\n".join(strings).encode(errors="surrogatepass")
        first = self._loose.search(joined)
        if not first:
            return False
        at = 0
        for string in strings:
            data = string.encode(errors="surrogatepass")
            at += len(data) + 1
            if at > first.start() and self._exact.search(data):
                return True
        return False


class SievedProbe(Probe):
    """Decodes the lines that hold a text which every match must have."""

    _sieve: TextProbe

    def suspects(self, block: bytes, end: int, has_escapes: bool) -> Iterator[Suspect]:
        return ((start, stop, False) for start, stop, _ in self._sieve.suspects(block, end, has_escapes))


class CauseProbe(SievedProbe):
    def __init__(self, term: Cause) -> None:
        self._event, self._sieve = term.event, TextProbe(term.event, False)

    def holds(self, line: Line) -> bool:
        return bool(self._event) and line.cause == self._event


class FieldProbe(SievedProbe):
    def __init__(self, term: Field) -> None:
        self._term = term
        self._text = TextProbe(term.value, is_caseless(term.value))
        self._number: float | None = None
        if not term.quoted and (number := _NUMBER.fullmatch(term.value)):
            self._number = float(term.value) if number[1] or number[2] else int(term.value)
        last_key = next((s for s in reversed(term.path) if isinstance(s, str) and not s.isdecimal()), "")
        if self._number is not None or term.operator not in ("=", "~") or not term.value:
            self._sieve = TextProbe(last_key, False)
        else:
            self._sieve = self._text if term.operator == "~" else TextProbe(term.value, False)

    def holds(self, line: Line) -> bool:
        found = list(line.values(self._term.path))
        if self._term.operator == "~":
            return any(self._text.is_in(strings_in(value)) for value in found)
        items = items_of(found)
        if self._term.operator in _ORDER:
            return any(map(self._is_in_order, items))
        return any(map(self._is_equal, items)) == (self._term.operator == "=") and bool(found)

    def _is_equal(self, value: Any) -> bool:
        if type(value) is str or self._term.quoted:
            return bool(value == self._term.value)
        if type(value) in (int, float) and self._number is not None:
            return bool(value == self._number)
        return type(value) not in (dict, list) and spelled(value) == self._term.value

    def _is_in_order(self, value: Any) -> bool:
        compare = _ORDER[self._term.operator]
        if self._number is None:
            return type(value) is str and compare(value, self._term.value)
        if type(value) is str:
            value = float(value) if _NUMBER.fullmatch(value) else math.nan
        return type(value) in (int, float) and compare(value, self._number)
