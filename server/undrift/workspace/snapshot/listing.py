"""Lists the files that may differ from git's HEAD: without git, all of them."""

from __future__ import annotations

import time
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.snapshot.ignore import IgnoreRules, steps_to
from undrift.workspace.store.gaps import CROWDED, LATE
from undrift.workspace.system import git
from undrift.workspace.system.disk import Disk

# That git does not hold. Each costs a `stat` before every prompt, about a second for this many.
MAX_FILES = 200_000


class Listing:
    """One pass over the workspace. Nested repositories and submodules are ordinary folders."""

    def __init__(
        self,
        root: Path,
        known: Collection[str] = (),
        *,
        room: float = float("inf"),
        deadline: float = float("inf"),
        late: Collection[str] = (),
    ) -> None:
        """There is `room` for so many files beside the `known` ones. `late` folders stay so."""
        self._root, self.rules, self._known = root, IgnoreRules(root), known
        self._room, self._deadline, self._late = room, deadline, late
        self.left_out = self.rules.left_out  # files, and whole folders, which end in a slash
        self.gaps: dict[str, str] = {}

    def files(self, status: git.Status | None, submodules: Iterable[str]) -> Iterator[str]:
        if status is None:
            yield from self.under([""])
            return
        yield from status.changed
        rules, disk = self.rules, Disk(self._root)
        configs = set(filter(rules.is_small_config, status.ignored))
        self.left_out.update(set(status.ignored) - configs)
        modules = (f"{path}/" for path in submodules if disk.is_real_folder(path))
        nested, loose = [], defaultdict[str, list[str]](list)
        for path in (*status.untracked, *configs, *modules):
            if rules.is_clutter(path):
                self.left_out.add(next(filter(rules.is_clutter, steps_to(path))))
            elif path.endswith("/"):
                nested.append(path)
            else:
                loose[path[: path.rfind("/") + 1]].append(path)
        for folder in sorted(loose, key=lambda folder: len(loose[folder])):
            if self._admits(folder, loose[folder]):
                yield from loose[folder]
        yield from self.under(nested)

    def under(self, folders: Iterable[str]) -> Iterator[str]:
        """Outermost first, so that what is left out at a limit is the deep bulk."""
        queue, has_begun = deque(folders), False
        while queue:
            folder = queue.popleft()
            if folder in self._late or (has_begun and time.monotonic() > self._deadline):
                self.gaps[folder] = LATE
                continue
            has_begun = True
            files, inner = self.rules.children(folder, self._known)
            if self._admits(folder, files):
                yield from files
            elif folder:
                continue
            queue.extend(inner)

    def _admits(self, folder: str, files: list[str]) -> bool:
        new = len([path for path in files if path not in self._known])
        if new > max(self._room, 0):
            self.gaps[folder] = CROWDED
            return False
        self._room -= new
        return True


class Uncommitted(NamedTuple):
    files: set[str]


def uncommitted(root: Path, status: git.Status | None, submodules: Iterable[str]) -> Uncommitted:
    """All at once, and with no limit."""
    return Uncommitted(set(Listing(root).files(status, submodules)))
