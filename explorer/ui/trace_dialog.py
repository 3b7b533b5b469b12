"""The failure trace, over the panes."""

from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from explorer.tasks import report
from explorer.tasks.trace import ATTEMPT, CAUSE, FAILURE, RECOVERY, Step, Trace
from explorer.ui.dialogs import Dialog, Lines
from explorer.ui.ink import Piece, width_of, wrapped
from explorer.ui.task_pane import SIGNS

if TYPE_CHECKING:
    from explorer.ui.app import Explorer

_INKS = {ATTEMPT: "bold", CAUSE: "warning", FAILURE: "error", RECOVERY: "success"}
_INDENT = 6
_NARROW = 95


class TracePane(Lines):
    """A step's lines are worded when they come into view, since a trace can have very many."""

    def __init__(self, app: "Explorer") -> None:
        super().__init__()
        self._clock = app.clock
        self.rows: list[tuple[Step | None, list[Piece] | None]] = []
        self.first_unrecovered: Step | None = None

    def pieces(self, index: int, width: int) -> list[Piece]:
        step, pieces = self.rows[index]
        if pieces is not None or step is None:
            return pieces or []
        notes = ", ".join(report.remarks(step, self.first_unrecovered))
        indent = " " if step.role == ATTEMPT else "   "
        role = f"{indent}{report.SIGNS[step.role]} {report.label(step)}", _INKS[step.role]
        kind = f"  {step.type}", "primary"
        remarks = f"  {notes}" if notes else "", "error" if step is self.first_unrecovered else "accent"
        archived = ("  ░ archived" if width > _NARROW else " ░") * step.event.span.file.archived, "archive"
        # The remarks say most, so the time gives way to them, and then the type.
        for pattern in ("%m-%d %H:%M:%S", "%H:%M:%S", "") if width > _NARROW else ("%H:%M", ""):
            time = pattern and f"  {self._clock.text(step.seconds, pattern)}"
            if width_of(line := [role, (time, "dim"), kind, remarks, archived]) <= width:
                return line
        return [role, remarks, archived, kind]


class TraceDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "close", show=False),
        Binding("a", "scan", show=False),
        Binding("y", "copy", show=False),
        Binding("x", "save", show=False),
    ]

    def __init__(self, explorer: "Explorer", trace: Trace) -> None:
        self._explorer, self.trace, self._lines = explorer, trace, TracePane(explorer)
        keys = "Enter go to the event · y copy · x save as Markdown · Esc close"
        super().__init__(f"Why · {trace.task.id[:60]}", keys, self._lines)
        self.pane.when_chosen, self.pane.when_resized = self._jump, self.pane.move_to_middle

    def on_mount(self) -> None:
        self._lay_out()

    def on_resize(self) -> None:
        if self.app.size != self._laid_out_for:
            self._lay_out()

    def _lay_out(self) -> None:
        trace, pane, self._laid_out_for = self.trace, self._lines, self.app.size
        width = self.text_width - _INDENT
        chosen = pane.rows[pane.cursor][0] if pane.rows else None
        pane.first_unrecovered = first = trace.first_unrecovered
        sign, ink = SIGNS[trace.task.status]
        rows = pane.rows = [(None, [(f" {sign} ", ink), (trace.task.title or trace.task.id, "bold")])]
        headline = f"{report.headline(trace)} · times {self._explorer.clock.label}"
        rows += ((None, [(f"   {line}", "dim")]) for line in wrapped(headline, width + 3))
        if trace.unread_archives:
            lack = f" ░░ Partial: {report.lack(trace)} "
            rows.append((None, [(lack, "archive"), ("a: slow scan", "bold")]))
        steps = report.shown_steps(trace)
        for number, step in enumerate(steps):
            if step.role == ATTEMPT or not number:
                rows.append((None, []))
            rows.append((step, None))
            lines = (part for line in step.words.splitlines() for part in wrapped(line, width))
            rows += (
                (step, [(" " * _INDENT + line, "dim" if step.role == ATTEMPT else "plain")]) for line in lines
            )
        # The cursor starts where the reader wants to end up: on the cause.
        failure = first or next(iter(trace.failures), None)
        chosen = chosen or (failure and (failure.reason or failure)) or next(iter(steps), None)
        pane.styles.height = min(len(rows) + 3, self.app.size.height * 9 // 10)
        cursor = next((n for n, (step, _) in enumerate(rows) if step is chosen), 0) if chosen else 0
        pane.set_rows(len(rows), cursor)
        pane.move_to_middle()

    def _jump(self) -> None:
        if step := self._lines.rows[self.pane.cursor][0]:
            self.action_close()
            self._explorer.moving.show_event(step.event, self.trace.task.id)

    def action_scan(self) -> None:
        self._explorer.scanning.start(
            lambda: self._explorer.tracing.with_trace(self._replace, self.trace.task.id)
        )

    def _replace(self, trace: Trace) -> None:
        if self.is_attached:
            self.trace, self._lines.rows = trace, []
            self._lay_out()

    def action_copy(self) -> None:
        self._explorer.taking.copy_item(self._explorer.taking.trace_item(self.trace))

    def action_save(self) -> None:
        self._explorer.taking.ask_path(self._explorer.taking.trace_item(self.trace))
