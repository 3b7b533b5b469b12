"""Taking values out of a record without altering how they are spelled."""

from explorer.formats.record import json_text
from explorer.formats.spans import value_at
from explorer.index.event import Event
from explorer.query.line import reached
from explorer.query.values import field_path


def field_of(event: Event, path_text: str) -> list[bytes]:
    """The JSON at a path in the record as written or, failing that, as unwrapped."""
    path = field_path(path_text)
    if (body := event.body) is None:
        return []
    trails = [trail for trail, _ in reached(body, path)]
    if not trails and (inner := event.format.unwrapped(body)):
        trails = [event.format.as_written(trail) for trail, _ in reached(inner, path)]
    raw = event.raw
    return [value for trail in trails if (value := value_at(raw, trail)) is not None]


def pretty(raw: bytes) -> bytes:
    """Indented, with every number and string as written. A line that is not strict JSON stays as it is."""
    import msgspec

    try:
        return msgspec.json.format(json_text(raw), indent=2)
    except (ValueError, RecursionError):
        return raw
