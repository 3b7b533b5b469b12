"""The timeline's masks against a plain list of rows."""

import random

import pytest

from explorer.formats.base import NOISE
from explorer.index.event import Event
from explorer.log import Log
from explorer.ui.timeline_model import Request, Timeline, scope


def naive_rows(events, request):
    """Each row is a list of events, or None for a marker."""

    def folds(event):
        is_unfolded = any(first <= event.place <= last for first, last in request.unfolded)
        return request.folds_noise and event.mark == NOISE and not is_unfolded

    rows = []
    for event in events:
        if event.archived and event.file not in request.revealed:
            rows += [None] * (not rows or rows[-1] is not None)
        elif rows and rows[-1] and folds(event) and folds(rows[-1][-1]):
            rows[-1].append(event)
        else:
            rows.append([event])
    return rows


@pytest.mark.parametrize("seed", range(8))
def test_rows_agree_with_a_naive_list(ledger, seed):
    chance = random.Random(seed)
    steps = [ledger.heartbeat] * 6 + [
        lambda: ledger.dispatch("T-1"),
        lambda: ledger.heartbeat(failure="down"),
    ]
    ledger.create_task("T-1", "Something to dispatch")
    timeline, request = None, Request()
    with Log(ledger.root) as log:
        for _ in range(15):
            for step in chance.choices(steps, k=chance.randint(1, 9)):
                step()
            if chance.random() < 0.4 and (sealed := ledger.rotate() - 1) and chance.random() < 0.5:
                ledger.archive(sealed)
            log.refresh()
            events, view = list(log.events()), log.view
            if chance.random() < 0.5:  # otherwise the last timeline's blocks are reused
                request = Request(
                    revealed=frozenset(file.name for file in view.archives if chance.random() < 0.5),
                    folds_noise=chance.random() < 0.9,
                    unfolded=(tuple(sorted(event.place for event in chance.choices(events, k=2))),)
                    * chance.randint(0, 1),
                )
            within = scope(request, view)
            timeline = Timeline(view, request, [(span, within(span)) for span in view.spans], False, timeline)

            rows = naive_rows(events, request)
            assert (len(timeline), timeline.events) == (len(rows), sum(len(row or ()) for row in rows))
            for index, row in enumerate(rows):
                assert timeline.index_of(timeline.place_at(index)) == index
                if row is None:
                    assert not isinstance(timeline.at(index), Event)
                else:
                    assert (timeline.at(index), timeline.run_length(index)) == (row[0], len(row))
                    assert {timeline.index_of(event.place) for event in row} == {index}
