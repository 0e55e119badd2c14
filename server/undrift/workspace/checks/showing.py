"""What users see of the checks: stored results, held against the runner and the current text."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from undrift.engine.report.merge import PositionMap
from undrift.engine.text.decoding import decode
from undrift.workspace.checks import configured
from undrift.workspace.errors import Refused
from undrift.workspace.store.check_results import Result, Results
from undrift.workspace.store.database import Store
from undrift.workspace.turns.journal import Journal
from undrift.workspace.turns.states import Current
from undrift.workspace.views import CheckFailure, CheckState, CheckView, TurnView

_DIED = "the process that ran it ended early"
_NOT_RUN = "it has not run: `undrift checks --wait` runs it"


def with_checks(
    turns: Sequence[TurnView], root: Path, store: Store, journal: Journal, current: Current
) -> list[TurnView]:
    schedule = journal.checks
    # Asked on both sides of the reading, since a runner may end or start meanwhile.
    is_busy = schedule.runner.is_busy()
    due, approved = {turn.id for turn in schedule.due_turns()}, schedule.approved()
    ended = [turn.id for turn in turns if turn.paths and not turn.is_open]
    stored = {t: [] if t in due or not approved else Results(store).of_turn(t) for t in ended}
    is_busy = is_busy or schedule.runner.is_busy()

    def views(turn: int) -> tuple[CheckView, ...]:
        # The failures of a command that may no longer run could never be seen to go.
        results = (result for result in stored[turn] if result.command in approved)
        shown = {r.name: _view(r, store, current, is_busy=is_busy) for r in results}
        if turn in due or turn == ended[-1]:
            for check in configured.before(journal.turns.get(turn), root, store, journal.edits):
                view = CheckView(check.name, check.command, CheckState.RUNNING)
                if check.command not in approved:
                    shown.setdefault(check.name, replace(view, state=CheckState.UNAPPROVED))
                elif turn in due:
                    idle = replace(view, state=CheckState.UNKNOWN, note=_NOT_RUN)
                    shown[check.name] = view if is_busy else idle
        return tuple(shown.values())

    return [replace(turn, checks=views(turn.id)) if turn.id in stored else turn for turn in turns]


def _view(result: Result, store: Store, current: Current, *, is_busy: bool) -> CheckView:
    @cache
    def positions(path: str, content: str) -> PositionMap | None:
        with suppress(Refused):
            state = current(path)
            old, new = decode(store.load(content)), decode(state.data) if state else None
            return PositionMap(old.content, new.content) if old and new else None
        return None

    failures = []
    for message, path, line, _, content, is_gone in result.failures:
        if not is_gone:
            moves = positions(path, content) if path and content else None
            now = moves.start(line, 0)[0] if moves and line else None
            failures.append(CheckFailure(message, path, now))
    state, note = result.state, result.note
    if state == CheckState.FAILED and not failures:
        state, note = CheckState.PASSED, "the failures that were new have gone since"
    elif (state == CheckState.RUNNING and not is_busy) or (state, note) == (CheckState.UNKNOWN, ""):
        state, note = CheckState.UNKNOWN, _DIED
    return CheckView(result.name, result.command, state, tuple(failures), note)
