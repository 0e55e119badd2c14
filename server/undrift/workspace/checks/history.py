"""The workspace's files at any point in the log of edits."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from undrift.workspace.enums import Origin
from undrift.workspace.snapshot.tree import Tree
from undrift.workspace.store.database import Store
from undrift.workspace.store.turns import Turn
from undrift.workspace.store.version import MAX_COPY_BYTES, Version, mode_of
from undrift.workspace.system.disk import Disk
from undrift.workspace.turns.journal import Journal

# The files that differ from how undrift first saw them. It means the same however the log grows.
Moment = Mapping[str, Version]


class History:
    """The log and the disk, as they are when this is made."""

    def __init__(self, root: Path, store: Store, journal: Journal) -> None:
        self._root, self._store = root, store
        with store.writing():
            turns = journal.turns.of_session()
            # An assistant with no hooks may write at any time, and only a watcher can tell.
            is_unannounced = bool(turns) and turns[-1].origin == Origin.WRITE
            self.is_idle = not is_unannounced and not journal.turns.at_work()
        # The disk is read first, so whatever is written meanwhile is in the log.
        on_disk = {path: version_in(root, path) for path in journal.edits.paths()}
        if is_unannounced:
            journal.refresh()
        else:
            journal.catch_up()
        self.edits = journal.edits.all()
        self._first = {edit.path: edit.old for edit in reversed(self.edits)}
        logged = {edit.path: edit.new for edit in self.edits}
        self._on_disk = {path: on_disk.get(path) or last for path, last in logged.items()}

    def now(self) -> Moment:
        return self._moment({})

    def before(self, turn: Turn) -> Moment:
        return self._moment(self._rolled_back(turn.since))

    def after(self, turn: Turn) -> Moment:
        """With the turn's edits to buffers, even if they are not saved."""
        own = [edit for edit in self.edits if edit.turn == turn.id]
        end = own[-1].id if own else turn.since
        return self._moment(self._rolled_back(end) | {edit.path: edit.new for edit in own})

    def files(self, moment: Moment) -> dict[str, Version]:
        """Every file that has ever changed, as it was then."""
        return {**self._first, **moment}

    def content(self, moment: Moment, path: str) -> bytes | None:
        version = self.files(moment).get(path)
        if version is None or version == version_in(self._root, path):
            return Disk(self._root).content(path, MAX_COPY_BYTES)
        return Tree(self._root, self._store).content(version)

    def _rolled_back(self, position: int) -> dict[str, Version]:
        return {edit.path: edit.old for edit in reversed(self.edits) if edit.id > position}

    def _moment(self, versions: Mapping[str, Version]) -> Moment:
        files = {**self._on_disk, **versions}
        return {path: version for path, version in files.items() if version != self._first[path]}


def name_of(moment: Moment) -> str:
    return hashlib.sha256(json.dumps(sorted(moment.items())).encode()).hexdigest()


def differences(one: Moment, other: Moment) -> set[str]:
    return {path for path in {*one, *other} if one.get(path) != other.get(path)}


def version_in(folder: Path, path: str) -> Version | None:
    """A file as a snapshot would record it, or None if it could have no copy."""
    disk = Disk(folder)
    try:
        facts = disk.stat(path)
        if facts is None:
            return Version()
        if facts.st_size > MAX_COPY_BYTES:
            return None
        return Version(hashlib.sha256(disk.read(path, facts)).hexdigest(), mode_of(facts))
    except OSError:
        return None
