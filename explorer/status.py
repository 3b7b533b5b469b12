"""The report of `evex status`."""

from typing import Any

from explorer.history import History
from explorer.progress import Monitor
from explorer.tasks.board import Board
from explorer.tasks.state import IS_TASK
from explorer.text import encodable


def status(history: History, board: Board, monitor: Monitor) -> dict[str, Any]:
    view = history.view
    fold = board.update(view, monitor)
    snapshot = board.snapshot
    hot_files = [file for file in view.listed if not file.archived]
    return {
        "path": encodable(history.origin.label),
        "formats": sorted({shown.indexed.dialect.name for shown in view.files if shown.rows}),
        "hot_files": len(hot_files),
        "hot_bytes": sum(file.size for file in hot_files),
        "hot_events": view.hot_events,
        "archives": len(view.archives),
        "archive_bytes": sum(file.size for file in view.archives),
        "archives_unscanned": len(view.unscanned),
        "archived_events": view.events - view.hot_events,
        "discarded_events": sum(gap.events for gap in view.gaps),
        "tasks": sum(state[IS_TASK] for state in fold.states.values()),
        "damaged_lines": view.damaged_lines,
        "uncommitted": view.uncommitted,
        "lines_parsed": history.lines_parsed,
        "index_bytes": history.hot.shelf.store.size,
        "catalogue_bytes": history.catalogue.indexer.shelf.store.size,
        "cache": encodable(history.folder.path),
        "cache_fault": history.hot.shelf.store.fault or None,
        "snapshot": snapshot
        and {
            "name": snapshot.name,
            "position": {
                "events": snapshot.events,
                "files": snapshot.files,
                "file": snapshot.last_file,
                "line": snapshot.last_line,
            },
            "bytes": snapshot.size,
            "build_ms": snapshot.build_ms,
            "restored": snapshot is board.restored,
        },
        "events_replayed": board.replayed,
        "snapshot_fallbacks": list(map(encodable, board.fallbacks)),
    }
