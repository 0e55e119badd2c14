"""The current files, with changes made to them in memory."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from undrift.engine.formats.paths import is_office
from undrift.engine.judge.history.files import State, carry, reverted
from undrift.engine.report.model import Entry, Report
from undrift.engine.report.patch import Facet
from undrift.engine.text.decoding import decode
from undrift.workspace.errors import Conflict, Refused
from undrift.workspace.system.spelling import folded, is_same_file
from undrift.workspace.turns.states import Current
from undrift.workspace.views import BufferEdit, DiskWrite, Plan

_WRITABLE = 0o222


class Draft:
    """The current files, with changes made in memory."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self.states: dict[str, State] = {}

    def revert(
        self, report: Report, undone: set[str], entries: list[Entry], done: Collection[str] = ()
    ) -> None:
        """Take back these entries of a report. Those in `undone` are gone already."""
        paths = sorted({path for entry in entries for path in entry.patch.paths}.difference(done))
        base = reverted(report, undone, paths)
        target = reverted(report, undone | {entry.id for entry in entries}, paths)
        for path in paths:
            _require_no_more(report, undone | {entry.id for entry in entries}, path, target[path])
            self.change(path, base[path], target[path])

    def state(self, path: str) -> State:
        return self.states[path] if path in self.states else self._current(path)

    def change(self, path: str, base: State, target: State) -> None:
        now = self.state(path)
        carried = carry(base, target, now)
        if carried.conflict is None:
            self.states[path] = carried.state
        elif now is None or base is None:
            raise Conflict(f"{path} has been {'created again' if now else 'deleted'} since")
        elif target is None:
            raise Conflict(f"{path} has been edited since, and deleting it would lose that work")
        else:
            place = path if is_office(path) else f"{path}:{carried.conflict}"
            raise Conflict(f"{place} has been edited since; that edit would be lost")

    def plan(self, ids: Iterable[str]) -> Plan:
        writes, edits, root = [], [], self._current.root
        deleted = {folded(path): path for path, new in self.states.items() if new is None}
        for path, new in sorted(self.states.items()):
            old = self._current.on_disk(path)
            if new and (alias := deleted.get(folded(path))) and is_same_file(root, alias, path):
                old = None  # It goes with its other spelling, so it has to be written anew.
            if path in self._current.texts:
                if edit := self._buffer_edit(path, new):
                    edits.append(edit)
                new = old and new and replace(old, mode=new.mode)
            if new != old:
                writes.append(DiskWrite(path, old, new))
                _require_writable(root, writes[-1])
        return Plan(tuple(ids), tuple(writes), tuple(edits))

    def _buffer_edit(self, path: str, state: State) -> BufferEdit | None:
        was, old_text = self._current(path), self._current.texts[path]
        if was and state and was.data == state.data:
            return None
        old, new = (decode(side.data) if side else None for side in (was, state))
        if old and new and replace(new.codec, newline=old.codec.newline) == old.codec:
            content = new.content.replace("\r\n", "\n")
            text = content.replace("\n", "\r\n") if "\r\n" in old_text else content
            if text != old_text:
                return BufferEdit(path, old_text, text)
        raise Refused(f"{path} has unsaved changes, and this has to be done on disk: save it first")


class ForcedDraft(Draft):
    """A file with a conflict goes back whole. An undo brings back the edits that this drops."""

    def change(self, path: str, base: State, target: State) -> None:
        try:
            super().change(path, base, target)
        except Conflict:
            self.states[path] = target


def _require_no_more(report: Report, ids: set[str], path: str, target: State) -> None:
    """The engine takes an Office file back whole where it cannot write less into it safely."""
    if is_office(path) and (target and target.data) == report.before.get(path):
        entries = (*report.findings, *report.explained)
        wholes = {
            e.id
            for e in entries
            for facet in e.patch.facets
            if facet in ((path, Facet.BYTES), (path, Facet.PRESENCE))
        }
        if ids.isdisjoint(wholes):
            raise Refused(
                f"{path} cannot take this back alone: revert the whole file, or mend it by hand"
            )


def _require_writable(root: Path, write: DiskWrite) -> None:
    """A rename would get past a file's permissions, so they are asked first."""
    path, old, new = root / write.path, write.old, write.new
    if old and new and old.data != new.data:
        is_allowed = os.access(path, os.W_OK) if old.mode & _WRITABLE else new.mode & _WRITABLE
        if not is_allowed:
            raise Refused(f"{write.path} is read-only")
    if not os.access(next(filter(os.path.isdir, path.parents)), os.W_OK):
        raise Refused(f"{write.path} is in a read-only folder")
