"""The output of checks, each under its command and a digest of the files that it ran on."""

from __future__ import annotations

from undrift.workspace.store.database import Store

# Of the runs that no turn's failures rest on: enough for each check's next baseline, and an undo.
MAX_SPARE_RUNS = 30


def find(store: Store, command: str, moment: str) -> int | None:
    sql = "SELECT max(id) FROM check_runs WHERE command = ? AND moment = ?"
    run: int | None = store.value(sql, command, moment)
    return run


def get(store: Store, run: int) -> tuple[str, bool]:
    """Its record, and whether it ran on a copy of the files."""
    sql = "SELECT record, is_from_copy FROM check_runs WHERE id = ?"
    record, is_from_copy = store.rows(sql, run)[0]
    return record, bool(is_from_copy)


def add(store: Store, command: str, moment: str | None, record: str, *, is_from_copy: bool) -> int:
    with store.writing():
        sql = "INSERT INTO check_runs VALUES (NULL, ?, ?, ?, ?)"
        run = store.insert(sql, command, moment, is_from_copy, record)
        store.rows(
            """DELETE FROM check_runs WHERE id <= ?
            AND id NOT IN (SELECT run FROM check_results WHERE run IS NOT NULL)""",
            run - MAX_SPARE_RUNS,
        )
    return run
