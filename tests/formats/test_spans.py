import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.formats import spans
from explorer.formats.spans import Outline, safe_cut, unescape, value_at, value_text

TEXT = st.text(st.sampled_from('a"\\u[]{},: \n任🎉'), max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
)


@pytest.mark.parametrize(
    ("raw", "path", "expected"),
    [
        (b'{"a":18446744073709551617}', ["a"], b"18446744073709551617"),
        (b'{"a": [NaN, 1E-7 , -Infinity]}', ["a", 1], b"1E-7"),
        (b'{"a": [NaN, 1E-7 , -Infinity]}', ["a", -1], b"-Infinity"),
        (b'{ "a" : { "b" : [ ] } }\r\n', ["a"], b'{ "b" : [ ] }'),
        (b'{ "a" : 1 }\r\n', [], b'{ "a" : 1 }'),
        (b'{"task\\u005fid":"\\ud83d"}', ["task_id"], b'"\\ud83d"'),
        (b'{"a":1,"a":2}', ["a"], b"2"),
        (b'{"":1}', [""], b"1"),
        (b'\xef\xbb\xbf{"a":1}', ["a"], b"1"),
        (b'web-1  | {"a":1}', ["a"], b"1"),
        (b'{"a":null}', ["a"], b"null"),
        (b'{"a":1}', ["b"], None),
        (b'{"a":1}', [0], None),
        (b'{"a":[1]}', ["a", 1], None),
        (b'{"a":[1]}', ["a", ""], None),
        (b'{"a":[]}', ["a", 0], None),
        (b'{"a":"[1]"}', ["a", 0], None),
        (b'{"a":1,', ["a"], None),
        (b'{"a":"torn', ["a"], None),
        (b'{"a" 1}', ["a"], None),
        (b"plain text", [], None),
        (b"", ["a"], None),
    ],
)
def test_value_at(raw, path, expected):
    assert value_at(raw, path) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (b'"a\\n\\u4efb\\ud83c\\udf89"', "a\n任🎉"),
        (b'"\\ud83d"', "\ud83d"),
        (b'"\xff"', "\ufffd"),
        (b"1e-7", "1e-7"),
        (b'{"a": "\\n"}', '{"a": "\\n"}'),
    ],
)
def test_value_text(value, expected):
    assert value_text(value) == expected


def paths(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths(inner, (*path, step))


@settings(deadline=None, database=None)
@given(VALUES, st.booleans(), st.sampled_from([None, 1]), st.sampled_from([3, 16, spans.WINDOW]))
def test_every_value_is_found_whatever_the_window(value, escaped, indent, window):
    record = {"v": value}
    raw = json.dumps(record, ensure_ascii=escaped, indent=indent).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spans, "WINDOW", window)
        for path, expected in paths(record):
            assert json.loads(value_at(raw, path)) == expected


@settings(deadline=None, database=None)
@given(TEXT, st.booleans())
def test_a_safe_cut_splits_no_character(text, escaped):
    content = json.dumps(text, ensure_ascii=escaped).encode()[1:-1]
    for at in range(len(content)):
        cut = safe_cut(content, at, True)
        assert unescape(content[:cut]) + unescape(content[cut:]) == text


@pytest.mark.parametrize("count", [63, 64, 65, 128, 129, 1000])
def test_members_in_blocks(count):
    values = [{"n": [n], "s": "x" * (20_000 if n == 200 else 3)} for n in range(count)]
    raw = json.dumps({"list": values, "map": {str(n): value for n, value in enumerate(values)}}).encode()
    for n in {0, 62, count // 5, count // 2, count - 2, count - 1}:
        assert json.loads(value_at(raw, ["list", n])) == values[n]
        assert json.loads(value_at(raw, ["map", str(n)])) == values[n]
    assert value_at(raw, ["list", count]) is None


def test_deep_nesting():
    assert value_at(b'{"a":' + b"[" * 5000 + b"7" + b"]" * 5000 + b"}", ["a", *[0] * 5000]) == b"7"


@pytest.mark.parametrize("value", ["x" * 10**6, '\\"' * 10**5, [0] * 10**5], ids=["text", "escapes", "items"])
def test_a_scan_takes_bounded_steps(value):
    raw = json.dumps({"v": value}).encode()
    assert sum(1 for _ in Outline(raw).scan(0)) >= len(raw) // spans.WINDOW
