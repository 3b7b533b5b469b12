"""What the header says: how much has been read, and all that has not."""

from collections.abc import Collection
from typing import NamedTuple

from explorer.index.view import View
from explorer.progress import Progress
from explorer.text import plural, size_text
from explorer.ui.ink import Piece, end_of, width_of
from explorer.ui.session import Session

_MAP_CELLS = 12
# The facts in the order in which they give way, one wording at a time.
_SHRINKING = (
    *("path", "map", "path", "archives", "state", "archives"),
    *("path", "archives", "odd", "events", "archives"),
)

Wordings = tuple[list[str], str]  # the longest first, and their ink


class Totals(NamedTuple):
    """A view's counts, made in a lane since some of them need the index."""

    shown_events: int = 0
    damaged: int = 0
    uncommitted: int = 0
    hidden_archives: int = 0
    hidden_bytes: int = 0
    archives: int = 0
    unscanned: int = 0
    segments: str = ""
    problems: tuple[str, ...] = ()

    @classmethod
    def of(cls, view: View, revealed: Collection[str]) -> "Totals":
        unscanned = {file.name for file in view.unscanned}
        hidden = {
            file.name: file for file in view.archives if file.name in unscanned or file.name not in revealed
        }
        files = view.listed if hidden else ()
        cells = min(len(files), _MAP_CELLS)
        groups = (
            files[len(files) * cell // cells : len(files) * (cell + 1) // cells] for cell in range(cells)
        )
        scanned = (span for span in view.spans if span.file.archived and span.file.name in revealed)
        return cls(
            view.hot_events + sum(span.event_count - len(span.twins) for span in scanned),
            view.damaged_lines,
            view.uncommitted,
            len(hidden),
            sum(file.size for file in hidden.values()),
            len(view.archives),
            len(unscanned),
            "".join("░" if any(file.name in hidden for file in group) else "▇" for group in groups),
            (*view.faults, *view.warnings()),
        )


def header(
    session: Session, totals: Totals, progress: Progress | None, is_partial: bool, width: int
) -> list[Piece]:
    """Each fact has shorter wordings, which are taken in turn until the line fits."""
    label = session.label
    name = label.rstrip("/").removesuffix("/.towow").rpartition("/")[2][-16:]
    facts = {
        "path": ([label, end_of(label, 24), name, ""], "plain"),
        "state": _state(session, progress),
        "events": ([plural(totals.shown_events, "event"), ""], "plain"),
        "map": ([totals.segments, ""], "dim"),
        "archives": _archives(totals, is_partial),
        "odd": _odd(totals, len(totals.problems) + bool(session.fault)),
    }
    for shrunk in (*_SHRINKING, "path"):
        pieces = [(" evex", "bold"), *((f"  {texts[0]}", ink) for texts, ink in facts.values() if texts[0])]
        if width_of(pieces) <= width:
            break
        del facts[shrunk][0][: len(facts[shrunk][0]) > 1]
    return pieces


def _state(session: Session, progress: Progress | None) -> Wordings:
    if progress := progress or session.progress:
        filled = progress.percent // 10
        end = f"{progress.percent}%" + " · Esc stops" * (progress is not session.progress)
        return [
            f"{progress.work} {'━' * filled}{'┄' * (10 - filled)} {end}",
            f"{progress.work} {end}",
        ], "accent"
    if not session.is_ready:
        return ["Opening…"], "accent"
    origin = session.log.origin
    return (["■ input ended"], "dim") if origin.pipes and not origin.flowing else (["● live"], "success")


def _archives(totals: Totals, is_partial: bool) -> Wordings:
    if not totals.hidden_archives:
        return [f"{plural(totals.archives, 'archive')} scanned" * bool(totals.archives), ""], "dim"
    count, size = plural(totals.hidden_archives, "archive"), size_text(totals.hidden_bytes)
    lack = "not read: partial" if is_partial else "not scanned" if totals.unscanned else "not shown"
    return [
        f"{count} ({size}) {lack}, not in the index · a: slow scan",
        f"{count} ({size}) {lack} · a: slow scan",
        f"{count} {lack} · a: slow scan",
        f"{count} {lack} · a: scan",
        f"{count} {lack}",
    ], "archive"


def _odd(totals: Totals, faults: int) -> Wordings:
    counts = {
        f"{totals.damaged:,} damaged": totals.damaged,
        f"{totals.uncommitted:,} uncommitted": totals.uncommitted,
        plural(faults, "problem"): faults,
    }
    if not (words := " · ".join(text for text, count in counts.items() if count)):
        return [""], "plain"
    return [f"! {words}", f"! {sum(counts.values()):,} odd"], "error" if faults else "warning"
