"""Parts what git brought in from existing commits from what an assistant wrote, within a turn.

One shell call can edit, commit, pull and switch, and undrift sees only the files before and after
it. So it works out each file's baseline: the file as last seen, plus what HEAD gained, less the
commits that the assistant made. The way to the baseline is git's, and the rest is the assistant's.
"""

from __future__ import annotations

import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import MAX_COPY_BYTES, NEW_FILE_MODE, Change, Version
from undrift.workspace.system import git, git_history
from undrift.workspace.turns.repository import Activity

# A squash or a pick is looked for among this many commits to a file, for this many files.
MAX_PICKED_COMMITS, MAX_PICKED_FILES = 6, 20

# A file in a commit, which is read only if it has to be merged, or its bytes. None is absent.
_Content = git.TreeEntry | bytes | None


class _Authored(NamedTuple):
    """A commit of the assistant's."""

    parent: str | None
    commit: str
    is_merge: bool = False


class _Leg(NamedTuple):
    """A stretch of HEAD's way. It ends where the assistant left its commits behind, or now."""

    end: str
    authored: list[_Authored]


class GitWrites:
    """For one look at the files. Call it within one of the store's transactions."""

    def __init__(
        self,
        root: Path,
        store: Store,
        snapshot: Snapshot,
        activity: Activity,
        turn_began_at: float,
        was_at_work: Callable[[float], bool],
    ) -> None:
        """`was_at_work` says whether the assistant could have run git at some moment."""
        self._root, self._store, self._snapshot = root, store, snapshot
        self._activity, self._began_at, self._was_at_work = activity, turn_began_at, was_at_work
        self._paths: list[str] = []
        self._files_of = cache(self._read_tree)
        self._blob = cache(self._read_blob)

    def split(self, changes: Sequence[Change], named: set[str]) -> list[Change]:
        """The same changes in steps, each git's or not. A tool names the files in `named`."""
        *left, last = self._legs()
        touched = [(leg, self._touched_by(leg)) for leg in left]
        by_path = {change.path: change for change in changes}
        self._paths = sorted({*by_path, *(path for _, paths in touched for path in paths)})
        steps: list[Change] = []
        for path in self._paths:
            if (change := by_path.get(path)) is None:
                change = Change(path, now := self._snapshot.version(path), now, was_dirty=True)
            try:
                steps += self._steps(change, [leg for leg, own in touched if path in own], last)
            except git.GitError:
                # It cannot be merged, or git has lost it. So it is all or nothing.
                only_moved = bool(self._activity.moves) and not last.authored
                is_gits = only_moved and change.checked_out and not change.was_dirty
                steps.append(change._replace(by_git=is_gits))
        steps = [step for step in steps if step.old != step.new]
        suspects = [s for s in steps if not s.by_git and s.path not in named]
        picked = self._picked(list(filter(self._activity.may_have_written, suspects)))
        parts = (part for step in steps for part in _parted(step, picked.get(step, step.old)))
        return [part for part in parts if part.old != part.new]

    def _legs(self) -> list[_Leg]:
        activity, legs, authored = self._activity, [], list[_Authored]()
        for move in activity.moves:
            if move.is_authored:
                # What a merge had left in the files was not written for this commit.
                parent = activity.old_base if move is activity.moves[0] else move.old
                authored.append(_Authored(parent, move.new))
            elif move.label == "commit (merge)":
                authored.append(_Authored(move.old, move.new, is_merge=True))
            elif move.action == "checkout" and authored and move.old and move.old != move.new:
                legs.append(_Leg(move.old, authored))
                authored = []
        only_commits = activity.moves and all(move.is_authored for move in activity.moves)
        is_still = only_commits or activity.base == activity.old_base
        return [*legs, _Leg(activity.base, [*(() if is_still else self._elsewhere), *authored])]

    def _touched_by(self, leg: _Leg) -> set[str]:
        pairs = ((each.parent, each.commit) for each in leg.authored if each.parent)
        return {path for pair in pairs for path in git.differences(self._root, *pair)}

    def _steps(self, change: Change, left: list[_Leg], last: _Leg) -> Iterator[Change]:
        path, base, version = change.path, self._activity.old_base, change.old
        content: _Content = self._entry(self._activity.old_head, path)
        if change.was_dirty:
            content = self._content_of(version)
        steps = []
        for leg in left:
            committed = self._entry(leg.end, path)
            steps.append((self._baseline(path, content, base, leg), content, committed))
            content, base = committed, leg.end
        content_then = content
        if (self._activity.merging_since or 0) >= self._began_at:
            content = self._resolved(change, content)
        baseline = self._baseline(path, content, base, last)
        if baseline != content and self._activity.base != self._activity.head:
            baseline = self._resolved(change, baseline)
        if baseline != content and not self._is_in_files(change, content, baseline):
            baseline = content
        for brought, was, committed in steps:
            middle = version if brought == was else self._version(path, brought, version)
            yield Change(path, version, middle, by_git=True)
            yield Change(path, middle, version := self._version(path, committed, middle))
        if change.checked_out and baseline == self._entry(self._activity.head, path):
            middle = change.new  # Nothing reverts it, so it needs no copy.
        elif baseline == content_then:
            middle = version
        else:
            modes = {e.mode for tree in (base, last.end) if (e := self._entry(tree, path))}
            middle = self._version(
                path, baseline, version if len(modes) < 2 and version.hash else change.new
            )
        yield from _parted(change._replace(old=version), middle)

    def _baseline(self, path: str, content: _Content, base: str | None, leg: _Leg) -> _Content:
        target: _Content = self._entry(leg.end, path)
        for authored in reversed(leg.authored):
            written = self._entry(authored.commit, path)
            target = self._merged(path, written, self._before(authored, path), target)
        return self._merged(path, self._entry(base, path), target, content)

    def _before(self, authored: _Authored, path: str) -> _Content:
        """A file without what the assistant wrote for a commit."""
        ours, written = self._entry(authored.parent, path), self._entry(authored.commit, path)
        if not authored.is_merge or written == ours:
            return ours
        from undrift.engine.report.merge import merge

        theirs = self._entry(f"{authored.commit}^2", path)
        if written == theirs:
            return written
        fork = git.merge_base(self._root, f"{authored.commit}^2", f"{authored.commit}^1")
        merged = merge(
            *(self._bytes(path, side) for side in (self._entry(fork, path), theirs, ours))
        )
        return written if merged.conflict else merged.data

    def _resolved(self, change: Change, content: _Content) -> _Content:
        """Settling the conflicts of the turn's own merge is part of that merge."""
        from undrift.engine.report.merge import with_conflicts_resolved

        marked = self._bytes(change.path, content)
        resolved = marked and with_conflicts_resolved(marked, self._content_of(change.new))
        return content if resolved == marked else resolved

    def _is_in_files(self, change: Change, content: _Content, baseline: _Content) -> bool:
        """A reset may move HEAD and leave the files as they are."""
        if change.checked_out or all(move.action != "reset" for move in self._activity.moves):
            return True
        now = self._content_of(change.new)
        return self._bytes(change.path, self._merged(change.path, content, baseline, now)) == now

    def _picked(self, steps: list[Change]) -> dict[Change, Version]:
        """How far these steps repeat other branches' commits, as a squash does while HEAD stays."""
        if not steps:
            return {}
        own = {move.new for move in self._activity.moves if move.is_authored}
        own |= {each.commit for each in self._elsewhere}
        stashes = [c for c in self._activity.stashes if self._made_at(c) < self._began_at]
        writes = git_history.unmerged_writes(self._root, [s.path for s in steps], stashes, own)
        found = {}
        for count, step in enumerate(step for step in steps if step.path in writes):
            with suppress(git.GitError):
                new = self._content_of(step.new)
                if not step.was_dirty and any(git.is_blob(new, w.new) for w in writes[step.path]):
                    found[step] = step.new
                elif count < MAX_PICKED_FILES:
                    found[step] = self._with_pick(step, writes[step.path][:MAX_PICKED_COMMITS])
        return found

    def _with_pick(self, step: Change, writes: list[git_history.Write]) -> Version:
        """The step's old version, plus the longest run of these commits that its new one has."""
        from undrift.engine.report.merge import merge

        old, new = self._content_of(step.old), self._content_of(step.new)
        runs = sorted(
            combinations_with_replacement(range(len(writes)), 2), key=lambda r: r[0] - r[1]
        )
        for last, first in runs:
            blobs = writes[first].old, writes[last].new
            base, target = (self._blob(step.path, blob) if blob else None for blob in blobs)
            picked, again = merge(base, target, old), merge(base, target, new)
            if picked.data != old and not (picked.conflict or again.conflict or again.pending):
                return self._version(step.path, picked.data, step.new)
        return step.old

    @cached_property
    def _elsewhere(self) -> list[_Authored]:
        """What the assistant has committed in other worktrees during the turn, oldest first."""
        activity = self._activity
        return [
            _Authored(f"{commit}^", commit)
            for commit in git_history.made_elsewhere(
                self._root, activity.old_head, self._began_at, activity.reflog
            )
            if self._was_at_work(self._made_at(commit))
        ]

    def _made_at(self, commit: str) -> float:
        return git_history.made_at(self._root, commit)

    def _merged(self, path: str, base: _Content, target: _Content, current: _Content) -> _Content:
        """In a conflict, `current` wins."""
        if target in (base, current) or current == base:
            return current if target == base else target
        from undrift.engine.report.merge import merge

        return merge(*(self._bytes(path, side) for side in (base, target, current))).data

    def _entry(self, tree: str | None, path: str) -> git.TreeEntry | None:
        return self._files_of(tree).get(path) if tree else None

    def _read_tree(self, tree: str) -> dict[str, git.TreeEntry]:
        return git.entries(self._root, tree, self._paths)

    def _read_blob(self, path: str, blob: str) -> bytes:
        return git.checked_out(self._root, blob, path)

    def _bytes(self, path: str, content: _Content) -> bytes | None:
        if not isinstance(content, git.TreeEntry):
            return content
        if not stat.S_ISREG(content.mode) or content.size > MAX_COPY_BYTES:
            raise git.GitError(f"{path} is a link, a submodule or too large")
        return self._blob(path, content.blob)

    def _content_of(self, version: Version) -> bytes | None:
        data = self._snapshot.tree.content(version)
        if data is None and version.hash:
            raise git.GitError("undrift has no copy of the file")
        return data

    def _version(self, path: str, content: _Content, like: Version) -> Version:
        data = self._bytes(path, content)
        return (
            Version()
            if data is None
            else Version(self._store.save(data), like.mode or NEW_FILE_MODE)
        )


def _parted(step: Change, middle: Version) -> tuple[Change, Change]:
    """The step as git's way to `middle`, and the rest."""
    return Change(step.path, step.old, middle, by_git=True), step._replace(old=middle)
