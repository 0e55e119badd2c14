"""Works out a revert, a rewind or an undo against the current text. Nothing is written here."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from undrift.engine.judge.history.files import State, carry, reverted
from undrift.engine.judge.history.presence import Presence
from undrift.engine.report.model import Entry, Report
from undrift.engine.text.decoding import decode
from undrift.workspace.errors import Conflict, Refused
from undrift.workspace.findings.session import Session
from undrift.workspace.findings.verdicts import Verdict
from undrift.workspace.revert import intents
from undrift.workspace.revert.intents import Unfinished
from undrift.workspace.store import dropping, reverts
from undrift.workspace.turns.states import Current, folded, is_same_file, load, version_of
from undrift.workspace.views import BufferEdit, DiskWrite, Plan

_WRITABLE = 0o222
_Chosen = Mapping[str, tuple[Verdict, Entry]]


def plan_revert(session: Session, ids: Iterable[str], buffers: Mapping[str, str]) -> Plan:
    chosen, current = session.find(ids), session.current(buffers)
    plan = _revert(chosen, current, intents.unfinished(session.store))
    if chosen and not plan.writes and not plan.buffer_edits:
        raise Refused(f"{', '.join(chosen)}: the change is no longer in the text")
    return _expected(session, plan)


def plan_revert_all(session: Session, buffers: Mapping[str, str], path: str | None) -> Plan:
    wanted = session.find(
        entry.id
        for entry in reversed(session.view(buffers).findings)
        if entry.is_alarm and (path is None or any(span.path == path for span in entry.spans))
    )
    current, skipped = session.current(buffers), {}
    unfinished = intents.unfinished(session.store)

    def add(chosen: _Chosen, names: list[str]) -> _Chosen:
        """As many of `names` as can join `chosen`. Halving finds the few that cannot."""
        more = {**chosen, **{name: wanted[name] for name in names}}
        try:
            _revert(more, current, unfinished)
        except Refused as refusal:
            if len(names) == 1:
                skipped[names[0]] = str(refusal)
                return chosen
            return add(add(chosen, names[: len(names) // 2]), names[len(names) // 2 :])
        return more

    plan = _revert(add({}, list(wanted)), current, unfinished)
    return _expected(session, replace(plan, ids=plan.ids[::-1], skipped=skipped))


def plan_revert_in(session: Session, report: Report, ids: Iterable[str]) -> Plan:
    entries = {entry.id: entry for entry in (*report.findings, *report.explained)}
    wanted = dict.fromkeys(ids)
    if unknown := [name for name in wanted if name not in entries]:
        raise Refused(f"this review has no finding {', '.join(unknown)}")
    for name in wanted:
        _require_revertible(name, entries[name])
    draft = _Draft(session.current({}))
    draft.revert(report, set(), [entries[name] for name in wanted])
    return draft.plan(wanted)


def plan_rewind(session: Session, turn: int, buffers: Mapping[str, str], *, force: bool) -> Plan:
    verdicts = [verdict for verdict in session.verdicts.all() if verdict.turn.id >= turn]
    if not verdicts or verdicts[0].turn.id != turn:
        raise Refused(f"this session has no turn {turn}")
    if any(dropped > turn for dropped in dropping.dropped_beside(session.store, turn)):
        raise Refused("the store no longer has all the turns after that one")
    unfinished = intents.unfinished(session.store)
    draft = (_ForcedDraft if force else _Draft)(session.current(buffers))
    ids: list[str] = []
    skipped: dict[str, str] = {}
    for verdict in reversed(verdicts):
        report = verdict.report
        undone = Presence(report, verdict.reverted, draft.state).undone
        entries = [
            e for e in (*report.findings, *report.explained) if e.revertible and e.id not in undone
        ]
        names = [verdict.names[entry.id] for entry in entries]
        draft.revert(report, undone, entries, _done_before(unfinished, names, draft))
        ids[:0] = names
        copied = {*report.before, *report.after}
        skipped |= {file.path: file.reason for file in report.unchecked if file.path not in copied}
    plan = replace(draft.plan(dict.fromkeys(ids)), skipped=skipped, is_rewind=True)
    if not plan.paths:
        causes = "; ".join(f"{path}: {reason}" for path, reason in skipped.items())
        raise Refused(
            f"nothing can be taken back ({causes})"
            if causes
            else "no change of that turn or a later one is in the files"
        )
    return _expected(session, plan)


def plan_undo(session: Session, buffers: Mapping[str, str]) -> Plan:
    store = session.store
    with store.writing():  # which first records a revert that was killed
        revert = reverts.last(store)
    if revert is None:
        raise Refused("there is no revert to undo")
    draft = _Draft(session.current(buffers))
    for path, old, new in revert.steps:
        draft.change(path, load(store, new), load(store, old))
    plan = draft.plan(revert.ids)
    turn = session.last_turn_to_lose(plan.ids)
    return _expected(session, replace(plan, undoes=revert.id, returns_to=turn))


def _revert(chosen: _Chosen, current: Current, unfinished: Unfinished | None) -> Plan:
    by_turn: dict[int, list[tuple[Verdict, Entry]]] = defaultdict(list)
    for name, (verdict, entry) in chosen.items():
        _require_revertible(name, entry)
        by_turn[verdict.turn.id].append((verdict, entry))
    draft = _Draft(current)
    # Newest first, since a later turn may have changed what an earlier one wrote.
    for _, pairs in sorted(by_turn.items(), reverse=True):
        verdict = pairs[0][0]
        undone = Presence(verdict.report, verdict.reverted, current).undone
        entries = [entry for _, entry in pairs]
        done = _done_before(unfinished, (verdict.names[entry.id] for entry in entries), draft)
        draft.revert(verdict.report, undone, entries, done)
    return draft.plan(chosen)


def _done_before(unfinished: Unfinished | None, ids: Iterable[str], draft: _Draft) -> set[str]:
    """The files that a try at these entries wrote before it was cut short, and that are so yet."""
    if unfinished is None or not set(ids) <= set(unfinished.ids):
        return set()
    return {p for p, new in unfinished.written.items() if version_of(draft.state(p)).hash == new}


def _require_writable(root: Path, write: DiskWrite) -> None:
    """A rename would get past a file's permissions, so they are asked first."""
    path, old, new = root / write.path, write.old, write.new
    if old and new and old.data != new.data:
        is_allowed = os.access(path, os.W_OK) if old.mode & _WRITABLE else new.mode & _WRITABLE
        if not is_allowed:
            raise Refused(f"{write.path} is read-only")
    if not os.access(next(filter(os.path.isdir, path.parents)), os.W_OK):
        raise Refused(f"{write.path} is in a read-only folder")


def _require_revertible(name: str, entry: Entry) -> None:
    if not entry.revertible:
        raise Refused(f"{name} has no automatic revert: mend it by hand, or keep it")


def _expected(session: Session, plan: Plan) -> Plan:
    # An editor may report the new text before the plan is committed.
    for edit in plan.buffer_edits:
        session.buffers.expect(edit.path, edit.new)
    return plan


class _Draft:
    """The current files, with changes made in memory."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self._states: dict[str, State] = {}

    def revert(
        self, report: Report, undone: set[str], entries: list[Entry], done: Collection[str] = ()
    ) -> None:
        """Take back these entries of a report. Those in `undone` are gone already."""
        paths = sorted({path for entry in entries for path in entry.patch.paths}.difference(done))
        base = reverted(report, undone, paths)
        target = reverted(report, undone | {entry.id for entry in entries}, paths)
        for path in paths:
            self.change(path, base[path], target[path])

    def state(self, path: str) -> State:
        return self._states[path] if path in self._states else self._current(path)

    def change(self, path: str, base: State, target: State) -> None:
        now = self.state(path)
        carried = carry(base, target, now)
        if carried.conflict is None:
            self._states[path] = carried.state
        elif now is None or base is None:
            raise Conflict(f"{path} has been {'created again' if now else 'deleted'} since")
        elif target is None:
            raise Conflict(f"{path} has been edited since, and deleting it would lose that work")
        else:
            raise Conflict(
                f"{path}:{carried.conflict} has been edited since; that edit would be lost"
            )

    def plan(self, ids: Iterable[str]) -> Plan:
        writes, edits, root = [], [], self._current.root
        deleted = {folded(path): path for path, new in self._states.items() if new is None}
        for path, new in sorted(self._states.items()):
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


class _ForcedDraft(_Draft):
    """A file with a conflict goes back whole. An undo brings back the edits that this drops."""

    def change(self, path: str, base: State, target: State) -> None:
        try:
            super().change(path, base, target)
        except Conflict:
            self._states[path] = target
