"""The background process: it works through what is due, and ends."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from undrift.engine.settings import Check
from undrift.workspace.checks import configured
from undrift.workspace.checks.archive import Archive, StoredRun
from undrift.workspace.checks.comparison import Failure, new_failures, pairs
from undrift.workspace.checks.execution import NoAnswer
from undrift.workspace.checks.history import History, Moment, differences
from undrift.workspace.checks.output import Run
from undrift.workspace.checks.running import Runs
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store import approvals
from undrift.workspace.store.check_results import Result, Results, StoredFailure
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Via
from undrift.workspace.store.turns import Turn
from undrift.workspace.turns.journal import Journal
from undrift.workspace.views import CheckState

# With a slow suite and quick turns, the queue would otherwise grow without end.
MAX_WAITING_TURNS = 5
# More are no help in a list: the command itself shows them all.
MAX_FAILURES = 100


class Runner:
    def __init__(self, root: Path, store: Store, journal: Journal) -> None:
        self._root, self._store, self._journal = root, store, journal
        self._schedule, self._results = journal.checks, Results(store)
        self._runs = Runs(root, store, journal)

    def work(self) -> None:
        lock, schedule = self._schedule.runner.lock(), self._schedule
        try:
            while True:
                with self._store.writing():
                    due = schedule.due_turns()
                    checks = self._take_up(due[0]) if due else []
                    if not due and not schedule.take_recheck():
                        lock.close()
                        return
                self._runs.written.clear()
                if not due:
                    self._recheck()
                elif checks:
                    self._check(due[0], checks, is_overtaken=len(due) > MAX_WAITING_TURNS)
        finally:
            lock.close()
            with self._store.writing():
                self._store.announce()  # If this process failed, editors must stop waiting for it.

    def _take_up(self, turn: Turn) -> list[Check]:
        approvals.take_up(self._store, turn)
        self._results.clear(turn.id)
        checks = self._approved(turn)
        for check in checks:
            self._results.save(Result(turn.id, check.name, check.command, CheckState.RUNNING))
        return checks

    def _approved(self, turn: Turn) -> list[Check]:
        first_turns = self._schedule.approved()
        named = configured.before(turn, self._root, self._store, self._journal.edits)
        return [c for c in named if c.command in first_turns and first_turns[c.command] <= turn.id]

    def _check(self, turn: Turn, checks: list[Check], *, is_overtaken: bool) -> None:
        history = self._runs.history()
        before, after = history.before(turn), history.after(turn)
        if before == after:
            with self._store.writing():
                self._results.clear(turn.id)
            return
        for check in checks:
            result = Result(turn.id, check.name, check.command, CheckState.UNKNOWN)
            try:
                if is_overtaken:
                    raise NoAnswer("it was skipped, since later turns were waiting")
                latest = self._runs.at(check, after)
                result = self._compared(result, check, history, (before, after), latest)
            except (NoAnswer, WorkspaceError) as cause:
                self._results.save(result._replace(note=str(cause)))
                continue
            with self._store.writing():
                self._results.save(result)
                self._settle(check, latest.run)
        # The user may have reverted meanwhile, or before approving.
        now = self._runs.history()
        is_reverted = any(edit.via == Via.REVERT and edit.id > turn.since for edit in now.edits)
        if (now.is_idle or is_reverted) and differences(after, now.now()) - self._runs.written:
            self._schedule.ask_for_recheck()

    def _compared(
        self,
        result: Result,
        check: Check,
        history: History,
        moments: tuple[Moment, Moment],
        latest: StoredRun,
    ) -> Result:
        (before, after), run = moments, latest.run
        if not run.has_failed:
            note = "it ran on a copy of the files" if latest.is_from_copy else ""
            return result._replace(state=CheckState.PASSED, note=note)
        try:
            baseline = self._runs.baseline(check, before)
        except (NoAnswer, WorkspaceError) as cause:
            return result._replace(note=f"it fails, but for the files before the turn {cause}")
        if run.could_not_start and baseline.run.has_failed:
            return result._replace(note=f"it could not run: {run.tail}")
        old, new = history.files(before), history.files(after)
        moved = {path for path in old if bool(old[path].hash) != bool(new[path].hash)}
        failures = new_failures(baseline.run, run, moved)
        if not failures:
            doubt = _doubt(baseline, latest)
            state = CheckState.UNKNOWN if doubt else CheckState.PASSED
            return result._replace(state=state, note=doubt or "it failed before the turn too")
        is_like_for_like = baseline.is_from_copy == latest.is_from_copy
        if not is_like_for_like and not self._copy_agrees(check, moments, (baseline, latest)):
            return result._replace(note="it fails, but gives other results on a copy of the files")
        is_long = len(failures) > MAX_FAILURES
        return result._replace(
            state=CheckState.FAILED,
            note=f"the first {MAX_FAILURES} of {len(failures)} new failures" if is_long else "",
            run=latest.id,
            old_tally=baseline.run.tally if baseline.run.has_failed else -1,
            failures=[self._anchored(f, history, after) for f in failures[:MAX_FAILURES]],
        )

    def _copy_agrees(
        self, check: Check, moments: tuple[Moment, Moment], runs: tuple[StoredRun, StoredRun]
    ) -> bool:
        """A difference between a copy and the workspace must not pass for the turn's doing."""
        moment, real = next(p for p in zip(moments, runs, strict=True) if not p[1].is_from_copy)
        control = self._runs.in_copy(check, moment)
        if control.has_failed != real.run.has_failed:
            return False
        shared = pairs(real.run.items, control.items)
        # Flaky tests and chatter make some difference between any two runs.
        return 2 * len(shared) >= max(len(real.run.items), len(control.items))

    def _anchored(self, failure: Failure, history: History, after: Moment) -> StoredFailure:
        data = None
        if failure.path and failure.line:
            is_fixed = failure.path in self._runs.written  # A fixer reports on what it left.
            moment = self._runs.history().now() if is_fixed else after
            data = history.content(moment, failure.path)
        return StoredFailure(*failure, content=None if data is None else self._store.hold(data))

    def _recheck(self) -> None:
        turns = self._journal.turns.of_session()
        failed = {r.command: t for t in turns for r in self._results.of_turn(t.id) if r.run}
        now = self._runs.history().now()
        for command, turn in failed.items():
            for check in (c for c in self._approved(turn) if c.command == command):
                with suppress(NoAnswer, WorkspaceError):  # Then the failures stand.
                    latest = self._runs.at(check, now)
                    self._settle(check, latest.run)

    def _settle(self, check: Check, latest: Run) -> None:
        """Show only the failures that the latest run still has.

        One that was fixed and then made again belongs to the later turn alone.
        """
        if latest.could_not_start or latest.is_cut:
            return
        claimed: set[int | None] = set()
        for turn in reversed(self._journal.turns.of_session()):
            for result in self._results.of_turn(turn.id):
                if result.name != check.name or result.run is None:
                    continue
                now = pairs(Archive(self._store).get(result.run).run.items, latest.items)
                failures = []
                for failure in result.failures:
                    twin = None if failure.item is None else now.get(failure.item)
                    is_worse = failure.item is None and latest.tally > result.old_tally
                    is_there = latest.has_failed and (is_worse or twin is not None)
                    failures.append(failure._replace(is_gone=not is_there or twin in claimed))
                    claimed.update([twin] if is_there else [])
                if failures != result.failures:
                    self._results.save(result._replace(failures=failures))


def _doubt(baseline: StoredRun, latest: StoredRun) -> str | None:
    """Why two failing runs with no new failure between them may still hide one."""
    if latest.run.is_cut or baseline.run.is_cut:
        return "it fails, with too much output to compare"
    if not latest.run.items:
        return "it failed before the turn too, and does not say what fails"
    is_untried = baseline.is_from_copy and latest.is_from_copy
    if is_untried and not any(item.path for item in latest.run.items):
        return "it fails before and after the turn on a copy of the files, which may be the cause"
    return None
