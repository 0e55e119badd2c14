"""Each turn's stored report, and what the user has decided about its entries."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from undrift.engine.context import Context, Selection
from undrift.engine.judge.history.files import StoredFiles, mark_of
from undrift.engine.judge.history.presence import Files, Presence
from undrift.engine.judge.history.turn_diff import TurnDiff, Unwanted
from undrift.engine.judge.history.user_lines import name_overwrites
from undrift.engine.report.amending import as_info
from undrift.engine.report.integrity import Tally
from undrift.engine.report.model import Entry, Report, Unchecked
from undrift.engine.report.serialize import from_record, to_record
from undrift.engine.request import asking
from undrift.engine.request.conversation import in_full
from undrift.workspace.enums import Author, NoText, Origin
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.findings import requests, turn_edits, user_edits
from undrift.workspace.findings.answers import Ask, asking_context, with_stored_answers
from undrift.workspace.findings.deferring import Deferrals
from undrift.workspace.findings.other_files import OtherWorkspaceFiles
from undrift.workspace.store import reports
from undrift.workspace.store.contents import Contents
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edit, Via
from undrift.workspace.store.entries import Entries, StoredEntry
from undrift.workspace.store.memo import Memo
from undrift.workspace.store.reviews import Reviews
from undrift.workspace.store.turns import Turn
from undrift.workspace.turns.journal import Journal
from undrift.workspace.views import WHOLE_WORKSPACE

# After this long, a turn's findings are archived and its hooks no longer count as connected.
IDLE_SECONDS = 7 * 24 * 3600
# A file that a turn's review read beside its edits is kept up to this size, as settings are.
MAX_KEPT_BYTES = 64 * 1024

_STILL_JUDGING = "a large turn is being judged in the background. `undrift check` waits for it"
_UNDER_WAY = Report((), (), (Unchecked(WHOLE_WORKSPACE, _STILL_JUDGING),), {}, (), {}, {}, {}, {})


@dataclass(frozen=True)
class Verdict:
    """Entries go by the report's own ids here."""

    turn: Turn
    report: Report
    mark: int  # stands for the report
    names: Mapping[str, str]  # the ids that users see
    kept: frozenset[str]
    reverted: Mapping[str, float]  # when
    asked: frozenset[str]  # a later request asks for them
    committed: frozenset[str]
    rewound: frozenset[str]  # taken back with their whole turn
    unsure: frozenset[str]  # they may not be the assistant's

    @property
    def is_judged(self) -> bool:
        return self.report is not _UNDER_WAY

    def is_withdrawn(self, entry: Entry) -> bool:
        """Going back is no objection to the work itself, which may well be asked for again."""
        return entry.id in self.rewound and not entry.is_alarm

    def presence(self, files: Files, memo: Memo) -> Presence:
        return Presence(
            self.report,
            self.reverted,
            files,
            lambda question, work: memo.answer((self.mark, question), work),
        )

    @cached_property
    def paths(self) -> frozenset[str]:
        """The files that were compared."""
        return frozenset((*self.report.before, *self.report.after))

    @cached_property
    def contested_paths(self) -> list[str]:
        """The files whose text decides if a flagged or reverted change is shown, and where."""
        entries = (
            *self.report.findings,
            *(e for e in self.report.explained if e.id in self.reverted),
        )
        return sorted({p for e in entries for p in (*e.patch.paths, *(s.path for s in e.spans))})

    @cached_property
    def intact(self) -> Mapping[str, Tally]:
        """Those files, with nothing lost."""
        return {path: Tally(size) for path, size in sorted(self.report.sizes.items())}

    @cached_property
    def request_mark(self) -> int:
        return mark_of(self.turn.id, self.turn.started_at, self.turn.request)

    @cached_property
    def contested(self) -> list[Entry]:
        """The changes that were flagged or reverted, and that the user has not kept."""
        rejected = (entry for entry in self.report.explained if entry.id in self.reverted)
        entries = (*self.report.findings, *rejected)
        return [e for e in entries if e.id not in self.kept and not self.is_withdrawn(e)]


class Timeline:
    """A session's verdicts, oldest first, and which of them changed each file."""

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        self.verdicts, self._by_path = verdicts, defaultdict[str, list[int]](list)
        for index, verdict in enumerate(verdicts):
            for path in verdict.paths:
                self._by_path[path].append(index)

    def marks_on(self, path: str) -> list[int]:
        return [self.verdicts[index].mark for index in self._by_path[path]]

    def later_work(self, index: int) -> list[Verdict]:
        """The verdicts after this one that changed any of its files."""
        paths = self.verdicts[index].paths
        later = {other for path in paths for other in self._by_path[path] if other > index}
        return [self.verdicts[other] for other in sorted(later)]


class Verdicts:
    """A turn is judged again only when it gains an edit or a request, so verdicts hold still."""

    def __init__(self, root: Path, store: Store, journal: Journal, memo: Memo) -> None:
        self._root, self._store, self._journal, self._memo = root, store, journal, memo
        self.deferrals = Deferrals(root, store)
        self.patience: float | None = None  # see `Workspace`
        self._contents, self._entries = Contents(root, store), Entries(store)
        self._tracer = user_edits.Tracer(root, self._contents, journal.edits)
        self._old_files: dict[tuple[int, float, str], bytes | None] = {}  # of one turn
        self._known: dict[int, tuple[Verdict, list[StoredEntry]]] = {}

    def all(self) -> list[Verdict]:
        """The session's verdicts, oldest first."""
        turns = self._journal.turns.of_session()
        rows = self._entries.by_turn(turns[0].id if turns else 0)
        cached, known, verdicts = self._known, {}, list[Verdict]()
        for turn in turns:
            verdict, old_rows = cached.get(turn.id, (None, None))
            # After a store was replaced, an id can be another turn's.
            if verdict is None or _version(verdict.turn) != _version(turn):
                stored = self._stored(turn) or self._judged_in_time(turn, verdicts, turns[-1])
                if stored is None:
                    verdicts.append(_verdict(turn, _UNDER_WAY, 0, ()))
                    continue
                rows[turn.id] = self._entries.by_turn(turn.id, turn.id)[turn.id]
                verdict = _verdict(turn, *stored, rows[turn.id])
            elif (verdict.turn, old_rows) != (turn, rows[turn.id]):
                verdict = _verdict(turn, verdict.report, verdict.mark, rows[turn.id])
            known[turn.id] = verdict, rows[turn.id]
            verdicts.append(verdict)
        self._known = known
        return verdicts

    def reviewed_by(self, turn_id: int, reviewer: Ask) -> Report:
        """The engine's report on a turn, with this reviewer. Nothing is stored."""
        turn = self._journal.turns.get(turn_id)
        context = self._context(turn, [each for each in self.all() if each.turn.id < turn_id])
        work = turn_edits.diff_of(turn, self._journal.edits.of_turn(turn_id), self._contents)
        return work.review(requests.request_of(turn), asking_context(context, self._root, reviewer))

    def _stored(self, turn: Turn) -> tuple[Report, int] | None:
        try:
            if not (stored := reports.load(self._store, turn)):
                return None
            record, edition = stored
            report = self._leaning(from_record(record, lambda _: b""), record)
        except ValueError as error:
            raise WorkspaceError(f"turn {turn.id}: {error}") from error
        return report, mark_of(turn.id, turn.started_at, edition)

    def _leaning(self, report: Report, record: Mapping[str, Any]) -> Report:
        """The report with its files left in the store."""
        before, after = (StoredFiles(record[s], self._contents.load) for s in ("before", "after"))
        return replace(report, before=before, after=after)

    def _judged_in_time(
        self, turn: Turn, earlier: Sequence[Verdict], latest: Turn
    ) -> tuple[Report, int] | None:
        judge = partial(self._judged, turn, list(earlier))
        if self.patience is None:
            self.deferrals.wait(turn.id)
            return self._stored(turn) or judge()
        # An earlier turn, such as a cancelled one, must not use up the time of this one.
        seconds = self.patience if turn == latest else self.patience / 3
        return self.deferrals.attempt(turn.id, self._journal.edits.count(turn.id), judge, seconds)

    def _judged(self, turn: Turn, earlier: Sequence[Verdict]) -> tuple[Report, int]:
        # No lock is held here: a review must never keep a prompt hook waiting.
        edits = self._journal.edits.of_turn(turn.id)
        work = turn_edits.diff_of(turn, edits, self._contents)
        report, unsure = work.doubt_outside_tools(self._review(turn, edits, work, earlier))
        with self._store.writing():
            if first := self._stored(turn):
                return first
            record = to_record(report, self._contents.hold)
            reports.save(self._store, turn, record)
            for entry in (*report.findings, *report.explained):
                self._entries.add(turn.id, entry.id, is_unsure=entry.id in unsure)
        return self._leaning(report, record), mark_of(*_version(turn))

    def _review(
        self, turn: Turn, edits: Sequence[Edit], work: TurnDiff, earlier: Sequence[Verdict]
    ) -> Report:
        journal, request = self._journal, requests.request_of(turn)
        context = self._context(turn, earlier)
        judge = partial(work.review, request)
        report = with_stored_answers(judge, context, self._root, Reviews(self._store), turn.id)
        users = self._tracer.trace(turn, report)
        said = request and in_full(request, context.earlier_prompts)
        report = name_overwrites(report, users, said)
        if report.findings:
            report = work.excuse_putting_back(report, _unwanted(turn, earlier, self._memo))
        for other in journal.turns.of_session() if report.findings else ():
            if (paths := _shared(edits, turn, other)) and (theirs := requests.request_of(other)):
                before = [verdict for verdict in earlier if verdict.turn.id < other.id]
                both = f"{said or ''}\n{in_full(theirs, prompts_before(other, before))}"
                report = work.excuse_by(report, both, context, paths)
        if request:
            return work.doubt_unknown_authors(report, context)
        since = turn.started_at - IDLE_SECONDS
        if turn.origin == Origin.WRITE and journal.turns.has_hooks(since, turn.started_at):
            alarms = {entry.id for entry in report.findings if entry.is_alarm}
            return as_info(report, alarms, "no assistant was at work")
        return report

    def _context(self, turn: Turn, earlier: Sequence[Verdict]) -> Context:
        return Context(
            is_prompt=True,
            selection=selection_of(turn),
            earlier_prompts=prompts_before(turn, earlier),
            files=OtherWorkspaceFiles(self._root, partial(self._read_old, turn)),
        )

    def _read_old(self, turn: Turn, path: str) -> bytes | None:
        """Each review asks for the settings, and git is slow to say how they were."""
        key, known = (turn.id, turn.started_at, path), self._old_files
        if key in known and not self._journal.edits.first_after(path, turn.since):
            return known[key]
        content = self._journal.content_before(turn, path)
        data = content if isinstance(content, bytes) else None
        if content is not NoText.UNCOPIED and len(data or b"") <= MAX_KEPT_BYTES:
            self._old_files = {k: v for k, v in known.items() if k[:2] == key[:2]} | {key: data}
        return data


def selection_of(turn: Turn) -> Selection | None:
    return Selection(*json.loads(turn.selection)) if turn.selection else None


def prompts_before(turn: Turn, earlier: Sequence[Verdict]) -> list[str]:
    return requests.earlier_prompts(turn, [(v.turn, bool(v.paths)) for v in earlier])


def _version(turn: Turn) -> tuple[int, float, int]:
    return turn.id, turn.started_at, turn.edition


def _verdict(turn: Turn, report: Report, mark: int, rows: Sequence[StoredEntry]) -> Verdict:
    return Verdict(
        turn,
        report,
        mark,
        names={row.entry: row.id for row in rows},
        kept=frozenset(row.entry for row in rows if row.kept),
        reverted={row.entry: row.reverted_at for row in rows if row.reverted_at},
        asked=frozenset(row.entry for row in rows if row.asked_in),
        committed=frozenset(row.entry for row in rows if row.committed),
        rewound=frozenset(row.entry for row in rows if row.rewound),
        unsure=frozenset(row.entry for row in rows if row.is_unsure),
    )


def _unwanted(turn: Turn, earlier: Sequence[Verdict], memo: Memo) -> list[Unwanted]:
    """The earlier changes that a turn may take back: findings, and on request the last work."""
    worked = [verdict for verdict in earlier if verdict.paths]
    unwanted = [[e for e in v.contested if e.id not in v.asked] for v in worked]
    if worked and asking.wants_undo(turn.request):
        last = worked[-1].report
        unwanted[-1] = [*last.findings, *last.explained]
    return [
        Unwanted(verdict.report, entries, partial(verdict.presence, memo=memo))
        for verdict, entries in zip(worked, unwanted, strict=True)
        if entries
    ]


def _shared(edits: Sequence[Edit], turn: Turn, other: Turn) -> set[str]:
    """The files of a turn that no tool claimed while another assistant was at work too."""
    if other.assistant is None or (other.assistant, other.chat) == (turn.assistant, turn.chat):
        return set()
    unclaimed = (e for e in edits if (e.author, e.via) == (Author.ASSISTANT, Via.WRITE))
    return {edit.path for edit in unclaimed if other.was_open_at(edit.made_at)}
