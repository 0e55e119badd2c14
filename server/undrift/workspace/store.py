"""One workspace's SQLite store, shared by hooks, the CLI and any number of servers."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from undrift.workspace.schema import MIGRATIONS
from undrift.workspace.terms import WorkspaceError

# Under the 30 seconds that Claude Code gives a prompt hook.
LOCK_WAIT_SECONDS = 20

sqlite3.register_converter("OSTEXT", lambda data: data.decode("utf-8", "surrogatepass"))


class Store:
    def __init__(self, folder: Path) -> None:
        self.signal_file = folder / "changed"
        self._path = folder / "store.sqlite"
        self._lock = threading.RLock()
        self._announce = False
        with self._explaining():
            for private in (folder.parent, folder):
                private.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its side files the mode of this one. Closing a second descriptor of a
            # database drops the process's locks on it, so one that exists is not opened here.
            with suppress(FileExistsError):
                os.close(os.open(self._path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(
                self._path,
                timeout=LOCK_WAIT_SECONDS,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._migrate()
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock, self._explaining():
            return self._db.execute(sql, [_storable(value) for value in values]).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def insert(self, sql: str, *values: object) -> int:
        """Run an INSERT and return the new row's id."""
        with self._lock:
            self.rows(sql, *values)
            return int(self.value("SELECT last_insert_rowid()"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that shuts out every other writer. An inner one joins the outer."""
        with self._lock, self._explaining():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            self._announce = False
            try:
                yield
                if self._announce:
                    self.set("revision", self.revision() + 1)
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise
            if self._announce:
                self._signal()

    def announce(self) -> None:
        """Have the running transaction raise the revision."""
        self._announce = True

    def revision(self) -> int:
        return int(self.get("revision") or 0)

    def get(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set(self, key: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def save(self, data: bytes) -> str:
        """Store content once and return its hash."""
        digest = hashlib.sha256(data).hexdigest()
        if not self.value("SELECT 1 FROM contents WHERE hash = ?", digest):
            packed = zlib.compress(data, 1)
            self.rows("INSERT INTO contents (hash, data) VALUES (?, ?)", digest, packed)
        return digest

    def hold(self, data: bytes) -> str:
        """Store content that `release` must leave alone."""
        digest = self.save(data)
        self.rows("UPDATE contents SET held = 1 WHERE hash = ? AND NOT held", digest)
        return digest

    def load(self, digest: str) -> bytes:
        packed = self.value("SELECT data FROM contents WHERE hash = ?", digest)
        with suppress(zlib.error):
            if packed is not None:
                return zlib.decompress(packed)
        raise WorkspaceError(f"the store {self._path} has lost the content {digest[:12]}")

    def release(self, digest: str | None) -> None:
        """Drop content if nothing refers to it."""
        self.rows(
            """DELETE FROM contents WHERE hash = ? AND NOT held
            AND NOT EXISTS (SELECT 1 FROM overlay WHERE hash = contents.hash)
            AND NOT EXISTS (SELECT 1 FROM edits WHERE old_hash = contents.hash)
            AND NOT EXISTS (SELECT 1 FROM edits WHERE new_hash = contents.hash)""",
            digest,
        )

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        self._use_write_ahead_log()
        with self.writing():
            for migration in MIGRATIONS[self._version() :]:
                for statement in migration:
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")
            self.announce()

    def _version(self) -> int:
        version = int(self.value("PRAGMA user_version"))
        if version > len(MIGRATIONS):
            raise WorkspaceError(
                f"the store {self._path} was written by a newer undrift and has been left "
                "untouched: upgrade undrift"
            )
        return version

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for the lock that this takes, and two processes may create a store.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with self._explaining():
            while True:
                try:
                    self._db.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _signal(self) -> None:
        # The change is committed by now, so a failure here must not be taken for its failure.
        with suppress(OSError):
            descriptor = os.open(self.signal_file, os.O_CREAT | os.O_WRONLY, 0o600)
            with open(descriptor, "wb") as file:
                file.write(b"\n")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise WorkspaceError(f"cannot use the store {self._path}: {error}") from error
        except OSError as error:
            raise WorkspaceError(f"{error.filename or self._path}: {error.strerror}") from error


def _storable(value: object) -> object:
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "surrogatepass")
    return value
