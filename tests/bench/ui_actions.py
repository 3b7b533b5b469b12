"""Walks the UI's actions on one log, and prints each one's time and the longest stall of the UI thread."""

import asyncio
import gc
import json
import sys
import tempfile
import time

from textual import events

from explorer.log import Log
from explorer.ui.app import Explorer
from explorer.ui.session import Session

_KEY_NAMES = {"/": "slash", "#": "number_sign", ":": "colon", " ": "space"}


class Walker:
    def __init__(self, app: Explorer) -> None:
        self.app, self.timings, self._stall = app, {}, 0.0

    async def watch(self) -> None:
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.001)
            self._stall = max(self._stall, time.perf_counter() - before)

    async def settle(self, is_done=None) -> None:
        """Three times in a row, so that a message on its way is not missed."""
        calm = 0
        while calm < 3:
            await asyncio.sleep(0.002)
            calm = calm + 1 if (is_done or (lambda: self.app.is_settled))() else 0

    async def do(self, name: str, *steps: str, is_done=None) -> None:
        """A step is a key, or text for the open prompt after a `>`."""
        self._stall, started = 0.0, time.perf_counter()
        for step in steps:
            if step.startswith(">"):
                await self.settle(lambda: getattr(self.app.screen, "input", None) is self.app.focused)
                self.app.screen.input.value, step = step[1:], "enter"
            self.app.post_message(events.Key(_KEY_NAMES.get(step, step), step if len(step) == 1 else None))
            await self.settle(is_done)
        await self.settle(is_done)
        if name:
            self.timings[name] = time.perf_counter() - started, self._stall

    async def tour(self, task: str, text: str, folder: str) -> None:
        await self.do("open, empty cache")
        await self.do("scan", "a")
        await self.do("sort", "o", "o", "o", "o", "o")
        await self.do("stuck tasks", "s", "s")
        await self.do("switch task", ":", f">{task}")
        await self.do("jump to the end", "G")
        await self.do("why", "w")
        await self.do("", "escape")
        await self.do("past state", "p")
        await self.do("", "p", "k")
        await self.do("export", "x", "t", f">{folder}/export.jsonl")
        await self.do("all events", "u", "g")
        await self.do("next error", "e")
        await self.do("count values", "#", "j", "enter")
        await self.do("", "escape")
        await self.do("search", "/", f">{text}", "n")
        await self.do("filter by level", "escape", "f", ">level:error")
        await self.do("filter by text", "f", f'>"{text}"')

    async def read_large_record(self) -> None:
        await self.do("open, empty cache")
        await self.do("", "tab")
        await self.do("show it", "k", is_done=lambda: len(self.app.record.shown.raw) > 10**6)
        await self.do("read it all")
        await self.do("unfold all", "tab", "plus")
        await self.do("page", *["pagedown"] * 20)
        await self.do("jump to the end", "G")
        await self.do("search inside", "/", ">no such words")
        await self.do("raw bytes", "r", "G")


async def main(path: str, *tour: str) -> None:
    gc.freeze()
    with (
        Log(path, background=True) as log,
        Session(log, "bench") as session,
        tempfile.TemporaryDirectory() as to,
    ):
        app = Explorer(session)
        async with app.run_test(size=(160, 45)):
            walker = Walker(app)
            watching = asyncio.create_task(walker.watch())
            await (walker.tour(*tour, to) if tour else walker.read_large_record())
            watching.cancel()
    print(json.dumps(walker.timings))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
