"""Watches a workspace and its store from a thread, since not every editor offers to."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchfiles import Change

# The documented low-level class: unlike `watch()`, it is armed by the time it is built.
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

from undrift.workspace import health
from undrift.workspace.workspace import Workspace

_STEP_MS = 100
_RECOVERY_PAUSE = 2.0  # seconds; a fault that comes straight back must not spin
# inotify needs a watch on each folder, so a recursive one would walk into the ignored folders.
# The other systems watch a whole tree with one handle.
_BY_FOLDER = sys.platform == "linux"


class Watcher:
    """The callbacks run on the watcher's thread. After `failed`, nothing more is reported."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        written: Callable[[set[str]], object],
        stored: Callable[[], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self._workspace = workspace
        self._written, self._stored, self._failed = written, stored, failed
        self._interrupt = threading.Event()
        self._is_stopping = False
        self._folders: set[str] = set()
        self._git_log = workspace.git_log_folder()
        self._first_inodes = self._inodes()
        self._notify, _ = self._arm()
        self._thread = threading.Thread(target=self._run, name="undrift-watcher")

    def start(self) -> None:
        """Report all that happened since the watcher was built, and from now on."""
        self._thread.start()

    def rescan(self) -> None:
        """Choose the folders again, after the ignore rules changed."""
        self._interrupt.set()

    def stop(self) -> None:
        self._is_stopping = True
        self._interrupt.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self._is_stopping:
                if batch := self._next_batch():
                    self._report(batch)
                    continue
                self._interrupt.clear()
                if not self._is_stopping:
                    # Reported even if empty: such a watch drops what it had gathered.
                    self._written(self._rearm())
        except Exception as error:
            self._interrupt.wait(_RECOVERY_PAUSE)
            if not self._is_stopping:
                self._failed(error)
        finally:
            self._notify.close()

    def _next_batch(self) -> set[tuple[int, str]] | None:
        """None if the watch was interrupted, or broke, as it does on a name that is not Unicode."""
        try:
            batch = self._notify.watch(_STEP_MS, _STEP_MS, 0, self._interrupt)
        except WatchfilesRustInternalError:
            self._interrupt.wait(_RECOVERY_PAUSE)
            return None
        return None if isinstance(batch, str) else batch

    def _report(self, batch: set[tuple[int, str]]) -> None:
        # A folder that is still in use gives no event of its own when it is removed.
        if self._inodes() != self._first_inodes:
            raise FileNotFoundError("the folder or its store was replaced")
        paths, has_new_folder = set(), False
        for change, name in batch:
            path, is_folder = self._workspace.relative(Path(name)), os.path.isdir(name)
            if path and not self._workspace.is_ignored(path, is_folder=is_folder):
                paths.add(path)
                has_new_folder |= is_folder and change == Change.added
        if has_new_folder and _BY_FOLDER:
            paths |= self._rearm()
        files = [Path(name) for _, name in batch]
        if paths or any(file.parent == self._git_log for file in files):
            self._written(paths)
        if any(file == self._workspace.signal_file or health.is_record(file) for file in files):
            self._stored()

    def _inodes(self) -> tuple[int, int]:
        return self._workspace.root.stat().st_ino, self._workspace.signal_file.parent.stat().st_ino

    def _rearm(self) -> set[str]:
        """Swap in a new watch with no gap. Returns the files that the old one could not see."""
        old = self._notify
        self._notify, unseen = self._arm()
        last: set[tuple[int, str]] | str = set()
        with old, suppress(WatchfilesRustInternalError):
            last = old.watch(1, 1, 1, None)
        if not isinstance(last, str):
            self._report(last)
        return unseen

    def _arm(self) -> tuple[RustNotify, set[str]]:
        root, store = self._workspace.root, self._workspace.signal_file.parent
        others = [store, *filter(os.path.isdir, filter(None, [self._git_log]))]
        if not _BY_FOLDER:
            return _notifier([root, *others]), set()
        tree = self._walk()
        while True:
            try:
                notify = _notifier([*others, *(root / folder for folder in tree)])
            except FileNotFoundError:
                armed, tree = tree, self._walk()
                if tree.keys() == armed.keys():
                    raise
                continue
            # A folder made between the walk and the watch gave no event.
            armed, tree = tree, self._walk()
            if tree.keys() <= armed.keys():
                break
            notify.close()
        added, self._folders = tree.keys() - self._folders, set(tree)
        paths = (folder + name for folder in added for name in tree[folder])
        return notify, {path for path in paths if not self._workspace.is_ignored(path)}

    def _walk(self) -> dict[str, list[str]]:
        """The names of the files in each folder that is not ignored, by the prefix of its paths."""
        tree, root = {"": list[str]()}, self._workspace.root
        for folder, children, names in os.walk(root):
            prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
            tree[prefix] = names
            children[:] = [
                child
                for child in children
                if not self._workspace.is_ignored(prefix + child, is_folder=True)
            ]
        return tree


def _notifier(folders: list[Path]) -> RustNotify:
    return RustNotify(
        # watchfiles takes only names that are valid Unicode.
        [name for name in map(str, folders) if name.encode(errors="replace").decode() == name],
        debug=False,
        force_polling=False,
        poll_delay_ms=0,
        recursive=not _BY_FOLDER,
        ignore_permission_denied=True,
    )
