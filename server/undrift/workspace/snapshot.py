"""The workspace as last seen: a git tree, and an overlay for all that git cannot give back."""

from __future__ import annotations

import hashlib
import json
import os
import stat
import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from undrift.workspace import git, listing, location
from undrift.workspace.disk import Disk
from undrift.workspace.ignore import steps_to
from undrift.workspace.store import Store

# Above the engine's limit, so that a file too large to review can still be put back.
MAX_COPY_BYTES = 32 * 1024 * 1024
# The coarsest timestamps, on FAT. A file this fresh may change again with the same signature.
TIMESTAMP_STEP_NS = 2 * 10**9
# File times come from a coarser clock than the system's.
FILE_CLOCK_LAG_NS = 10**7
NEW_FILE_MODE = 0o644

_NO_COPY = {
    "large": f"larger than the {MAX_COPY_BYTES >> 20} MB that undrift keeps a copy of",
    "unreadable": "could not be read",
    "pruned": "git no longer has the old version",
    "ignored": "it may have been there as an ignored file, of which undrift keeps no copy",
}


class Version(NamedTuple):
    """One state of a file. Where there is no copy, the hash is "!cause signature"."""

    hash: str | None = None  # None if the file is absent
    mode: int = 0  # permission bits, or S_IFLNK

    @property
    def obstacle(self) -> str | None:
        """Why this version cannot be reviewed."""
        if self.hash and self.hash.startswith("!"):
            return _NO_COPY[self.hash[1:].split()[0]]
        return "a symbolic link, which undrift never follows" if stat.S_ISLNK(self.mode) else None


class Change(NamedTuple):
    path: str
    old: Version
    new: Version
    checked_out: bool = False  # HEAD moved, and the file is as HEAD has it
    was_dirty: bool = False  # it had uncommitted changes


class Snapshot:
    """Call everything within one of the store's transactions."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store

    def update(self, suspects: Iterable[str] = ()) -> list[Change]:
        """Catch up with the disk and say what changed. `suspects` are read whatever their time."""
        store, disk, now = self._store, Disk(self._root), time.time_ns()
        last_seen = store.get("seen_at")
        if last_seen is None:
            location.remember(self._root)
        status = self._status()
        commit = status.commit if status else None
        old_tree = new_tree = store.get("tree")
        moved: set[str] = set()
        if commit != store.get("commit"):
            new_tree = commit and git.tree_of(self._root, commit)
            moved = self._adopt(old_tree, new_tree, disk, last_seen)
        submodules = json.loads(store.get("submodules") or "[]")
        listed, left_out = listing.uncommitted(self._root, status, submodules)
        overlay = {
            path: (Version(digest, mode), signature)
            for path, digest, mode, signature in store.rows("SELECT * FROM overlay")
        }
        suspects = set(suspects)
        seen = {}
        for path in sorted(listed | moved | overlay.keys()):
            known = overlay[path][1] if path in overlay and path not in suspects else None
            if look := self._look(disk, path, known, now):
                seen[path] = look
        old = {path: overlay[path][0] for path in seen.keys() & overlay.keys()}
        if last_seen:
            old |= self._from_tree(old_tree, seen.keys() - overlay.keys())
        for path, look in seen.items():
            if look != overlay.get(path):
                self.note(path, *look)
        dirty = set(json.loads(store.get("dirty") or "[]"))
        if status and listed != dirty:
            store.set("dirty", json.dumps(sorted(listed)))
        changes = [
            Change(path, old[path], version, path in moved and path not in listed, path in dirty)
            for path, (version, _) in seen.items()
            if last_seen and version != old[path]
        ]
        changes = self._uncover(changes, overlay.keys(), left_out, disk)
        for key, value in (("commit", commit), ("tree", new_tree), ("seen_at", now)):
            store.set(key, value)
        if new_tree and new_tree != old_tree:
            self._trim(new_tree, (moved | overlay.keys()) - listed)
        return changes

    def exists(self) -> bool:
        return self._store.get("seen_at") is not None

    def note(self, path: str, version: Version, signature: str = "") -> None:
        """Record how a file is now."""
        self._store.rows(
            "INSERT OR REPLACE INTO overlay VALUES (?, ?, ?, ?)", path, *version, signature
        )

    def version(self, path: str) -> Version:
        """A file as last seen."""
        rows = self._store.rows("SELECT hash, mode FROM overlay WHERE path = ?", path)
        return Version(*rows[0]) if rows else self._from_tree(self._store.get("tree"), [path])[path]

    def _uncover(
        self, changes: list[Change], known: Collection[str], left_out: set[str], disk: Disk
    ) -> list[Change]:
        """A file that only comes into view was not created, so no revert may delete it."""
        were_left_out = set(json.loads(self._store.get("left_out") or "[]"))
        if left_out != were_left_out:
            self._store.set("left_out", json.dumps(sorted(left_out)))
        has_vanished = any(not os.path.lexists(self._root / p) for p in were_left_out - left_out)
        deleted = {change.old.hash for change in changes if change.new.hash is None}
        last_seen = (self._store.get("seen_at") or 0) - FILE_CLOCK_LAG_NS
        result = []
        for change in changes:
            facts = None
            if change.old.hash is None and change.path not in known:
                with suppress(OSError):
                    facts = disk.stat(change.path)
            if facts:
                was_hidden = not were_left_out.isdisjoint(steps_to(change.path))
                if was_hidden and facts.st_ctime_ns < last_seen:
                    continue
                # A file keeps its age when it is renamed, perhaps from an ignored name.
                is_old = facts.st_mtime_ns < last_seen and change.new.hash not in deleted
                if was_hidden or (has_vanished and is_old):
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

    def _look(
        self, disk: Disk, path: str, known: str | None, now: int
    ) -> tuple[Version, str] | None:
        """A file's version and signature, or None if the signature is still `known`."""
        signature, mode = "", 0
        try:
            facts = disk.stat(path)
            if facts is None:
                return None if known == "absent" else (Version(), "absent")
            signature = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns} {facts.st_ino}"
            if signature == known:
                return None
            mode = stat.S_IFLNK if stat.S_ISLNK(facts.st_mode) else stat.S_IMODE(facts.st_mode)
            if facts.st_size > MAX_COPY_BYTES:
                return Version(f"!large {facts.st_size} {facts.st_mtime_ns}", mode), signature
            data = disk.read(path, facts)
        except FileNotFoundError:
            return Version(), "absent"
        except OSError:
            return Version(f"!unreadable {signature}", mode), ""
        is_fresh = now - max(facts.st_mtime_ns, facts.st_ctime_ns) < TIMESTAMP_STEP_NS
        return Version(self._store.save(data), mode), "" if is_fresh else signature

    def _adopt(
        self, old: str | None, new: str | None, disk: Disk, last_seen: int | None
    ) -> set[str]:
        """The paths to look at because the snapshot moves from one tree to another."""
        if old == new:
            return set()
        entries = git.entries(self._root, new) if new else {}
        submodules = [path for path, entry in entries.items() if entry.mode == git.SUBMODULE]
        self._store.set("submodules", json.dumps(submodules))
        if old and self._has(old):
            if new:
                return set(git.differences(self._root, old, new))
            return set(git.entries(self._root, old))
        if not old and last_seen:
            return set(entries)
        return self._survey(entries, disk, last_seen) if new else set()

    def _survey(
        self, entries: dict[str, git.TreeEntry], disk: Disk, last_seen: int | None
    ) -> set[str]:
        """The files of a new tree that may not be on disk exactly as git has them."""
        doubtful = git.filtered(self._root, entries) | set(git.unwatched(self._root))
        modes = {}
        for path, entry in entries.items():
            facts = None
            with suppress(OSError):
                facts = disk.stat(path)
            # Converting line ends always changes the size.
            if not facts or facts.st_size != entry.size or facts.st_ctime_ns > (last_seen or 2**63):
                doubtful.add(path)
            elif stat.S_ISREG(facts.st_mode):
                modes[path] = stat.S_IMODE(facts.st_mode)
        if modes and self._store.get("usual_mode") is None:
            self._store.set("usual_mode", Counter(modes.values()).most_common(1)[0][0] & 0o666)
        usual = self._usual_mode()
        return doubtful | {p for p, mode in modes.items() if mode != _mode(entries[p], usual)}

    def _has(self, tree: str) -> bool:
        return location.is_repository(self._root) and git.tree_of(self._root, tree) is not None

    def _usual_mode(self) -> int:
        """Git keeps only the executable bit. The other bits are those of most files."""
        return int(self._store.get("usual_mode") or NEW_FILE_MODE)

    def _from_tree(self, tree: str | None, paths: Collection[str]) -> dict[str, Version]:
        """Copy files out of git, which may prune them later."""
        versions = dict.fromkeys(paths, Version())
        if not tree or not paths:
            return versions
        try:
            found = git.entries(self._root, tree, paths)
        except git.GitError:
            return dict.fromkeys(paths, Version("!pruned"))
        files = {p: found[p] for p in paths if p in found and found[p].mode != git.SUBMODULE}
        blobs = git.blobs(self._root, (e.blob for e in files.values() if e.size <= MAX_COPY_BYTES))
        usual = self._usual_mode()
        for path, entry in files.items():
            if entry.blob in blobs:
                digest = self._store.save(blobs[entry.blob])
            else:
                digest = "!large" if entry.size > MAX_COPY_BYTES else "!pruned"
            versions[path] = Version(digest, _mode(entry, usual))
        return versions

    def _trim(self, tree: str, clean: Collection[str]) -> None:
        """Drop from the overlay what the tree now holds exactly."""
        entries, usual = git.entries(self._root, tree, clean), self._usual_mode()
        kept = git.filtered(self._root, clean) | set(git.unwatched(self._root))
        for path in clean:
            version, entry = self.version(path), entries.get(path)
            if version.hash is None or entry is None:
                is_same = version.hash is None and entry is None
            else:
                is_same = (
                    not version.obstacle
                    and version.mode == _mode(entry, usual)
                    and _blob_id(self._store.load(version.hash), like=entry.blob) == entry.blob
                )
            if is_same and path not in kept:
                self._store.rows("DELETE FROM overlay WHERE path = ?", path)


def _mode(entry: git.TreeEntry, usual: int) -> int:
    if stat.S_ISLNK(entry.mode):
        return stat.S_IFLNK
    return usual | (usual & 0o444) >> 2 if entry.mode & 0o100 and os.name != "nt" else usual


def _blob_id(data: bytes, like: str) -> str:
    algorithm = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest()
