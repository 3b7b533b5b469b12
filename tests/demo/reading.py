"""A plain reader of generated ledgers, which shares no code with the writer."""

import gzip
import hashlib
import json

import zstandard


def records_of(path):
    data = path.read_bytes()
    if path.suffix == ".gz":
        data = gzip.decompress(data)
    elif path.suffix == ".zst":
        data = zstandard.decompress(data)
    return [json.loads(line) for line in data.split(b"\n")[:-1]]


def segment_files(root):
    numbered = [*root.glob("events/hot/*.jsonl"), *root.glob("events/cold/archive-*")]
    return [root / "events.log", *sorted(numbered, key=lambda path: path.name.split("-")[1])]


def history(root):
    return [record for path in segment_files(root) for record in records_of(path)]


def contents(root):
    return {path.name: path.read_bytes() for path in segment_files(root)}


def kind(record):
    return record["payload"]["kind"] if record["event_type"] == "NodeTouched" else record["event_type"]


def fields(record):
    payload = record["payload"].get("stub_original_payload", record["payload"])
    return payload.get("after_state", payload)


def hash_holds(record):
    rest = {**record, "timestamp": record["timestamp"][:-1] + "+00:00"}
    return rest.pop("record_hash") == hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()
