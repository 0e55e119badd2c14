"""The part of a snapshot that git holds: which files it can give back exactly, and their bytes."""

from __future__ import annotations

import json
import os
import stat
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.snapshot import line_ends
from undrift.workspace.snapshot.copying import BATCH_BYTES, MAX_TOTAL_BYTES, SMALL_FILE_BYTES
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import (
    COARSE_STEP_NS,
    FINE_STEP_NS,
    MAX_COPY_BYTES,
    NEW_FILE_MODE,
    Version,
    mode_of,
    signature_of,
)
from undrift.workspace.system import git
from undrift.workspace.system.disk import Disk

# So few files are read to be sure of them, which takes about as long as asking git about them.
MAX_VERIFIED_FILES = 500

_SECOND = 10**9
_LISTING = "listing"
_CRLF = " crlf"  # ends the hash of a version that is git's with these line ends


class Survey:
    """What git's writes since the last snapshot mean for the files."""

    def __init__(self, old_tree: str | None, tree: str | None, had_crlf: set[str]) -> None:
        self.old_tree, self.tree = old_tree, tree
        self.had_crlf = had_crlf  # on disk as in the old tree, but with CRLF
        self.moved: set[str] = set()  # the tree has them otherwise than before
        self.exact: dict[str, Version] = {}  # on disk as in the tree, unless git lists them
        self.doubtful: set[str] = set()  # have to be looked at
        self.watched: set[str] = set()  # stay in the overlay, since git may miss a change
        self.smudged: set[str] = set()  # written through a filter, and not touched since
        self.lost: bytes | None = None  # the old tree's listing, if git has pruned it


class Tree:
    """Call everything within one of the store's transactions."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._listed: tuple[str, bytes] | None = None

    def index_mark(self) -> str:
        """Changes whenever git writes files, or is told to overlook some."""
        with suppress(OSError, git.GitError):
            return signature_of(os.stat(git.folders(self._root).own / "index"))
        return ""

    def submodules(self) -> list[str]:
        return list(json.loads(self._store.get("submodules") or "[]"))

    def follow(self, commit: str | None, index_mark: str, disk: Disk, now: int) -> Survey:
        """Move on to the commit that HEAD is at now."""
        store, root = self._store, self._root
        old = new = store.get("tree")
        if commit != store.get("commit"):
            new = commit and git.tree_of(root, commit)
            store.set("commit", commit)
            store.set("tree", new)
        survey = Survey(old, new, line_ends.load(store))
        if old == new and (not new or index_mark == store.get("index_mark")):
            return survey
        store.set("index_mark", index_mark)
        if old != new:
            self._move(survey)
        if not new:
            survey.doubtful = set(survey.moved)
        else:
            self._survey(survey, new, disk, now, since=store.get("surveyed_at") if old else None)
        store.set("surveyed_at", now)
        return survey

    def has(self, path: str) -> bool:
        """Each review asks for several files that few projects have, and git is slow to say no."""
        if not (tree := self._store.get("tree")):
            return False
        if self._listed is None or self._listed[0] != tree:
            self._listed = tree, self._listing()
        return b"\t%s\0" % os.fsencode(path) in self._listed[1]

    def versions(self, paths: Collection[str], before: Survey | None = None) -> dict[str, Version]:
        """Files as the tree has them, or had them `before` a survey. Their bytes stay with git."""
        if not paths:
            return {}
        tree, lost = (before.old_tree, before.lost) if before else (self._store.get("tree"), None)
        try:
            if lost is not None:
                entries = git.entries_among(self._root, lost, paths)
            else:
                entries = git.entries(self._root, tree, paths) if tree else {}
        except git.GitError:
            if lost is None and tree != self._store.get("tree"):
                raise
            entries = git.entries_in(self._listing() if lost is None else lost)
        usual, crlf = self._usual_mode(), before.had_crlf if before else line_ends.load(self._store)
        return {path: _version(entries.get(path), usual, path in crlf) for path in paths}

    def copies(self, versions: Iterable[Version]) -> dict[Version, Version]:
        """Copy out of git those that only it has, since it may prune them. Smallest first."""
        found = {version: version for version in versions}
        wanted = sorted((*_blob_of(each), each) for each in found if each.cause == "git")
        batches: list[list[tuple[str, Version]]] = [[]]
        total = 0
        for size, blob, version in wanted:
            total += size
            if size > MAX_COPY_BYTES or total > MAX_TOTAL_BYTES:
                cause = "!large" if size > MAX_COPY_BYTES else "!full"
                found[version] = Version(cause, version.mode)
                continue
            if total > len(batches) * BATCH_BYTES:
                batches.append([])
            batches[-1].append((blob, version))
        for batch in batches:
            blobs = self._blobs(blob for blob, _ in batch)
            for blob, version in batch:
                data = _as_on_disk(blobs.get(blob), version)
                digest = "!pruned" if data is None else self._store.save(data)
                found[version] = Version(digest, version.mode)
        return found

    def content(self, version: Version) -> bytes | None:
        """A regular file's bytes, if the store or git has them."""
        if version.cause == "git" and not stat.S_ISLNK(version.mode):
            size, blob = _blob_of(version)
            data = self._blobs([blob]).get(blob) if size <= MAX_COPY_BYTES else None
            return _as_on_disk(data, version)
        return self._store.load(version.hash) if version.hash and not version.obstacle else None

    def take_over(self, tree: str, files: Mapping[str, tuple[Version, str]]) -> set[str]:
        """Those of these rows of the overlay that the tree can give back, and from now on does."""
        entries, usual = git.entries(self._root, tree, files), self._usual_mode()
        plain, crlf = set[str](), set[str]()
        for path, (version, signature) in files.items():
            entry = entries.get(path)
            if version.hash is None or entry is None:
                if version.hash is None and entry is None:
                    plain.add(path)
            elif not version.cause and version.mode == _mode(entry, usual):
                size = signature.partition(" ")[0]
                if size.isdigit() and not entry.size <= int(size) <= 2 * entry.size:
                    continue
                if git.is_blob(data := self._store.load(version.hash), entry.blob):
                    plain.add(path)
                elif line_ends.is_crlf_of(data, entry.blob):
                    crlf.add(path)
        held = (plain | crlf) - git.filtered(self._root, plain | crlf)
        if held and (had := line_ends.load(self._store)) != (has := had - held | crlf & held):
            line_ends.save(self._store, has)
        return held

    def _move(self, survey: Survey) -> None:
        root, old, new = self._root, survey.old_tree, survey.tree
        if not old:
            return
        listing = git.listing(root, new) if new else b""
        if new and git.tree_of(root, old):
            survey.moved = set(git.differences(root, old, new))
        else:
            survey.lost = self._listing()
            were, are = (
                {(path, *entry[:2]) for path, entry in git.entries_in(each).items()}
                for each in (survey.lost, listing)
            )
            survey.moved = {path for path, _, _ in were ^ are}
        self._store.set(_LISTING, zlib.compress(listing, 1))

    def _listing(self) -> bytes:
        """The tree's files. It is kept, since git prunes a tree long before most of its files."""
        try:
            return zlib.decompress(self._store.get(_LISTING))
        except (zlib.error, TypeError) as error:
            raise WorkspaceError("the store has lost its list of git's files") from error

    def _survey(self, survey: Survey, tree: str, disk: Disk, now: int, since: int | None) -> None:
        """Sort the files that git has written `since` then, or else all, by how far to trust it."""
        root, store = self._root, self._store
        whole = None if since else git.meanwhile(_packed_listing, root, tree)
        index = git.index(root, since and (since - COARSE_STEP_NS) // _SECOND)
        store.set("submodules", json.dumps(index.submodules))
        paths = dict.fromkeys([*index.written, *survey.moved]).keys()  # `stat` is quicker in order
        filtering = git.meanwhile(git.filtered, root, paths)
        facts = {path: _facts(disk, path) for path in paths}
        if whole:
            listing, packed = whole()
            entries = git.entries_in(listing)
            store.set(_LISTING, packed)
            self._learn_usual_mode(facts.values())
            survey.doubtful = entries.keys() - paths
            if store.get("seen_at"):  # The overlay has had all files until now.
                survey.moved = set(entries)
        else:
            entries = git.entries(root, tree, paths)
        filtered = filtering()
        usual, indexed_at = self._usual_mode(), git.indexed_at(root)
        survey.watched = {*index.unwatched, *filtered}
        survey.smudged = {p for p in filtered if (f := facts[p]) and f.st_mtime_ns <= indexed_at}
        present = {p: (entries[p], f.st_size) for p, f in facts.items() if f and p in entries}
        crlf = line_ends.converted(root, {p: present[p] for p in present if p not in filtered})
        is_verified = len(paths) <= MAX_VERIFIED_FILES
        for path, found in facts.items():
            entry = entries.get(path)
            if found is None or entry is None:
                is_exact = found is None and entry is None
            else:
                # Converting line ends always changes the size.
                is_exact = found.st_size == entry.size or path in crlf
                is_exact = is_exact and mode_of(found) == _mode(entry, usual)
                if is_exact and is_verified and entry.size <= SMALL_FILE_BYTES:
                    is_exact = _has_blob(disk, path, found, entry)
                if _can_fool_git(found, now):
                    survey.watched.add(path)
            if not is_exact:
                survey.doubtful.add(path)
            elif path in survey.moved or not whole:
                survey.exact[path] = _version(entry, usual, path in crlf)
        survey.doubtful |= survey.watched
        self._note_line_ends(survey, paths, crlf, is_whole=bool(whole))

    def _note_line_ends(
        self, survey: Survey, surveyed: Collection[str], crlf: set[str], *, is_whole: bool
    ) -> None:
        had = survey.had_crlf
        has = crlf if is_whole else had - survey.moved | crlf & survey.moved
        # If only a file's line ends are new, git sees no change, and it is read to record one.
        survey.doubtful |= (has ^ crlf).intersection(surveyed)
        if has != had:
            line_ends.save(self._store, has)

    def _blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        with suppress(git.GitError):
            return git.blobs(self._root, ids)
        return {}

    def _learn_usual_mode(self, files: Iterable[os.stat_result | None]) -> None:
        modes = Counter(facts.st_mode & 0o666 for facts in files if facts and _is_regular(facts))
        if modes and self._store.get("usual_mode") is None:
            self._store.set("usual_mode", modes.most_common(1)[0][0])

    def _usual_mode(self) -> int:
        """Git keeps only the executable bit. The other bits are those of most files."""
        return int(self._store.get("usual_mode") or NEW_FILE_MODE)


def _packed_listing(root: Path, tree: str) -> tuple[bytes, bytes]:
    listing = git.listing(root, tree, "-l")
    return listing, zlib.compress(listing, 1)


def _can_fool_git(facts: os.stat_result, now: int) -> bool:
    """Git tells time in seconds, and reads a file of this second only if its write time says so."""
    second = facts.st_ctime_ns // _SECOND
    return facts.st_mtime_ns // _SECOND < second and second >= (now - FINE_STEP_NS) // _SECOND


def _facts(disk: Disk, path: str) -> os.stat_result | None:
    try:
        return disk.stat(path)
    except OSError:
        return None


def _is_regular(facts: os.stat_result) -> bool:
    return stat.S_ISREG(facts.st_mode)


def _version(entry: git.TreeEntry | None, usual_mode: int, has_crlf: bool) -> Version:
    if entry is None or entry.mode == git.SUBMODULE:
        return Version()
    return Version(f"!git {entry.size} {entry.blob}{_CRLF * has_crlf}", _mode(entry, usual_mode))


def _as_on_disk(blob: bytes | None, version: Version) -> bytes | None:
    return line_ends.with_crlf(blob) if blob and (version.hash or "").endswith(_CRLF) else blob


def _blob_of(version: Version) -> tuple[int, str]:
    _, size, blob, *_ = (version.hash or "").split()
    return int(size), blob


def _mode(entry: git.TreeEntry, usual: int) -> int:
    if stat.S_ISLNK(entry.mode):
        return stat.S_IFLNK
    return usual | (usual & 0o444) >> 2 if entry.mode & 0o100 and os.name != "nt" else usual


def _has_blob(disk: Disk, path: str, facts: os.stat_result, entry: git.TreeEntry) -> bool:
    matches = git.is_blob if facts.st_size == entry.size else line_ends.is_crlf_of
    with suppress(OSError):
        return matches(disk.read(path, facts), entry.blob)
    return False
