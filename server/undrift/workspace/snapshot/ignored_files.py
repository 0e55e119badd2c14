"""Notices the deletion of ignored files, of which there are no copies to compare."""

from __future__ import annotations

import json
import os
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from undrift.workspace.snapshot.ignore import IgnoreRules, is_disposable
from undrift.workspace.store.database import Store

# Names read from ignored folders at each look, outermost first. It takes about 2 milliseconds.
MAX_INNER_NAMES = 2_000

# Ignored folders with these names hold what a build can make again, so they are not looked into.
_OUTPUT_FOLDERS = ("build", "dist", "out", "target", "bin", "obj", "coverage")
_KEY = "ignored_files"


def follow(
    root: Path, store: Store, rules: IgnoreRules, left_out: Collection[str]
) -> dict[str, float]:
    """The ignored paths that have gone since the last call, and since when each was there."""
    stored = store.get(_KEY)
    known: dict[str, float] = json.loads(stored or "{}")
    tops = sorted(path for path in left_out if path and not is_disposable(path))
    homes, now = _homes(root, rules, tops), time.time() if stored else 0
    if stored is None or homes.keys() != known.keys():
        store.set(_KEY, json.dumps({path: known.get(path, now) for path in homes}))
    # A build replaces its output, and that loses nothing.
    rebuilt = tuple({top for path, top in homes.items() if path not in known and top != path})
    gone = {path for path in known.keys() - homes.keys() if not os.path.lexists(root / path)}
    outermost = (path for path in gone if path[: path.rfind("/", 0, -1) + 1] not in gone)
    return {path: known[path] for path in outermost if not path.startswith(rebuilt)}


def _homes(root: Path, rules: IgnoreRules, tops: list[str]) -> dict[str, str]:
    """Each of these and some of what lies in them, with the one that it lies in."""
    homes = {top: top for top in tops if not rules.is_worktree(top)}
    queue, room = deque(top for top in homes if top.endswith("/")), MAX_INNER_NAMES
    while queue and room > 0:
        folder = queue.popleft()
        if rules.is_clutter(folder) or folder.split("/")[-2] in _OUTPUT_FOLDERS:
            continue
        with suppress(OSError), os.scandir(root / folder) as listing:
            for entry in islice(listing, room):
                room -= 1
                path = folder + entry.name + "/" * entry.is_dir(follow_symlinks=False)
                if not is_disposable(path) and not rules.is_worktree(path):
                    homes[path] = homes[folder]
                    queue += [path] * path.endswith("/")
    return homes
