"""Lists the files that may differ from git's HEAD: without git, all of them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from undrift.workspace import git
from undrift.workspace.disk import Disk
from undrift.workspace.ignore import IgnoreRules


def uncommitted(root: Path, status: git.Status | None, submodules: Iterable[str]) -> set[str]:
    """Nested repositories and submodules count as ordinary folders."""
    rules = IgnoreRules(root)
    if status is None:
        return set(rules.walk())
    paths = set(status.changed)
    configs = filter(rules.is_small_config, status.ignored)
    disk = Disk(root)
    folders = (f"{path}/" for path in submodules if disk.is_real_folder(path))
    for path in (*status.untracked, *configs, *folders):
        if not rules.is_clutter(path):
            paths.update(rules.walk(path) if path.endswith("/") else [path])
    return paths
