"""Any JSON value as words of bounded length, for summaries and clues."""

from itertools import islice

from explorer.formats.base import Record

_CLUE_LENGTH = 4000
_MOST_ITEMS = 12
_DEEPEST = 3


def clip(text: str, limit: int = _CLUE_LENGTH) -> str:
    """Keep the head and tail of a long text: a command's output has its verdict at either end."""
    if len(text) > limit:
        half = limit // 2
        text = f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[-half:]}"
    return text.rstrip()


def brief(value: object, depth: int = 0) -> str:
    """A string as it is, and the start of anything else."""
    if type(value) is str:
        return value[:200] if depth else value
    if type(value) is dict:
        return "{…}" if depth >= _DEEPEST else f"{{{pairs(value, depth)}}}"
    if type(value) is list:
        if depth >= _DEEPEST:
            return "[…]"
        more = ", …" if len(value) > _MOST_ITEMS else ""
        return f"[{', '.join(brief(item, depth + 1) for item in value[:_MOST_ITEMS])}{more}]"
    return "null" if value is None else str(value).lower()


def pairs(fields: Record, depth: int = 0) -> str:
    """An object's first fields that hold something, as `key=value`."""
    filled = ((key, value) for key, value in fields.items() if value not in (None, "", [], {}))
    return " ".join(f"{key}={brief(value, depth + 1)}" for key, value in islice(filled, _MOST_ITEMS))
