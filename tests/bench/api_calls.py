"""`api_calls.py PATH TASK TEXT EVENT` prints the seconds that each API call takes on a warm index."""

import json
import sys
import time

import explorer


def main(path: str, task: str, text: str, event: str) -> None:
    started = time.perf_counter()
    with explorer.open(path) as log:
        seconds = {"open()": time.perf_counter() - started}
        calls = {
            "tasks()": lambda: sum(1 for _ in log.tasks()),
            "events(task)": lambda: sum(1 for _ in log.events(f"task:{task}")),
            "events(task), .raw": lambda: sum(len(found.raw) for found in log.events(f"task:{task}")),
            "events(task), .body": lambda: sum(len(found.body) for found in log.events(f"task:{task}")),
            "events(text)": lambda: sum(1 for _ in log.events(f'"{text}"')),
            "counts(type)": lambda: log.counts("type"),
            "task(id)": lambda: log.task(task),
            "why(id)": lambda: log.why(task),
            "get(id)": lambda: log.get(event).body,
            "id in log": lambda: event in log,
            "refresh()": log.refresh,
        }
        for name, call in calls.items():
            started = time.perf_counter()
            call()
            seconds[name] = time.perf_counter() - started
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
