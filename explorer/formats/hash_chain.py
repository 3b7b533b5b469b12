"""The checksum that both of Flowness's demos put on each record."""

import hashlib
import json

from explorer.formats.base import Record


def seal_holds(body: Record, field: str) -> bool:
    """Whether `field`, if it is there, is the hash of the rest, written compactly with sorted keys."""
    rest = {key: value for key, value in body.items() if key != field}
    spellings = (
        json.dumps(rest, sort_keys=True, separators=(",", ":"), ensure_ascii=escaped)
        for escaped in (False, True)
    )
    return field not in body or any(
        body[field] == "sha256:" + hashlib.sha256(spelling.encode("utf-8", "replace")).hexdigest()
        for spelling in spellings
    )
