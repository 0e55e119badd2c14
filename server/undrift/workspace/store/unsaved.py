"""Digests of the texts that editors' unsaved buffers have held, by which a save is known."""

from __future__ import annotations

from undrift.workspace.store.database import Store

# A save can reach the disk after later keystrokes have been reported.
REMEMBERED_TEXTS = 50


def add(store: Store, editor: str, path: str, digest: str) -> None:
    store.rows(
        """INSERT INTO unsaved (editor, path, digest, since)
        VALUES (?, ?, ?, (SELECT coalesce(max(id), 0) FROM edits))""",
        *(editor, path, digest),
    )
    store.rows(
        """DELETE FROM unsaved WHERE id IN (SELECT id FROM unsaved
        WHERE editor = ? AND path = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
        *(editor, path, REMEMBERED_TEXTS),
    )


def remove(store: Store, editor: str, path: str | None = None) -> None:
    """Those of one file, or else of all."""
    store.rows("DELETE FROM unsaved WHERE editor = ? AND path = coalesce(?, path)", editor, path)


def digests(store: Store, path: str) -> list[str]:
    return [digest for (digest,) in store.rows("SELECT digest FROM unsaved WHERE path = ?", path)]


def since(store: Store, editor: str, path: str) -> int | None:
    sql = "SELECT min(since) FROM unsaved WHERE editor = ? AND path = ?"
    edit: int | None = store.value(sql, editor, path)
    return edit
