"""The store's log of edits. Change it only within one of its transactions."""

from __future__ import annotations

import time
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from undrift.workspace.enums import Author, Origin
from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import QUIET_SECONDS, Turn, Turns
from undrift.workspace.store.version import Version


class Via(StrEnum):
    """How an edit came about, as far as that is known."""

    WRITE = "write"  # nobody claimed it
    TOOL = "tool"  # an assistant's tool named the file
    BUFFER_TOOL = "buffer-tool"  # the same, for a tool that edits the editor's buffer
    SAVE = "save"
    GIT = "git"
    REVERT = "revert"
    CHECK = "check"  # one of the project's own checks was running


class Edit(NamedTuple):
    path: str
    author: Author
    old: Version
    new: Version
    via: Via = Via.WRITE
    is_outside_tools: bool = False  # no running tool could have made it
    # Known once it is stored:
    id: int = 0
    turn: int | None = None
    made_at: float = 0.0


class Edits:
    def __init__(self, store: Store, turns: Turns) -> None:
        self._store, self._turns = store, turns

    def all(self) -> list[Edit]:
        return self._where("true ORDER BY id")

    def of_turn(self, turn: int) -> list[Edit]:
        return self._where("turn = ? ORDER BY id", turn)

    def of_path(self, path: str, *, until: int, limit: int) -> list[Edit]:
        """A file's last edits up to the one with this id, oldest first."""
        return self._where("path = ? AND id <= ? ORDER BY id DESC LIMIT ?", path, until, limit)[
            ::-1
        ]

    def made_since(self, moment: float) -> list[Edit]:
        return self._where("made_at > ? ORDER BY id", moment)

    def first_after(self, path: str, edit: int) -> Edit | None:
        return next(iter(self._where("path = ? AND id > ? ORDER BY id LIMIT 1", path, edit)), None)

    def last(self, path: str) -> Edit | None:
        return next(iter(self._where("path = ? ORDER BY id DESC LIMIT 1", path)), None)

    def paths(self) -> list[str]:
        return [path for (path,) in self._store.rows("SELECT DISTINCT path FROM edits")]

    def count(self, turn: int) -> int:
        """Those that are not the user's."""
        sql = "SELECT count(*) FROM edits WHERE turn = ? AND author != ?"
        return int(self._store.value(sql, turn, Author.USER))

    def latest_id(self) -> int:
        return int(self._store.value("SELECT max(id) FROM edits") or 0)

    def turns_at_work_since(self, edit: int) -> set[int]:
        """Those with a later edit that is not the user's."""
        sql = "SELECT DISTINCT turn FROM edits WHERE id > ? AND author != ?"
        return {turn for (turn,) in self._store.rows(sql, edit, Author.USER)}

    def record(self, turn: Turn | None, edit: Edit) -> None:
        self._store.announce()
        turn_id = turn.id if turn else None
        if turn and edit.author != Author.USER:
            self._turns.outdate(turn.id)
            if turn.origin == Origin.WRITE and turn.is_open:
                self._turns.change(turn.id, ends_at=time.time() + QUIET_SECONDS)
        elif self._extend_users_edit(turn_id, edit):
            return
        self._store.rows(
            "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(turn_id, time.time(), edit.path, edit.author, edit.via, *edit.old, *edit.new),
            edit.is_outside_tools,
        )

    def correct(self, stored: Edit, right: Edit) -> None:
        """Change whose a stored edit is, or where it began."""
        self._store.rows(
            """UPDATE edits SET turn = ?, author = ?, via = ?, old_hash = ?, old_mode = ?,
            is_outside_tools = ? WHERE id = ?""",
            *(right.turn, right.author, right.via, *right.old, right.is_outside_tools, stored.id),
        )
        for turn in {stored.turn, right.turn}:
            if turn is not None:
                self._turns.outdate(turn)

    def join(self, one: Edit, following: Edit) -> None:
        """Make one edit of two."""
        self.correct(following, following._replace(old=one.old))
        self._store.rows("DELETE FROM edits WHERE id = ?", one.id)
        self._store.release(one.new.hash)

    def complete(self, copied: Mapping[str, tuple[Version, Version]]) -> None:
        """Files have their copies at last, so the edits that left them so can be judged."""
        for edit in self._where("new_hash > '!' AND new_hash < '\"'") if copied else ():
            if edit.path in copied and copied[edit.path][0].hash == edit.new.hash:
                sql = "UPDATE edits SET new_hash = ? WHERE id = ?"
                self._store.rows(sql, copied[edit.path][1].hash, edit.id)
                if edit.turn is not None:
                    self._turns.outdate(edit.turn)

    def _extend_users_edit(self, turn: int | None, edit: Edit) -> bool:
        """A run of the user's saves is one edit, or auto save would fill the store."""
        store, last = self._store, self.last(edit.path)
        if last is None or (last.author, last.via, last.turn) != (Author.USER, edit.via, turn):
            return False
        if last.id <= self._turns.last_edit_before_latest():
            return False
        sql = "UPDATE edits SET new_hash = ?, new_mode = ?, made_at = ? WHERE id = ?"
        store.rows(sql, *edit.new, time.time(), last.id)
        store.release(last.new.hash)
        return True

    def _where(self, clause: str, *values: object) -> list[Edit]:
        rows = self._store.rows(
            f"""SELECT path, author, old_hash, old_mode, new_hash, new_mode, via, is_outside_tools,
            id, turn, made_at FROM edits WHERE {clause}""",
            *values,
        )
        return [
            Edit(r[0], Author(r[1]), Version(*r[2:4]), Version(*r[4:6]), Via(r[6]), *r[7:])
            for r in rows
        ]
