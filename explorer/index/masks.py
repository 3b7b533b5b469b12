"""Sets of a part's rows, as integers with one byte a row, so that `&`, `|` and `bit_count` run in C."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress

Mask = int


def from_flags(flags: Iterable[int]) -> Mask:
    """`flags` holds 0 or 1 for each row."""
    return int.from_bytes(flags, "little")


@lru_cache(maxsize=256)
def first_rows(count: int) -> Mask:
    return from_flags(b"\1" * count)


def mask_of(rows: Iterable[int], size: int) -> Mask:
    flags = bytearray(size)
    for row in rows:
        flags[row] = 1
    return from_flags(flags)


def where(column: bytes, wanted: Iterable[int]) -> Mask:
    """The rows of a one-byte column that hold one of the values."""
    table = bytearray(256)
    for value in wanted:
        table[value] = 1
    return from_flags(column.translate(table))


def flags_of(mask: Mask, size: int) -> bytes:
    return mask.to_bytes(size, "little")


def rows_of(mask: Mask) -> Sequence[int]:
    size, count = (mask.bit_length() + 7) // 8, mask.bit_count()
    if count == size:
        return range(size)
    flags = flags_of(mask, size)
    if count * 8 > size:
        return list(compress(range(size), flags))
    row = -1
    return [row := flags.find(1, row + 1) for _ in range(count)]


def has_row(mask: Mask, row: int) -> bool:
    return bool(mask >> 8 * row & 1)
