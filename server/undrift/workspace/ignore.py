"""Which files a workspace covers, where git does not say."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from undrift.workspace import git, location
from undrift.workspace.disk import Disk

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_CONFIG_BYTES = 64 * 1024
MAX_RULES_BYTES = 1024 * 1024
TEMPORARY_SUFFIX = ".undrift-tmp"

_TOOL_FOLDERS = {
    *(".git", ".hg", ".svn", ".jj", "node_modules", ".gradle", ".venv", "venv", "__pycache__"),
    *(".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"),
}
_SCRATCH_SUFFIXES = (TEMPORARY_SUFFIX, ".swp", ".swo", ".swx", "~", ".DS_Store")
_CONFIG_SUFFIXES = (
    *(".env", ".envrc", ".npmrc", ".toml", ".yaml", ".yml"),
    *(".ini", ".cfg", ".conf", ".properties", ".tfvars"),
)


class IgnoreRules:
    """The `.gitignore` files, each read once, plus what tools and editors leave lying around."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.left_out: set[str] = set()  # the files and folders that walks have passed over
        self._specs: dict[str, GitIgnoreSpec | None] = {}
        state = location.state_folder() / "workspaces"
        self._state = f"{state.relative_to(root).as_posix()}/" if root in state.parents else None

    def is_clutter(self, path: str) -> bool:
        """Whether an untracked path is left out whatever the rules say. Folders end in a slash."""
        parts = path.split("/")
        return (
            not _TOOL_FOLDERS.isdisjoint(parts[:-1])
            or parts[-1].endswith(_SCRATCH_SUFFIXES)
            or parts[-1].startswith(".#")
            or parts[-1] == ".git"
            or bool(self._state and path.startswith(self._state))
        )

    def is_small_config(self, path: str) -> bool:
        """Whether a file is covered even if it is ignored, as `.env` is."""
        name = path.rpartition("/")[2]
        if name.startswith(".env.") or name.endswith(_CONFIG_SUFFIXES):
            with suppress(OSError):
                return os.lstat(self._root / path).st_size <= MAX_CONFIG_BYTES
            return True
        return False

    def walk(self, start: str = "") -> Iterator[str]:
        """The covered files under a folder, which is "" or ends in a slash."""
        folders = [start]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self._root / folder) as listing:
                    children = [(c.name, c.is_dir(follow_symlinks=False)) for c in listing]
            except OSError:
                self.left_out.add(folder)
                continue  # Files seen here before are still looked for, one by one.
            for name, is_folder in children:
                path = f"{folder}{name}/" if is_folder else folder + name
                if self._excludes(path):
                    self.left_out.add(path)
                elif is_folder:
                    folders.append(path)
                else:
                    yield path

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

    def _excludes(self, path: str) -> bool:
        if self.is_clutter(path):
            return True
        folder = path
        while folder:
            folder = folder[: folder.rfind("/", 0, -1) + 1]
            spec = self._spec(folder)
            if spec and (ignored := spec.check_file(path[len(folder) :]).include) is not None:
                return ignored and not self.is_small_config(path)
        return False

    def _spec(self, folder: str) -> GitIgnoreSpec | None:
        if folder not in self._specs:
            disk = Disk(self._root)
            names = (f"{folder}.git/info/exclude", f"{folder}.gitignore")
            rules = b"\n".join(disk.content(name, MAX_RULES_BYTES) or b"" for name in names)
            self._specs[folder] = _parse(os.fsdecode(rules)) if rules.strip() else None
        return self._specs[folder]


def steps_to(path: str) -> list[str]:
    """The folders above a path, outermost first, and then the path. Folders end in a slash."""
    return [*(path[: n + 1] for n, char in enumerate(path[:-1]) if char == "/"), path]


def _parse(rules: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            return False  # git skips such a line too
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, rules.replace("\ufeff", "").splitlines()))
