"""Which files a workspace covers, where git does not say."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from undrift.workspace.system import git, location
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import is_side_file

MAX_CONFIG_BYTES = 64 * 1024
MAX_RULES_BYTES = 1024 * 1024
TEMPORARY_SUFFIX = ".undrift-tmp"

# A folder with one of these in it is an environment, a cache or a build's output.
FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt")

# These have no mark, and their tools allow no other name.
_CACHE_FOLDERS = {"__pycache__", ".gradle", ".hypothesis"}
_TOOL_FOLDERS = {*_CACHE_FOLDERS, ".git", ".hg", ".svn", ".jj", "node_modules", ".tox", ".nox"}
_SCRATCH_SUFFIXES = (TEMPORARY_SUFFIX, ".swp", ".swo", ".swx", "~", ".DS_Store")
_CLUTTER_MARKS = (*_TOOL_FOLDERS, *_SCRATCH_SUFFIXES, ".#", ".tmp")
_CONFIG_SUFFIXES = (
    *(".env", ".envrc", ".npmrc", ".toml", ".yaml", ".yml"),
    *(".ini", ".cfg", ".conf", ".properties", ".tfvars"),
)
_NOT_PLAIN = r"[\[\\].*|[*?!/\s]"


class IgnoreRules:
    """The `.gitignore` files, each read once, plus what tools and editors leave lying around."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.left_out: set[str] = set()  # the files and folders that walks have passed over
        self._specs: dict[str, _Spec | None] = {}
        self._set_apart: dict[str, bool] = {"": False}
        self._chains: dict[str, list[tuple[str, _Spec]]] = {}

    @cached_property
    def _state(self) -> str | None:
        """The stores' folder, if it lies in the workspace."""
        root, state = self._root, location.state_folder() / "workspaces"
        return f"{state.relative_to(root).as_posix()}/" if root in state.parents else None

    def is_clutter(self, path: str) -> bool:
        """Whether an untracked path is left out whatever the rules say. Folders end in a slash."""
        parts = path.split("/")
        return (
            not _TOOL_FOLDERS.isdisjoint(parts[:-1])
            or parts[-1].endswith(_SCRATCH_SUFFIXES)
            or parts[-1].startswith(".#")
            or parts[-1] == ".git"
            or is_side_file(path)
            or bool(self._state and path.startswith(self._state))
            or self._is_set_apart(path[: path.rfind("/") + 1])
        )

    def is_worktree(self, path: str) -> bool:
        """Whether this folder is a git worktree, and so a workspace of its own."""
        return path.endswith("/") and git.is_linked_worktree(self._root / path)

    def _is_set_apart(self, folder: str) -> bool:
        """Whether it is, or lies in, a worktree or a folder with a mark."""
        if folder not in self._set_apart:
            self._set_apart[folder] = (
                self._is_set_apart(folder[: folder.rfind("/", 0, -1) + 1])
                or any(os.path.lexists(f"{self._root}/{folder}{mark}") for mark in FOLDER_MARKS)
                or self.is_worktree(folder)
            )
        return self._set_apart[folder]

    def is_small_config(self, path: str) -> bool:
        """Whether a file is covered even if it is ignored, as `.env` is."""
        name = path.rpartition("/")[2]
        if name.startswith(".env.") or name.endswith(_CONFIG_SUFFIXES):
            with suppress(OSError):
                return os.lstat(self._root / path).st_size <= MAX_CONFIG_BYTES
            return True
        return False

    def walk(self) -> Iterator[str]:
        """The covered files."""
        folders = [""]
        while folders:
            files, inner = self.children(folders.pop())
            yield from files
            folders += inner

    def children(self, folder: str, known: Container[str] = ()) -> tuple[list[str], list[str]]:
        """The covered files and folders in a folder, which is "" or ends in a slash.

        `known` files stay covered whatever the rules say, which saves asking them.
        """
        try:
            with os.scandir(f"{self._root}/{folder}") as listing:
                paths = [
                    f"{folder}{each.name}/"
                    if each.is_dir(follow_symlinks=False)
                    else folder + each.name
                    for each in listing
                ]
        except OSError:
            self.left_out.add(folder)
            return [], []  # Files seen here before are still looked for, one by one.
        if not any(
            f"{folder}{mark}{end}" in paths for mark in (*FOLDER_MARKS, ".git") for end in ("", "/")
        ):
            self._set_apart.setdefault(folder, False)  # which saves asking the disk
        elif self._is_set_apart(folder):
            self.left_out.add(folder)
            return [], []
        if f"{folder}.gitignore" not in paths and f"{folder}.git/" not in paths:
            self._specs[folder] = None
        new = [path for path in paths if path not in known]
        if self._may_exclude(folder, new) and (excluded := set(filter(self._excludes, new))):
            self.left_out |= excluded
            paths = [path for path in paths if path not in excluded]
        return [path for path in paths if path[-1] != "/"], [p for p in paths if p[-1] == "/"]

    def hides_from_watcher(self, path: str, *, is_folder: bool) -> bool:
        steps = steps_to(f"{path}/" if is_folder else path)
        return any(map(self._excludes, steps)) and steps[-1] not in self._tracked

    @cached_property
    def _tracked(self) -> frozenset[str]:
        """Tracked files and their folders: rules do not apply to those."""
        paths = set()
        if location.is_repository(self._root):
            with suppress(git.GitError):
                for path in git.tracked(self._root):
                    while path and path not in paths:
                        paths.add(path)
                        path = path[: path.rfind("/", 0, -1) + 1]
        return frozenset(paths)

    def _may_exclude(self, folder: str, paths: list[str]) -> bool:
        """One look at all the paths in a folder, which clears most folders."""
        text = "\n".join(paths)
        return bool(text) and (
            any(mark in text for mark in _CLUTTER_MARKS)
            or bool(self._state and self._state in text)
            or any(spec.may_match(text) for _, spec in self._specs_over(folder))
        )

    def _excludes(self, path: str) -> bool:
        if self.is_clutter(path):
            return True
        for folder, spec in self._specs_over(path[: path.rfind("/", 0, -1) + 1]):
            if (ignored := spec.ignores(path[len(folder) :])) is not None:
                return ignored and not self.is_small_config(path)
        return False

    def _specs_over(self, folder: str) -> list[tuple[str, _Spec]]:
        """Those that apply in a folder, each with its own folder, innermost first."""
        if folder not in self._chains:
            above = self._specs_over(folder[: folder.rfind("/", 0, -1) + 1]) if folder else []
            spec = self._spec(folder)
            self._chains[folder] = [(folder, spec), *above] if spec else above
        return self._chains[folder]

    def _spec(self, folder: str) -> _Spec | None:
        if folder not in self._specs:
            disk = Disk(self._root)
            names = (f"{folder}.git/info/exclude", f"{folder}.gitignore")
            rules = b"\n".join(disk.content(name, MAX_RULES_BYTES) or b"" for name in names)
            self._specs[folder] = _Spec(os.fsdecode(rules)) if rules.strip() else None
        return self._specs[folder]


def changes_rules(path: str) -> bool:
    """Whether a write to this file can change what is covered."""
    return path.rpartition("/")[2] in (".gitignore", *FOLDER_MARKS)


def is_disposable(path: str) -> bool:
    """Whether tools make and delete this as they go, so that nobody misses it."""
    name = path.rstrip("/").rpartition("/")[2]
    is_cache = name in _CACHE_FOLDERS or (name.startswith(".") and name.endswith("cache"))
    is_scratch = name.endswith((*_SCRATCH_SUFFIXES, ".pyc")) or name.startswith(".#")
    return is_cache or is_scratch or name == ".git" or is_side_file(path)


def steps_to(path: str) -> list[str]:
    """The folders above a path, outermost first, and then the path. Folders end in a slash."""
    return [*(path[: n + 1] for n, char in enumerate(path[:-1]) if char == "/"), path]


class _Spec:
    """One folder's rules."""

    def __init__(self, rules: str) -> None:
        from pathspec import GitIgnoreSpec

        def is_valid(line: str) -> bool:
            try:
                GitIgnoreSpec.from_lines([line])
            except ValueError:
                return False  # git skips such a line too
            return True

        lines = list(filter(is_valid, rules.replace("\ufeff", "").splitlines()))
        self._spec = GitIgnoreSpec.from_lines(lines)
        # Trying the rules takes longer than reading a file, so most paths are ruled out sooner:
        # a path that a rule matches has the rule's longest run of plain characters in it.
        rules_only = (line for line in lines if line.strip() and not line.startswith("#"))
        runs = (max(re.split(_NOT_PLAIN, line), key=len) for line in rules_only)
        self.may_match = re.compile("|".join(map(re.escape, runs))).search

    def ignores(self, path: str) -> bool | None:
        """None if no rule speaks of it."""
        return self._spec.check_file(path).include if self.may_match(path) else None
