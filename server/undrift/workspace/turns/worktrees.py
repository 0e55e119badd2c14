"""A turn that is at work in more than one workspace."""

from __future__ import annotations

import json
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from undrift.workspace.enums import Author
from undrift.workspace.store import gaps
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edit, Edits
from undrift.workspace.store.turns import Chat, Turns
from undrift.workspace.system import git, location

# A key of the store. It still says whose worktree a workspace was after that has been removed.
REPOSITORY = "repository"


def repository_of(root: Path) -> str | None:
    with suppress(git.GitError):
        return str(location.real_path(git.folders(root).shared))
    return None


def missed(root: Path, store: Store, since: float) -> dict[str, str]:
    """The uncommitted files that were written after this time, and before the first look here."""
    written = (
        p
        for p in json.loads(store.get("dirty") or "[]")
        if git.written_at(root / p) > since * 10**9
    )
    return dict.fromkeys(sorted(written)[: gaps.MAX_NAMED], gaps.JOINED_LATE)


def edits_in(worktree: Path, root: Path, chat: Chat, store: Store) -> dict[str, list[Edit]]:
    """The assistant's edits of a conversation's last turn there, whose texts go in `store`."""
    found = defaultdict(list)
    with closing(Store(location.store_folder(worktree), worktree)) as other:
        turns, repository = Turns(other), repository_of(worktree) or other.get(REPOSITORY)
        is_main = (worktree / ".git").is_dir()
        if is_main or not repository or repository != repository_of(root):
            return {}
        turn = turns.of_chat(chat)
        for edit in Edits(other, turns).of_turn(turn.id) if turn else ():
            if edit.author != Author.USER:
                found[edit.path].append(edit)
                for version in (edit.old, edit.new):
                    if version.hash and not version.cause:
                        store.save(other.load(version.hash))
    return found
