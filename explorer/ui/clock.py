"""Times on screen: UTC, local or relative."""

import time

from explorer.text import duration_text

MODES = ("UTC", "local", "relative")


class Clock:
    def __init__(self) -> None:
        self.mode = MODES[0]

    def next_mode(self) -> None:
        self.mode = MODES[(MODES.index(self.mode) + 1) % len(MODES)]

    @property
    def label(self) -> str:
        return f"local ({time.strftime('%Z')})" if self.mode == "local" else self.mode

    def text(self, seconds: float | None, pattern: str = "%H:%M:%S") -> str:
        if seconds is None:
            return ""
        if self.mode == "relative":
            return f"{age(seconds)} ago" if seconds <= time.time() else f"in {age(seconds)}"
        return time.strftime(pattern, time.gmtime(seconds) if self.mode == "UTC" else time.localtime(seconds))


def age(seconds: float) -> str:
    return duration_text(max(abs(time.time() - seconds), 1))
