"""Random queries, each with a test of one row that follows the manual and shares nothing with evex."""

import json
import operator
import re
from datetime import UTC, datetime

from tests.query.random_logs import ACTORS, KEYS, LEVELS, NUMBERS, RUNS, TASKS, WORDS, Number, random_text

REGEXES = [
    *(r"time(out|d out)", r"^retry$", r"Time\w+", r"^two", r"one\ntwo", r"bad.byte", r"^.$", r"任.", r"^$"),
    *(r"\bhi\b", r'"hi"', r"\\new", r"a\/b", r"^1\.50$", r"e-7", r"^\d{20}$", r"[^a-z]{3}x", r"привет"),
    *(r"e\s+t", r"n[^☃]*ever", r"[$^]", r"d[^ a-z]b", r"^(null|NaN)$", r"🙂$"),
]
ORDERS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}


def quote(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def texts_in(value):
    if isinstance(value, dict):
        return [text for key, item in value.items() for text in (key, *texts_in(item))]
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    return [value if isinstance(value, str) else json.dumps(value)]


def texts_of(row):
    return texts_in(row.record) if row.record else [row.text.decode()]


def contains(texts, wanted):
    return any(wanted in (text if wanted != wanted.lower() else text.lower()) for text in texts)


def at(value, path):
    if not path:
        return [value]
    if isinstance(value, list):
        if isinstance(path[0], int):
            return at(value[path[0]], path[1:]) if path[0] < len(value) else []
        return [found for item in value if isinstance(item, dict) for found in at(item, path)]
    return at(value[path[0]], path[1:]) if isinstance(value, dict) and path[0] in value else []


def is_numeral(value):
    return isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", value, re.ASCII)


def text_term(random):
    text = random_text(random) if random.random() < 0.7 else random.choice([*NUMBERS, *KEYS, "e19", "e-07"])
    if random.random() < 0.4:
        start = random.randrange(len(text) + 1)
        text = text[start : start + random.randint(1, 6)]
    is_bare = text.isalnum() and text != "OR" and random.random() < 0.5
    return text if is_bare else quote(text), lambda row: contains(texts_of(row), text)


def regex_term(random):
    pattern = random.choice(REGEXES)
    has_capital = any(map(str.isupper, re.sub(r"\\.", "", pattern)))
    flags = re.MULTILINE | (0 if has_capital else re.IGNORECASE) | (re.ASCII if pattern.isascii() else 0)
    return f"/{pattern}/", lambda row: any(re.search(pattern, text, flags) for text in texts_of(row))


def field_term(random):
    path = ["payload", random.choice(KEYS), *random.choice([[], [], [0], [random.choice(KEYS)]])]
    if random.random() < 0.2:
        path.insert(1, "stub_original_payload")
    name = "".join(f"[{s}]" if s == 0 else "." + (s if s.isalpha() else quote(s)) for s in path)
    sign = random.choice(["=", "=", "!=", "~", *ORDERS])
    is_number = sign != "~" and random.random() < 0.5
    wanted = random.choice([n for n in NUMBERS if n != "NaN"] if is_number else WORDS[:-5])
    if is_bare_word := sign in ("=", "!=") and not is_number and random.random() < 0.3:
        wanted = random.choice(["true", "null", "NaN", "retry"])

    def compares(item):
        is_text = type(item) is str
        if sign in ORDERS and is_number:
            number = is_numeral(item) and [float(item) if is_text else json.loads(item)]
            return bool(number) and ORDERS[sign](number[0], json.loads(wanted))
        if sign in ORDERS:
            return is_text and ORDERS[sign](item, wanted)
        if is_number and isinstance(item, Number):
            return json.loads(item) == json.loads(wanted)
        if is_bare_word and not isinstance(item, dict | list):
            return texts_in(item) == [wanted]
        return is_text and item == wanted

    def holds(row):
        found = at(row.record, path) + at(row.unwrapped, path)
        if sign == "~":
            return contains(texts_in(found), wanted)
        items = [item for value in found for item in (value if isinstance(value, list) else [value])]
        return bool(found) and any(map(compares, items)) != (sign == "!=")

    return name[random.randrange(2) :] + sign + (
        wanted if is_number or is_bare_word else quote(wanted)
    ), holds


def index_term(random, rows, archived):
    def of_record(test):
        return lambda row: bool(row.record) and test(row.unwrapped)

    def origin(name):
        return lambda record: record["provenance"][name] or ""

    def cause(record):
        return origin("causation_event_id")(record) or record["payload"].get("trigger_event_id")

    records = [row for row in rows if row.record and row.is_committed] or rows[:1]
    some, early = random.choice(records), random.choice(records[:3]).record["event_id"]
    seq, size = some.record["sequence_number"], len(some.text)
    task, kind, actor, run = (random.choice([*names]) for names in (TASKS, LEVELS, ACTORS, RUNS))
    level = random.choice(["info", "warning", "error"])
    time, minute = datetime.fromtimestamp(some.seconds, UTC), some.seconds // 60 * 60
    known = {origin("task_id")(row.record) for row in records}
    of_records = {
        f"task:{task}": lambda r: origin("task_id")(r) == task and task in known,
        "task:T-*": lambda r: origin("task_id")(r).startswith("T-"),
        f"type:{kind}": lambda r: r["event_type"] == kind,
        "type:not*": lambda r: r["event_type"] in ("Noted", "notice"),
        "type:Not*": lambda r: r["event_type"] == "Noted",
        f"actor:{quote(actor.lower())}": lambda r: origin("actor_id")(r) == actor,
        f"run:{quote(run)}": lambda r: origin("run_id")(r) == run,
        "run:*-1*": lambda r: "-1" in origin("run_id")(r),
        "entity:a.py": lambda r: r["subjects"][0]["entity_id"] == "a.py",
        "entity:file:b.py": lambda r: r["subjects"][0]["entity_id"] == "b.py",
        "category:envelope": lambda r: r["event_category"] == "envelope",
        f"id:{some.record['event_id']}": lambda r: r["event_id"] == some.record["event_id"],
        "id:evt-a*": lambda r: r["event_id"].startswith("evt-a"),
        f"causation:{early}": lambda r: origin("causation_event_id")(r) == early,
        f"cause:{early}": lambda r: cause(r) == early,
        f"seq:{seq}..{seq + 20}": lambda r: seq <= r["sequence_number"] <= seq + 20,
        f"seq<{seq}": lambda r: r["sequence_number"] < seq,
        f"seq:{seq}": lambda r: r["sequence_number"] == seq,
        f"event_type={kind}": lambda r: r["event_type"] == kind,
    }
    choices = {text: of_record(test) for text, test in of_records.items()} | {
        f"level:{level}": lambda row: (
            (LEVELS[row.unwrapped["event_type"]] if row.record else "warning") == level
        ),
        f"size>{size}": lambda row: len(row.text) > size,
        f"size<={size}": lambda row: len(row.text) <= size,
        f"since:{time:%Y-%m-%dT%H:%M:%SZ}": lambda row: row.seconds >= some.seconds,
        f"until:{time:%Y-%m-%dT%H:%M}": lambda row: row.seconds < minute + 60,
        "is:archived": lambda row: row.segment in archived,
        "is:hot": lambda row: row.segment not in archived,
        "is:damaged": lambda row: not row.record,
        "is:uncommitted": lambda row: not row.is_committed,
    }
    return random.choice([*choices.items()])


def random_query(random, rows, archived, depth=0):
    """(text, the test of a row)."""
    roll = random.random()
    if roll < 0.15:
        text, test = random_query(random, rows, archived, depth + 1)
        return f"{random.choice(['-', 'NOT '])}({text})", lambda row: not test(row)
    if roll < 0.5 and depth < 3:
        parts = [random_query(random, rows, archived, depth + 1) for _ in range(random.randint(2, 3))]
        joint, combine = random.choice([(" ", all), (" AND ", all), (" OR ", any), (" OR ", any)])
        text = joint.join(text for text, _ in parts)
        # A conjunction binds tighter than OR, so it needs no parentheses.
        is_bare = not depth or (combine is all and random.random() < 0.5)
        return text if is_bare else f"({text})", lambda row: combine(test(row) for _, test in parts)
    make = random.choice([text_term, text_term, regex_term, field_term, field_term, None, None])
    text, test = make(random) if make else index_term(random, rows, archived)
    return ("-" + text, lambda row: not test(row)) if random.random() < 0.1 else (text, test)


def expected(rows, query, test):
    in_play = (
        row
        for row in rows
        if (row.record or "is:damaged" in query) and (row.is_committed or "is:uncommitted" in query)
    )
    return [(row.segment, row.line) for row in in_play if test(row)]
