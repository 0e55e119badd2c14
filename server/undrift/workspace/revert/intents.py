"""What a revert is about to write, noted beside the store so that a kill can be made good.

The note is written, and the files are, while the store is held. So whoever holds the store next
and finds a note knows that its writer is gone, and records how far it came before looking at any
file. The note's first line is the `Intent`, and each later one counts the files written so far.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.errors import Refused
from undrift.workspace.revert import replacing
from undrift.workspace.snapshot.ignore import TEMPORARY_SUFFIX
from undrift.workspace.store import reverts
from undrift.workspace.store.database import INTENT_PREFIX, Store
from undrift.workspace.store.entries import Entries
from undrift.workspace.store.reverts import Step
from undrift.workspace.store.version import Version
from undrift.workspace.turns.journal import Journal
from undrift.workspace.turns.states import read, version_of

# Keys of the store.
_RECORDED = "recorded_intent"
_UNFINISHED = "unfinished"

_log = logging.getLogger(__name__)


class Intent(NamedTuple):
    name: str
    ids: Sequence[str]
    writes: Sequence[Step]  # in the order in which they are made
    buffer_edits: Sequence[Step]  # The editor has made these already.
    undoes: int | None
    returns_to: int | None
    is_rewind: bool

    def file(self, store: Store) -> Path:
        return store.folder / f"{INTENT_PREFIX}{self.name}"

    def temporary(self, index: int) -> str:
        return f".{self.name}-{index}{TEMPORARY_SUFFIX}"

    def is_stored(self, store: Store) -> bool:
        steps = (*self.writes, *self.buffer_edits)
        hashes = {version.hash for step in steps for version in (step.old, step.new)}
        return all(store.has(digest) for digest in hashes if digest)


class Unfinished(NamedTuple):
    """The last revert, rewind or undo, if it was cut short."""

    ids: Sequence[str]
    written: dict[str, str | None]  # each file's new hash
    notice: str
    at: float


@contextmanager
def noted(intent: Intent, store: Store) -> Iterator[Callable[[int], object]]:
    """Gives the way to say how many files are written."""
    descriptor = os.open(intent.file(store), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)

    def count(written: int) -> None:
        with suppress(OSError):  # Without it, the files themselves tell.
            os.write(descriptor, b"%d\n" % written)

    try:
        with open(descriptor, "wb") as file:
            file.write(f"{json.dumps(intent)}\n".encode())
            file.flush()
            os.fsync(descriptor)
            yield count
    except Refused:  # Every file is as it was.
        intent.file(store).unlink()
        raise


def record(intent: Intent, written: int, store: Store, journal: Journal) -> None:
    """Enter the first `written` writes in the store, as the user's own."""
    steps, is_undo = [*intent.writes[:written], *intent.buffer_edits], intent.undoes is not None
    is_whole = written == len(intent.writes)
    if intent.is_rewind:
        journal.end_turns()
    for step in intent.writes[:written]:
        journal.own_write(*step)
    if intent.returns_to and journal.turns.exists(intent.returns_to):
        for step in steps:
            journal.return_edit(intent.returns_to, *step)
    if not is_undo:
        reverts.add(store, intent.ids, steps)
    if is_whole:  # Until then, the text alone says which findings are left.
        reverted_at = None if is_undo else time.time()
        Entries(store).change(intent.ids, reverted_at=reverted_at, rewound=intent.is_rewind)
        if intent.undoes is not None:
            reverts.mark_undone(store, intent.undoes)
    store.set(_UNFINISHED, None if is_whole else json.dumps(_unfinished(intent, written)))
    store.set(_RECORDED, intent.name)
    store.announce()


def unfinished(store: Store) -> Unfinished | None:
    fields = store.get(_UNFINISHED)
    return Unfinished(*json.loads(fields)) if fields else None


def recover(file: Path, root: Path, store: Store, journal: Journal) -> None:
    """Record what the writer of this note wrote, and remove its temporary file."""
    try:
        first, *counts, _ = file.read_bytes().split(b"\n")
        intent = _parsed(first)
    except (FileNotFoundError, ValueError):
        return  # No file is written before the note is whole.
    if store.get(_RECORDED) == intent.name:
        return
    written = int(counts[-1]) if counts and counts[-1].isdigit() else 0
    # The count may lag behind the files.
    while written < len(intent.writes) and _is_on_disk(root, intent.writes[written]):
        written += 1
    for index, step in enumerate(intent.writes):
        is_spare = partial(_is_spare, store, step)
        if kept := replacing.clear_away(root, step.path, intent.temporary(index), is_spare):
            _log.warning("undrift: a write to %r was kept in %r", step.path, kept)
    if (written or intent.buffer_edits) and intent.is_stored(store):
        record(intent, written, store, journal)
        if cut_short := unfinished(store):
            _log.warning("undrift: %s", cut_short.notice)


def _parsed(line: bytes) -> Intent:
    name, ids, writes, buffer_edits, *rest = json.loads(line)
    on_disk, in_buffers = (
        [Step(path, Version(*old), Version(*new)) for path, old, new in steps]
        for steps in (writes, buffer_edits)
    )
    return Intent(name, ids, on_disk, in_buffers, *rest)


def _is_on_disk(root: Path, step: Step) -> bool:
    with suppress(Refused):
        return version_of(read(root, step.path)) == step.new
    return False


def _is_spare(store: Store, step: Step, data: bytes) -> bool:
    """Whether this is one of the two versions, or the start of one."""
    hashes = [digest for digest in (step.old.hash, step.new.hash) if digest]
    stored = filter(store.has, hashes)
    is_whole = hashlib.sha256(data).hexdigest() in hashes
    return is_whole or any(store.load(digest).startswith(data) for digest in stored)


def _unfinished(intent: Intent, written: int) -> Unfinished:
    work = "an undo" if intent.undoes else "a rewind" if intent.is_rewind else "a revert"
    way_back = "" if intent.undoes else ", or `undrift undo` to take it back"
    notice = (
        f"{work} was cut short after {written} of {len(intent.writes)} files: "
        f"run it again to finish it{way_back}"
    )
    hashes = {step.path: step.new.hash for step in intent.writes[:written]}
    return Unfinished(() if intent.undoes else intent.ids, hashes, notice, time.time())
