"""What the user named: ledgers, folders, files and pipes."""

import os
import stat
from collections.abc import Sequence
from typing import TYPE_CHECKING

from explorer.errors import EvexError
from explorer.formats.flowness import layout
from explorer.source.files import Listing, LogFile, live_name

if TYPE_CHECKING:
    from explorer.source.spool import Spool

STDIN = "-"


def nearest_ledger() -> str | None:
    """The ledger at or above the current folder."""
    folder = os.getcwd()
    while not os.path.isdir(ledger := os.path.join(folder, layout.FOLDER)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return ledger


class Origin:
    def __init__(self, paths: Sequence[str]) -> None:
        self.ledgers: list[str] = []
        self.trees: list[str] = []
        self.files: list[str] = []
        self.packed: list[str] = []
        self.pipes: list[str] = []
        self._spools: dict[str, Spool] = {}
        if not paths:
            if not (ledger := nearest_ledger()):
                raise EvexError(f"no {layout.FOLDER} at or above this folder; name a log, or try `evex demo`")
            paths = [ledger]
        for path in dict.fromkeys(paths):
            self._classify(path)
        self.paths = sorted({*self.ledgers, *self.trees, *self.files, *self.packed})
        folders = [*self.ledgers, *self.trees, *map(os.path.dirname, self.files + self.packed)]
        self.root = os.path.commonpath(folders) if folders else "/"

    def _classify(self, given: str) -> None:
        if given == STDIN:
            self.pipes.append(given)
            return
        try:
            mode = os.stat(given).st_mode
            path = os.path.abspath(given)
            if stat.S_ISDIR(mode):
                ledger = layout.ledger_in(path)
                (self.ledgers if ledger else self.trees).append(ledger or path)
            elif stat.S_ISREG(mode):
                if path.startswith(("/dev/", "/proc/")):  # a descriptor, which workers would not share
                    path = os.path.realpath(path)
                with open(path, "rb") as stream:
                    packed = path.endswith((".gz", ".zst")) or stream.read(2) in (b"\x1f\x8b", b"\x28\xb5")
                (self.packed if packed else self.files).append(path)
            else:
                self.pipes.append(path)
        except OSError as error:
            raise EvexError(f"{given}: {error.strerror}") from None

    @property
    def label(self) -> str:
        names = [*self.paths, *("standard input" if pipe == STDIN else pipe for pipe in self.pipes)]
        home = os.path.expanduser("~")
        first = "~" + names[0][len(home) :] if names[0].startswith(home + "/") else names[0]
        return first if len(names) == 1 else f"{first} and {len(names) - 1} more"

    @property
    def is_one_sequence(self) -> bool:
        """Whether position in the log tells which of two events came first."""
        return not self.trees and len(self.paths) + len(self.pipes) == 1

    def start(self, folder: str) -> None:
        """Begin copying pipes and compressed files into `folder`."""
        if self.packed or self.pipes:
            from explorer.source.spool import PackedSpool, PipeSpool

            self._spools.update((path, PackedSpool(path, folder)) for path in self.packed)
            for number, pipe in enumerate(self.pipes):
                name = os.path.join(self.root, "stdin" if pipe == STDIN else f"pipe{number + 1}")
                self._spools[name] = PipeSpool(None if pipe == STDIN else pipe, f"{folder}/pipe{number}")

    @property
    def flowing(self) -> bool:
        """Whether a pipe is still open."""
        return any(spool.flowing for spool in self._spools.values())

    def drain(self) -> None:
        """Wait for every pipe to close."""
        for spool in self._spools.values():
            spool.drain()

    @property
    def is_spooled(self) -> bool:
        return bool(self._spools)

    def close(self) -> None:
        for spool in self._spools.values():
            spool.close()

    def watched(self) -> list[tuple[str, bool]]:
        """(folder, with all below it) for each place where the log can change."""
        plain = [*self.files, *self.packed, *(spool.path for spool in self._spools.values())]
        return [
            *((folder, True) for folder in self.ledgers + self.trees),
            *((folder, False) for folder in set(map(os.path.dirname, plain))),
        ]

    def contains(self, path: str) -> bool:
        """Whether a file at this path would be the log's, or lie in its folder."""
        folders = (*self.ledgers, *self.trees)
        if any(
            path.startswith(f"{name}/") for folder in folders for name in (folder, os.path.realpath(folder))
        ):
            return True
        names = {name for file in self.files + self.packed for name in (file, os.path.realpath(file))}
        return path in names or live_name(path) in names

    def file_named(self, name: str, listed: Sequence[LogFile]) -> LogFile | None:
        """A file by its name below the root, its path, or an end of its name that no other has."""
        path = os.path.abspath(name)
        found = [file for file in listed if name == file.name or path == file.path]
        found = found or [file for file in listed if file.name.endswith("/" + name)]
        if len(found) > 1:
            raise EvexError(f"{name} could be {found[0].name} or {found[1].name}")
        return found[0] if found else None

    def list_files(self) -> tuple[list[LogFile], list[str]]:
        """The files in log order, and what could not be listed."""
        listing = Listing(self.root)
        for ledger in self.ledgers:
            listing.add_ledger(ledger)
        for tree in self.trees:
            listing.add_tree(tree)
        for path in self.files:
            listing.add_with_rotations(path)
        for path, spool in self._spools.items():
            spool.update()
            listing.add_file(path, spool.path, spool.fault)
        return sorted(listing.files.values()), listing.faults
