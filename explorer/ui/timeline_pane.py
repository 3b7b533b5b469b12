"""The Timeline pane."""

from collections.abc import Callable

from rich.cells import cell_len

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
_LEAST_SUMMARY = 26


class TimelinePane(ListPane):
    def __init__(self, clock: Clock) -> None:
        super().__init__("timeline")
        self.clock = clock
        self.timeline: Timeline | None = None
        self.rows: dict[int, Row] = {}
        self.find: Find | None = None
        self.scan_state = ""  # "running", "stopped" or empty
        self.spans_days = False
        self._names_tasks = True
        self.when_scrolled_back: Callable[[], object] = lambda: None  # with the mouse
        self._widest = [0, 0, 0]  # type, task and actor

    def take(self, rows: dict[int, Row]) -> None:
        """Columns are as wide as the longest value seen, so they hold still while the rows scroll."""
        self.rows = rows
        columns = {(row.type, row.task, row.actor) for row in rows.values()}
        sizes = [self._widest, *([cell_len(text) for text in texts] for texts in columns)]
        if (widest := [max(column) for column in zip(*sizes, strict=True)]) != self._widest:
            self._widest = widest
            self.redraw()

    def name_tasks(self, is_wanted: bool) -> None:
        if is_wanted != self._names_tasks:
            self._names_tasks = is_wanted
            self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.when_scrolled_back()

    on_scroll_up = on_scroll_to = on_mouse_scroll_up  # the scrollbar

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
            lost = f"╳╳ Gap: {plural(marker.events, 'event')} discarded"
            texts = [f"{lost} (seq {marker.first_seq}–{marker.last_seq}); no scan can fill it"]
            texts += [f"{lost}; no scan can fill it", lost]
            return [(next((text for text in texts if len(text) <= width), lost), "dim")]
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
                [f"Partial: scan stopped, {amount} not read.", f"Partial: {count} not read.", "Partial."],
                "a: go on",
            )
        else:
            lack = "not searched" if is_filtered and marker.events is None else "not in the index"
            texts = [f"Archived history: {amount}, {lack}.", f"{amount}, {lack}.", f"{count} {lack}.", count]
            key = "a: slow scan"
        text = next((text for text in texts if len(text) + len(key) + 4 <= width), texts[-1])
        return [(f"░░ {text} ", "archive"), (key, "bold")]

    def _event(self, row: Row, width: int) -> list[Piece]:
        sign, type_ink, summary_ink = _LEVELS[row.mark]
        with_date = width >= 110 and self.spans_days
        time = self.clock.text(row.seconds, "%m-%d %H:%M:%S" if with_date else "%H:%M:%S")
        pieces = [
            ("░" if row.archived else " ", "archive"),
            (time.rjust(14 if with_date else 8), "archive" if row.archived else "dim"),
        ]
        if width >= 56:
            pieces.append((f" {_gap_text(row.gap):>6}", "plain" if (row.gap or 0) >= _LONG_WAIT else "faint"))
        pieces.append((f" {sign} ", type_ink))
        kind, task, actor = self._widest
        kind = min(kind, 28 if width >= 125 else 22 if width >= 64 else 18)
        if width - width_of(pieces) - kind < 8:
            return [*pieces, (row.type, type_ink)]
        pieces.append((fit(row.type, kind) + " ", type_ink))
        # The task and the actor are shown while the summary keeps its room.
        is_all = self._names_tasks and bool(self.timeline and self.timeline.request.task is None)
        for text, cells, ink in (
            (row.task, min(task, 12) * is_all, "accent"),
            (row.actor, min(actor, 16 if width >= 125 else 11), "dim"),
        ):
            if cells and width - width_of(pieces) - cells > _LEAST_SUMMARY:
                pieces.append((fit(text, cells) + " ", ink))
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


def _gap_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return "+-"[seconds < 0] + duration_text(round(abs(seconds), 3)) if abs(seconds) >= 0.0005 else "+0"
