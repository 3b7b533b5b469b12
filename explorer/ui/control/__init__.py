"""The parts that drive the panes: each turns keys into work for a lane, and its result into what is shown."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from explorer.index.event import Event
from explorer.progress import Monitor

if TYPE_CHECKING:
    from explorer.ui.app import Explorer

Result = TypeVar("Result")


class Control:
    def __init__(self, app: "Explorer") -> None:
        self.app, self.log = app, app.source

    def errand(self, work: Callable[[Monitor], Result], done: Callable[[Result], object]) -> None:
        self.app.errands.submit(lambda monitor: self.log.steadily(lambda: work(monitor)), done)

    def selected_event(self) -> Event | None:
        """The event under the timeline's cursor. If there is none, the user is told."""
        if (event := self.app.timeline.event) is None:
            self.app.say("Select an event first")
        return event
