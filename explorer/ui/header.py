"""What the header says: how much has been read, and all that has not."""

from collections.abc import Collection
from typing import NamedTuple

from explorer.index.view import View
from explorer.progress import Progress
from explorer.text import plural, size_text
from explorer.ui.ink import Piece, width_of
from explorer.ui.session import Session

_MAP_CELLS = 12


class Totals(NamedTuple):
    """A view's counts, made in a lane since some of them need the index."""

    hot_events: int = 0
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
            view.hot_events,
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
    label, origin = session.label, session.log.origin
    state: Piece = ("● live", "success")
    if progress := progress or session.progress:
        filled = progress.percent // 10
        stop = " · Esc stops" * (progress is not session.progress)
        state = (f"{progress.work} {'━' * filled}{'┄' * (10 - filled)} {progress.percent}%{stop}", "accent")
    elif not session.is_ready:
        state = ("Opening…", "accent")
    elif origin.pipes and not origin.flowing:
        state = ("■ input ended", "dim")
    archives = plural(totals.hidden_archives, "archive")
    lack = "not read: partial" if is_partial else "not scanned"
    marker = [f"{archives} ({size_text(totals.hidden_bytes)}) {lack}, not in the index · a: slow scan"]
    marker += [
        f"{archives} ({size_text(totals.hidden_bytes)}) {lack} · a: scan",
        f"{archives} {lack} · a",
        f"{archives} {lack}",
    ]
    if not totals.hidden_archives:
        marker = [f"{plural(totals.archives, 'archive')} scanned", ""] if totals.archives else [""]
    odd = [
        (count, word)
        for count, word in ((totals.damaged, "damaged"), (totals.uncommitted, "uncommitted"))
        if count
    ]
    faults = len(totals.problems) + bool(session.fault)
    odd_text = " · ".join(
        [*(f"{count:,} {word}" for count, word in odd), *[plural(faults, "problem")] * bool(faults)]
    )
    odd_short = f"{sum(count for count, _ in odd) + faults:,} odd"
    facts = [
        (
            [
                label,
                "…" + label[-23:] if len(label) > 24 else label,
                label.rstrip("/").removesuffix("/.towow").rpartition("/")[2][-16:],
                "",
            ],
            "plain",
        ),
        ([state[0]] * 3 + [state[0].replace("━", "").replace("┄", "").replace("  ", " ")], state[1]),
        ([plural(totals.shown_events, "event")] * 4 + [""], "plain"),
        ([totals.segments, totals.segments, ""], "dim"),
        (marker, "archive" if totals.hidden_archives else "dim"),
        ([f"! {odd_text}"] * 4 + [f"! {odd_short}"] if odd_text else [""], "error" if faults else "warning"),
    ]
    for level in range(5):
        chosen = [(texts[min(level, len(texts) - 1)], ink) for texts, ink in facts]
        pieces = [(" evex", "bold"), *((f"  {text}", ink) for text, ink in chosen if text)]
        if width_of(pieces) <= width:
            break
    return pieces
