"""Taking things away: to the clipboard, a file, a pager or an editor."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from explorer.errors import EvexError
from explorer.index.selection import Selection
from explorer.progress import Monitor
from explorer.text import encodable, one_line, plural, size_text, visible
from explorer.ui.control import Control
from explorer.ui.dialogs import Choice, Menu
from explorer.ui.saving import write_file

if TYPE_CHECKING:
    from explorer.tasks.trace import Trace

LARGEST_COPY = 74_000  # bytes; many terminals silently drop a longer clipboard sequence


class Item(NamedTuple):
    noun: str
    file_name: str
    content: Callable[[], Iterable[bytes]]  # called in a lane
    caveat: str = ""


class Taking(Control):
    def _items(self) -> dict[str, tuple[Item, str]]:
        """What can be taken from the selected record, by key, each with a preview."""
        items: dict[str, tuple[Item, str]] = {}
        if (shown := self.app.record.shown) and not shown.fault:
            event = shown.event
            if selection := self.app.record.pane.selected():
                value = Item("the value", "value.txt", lambda: [encodable(selection.text()).encode()])
                items["v"] = value, one_line(selection.value[:200].decode(errors="replace"))
                items["p"] = Item("its jq path", "", lambda: [encodable(selection.jq).encode()]), selection.jq
            items["i"] = (
                Item("the id", "", lambda: [(event.id or encodable(f"{event.file}:{event.line}")).encode()]),
                "or FILE:LINE, if it has none",
            )
            items["r"] = Item("the record", "record.json", lambda: [shown.raw]), size_text(len(shown.raw))
        return items

    def trace_item(self, trace: "Trace") -> Item:
        from explorer.tasks.report import markdown

        return Item(
            "the trace", f"why-{_safe(trace.task.id)}.md", lambda: (part.encode() for part in markdown(trace))
        )

    def copy(self) -> None:
        choices = [
            Choice(item.noun, detail, partial(self.copy_item, item), key)
            for key, (item, detail) in self._items().items()
        ]
        if choices:
            self.app.open_dialog(Menu("Copy", choices))
        else:
            self.app.say("Select an event first")

    def copy_item(self, item: Item) -> None:
        def done(data: bytes) -> None:
            if len(data) > LARGEST_COPY:
                self.app.say(
                    f"{size_text(len(data))} is too much for a terminal's clipboard; save it instead"
                )
                self.ask_path(item)
            else:
                self.app.copy_to_clipboard(data.decode(errors="replace"))
                self.app.say(f"Sent {item.noun} to the terminal's clipboard")

        self.errand(lambda _: b"".join(item.content()), done)

    def export(self) -> None:
        items = {key: found for key, found in self._items().items() if found[0].file_name}
        if timeline := self.app.timeline.pane.timeline:
            left_out = len(timeline.left_out)
            caveat = (
                f"; {plural(left_out, 'archive')} left out" * bool(left_out)
                + "; partial" * timeline.is_partial
            )
            name = f"{_safe(timeline.request.task or 'events')}.jsonl"
            item = Item(
                "the timeline", name, lambda: Selection(timeline.view, timeline.hits).json_lines(), caveat
            )
            items["t"] = item, f"{plural(timeline.events, 'line')} as they were written{caveat}"
        choices = [
            Choice(item.noun, detail, partial(self.ask_path, item), key)
            for key, (item, detail) in items.items()
        ]
        save_trace = partial(self.app.tracing.with_trace, lambda trace: self.ask_path(self.trace_item(trace)))
        self.app.open_dialog(
            Menu("Save to a file", [*choices, Choice("the failure trace", "as Markdown", save_trace, "w")])
        )

    def ask_path(self, item: Item) -> None:
        from explorer.ui.prompt import Prompt

        def accept(text: str) -> Callable[[], None]:
            if not text:
                raise EvexError("name a file")
            return partial(self._save, item, os.path.abspath(os.path.expanduser(text)), False)

        name = (
            f"~/{item.file_name}"
            if self.log.origin.contains(os.path.abspath(item.file_name))
            else item.file_name
        )
        self.app.open_dialog(Prompt(f"save {item.noun} as", "Enter saves · Esc cancels", accept, name))

    def _save(self, item: Item, path: str, may_replace: bool) -> None:
        def work(monitor: Monitor) -> int | None:
            if self.log.origin.contains(os.path.realpath(path)):
                raise EvexError(f"{path} is part of the log, and evex never writes there")
            return write_file(path, item.content(), may_replace, monitor)

        def done(size: int | None) -> None:
            if size is not None:
                self.app.say(f"Saved {size_text(size)} to {path}{item.caveat}")
                return
            choices = [
                Choice("Choose another name", "", partial(self.ask_path, item), "n"),
                Choice("Overwrite it", "", partial(self._save, item, path, True), "o"),
            ]
            self.app.open_dialog(Menu(f"{path} exists", choices))

        # In a lane of its own, so that neither the next key nor the next export cancels it.
        self.app.new_lane().submit(work, done)

    def page(self) -> None:
        self._open_with(os.environ.get("PAGER") or "less")

    def edit(self) -> None:
        self._open_with(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")

    def _open_with(self, program: str) -> None:
        import tempfile

        from explorer.query.fields import pretty

        if not (shown := self.app.record.shown) or shown.fault:
            self.app.say("Select an event first")
            return
        selection = self.app.record.pane.selected() if self.app.focused_pane == "record" else None

        def write(_: Monitor) -> str:
            is_text = selection is not None and selection.value.startswith(b'"')
            text = (
                selection.text()
                if selection and is_text
                else pretty(shown.raw).decode(errors="backslashreplace")
            )
            # A pager may pass control characters on to the terminal.
            with tempfile.NamedTemporaryFile(
                "w", encoding="utf-8", prefix="evex-", suffix=".txt" if is_text else ".json", delete=False
            ) as copy:
                copy.writelines(visible(line) + "\n" for line in text.split("\n"))
            return copy.name

        self.errand(write, partial(self._run, program))

    def _run(self, program: str, path: str) -> None:
        import shlex
        import signal
        import subprocess

        from textual.app import SuspendNotSupported

        fault: Exception | None = None
        # Ctrl+C is meant for the pager, which shares our terminal.
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            with self.app.suspend():
                try:
                    subprocess.run([*shlex.split(program), path], check=False)
                except (OSError, ValueError) as error:  # caught here, so that the app resumes
                    fault = error
        except SuspendNotSupported as error:
            fault = error
        signal.signal(signal.SIGINT, handler)
        with suppress(OSError):
            os.unlink(path)
        if fault:
            self.app.say(f"Cannot run {program}: {fault}", "error")


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:60]
