"""Stamping out many records of one shape, several times faster than building each."""

import hashlib
import re
from typing import Any

from explorer.demo import records
from explorer.demo.records import Json
from explorer.demo.writer import RecordWriter

_NUMBER_SLOT, _TEXT_SLOT = re.compile(r'"<#(\w+)>"'), re.compile(r"<\$(\w+)>")


class Stencil:
    """A record with slots: the string `<#name>` stands for an integer, and `<$name>` for text in a string.

    `<$unique>` is twelve fresh hex digits. Text must be ASCII that needs no escaping, since the same
    characters go into the line and into its hashed form. `options` are those of `RecordWriter.record`.
    """

    def __init__(self, writer: RecordWriter, type: str, payload: Json, **options: Any) -> None:
        self._writer = writer
        place = writer.seq, writer.now
        record = writer.record(type, payload, **options)
        writer.seq, writer.now = place
        record |= {"event_id": "evt-<$id>", "sequence_number": "<#seq>", "timestamp": "<$time>Z"}
        record |= {"local_intent_id": "li-<$unique>", "record_hash": "<$hash>"}
        self._line, self._hashed = _template(records.line(record)), _template(records.hashed_form(record))

    def stamp(self, **values: str | int) -> None:
        writer = self._writer
        values["seq"], time = writer.take_place()
        digits = writer.random.randbytes(22).hex()
        values["time"], values["id"], values["unique"] = time[:-1], digits[:32], digits[32:]
        values["hash"] = hashlib.sha256((self._hashed % values).encode()).hexdigest()
        writer.segments.append((self._line % values).encode(), 1)


def _template(data: bytes) -> str:
    return _TEXT_SLOT.sub(r"%(\1)s", _NUMBER_SLOT.sub(r"%(\1)d", data.decode().replace("%", "%%")))
