"""Checksummed blobs in SQLite. Any failure reads as "not there", since all of it can be made again."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from xxhash import xxh3_64_digest

from explorer.source.cache import CacheFolder

Result = TypeVar("Result")
Key = int

# A rollback journal rather than WAL: WAL maps a shared file, and cutting that file kills every reader.
# No sync, since checksums catch what a power cut leaves.
_SETUP = """
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS files (key INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE IF NOT EXISTS sections (key INTEGER PRIMARY KEY, data BLOB);
"""
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_CANTOPEN")
_BUSY_SECONDS = 3.0
_REST_SECONDS = 30.0


def _sealed(key: Key, data: bytes) -> bytes:
    return xxh3_64_digest(data, key) + data


def _unsealed(key: Key, blob: object) -> bytes | None:
    if type(blob) is not bytes or type(key) is not int:
        return None
    data = blob[8:]
    return data if xxh3_64_digest(data, key) == blob[:8] else None


class Store:
    def __init__(self, folder: CacheFolder, name: str) -> None:
        self._folder, self._name = folder, name
        self._path = f"{folder.path}/{name}"
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._checked: sqlite3.Connection | None = None
        self._inode = 0
        self._rest_until = 0.0
        self.fault = ""  # why the last write was not saved

    @property
    def size(self) -> int:
        try:
            return os.path.getsize(self._path)
        except OSError:
            return 0

    def files(self) -> list[bytes]:
        rows = self._attempt(lambda database: database.execute("SELECT key, data FROM files").fetchall())
        records = [data for key, blob in rows or () if (data := _unsealed(key, blob))]
        return records if len(records) == len(rows or ()) or self.is_sound() else []

    def is_sound(self) -> bool:
        """Check the database once, and drop it if it is broken: a bad tree can lose rows with no error."""

        def check(database: sqlite3.Connection) -> bool:
            if database is not self._checked:
                if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("the database is malformed")
                self._checked = database
            return True

        return bool(self._attempt(check))

    def sections(self, keys: list[Key]) -> dict[Key, bytes]:
        query = f"SELECT key, data FROM sections WHERE key IN ({','.join('?' * len(keys))})"
        rows = self._attempt(lambda database: database.execute(query, keys).fetchall())
        return {key: data for key, blob in rows or () if (data := _unsealed(key, blob)) is not None}

    def write(
        self,
        files: dict[Key, bytes | None],
        sections: dict[Key, bytes],
        unused: Callable[[bytes], Iterable[tuple[Key, Key]]],
    ) -> bool:
        """In one transaction, add sections and replace or delete file records.

        `unused` is given each record that goes, and returns the ranges of section keys that go with it.
        """

        def transaction(database: sqlite3.Connection) -> bool:
            with database:
                database.execute("BEGIN IMMEDIATE")
                for key, record in files.items():
                    for (blob,) in database.execute(
                        "SELECT data FROM files WHERE key = ?", (key,)
                    ).fetchall():
                        if old := _unsealed(key, blob):
                            database.executemany(
                                "DELETE FROM sections WHERE key BETWEEN ? AND ?", unused(old)
                            )
                    if record is None:
                        database.execute("DELETE FROM files WHERE key = ?", (key,))
                    else:
                        database.execute("REPLACE INTO files VALUES (?, ?)", (key, _sealed(key, record)))
                rows = ((key, _sealed(key, sections[key])) for key in sorted(sections))
                database.executemany("REPLACE INTO sections VALUES (?, ?)", rows)
            self.fault = ""
            return True

        # The second try is on a new database, if the first found this one broken.
        return bool(self._attempt(transaction, True) or self._attempt(transaction, True))

    def _attempt(self, action: Callable[[sqlite3.Connection], Result], writes: bool = False) -> Result | None:
        with self._lock:
            if time.monotonic() < self._rest_until:
                return None
            try:
                if writes and self._database and self._inode != self._inode_on_disk():
                    self._disconnect()  # deleted or replaced under us
                if not self._database and not writes and not self._inode_on_disk():
                    return None
                return action(self._database or self._connect())
            except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:
                self.fault = str(error)
                code = getattr(error, "sqlite_errorname", "")
                self._disconnect()
                if code == "SQLITE_BUSY":  # its holder may be suspended: do not wait for it at every read
                    self._rest_until = time.monotonic() + _REST_SECONDS
                elif code not in _PASSING and not isinstance(error, OSError):
                    self._folder.remove(self._name)
                    self._folder.remove(self._name + "-journal")
                return None

    def _inode_on_disk(self) -> int:
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return 0

    def _connect(self) -> sqlite3.Connection:
        if not self._inode_on_disk():
            self._folder.create()
            with suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL, 0o600))  # private from the start
        self._inode = self._inode_on_disk()
        database = sqlite3.connect(
            self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._database = database
        database.execute("PRAGMA synchronous = OFF")
        if database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] < 2:
            database.executescript(_SETUP)
        return database

    def _disconnect(self) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    def close(self) -> None:
        with self._lock:
            self._disconnect()
