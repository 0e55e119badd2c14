"""Watches a workspace on Linux. Unlike watchfiles, inotify sleeps until there is news."""

from __future__ import annotations

import errno
import os
import select
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from inotify_simple import Event, INotify, flags

from undrift.lsp.watches import News
from undrift.workspace.workspace import Workspace, steps_to

GATHERING_SECONDS = 0.05  # after a first event, since they come in bursts
# With folders that could not be watched, all files are looked at this often. Without git, a look
# at 50,000 files takes about half a second.
POLL_SECONDS = 10

_ARRIVED = flags.CREATE | flags.MOVED_TO
_LEFT = flags.DELETE | flags.MOVED_FROM
_ITSELF = flags.DELETE_SELF | flags.MOVE_SELF
_IN_TREE = _ARRIVED | _LEFT | _ITSELF | flags.MODIFY | flags.ATTRIB | flags.DONT_FOLLOW
# Not MODIFY, or each page that SQLite writes would be an event.
_BESIDE = flags.CLOSE_WRITE | flags.MOVED_TO | flags.DELETE | _ITSELF
_LIMITS = {
    errno.ENOSPC: "fs.inotify.max_user_watches",
    errno.ENOMEM: "fs.inotify.max_user_watches",
    errno.EMFILE: "fs.inotify.max_user_instances",
    errno.ENFILE: "fs.file-max",
}


class FolderWatches:
    """inotify needs a watch on each folder, so a recursive one would walk into the ignored ones."""

    def __init__(self, workspace: Workspace, others: Iterable[Path]) -> None:
        self._workspace, self._others = workspace, list(others)
        self._inotify: INotify | None = None
        self._prefixes: dict[int, str] = {}  # each is empty or ends in a slash
        self._beside: dict[int, Path] = {}
        self._limit: str | None = None  # the system's setting that was in the way
        self._interruptions, self._interrupter = os.pipe()
        os.set_blocking(self._interrupter, False)
        self._arm(None)

    @property
    def shortfall(self) -> str | None:
        return self._limit and (
            f"the system's limit on watched folders is reached, so changes are seen up to "
            f"{POLL_SECONDS} seconds late. Raise {self._limit} with sysctl, or ignore large folders"
        )

    def wait(self) -> News:
        news = News()
        sources = [self._interruptions, *([self._inotify.fileno()] if self._inotify else [])]
        left = self._armed_at + POLL_SECONDS - time.monotonic() if self._limit else None
        ready = _readable(sources, left) if left is None or left > 0 else []
        if not ready or self._interruptions in ready:
            if ready:
                os.read(self._interruptions, 4096)
            news.is_partial = True
            return news
        _readable([self._interruptions], GATHERING_SECONDS)
        self._take(self._inotify.read(timeout=0) if self._inotify else [], news)
        return news

    def rearm(self) -> set[str]:
        """Choose all folders again. Returns the files of those that were not watched."""
        unseen: set[str] = set()
        self._arm(unseen)
        return unseen

    def interrupt(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._interrupter, b".")

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        os.close(self._interruptions)
        os.close(self._interrupter)

    def _take(self, events: list[Event], news: News) -> None:
        files, folders, arrived, left = set[str](), set[str](), set[str](), set[str]()
        for watch, mask, _, name in events:
            news.is_partial |= bool(mask & flags.Q_OVERFLOW)
            if watch in self._beside:
                news.beside.add(self._beside[watch] / name)
            elif mask & flags.IGNORED:
                self._prefixes.pop(watch, None)
            elif name and (prefix := self._prefixes.get(watch)) is not None:
                (folders if mask & flags.ISDIR else files).add(prefix + name)
                if mask & flags.ISDIR and mask & (_ARRIVED | flags.ATTRIB):
                    arrived.add(prefix + name)  # or it may only now be readable
                elif mask & flags.ISDIR and mask & flags.MOVED_FROM:
                    left.add(f"{prefix}{name}/")
        if left:  # A watch goes with its folder, whose name it no longer has.
            self._drop(w for w, p in self._prefixes.items() if not left.isdisjoint(steps_to(p)))
        is_ignored = self._workspace.is_ignored
        folders = {path for path in folders if not is_ignored(path, is_folder=True)}
        news.paths = folders | {path for path in files if not is_ignored(path)}
        self._descend([f"{path}/" for path in arrived & folders], news.paths)

    def _arm(self, unseen: set[str] | None) -> None:
        self._limit, self._armed_at = None, time.monotonic()
        try:
            self._inotify = self._inotify or INotify()
        except OSError as error:
            self._note_limit(error)
            return
        for folder in self._others:
            if (watch := self._add(str(folder), _BESIDE)) is not None:
                self._beside[watch] = folder
        found = self._descend([""], unseen)
        self._drop(self._prefixes.keys() - found)

    def _descend(self, prefixes: list[str], unseen: set[str] | None) -> set[int]:
        """Watch these folders and those in them. Each is listed afterwards, so there is no gap."""
        found, is_ignored = set(), self._workspace.is_ignored
        while prefixes:
            prefix = prefixes.pop()
            folder = os.path.join(self._workspace.root, prefix).rstrip("/")
            watch = self._add(folder, _IN_TREE)
            if watch is None or watch in found:
                continue
            found.add(watch)
            is_new, self._prefixes[watch] = self._prefixes.get(watch) != prefix, prefix
            with suppress(OSError), os.scandir(folder) as listing:
                for each in listing:
                    path = prefix + each.name
                    if each.is_dir(follow_symlinks=False):
                        prefixes += [] if is_ignored(path, is_folder=True) else [f"{path}/"]
                    elif is_new and unseen is not None and not is_ignored(path):
                        unseen.add(path)
        return found

    def _add(self, folder: str, mask: int) -> int | None:
        try:
            mask |= flags.ONLYDIR | flags.EXCL_UNLINK
            return self._inotify.add_watch(folder, mask) if self._inotify else None
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.ELOOP):  # as unreadable to a snapshot
                self._note_limit(error)
            return None

    def _note_limit(self, error: OSError) -> None:
        if error.errno not in _LIMITS:
            raise error
        self._limit = _LIMITS[error.errno]

    def _drop(self, watches: Iterable[int]) -> None:
        for watch in list(watches):
            del self._prefixes[watch]
            if self._inotify:
                with suppress(OSError):  # It may have gone with its folder.
                    self._inotify.rm_watch(watch)


def _readable(sources: Iterable[int], seconds: float | None) -> list[int]:
    poll = select.poll()
    for source in sources:
        poll.register(source, select.POLLIN)
    return [ready for ready, _ in poll.poll(None if seconds is None else seconds * 1000)]
