"""One workspace's SQLite store, shared by hooks, the CLI and any number of servers."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from undrift.workspace.errors import Outdated, WorkspaceError
from undrift.workspace.store import health, store_files
from undrift.workspace.store.schema import MIGRATIONS
from undrift.workspace.system import location

# Under the 30 seconds that Claude Code gives a prompt hook.
LOCK_WAIT_SECONDS = 20
# SQLite's log is cut back to this after a large transaction. It is the size of a usual full one.
MAX_IDLE_LOG_BYTES = 4 * 1024 * 1024
# Holds the indexes of 50,000 files, which would otherwise be written again for each one.
BULK_CACHE_KILOBYTES = 24 * 1024
# A new store's revisions start this far above the last one's, to which a process may still write.
REVISION_LEAP = 1000
# A file of this name stands beside the store while a revert writes. See `intents`.
INTENT_PREFIX = "intent-"

_HEADER_BYTES = 100
_PLAIN = b"\0"  # before content that is not compressed, since zlib never begins with it
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DAMAGE_MESSAGES = ("unsupported file format", "Could not decode", "Error while building row")

_T = TypeVar("_T")

sqlite3.register_converter("OSTEXT", lambda data: data.decode("utf-8", "surrogatepass"))


class Store:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder, self.signal_file = folder, folder / "changed"
        self.path = store_files.file_of(folder, 1)
        # Records what a killed revert wrote. It runs before any other transaction sees the files.
        self.recover: Callable[[Path], None] | None = None
        self._root, self._lock = root, threading.RLock()
        self._announce = self._is_damaged = self._is_newer = False
        self._open()

    def close(self) -> None:
        with self._lock:
            if self._is_damaged or self._is_newer:
                store_files.close_untouched(self._db, self.path)
            self._db.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            if self._is_damaged and not self._db.in_transaction:
                self._follow()
            return self._execute(sql, *values)

    def each(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """In a transaction, run for each row a statement that can be repeated without harm."""
        with self._lock:
            try:
                self._db.executemany(sql, rows)
            except UnicodeEncodeError:
                for row in rows:
                    self._execute(sql, *row)
            except sqlite3.Error as error:
                raise self._failure(error) from error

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
            while True:
                self._follow()
                with self._transaction():
                    # A live revert holds this lock, so an intent that is seen here was left behind.
                    names = os.listdir(self.folder)
                    left = next((name for name in names if name.startswith(INTENT_PREFIX)), None)
                    if not (left and self.recover):
                        yield
                        return
                    self.recover(self.folder / left)
                (self.folder / left).unlink(missing_ok=True)

    def file_bytes(self) -> int:
        return int(self.value("PRAGMA page_count") * self.value("PRAGMA page_size"))

    def free_bytes(self) -> int:
        return int(self.value("PRAGMA freelist_count") * self.value("PRAGMA page_size"))

    def shrink(self, most: int) -> None:
        """Give up to this many free bytes back to the disk. Call it outside a transaction."""
        with self._lock, self._explaining():
            pages = max(1, most // self.value("PRAGMA page_size"))
            # Only a script is stepped to its end.
            self._db.executescript(f"PRAGMA incremental_vacuum({pages})")
            self._checkpoint()
            # The next write starts the log afresh, and cuts its file to the limit.
            self._execute("PRAGMA journal_size_limit = 0")
            try:
                self.set("shrunk_at", time.time())
            finally:
                self._execute(f"PRAGMA journal_size_limit = {MAX_IDLE_LOG_BYTES}")

    def announce(self) -> None:
        """Have the running transaction raise the revision."""
        self._announce = True

    def revision(self) -> int:
        with self._lock:
            if not self._db.in_transaction:
                self._follow()
            return int(self.get("revision") or 0)

    def get(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set(self, key: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def has(self, digest: str) -> bool:
        return bool(self.value("SELECT 1 FROM contents WHERE hash = ?", digest))

    def save(self, data: bytes) -> str:
        """Store content once and return its hash."""
        digest = sha256(data).hexdigest()
        if not self.has(digest):
            packed = zlib.compress(data, 1)
            self.rows("INSERT INTO contents (hash, data) VALUES (?, ?)", digest, packed)
        return digest

    def save_all(self, contents: Mapping[str, bytes], *, is_bulk: bool) -> None:
        """Store contents by their hashes. There is no time to compress them in bulk."""
        rows = [
            (digest, _PLAIN + data if is_bulk else zlib.compress(data, 1))
            for digest, data in contents.items()
        ]
        if is_bulk:
            self.rows(f"PRAGMA cache_size = -{BULK_CACHE_KILOBYTES}")
        self.each("INSERT OR IGNORE INTO contents (hash, data) VALUES (?, ?)", rows)

    def hold(self, data: bytes) -> str:
        """Store content that `release` must leave alone."""
        digest = self.save(data)
        self.rows("UPDATE contents SET held = 1 WHERE hash = ? AND NOT held", digest)
        return digest

    def load(self, digest: str) -> bytes:
        """Content, exactly as it was saved."""
        with self._lock:
            packed = self.value("SELECT data FROM contents WHERE hash = ?", digest)
            with suppress(zlib.error, TypeError):
                data: bytes = packed[1:] if packed[:1] == _PLAIN else zlib.decompress(packed)
                if sha256(data).hexdigest() == digest:
                    return data
            if packed is not None or self.value("PRAGMA integrity_check(1)") != "ok":
                raise self._damaged("a file's copy is not as it was saved")
        raise Outdated(f"the store {self.path} no longer has the content {digest[:12]}")

    def release(self, digest: str | None) -> None:
        """Drop content if nothing refers to it."""
        self.rows(
            """DELETE FROM contents WHERE hash = ? AND NOT held
            AND NOT EXISTS (SELECT 1 FROM overlay WHERE hash = contents.hash)
            AND NOT EXISTS (SELECT 1 FROM edits WHERE old_hash = contents.hash)
            AND NOT EXISTS (SELECT 1 FROM edits WHERE new_hash = contents.hash)""",
            digest,
        )

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._execute("BEGIN IMMEDIATE")
        self._announce = False
        try:
            self._version()  # A newer undrift may have taken the store over meanwhile.
            yield
            if self._is_damaged:
                raise self._damaged("it failed during a change")
            revision = self.revision() + 1 if self._announce else None
            if revision:
                self.set("revision", revision)
            self._execute("COMMIT")
        except BaseException:
            self._db.rollback()
            raise
        if revision:
            self._signal(revision)
        with suppress(OSError, sqlite3.Error):  # The change is made, and the next one tries again.
            if os.stat(f"{self.path}-wal").st_size > MAX_IDLE_LOG_BYTES:
                self._checkpoint()

    def _checkpoint(self) -> None:
        """Move the log into the file, while nobody can write.

        Before SQLite 3.51.3, a write that restarts the log just as a checkpoint begins can be lost
        (sqlite.org/wal.html#walresetbug). So this connection holds the lock while another does it.
        """
        self._db.execute("BEGIN IMMEDIATE")
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as other:
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            self._db.rollback()

    def _execute(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, [_storable(value) for value in values]).fetchall()
        except UnicodeDecodeError as error:
            raise self._damaged("it holds unreadable text") from error
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> WorkspaceError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE_CODES or str(error).startswith(_DAMAGE_MESSAGES):
            return self._damaged("SQLite cannot read it")
        if code == sqlite3.SQLITE_ERROR and store_files.has_wrong_tables(self._db):
            return self._damaged("its tables are not undrift's")
        return WorkspaceError(f"cannot use the store {self.path}: {error}")

    def _open(self) -> None:
        with self._explaining():
            location.make_private(self.folder)
            if not store_files.latest(os.listdir(self.folder)):
                self._create(1, {})
            try:
                self._connect()
            except Outdated:
                self._connect()

    def _connect(self) -> None:
        self._generation = store_files.latest(os.listdir(self.folder))
        self.path = store_files.file_of(self.folder, self._generation)
        self._is_damaged = self._is_newer = False
        self._inode = None
        # SQLite would take an empty file for a new store, and delete the log beside it.
        if not self.path.exists() or (facts := self.path.stat()).st_size < _HEADER_BYTES:
            raise self._damaged("its file is empty or missing")
        if store_files.is_newer(self.path):
            raise self._too_new()
        signalled = self._signalled()
        with store_files.OPENING:
            self._db = sqlite3.connect(
                self.path,
                timeout=LOCK_WAIT_SECONDS,
                detect_types=sqlite3.PARSE_DECLTYPES,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                self._prepare(signalled)
            except BaseException:
                self.close()
                raise
        self._inode = facts.st_ino

    def _prepare(self, signalled: int) -> None:
        version = self._version()
        if version < 1:
            raise self._damaged("it is not an undrift store")
        self._execute(f"PRAGMA journal_size_limit = {MAX_IDLE_LOG_BYTES}")
        self._execute("PRAGMA wal_autocheckpoint = 0")  # See `_checkpoint`.
        if int(self.get("revision") or 0) < signalled:
            raise self._damaged("it lacks its latest changes, as after a stale or lost log")
        if version < len(MIGRATIONS):
            with self._transaction():
                store_files.migrate(self._db, self._version())
                self.announce()

    def _follow(self) -> None:
        """Move on to the store that is now in use, if this one was set aside or deleted."""
        with suppress(OSError):
            is_latest = store_files.latest(os.listdir(self.folder)) == self._generation
            if is_latest and self.path.stat().st_ino == self._inode:
                return
        # The old connection stays until there is a new one, so that a failure can be tried again.
        old, path = self._db, self.path
        try:
            self._open()
        except BaseException:
            self._db, self.path = old, path
            raise
        store_files.close_untouched(old, path)

    def _create(self, generation: int, meta: dict[str, object]) -> bool:
        start = self._signalled() + REVISION_LEAP if generation > 1 or self._signalled() else 0
        meta = {**meta, "revision": start + 1, "root": os.fsencode(self._root)}
        is_made = store_files.create(store_files.file_of(self.folder, generation), meta, start)
        if is_made:
            self._signal(start + 1)
        return is_made

    def _damaged(self, cause: str) -> Outdated:
        """Set the store aside. Of all the processes that find the damage, one gives notice."""
        import logging

        self._is_damaged = True
        path = str(self.path).encode(errors="backslashreplace").decode()
        notice = (
            f"the store {path} was damaged ({cause}) and is set aside, so earlier turns are not "
            "checked and cannot be undone. `undrift clean --damaged` deletes it and this notice"
        )
        with self._explaining():
            if self._create(self._generation + 1, {"loss": notice, "lost_at": time.time()}):
                health.record(self._root, health.OWN_FAULTS, "store", notice)
                logging.getLogger(__name__).warning("undrift: %s", notice)
        return Outdated(f"the store {self.path} is damaged and was set aside: try again")

    def _version(self) -> int:
        version = int(self._execute("PRAGMA user_version")[0][0])
        if version > len(MIGRATIONS):
            self._is_newer = True
            raise self._too_new()
        return version

    def _too_new(self) -> WorkspaceError:
        return WorkspaceError(
            f"the store {self.path} was written by a newer undrift and has been left "
            "untouched: upgrade undrift"
        )

    def _signal(self, revision: int) -> None:
        # The change is committed by now, so a failure here must not be taken for its failure.
        with suppress(OSError):
            descriptor = os.open(self.signal_file, os.O_CREAT | os.O_WRONLY, 0o600)
            with open(descriptor, "wb") as file:
                file.write(b"%020d %020d\n" % (revision, revision))

    def _signalled(self) -> int:
        """A revision that the store is known to have reached. It is written twice, as a check."""
        with suppress(OSError, ValueError):
            one, other = map(int, self.signal_file.read_bytes().split())
            return one if one == other else 0
        return 0

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise WorkspaceError(f"cannot use the store {self.path}: {error}") from error
        except OSError as error:
            raise WorkspaceError(f"{error.filename or self.path}: {error.strerror}") from error


def _storable(value: object) -> object:
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode("utf-8", "surrogatepass")
    return value


def retried(work: Callable[[], _T]) -> _T:
    """Work that met a damaged store goes on with the new one."""
    try:
        return work()
    except Outdated:
        return work()
