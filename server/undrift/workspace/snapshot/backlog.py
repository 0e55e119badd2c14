"""The listing and copying that a snapshot had no time for. It goes on in short transactions."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from undrift.workspace.snapshot import listing
from undrift.workspace.snapshot.copying import Copier
from undrift.workspace.snapshot.listing import Listing
from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edits
from undrift.workspace.store.gaps import LATE
from undrift.workspace.store.overlay import Look, Overlay
from undrift.workspace.store.turns import Turns
from undrift.workspace.store.version import Version, changed_at, signature_of
from undrift.workspace.system import background
from undrift.workspace.system.disk import Disk

# A step reads for this long with no lock, and then writes what it has read.
STEP_SECONDS = 0.5
STEP_FILES = 20_000
# Whoever has made no step for this long was killed.
SILENCE_SECONDS = 20

_WORKED_AT = "backlog_worked_at"

Progress = Callable[[int], None]  # given the number of files that are done


class Backlog:
    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store, self._snapshot = root, store, Snapshot(root, store)
        self._overlay = Overlay(store)

    def exists(self) -> bool:
        return bool(self._late() or self._overlay.count_waiting())

    def finish(self, progress: Progress | None = None) -> None:
        if not self.exists():
            return
        store, disk = self._store, Disk(self._root)
        # Only settled files are copied here, and a hook may put off more of them at any time.
        copier = Copier(disk, store, now=sys.maxsize)
        done = self._overlay.count() - self._overlay.count_waiting()
        while self.exists():
            if progress:
                progress(done)
            late = self._late()
            done += self._list(late, disk, copier) if late else self._copy(disk, copier)

    def hand_over(self) -> None:
        """Have another process finish it, unless one is at work."""
        if self.exists():
            with self._store.writing():
                if not 0 <= time.time() - (self._store.get(_WORKED_AT) or 0) < SILENCE_SECONDS:
                    self._store.set(_WORKED_AT, time.time())
                    background.start("snapshot", self._root)

    def _late(self) -> list[str]:
        return [folder for folder, cause in self._snapshot.gaps().items() if cause == LATE]

    def _list(self, late: list[str], disk: Disk, copier: Copier) -> int:
        store, snapshot, looks = self._store, self._snapshot, dict[str, Look]()
        begun, deadline = store.get("first_seen_at"), time.monotonic() + STEP_SECONDS
        room = listing.MAX_FILES - self._overlay.count()
        walk = Listing(self._root, room=room, deadline=deadline)
        for path in walk.under(late):
            looks[path] = Version("!unseen"), ""
            with suppress(OSError):
                if (facts := disk.stat(path)) is None:
                    del looks[path]
                elif changed_at(facts) < begun:  # or else it may not be as the snapshot had it
                    is_over = copier.is_batch_full or time.monotonic() > deadline
                    look = (copier.put_off if is_over else copier.look)(path, facts)
                    looks[path] = look if look[1] == signature_of(facts) else looks[path]
        with store.writing():
            copier.flush()
            if set(late) != set(self._late()):
                return 0  # Someone else was quicker.
            self._overlay.put_if_new(looks)
            gaps = {folder: cause for folder, cause in snapshot.gaps().items() if cause != LATE}
            snapshot.keep("gaps", gaps | walk.gaps)
            snapshot.keep("left_out", sorted({*snapshot.kept("left_out"), *walk.left_out}))
            self._note_work()
        return sum(version.cause != "waiting" for version, _ in looks.values())

    def _copy(self, disk: Disk, copier: Copier) -> int:
        waiting, looks = self._overlay.waiting(STEP_FILES), dict[str, Look]()
        deadline = time.monotonic() + STEP_SECONDS
        for path, (version, signature) in waiting.items():
            looks[path] = Version(f"!overtaken {signature}", version.mode), ""
            with suppress(OSError):
                if signature_of(facts := disk.stat(path)) == signature:
                    read = copier.look(path, facts)
                    looks[path] = read if read[1] == signature else looks[path]
            if copier.is_batch_full or time.monotonic() > deadline:
                break
        with self._store.writing():
            copier.flush()
            self._overlay.put_if_still(looks, waiting)
            copied = {path: (waiting[path][0], look[0]) for path, look in looks.items()}
            Edits(self._store, Turns(self._store)).complete(copied)
            self._note_work()
        return len(looks)

    def _note_work(self) -> None:
        self._store.set(_WORKED_AT, time.time() if self.exists() else None)
