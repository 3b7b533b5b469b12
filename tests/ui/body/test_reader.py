"""The pane's model, without a terminal."""

import base64
import json
import random
import re

import pytest
from rich.cells import cell_len

from explorer.ui.body import reader as reader_module
from explorer.ui.body.prose import PIECE, Prose
from explorer.ui.body.reader import Reader
from explorer.ui.body.search import Search

BLOB = base64.b64encode(random.Random(1).randbytes(3000)).decode()
NESTED = {"id": "e1", "payload": {"log": "one\ntwo", "args": '{"cmd": ["ls", 1.50]}'}, "z": [1]}


def read(record, first=(), size=(60, 20), is_json=True):
    reader = Reader(
        record if isinstance(record, bytes) else json.dumps(record).encode(), is_json, first, size
    )
    finish(reader)
    return reader


def finish(reader):
    found = None
    while reader.is_busy:
        found = reader.work()
    return found


def screen(reader):
    rows = range(len(reader.viewport.rows))
    return ["".join(text for text, _ in reader.paint(y)) for y in rows]


def with_role(reader, *roles):
    return [text for y in range(len(reader.viewport.rows)) for text, role in reader.paint(y) if role in roles]


def seek(reader, pattern, anchored=True):
    reader.set_search(Search(lambda text: [m.span() for m in re.finditer(pattern, text)], anchored))


def next_match(reader, backwards=False):
    reader.start_search(backwards)
    return reader.selected().jq if finish(reader) else None


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (b"{}", ["{}"]),
        (b'\xef\xbb\xbf{"a":[],"":{}}', ["  a: []", '  "": {}']),
        (b'web-1 | {"a":"1"}\r\n', ['  a: "1"']),
        (
            b'{"a":18446744073709551617,"b":NaN,"c":1e-7}',
            ["  a: 18446744073709551617", "  b: NaN", "  c: 1e-7"],
        ),
        ({"\x1b": "[/] \ud83d\x9b\r"}, ['  ␛: "[/] \\ud83d\\u009b␍"']),
        ({"a": "[1st try]"}, ['  a: "[1st try]"']),
        ({"a": BLOB}, ["▸ a: base64 · 4.0 kB"]),
        ({"a": dict.fromkeys("bcd") | {"e": 1}}, ["▸ a: {4 keys, 3 empty}  e: 1"]),
        ({"a": ["word"] * 99}, ['▸ a: [99 items]  "word", "word", "word", "word", "word", "w…']),
        (b'{"a":1,"torn', ['{"a":1,"torn']),
        (
            NESTED,
            [
                '  id: "e1"',
                "▾ payload: {2 keys}",
                "  ▾ log: 2 lines · 8 B",
                "    │ one",
                "    │ two",
                '  ▸ args: JSON in a string · 25 B  cmd: ["ls", 1.50]',
                "▾ z: [1 item]",
                "    0: 1",
            ],
        ),
    ],
    ids=range(11),
)
def test_first_screen(record, expected):
    assert screen(read(record)) == expected


def test_first_keys_lead():
    assert screen(read({"a": 1, "b": 2, "c": 3}, first=("c", "x", "b"))) == ["  c: 3", "  b: 2", "  a: 1"]


@pytest.mark.parametrize(
    ("actions", "jq", "rows"),
    [
        ("down", ".payload", 8),
        ("down fold", ".payload", 4),
        ("down fold down", ".z", 4),
        ("down unfold", ".payload.log", 8),
        ("down down down down fold", ".payload.log", 6),
        ("down down fold fold", ".payload", 6),
        ("last", ".z[0]", 8),
        ("last fold_all", ".z", 3),
        ("last unfold_all up up", ".payload.args | fromjson | .cmd[1]", 11),
        ("up", ".id", 8),
    ],
)
def test_cursor_and_folds(actions, jq, rows):
    reader = read(NESTED)
    view = reader.viewport
    moves = {"down": lambda: view.move(1), "up": lambda: view.move(-1), "last": view.go_last}
    folds = {"fold_all": lambda: view.set_all_open(False), "unfold_all": lambda: view.set_all_open(True)}
    for action in actions.split():
        (moves | folds | {"fold": view.fold, "unfold": view.unfold})[action]()
    assert (reader.selected().jq, len(view.rows)) == (jq, rows)


def test_selection():
    reader = read({"a b": {"任": '[{"n": 1.50, "s": "x\\ny"}]'}})
    reader.viewport.set_all_open(True)
    reader.viewport.move(1)
    string = reader.selected()
    assert (string.jq, string.embedded) == ('.["a b"]["任"]', False)
    assert string.text() == json.loads(string.value) == '[{"n": 1.50, "s": "x\\ny"}]'
    reader.viewport.move(2)
    number = reader.selected()
    assert (number.path, number.embedded) == (("a b", "任", 0, "n"), True)
    assert (number.jq, number.value, number.text()) == ('.["a b"]["任"] | fromjson | .[0].n', b"1.50", "1.50")


@pytest.mark.parametrize("width", [13, 21, 40])
@pytest.mark.parametrize("text", ["任务🎉a❤️ 👩‍💻" * 9, "任务🎉a❤️ 👩‍💻" * 60, "word " * 200], ids=range(3))
def test_wrapping_fits_and_loses_nothing(text, width):
    reader = read(json.dumps({"k": text}, ensure_ascii=False).encode(), size=(width, 999))
    assert max(map(cell_len, screen(reader))) <= width
    assert "".join(with_role(reader, "string", "text")) == text


@pytest.mark.parametrize("unit", ["\\", "\\n", "🎉", "任a", 'a"\n'])
@pytest.mark.parametrize("escaped", [True, False])
def test_pieces_join_to_the_text(unit, escaped):
    text = "a" + unit * 2 * PIECE
    raw = json.dumps(text, ensure_ascii=escaped).encode()
    prose = Prose(raw, 1, len(raw) - 1, True)
    assert "".join(map(prose.piece, range(prose.pieces))) == text


def test_only_a_diff_is_coloured_as_one():
    reader = read({"diff": "@@ -1 +1 @@\n-old\n+new\n same", "list": "- one\n+ two"})
    assert (with_role(reader, "removed"), with_role(reader, "added")) == (["-old"], ["+new"])


def test_base64_unfolds_only_by_itself():
    reader = read({"a": BLOB}, size=(60, 99))
    reader.viewport.set_all_open(True)
    assert len(screen(reader)) == 1
    reader.viewport.unfold()
    assert "".join(with_role(reader, "text")) == BLOB


@pytest.mark.parametrize(("tail", "last"), [("", "    4999: 4999"), (" and [more]", "4999] and [more]")])
def test_a_big_string_unfolds_as_json_or_else_as_text(tail, last):
    reader = read({"a": json.dumps(list(range(5000))) + tail})
    reader.viewport.unfold()
    finish(reader)
    reader.viewport.go_last()
    assert screen(reader)[-1].endswith(last)


def test_rows_are_the_same_in_both_directions():
    layout = read([NESTED, "word " * 9000, [[]], "x" * 200] * 2).viewport.layout
    first = layout.first(layout.document.root)
    rows = [first, *layout.walk(first, 10**6)]
    assert rows[-1] == layout.last(layout.document.root)
    assert layout.walk(rows[-1], -(10**6)) == rows[-2::-1]


def test_the_cursor_keeps_to_the_end_while_a_record_is_read(monkeypatch):
    monkeypatch.setattr(reader_module, "SLICE", 0)
    reader = Reader(
        json.dumps({"items": list(range(9000)), "id": 1, "z": 2}).encode(), True, ("id",), (60, 9)
    )
    for _ in range(100):
        reader.work()
    assert "reading…" in screen(reader)[0]
    assert json.loads(reader.selected().value) == list(range(9000))
    reader.viewport.go_last()
    finish(reader)
    assert (reader.selected().jq, screen(reader)[0]) == (".z", "  id: 1")


def test_resizing_keeps_the_place_in_a_text():
    reader = read({"a": " ".join(f"w{n}" for n in range(9000))})
    reader.viewport.move(500)
    word = screen(reader)[reader.viewport.y].split()[1]
    reader.resize((33, 7))
    assert word in screen(reader)[reader.viewport.y].split()


def test_deep_nesting():
    reader = read(b'{"a":' + b"[" * 3000 + b'"core"' + b"]" * 3000 + b"}")
    seek(reader, "core", anchored=False)
    assert next_match(reader) == ".a" + "[0]" * 3000
    assert screen(reader)[reader.viewport.y].endswith('"core"')


def test_raw_view_shows_every_byte_and_keeps_the_tree():
    reader = read(b'{"a":"\\n\xff","b":2}')
    reader.viewport.go_last()
    reader.set_raw(True)
    assert (screen(reader), reader.selected()) == (['{"a":"\\n\\xff","b":2}'], None)
    reader.set_raw(False)
    assert reader.selected().jq == ".b"


@pytest.mark.parametrize("anchored", [True, False])
def test_search_unfolds_and_goes_round(anchored):
    items = [{"n": "任" if n in (70, 700) else "no"} for n in range(999)]
    reader = read({"任": 1, "items": items, "json": json.dumps({"in": "任"}), "z": "任 任"}, first=("z",))
    seek(reader, "任", anchored)
    order = [".z", ".z", '.["任"]', ".items[70].n", ".items[700].n", ".json | fromjson | .in"]
    assert [next_match(reader) for _ in range(7)] == [*order, ".z"]
    assert [next_match(reader, backwards=True) for _ in range(6)] == order[::-1]
    assert with_role(reader, "current-match") == ["任"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("^77$", ".items[77]"),
        ('"a": 1', ".json"),
        ("^x+y$", None),
        ("^x+$", None),
        ("absent", None),
        ("q*", None),
    ],
)
def test_search_sees_each_value_as_a_whole(pattern, expected):
    reader = read({"items": list(range(200)), "json": '{"a": 1}', "long": "a" + "x" * 3 * PIECE + "y"})
    seek(reader, pattern)
    assert next_match(reader) == expected


def test_a_match_across_two_pieces():
    reader = read({"a": "x" * (2 * PIECE - 3) + "needle" + "x" * 2 * PIECE})
    seek(reader, "needle")
    assert next_match(reader) == ".a"
    assert with_role(reader, "current-match") == ["nee", "dle"]
