"""The same questions, put to lnav, ripgrep and DuckDB. Each gives None if its program is not on PATH."""

import shutil
from pathlib import Path

from tests.bench.measure import HERE, Entrant

VERSION_FLAGS = {"lnav": "-V", "rg": "--version", "duckdb": "--version"}
LNAV_COUNT = ("-c", ";SELECT count(*) AS events FROM ledger", "-c", ":write-jsonlines-to -")

# Only the fields that the question needs are parsed, which is DuckDB at its best.
_TASK_QUERY = """
SELECT event_id, "timestamp", event_type FROM read_ndjson({files}, columns = {{
    event_id: 'VARCHAR', "timestamp": 'VARCHAR', event_type: 'VARCHAR', provenance: 'STRUCT(task_id VARCHAR)',
    payload: 'STRUCT(task_id VARCHAR, after_state STRUCT(task_id VARCHAR),
                     stub_original_payload STRUCT(task_id VARCHAR))'}})
WHERE '{task}' IN (
    provenance.task_id, payload.task_id, payload.after_state.task_id, payload.stub_original_payload.task_id)
"""


def segment_files(ledger: Path) -> list[Path]:
    numbered = [*ledger.glob("events/hot/*.jsonl"), *ledger.glob("events/cold/archive-*")]
    return [ledger / "events.log", *sorted(numbered, key=lambda path: path.name.split("-")[1])]


def lnav(ledger: Path, *options: str) -> Entrant | None:
    return _peer("lnav", "-I", HERE / "lnav", *options, *segment_files(ledger))


def ripgrep(ledger: Path, text: str, *options: str) -> Entrant | None:
    return _peer("rg", "--no-config", "--no-filename", *options, "-F", text, *segment_files(ledger))


def duckdb(ledger: Path, task: str) -> Entrant | None:
    query = _TASK_QUERY.format(files=list(map(str, segment_files(ledger))), task=task)
    return _peer("duckdb", "-jsonlines", "-c", query)


def _peer(name: str, *arguments: str | Path) -> Entrant | None:
    program = shutil.which(name)
    return Entrant(name, [program, *arguments]) if program else None
