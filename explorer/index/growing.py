"""One file while it is being indexed: its skimmed pieces become parts, in order."""

from contextlib import suppress

from explorer.errors import LogChangedError
from explorer.index.build import PART_BYTES, Draft, Linker
from explorer.index.dialect import Dialect, Options, detect
from explorer.index.indexed import IndexedFile, Part, Shelf
from explorer.index.indexer import Plan
from explorer.index.jobs import Skimmed, divided
from explorer.index.merge import merged, small_tail
from explorer.index.part import PartInfo

_UNREAD = Dialect("generic", {"stream": "", "fields": {}})


class Growing:
    def __init__(self, plan: Plan, shelf: Shelf, options: Options, looked: int) -> None:
        self._file, self._dialect, self._settled = plan.file, plan.dialect, plan.settled
        self._shelf, self._looked, self._start = shelf, looked, plan.start
        self._parts = list(plan.parts)
        self._new_parts: list[Part] = []
        self._held: list[int] = []
        self.bytes_read = 0
        if not self._dialect and not plan.file.archived and plan.file.size > PART_BYTES:
            with suppress(OSError):  # the job will meet it too, and report it
                self._dialect, self._settled = detect(plan.file, options)
        self.pieces = divided(plan.file, plan.start, self._dialect, options)

    def take(self, result: Skimmed) -> IndexedFile | None:
        """The file so far, or None if it changed while it was being read."""
        file = self._file
        if self._dialect is None:
            self._dialect, self._settled = result.dialect or _UNREAD, result.settled
        try:
            for found in result.found:
                if found.info.start != self._end:
                    return None
                info, sections, self._held = self._linker().link(found) if isinstance(found, Draft) else found
                self._shelf.lines_parsed += info.rows
                self._add(info, sections)
                if self._start and not info.unfinished and (count := small_tail(self._parts)):
                    joined = merged(file.name, self._parts[-count:])
                    for part in self._parts[-count:]:
                        part.detach()
                    del self._parts[-count:]
                    self._add(*joined)
        except LogChangedError:
            return None
        if result.vanished or (
            result.done and not (file.archived or result.fault) and self._end != file.size
        ):
            return None
        self.bytes_read = (
            file.plain_size - self._start if result.done else min(self._end, file.plain_size) - self._start
        )
        if not result.done:  # as if the file had been this long, so that a later run reads on from here
            file = file._replace(stamp=(self._end, file.stamp[1], 0, 0))
        parts = tuple(self._parts)
        return IndexedFile(file, self._looked, self._dialect, self._settled, parts, self._held, result.fault)

    def hand_over(self) -> list[Part]:
        """The parts made since the last call."""
        parts, self._new_parts = self._new_parts, []
        return parts

    @property
    def _end(self) -> int:
        return self._parts[-1].info.end if self._parts else 0

    def _linker(self) -> Linker:
        last = self._parts[-1]
        return Linker(self._file.name, last.dialect, last.info, last.encoded("carry"))

    def _add(self, info: PartInfo, sections: dict[str, bytes]) -> None:
        assert self._dialect
        part = Part(
            info, self._shelf, self._file, self._dialect, self._parts[-1] if self._parts else None, sections
        )
        self._parts.append(part)
        self._new_parts.append(part)
