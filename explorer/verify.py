"""Checking the index, the catalogue and each snapshot against a full replay, and the log against itself."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import compress, zip_longest
from typing import Any, NamedTuple

from explorer import workers
from explorer.errors import LogChangedError
from explorer.formats.base import NO_SEQ
from explorer.formats.links import Links
from explorer.formats.record import read_record
from explorer.history import History
from explorer.index.build import link_sections
from explorer.index.dialect import Dialect
from explorer.index.indexed import IndexedFile, Part
from explorer.index.masks import flags_of, rows_of
from explorer.index.merge import merged
from explorer.index.part import SECTIONS, decode, section_key
from explorer.index.view import View
from explorer.progress import Monitor, Progress
from explorer.source.cache import CacheFolder
from explorer.source.files import LogFile
from explorer.source.lines import line_batches
from explorer.source.reading import opened_at
from explorer.tasks.board import Board, tasks_in
from explorer.tasks.fold import Fold, OutOfOrderError
from explorer.tasks.snapshots import UnusableError
from explorer.tasks.task import Task


class Verdict(NamedTuple):
    events: int
    snapshots: int
    differences: list[str]  # in what evex derived; each has been rebuilt
    hash_mismatches: list[str]  # FILE:LINE
    repeated_seqs: list[int]
    damaged_lines: int
    uncommitted: int
    uncommitted_batches: int


def verify(history: History, board: Board, monitor: Monitor) -> Verdict:
    history.refresh(monitor)
    history.scan(monitor)
    history.forget()  # so that it is the cache on disk that is checked
    view, differences = history.view, []
    with ExitStack() as stack:
        folder = stack.enter_context(closing(CacheFolder(history.origin.paths, lasting=False)))
        replay = History(history.origin, folder, history.options, history.hot_only, history.parallel_from)
        stack.callback(replay.forget)  # not `close`: the origin is shared
        replay.read_exactly(view.listed, monitor)
        fresh = {shown.indexed.file.name: shown.indexed for shown in replay.view.files + replay.view.not_json}
        for shown in view.files + view.not_json:
            file = shown.indexed.file
            if file.name not in fresh:
                raise LogChangedError(file.name)
            if what := _difference(shown.indexed, fresh[file.name]):
                differences.append(f"{'catalogue' if file.archived else 'index'} of {file.name}: {what}")
                history.distrust(file.name, "wrongly indexed")
        hot = board.saved.names("hot")
        names = hot if history.hot_only else board.saved.names()
        hot_view, replayed = (
            replay.hot_view(),
            lru_cache(maxsize=1)(_replayed),
        )  # a family's names are adjacent
        for name in names:
            if what := _snapshot_difference(board, name, hot_view if name in hot else replay.view, replayed):
                differences.append(f"{name}: {what}")
                board.saved.remove(name)
        health = _health(replay.view, history.parallel_from, monitor)
        events = replay.view.events
    if differences:
        history.refresh(monitor)
        history.scan(monitor)
        history.forget()  # a rebuilt part has the id of the wrong one
        for shown in history.view.files + history.view.not_json:
            # Mending can find the whole store broken, and start a new one.
            for part in filter(_is_damaged, shown.indexed.parts):
                part.heal()
        board.reset()
        board.update(history.view, monitor)
    return Verdict(events, len(names), differences, *health)


def _difference(saved: IndexedFile, fresh: IndexedFile) -> str:
    if saved.dialect != fresh.dialect:
        return "the format differs"
    if part := next(filter(_is_damaged, saved.parts), None):
        return f"the part at byte {part.info.start:,} is damaged"
    try:
        if not all(map(_agrees_with_owners, saved.parts)):
            return "its lists of tasks differ"
        # Live appends divide a file differently, so parts are compared between the ends that both have.
        ends = {part.info.end for part in saved.parts} & {part.info.end for part in fresh.parts}
        for ours, theirs in zip_longest(
            _contents(saved, ends), _contents(fresh, ends), fillvalue=dict[str, Any]()
        ):
            if names := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
                return f"{', '.join(names[:4])} differ"
    except LogChangedError:
        return "it covers other bytes"
    return "" if saved.held == fresh.held else "the uncommitted records differ"


def _is_damaged(part: Part) -> bool:
    keys = [section_key(part.info.id, name) for name in SECTIONS]
    return part.kept is None and len(part.shelf.store.sections(keys)) < len(keys)


def _agrees_with_owners(part: Part) -> bool:
    """Whether the sections that merging makes anew, and so cannot compare, follow from the owners."""
    links = Links({}, {})
    links.owned.update((tuple(owners), rows) for owners, rows in part["owners"])
    made = link_sections(links, 0, part.info.rows)
    return all(part.encoded(name) == made[name] for name in ("names", "groups"))


def _contents(indexed: IndexedFile, ends: set[int]) -> Iterator[dict[str, Any]]:
    run = []
    for part in indexed.parts:
        run.append(part)
        if part.info.end in ends or part is indexed.parts[-1]:
            info, sections = merged(indexed.file.name, run)
            owners = sorted(
                (sorted(owners), row)
                for owners, rows in decode("owners", sections["owners"])[0]
                for row in rows
            )
            defines = {
                key: sorted(owners) for key, owners in decode("defines", sections["defines"])[0].items()
            }
            comparable = {
                "owners": owners,
                "defines": defines,
                "names": None,
                "groups": None,
                "extents": info._replace(edges=[]),
            }
            yield sections | comparable
            run = []


def _replayed(view: View) -> dict[str, Task]:
    whole = Fold()
    whole.advance(view)
    return tasks_in(whole, view)


def _snapshot_difference(
    board: Board, name: str, view: View, replayed: Callable[[View], dict[str, Task]]
) -> str:
    try:
        fold, _ = board.saved.restore(name, view)
        fold.advance(view)
    except (UnusableError, OutOfOrderError) as reason:
        if "checksum" in str(reason):
            return str(reason)
        board.saved.remove(name)  # the log moved on from it, and it would never have been used
        return ""
    ours, theirs = tasks_in(fold, view), replayed(view)
    wrong = [task_id for task_id in ours | theirs if ours.get(task_id) != theirs.get(task_id)]
    return f"task {wrong[0]} differs from a full replay ({len(wrong):,} in all)" if wrong else ""


def _health(view: View, parallel_from: int, monitor: Monitor) -> tuple[list[str], list[int], int, int, int]:
    jobs = [
        (shown.indexed.file, shown.indexed.dialect, span.info.start, last.info.end, span.info.first_row)
        for shown in view.files
        for span, last in (
            zip(shown.spans[:1], shown.spans[-1:], strict=True)
            if shown.indexed.file.archived
            else zip(shown.spans, shown.spans, strict=True)
        )
    ]
    mismatches: list[str] = []
    size = sum(end - start for _, _, start, end, _ in jobs)
    for number, places in workers.run(broken_seals, jobs, size >= parallel_from, monitor.cancelled):
        monitor.report(Progress("Checking hashes", number, len(jobs)))
        mismatches += places
    batches = {
        key
        for span in view.spans
        for row in rows_of(span.uncommitted)
        for key in span.part["keys"][row]
        if key.startswith("batch:")
    }
    return mismatches, _repeated_seqs(view), view.damaged_lines, view.uncommitted, len(batches)


def _repeated_seqs(view: View) -> list[int]:
    """Only spans whose ranges overlap are held at once."""
    repeated: set[int] = set()
    counts: Counter[int] = Counter()
    reach = "", NO_SEQ
    numbered = [span for span in view.spans if span.info.seq_range]
    for span in sorted(numbered, key=lambda span: (span.file.stream, span.info.seq_range)):
        if (span.file.stream, span.info.seq_range[0]) > reach:
            counts.clear()
        reach = max(reach, (span.file.stream, span.info.seq_range[1]))
        seqs = list(compress(span.part["seqs"], flags_of(span.events, span.info.rows)))
        counts.update(seqs)
        repeated.update(seq for seq in seqs if counts[seq] > 1)
    return sorted(repeated - {NO_SEQ})


def broken_seals(job: tuple[LogFile, Dialect, int, int, int]) -> Iterator[list[str]]:
    file, dialect, start, end, number = job
    reader, places = dialect.format(), []
    try:
        with opened_at(file, start) as stream:
            for lines in line_batches(stream, start, end, end):
                for line in lines:
                    number += 1
                    if (body := read_record(line)) is not None and not reader.seal_holds(body):
                        places.append(f"{file.name}:{number}")
    except OSError:
        raise LogChangedError(file.name) from None
    yield places
