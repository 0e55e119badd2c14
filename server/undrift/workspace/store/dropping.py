"""Takes turns, edits and contents out of the store. Call it within a transaction."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection

from undrift.workspace.enums import Author
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Via
from undrift.workspace.store.reviews import NO_TURN

_HASH = re.compile(r"[0-9a-f]{64}")
_TABLES_BY_TURN = "reports entries claims checked check_results keeps reviews answers".split()


def drop(store: Store, turns: Collection[int], loose_before: float) -> None:
    """Drop these turns, the edits of no turn from before this time, and all that only they need."""
    store.rows("PRAGMA secure_delete = FAST")  # or the log would grow by all that is freed
    for turn in turns:
        store.rows("DELETE FROM turns WHERE id = ?", turn)
        for table in _TABLES_BY_TURN:
            store.rows(f"DELETE FROM {table} WHERE turn = ?", turn)
        store.announce()
    store.rows("DELETE FROM answers WHERE turn = ? AND made_at < ?", NO_TURN, loose_before)
    store.rows("DELETE FROM commits WHERE NOT EXISTS (SELECT 1 FROM turns WHERE id <= last_turn)")
    if _drop_edits(store, loose_before):
        # A run is found by how its files differ from the log's start, which has moved.
        store.rows("UPDATE check_runs SET moment = NULL")
        store.rows(
            """DELETE FROM check_runs
            WHERE id NOT IN (SELECT run FROM check_results WHERE run IS NOT NULL)"""
        )
    _drop_contents(store)


def note_dropped(store: Store, turns: Collection[int], session: int) -> None:
    """They still count in the numbers of the session's later turns."""
    store.rows("DELETE FROM dropped WHERE session != ?", session)
    store.each("INSERT INTO dropped VALUES (?, ?)", [(turn, session) for turn in turns])


def dropped_beside(store: Store, turn: int) -> list[int]:
    """The dropped turns of this one's session, oldest first."""
    sql = """SELECT turn FROM dropped
        WHERE session = (SELECT session FROM turns WHERE id = ?) ORDER BY turn"""
    return [dropped for (dropped,) in store.rows(sql, turn)]


def _drop_edits(store: Store, loose_before: float) -> bool:
    """A file's first edit after each end of a remaining turn says how it was then, so its old
    side stays. Whether any edit went."""
    marks = store.rows(
        """SELECT since FROM turns
        UNION SELECT max(id) FROM edits WHERE turn IN (SELECT id FROM turns) GROUP BY turn
        ORDER BY 1"""
    )
    edits = store.rows(
        """SELECT id, path, old_hash IS new_hash AND turn IS NULL,
        CASE WHEN turn IS NULL THEN made_at < ? ELSE turn NOT IN (SELECT id FROM turns) END
        FROM edits ORDER BY id""",
        loose_before,
    )
    marks_passed, has_dropped = dict[str, int](), False
    for edit, path, is_stump, is_unwanted in edits:
        passed = bisect_left(marks, (edit,))
        is_first, marks_passed[path] = passed > marks_passed.get(path, 0), passed
        if not is_unwanted or (is_first and is_stump):
            continue
        has_dropped = True
        if is_first:
            store.rows(
                """UPDATE edits SET turn = NULL, author = ?, via = ?, new_hash = old_hash,
                new_mode = old_mode WHERE id = ?""",
                *(Author.USER, Via.GIT, edit),  # which no judge or record of the user's lines reads
            )
        else:
            store.rows("DELETE FROM edits WHERE id = ?", edit)
    return has_dropped


def _drop_contents(store: Store) -> None:
    """Every table is searched, so that a new kind of record cannot lose its contents."""
    unused = {digest for (digest,) in store.rows("SELECT hash FROM contents")}
    tables = store.rows(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'contents'"
    )
    for (table,) in tables:
        columns = store.rows("SELECT name FROM pragma_table_info(?)", table)
        for (column,) in columns if unused else ():
            sql = f'SELECT "{column}" FROM "{table}" WHERE length("{column}") >= 64'
            for (value,) in store.rows(sql):
                text = value.decode("latin-1") if isinstance(value, bytes) else value
                unused.difference_update(_HASH.findall(text))
    for digest in unused:
        store.rows("DELETE FROM contents WHERE hash = ?", digest)
