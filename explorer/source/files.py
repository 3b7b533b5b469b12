"""Listing a log's files, in order."""

import os
import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from explorer.formats import is_side_file
from explorer.formats.flowness import layout

Stamp = tuple[int, int, int, int]  # size, inode, mtime, ctime

_SUFFIXES = re.compile(r"(.+?)(?:[.-](\d[\d_T.-]*))?(\.gz|\.zst)?", re.DOTALL)
_LOG_ENDINGS = (".jsonl", ".log", ".ndjson", ".jsonlines")
_LIVE = "2"
_USUAL_COMPRESSION = 8
_PASSED_OVER = ("node_modules", "__pycache__")


class LogFile(NamedTuple):
    segment: str  # sorts in log order; a hot file and its archive share one
    archived: bool
    name: str  # below the log's root
    path: str
    stamp: Stamp
    stream: str  # the name that its rotated copies share
    sealed: bool = False  # never appended to again, so an unfinished last line is damage
    format: str | None = None  # known from where it lies
    fault: str = ""  # why only part of it is there

    @property
    def size(self) -> int:
        return self.stamp[0]

    @property
    def is_rotated(self) -> bool:
        """Whether it is an older copy of a live file."""
        return self.format is None and self.name != self.stream

    @property
    def identity(self) -> tuple[int, int]:
        """Size and time, which tell archives apart while rotation hands each one's name on to another."""
        return self.stamp[0], self.stamp[2]

    @property
    def plain_size(self) -> int:
        """A guess for an archive, good enough to share out work."""
        return self.stamp[0] * (_USUAL_COMPRESSION if self.archived else 1)


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def restamped(listed: Sequence[LogFile], paths: Set[str]) -> list[LogFile]:
    """The same files with new stamps for `paths`, or none if those are not all among them."""
    try:
        stamps = {path: stamp_of(os.stat(path)) for path in paths}
    except OSError:
        return []
    if any(file.path in stamps and stamps[file.path][1] != file.stamp[1] for file in listed):
        return []  # replaced, so its old self may now have another name
    files = [file._replace(stamp=stamps.pop(file.path)) if file.path in stamps else file for file in listed]
    return [] if stamps else files


def unarchived_name(name: str) -> str:
    """The name that an archive's file had while it was hot."""
    return layout.hot_name(name.rpartition(".")[0])


class Listing:
    """Collects files by path, and the reasons why any could not be listed."""

    def __init__(self, root: str) -> None:
        self._skip = len(root.rstrip("/")) + 1
        self.files: dict[str, LogFile] = {}
        self.faults: list[str] = []

    def add_ledger(self, ledger: str) -> None:
        prefix = f"{ledger}/"[self._skip :]
        for _ in range(3):  # a listed file can move to the archive before it is looked at
            found: dict[tuple[int, bool], LogFile] = {}
            vanished = False
            try:
                names = sorted(layout.segments(ledger))
            except OSError as error:
                self._failed(error)
                return
            active = max(number for number, name in names if not name.endswith((".gz", ".zst")))
            for number, name in names:
                path, archived = f"{ledger}/{name}", name.endswith((".gz", ".zst"))
                if (stamp := self._stamp(path)) is None:
                    vanished |= number > 0
                    continue
                sealed = archived or number < active
                segment = f"{prefix}\0{number:09}"
                file = LogFile(segment, archived, prefix + name, path, stamp, prefix, sealed, "flowness")
                found.setdefault((number, archived), file)
            if not vanished:
                break
        self.files.update((file.path, file) for file in found.values())

    def add_tree(self, top: str) -> None:
        folders = [top]
        while folders:
            folder = folders.pop()
            for entry in self._entries(folder):
                name = entry.name
                if name.endswith(".jsonl") and entry.is_file():
                    if name[0] != "." and not is_side_file(entry.path):
                        self.add_file(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    if name == layout.FOLDER:
                        self.add_ledger(entry.path)
                    elif name[0] != "." and name not in _PASSED_OVER:
                        folders.append(entry.path)
                elif name[0] != "." and entry.is_file() and not is_side_file(entry.path):
                    if name.endswith(".jsonl.zst") and os.path.exists(entry.path[:-4]):
                        continue  # unpacked to be appended to: the plain file counts
                    if live_name(name).lower().endswith(_LOG_ENDINGS) or (
                        folder == top and _has_records(entry.path)
                    ):
                        self.add_file(entry.path)

    def add_with_rotations(self, path: str) -> None:
        """A file, and the older copies that rotation left beside it."""
        folder, name = os.path.split(path)
        for entry in self._entries(folder) if os.access(folder, os.R_OK) else ():
            if entry.name.startswith(name) and entry.is_file():
                live, rotation, _ = _split(entry.name)
                if live == name and rotation:
                    self.add_file(entry.path)
        self.add_file(path)  # last, so that a rename meanwhile cannot list one file under two names

    def add_file(self, path: str, unpacked: str = "", fault: str = "") -> None:
        """`unpacked` is a plain copy to read in place of `path`."""
        if (stamp := self._stamp(unpacked or path)) is None:
            return
        name = path[self._skip :]
        if name.endswith(".jsonl") and not unpacked:  # the usual case, of which a tree has thousands
            self.files.setdefault(path, LogFile(f"{name}\0{_LIVE}~", False, name, path, stamp, name))
            return
        stream, rotation, packed = _split(name)
        # Dated copies, then numbered ones from the highest, then the live file.
        age = (
            _LIVE
            if not rotation
            else f"1{9999 - int(rotation):04}"
            if _is_count(rotation)
            else "0" + rotation
        )
        segment = f"{stream}\0{age}{'' if packed else '~'}"
        archived = bool(packed) and not unpacked
        file = LogFile(segment, archived, name, unpacked or path, stamp, stream, bool(packed), None, fault)
        if unpacked or path not in self.files:
            self.files[path] = file

    def _entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                yield from entries
        except OSError as error:
            self._failed(error)

    def _stamp(self, path: str) -> Stamp | None:
        try:
            return stamp_of(os.stat(path))
        except OSError as error:
            self._failed(error)
            return None

    def _failed(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.faults.append(f"{error.filename}: {error.strerror}")


def live_name(name: str) -> str:
    """The file of which this may be a rotated copy."""
    return _split(name)[0]


def _is_count(rotation: str) -> bool:
    return rotation.isdecimal() and len(rotation) < 5


def _split(name: str) -> tuple[str, str, str]:
    """`app.log.2.gz` as its live name, rotation and compression suffix."""
    match = _SUFFIXES.fullmatch(name)
    assert match
    return match[1], match[2] or "", match[3] or ""


def _has_records(path: str) -> bool:
    """Whether a file with no log's ending starts with two lines that look like JSON objects."""
    try:
        with open(path, "rb") as stream:
            lines = [stream.readline(1 << 16).strip().removeprefix(b"\xef\xbb\xbf") for _ in range(2)]
    except OSError:
        return False
    return lines[0].startswith(b'{"') and lines[0].endswith(b"}") and lines[1].startswith(b"{")
