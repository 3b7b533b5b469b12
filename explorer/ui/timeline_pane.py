"""The Timeline pane."""

from explorer.formats.base import BLANK, DAMAGED, DEBUG, ERROR, INFO, NOISE, WARNING
from explorer.index.view import Gap
from explorer.text import duration_text, plural, size_text
from explorer.ui.clock import Clock
from explorer.ui.ink import Piece, fit, marked, width_of
from explorer.ui.list_pane import ListPane
from explorer.ui.timeline_model import Archives, Timeline
from explorer.ui.timeline_rows import Find, Row

# The sign, and the inks of the type and the summary.
_LEVELS = {
    NOISE: (" ", "dim", "dim"),
    DEBUG: (" ", "dim", "dim"),
    INFO: (" ", "primary", "plain"),
    WARNING: ("▲", "warning", "plain"),
    ERROR: ("✗", "error", "error"),
    DAMAGED: ("¿", "warning", "dim"),
    BLANK: (" ", "dim", "dim"),
}
_LARGE = 20_000
_LONG_WAIT = 600


class TimelinePane(ListPane):
    def __init__(self, clock: Clock) -> None:
        super().__init__("timeline")
        self.clock = clock
        self.timeline: Timeline | None = None
        self.rows: dict[int, Row] = {}
        self.find: Find | None = None
        self.scan_state = ""  # "running", "stopped" or empty
        self.spans_days = False

    def _marker(self, index: int) -> Archives | Gap | None:
        found = None if index in self.rows or not self.timeline else self.timeline.at(index)
        return found if isinstance(found, Archives | Gap) else None

    def ground(self, index: int) -> str:
        return "marker" if self._marker(index) else "plain"

    def pieces(self, index: int, width: int) -> list[Piece]:
        if row := self.rows.get(index):
            return self._event(row, width)
        marker = self._marker(index)
        if isinstance(marker, Gap):
            seqs = f" (seq {marker.first_seq}–{marker.last_seq})" if width > 80 else ""
            return [(f"╳╳ Gap: {plural(marker.events, 'event')} discarded{seqs}; no scan can fill it", "dim")]
        return self._archives(marker, width) if marker else [("  …", "faint")]

    def _archives(self, marker: Archives, width: int) -> list[Piece]:
        count, size = plural(len(marker.files), "archive"), size_text(sum(file.size for file in marker.files))
        amount = (
            f"{count} ({size})" if marker.events is None else f"{plural(marker.events, 'event')} in {count}"
        )
        is_filtered = bool(self.timeline and self.timeline.request.search)
        faults = self.timeline.view.faults if self.timeline else ()
        if any(fault.startswith(file.name) for fault in faults for file in marker.files):
            texts, key = (
                [f"Partial: {count} not read to the end; part is cut or corrupt", "Partial: archive damaged"],
                "",
            )
        elif self.scan_state == "running":
            texts, key = [f"Scanning archived history: {amount} to go.", f"Scanning {count}."], "Esc: stop"
        elif self.scan_state == "stopped":
            texts, key = (
                [f"Partial: scan stopped, {amount} not read.", f"Partial: {count} not read."],
                "a: go on",
            )
        else:
            lack = "not searched" if is_filtered and marker.events is None else "not in the index"
            texts = [f"Archived history: {amount}, {lack}.", f"{amount}, {lack}.", f"{count} {lack}.", amount]
            key = "a: slow scan"
        text = next((text for text in texts if len(text) + len(key) + 4 <= width), texts[-1])
        return [(f"░░ {text} ", "archive"), (key, "bold")]

    def _event(self, row: Row, width: int) -> list[Piece]:
        sign, type_ink, summary_ink = _LEVELS[row.mark]
        with_date = width >= 110 and self.spans_days
        pieces = [
            ("░" if row.archived else " ", "archive"),
            (
                self.clock.text(row.seconds, "%m-%d %H:%M:%S" if with_date else "%H:%M:%S").rjust(
                    14 if with_date else 8
                ),
                "archive" if row.archived else "dim",
            ),
        ]
        if width >= 64:
            gap = (
                ""
                if row.gap is None
                else "+-"[row.gap < 0] + duration_text(abs(row.gap))
                if row.gap
                else "+0"
            )
            pieces.append((f" {gap:>6}", "plain" if (row.gap or 0) >= _LONG_WAIT else "faint"))
        kind = "not JSON" if row.mark == DAMAGED else row.type
        pieces += [
            (f" {sign} ", type_ink),
            (fit(kind, 28 if width >= 125 else 22 if width >= 64 else 17) + " ", type_ink),
        ]
        is_all = bool(self.timeline and self.timeline.request.task is None)
        if is_all and width >= 84:
            pieces.append((fit(row.task, 10) + " ", "accent"))
        if width >= 92 + 22 * is_all:
            pieces.append((fit(row.actor, 16 if width >= 125 else 11) + " ", "dim"))
        if row.events > 1:
            pieces.append((f"×{row.events:,} ", "accent"))
        if row.uncommitted:
            pieces.append(("uncommitted ", "warning"))
        size = [(f" {size_text(row.size)} ", "accent")] if row.size >= _LARGE else []
        return [
            *pieces,
            *marked(fit(row.summary, width - width_of(pieces + size)), summary_ink, self.find),
            *size,
        ]
