"""Each turn's stored report, and what the user has decided about its entries."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from undrift.engine.context import Context, Selection
from undrift.engine.record import from_record, to_record
from undrift.engine.report import Entry, Report
from undrift.workspace import asking, dialogue, handiwork
from undrift.workspace.amending import as_info
from undrift.workspace.edits import Edit, Via
from undrift.workspace.journal import Journal
from undrift.workspace.judging import Work
from undrift.workspace.others import OtherWorkspaceFiles
from undrift.workspace.store import Store
from undrift.workspace.terms import Author, Origin, WorkspaceError
from undrift.workspace.turns import Turn

# After this long, a turn's findings are archived and its hooks no longer count as connected.
IDLE_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Verdict:
    """Entries go by the report's own ids here."""

    turn: Turn
    report: Report
    names: Mapping[str, str]  # the ids that users see
    kept: frozenset[str]
    reverted: Mapping[str, float]  # when
    asked: frozenset[str]  # a later request asks for them
    committed: frozenset[str]
    rewound: frozenset[str]  # taken back with their whole turn

    def is_withdrawn(self, entry: Entry) -> bool:
        """Going back is no objection to the work itself, which may well be asked for again."""
        return entry.id in self.rewound and not entry.is_alarm

    @property
    def contested(self) -> list[Entry]:
        """The changes that were flagged or reverted, and that the user has not kept."""
        rejected = (entry for entry in self.report.explained if entry.id in self.reverted)
        entries = (*self.report.findings, *rejected)
        return [e for e in entries if e.id not in self.kept and not self.is_withdrawn(e)]


class Verdicts:
    """A turn is judged again only when it gains an edit or a request, so verdicts hold still."""

    def __init__(self, root: Path, store: Store, journal: Journal) -> None:
        self._root, self._store, self._journal = root, store, journal
        self._reports: dict[tuple[int, int], Report] = {}

    def all(self) -> list[Verdict]:
        """The session's verdicts, oldest first."""
        cached, reports, verdicts = self._reports, {}, list[Verdict]()
        for turn in self._journal.turns.of_session():
            key = turn.id, turn.edition
            reports[key] = cached.get(key) or self._stored(turn) or self._judged(turn, verdicts)
            verdicts.append(self._verdict(turn, reports[key]))
        self._reports = reports
        return verdicts

    def _verdict(self, turn: Turn, report: Report) -> Verdict:
        flags = "kept", "asked_in", "committed", "rewound"
        sql = f"SELECT entry, id, reverted_at, {', '.join(flags)} FROM entries WHERE turn = ?"
        rows = self._store.rows(sql, turn.id)
        names, reverted = {r[0]: r[1] for r in rows}, {r[0]: r[2] for r in rows if r[2]}
        kept, *others = (frozenset(r[0] for r in rows if r[3 + n]) for n in range(len(flags)))
        return Verdict(turn, report, names, kept, reverted, *others)

    def _stored(self, turn: Turn) -> Report | None:
        sql = "SELECT record FROM reports WHERE turn = ? AND edition >= ?"
        record = self._store.value(sql, turn.id, turn.edition)
        try:
            return from_record(json.loads(record), self._store.load) if record else None
        except ValueError as error:
            raise WorkspaceError(f"turn {turn.id}: {error}") from error

    def _judged(self, turn: Turn, earlier: Sequence[Verdict]) -> Report:
        # No lock is held here: a review must never keep a prompt hook waiting.
        report = self._review(turn, earlier)
        with self._store.writing():
            if first := self._stored(turn):
                return first
            record = json.dumps(to_record(report, self._store.hold))
            sql = "INSERT OR REPLACE INTO reports VALUES (?, ?, ?)"
            self._store.rows(sql, turn.id, turn.edition, record)
            for entry in (*report.findings, *report.explained):
                self._name(turn.id, entry.id)
        return report

    def _review(self, turn: Turn, earlier: Sequence[Verdict]) -> Report:
        journal, request = self._journal, dialogue.request_of(turn)

        def read_old(path: str) -> bytes | None:
            content = journal.content_before(turn, path)
            return content if isinstance(content, bytes) else None

        context = Context(
            is_prompt=True,
            selection=selection_of(turn),
            earlier_prompts=prompts_before(turn, earlier),
            files=OtherWorkspaceFiles(self._root, read_old),
        )
        edits = journal.edits.of_turn(turn.id)
        work = Work(self._store, edits)
        report = work.review(request, context)
        users = handiwork.trace(self._root, self._store, journal.edits, turn, report)
        said = request and dialogue.in_full(request, context.earlier_prompts)
        report = handiwork.name_overwrites(report, users, said)
        report = work.excuse_putting_back(report, _unwanted(turn, earlier))
        for other in journal.turns.of_session():
            if (theirs := dialogue.request_of(other)) and (paths := _shared(edits, turn, other)):
                before = [verdict for verdict in earlier if verdict.turn.id < other.id]
                both = f"{said or ''}\n{dialogue.in_full(theirs, prompts_before(other, before))}"
                report = work.excuse_by(report, both, context, paths)
        if request:
            return work.doubt_unknown_authors(report, context)
        since = turn.started_at - IDLE_SECONDS
        if turn.origin == Origin.WRITE and journal.turns.has_hooks(since, turn.started_at):
            alarms = {entry.id for entry in report.findings if entry.is_alarm}
            return as_info(report, alarms, "no assistant was at work")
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


def prompts_before(turn: Turn, earlier: Sequence[Verdict]) -> list[str]:
    with_edits = [(v.turn, bool(v.report.before or v.report.after)) for v in earlier]
    return dialogue.earlier_prompts(turn, with_edits)


def _unwanted(turn: Turn, earlier: Sequence[Verdict]) -> list[tuple[Report, list[Entry]]]:
    """The earlier changes that a turn may take back: findings, and on request the last work."""
    worked = [verdict for verdict in earlier if verdict.report.before or verdict.report.after]
    unwanted = [(v.report, [e for e in v.contested if e.id not in v.asked]) for v in worked]
    if worked and asking.wants_undo(turn.request):
        last = worked[-1].report
        unwanted[-1] = last, [*last.findings, *last.explained]
    return unwanted


def _shared(edits: Sequence[Edit], turn: Turn, other: Turn) -> set[str]:
    """The files of a turn that no tool claimed while another assistant was at work too."""
    if other.assistant is None or (other.assistant, other.chat) == (turn.assistant, turn.chat):
        return set()
    unclaimed = (e for e in edits if (e.author, e.via) == (Author.ASSISTANT, Via.WRITE))
    return {edit.path for edit in unclaimed if other.was_open_at(edit.made_at)}
