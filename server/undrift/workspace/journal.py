"""Records turns, and each edit with its author."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from undrift.workspace.buffers import Buffers
from undrift.workspace.snapshot import NEW_FILE_MODE, Change, Snapshot, Version
from undrift.workspace.store import Store
from undrift.workspace.terms import Author, NoText, Origin, Refused

if TYPE_CHECKING:
    from undrift.engine.context import Selection

QUIET_SECONDS = 30


class Turn(NamedTuple):
    id: int
    session: int
    request: str | None
    origin: str
    key: str | None
    selection: str | None  # JSON: path, first line, last line
    since: int
    started_at: float
    ends_at: float | None
    edition: int

    @property
    def is_open(self) -> bool:
        return self.ends_at is None or (self.origin == Origin.WRITE and time.time() < self.ends_at)


class Edit(NamedTuple):
    path: str
    author: Author
    old: Version
    new: Version


class Journal:
    def __init__(self, store: Store, snapshot: Snapshot, buffers: Buffers) -> None:
        self._store, self._snapshot, self._buffers = store, snapshot, buffers

    def turns(self) -> list[Turn]:
        """The session's turns, oldest first."""
        rows = self._store.rows(
            "SELECT * FROM turns WHERE session = ? ORDER BY id", self._session()
        )
        return [Turn(*row) for row in rows]

    def edits(self, turn: int) -> list[Edit]:
        rows = self._store.rows(
            """SELECT path, author, old_hash, old_mode, new_hash, new_mode
            FROM edits WHERE turn = ? ORDER BY id""",
            turn,
        )
        return [Edit(r[0], Author(r[1]), Version(*r[2:4]), Version(*r[4:6])) for r in rows]

    def content_before(self, turn: Turn, path: str) -> bytes | NoText:
        """A file at a turn's snapshot: as last seen, with the edits since then rolled back."""
        with self._store.writing():
            sql = (
                "SELECT old_hash, old_mode FROM edits WHERE path = ? AND id > ? ORDER BY id LIMIT 1"
            )
            rows = self._store.rows(sql, path, turn.since)
            version = Version(*rows[0]) if rows else self._snapshot.version(path)
            if version.hash is None or version.obstacle:
                return NoText.UNCOPIED if version.obstacle else NoText.ABSENT
            data = self._store.load(version.hash)
            self._store.release(version.hash)
            return data

    def start(
        self, request: str | None, origin: Origin, selection: Selection | None, key: str | None
    ) -> int:
        request = request if request and request.strip() else None
        with self._store.writing():
            self.catch_up()
            turn = self._open_turn()
            if turn and key and turn.key == key:
                if request and f"\n\n{request}\n\n" not in f"\n\n{turn.request}\n\n":
                    self.set_request(turn.id, "\n\n".join(filter(None, (turn.request, request))))
                return turn.id
            self._end(turn)
            scope = selection and (selection.path, selection.first_line, selection.last_line)
            return self._begin(request, origin, key, json.dumps(scope) if scope else None)

    def resume(self, origin: Origin) -> None:
        with self._store.writing():
            turn = self._open_turn()
            if turn is None or turn.origin == Origin.WRITE:
                requests = [turn.request for turn in self.turns() if turn.origin == origin]
                self.start(requests[-1] if requests else None, origin, None, None)

    def stop(self, only: int | None) -> int | None:
        with self._store.writing():
            turn = self._open_turn()
            if turn is None or only not in (None, turn.id):
                return None
            self.catch_up()
            self._end(turn)
            return turn.id

    def set_request(self, turn: int, request: str) -> None:
        with self._store.writing():
            if not self._store.value("SELECT 1 FROM turns WHERE id = ?", turn):
                raise Refused(f"there is no turn {turn}")
            self._store.rows(
                """UPDATE turns SET request = ?, edition = edition + 1
                WHERE id = ? AND request IS NOT ?""",
                *(request.strip() or None, turn, request.strip() or None),
            )
            self._store.announce()

    def new_session(self) -> None:
        with self._store.writing():
            self.catch_up()
            self._end(self._open_turn())
            self._store.set("session", self._session() + 1)
            self._store.announce()

    def catch_up(self) -> None:
        with self._store.writing():
            self._attribute(self._snapshot.update(), self._open_turn())

    def refresh(self) -> None:
        # With no turn open, a change is left for an editor's watcher, which can tell whose it is.
        with self._store.writing():
            if self._open_turn():
                self.catch_up()

    def witness(self, paths: Iterable[str]) -> None:
        with self._store.writing():
            turn = self._open_turn()
            changes = self._snapshot.update(paths)
            if not turn and not all(self._is_users(change, None) for change in changes):
                self._begin(None, Origin.WRITE, None, None)
                turn = self._open_turn()
            self._attribute(changes, turn)

    def edit_buffer(self, path: str, text: str, author: Author) -> None:
        store, buffers = self._store, self._buffers
        with store.writing():
            is_ours = buffers.was_expected(path, text)
            turn = self._open_turn()
            # A clean buffer may have been reloaded with a write that has not been recorded yet.
            # Left until the save, that write would pass for part of the typing.
            may_lag = turn is not None and buffers.unsaved_since(path) is None
            if not turn or is_ours or author == Author.USER:
                buffers.remember(path, text)  # It becomes an edit when it is saved.
                if may_lag:
                    self.catch_up()
                return
            if may_lag:
                self.catch_up()
            previous = buffers.remember(path, text)
            old = self._snapshot.version(path)
            mode = old.mode or NEW_FILE_MODE
            if previous is not None:
                old = Version(store.save(buffers.as_bytes(path, previous)), mode)
            new = Version(store.save(buffers.as_bytes(path, text)), mode)
            if new != old:
                self._record(turn, Edit(path, author, old, new))

    def save_buffer(self, path: str, text: str) -> None:
        with self._store.writing():
            since = self._buffers.unsaved_since(path)
            self._buffers.remember(path, text)
            if since is not None:
                self._take_back_blame(path, since)
            self.witness([path])
            self._buffers.forget(path)

    def claim_save(self, path: str, base: str, text: str) -> None:
        with self._store.writing():
            for edit, turn, old, new in self._last_blamed(path):
                if self._buffers.reads_as(old, base) and self._buffers.reads_as(new, text):
                    self._give_to_user(edit, turn)

    def own_write(self, path: str, old: Version, new: Version) -> None:
        """A revert or undo wrote a file. The user asked for that, so it is the user's edit."""
        self._snapshot.note(path, new)
        self._record(self._open_turn(), Edit(path, Author.USER, old, new))

    def return_edit(self, turn: int, path: str, old: Version, new: Version) -> None:
        """An undo put back a change of this turn's, so the change is its first author's again."""
        authors = [e.author for e in self.edits(turn) if e.path == path and e.author != Author.USER]
        if authors:
            self._insert(turn, Edit(path, authors[-1], old, new))
            self._outdate(turn)

    def _take_back_blame(self, path: str, since: int) -> None:
        """Another process may have seen a save before the buffer's last text was reported."""
        on_disk = self._snapshot.version(path)
        if not on_disk.hash or on_disk.obstacle or not self._buffers.held(path, on_disk.hash):
            return
        for edit, turn, _, new in self._last_blamed(path):
            if edit > since and new.hash == on_disk.hash:
                self._give_to_user(edit, turn)

    def _last_blamed(self, path: str) -> list[tuple[int, int, Version, Version]]:
        """A file's last edit, if it is the assistant's: its id, its turn and both versions."""
        rows = self._store.rows(
            """SELECT id, turn, old_hash, old_mode, new_hash, new_mode FROM edits
            WHERE id = (SELECT max(id) FROM edits WHERE path = ?) AND author = ?""",
            *(path, Author.ASSISTANT),
        )
        return [(r[0], r[1], Version(*r[2:4]), Version(*r[4:6])) for r in rows]

    def _give_to_user(self, edit: int, turn: int) -> None:
        self._store.rows("UPDATE edits SET author = ? WHERE id = ?", Author.USER, edit)
        self._outdate(turn)

    def _attribute(self, changes: list[Change], turn: Turn | None) -> None:
        for change in changes:
            author = Author.USER if not turn or self._is_users(change, turn) else Author.ASSISTANT
            self._record(turn, Edit(change.path, author, change.old, change.new))

    def _is_users(self, change: Change, turn: Turn | None) -> bool:
        if change.checked_out and (turn is None or turn.origin == Origin.WRITE):
            return True
        new = change.new
        if not new.hash or new.obstacle or new.hash == change.old.hash:
            return False
        # An assistant's edit to the buffer was recorded when it was made. Saving adds nothing.
        return self._buffers.held(change.path, new.hash)

    def _record(self, turn: Turn | None, edit: Edit) -> None:
        store, turn_id = self._store, turn.id if turn else None
        store.announce()
        if turn and edit.author != Author.USER:
            self._outdate(turn.id)
            if turn.origin == Origin.WRITE:
                ends_at = time.time() + QUIET_SECONDS
                store.rows("UPDATE turns SET ends_at = ? WHERE id = ?", ends_at, turn.id)
        elif self._extend_users_edit(turn_id, edit):
            return
        self._insert(turn_id, edit)

    def _insert(self, turn: int | None, edit: Edit) -> None:
        self._store.rows(
            "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            *(turn, edit.path, edit.author, *edit.old, *edit.new),
        )

    def _extend_users_edit(self, turn: int | None, edit: Edit) -> bool:
        """A run of the user's saves is one edit, or auto save would fill the store."""
        store = self._store
        rows = store.rows(
            """SELECT id, new_hash FROM edits
            WHERE id = (SELECT max(id) FROM edits WHERE path = ?) AND author = ? AND turn IS ?
            AND id > (SELECT coalesce(max(since), 0) FROM turns)""",
            *(edit.path, Author.USER, turn),
        )
        for last, replaced in rows:
            store.rows("UPDATE edits SET new_hash = ?, new_mode = ? WHERE id = ?", *edit.new, last)
            store.release(replaced)
        return bool(rows)

    def _outdate(self, turn: int) -> None:
        self._store.rows("UPDATE turns SET edition = edition + 1 WHERE id = ?", turn)
        self._store.announce()

    def _session(self) -> int:
        return int(self._store.get("session") or 1)

    def _open_turn(self) -> Turn | None:
        rows = self._store.rows("SELECT * FROM turns ORDER BY id DESC LIMIT 1")
        return next((turn for turn in map(Turn._make, rows) if turn.is_open), None)

    def _begin(
        self, request: str | None, origin: Origin, key: str | None, scope: str | None
    ) -> int:
        now = time.time()
        self._store.announce()
        return self._store.insert(
            """INSERT INTO turns
            (session, request, origin, key, selection, started_at, ends_at, since)
            VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM edits))""",
            *(self._session(), request, origin, key, scope, now),
            now + QUIET_SECONDS if origin == Origin.WRITE else None,
        )

    def _end(self, turn: Turn | None) -> None:
        if turn:
            self._store.rows("UPDATE turns SET ends_at = ? WHERE id = ?", time.time(), turn.id)
            self._store.announce()
