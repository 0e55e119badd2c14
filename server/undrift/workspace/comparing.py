"""Reviews that need no store: two files, two folders, or a workspace against a git revision."""

from __future__ import annotations

import filecmp
import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from undrift.engine.context import Context
from undrift.engine.report import Report, Unchecked
from undrift.workspace import git, listing, location
from undrift.workspace.disk import Disk
from undrift.workspace.ignore import IgnoreRules
from undrift.workspace.judging import Comparison
from undrift.workspace.others import OtherWorkspaceFiles
from undrift.workspace.snapshot import MAX_COPY_BYTES, NEW_FILE_MODE
from undrift.workspace.states import State, read
from undrift.workspace.terms import Refused, WorkspaceError
from undrift.workspace.views import FileState


def compare(before: Path, after: Path, request: str | None) -> Report:
    """Two files, which go by the name of the second, or two folders."""
    for path in (before, after):
        if not path.exists():
            raise WorkspaceError(f"{path} does not exist")
    if before.is_dir() != after.is_dir():
        raise WorkspaceError(f"of {before} and {after}, one is a folder and one is not")
    comparison = Comparison()
    if not before.is_dir():
        # Copies and pipes have modes of their own, which say nothing about the edit.
        old, new = (FileState(path.read_bytes(), NEW_FILE_MODE) for path in (before, after))
        comparison.add(after.name, old, new)
        return comparison.review(request, Context())
    paths = {*IgnoreRules(before).walk(), *IgnoreRules(after).walk()}
    differing = (path for path in sorted(paths) if not _are_alike(before, after, path))
    _add(comparison, differing, partial(read, before), partial(read, after))
    others = OtherWorkspaceFiles(after, partial(Disk(before).content, limit=MAX_COPY_BYTES))
    return comparison.review(request, Context(files=others))


def against(folder: Path, revision: str, request: str | None) -> Report:
    """The files on disk, untracked ones included, against a checkout of `revision`."""
    root = location.find_root(folder)
    if not location.is_repository(root):
        raise WorkspaceError(f"{root} is not in a git repository, so it has no {revision}")
    tree = git.tree_of(root, revision)
    if tree is None:
        raise WorkspaceError(f"git knows no revision {revision}")
    status = git.status(root)
    untracked = [path for path in status.untracked if not path.endswith("/")]
    paths = listing.uncommitted(root, status._replace(untracked=untracked, ignored=[]), ()).files
    if status.commit:
        paths.update(git.differences(root, tree, status.commit))
    comparison = Comparison()
    entries = git.entries(root, tree)
    _add(comparison, sorted(paths), partial(checked_out, root, entries), partial(read, root))

    def read_old(path: str) -> bytes | None:
        entry = entries.get(path)
        is_file = entry and stat.S_ISREG(entry.mode) and entry.size <= MAX_COPY_BYTES
        return git.checked_out(root, entry.blob, path) if entry and is_file else None

    return comparison.review(request, Context(files=OtherWorkspaceFiles(root, read_old)))


def _add(
    comparison: Comparison,
    paths: Iterable[str],
    read_old: Callable[[str], State],
    read_new: Callable[[str], State],
) -> None:
    for path in paths:
        try:
            old, new = read_old(path), read_new(path)
        except Refused as refusal:
            comparison.unchecked.append(Unchecked(path, str(refusal).removeprefix(f"{path} is ")))
            continue
        # Two checkouts or copies may differ by their umask: only the executable bit counts.
        if old and new and (os.name == "nt" or not (old.mode ^ new.mode) & stat.S_IXUSR):
            old = replace(old, mode=new.mode)
        comparison.add(path, old, new)


def _are_alike(before: Path, after: Path, path: str) -> bool:
    """Spots equal links and equal large files, which could not be reviewed if they differed."""
    old, new = before / path, after / path
    try:
        if old.is_symlink() or new.is_symlink():
            return os.readlink(old) == os.readlink(new)
        return old.stat().st_size > MAX_COPY_BYTES and filecmp.cmp(old, new, shallow=False)
    except OSError:
        return False


def checked_out(root: Path, entries: dict[str, git.TreeEntry], path: str) -> State:
    entry = entries.get(path)
    if entry is None:
        return None
    if not stat.S_ISREG(entry.mode):
        raise Refused(f"{path} is a symbolic link or a submodule")
    if entry.size > MAX_COPY_BYTES:
        raise Refused(f"{path} is too large to review")
    return FileState(git.checked_out(root, entry.blob, path), stat.S_IMODE(entry.mode))
