"""Keeps the timeline's rows read a page ahead each way, before the cursor gets there."""

from typing import TYPE_CHECKING

from explorer.progress import Monitor
from explorer.ui.control import Control
from explorer.ui.timeline_rows import Row, load_rows

if TYPE_CHECKING:
    from explorer.ui.app import Explorer


class Paging(Control):
    def __init__(self, app: "Explorer") -> None:
        super().__init__(app)
        self._lane = app.new_lane(follows_view=True)
        self._loaded = range(0)

    def restart(self) -> None:
        self._loaded = range(0)
        self.read_ahead()

    def read_ahead(self) -> None:
        pane = self.app.timeline.pane
        timeline, top, height = pane.timeline, pane.top, pane.page_rows
        near = range(max(top - height // 2, 0), min(top + height + height // 2, pane.count))
        if not timeline or (near.start in self._loaded and near.stop - 1 in self._loaded):
            return
        self._loaded = wanted = range(max(top - 2 * height, 0), top + 3 * height)
        find, have = pane.find, pane.rows

        def show(rows: dict[int, Row]) -> None:
            if pane.timeline is timeline:
                on_screen = range(pane.top, pane.top + pane.page_rows)  # it may have grown meanwhile
                is_lacking = any(row not in pane.rows and row in rows for row in on_screen)
                pane.take({index: row for index, row in pane.rows.items() if index in wanted} | rows)
                if is_lacking:
                    pane.redraw()
                    self.app.timeline.show_selected()

        def work(monitor: Monitor) -> dict[int, Row]:
            page = load_rows(timeline, range(top, top + height), find, monitor, have)
            self._lane.stream(monitor, lambda: show(page))
            return load_rows(timeline, wanted, find, monitor, have | page)

        self._lane.submit(work, show)
