"""Keeps the indexed files of one store in step with the files on disk."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from explorer.index import change
from explorer.index.dialect import Dialect, Options, detect
from explorer.index.indexed import IndexedFile, Part, Shelf
from explorer.index.records import Records
from explorer.progress import Monitor, Progress
from explorer.source.files import LogFile

_SAVE_EVERY = 128 << 20  # bytes of log


class Plan(NamedTuple):
    """A file to read, and what can be kept of it."""

    file: LogFile
    dialect: Dialect | None = None
    settled: bool = False
    parts: Sequence[Part] = ()

    @property
    def start(self) -> int:
        return self.parts[-1].info.end if self.parts else 0


class Indexer:
    def __init__(self, shelf: Shelf, options: Options, parallel_from: int) -> None:
        self.shelf, self.options = shelf, options
        self._parallel_from = parallel_from
        self._records = Records(shelf, options)
        self._loaded = False
        self._distrusted: dict[str, str] = {}
        self.files: dict[str, IndexedFile] = {}

    def distrust(self, name: str, what: str) -> None:
        """Read a file again whatever its stamp says, and report that as `what` happened to it."""
        self._distrusted[name] = what

    def survey(self, listed: Sequence[LogFile]) -> tuple[list[Plan], dict[str, str]]:
        """Drop what no longer holds. Returns the files to read, and what happened to each that changed."""
        by_name = {file.name: file for file in listed}
        if self._loaded:
            gone = list(self.files.keys() - by_name.keys())
        else:
            self.files, gone = self._records.load(by_name)
        happened = dict.fromkeys(gone, "removed")
        plans = []
        vouched: dict[str, IndexedFile | None] = {}
        for file in listed:
            known = self.files.get(file.name)
            if known is None:
                plans.append(Plan(file))
            elif file.name in self._distrusted:
                happened[file.name] = self._distrusted[file.name]
                plans.append(Plan(file))
            elif file.archived:
                # A new mode or link changes only the ctime, which matters if the archive could not be read.
                if known.file.stamp[:3] != file.stamp[:3] or (known.fault and known.file.stamp != file.stamp):
                    happened[file.name] = "replaced"
                    plans.append(Plan(file))
            elif known.fault:
                plans.append(Plan(file))
            elif change.is_current(known, file):
                if known.file is not file and known.file != file:
                    self.files[file.name] = known._replace(file=file)
            elif what := change.what_happened(known, file, not self._loaded):
                if known.parts:
                    happened[file.name] = what
                plans.append(Plan(file))
            elif file.size == known.file.size:
                vouched[file.name] = self.files[file.name] = known._replace(file=file, looked=time.time_ns())
            else:
                plans.append(self._resumed(known, file))
        for name in happened:
            self._distrusted.pop(name, None)
            if (dropped := self.files.pop(name, None)) and self._loaded:
                for part in dropped.parts:
                    part.detach()
        if happened or vouched:
            self._records.save(dict.fromkeys(happened) | vouched, ())
        self._loaded = True
        return plans, happened

    def _resumed(self, known: IndexedFile, file: LogFile) -> Plan:
        dialect, settled = known.dialect, known.settled
        if not settled:
            with suppress(OSError):
                dialect, settled = detect(file, self.options)
        return Plan(file, dialect, settled, known.finished_parts if dialect == known.dialect else ())

    def read(self, plans: Sequence[Plan], work: str, monitor: Monitor, step: Callable[[], None]) -> bool:
        """Index the planned files, calling `step` as each grows. False if any moved while it was read."""
        if not plans:
            return True
        from explorer import workers
        from explorer.index.growing import Growing
        from explorer.index.jobs import batched, skim_job

        looked = time.time_ns()
        growing = {plan.file.name: Growing(plan, self.shelf, self.options, looked) for plan in plans}
        jobs = batched(piece for file in growing.values() for piece in file.pieces)
        total = sum(plan.file.plain_size - plan.start for plan in plans)
        done = saved = 0
        unsaved: dict[str, IndexedFile | None] = {}
        new_parts: list[Part] = []
        steady = True
        try:
            for _, results in workers.run(skim_job, jobs, total >= self._parallel_from, monitor.cancelled):
                for result in results:
                    if (file := growing.get(result.name)) is None:
                        continue
                    done -= file.bytes_read
                    indexed = file.take(result)
                    done += file.bytes_read
                    if indexed is None:
                        steady = False
                        del growing[result.name]
                        self.files.pop(result.name, None)
                    elif result.done or not indexed.file.archived:  # half an archive is never catalogued
                        self.files[result.name] = indexed
                        if not indexed.fault:
                            unsaved[result.name] = indexed
                            new_parts += file.hand_over()
                    if result.done:
                        growing.pop(result.name, None)
                if done - saved > _SAVE_EVERY:
                    self._records.save(unsaved, new_parts)
                    saved, unsaved, new_parts = done, {}, []
                if growing:
                    step()
                    monitor.report(Progress(work, done, total))
        finally:
            if unsaved:
                self._records.save(unsaved, new_parts)
        return steady
