"""The files whose last seen state differs from git's tree: without git, all of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from undrift.workspace.store.database import Store
from undrift.workspace.store.version import Version

Look = tuple[Version, str]  # with the signature for which it holds

# Ranges, so that the index on `hash` serves them.
_WAITING = "hash > '!waiting' AND hash < '!waitinh'"
_WITHOUT_ROOM = "hash > '!full' AND hash < '!fulm'"
_COPIED_BYTES = "SELECT total(CAST(signature AS INTEGER)) FROM overlay WHERE hash >= '0'"


class Overlay:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, path: str) -> Look | None:
        return self._where("path = ?", path).get(path)

    def all(self) -> dict[str, Look]:
        return self._where("true")

    def count(self) -> int:
        return int(self._store.value("SELECT count(*) FROM overlay"))

    def signatures(self) -> dict[str, str]:
        # The plus keeps Python from decoding each name. Only those that are no text need that.
        sql = "SELECT {}, signature FROM overlay WHERE typeof(path) = ?"
        rows = self._store.rows(sql.format("+path"), "text")
        return dict(rows + self._store.rows(sql.format("path") + " AND path >= x''", "blob"))

    def paths_with(self, digest: str | None) -> list[str]:
        return list(self._where("hash = ?", digest))

    def copied_bytes(self, path: str | None = None) -> int:
        """The size of all files that have a copy, or of one."""
        if path is None:
            return int(self._store.value(_COPIED_BYTES))
        return int(self._store.value(f"{_COPIED_BYTES} AND path = ?", path))

    def without_room(self) -> tuple[int, str]:
        """How many files there was no room to copy, and the first of them."""
        ((count, path),) = self._store.rows(
            f"SELECT count(*), min(path) FROM overlay WHERE {_WITHOUT_ROOM}"
        )
        return count, path

    def waiting(self, limit: int) -> dict[str, Look]:
        """The files that have yet to be copied, in the order in which they were put off."""
        chosen = f"SELECT rowid FROM overlay WHERE {_WAITING} ORDER BY rowid LIMIT ?"
        return self._where(f"rowid IN ({chosen}) ORDER BY rowid", limit)

    def count_waiting(self) -> int:
        return int(self._store.value(f"SELECT count(*) FROM overlay WHERE {_WAITING}"))

    def put(self, looks: Mapping[str, Look]) -> None:
        self._store.each("INSERT OR REPLACE INTO overlay VALUES (?, ?, ?, ?)", _rows(looks))

    def put_if_new(self, looks: Mapping[str, Look]) -> None:
        self._store.each("INSERT OR IGNORE INTO overlay VALUES (?, ?, ?, ?)", _rows(looks))

    def put_if_still(self, looks: Mapping[str, Look], were: Mapping[str, Look]) -> None:
        """A file that another process has looked at meanwhile keeps that newer look."""
        self._store.each(
            "UPDATE overlay SET hash = ?, signature = ? WHERE path = ? AND hash = ?",
            [(new.hash, sign, path, were[path][0].hash) for path, (new, sign) in looks.items()],
        )

    def remove(self, paths: Iterable[str]) -> None:
        self._store.each("DELETE FROM overlay WHERE path = ?", [(path,) for path in paths])

    def _where(self, clause: str, *values: object) -> dict[str, Look]:
        rows = self._store.rows(f"SELECT * FROM overlay WHERE {clause}", *values)
        return {path: (Version(digest, mode), signature) for path, digest, mode, signature in rows}


def _rows(looks: Mapping[str, Look]) -> list[tuple[object, ...]]:
    return [(path, *version, signature) for path, (version, signature) in looks.items()]
