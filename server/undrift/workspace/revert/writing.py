"""Carries out a plan: the only way in which a user's files are changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from undrift.engine.judge.history.files import FileState, State
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.revert import intents, replacing
from undrift.workspace.revert.intents import Intent
from undrift.workspace.store.database import Store
from undrift.workspace.store.overlay import Overlay
from undrift.workspace.store.reverts import Step
from undrift.workspace.store.version import NEW_FILE_MODE
from undrift.workspace.system.office_locks import why_locked
from undrift.workspace.system.spelling import is_same_file
from undrift.workspace.turns.buffers import Buffers
from undrift.workspace.turns.journal import Journal
from undrift.workspace.turns.states import hold, read
from undrift.workspace.views import DiskWrite, Plan


def commit(plan: Plan, root: Path, store: Store, journal: Journal, buffers: Buffers) -> None:
    if not plan.ids:
        return
    # Deletions go first, since a file may return where a folder was.
    writes = sorted(plan.writes, key=lambda write: write.new is not None)
    # What the writes replace is committed first, so that a crash part-way can still be undone.
    with store.writing():
        journal.refresh()
        intent = _intent(plan, writes, root, store, buffers)
        _refuse_deleting_aliases(root, store, intent.writes)
    is_written = False
    try:
        # Holding the store keeps other processes from taking these writes for an assistant's.
        with store.writing():
            if not intent.is_stored(store):
                raise Refused("the store changed while undrift was working: try again")
            with intents.noted(intent, store) as count:
                _write_all(root, writes, intent, count)
            is_written = True
            replacing.sync_folders(root, (write.path for write in writes))
            intents.record(intent, len(writes), store, journal)
    except WorkspaceError as error:
        if is_written:
            message = f"the files were written, and the next command will record that: {error}"
            raise WorkspaceError(message) from error
        raise
    with suppress(OSError):  # Whoever holds the store next does it too.
        intent.file(store).unlink()


def _intent(
    plan: Plan, writes: Sequence[DiskWrite], root: Path, store: Store, buffers: Buffers
) -> Intent:
    on_disk = [Step(write.path, hold(store, write.old), hold(store, write.new)) for write in writes]
    in_buffers = []
    for edit in plan.buffer_edits:
        contents = (buffers.as_bytes(edit.path, text) for text in (edit.old, edit.new))
        mode = (read(root, edit.path) or FileState(b"", NEW_FILE_MODE)).mode
        old, new = (hold(store, FileState(data, mode)) for data in contents)
        in_buffers.append(Step(edit.path, old, new))
    name = os.urandom(8).hex()
    return Intent(name, plan.ids, on_disk, in_buffers, plan.undoes, plan.returns_to, plan.is_rewind)


def _refuse_deleting_aliases(root: Path, store: Store, steps: Sequence[Step]) -> None:
    """Where case is ignored, a file that was only respelled can look like a new one."""
    planned = {step.path for step in steps}
    for step in (step for step in steps if step.new.hash is None):
        for path in Overlay(store).paths_with(step.old.hash):
            if path not in planned and is_same_file(root, path, step.path):
                raise Refused(f"{step.path} is {path} under another spelling: rename it by hand")


def _write_all(
    root: Path, writes: Sequence[DiskWrite], intent: Intent, count: Callable[[int], object]
) -> None:
    """All or none, unless a file cannot be put back."""
    for write in writes:
        replacing.parts_of(write.path)
        # The program would not show the revert, and its next save would overwrite it.
        if locked := why_locked(root, write.path):
            raise Refused(locked)
        if write.old and read(root, write.path) != write.old:
            raise replacing.changed(write.path)
    written = 0
    try:
        for write in writes:
            replacing.write(root, write, intent.temporary(written))
            count(written := written + 1)
            _read_back(root, write)
    except Refused as refusal:
        try:
            for write in reversed(writes[:written]):
                count(written := written - 1)
                back = DiskWrite(write.path, write.new, write.old)
                replacing.write(root, back, intent.temporary(written))
        except Refused as second:
            count(written + 1)
            message = f"{refusal}; then {second}. `undrift undo` puts back what was written"
            raise WorkspaceError(message) from second
        raise


def _read_back(root: Path, write: DiskWrite) -> None:
    if _content(read(root, write.path)) != _content(write.new):
        raise WorkspaceError(f"{write.path} was written, but holds something else now")


def _content(state: State) -> bytes | None:
    return state.data if state else None
