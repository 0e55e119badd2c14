"""What a watch reports, and the watch for systems that tell of changes in a whole tree."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from undrift.workspace.workspace import Workspace

RECOVERY_PAUSE = 2.0  # seconds; a fault that comes straight back must not spin
_STEP_MS = 100  # watchfiles looks at its queue this often


@dataclass
class News:
    paths: set[str] = field(default_factory=set)  # in the workspace, and not ignored
    beside: set[Path] = field(
        default_factory=set
    )  # in the other folders, or one of those if it has gone
    is_partial: bool = False  # anything else may have changed too


class TreeWatch:
    """macOS and Windows watch a whole tree with one handle."""

    shortfall = None

    def __init__(self, workspace: Workspace, others: Iterable[Path]) -> None:
        self._workspace, self._others = workspace, list(others)
        self._interruption, self._is_broken = threading.Event(), False
        self._arm()

    def wait(self) -> News:
        from watchfiles._rust_notify import WatchfilesRustInternalError

        try:
            batch = self._notify.watch(_STEP_MS, _STEP_MS, 0, self._interruption)
        except WatchfilesRustInternalError:  # as on a name that is not Unicode
            self._interruption.wait(RECOVERY_PAUSE)
            batch, self._is_broken = "stop", True
        if isinstance(batch, str):  # Such a watch drops what it had gathered.
            self._interruption.clear()
            return News(is_partial=True)
        news = News()
        for file in (Path(name) for _, name in batch):
            path = self._workspace.relative(file)
            if path and not self._workspace.is_ignored(path, is_folder=os.path.isdir(file)):
                news.paths.add(path)
            elif file.parent in self._others:
                news.beside.add(file)
        return news

    def rearm(self) -> set[str]:
        if self._is_broken:
            with self._notify:
                self._arm()
            self._is_broken = False
        return set()

    def interrupt(self) -> None:
        self._interruption.set()

    def close(self) -> None:
        self._notify.close()

    def _arm(self) -> None:
        # The documented low-level class: unlike `watch()`, it is armed by the time it is built.
        from watchfiles._rust_notify import RustNotify

        folders = map(str, filter(os.path.isdir, [self._workspace.root, *self._others]))
        self._notify = RustNotify(
            # watchfiles takes only names that are valid Unicode.
            [name for name in folders if name.encode(errors="replace").decode() == name],
            debug=False,
            force_polling=False,
            poll_delay_ms=0,
            recursive=True,
            ignore_permission_denied=True,
        )
