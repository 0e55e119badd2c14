"""The workspace as last seen: a git tree, and an overlay for all that git cannot give back."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from undrift.workspace.snapshot import ignored_files, listing
from undrift.workspace.snapshot.copying import SMALL_FILE_BYTES, Copier
from undrift.workspace.snapshot.ignore import steps_to
from undrift.workspace.snapshot.listing import Listing
from undrift.workspace.snapshot.tree import Survey, Tree
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edits
from undrift.workspace.store.gaps import LATE
from undrift.workspace.store.overlay import Look, Overlay
from undrift.workspace.store.turns import Turns
from undrift.workspace.store.version import Change, Version, change_time, signature_of
from undrift.workspace.system import git, location
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import is_side_file

# An update holds the store's lock, for which a tool's hook waits 5 seconds. What takes longer than
# these is left to the `Backlog`.
FIRST_LISTING_SECONDS = 1.0
COPYING_SECONDS = 2.0
# File times come from a coarser clock than the system's.
FILE_CLOCK_LAG_NS = 10**7


class Snapshot:
    """Call everything within one of the store's transactions."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store, self.tree = root, store, Tree(root, store)
        self._overlay = Overlay(store)

    def update(self, suspects: Iterable[str] = ()) -> tuple[list[Change], dict[str, float]]:
        """Catch up with the disk. `suspects` are read whatever their time.

        Gives what changed, and the ignored paths that have gone, as `ignored_files.follow` does.
        """
        store, disk, now = self._store, Disk(self._root), time.time_ns()
        last_seen = store.get("seen_at")
        index_mark, status = self.tree.index_mark(), self._status()
        survey = self.tree.follow(status.commit if status else None, index_mark, disk, now)
        deadline = float("inf")
        if last_seen is None:
            location.remember(self._root)
            store.set("first_seen_at", now)
            deadline = time.monotonic() + FIRST_LISTING_SECONDS
        known = self._overlay.signatures()
        late = {folder for folder, cause in self.gaps().items() if cause == LATE}
        room = listing.MAX_FILES - len(known)
        walk = Listing(self._root, known, room=room, deadline=deadline, late=late)
        scan = _Scan(disk, known, set(suspects))
        listed = scan.add(walk.files(status, self.tree.submodules()))
        # An earlier release took the files of worktrees for this workspace's.
        if worktrees := tuple(filter(walk.rules.is_worktree, walk.left_out)):
            foreign = [path for path in known if path.startswith(worktrees)]
            self._overlay.remove(foreign)
            known = {path: known[path] for path in known.keys() - foreign}
        scan.add((known.keys() | survey.doubtful) - listed)
        looks = scan.copy(Copier(disk, store, now))
        changes = []
        if last_seen:
            changes = self._compare(looks, known.keys(), listed, survey)
            # Git may track one by mistake.
            changes = [change for change in changes if not is_side_file(change.path)]
            changes = self._uncover(changes, known.keys(), walk.left_out, disk)
        self._overlay.put(looks)
        self._trim(survey, looks, listed)
        self.keep("left_out", sorted(walk.left_out))
        self.keep("gaps", walk.gaps)
        self.keep("dirty", sorted(listed) if status else [])
        store.set("seen_at", now)
        return changes, ignored_files.follow(self._root, store, walk.rules, walk.left_out)

    def exists(self) -> bool:
        return self._store.get("seen_at") is not None

    def covers(self, folder: str) -> bool:
        """Whether the last snapshot looked into a folder, whose name ends in a slash."""
        return set(self.kept("left_out")).isdisjoint(steps_to(folder))

    def gaps(self) -> dict[str, str]:
        """The folders in which the last update may have missed something, with the cause."""
        return dict(self.kept("gaps"))

    def note(self, path: str, version: Version, signature: str = "") -> None:
        """Record how a file is now."""
        self._overlay.put({path: (version, signature)})

    def version(self, path: str) -> Version:
        """A file as last seen."""
        if look := self._overlay.get(path):
            return look[0]
        if not self.tree.has(path):
            return Version()
        version = self.tree.versions([path])[path]
        return self.tree.copies([version])[version]

    def secure(self, changes: list[Change]) -> list[Change]:
        """The same changes, with copies of the versions that only git had."""
        copies = self.tree.copies(side for change in changes for side in (change.old, change.new))
        return [each._replace(old=copies[each.old], new=copies[each.new]) for each in changes]

    def kept(self, key: str) -> Any:
        return json.loads(self._store.get(key) or "[]")

    def keep(self, key: str, value: object) -> None:
        if (text := json.dumps(value)) != self._store.get(key):
            self._store.set(key, text)

    def _compare(
        self,
        looks: Mapping[str, Look],
        known: Collection[str],
        listed: set[str],
        survey: Survey,
    ) -> list[Change]:
        unread = (path for path in survey.moved if path not in known and path in survey.exact)
        new = {path: survey.exact[path] for path in unread}
        new |= {path: version for path, (version, _) in looks.items()}
        old = self.tree.versions(new.keys() - known, survey)
        # A version that git has and one that the store has can only be compared by their bytes.
        copies = self.tree.copies(old[path] for path in old if path in looks and new[path].hash)
        dirty = set(self.kept("dirty")) if new else set()
        changes, completed = [], {}
        for path in sorted(new):
            was, last = old.get(path, Version()), None
            if path in known and (last := self._overlay.get(path)):
                was = last[0]
            if last and was.cause in ("waiting", "full") and last[1] == looks[path][1]:
                completed[path] = was, new[path]
            elif (was := copies.get(was, was) if path in looks else was) != new[path]:
                is_clean = path not in listed or path in survey.smudged
                # A sparse checkout adds and removes files while HEAD stays.
                is_placed = path in (survey.exact if new[path].hash else survey.watched)
                # Git takes a file that had CRLF for clean with any line ends, once it is added.
                was_plain = path not in known and path not in survey.had_crlf
                is_gits = is_clean and (
                    path in survey.moved or was_plain or (is_placed and path not in dirty)
                )
                changes.append(Change(path, was, new[path], is_gits, path in dirty))
        Edits(self._store, Turns(self._store)).complete(completed)
        return changes

    def _uncover(
        self, changes: list[Change], known: Collection[str], left_out: set[str], disk: Disk
    ) -> list[Change]:
        """A file that only comes into view was not created, so no revert may delete it."""
        if not changes:
            return changes
        were_left_out, unlisted = set(self.kept("left_out")), self.gaps().keys()
        has_vanished = any(not os.path.lexists(self._root / p) for p in were_left_out - left_out)
        deleted = self.tree.copies(c.old for c in changes if has_vanished and not c.new.hash)
        renamed = {version.hash for version in deleted.values()}
        last_seen = self._store.get("seen_at") - FILE_CLOCK_LAG_NS
        result = []
        for change in changes:
            facts = None
            if change.old.hash is None and change.path not in known:
                with suppress(OSError):
                    facts = disk.stat(change.path)
            if facts:
                steps = ["", *steps_to(change.path)]
                was_hidden = not were_left_out.isdisjoint(steps)
                if was_hidden and change_time(facts) < last_seen:
                    continue
                # A file keeps its age when it is renamed, perhaps from an ignored name.
                is_old = facts.st_mtime_ns < last_seen and change.new.hash not in renamed
                if not unlisted.isdisjoint(steps):
                    change = change._replace(old=Version("!unseen"))
                elif was_hidden or (has_vanished and is_old):
                    change = change._replace(old=Version("!ignored"))
            result.append(change)
        return result

    def _status(self) -> git.Status | None:
        if not location.is_repository(self._root):
            return None
        try:
            return git.status(self._root)
        except git.GitError:
            if self._store.get("tree"):
                raise  # The snapshot leans on git, so going on without it would hide changes.
            return None

    def _trim(self, survey: Survey, looks: Mapping[str, Look], listed: set[str]) -> None:
        """Drop from the overlay what the tree now holds exactly."""
        has_moved = survey.tree != survey.old_tree
        if not survey.tree:
            self._overlay.remove(path for path, (version, _) in looks.items() if not version.hash)
        elif has_moved or survey.exact:
            rows = {
                path: look
                for path, look in self._overlay.all().items()
                if (has_moved or path in survey.exact)
                and (path not in listed and path not in survey.watched)
            }
            self._overlay.remove(self.tree.take_over(survey.tree, rows))


class _Scan:
    """Gathers the files that are not as their `known` signatures say."""

    def __init__(self, disk: Disk, known: Mapping[str, str], suspects: set[str]) -> None:
        self._disk, self._known, self._suspects = disk, known, suspects
        self._stale: dict[str, os.stat_result | None] = {}
        self._unreadable: dict[str, Look] = {}

    def add(self, paths: Iterable[str]) -> set[str]:
        seen, known, stat = set(), self._known, self._disk.stat
        for path in paths:
            seen.add(path)
            try:
                facts = stat(path)
            except OSError:
                self._unreadable[path] = Version("!unreadable"), ""
                continue
            if path not in known or known[path] != signature_of(facts) or path in self._suspects:
                self._stale[path] = facts
        return seen

    def copy(self, copier: Copier) -> dict[str, Look]:
        """Time and room go first to what is being worked on, and last to large files."""

        def urgency(item: tuple[str, os.stat_result | None]) -> tuple[bool, bool, int]:
            path, facts = item
            size = facts.st_size if facts and facts.st_size > SMALL_FILE_BYTES else 0
            return path not in self._suspects, path not in self._known, size

        files = dict(sorted(self._stale.items(), key=urgency))
        return self._unreadable | copier.look_until(time.monotonic() + COPYING_SECONDS, files)
