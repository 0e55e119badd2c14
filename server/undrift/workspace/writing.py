"""The only code that changes a user's files."""

from __future__ import annotations

import json
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from undrift.workspace.buffers import Buffers
from undrift.workspace.disk import Disk
from undrift.workspace.ignore import TEMPORARY_SUFFIX
from undrift.workspace.journal import Journal
from undrift.workspace.snapshot import NEW_FILE_MODE
from undrift.workspace.states import State, hold, read
from undrift.workspace.store import Store
from undrift.workspace.terms import Refused, WorkspaceError
from undrift.workspace.views import DiskWrite, FileState, Plan


def commit(plan: Plan, root: Path, store: Store, journal: Journal, buffers: Buffers) -> None:
    if not plan.ids:
        return
    # What the writes replace is committed first, so that a crash part-way can still be undone.
    with store.writing():
        journal.refresh()
        versions = {w.path: (hold(store, w.old), hold(store, w.new)) for w in plan.writes}
        files = [(path, *pair) for path, pair in versions.items()]
        for edit in plan.buffer_edits:
            contents = (buffers.as_bytes(edit.path, text) for text in (edit.old, edit.new))
            mode = (read(root, edit.path) or FileState(b"", NEW_FILE_MODE)).mode
            old, new = (hold(store, FileState(data, mode)) for data in contents)
            files.append((edit.path, old, new))
        sql = "INSERT INTO reverts (made_at, ids, files) VALUES (?, ?, ?)"
        is_undo = plan.undoes is not None
        revert = plan.undoes or store.insert(sql, time.time(), *map(json.dumps, (plan.ids, files)))
    try:
        # Holding the store keeps other processes from taking these writes for an assistant's.
        with store.writing():
            _write_all(root, plan.writes)
            if plan.is_rewind:
                journal.end_turns()
            for path, pair in versions.items():
                journal.own_write(path, *pair)
            if plan.returns_to is not None:
                for file in files:
                    journal.return_edit(plan.returns_to, *file)
            for name in plan.ids:
                sql = "UPDATE entries SET reverted_at = ?, rewound = ? WHERE id = ?"
                store.rows(sql, None if is_undo else time.time(), plan.is_rewind, name)
            store.rows("UPDATE reverts SET undone = ? WHERE id = ?", is_undo, revert)
            store.announce()
    except Refused:
        if not is_undo:
            store.rows("DELETE FROM reverts WHERE id = ?", revert)
        raise


def _write_all(root: Path, writes: Sequence[DiskWrite]) -> None:
    """All or none. Deletions go first, since a file may return where a folder was."""
    for write in writes:
        _check(root, write)
    done: list[DiskWrite] = []
    try:
        for write in sorted(writes, key=lambda write: write.new is not None):
            _write(root, write)
            done.append(write)
    except Refused as refusal:
        try:
            for write in reversed(done):
                _write(root, DiskWrite(write.path, write.new, write.old))
        except Refused as second:
            message = f"{refusal}; then {second}. `undrift undo` puts back what was written"
            raise WorkspaceError(message) from second
        raise


def _check(root: Path, write: DiskWrite) -> None:
    if read(root, write.path) != write.old:
        raise Refused(f"{write.path} changed while undrift was working on it: try again")


def _write(root: Path, write: DiskWrite) -> None:
    try:
        if write.new:
            _replace(root, write, write.new)
        else:
            _check(root, write)
            os.unlink(root / write.path)
    except OSError as error:
        raise Refused(f"cannot write {write.path}: {error.strerror}") from error
    if _content(read(root, write.path)) != _content(write.new):
        raise WorkspaceError(f"{write.path} was written, but holds something else now")


def _replace(root: Path, write: DiskWrite, new: FileState) -> None:
    target = root / write.path
    _make_folders(root, write.path)
    descriptor, temporary = tempfile.mkstemp(TEMPORARY_SUFFIX, ".", target.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(new.data)
            file.flush()
            os.fsync(descriptor)
        if write.old and hasattr(os, "chown"):
            facts = os.lstat(target)
            with suppress(PermissionError):
                os.chown(temporary, facts.st_uid, facts.st_gid)
        os.chmod(temporary, new.mode)
        _check(root, write)
        if target.is_dir():
            target.rmdir()  # only if it is empty
        os.replace(temporary, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def _make_folders(root: Path, path: str) -> None:
    parts = path.split("/")
    for depth in range(1, len(parts)):
        folder = "/".join(parts[:depth])
        with suppress(FileExistsError):
            os.mkdir(root / folder)
        if not Disk(root).is_real_folder(folder):
            raise Refused(f"cannot write {path}: {folder} is a link or a file, not a folder")


def _content(state: State) -> bytes | None:
    return state.data if state else None
