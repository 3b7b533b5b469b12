"""A one-line question at the foot of the screen, with history, completion and faults shown in place."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from explorer.errors import EvexError, QueryError
from explorer.text import visible
from explorer.ui.bars import Bar
from explorer.ui.ink import Piece, caption

# From the text before the cursor: where the word being typed starts, and what it could become.
Completer = Callable[[str], tuple[int, Sequence[str]]]


class Entry(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, priority=True) for binding in Binding.make_bindings(Input.BINDINGS)
    ]


class Prompt(ModalScreen[None]):
    """Every key takes effect as the app receives it, so that quick typing keeps its order."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, show=False, priority=True)
        for key, action in (
            ("enter", "submit"),
            ("escape", "close"),
            ("tab", "complete"),
            ("shift+tab", "switch"),
            ("up", "recall(-1)"),
            ("down", "recall(1)"),
        )
    ]

    def __init__(
        self,
        label: str,
        hint: str,
        accept: Callable[[str], Callable[[], object]],
        value: str = "",
        history: list[str] | None = None,
        complete: Completer = lambda _: (0, ()),
        switch: Callable[[], object] | None = None,
    ) -> None:
        """`accept` raises EvexError to keep the prompt open, or returns what to do once it has closed.

        `switch` opens another prompt in place of this one.
        """
        super().__init__()
        self._label, self._advice, self._accept, self._complete = label, hint, accept, complete
        self._history = [] if history is None else history
        self._recalled = len(self._history)
        self._switch = switch
        self._fault, self._refused = "", ""  # what is wrong, and with which text
        self._hint = Bar("hint", self._hint_pieces)
        self.input = Entry(visible(value), compact=True, select_on_focus=False)
        self.input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield self._hint
        yield Container(Label(caption(self._label), id="label"), self.input, id="entry")

    def on_mount(self) -> None:
        self.set_focus(self.input)

    def action_close(self, then: Callable[[], object] = lambda: None) -> None:
        if self.is_active:
            self.dismiss()
            then()

    def action_switch(self) -> None:
        if self._switch:
            self.action_close(self._switch)

    def _hint_pieces(self, width: int) -> list[Piece]:
        if self._fault and self.input.value == self._refused:
            return [(f" ✗ {self._fault}", "error")]
        typed = self.input.value[: self.input.cursor_position]
        if typed[-1:].strip() and (options := self._complete(typed)[1]):
            return [(" Tab ", "accent"), ("  ".join(options[:40]), "dim")]
        return [(f" {self._advice}", "dim")]

    def type_in(self, text: str) -> None:
        self.input.replace(visible(text), *self.input.selection)

    def on_input_changed(self) -> None:
        self._hint.update()

    def action_submit(self) -> None:
        text = self.input.value.strip()
        try:
            then = self._accept(text)
        except EvexError as error:
            self._fault, self._refused = str(error), self.input.value
            if isinstance(error, QueryError):
                at = error.position + self.input.value.index(text)
                self._fault = f"at {at + 1}: {error}"
                self.input.cursor_position = at
            self._hint.update()
            return
        if text:
            self._history[:] = [*(old for old in self._history if old != text), text]
        self.action_close(then)

    def action_complete(self) -> None:
        typed = self.input.value[: self.input.cursor_position]
        start, options = self._complete(typed)
        if options:
            shared = "".join(
                same[0] for same in takewhile(lambda c: len(set(c)) == 1, zip(*options, strict=False))
            )
            self.input.replace(
                visible(shared if len(shared) > len(typed) - start else options[0]), start, len(typed)
            )

    def action_recall(self, step: int) -> None:
        self._recalled = max(min(self._recalled + step, len(self._history)), 0)
        self.input.value = [*self._history, ""][self._recalled]
        self.input.cursor_position = len(self.input.value)
