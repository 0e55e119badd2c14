"""What git has done since undrift last looked, and what the user has committed."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.store import commits
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import Change
from undrift.workspace.system import git, git_history, location
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.git_history import Move

# A stash brings back its untracked files after it has written the index.
UNTRACKED_LAG_NS = 10**9
# So many steps mark a place in the reflog, whose times have only seconds.
REMEMBERED_MOVES = 10

# A switch, merge, rebase, reset, pick or stash writes or removes at least one of these.
_MARKS = (
    *("HEAD", "ORIG_HEAD", "AUTO_MERGE", "MERGE_HEAD", "REBASE_HEAD"),
    *("CHERRY_PICK_HEAD", "REVERT_HEAD"),
)
_STASH = "logs/refs/stash"
# The reftable backend has none of those files, and rewrites this one for any change to a ref.
_REFTABLE = "reftable/tables.list"


class Activity(NamedTuple):
    """What git did between two looks at the files."""

    old_head: str | None
    head: str
    # What git last put in the files: HEAD, or else the result of a merge that awaits its commit.
    old_base: str | None
    base: str
    merging_since: float | None  # if such a merge was waiting at the last look
    moves: list[Move]  # oldest first
    stashes: list[str]  # at the last look
    is_stirred: bool  # a command ran that can write files
    has_new_index: bool
    reflog: Callable[[], list[Move]]
    precedes_index: Callable[[Change], bool]

    @property
    def is_quiet(self) -> bool:
        has_moved = self.moves or self.base != self.old_base
        return not (has_moved or self.merging_since or self.has_new_index)

    def may_have_written(self, change: Change) -> bool:
        return self.has_new_index and self.precedes_index(change)

    def wrote(self, change: Change) -> bool:
        """Whether git wrote a file, at a time when no assistant is known to be at work."""
        if self.moves and all(move.action == "commit" for move in self.moves):
            return False  # A commit writes no file, so it hides nobody's.
        return change.checked_out or (self.is_stirred and self.precedes_index(change))


class Repository:
    """Call everything within one of the store's transactions."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store

    def is_new_clone(self) -> bool:
        """Whether the repository was cloned since `activity` was last called."""
        return self._birth() not in (None, self._store.get("cloned"))

    def activity(self, old_head: str | None, *, is_new_clone: bool) -> Activity | None:
        """Call after each update of the snapshot, with the commit that it had before."""
        store = self._store
        if is_new_clone:
            store.set("cloned", self._birth())
        if not (head := store.get("commit")):
            return None
        own, shared = self._folders
        tables = (own / _REFTABLE, shared / _REFTABLE) if (own / "reftable").is_dir() else ()
        marks = [*(own / name for name in _MARKS), shared / _STASH, *tables]
        is_first, is_stirred = store.get("git_marks") is None, self._differ("git_marks", marks)
        is_logged = self._differ("reflog_mark", self._reflog_files())
        reflog = cache(partial(git_history.reflog, self._root, "HEAD"))
        old_merge, merging_since = store.get("merge_tree"), store.get("merging_since")
        stashes = json.loads(store.get("stashes") or "[]")
        merge = self._follow_merge(old_merge, is_stirred=is_stirred)
        if is_stirred and (stashes or tables or (shared / _STASH).exists()):
            now = git_history.reflog(self._root, "refs/stash")
            store.set("stashes", json.dumps([move.new for move in now]))
        return Activity(
            old_head=old_head,
            head=head,
            old_base=old_merge or old_head,
            base=merge or head,
            merging_since=merging_since,
            moves=self._new_moves(reflog(), old_head) if is_logged else [],
            stashes=stashes,
            is_stirred=(is_stirred and not is_first) or self.is_writing(),
            has_new_index=self._differ("indexed_at", [own / "index"]),
            reflog=reflog,
            precedes_index=self.precedes_index,
        )

    def notice_commits(self, head: str | None, last_ended_turn: Callable[[], int | None]) -> None:
        """Queue new commits for archiving. With no turn given, they are an assistant's."""
        store, known = self._store, self._store.get("noticed")
        if head != known:
            store.set("noticed", head)
            store.announce()  # Which findings are shown depends on the branch.
        if head and self._differ("noticed_mark", self._reflog_files()):
            moves = self._new_moves(git_history.reflog(self._root, "HEAD"), known, "noticed_moves")
            made = [move for move in moves if move.action == "commit"]
            if made and (turn := last_ended_turn()):
                for move in made:
                    commits.add(store, move.old, move.new, turn)

    def head(self) -> str | None:
        """None too if git is missing or refuses the repository, which a snapshot can do without."""
        with suppress(git.GitError):
            return git.head(self._root) if location.is_repository(self._root) else None
        return None

    def is_writing(self) -> bool:
        with suppress(git.GitError):
            return (self._folders.own / "index.lock").exists()
        return False

    def precedes_index(self, change: Change) -> bool:
        """Git writes its index after the files, so a later write is someone else's."""
        if self.is_writing():
            return True
        try:
            facts = Disk(self._root).stat(change.path)
        except OSError:
            return False
        lag = UNTRACKED_LAG_NS if change.old.hash is None else 0
        return facts is None or facts.st_mtime_ns <= git.indexed_at(self._root) + lag

    def _new_moves(
        self, reflog: list[Move], old_head: str | None, key: str = "moves"
    ) -> list[Move]:
        """HEAD may have left and come back, so the place in the log counts before the commit."""
        lines, known = [move.line for move in reflog], json.loads(self._store.get(key) or "[]")
        self._store.set(key, json.dumps(lines[:REMEMBERED_MOVES]))
        for place in range(len(lines)) if known else ():
            if lines[place : place + len(known)] == known:
                return reflog[:place][::-1]
        return list(takewhile(lambda move: move.new != old_head, reflog))[::-1]

    def _follow_merge(self, known: str | None, *, is_stirred: bool) -> str | None:
        """The tree, conflict markers and all, of a merge or pick that awaits its commit."""
        tree = None
        if (self._folders.own / "MERGE_MSG").exists():
            tree = git.tree_of(self._root, "AUTO_MERGE") if is_stirred else known
        if tree != known:
            self._store.set("merge_tree", tree)
            self._store.set("merging_since", time.time() if tree else None)
        return tree

    def _birth(self) -> str | None:
        """What tells one clone from the next. Inodes do not, since they are used again."""
        with suppress(OSError, git.GitError):
            own, shared = self._folders
            made_at = git.written_at(shared / "description")
            if (own / "reftable").is_dir():  # Only git can read this log, so it is asked once.
                is_new = self._store.get("cloned") != str(made_at)
                if is_new and self._store.get("not_cloned") != made_at:
                    first = git_history.reflog(self._root, "HEAD")[-1:]
                    if not (first and first[0].action == "clone"):
                        self._store.set("not_cloned", made_at)
                return None if self._store.get("not_cloned") == made_at else str(made_at)
            with open(own / "logs/HEAD", "rb") as log:
                commits_and_time, _, action = log.readline().partition(b"\t")
            if action.startswith(b"clone:"):
                return f"{commits_and_time.split()[-2].decode()} {made_at}"
        return None

    @property
    def _folders(self) -> git.Folders:
        return git.folders(self._root)

    def _reflog_files(self) -> list[Path]:
        return [self._folders.own / name for name in ("logs/HEAD", _REFTABLE)]

    def _differ(self, key: str, files: list[Path]) -> bool:
        """Whether these files were written since this was last asked."""
        marks = json.dumps(list(map(git.written_at, files)))
        if marks == self._store.get(key):
            return False
        self._store.set(key, marks)
        return True
