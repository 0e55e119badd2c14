"""The session as users see it: each turn's verdict, held against the current text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from undrift.engine.formats.paths import is_workbook
from undrift.engine.office.texts import text_of
from undrift.engine.report.amending import paths_of
from undrift.engine.report.model import Entry, Report, Unchecked
from undrift.workspace.checks.showing import with_checks
from undrift.workspace.enums import NoText
from undrift.workspace.errors import Refused
from undrift.workspace.findings.later_events import LaterEvents
from undrift.workspace.findings.turn_views import (
    Presenter,
    is_idle,
    running_integrity,
    session_sizes,
)
from undrift.workspace.findings.verdicts import Timeline, Verdict, Verdicts
from undrift.workspace.store import reverts
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Via
from undrift.workspace.store.memo import Memo
from undrift.workspace.store.reviews import Reviews
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system.disk import Disk
from undrift.workspace.turns.buffers import Buffers
from undrift.workspace.turns.journal import Journal
from undrift.workspace.turns.states import Current
from undrift.workspace.views import SessionView, TurnView

_ELSEWHERE = (
    "the turn has findings in it on another branch or worktree, which show once that is merged "
    "or checked out here"
)


class Session:
    def __init__(self, root: Path, store: Store, journal: Journal, buffers: Buffers) -> None:
        self.store, self.buffers = store, buffers
        self.memo = Memo(store)
        self.verdicts = Verdicts(root, store, journal, self.memo)
        self._root, self._journal = root, journal
        self._later_events = LaterEvents(root, store, journal.edits, self.memo)
        self._presenter = Presenter(self._later_events, self.memo)

    def current(self, buffers: Mapping[str, str]) -> Current:
        return Current(self._root, self.buffers, buffers)

    def view(self, buffers: Mapping[str, str]) -> SessionView:
        revision = self.store.revision()
        self.memo.load()
        timeline = Timeline(self.verdicts.all())
        if self._later_events.settle(timeline):
            timeline = Timeline(self.verdicts.all())
        verdicts = timeline.verdicts
        sizes = session_sizes(verdicts)
        turns = self._presenter.turn_views(timeline, lambda: self.current(buffers))
        self.memo.trim()
        if not buffers:  # No other process can ask about an unsaved text.
            self.memo.save()
        turns = self._with_checks(turns, self.current(buffers))
        if turns and turns[-1].id == verdicts[-1].turn.id:
            turns[-1] = self._with_work_elsewhere(turns[-1], verdicts[-1])
        if reviews := Reviews(self.store).by_turn():
            turns = [replace(t, review=reviews[t.id]) if t.id in reviews else t for t in turns]
        idle = {v.turn.id for v in verdicts if v.report.unchecked and is_idle(v.turn)}
        summary = Report(
            findings=tuple(entry for turn in turns for entry in turn.findings),
            explained=tuple(entry for turn in turns for entry in turn.explained),
            unchecked=tuple(
                dict.fromkeys(
                    file for turn in turns if turn.id not in idle for file in turn.unchecked
                )
            ),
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
            can_undo=reverts.can_undo(self.store),
            running_integrity=running_integrity(turns, sizes),
            summary=summary,
        )

    def _with_work_elsewhere(self, turn: TurnView, verdict: Verdict) -> TurnView:
        """Says so if git took the latest turn's findings out of sight before the turn ended."""
        shown = {entry.id for entry in (*turn.findings, *turn.archived)}
        hidden = (e for e in verdict.contested if verdict.names[e.id] not in shown)
        paths = {path for e in hidden if e.id not in verdict.reverted for path in paths_of(e)}
        last_edits = filter(None, map(self._journal.edits.last, sorted(paths)))
        away = [
            Unchecked(e.path, _ELSEWHERE)
            for e in last_edits
            if (e.via, e.turn) == (Via.GIT, turn.id)
        ]
        return (
            replace(turn, unchecked=(*turn.unchecked, *away))
            if away and not is_idle(verdict.turn)
            else turn
        )

    def _with_checks(self, turns: list[TurnView], current: Current) -> list[TurnView]:
        schedule, first = self._journal.checks, 0
        if not schedule.approved() and not schedule.due_turns():
            # Nothing has run, so only the last turn that ended can have a check to show.
            ended = (
                n for n in reversed(range(len(turns))) if turns[n].paths and not turns[n].is_open
            )
            first = next(ended, 0)
        return turns[:first] + with_checks(
            turns[first:], self._root, self.store, self._journal, current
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
        # A diff with the workbook as it is now should not show formulas that only shifted.
        now = Disk(self._root).content(path, MAX_COPY_BYTES) if is_workbook(path) else None
        text = text_of(path, data, like=now)
        return text.content if text else NoText.BINARY

    def last_turn_to_lose(self, ids: Iterable[str]) -> int | None:
        """The latest turn that once had one of these entries, and was judged again without it."""
        wanted = set(ids)
        for verdict in reversed(self.verdicts.all()):
            present = {entry.id for entry in (*verdict.report.findings, *verdict.report.explained)}
            if any(name in wanted and own not in present for own, name in verdict.names.items()):
                return verdict.turn.id
        return None

    def entries(self) -> dict[str, tuple[Verdict, Entry]]:
        """All of the session's, by the ids that users see."""
        return {
            verdict.names[entry.id]: (verdict, entry)
            for verdict in self.verdicts.all()
            for entry in (*verdict.report.findings, *verdict.report.explained)
        }

    def find(self, ids: Iterable[str]) -> dict[str, tuple[Verdict, Entry]]:
        """The entries with these ids."""
        known = self.entries()
        wanted = list(ids)
        if unknown := [name for name in wanted if name not in known]:
            raise Refused(f"this session has no finding {', '.join(unknown)}")
        return {name: known[name] for name in wanted}
