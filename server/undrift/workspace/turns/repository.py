"""What git has done since undrift last looked: which writes are its own, and what was committed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.store import commits
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import Change
from undrift.workspace.system import git, location
from undrift.workspace.system.disk import Disk

# A stash brings back its untracked files after it has written the index.
UNTRACKED_LAG_NS = 10**9

# A switch, merge, rebase, reset, pick or stash writes or removes at least one of these.
_MARKS = (
    *("HEAD", "ORIG_HEAD", "AUTO_MERGE", "MERGE_HEAD", "REBASE_HEAD"),
    *("CHERRY_PICK_HEAD", "REVERT_HEAD"),
)
_STASH = "logs/refs/stash"
_NAVIGATIONS = ("checkout", "pull", "merge", "rebase")


class Doings(NamedTuple):
    """Paths whose changes git wrote."""

    written: frozenset[str] = frozenset()
    brought_in: frozenset[str] = frozenset()  # of those: from other commits, over no one's work


class Repository:
    """Call everything within one of the store's transactions."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store

    def is_new_clone(self) -> bool:
        """Whether the repository was cloned since `doings` was last called."""
        return self._birth() not in (None, self._store.get("cloned"))

    def doings(self, changes: list[Change], old_head: str | None, *, is_new_clone: bool) -> Doings:
        """Call after each update of the snapshot, with the commit that it had before."""
        if is_new_clone:
            self._store.set("cloned", self._birth())
        if not self._store.get("commit"):
            return Doings()
        is_stirred = self._marks_have_changed() or (self._folders.own / "index.lock").exists()
        if not changes:
            return Doings()
        if is_new_clone:
            written = [c for c in changes if c.checked_out or self._precedes_index(c)]
            return _doings(written, (change for change in written if not change.was_dirty))
        has_moved = old_head != self._store.get("commit")
        actions = {move.action for move in git.moves(self._root, old_head)} if has_moved else set()
        if actions == {"commit"}:
            return Doings()  # A commit writes no file, so it hides nobody's.
        written = [c for c in changes if c.checked_out or (is_stirred and self._precedes_index(c))]
        is_navigation = bool(actions) and actions <= {*_NAVIGATIONS}
        brought_in = (c for c in written if is_navigation and c.checked_out and not c.was_dirty)
        return _doings(written, brought_in)

    def notice_commits(self, head: str | None, last_ended_turn: int | None) -> None:
        """Queue new commits for archiving. With no turn given, they are an assistant's."""
        store, known = self._store, self._store.get("noticed")
        if head == known:
            return
        store.set("noticed", head)
        if head and last_ended_turn:
            for move in git.moves(self._root, known):
                if move.action == "commit":
                    commits.add(store, move.old, move.new, last_ended_turn)

    def head(self) -> str | None:
        return git.head(self._root) if location.is_repository(self._root) else None

    def _birth(self) -> str | None:
        """What tells one clone from the next. Inodes do not, since they are used again."""
        with suppress(OSError, git.GitError), open(self._folders.own / "logs/HEAD", "rb") as log:
            commits_and_time, _, action = log.readline().partition(b"\t")
            if action.startswith(b"clone:"):
                made_at = git.written_at(self._folders.shared / "description")
                return f"{commits_and_time.split()[-2].decode()} {made_at}"
        return None

    @property
    def _folders(self) -> git.Folders:
        return git.folders(self._root)

    def _marks_have_changed(self) -> bool:
        files = [*(self._folders.own / name for name in _MARKS), self._folders.shared / _STASH]
        marks, known = json.dumps(list(map(git.written_at, files))), self._store.get("git_marks")
        if marks != known:
            self._store.set("git_marks", marks)
        return known not in (None, marks)

    def _precedes_index(self, change: Change) -> bool:
        """Git writes its index after the files, so a later write is someone else's."""
        if (self._folders.own / "index.lock").exists():
            return True
        try:
            facts = Disk(self._root).stat(change.path)
        except OSError:
            return False
        lag = UNTRACKED_LAG_NS if change.old.hash is None else 0
        return facts is None or facts.st_mtime_ns <= git.indexed_at(self._root) + lag


def _doings(written: Iterable[Change], brought_in: Iterable[Change]) -> Doings:
    return Doings(frozenset(c.path for c in written), frozenset(c.path for c in brought_in))
