"""Records' bytes and decoded bodies, read only when asked for and never from a stale offset."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from explorer.errors import EvexError, LogChangedError
from explorer.formats.base import Record
from explorer.formats.record import read_record
from explorer.index.digests import line_digest
from explorer.index.indexed import Part
from explorer.lru import Lru
from explorer.source.files import LogFile
from explorer.source.lines import LARGEST_RECORD
from explorer.source.reading import Reader

CACHE_BYTES = 64 << 20
_DECODED_GROWTH = 6  # a body's objects, against its bytes
_RUN_BYTES = 1 << 20
_LONGEST_SKIP = 16 << 10


class Bodies:
    def __init__(self, relocate: Callable[[LogFile, int], Iterable[tuple[Part, int]]]) -> None:
        """`relocate` offers the places that a line may have moved to, given its digest."""
        self._relocate = relocate
        self._reader = Reader()
        self.cache = Lru(CACHE_BYTES)
        self.decoded = 0

    def line(self, part: Part, row: int) -> bytes:
        """A row's bytes, with its newline if it has one."""
        key = part["hashes"][row], "line"
        line: bytes | None = self.cache.get(key)
        if line is None:
            line = next(self.lines(part, [row]))
            if part.file.archived:
                self.cache.put(key, line, len(line) + 200)
        return line

    def body(self, part: Part, row: int, line: Callable[[], bytes]) -> Record | None:
        key = part["hashes"][row]
        body: Record | None = self.cache.get(key)
        if body is None:
            data = line()
            self.decoded += 1
            if (body := read_record(data)) is not None:
                self.cache.put(key, body, _DECODED_GROWTH * len(data) + 500)
        return body

    def lines(self, part: Part, rows: Sequence[int]) -> Iterator[bytes]:
        """The bytes of ascending rows, with one read for each run of neighbours."""
        offsets, hashes = part["offsets"], part["hashes"]
        data, start, end = b"", 0, 0
        for number, row in enumerate(rows):
            if offsets[row + 1] > end:
                if row in part.info.oversize:
                    place = f"{part.file.name}:{part.info.first_row + row + 1}"
                    raise EvexError(f"{place}: the record is over the limit of {LARGEST_RECORD >> 20} MiB")
                start, end = offsets[row], offsets[row + 1]
                for ahead in range(number + 1, len(rows)):
                    later = rows[ahead]
                    if offsets[later] - end > _LONGEST_SKIP or offsets[later + 1] - start > _RUN_BYTES:
                        break
                    end = offsets[later + 1]
                data = self._read(part.file, start, end)
            line = data[offsets[row] - start : offsets[row + 1] - start]
            yield line if line_digest(line) == hashes[row] else self._moved(part.file, hashes[row])

    def _read(self, file: LogFile, start: int, end: int) -> bytes:
        try:
            return self._reader.read(file, start, end - start)
        except (FileNotFoundError, NotADirectoryError):
            return b""
        except OSError as error:
            raise EvexError(f"{file.name}: {error.strerror}") from None

    def _moved(self, file: LogFile, digest: int) -> bytes:
        for part, row in self._relocate(file, digest):
            line = self._read(part.file, *part["offsets"][row : row + 2])
            if line_digest(line) == digest:
                return line
        raise LogChangedError(file.name)

    def close(self) -> None:
        self._reader.close()
