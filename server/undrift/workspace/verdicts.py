"""Each turn's stored report, and what the user has decided about its entries."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from undrift.engine.context import Context, Selection
from undrift.engine.record import from_record, to_record
from undrift.engine.report import Report
from undrift.workspace.journal import Journal
from undrift.workspace.judging import as_info, judge
from undrift.workspace.others import OtherWorkspaceFiles
from undrift.workspace.store import Store
from undrift.workspace.terms import Origin, WorkspaceError
from undrift.workspace.turns import Turn

EARLIER_PROMPTS = 20


@dataclass(frozen=True)
class Verdict:
    """`kept`, `reverted` and the keys of `names` are the report's own ids."""

    turn: Turn
    report: Report
    names: Mapping[str, str]  # the ids that users see
    kept: frozenset[str]
    reverted: frozenset[str]


class Verdicts:
    """A turn is judged again only when it gains an edit or a request, so verdicts hold still."""

    def __init__(self, root: Path, store: Store, journal: Journal) -> None:
        self._root, self._store, self._journal = root, store, journal
        self._reports: dict[tuple[int, int], Report] = {}

    def all(self) -> list[Verdict]:
        """The session's verdicts, oldest first."""
        turns, cached = self._journal.turns.of_session(), self._reports
        reports = {
            (turn.id, turn.edition): cached.get((turn.id, turn.edition))
            or self._stored(turn)
            or self._judged(turn, turns[:index])
            for index, turn in enumerate(turns)
        }
        self._reports = reports
        return [self._verdict(turn, reports[turn.id, turn.edition]) for turn in turns]

    def _verdict(self, turn: Turn, report: Report) -> Verdict:
        sql = "SELECT entry, id, kept, reverted_at FROM entries WHERE turn = ?"
        rows = self._store.rows(sql, turn.id)
        kept, reverted = (frozenset(row[0] for row in rows if row[flag]) for flag in (2, 3))
        return Verdict(turn, report, {row[0]: row[1] for row in rows}, kept, reverted)

    def _stored(self, turn: Turn) -> Report | None:
        sql = "SELECT record FROM reports WHERE turn = ? AND edition >= ?"
        record = self._store.value(sql, turn.id, turn.edition)
        try:
            return from_record(json.loads(record), self._store.load) if record else None
        except ValueError as error:
            raise WorkspaceError(f"turn {turn.id}: {error}") from error

    def _judged(self, turn: Turn, earlier: list[Turn]) -> Report:
        def read_old(path: str) -> bytes | None:
            content = self._journal.content_before(turn, path)
            return content if isinstance(content, bytes) else None

        # No lock is held here: a review must never keep a prompt hook waiting.
        context = Context(
            is_prompt=True,
            selection=selection_of(turn),
            earlier_prompts=[t.request for t in earlier if t.request][-EARLIER_PROMPTS:],
            files=OtherWorkspaceFiles(self._root, read_old),
        )
        report = judge(self._store, self._journal.edits.of_turn(turn.id), turn.request, context)
        has_hooks = any(other.origin == Origin.HOOK for other in earlier)
        if has_hooks and turn.origin == Origin.WRITE and not turn.request:
            alarms = {entry.id for entry in report.findings if entry.is_alarm}
            report = as_info(report, alarms, "no assistant was at work")
        with self._store.writing():
            if first := self._stored(turn):
                return first
            record = json.dumps(to_record(report, self._store.hold))
            sql = "INSERT OR REPLACE INTO reports VALUES (?, ?, ?)"
            self._store.rows(sql, turn.id, turn.edition, record)
            for entry in (*report.findings, *report.explained):
                self._name(turn.id, entry.id)
        return report

    def _name(self, turn: int, entry: str) -> None:
        """The same change can be made in two turns, so the report's id may be taken."""
        store, name = self._store, entry
        if store.value("SELECT 1 FROM entries WHERE turn = ? AND entry = ?", turn, entry):
            return
        while store.value("SELECT 1 FROM entries WHERE id = ?", name):
            name = hashlib.sha256(f"{turn} {entry} {name}".encode()).hexdigest()[: len(entry)]
        store.rows("INSERT INTO entries (id, turn, entry) VALUES (?, ?, ?)", name, turn, entry)


def selection_of(turn: Turn) -> Selection | None:
    return Selection(*json.loads(turn.selection)) if turn.selection else None
