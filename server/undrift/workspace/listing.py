"""Lists the files that may differ from git's HEAD: without git, all of them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from undrift.workspace import git
from undrift.workspace.disk import Disk
from undrift.workspace.ignore import IgnoreRules, steps_to


class Listing(NamedTuple):
    files: set[str]
    left_out: set[str]  # files, and whole folders, which end in a slash


def uncommitted(root: Path, status: git.Status | None, submodules: Iterable[str]) -> Listing:
    """Nested repositories and submodules count as ordinary folders."""
    rules = IgnoreRules(root)
    if status is None:
        return Listing(set(rules.walk()), rules.left_out)
    paths = set(status.changed)
    configs = set(filter(rules.is_small_config, status.ignored))
    left_out = set(status.ignored) - configs
    disk = Disk(root)
    folders = (f"{path}/" for path in submodules if disk.is_real_folder(path))
    for path in (*status.untracked, *configs, *folders):
        if rules.is_clutter(path):
            left_out.add(next(filter(rules.is_clutter, steps_to(path))))
        else:
            paths.update(rules.walk(path) if path.endswith("/") else [path])
    return Listing(paths, left_out | rules.left_out)
