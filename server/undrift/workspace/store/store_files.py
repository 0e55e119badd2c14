"""The files of a workspace's store: which one is in use, and how one is made, tried and closed.

A damaged store is never moved, since other processes have it open and SQLite finds its side files
by name. It is set aside by making the next one: `store.sqlite`, `store-2.sqlite` and so on.
"""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from undrift.workspace.store.schema import MIGRATIONS

SIDE_FILES = ("-wal", "-shm")
DRAFT_PREFIX = "draft-"
# A process shares one index of the log among its connections, and a read-only one must not last.
OPENING = threading.RLock()


def file_of(folder: Path, generation: int) -> Path:
    return folder / ("store.sqlite" if generation == 1 else f"store-{generation}.sqlite")


def generation_of(name: str) -> int:
    """The number of the store that a file belongs to, or 0."""
    stem, is_store, _ = name.partition(".sqlite")
    number = "1" if stem == "store" else stem.removeprefix("store-")
    return int(number) if is_store and number.isdecimal() else 0


def latest(names: Iterable[str]) -> int:
    return max(map(generation_of, names), default=0)


def create(file: Path, meta: Mapping[str, object], first_id: int) -> bool:
    """Make a store appear whole, so that an empty one is known to be damaged. False if one did."""
    draft = file.with_name(f"{DRAFT_PREFIX}{os.urandom(8).hex()}")
    # SQLite gives its side files the mode of this one.
    os.close(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as db:
            db.execute("PRAGMA auto_vacuum = INCREMENTAL")
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("BEGIN")
            migrate(db, 0)
            db.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
            # What a process remembers of an earlier store's turns must not fit this one's.
            db.execute("INSERT INTO sqlite_sequence VALUES ('turns', ?)", [first_id])
            db.commit()
            db.execute("PRAGMA journal_mode = WAL")
        try:
            os.link(draft, file)
        except OSError:
            if file.exists():
                return False
            os.rename(draft, file)  # a disk without hard links
        return True
    finally:
        draft.unlink(missing_ok=True)


def migrate(db: sqlite3.Connection, version: int) -> None:
    for migration in MIGRATIONS[version:]:
        for statement in migration:
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def has_wrong_tables(db: sqlite3.Connection) -> bool:
    """Whether a store says that it is of this release, but is not defined as one."""
    sql = "SELECT CAST(sql AS BLOB) FROM sqlite_master"
    with suppress(sqlite3.Error), closing(sqlite3.connect(":memory:")) as model:
        migrate(model, 0)
        is_current = db.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
        return is_current and set(db.execute(sql)) != set(model.execute(sql))
    return False


def peek(file: Path, sql: str) -> object:
    """One value from a store, or None, with no change to its file or side files."""
    has_log = all(os.path.exists(f"{file}{side}") for side in SIDE_FILES)
    for way in ("mode=ro&readonly_shm=1",) * has_log + ("immutable=1",):
        with (
            OPENING,
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{file.as_uri()}?{way}", timeout=0, uri=True)) as db,
        ):
            return (db.execute(sql).fetchone() or [None])[0]
    return None


def root_of(file: Path) -> object:
    """The workspace that a store is for, in bytes if the store can say."""
    return peek(file, "SELECT value FROM meta WHERE key = 'root'")


def is_newer(file: Path) -> bool:
    version = peek(file, "PRAGMA user_version")
    return isinstance(version, int) and version > len(MIGRATIONS)


def close_untouched(db: sqlite3.Connection, file: Path) -> None:
    """The last connection to close moves the log into the file, unless it can only read."""
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", timeout=0, uri=True)) as reader,
    ):
        with suppress(sqlite3.Error):
            reader.execute("PRAGMA user_version").fetchall()
        db.close()
    db.close()
