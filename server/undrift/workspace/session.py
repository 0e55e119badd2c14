"""The session as users see it: each turn's verdict, held against the current text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from undrift.engine.report import Entry, Report, Side
from undrift.engine.text import decode
from undrift.workspace.buffers import Buffers
from undrift.workspace.journal import Journal
from undrift.workspace.standing import Standing
from undrift.workspace.states import Current
from undrift.workspace.store import Store
from undrift.workspace.terms import NoText, Origin, Refused
from undrift.workspace.verdicts import Verdict, Verdicts, selection_of
from undrift.workspace.views import SessionView, TurnView


class Session:
    def __init__(self, root: Path, store: Store, journal: Journal, buffers: Buffers) -> None:
        self.store, self.buffers = store, buffers
        self.verdicts = Verdicts(root, store, journal)
        self._root, self._journal = root, journal

    def current(self, buffers: Mapping[str, str]) -> Current:
        return Current(self._root, self.buffers, buffers)

    def view(self, buffers: Mapping[str, str]) -> SessionView:
        revision, current = self.store.revision(), self.current(buffers)
        verdicts = self.verdicts.all()
        shown: set[object] = set()
        turns = [_turn_view(verdict, current, shown) for verdict in reversed(verdicts)]
        # A write that turned out to be the user's, or that changed nothing in the end, is no turn.
        turns = [turn for turn in reversed(turns) if turn.paths or turn.origin != Origin.WRITE]
        sizes: dict[str, int] = {}
        for verdict in verdicts:
            for path, size in verdict.report.sizes.items():
                sizes[path] = max(size, sizes.get(path, 0))
        summary = Report(
            findings=tuple(entry for turn in turns for entry in turn.findings),
            explained=tuple(entry for turn in turns for entry in turn.explained),
            unchecked=tuple(dict.fromkeys(file for turn in turns for file in turn.unchecked)),
            sizes=sizes,
            blocks=(),
            before={},
            after={},
            modes_before={},
            modes_after={},
        )
        paths = {span.path for entry in summary.findings for span in entry.spans}
        return SessionView(
            revision=revision,
            turns=tuple(turns),
            absent=frozenset(path for path in paths if not os.path.lexists(self._root / path)),
            can_undo=bool(self.store.value("SELECT 1 FROM reverts WHERE NOT undone")),
            summary=summary,
        )

    def text_before(self, turn: int, path: str) -> str | NoText:
        verdict = next((v for v in self.verdicts.all() if v.turn.id == turn), None)
        if verdict is None:
            raise Refused(f"this session has no turn {turn}")
        if path in verdict.report.before or path in verdict.report.after:
            data = verdict.report.before.get(path, NoText.ABSENT)
        else:
            data = self._journal.content_before(verdict.turn, path)
        if isinstance(data, NoText):
            return data
        text = decode(data)
        return text.content if text else NoText.BINARY

    def keep(self, ids: Iterable[str]) -> None:
        chosen = self.find(ids)
        with self.store.writing():
            for name in chosen:
                self.store.rows("UPDATE entries SET kept = 1 WHERE id = ?", name)
                self.store.announce()

    def last_turn_to_lose(self, ids: Iterable[str]) -> int | None:
        """The latest turn that once had one of these entries, and was judged again without it."""
        wanted = set(ids)
        for verdict in reversed(self.verdicts.all()):
            present = {entry.id for entry in (*verdict.report.findings, *verdict.report.explained)}
            if any(name in wanted and own not in present for own, name in verdict.names.items()):
                return verdict.turn.id
        return None

    def find(self, ids: Iterable[str]) -> dict[str, tuple[Verdict, Entry]]:
        """The entries with these ids."""
        known = {
            verdict.names[entry.id]: (verdict, entry)
            for verdict in self.verdicts.all()
            for entry in (*verdict.report.findings, *verdict.report.explained)
        }
        wanted = list(ids)
        if unknown := [name for name in wanted if name not in known]:
            raise Refused(f"this session has no finding {', '.join(unknown)}")
        return {name: known[name] for name in wanted}


def _turn_view(verdict: Verdict, current: Current, shown: set[object]) -> TurnView:
    """`shown` holds the findings of later turns, and gains this one's."""
    turn, report = verdict.turn, verdict.report
    standing = Standing(report, verdict.reverted, current)

    def presented(entry: Entry) -> Entry:
        return replace(standing.locate(entry), id=verdict.names[entry.id])

    located = {e.id: presented(e) for e in report.findings if standing.is_there(e)}
    # A change that was undone and then made again belongs to the later turn alone.
    findings = tuple(
        entry
        for own_id, entry in located.items()
        if own_id not in verdict.kept and _identity(entry) not in shown
    )
    shown.update(map(_identity, located.values()))
    paths = {*report.before, *report.after, *(file.path for file in report.unchecked)}
    return TurnView(
        id=turn.id,
        request=turn.request,
        origin=Origin(turn.origin),
        assistant=turn.assistant,
        archived=(),
        selection=selection_of(turn),
        started_at=turn.started_at,
        is_open=turn.is_open,
        ends_at=turn.ends_at if turn.is_open else None,
        paths=tuple(sorted(paths)),
        findings=findings,
        explained=tuple(presented(e) for e in report.explained if e.id not in standing.undone),
        unchecked=report.unchecked,
        integrity=replace(report, findings=findings).integrity,
    )


def _identity(entry: Entry) -> object:
    places = tuple(span for span in entry.spans if span.side == Side.AFTER)
    return entry.old, entry.new, entry.kind, places
