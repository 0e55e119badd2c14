"""Reviews that need no store: two files, two folders, or a workspace against a git revision."""

from __future__ import annotations

import filecmp
import os
import re
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

from undrift.engine.context import Context
from undrift.engine.judge.history.files import FileState, State
from undrift.engine.judge.history.turn_diff import Comparison
from undrift.engine.report.model import Report, Unchecked
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.findings.answers import Ask, asking_context
from undrift.workspace.findings.other_files import OtherWorkspaceFiles
from undrift.workspace.snapshot import listing
from undrift.workspace.snapshot.ignore import IgnoreRules
from undrift.workspace.store.version import MAX_COPY_BYTES, NEW_FILE_MODE
from undrift.workspace.system import git, location
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import is_side_file
from undrift.workspace.turns.states import Unreadable, read

_PARTIAL = (
    ". This clone is partial, and undrift fetches nothing: run `git fetch --refetch --no-filter`, "
    "or give actions/checkout no `filter`"
)


@dataclass(frozen=True)
class Base:
    """The tree that files are held against, and the request for what changed since."""

    root: Path
    tree: str
    request: str | None
    messages: int = 0  # how many commit messages the request is made of
    has_moved_on: bool = False  # it has commits that HEAD lacks, which look like changes undone


def compare(before: Path, after: Path, request: str | None, reviewer: Ask | None = None) -> Report:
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
        return comparison.review(request, asking_context(Context(), after.parent, reviewer))
    paths = {*IgnoreRules(before).walk(), *IgnoreRules(after).walk()}
    differing = (path for path in sorted(paths) if not _are_alike(before, after, path))
    _add(comparison, differing, partial(read, before), partial(read, after))
    others = OtherWorkspaceFiles(after, partial(Disk(before).content, limit=MAX_COPY_BYTES))
    return comparison.review(request, asking_context(Context(files=others), after, reviewer))


def against(
    folder: Path, revision: str, request: str | None, reviewer: Ask | None = None
) -> Report:
    return since(find_base(folder, revision, request), reviewer)


def find_base(folder: Path, revision: str, request: str | None) -> Base:
    """`REV...` is where HEAD branched off from REV. With no request, the commits since give one."""
    root = repository_root(folder)
    name = re.sub(r"\.\.\.(HEAD)?$", "", revision)
    try:
        tree = git.tree_of(root, name)
    except git.GitError as error:
        raise _lacking(
            root, f"git cannot read {name}" if git.is_partial(root) else str(error)
        ) from error
    if tree is None:
        raise _lacking(root, f"git knows no revision {name}")
    commit = git.commit_of(root, name) if git.head(root) else None
    fork = git.merge_base(root, commit) if commit else None
    if name != revision:
        if fork is None:
            raise _lacking(root, f"{name} and HEAD have no commit in common")
        commit, tree = fork, git.tree_of(root, fork) or tree
    messages = []
    if request is None and commit:
        commits = git.commits_since(root, commit)
        if any(each.parents == 0 for each in commits) and git.is_shallow(root):
            raise _lacking(root, f"the messages of the commits since {name} cannot all be read")
        messages = [each.message for each in commits if each.parents < 2 and each.message]
        request = "\n\n".join(messages)
    return Base(root, tree, request or None, len(messages), has_moved_on=fork not in (None, commit))


def since(base: Base, reviewer: Ask | None = None) -> Report:
    """The files on disk, untracked ones included, against a checkout of the base."""
    root = base.root
    try:
        status = git.status(root)
        untracked = [path for path in status.untracked if not path.endswith("/")]
        paths = listing.uncommitted(
            root, status._replace(untracked=untracked, ignored=[]), ()
        ).files
        if status.commit:
            paths.update(git.differences(root, base.tree, status.commit))
        return _review(base, paths, partial(read, root), reviewer)
    except git.GitError as error:
        raise _lacking(root, str(error)) from error


def staged(root: Path, message: str) -> Report | None:
    """The next commit against its message. None for a first commit, and for a merge."""
    tree = git.tree_of(root, "HEAD")
    if tree is None or git.commit_of(root, "MERGE_HEAD"):
        return None
    changes = git.staged(root)
    entries = {path: entry for path, entry in changes.items() if entry}
    return _review(Base(root, tree, message), changes, partial(checked_out, root, entries))


def repository_root(folder: Path) -> Path:
    root = location.find_root(folder)
    if not location.is_repository(root):
        raise WorkspaceError(f"{root} is not in a git repository")
    return root


def _lacking(root: Path, problem: str) -> WorkspaceError:
    remedy = (
        ". This clone is shallow: run `git fetch --unshallow`, "
        "or give actions/checkout `fetch-depth: 0`"
    )
    if git.is_shallow(root):
        return WorkspaceError(problem + remedy)
    return WorkspaceError(problem + _PARTIAL if git.is_partial(root) else problem)


def _review(
    base: Base, paths: Iterable[str], read_new: Callable[[str], State], reviewer: Ask | None = None
) -> Report:
    root, comparison = base.root, Comparison()
    entries = git.entries(root, base.tree)
    _add(comparison, sorted(paths), partial(checked_out, root, entries), read_new)

    def read_old(path: str) -> bytes | None:
        entry = entries.get(path)
        is_file = entry and stat.S_ISREG(entry.mode) and entry.size <= MAX_COPY_BYTES
        return git.checked_out(root, entry.blob, path) if entry and is_file else None

    context = Context(files=OtherWorkspaceFiles(root, read_old))
    return comparison.review(base.request, asking_context(context, root, reviewer))


def _add(
    comparison: Comparison,
    paths: Iterable[str],
    read_old: Callable[[str], State],
    read_new: Callable[[str], State],
) -> None:
    for path in filterfalse(is_side_file, paths):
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
        raise Unreadable(f"{path} is a symbolic link or a submodule")
    if entry.size > MAX_COPY_BYTES:
        raise Unreadable(f"{path} is too large to review")
    return FileState(git.checked_out(root, entry.blob, path), stat.S_IMODE(entry.mode))
