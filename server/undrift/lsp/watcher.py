"""Watches a workspace and its store from a thread, since not every editor offers to."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from undrift.lsp.watches import RECOVERY_PAUSE, News
from undrift.workspace.hooks import health
from undrift.workspace.workspace import Workspace

if sys.platform == "linux":
    from undrift.lsp.linux_watches import FolderWatches as Watches
else:
    from undrift.lsp.watches import TreeWatch as Watches


class StoreDeleted(Exception):
    def __str__(self) -> str:
        return "its store was deleted, so earlier turns are gone and cannot be undone"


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
        self._workspace, self._store = workspace, workspace.signal_file.parent
        self._written, self._stored, self._failed = written, stored, failed
        self._stopping, self._built_at = threading.Event(), time.monotonic()
        self._git_log = workspace.git_log_folder()
        self._inodes = _inode(workspace.root), _inode(self._store)
        self._watches = Watches(workspace, filter(None, [self._store, self._git_log]))
        self.shortfall = self._watches.shortfall  # why changes may be seen late
        self._thread = threading.Thread(target=self._run, name="undrift-watcher")

    def start(self) -> None:
        """Report all that happened since the watcher was built, and from now on."""
        self._thread.start()

    def rescan(self) -> None:
        """Choose the folders again, after the ignore rules changed."""
        if not self._stopping.is_set():
            self._watches.interrupt()

    def stop(self) -> None:
        if not self._stopping.is_set():
            self._stopping.set()
            self._watches.interrupt()
            if self._thread.ident:
                self._thread.join()
            self._watches.close()

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                news = self._watches.wait()
                if not self._stopping.is_set():
                    self._report(news)
        except Exception as error:
            if not self._stopping.wait(self._built_at + RECOVERY_PAUSE - time.monotonic()):
                self._failed(error)

    def _report(self, news: News) -> None:
        # A folder that is still in use gives no event of its own when it is removed.
        if _inode(self._workspace.root) != self._inodes[0]:
            raise FileNotFoundError("the folder was replaced")
        if self._store in news.beside or _inode(self._store) != self._inodes[1]:
            raise StoreDeleted
        if news.is_partial:
            news.paths |= self._watches.rearm()
        is_worse = self._watches.shortfall and not self.shortfall
        self.shortfall = self._watches.shortfall
        is_committed = any(file.parent == self._git_log for file in news.beside)
        if news.paths or news.is_partial or is_committed or is_worse:
            self._written(news.paths)
        if self._workspace.signal_file in news.beside or any(map(health.is_record, news.beside)):
            self._stored()


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except FileNotFoundError:
        return None
