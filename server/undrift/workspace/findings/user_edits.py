"""Finds the user's recent and uncommitted work, in the log of edits and in git."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from undrift.engine.judge.history.files import digest_of
from undrift.engine.judge.history.user_lines import Delta, UserLines, delta_of
from undrift.engine.report.model import Report
from undrift.workspace.enums import Author
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store.contents import Contents
from undrift.workspace.store.edits import Edit, Edits, Via
from undrift.workspace.store.turns import Turn
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system import git

RECENT_SECONDS = 24 * 3600
MAX_EDITS = 50  # of one file's history


class Tracer:
    """An open turn is judged after each write, so what was read for it is kept for the next."""

    def __init__(self, root: Path, contents: Contents, edits: Edits) -> None:
        self._root, self._contents, self._edits = root, contents, edits
        self._delta = lru_cache(2 * MAX_EDITS)(self._read_delta)
        self._tree: str | None = None
        self._committed: dict[str, str | None] = {}  # the hashes of that tree's files

    def trace(self, turn: Turn, report: Report) -> dict[str, UserLines]:
        """The user's recent or uncommitted work in the files that a turn changed."""
        until = max((edit.id for edit in self._edits.of_turn(turn.id)), default=0)

        def is_users(edit: Edit) -> bool:
            return edit.author == Author.USER and edit.made_at > turn.started_at - RECENT_SECONDS

        histories = {path: self._history(path, until) for path in report.before}
        # Beyond the history that was read, an uncommitted line may be an assistant's.
        whole = [path for path, history in histories.items() if len(history) < MAX_EDITS]
        committed, found = self._uncommitted(turn.tree, whole, histories, report), {}
        for path, history in histories.items():
            if path not in committed and not any(map(is_users, history)):
                continue
            found[path] = work = UserLines()
            for edit in history:
                if is_users(edit) or edit.author != Author.USER:
                    # A save of the user's may have just replaced the content.
                    with suppress(WorkspaceError):
                        delta = self._delta(path, edit.old.hash, edit.new.hash)
                        work.add(delta, "recent" if is_users(edit) else None)
            if path in committed:
                work.add(delta_of(path, committed[path], report.before[path]), "uncommitted")
        return found

    def _history(self, path: str, until: int) -> list[Edit]:
        return [
            edit
            for edit in self._edits.of_path(path, until=until, limit=MAX_EDITS)
            if edit.via not in (Via.GIT, Via.REVERT, Via.CHECK)
            and not (edit.old.obstacle or edit.new.obstacle)
        ]

    def _uncommitted(
        self, tree: str | None, paths: list[str], histories: dict[str, list[Edit]], report: Report
    ) -> dict[str, bytes]:
        """The committed text of those files that assistants alone have not led away from it."""
        known = self._committed if tree == self._tree else {}
        unknown = [path for path in paths if path not in known]
        texts = _committed(self._root, tree, unknown)
        digests = {path: known[path] for path in paths if path in known}
        digests |= {path: digest_of(texts[path]) if path in texts else None for path in unknown}
        self._tree, self._committed = tree, digests
        differing = [
            path
            for path, digest in digests.items()
            if digest and not _leads(histories[path], digest, digest_of(report.before[path]))
        ]
        texts |= _committed(self._root, tree, [path for path in differing if path not in texts])
        return {path: texts[path] for path in differing if path in texts}

    def _read_delta(self, path: str, old: str | None, new: str | None) -> Delta:
        was, now = (self._contents.load(digest) if digest else None for digest in (old, new))
        return delta_of(path, was, now)


def _leads(history: list[Edit], start: str, end: str) -> bool:
    """Whether assistants' edits lead from one content to another without a break."""
    if start == end:
        return True
    is_unbroken = all(one.new.hash == other.old.hash for one, other in pairwise(history))
    olds = [edit.old.hash for edit in history]
    is_between = start in olds and end in olds[olds.index(start) :]
    return is_unbroken and is_between and all(edit.author != Author.USER for edit in history)


def _committed(root: Path, tree: str | None, paths: Collection[str]) -> dict[str, bytes]:
    if tree and paths:
        with suppress(git.GitError):
            entries = git.entries(root, tree, paths)
            files = {
                path: entries[path].blob
                for path in paths
                if path in entries and 0 <= entries[path].size <= MAX_COPY_BYTES
            }
            blobs = git.blobs(root, files.values())
            # What a filter stores says nothing about the lines on disk.
            plain = files.keys() - git.filtered(root, files)
            return {path: blobs[files[path]] for path in plain if files[path] in blobs}
    return {}
