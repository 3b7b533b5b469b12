"""Random ledgers in every spelling that JSON allows, each with a plain account of what it holds."""

import json
from datetime import datetime
from typing import NamedTuple

from explorer.demo.ledger import LedgerWriter

WORDS = [
    *("timeout", "Timeout", "TIMED OUT", "retry", "retry later", "n", "u00e9", "true", "a.b", "(x)", "OR"),
    *(
        "任务",
        "修复上传接口",
        "é",
        "É",
        "🙂",
        "Привет",
        'say "hi"',
        "one\ntwo",
        "tab\there",
        "C:\\new\\u0041",
    ),
    *("a/b", "{k: [1]}", "\ud83d", "bad\ufffdbyte", "\x00", "\u2028", "12", "1.5", "key:value", ""),
]
NUMBERS = [
    "0",
    "12",
    "-3",
    "1.5",
    "1.50",
    "1e-7",
    "2E3",
    "NaN",
    "18446744073709551617",
    "18446744073709551616",
]
KEYS = ["note", "count", "items", "inner", "名字", "odd key", "a.b"]
TASKS = ["T-1", "T-12", "任务-3"]
LEVELS = {"Noted": "info", "notice": "info", "MismatchDetected": "warning", "RunFailed": "error"}
ACTORS = ["daemon", "Gate", "two words"]
RUNS = ["run-1", "run-12", 'run "3"']


class Number(str):
    """As it is written."""


class Row(NamedTuple):
    record: dict | None  # None for a damaged line
    unwrapped: dict | None
    text: bytes
    segment: int
    line: int
    is_committed: bool
    seconds: float  # of the last record that had a time


def random_text(random):
    return random.choice(["", " "]).join(random.choices(WORDS, k=random.choice([1, 1, 2, 3])))


def random_value(random, depth=0):
    roll = random.random()
    if roll < 0.15 and depth < 2:
        return [random_value(random, depth + 1) for _ in range(random.randrange(4))]
    if roll < 0.3 and depth < 2:
        return random_object(random, depth + 1)
    if roll < 0.5:
        return Number(random.choice(NUMBERS))
    return random.choice([None, True, False]) if roll < 0.6 else random_text(random)


def random_object(random, depth=0):
    return {key: random_value(random, depth) for key in random.sample(KEYS, random.randrange(4))}


def written(value, style):
    gap = " " * (style == "python")
    if isinstance(value, dict):
        members = (f"{written(key, style)}:{gap}{written(item, style)}" for key, item in value.items())
        return "{" + f",{gap}".join(members) + "}"
    if isinstance(value, list):
        return "[" + f",{gap}".join(written(item, style) for item in value) + "]"
    if isinstance(value, Number):
        return value
    if style == "escaped" and isinstance(value, str):
        spellings = {"e": "\\u0065", "T": "\\u0054", "o": "\\u006F", "/": "\\/"}
        return '"' + "".join(spellings.get(letter) or json.dumps(letter)[1:-1] for letter in value) + '"'
    return json.dumps(value, ensure_ascii=style == "python").replace("\ud83d", "\\ud83d")


def random_log(root, random):
    """Writes a ledger. Returns its rows, and the numbers of the segments that are only in archives."""
    writer, rows, seconds = LedgerWriter(root, tick=7), [], 0.0
    for segment in range(4):
        styles = random.sample(["compact", "python", "escaped", "invalid"], random.randint(1, 3))
        lines = []
        for line in range(1, random.randint(2, 30)):
            record = unwrapped = None
            if line > 1 and random.random() < 0.07:
                text = f"panic: {random.choice(WORDS[:18])}".encode()
            else:
                record, unwrapped = _record(writer, random, rows)
                style, seconds = (
                    random.choice(styles),
                    datetime.fromisoformat(record["timestamp"]).timestamp(),
                )
                text = written(record, style).encode()
                if style == "invalid":
                    text = text.replace("\ufffd".encode(), random.choice([b"\xff", b"\xe4", b"\xf0\x9f"]))
            rows.append(
                Row(record, unwrapped, text, segment, line, not (record and record["batch_id"]), seconds)
            )
            lines.append(text + b"\n")
        writer.active.write_bytes(b"".join(lines))
        writer.rotate()
    archived = set()
    for segment in random.sample([1, 2, 3], random.randrange(3)):
        kind, hot = random.choice(["gz", "zst"]), writer.segments.hot(segment)
        writer.segments.stage(segment, kind, hot.read_bytes()).replace(writer.segments.cold(segment, kind))
        if random.random() < 0.7:
            hot.unlink()
            archived.add(segment)
    return rows, archived


def _record(writer, random, rows):
    kind, payload, is_wrapped = random.choice([*LEVELS]), random_object(random), random.random() < 0.4
    earlier = [row.record["event_id"] for row in rows if row.record][:3] or [None]
    if random.random() < 0.2:
        payload["trigger_event_id"] = random.choice(earlier)
    record = writer.record(
        kind,
        {},
        wrapped=is_wrapped,
        task=random.choice([*TASKS, None]),
        actor=random.choice(ACTORS),
        run=random.choice([*RUNS, None]),
        causation=random.choice(earlier) if random.random() < 0.2 else None,
        subjects=[("file", random.choice(["a.py", "b.py"]))],
        batch=f"b-{len(rows)}" if random.random() < 0.05 else None,
    )
    (record["payload"]["stub_original_payload"] if is_wrapped else record["payload"]).update(payload)
    return record, record | {"event_type": kind, "payload": payload}
