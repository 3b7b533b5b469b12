"""The real app under a pilot: keys go in as a terminal sends them, and tests read what is drawn."""

import asyncio
import time
from contextlib import asynccontextmanager
from importlib.resources import files

from textual import events
from textual.content import Content

from explorer.log import Log
from explorer.ui.app import Explorer
from explorer.ui.session import Session

_KEY_NAMES = {
    "/": "slash",
    "#": "number_sign",
    ":": "colon",
    " ": "space",
    "?": "question_mark",
    "!": "exclamation_mark",
    "=": "equals_sign",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
}


class Watched(Explorer):
    CSS_PATH = str(files("explorer.ui") / Explorer.CSS_PATH)

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.said, self.errors = [], []

    def notify(self, message, **options):
        self.said.append(message)
        if options["severity"] == "error":
            self.errors.append(message)
        super().notify(message, **options)


def lines_of(widget):
    return [widget.render_line(y).text for y in range(widget.size.height)]


def captions_of(widget):
    return "\n".join(
        Content.from_markup(text or "").plain for text in (widget.border_title, widget.border_subtitle)
    )


class Pane:
    """`in` looks at the rows and the captions."""

    def __init__(self, widget):
        self.widget = widget

    @property
    def lines(self):
        return lines_of(self.widget)

    @property
    def rows(self):
        return [line for line in self.lines if line.strip()]

    @property
    def captions(self):
        return captions_of(self.widget)

    @property
    def selected(self):
        return next((line for line in self.lines if line[0] in "▌▎"), "")

    def row_with(self, text):
        return next(line for line in self.lines if text in line)

    def __contains__(self, text):
        return text in repr(self)

    def __repr__(self):
        return "\n".join([self.captions, *self.lines])


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot
        self.tasks, self.timeline, self.record = (
            Pane(part.pane) for part in (app.tasks, app.timeline, app.record)
        )
        self.header, self.footer, self.histogram = map(Pane, (app.header, app.footer, app.charting.histogram))

    @property
    def dialog(self):
        return Pane(self.app.screen.pane)

    @property
    def hint(self):
        return Pane(self.app.screen.query_one("#hint"))

    @property
    def typed(self):
        return self.app.screen.input.value

    @property
    def has_dialog(self):
        return len(self.app.screen_stack) > 1

    @property
    def said(self):
        return "\n".join(self.app.said)

    async def until(self, holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline, f"{self.header}\n{self.tasks}\n{self.timeline}\n{self.said}"
            await asyncio.sleep(0.005)

    async def sees(self, pane, text):
        await self.until(lambda: text in pane)
        await self.settle()

    async def drain(self):
        """Until every message that is on its way has been handled, and the screen is laid out."""
        await self.pilot.pause(0)
        screen, painted = self.app.screen, asyncio.Event()
        screen.call_after_refresh(painted.set)
        await self.until(lambda: self.app.screen is not screen or painted.is_set())
        await self.until(lambda: self.app.focused and self.app.focused.size)

    async def settle(self):
        while True:
            was_settled, screen = self.app.is_settled, self.app.screen
            await self.drain()
            if was_settled and self.app.is_settled and self.app.screen is screen:
                return
            await self.until(lambda: self.app.is_settled)

    def send(self, *keys):
        for key in keys:
            self.app.post_message(events.Key(_KEY_NAMES.get(key, key), key if len(key) == 1 else None))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.settle()

    async def enter(self, key, text):
        """Open a prompt with `key`, and answer it."""
        await self.press(key)
        self.app.screen.input.value = text
        await self.press("enter")

    async def choose(self, text):
        """The menu's first row with that text."""
        steps = self.dialog.lines.index(self.dialog.row_with(text)) - self.dialog.widget.cursor
        self.send(*"j" * steps, *"k" * -steps)
        await self.press("enter")

    async def click(self, pane, x, y, times=1):
        """Counted from the pane's first cell inside its border."""
        await self.pilot.click(
            pane.widget, (x + pane.widget.gutter.left, y + pane.widget.gutter.top), times=times
        )
        await self.settle()


@asynccontextmanager
async def running(path, size=(150, 40), query="", errors=False):
    """Unless `errors` are expected, one that the app shows fails the test."""
    with Log(path, background=True) as log, Session(log, str(path)) as session:
        app = Watched(session, query)
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(app, pilot)
            await driver.settle()
            yield driver
    assert errors or not app.errors
