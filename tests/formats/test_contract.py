"""What the index relies on from every format."""

import json

import orjson
import pytest

from explorer import formats
from explorer.formats.links import Links
from tests.formats.transcripts import STORIES, detect

ODD_VALUES = (None, "", "\ud83d", True, -1, 2**70, float("nan"), [], [None, [{}]], {}, {"type": []})


def reader_for(records):
    name, context = detect(records)
    return formats.named(name)(orjson.loads(orjson.dumps(context)))


def linked(reader, records, part_size):
    """All that the link step says, with the state between parts stored as the index stores it."""
    skims = [reader.skim(json.dumps(record).encode()) for record in records]
    facts = [(row, skim[-1]) for row, skim in enumerate(skims) if skim[-1] is not None]
    state, owners, notes, marks = b"[{}, {}]", {}, [], {}
    for start in range(0, len(facts), part_size):
        links = Links(*orjson.loads(state))
        reader.link(facts[start : start + part_size], links)
        state = orjson.dumps([links.carry, links.held])
        owners |= {row: found for found, rows in links.owned.items() for row in rows}
        notes += orjson.loads(orjson.dumps(links.notes))
        marks |= links.marks
    return owners, notes, marks, state


def with_one_odd_field(value):
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield {name: field for name, field in value.items() if name != key}
            yield from (value | {key: odd} for odd in with_one_odd_field(value[key]))
    elif isinstance(value, list) and value:
        yield from ([odd, *value[1:]] for odd in with_one_odd_field(value[0]))


@pytest.mark.parametrize("name", STORIES)
@pytest.mark.parametrize("part_size", [1, 2, 5])
def test_links_do_not_depend_on_where_a_file_is_divided(name, part_size):
    records = STORIES[name]()
    reader = reader_for(records)
    assert linked(reader, records, part_size) == linked(reader, records, len(records))


@pytest.mark.parametrize("name", STORIES)
def test_a_field_of_any_type_is_read_and_shown(name):
    story = STORIES[name]()
    reader = reader_for(story)
    records = [odd for record in story for odd in with_one_odd_field(record) if isinstance(odd, dict)]
    for record in records:
        event_id, _, _, mark, kind, keys, _ = reader.skim(json.dumps(record).encode())
        assert event_id == reader.event_id(record)
        "".join((event_id, *kind, *keys)).encode()
        assert isinstance(reader.summary(record), str)
        clue = reader.clue(record, mark)
        assert clue is None or isinstance(clue.text, str)
        reader.seal_holds(record)
        reader_for([record, *story[:2]])
    assert len(linked(reader, records, 100)[0]) == len(records)


@pytest.mark.parametrize("name", STORIES)
def test_spelling_does_not_change_a_skim(name):
    story = STORIES[name]()
    reader = reader_for(story)
    for record in story:
        plain = repr(reader.skim(orjson.dumps(record)))
        respelled = json.dumps(record | {"zz": float("nan")}, sort_keys=True).encode()
        assert repr(reader.skim(b"\xef\xbb\xbf" + respelled + b"\r\n")) == plain


@pytest.mark.parametrize("name", STORIES)
@pytest.mark.parametrize("line", [b"", b"42", b"[{}]", b"starting up", b'{"type": "user', b"\xff\xfe{"])
def test_a_line_that_is_no_object_is_no_event(name, line):
    assert reader_for(STORIES[name]()).skim(line) is None
