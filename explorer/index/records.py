"""Saving indexed files in a store, and finding them there again."""

from collections.abc import Iterator, Mapping, Sequence

import orjson

from explorer import __version__
from explorer.index.dialect import Dialect, Options
from explorer.index.digests import digest_of
from explorer.index.indexed import IndexedFile, Part, Shelf
from explorer.index.part import INDEX_VERSION, PartInfo, key_range, section_key
from explorer.source.files import LogFile
from explorer.text import storable

_KEEP_BELOW = 1 << 16  # bytes of log in an appended part; another process may merge it away


class Records:
    def __init__(self, shelf: Shelf, options: Options) -> None:
        self._shelf = shelf
        self._recipe = digest_of(
            repr((INDEX_VERSION, __version__, options.format, sorted(options.fields.items()))).encode()
        )

    def load(self, listed: Mapping[str, LogFile]) -> tuple[dict[str, IndexedFile], list[str]]:
        """The saved files, as they were then, and the names of those that are no longer listed."""
        files: dict[str, IndexedFile] = {}
        gone = []
        shelf, make_info = self._shelf, PartInfo._make
        for data in shelf.store.files():
            _, name, recipe, *rest = orjson.loads(data)
            name = name if name.isascii() else name.encode("latin-1").decode("utf-8", "surrogateescape")
            if (file := listed.get(name)) is None:
                gone.append(name)
            elif recipe == self._recipe:
                stamp, looked, format_name, context, settled, held, infos = rest
                if (stamp := tuple(stamp)) != file.stamp:
                    file = file._replace(stamp=stamp)
                dialect, part = Dialect(format_name, context), None
                parts = [part := Part(make_info(info), shelf, file, dialect, part) for info in infos]
                files[name] = IndexedFile(file, looked, dialect, settled, parts, held)
        return files, gone

    def save(self, files: Mapping[str, IndexedFile | None], new_parts: Sequence[Part]) -> None:
        """Replace or delete files' records. Parts that could not be saved keep their sections in memory."""
        in_use = {part.info.id for indexed in files.values() if indexed for part in indexed.parts}
        new_parts = [part for part in new_parts if part.info.id in in_use]

        def unused(record: bytes) -> Iterator[tuple[int, int]]:
            return (key_range(part_id) for part_id in orjson.loads(record)[0] if part_id not in in_use)

        records = {
            digest_of(storable(name).encode()) >> 1: indexed and self._record(indexed)
            for name, indexed in files.items()
        }
        sections = {
            section_key(part.info.id, name): data
            for part in new_parts
            for name, data in (part.kept or {}).items()
        }
        if self._shelf.store.write(records, sections, unused):
            for part in new_parts:
                if not part.previous or part.info.end - part.info.start > _KEEP_BELOW:
                    part.kept = None

    def _record(self, indexed: IndexedFile) -> bytes:
        # The part ids and the name lead in every version, so that any version can clear a record away.
        return orjson.dumps(
            [
                [part.info.id for part in indexed.parts],
                storable(indexed.file.name),
                self._recipe,
                indexed.file.stamp,
                indexed.looked,
                *indexed.dialect,
                indexed.settled,
                indexed.held,
                [tuple(part.info) for part in indexed.parts],
            ]
        )
