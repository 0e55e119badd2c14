"""Starts and ends turns, and decides whose each write on disk is."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from undrift.workspace.enums import Author, NoText, Origin
from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store import gaps, unsaved
from undrift.workspace.store.claims import Claims
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edit, Edits, Via
from undrift.workspace.store.turns import Turn, Turns
from undrift.workspace.store.version import Change, Version
from undrift.workspace.system import git
from undrift.workspace.turns.check_schedule import Schedule
from undrift.workspace.turns.repository import Activity, Repository

if TYPE_CHECKING:
    from undrift.engine.context import Selection
    from undrift.workspace.turns.buffers import Buffers

# How long after a save, or before it, a change of layout is taken for the formatter's.
FORMATTER_SECONDS = 3
# A request found in an assistant's history does not account for writes much later.
OLDEST_REQUEST_SECONDS = 3600

_LAYOUT = b""" \t\n\r\f\v'",;()"""


class Journal:
    def __init__(
        self,
        root: Path,
        store: Store,
        snapshot: Snapshot,
        buffers: Callable[[], Buffers],
        checks: Schedule,
        request_since: Callable[[float], str | None],
    ) -> None:
        self.turns, self.claims, self.checks = Turns(store), Claims(store), checks
        self.edits = Edits(store, self.turns)
        self._store, self._snapshot, self._buffers = store, snapshot, buffers
        self._root, self._repository, self._request_since = (
            root,
            Repository(root, store),
            request_since,
        )

    def content_before(self, turn: Turn, path: str) -> bytes | NoText:
        """A file at a turn's snapshot: as last seen, with the edits since then rolled back."""
        with self._store.writing():
            edit = self.edits.first_after(path, turn.since)
            version = edit.old if edit else self._snapshot.version(path)
            if version.hash is None:
                return NoText.ABSENT
            data = self._snapshot.tree.content(version)
            self._store.release(version.hash)
            return NoText.UNCOPIED if data is None else data

    def begin(self, request: str | None, origin: Origin, selection: Selection | None) -> int:
        """Call this after `catch_up`, in the same transaction."""
        lines = selection and (selection.path, selection.first_line, selection.last_line)
        scope = json.dumps(lines) if lines else None
        return self.turns.begin(request, origin, selection=scope).id

    def stop(self, only: int | None) -> int | None:
        with self._store.writing():
            ending = [turn for turn in self.turns.open() if only in (None, turn.id)]
            if ending:
                self.catch_up()
            for turn in ending:
                self._end(turn)
                if not turn.request and (request := self._request_since(turn.started_at)):
                    self.turns.set_request(turn.id, request)
            return ending[-1].id if ending else None

    def end_turns(self) -> None:
        """End the open turns without another look at the disk."""
        for turn in self.turns.open():
            self._end(turn)

    def set_request(self, turn: int, request: str) -> None:
        with self._store.writing():
            self.turns.set_request(turn, request)

    def new_session(self) -> None:
        with self._store.writing():
            self.catch_up()
            self.turns.new_session()

    def catch_up(self, suspects: Iterable[str] = ()) -> None:
        with self._store.writing():
            self._attribute(self._look(suspects), self.turns.at_work())

    def refresh(self) -> None:
        # With no turn open, a change is left for an editor's watcher, which can tell whose it is.
        with self._store.writing():
            if self.turns.at_work():
                self.catch_up()
            elif self._snapshot.exists():
                if self._repository.is_new_clone():
                    self.catch_up()
                self._notice_commits(self._repository.head())

    def witness(self, paths: Iterable[str]) -> None:
        with self._store.writing():
            # Half of a pull looks like the assistant's writing. The turn's next look will see all.
            if _is_announced(self.turns.at_work()) and self._repository.is_writing():
                return
            changes = self._look(paths)
            turn = self.turns.at_work()
            if not _is_announced(turn) and any(
                not self._users_way(change, turn) and not self.claims.on_disk(change.path)
                for change in changes
            ):
                since = max(self.turns.last_start(), time.time() - OLDEST_REQUEST_SECONDS)
                if (request := self._request_since(since)) or not turn:
                    turn = self.turns.begin(request, Origin.WRITE)
            self._attribute(changes, turn)

    def own_write(self, path: str, old: Version, new: Version) -> None:
        """A revert or undo wrote a file. The user asked for that, so it is the user's edit."""
        self._snapshot.note(path, new)
        self.edits.record(self.turns.at_work(), Edit(path, Author.USER, old, new, Via.REVERT))

    def return_edit(self, turn: int, path: str, old: Version, new: Version) -> None:
        """An undo put back a change of this turn's, so the change is its first author's again."""
        edits = [e for e in self.edits.of_turn(turn) if e.path == path and e.author != Author.USER]
        if edits:
            self.edits.record(self.turns.get(turn), edits[-1]._replace(old=old, new=new))

    def add_work_elsewhere(self, turn: Turn, path: str, edits: list[Edit]) -> None:
        """Log edits that were made in another worktree, and then the way back to the file here."""
        known = self.edits.of_path(path, until=self.edits.latest_id(), limit=len(edits) + 1)
        if any(
            (e.turn, e.new) == (turn.id, edits[-1].new) and e.author != Author.USER for e in known
        ):
            return
        here = self._snapshot.version(path)
        there = Edit(path, Author.USER, here, edits[0].old, Via.GIT)
        for edit in (there, *edits, there._replace(old=edits[-1].new, new=here)):
            if edit.old != edit.new:
                self.edits.record(turn, edit)

    def is_reformatting(self, old: Version, new: Version) -> bool:
        """Whether two versions differ only in what a formatter changes."""
        if not old.hash or not new.hash or old.obstacle or new.obstacle or old.mode != new.mode:
            return False
        one, other = (self._store.load(s).translate(None, _LAYOUT) for s in (old.hash, new.hash))
        return one == other

    def _end(self, turn: Turn) -> None:
        self.turns.stop(turn.id)
        self.claims.close_all(turn.id)

    def _look(self, suspects: Iterable[str]) -> list[Change]:
        old_head, at_work = self._store.get("commit"), self.turns.at_work()
        is_new_clone, is_first = self._repository.is_new_clone(), not self._snapshot.exists()
        changes, deleted = self._snapshot.update(suspects)
        activity = self._repository.activity(old_head, is_new_clone=is_new_clone)
        # In a turn it may be the assistant's doing, and the lost work must stay in sight.
        if is_new_clone and not is_first and not _is_announced(at_work):
            self.turns.new_session()
        elif at_work:
            self.turns.note_gaps(at_work.id)
            were_there = (path for path, since in deleted.items() if since <= at_work.started_at)
            self.turns.add_gaps(at_work.id, gaps.of_deleted(were_there))
        self._notice_commits(self._store.get("commit"))
        if activity and not is_first:
            changes = self._mark_gits(changes, activity, at_work, is_new_clone=is_new_clone)
        # Nothing reverts what git wrote for the user, so those versions need no copy.
        secured = iter(self._snapshot.secure([change for change in changes if not change.by_git]))
        return [change if change.by_git else next(secured) for change in changes]

    def _mark_gits(
        self, changes: list[Change], activity: Activity, turn: Turn | None, *, is_new_clone: bool
    ) -> list[Change]:
        if activity.is_quiet and _is_announced(turn):
            return changes
        claims = {
            change.path: claim for change in changes if (claim := self.claims.on_disk(change.path))
        }
        if claims and not _is_announced(turn):
            turn = self.turns.get(next(iter(claims.values())).turn)
        if is_new_clone:
            cloned = {c.path for c in changes if c.checked_out or activity.precedes_index(c)}
            cloned -= {c.path for c in changes if c.was_dirty and _is_announced(turn)}
            return [change._replace(by_git=change.path in cloned) for change in changes]
        if not (turn and _is_announced(turn)):
            return [change._replace(by_git=activity.wrote(change)) for change in changes]
        if not changes and not activity.moves:
            return changes
        from undrift.workspace.turns.git_writes import GitWrites

        was_at_work = partial(self._could_run_git, turn)
        writes = GitWrites(
            self._root, self._store, self._snapshot, activity, turn.started_at, was_at_work
        )
        with suppress(git.GitError):  # Then it all stays under review.
            return writes.split(
                changes, {path for path, claim in claims.items() if claim.names_file}
            )
        return changes

    def _could_run_git(self, turn: Turn, moment: float) -> bool:
        is_in_shell = not turn.reports_tools or self.claims.had_shell(turn.id, moment)
        return moment >= turn.started_at and is_in_shell

    def _notice_commits(self, head: str | None) -> None:
        def last_ended_turn() -> int | None:
            ended = [turn.id for turn in self.turns.of_session() if not turn.is_open]
            return ended[-1] if ended and not _is_announced(self.turns.at_work()) else None

        self._repository.notice_commits(head, last_ended_turn)

    def _attribute(self, changes: list[Change], at_work: Turn | None) -> None:
        for change in changes:
            claim = self.claims.on_disk(change.path)
            turn = self.turns.get(claim.turn) if claim else at_work
            edit = Edit(change.path, Author.ASSISTANT if turn else Author.USER, *change[1:3])
            if via := self._users_way(change, turn):
                edit = edit._replace(author=Author.USER, via=via)
            elif claim and claim.names_file:
                edit = edit._replace(via=Via.BUFFER_TOOL if claim.in_buffer else Via.TOOL)
            elif turn and not claim and not turn.is_pending:  # A pending task is a running tool.
                edit = edit._replace(is_outside_tools=True)
            self.edits.record(turn, edit)

    def _users_way(self, change: Change, turn: Turn | None) -> Via | None:
        """How the user made this change, if there is a sign that they did."""
        if change.by_git:
            return Via.GIT
        if self._is_save(change):
            return Via.SAVE
        return Via.CHECK if self._is_by_check(change, turn) else None

    def _is_save(self, change: Change) -> bool:
        new = change.new
        if not new.hash or new.obstacle or new.hash == change.old.hash:
            return False
        # An assistant's edit to the buffer was recorded when it was made. Saving adds nothing.
        is_edited = unsaved.digests(self._store, change.path)
        if is_edited and self._buffers().held(change.path, new.hash):
            return True
        last = self.edits.last(change.path)
        follows_save = (
            last and last.via == Via.SAVE and time.time() < last.made_at + FORMATTER_SECONDS
        )
        return bool(follows_save) and self.is_reformatting(change.old, new)

    def _is_by_check(self, change: Change, turn: Turn | None) -> bool:
        """Once a turn has begun beside a running check, only a check's own files count as its."""
        if not self.checks.is_in_workspace():
            return False
        if turn is None:
            return True
        first, last = self.edits.first_after(change.path, 0), self.edits.last(change.path)
        claim = self.claims.on_disk(change.path)
        is_its_own = first and last and not first.old.hash and first.via == last.via == Via.CHECK
        return bool(is_its_own) and not (claim and claim.names_file)


def _is_announced(turn: Turn | None) -> bool:
    """Whether someone said that an assistant is at work, rather than a write suggesting it."""
    return turn is not None and turn.origin != Origin.WRITE
