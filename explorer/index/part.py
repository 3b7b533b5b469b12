"""A part: what the index knows about one byte range of one file, as sections that load on demand."""

from array import array
from typing import Any, NamedTuple

import orjson

# Raise it when a section, a format's skim or a format's link step changes. Old caches are then ignored.
INDEX_VERSION = 1

# One value a row, then the type code. `offsets` also has the end of the last row.
COLUMNS = {"offsets": "Q", "hashes": "Q", "ids": "Q", "seqs": "q", "times": "d", "codes": "I", "groups": "I"}
SECTIONS = (
    *COLUMNS,
    "marks",  # one byte a row
    "kinds",  # the (type, actor, category) that each code stands for
    "keys",  # each row's "table:value" strings
    "large",  # [row, id, summary] of records too large to decode just for a list
    "owners",  # [owners, rows]; `groups` has each row's place in this list, from 1
    "names",  # every owner, to find the parts that matter without decoding them
    "defines",  # join key to owners
    "notes",  # [row, verb, value, task]
    "carry",  # the link step's state at the end
)
LARGE_RECORD = 1 << 20
_NUMBERS = {name: number for number, name in enumerate(SECTIONS)}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class PartInfo(NamedTuple):
    """What is known of a part without loading it. Rows here, and in sections, count from its start."""

    id: int
    start: int
    end: int
    first_row: int
    rows: int
    digest: int  # of every line of the file up to here, wherever its parts divide
    edges: list[int]  # size and hash of its first bytes, then of its last
    unfinished: bool  # one line with no newline yet: beyond the resume position
    waiting: bool  # unfinished, and looks like the start of a record
    damaged: int
    blank: int
    oversize: list[int]
    seq_range: list[int]  # lowest and highest, or empty
    time_range: list[float]
    gaps: list[list[int]]
    defines: bool
    escapes: bool  # has a \u escape that could stand for an ASCII character
    needs: bool  # has joins that only an earlier part can settle


def section_key(part_id: int, name: str) -> int:
    return part_id * 16 + _NUMBERS[name]


def key_range(part_id: int) -> tuple[int, int]:
    return part_id * 16, part_id * 16 + 15


def encode(name: str, value: Any) -> bytes:
    if name == "marks":
        return bytes(value)
    if COLUMNS.get(name) == "I" and (largest := max(value)) < 1 << 16:
        return bytes(iter(value)) + b"B" if largest < 256 else array("H", value).tobytes() + b"H"
    if name in COLUMNS:
        return array(COLUMNS[name], value).tobytes() + COLUMNS[name].encode()
    data = orjson.dumps(value)
    if name == "keys" and len(data) > 8192:
        import zstandard

        return zstandard.compress(data, 1)
    return data


def unpacked(data: bytes) -> bytes:
    """A JSON section's text."""
    if data.startswith(_ZSTD_MAGIC):
        import zstandard

        return zstandard.decompress(data)
    return data


def decode(name: str, data: bytes) -> tuple[Any, int]:
    """A section's value, and about how much memory it takes."""
    if name in ("marks", "names"):  # searched as bytes
        return data, len(data)
    if name in COLUMNS:
        code: Any = chr(data[-1])
        return memoryview(data)[:-1].cast(code), len(data)
    text = unpacked(data)
    return orjson.loads(text), 8 * len(text)


class Built(NamedTuple):
    """A part fresh from the log."""

    info: PartInfo
    sections: dict[str, bytes]
    held: list[int]  # rows of the file that are uncommitted at its end
