"""Records what happens in an editor's buffers, and mends the blame for its saves."""

from __future__ import annotations

import time
from collections.abc import Collection

from undrift.workspace.enums import Author
from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edit, Via
from undrift.workspace.store.version import NEW_FILE_MODE, Version
from undrift.workspace.turns.buffers import Buffers
from undrift.workspace.turns.journal import FORMATTER_SECONDS, Journal

# How long after a file operation the editor's word on it may come.
FILE_OPERATION_SECONDS = 10


class Editing:
    def __init__(
        self, store: Store, snapshot: Snapshot, buffers: Buffers, journal: Journal
    ) -> None:
        self._store, self._snapshot, self._buffers = store, snapshot, buffers
        self._journal, self._edits = journal, journal.edits

    def change(self, path: str, text: str, author: Author, moment: float | None) -> None:
        journal, buffers = self._journal, self._buffers
        with self._store.writing():
            is_ours = buffers.was_expected(path, text)
            claim = journal.claims.on_buffer(path, moment) if moment else None
            turn = journal.turns.get(claim.turn) if claim else journal.turns.at_work()
            author = Author.ASSISTANT if claim else author
            # A clean buffer may have been reloaded with a write that has not been recorded yet.
            # Left until the save, that write would pass for part of the typing.
            may_lag = turn is not None and buffers.unsaved_since(path) is None
            if not turn or is_ours or author == Author.USER:
                buffers.remember(path, text)  # It becomes an edit when it is saved.
                if may_lag:
                    journal.catch_up()
                return
            if may_lag:
                journal.catch_up()
            previous = buffers.remember(path, text)
            on_disk = self._snapshot.version(path)
            old = on_disk if previous is None else self._version(path, previous, on_disk)
            new = self._version(path, text, on_disk)
            last = self._edits.last(path)
            if last and last.via == Via.BUFFER_TOOL and last.new == new == on_disk:
                # The tool's hook saw the save first, with the typing that came before the tool.
                if previous is not None and old != new:
                    self._edits.correct(last, last._replace(old=old))
            elif new != old:
                via = Via.BUFFER_TOOL if claim else Via.WRITE
                self._edits.record(turn, Edit(path, author, old, new, via))
                self._join_earlier_edits(path)

    def save(self, path: str, text: str) -> None:
        with self._store.writing():
            since = self._buffers.unsaved_since(path)
            self._buffers.remember(path, text)
            if since is not None:
                self._take_back_blame(path, since)
            self._excuse_formatter(path)
            self._journal.witness([path])
            self._buffers.forget(path)

    def claim_save(self, path: str, base: str, text: str) -> None:
        with self._store.writing():
            edit, reads_as = self._last_blamed(path), self._buffers.reads_as
            if edit and reads_as(edit.old, base) and reads_as(edit.new, text):
                self._give_to_user(edit)

    def claim_file_operation(self, paths: Collection[str]) -> None:
        """A hook or a watcher may have seen it first. What a tool named stays the tool's."""
        folders = tuple(f"{path}/" for path in paths)
        with self._store.writing():
            self._journal.witness(paths)
            recent = self._edits.made_since(time.time() - FILE_OPERATION_SECONDS)
            came_or_went = {e.path: e for e in recent if not (e.old.hash and e.new.hash)}
            for path, edit in came_or_went.items():
                is_unclaimed = edit.author == Author.ASSISTANT and edit.via == Via.WRITE
                if is_unclaimed and f"{path}/".startswith(folders):
                    self._give_to_user(edit)

    def _version(self, path: str, text: str, on_disk: Version) -> Version:
        data = self._buffers.as_bytes(path, text)
        return Version(self._store.save(data), on_disk.mode or NEW_FILE_MODE)

    def _join_earlier_edits(self, path: str) -> None:
        """Typing must not store a text at every pause. The last edit may yet change hands."""
        last = self._edits.last(path)
        edits = self._edits.of_path(path, until=last.id - 1, limit=2) if last else []
        if len(edits) < 2:
            return
        one, other = edits
        latest_start = self._journal.turns.last_edit_before_latest()
        is_alike = (one.turn, one.author, one.via) == (other.turn, other.author, other.via)
        if is_alike and one.new == other.old and one.id > latest_start:
            self._edits.join(one, other)

    def _take_back_blame(self, path: str, since: int) -> None:
        """Another process may have seen a save before the buffer's last text was reported."""
        on_disk, edit = self._snapshot.version(path), self._last_blamed(path)
        if not on_disk.hash or on_disk.obstacle or not self._buffers.held(path, on_disk.hash):
            return
        if edit and edit.id > since and edit.new.hash == on_disk.hash:
            self._give_to_user(edit)

    def _excuse_formatter(self, path: str) -> None:
        """Editors do not say that an edit just before a save is the formatter's."""
        edit = self._edits.last(path)
        if edit and edit.via == Via.SAVE:  # The save itself may have been seen already.
            edit = next(reversed(self._edits.of_path(path, until=edit.id - 1, limit=1)), None)
        if (
            edit
            and edit.author == Author.UNKNOWN
            and time.time() < edit.made_at + FORMATTER_SECONDS
            and self._journal.is_reformatting(edit.old, edit.new)
        ):
            self._give_to_user(edit)

    def _last_blamed(self, path: str) -> Edit | None:
        """A file's last edit, if it is the assistant's and could have been the user's save."""
        edit = self._edits.last(path)
        is_blamed = edit and edit.author == Author.ASSISTANT and edit.via != Via.BUFFER_TOOL
        return edit if is_blamed else None

    def _give_to_user(self, edit: Edit) -> None:
        self._edits.correct(edit, edit._replace(author=Author.USER, via=Via.SAVE))
