"""What is approved and what is due, and the start of the runner. Hooks load this: keep it light."""

from __future__ import annotations

from pathlib import Path

from undrift.workspace.store import approvals
from undrift.workspace.store.check_results import Results
from undrift.workspace.store.database import Store
from undrift.workspace.store.jobs import Job
from undrift.workspace.store.turns import Turn, Turns

# Keys of the store.
_RECHECK = "checks_recheck"
_IN_WORKSPACE = "checks_in_workspace"


class Schedule:
    def __init__(self, root: Path, store: Store) -> None:
        self._store, self._turns = store, Turns(store)
        self.runner = Job("checks", root, store)

    def approved(self) -> dict[str, int]:
        """Each approved command, and the first turn that it is run for."""
        return approvals.approved(self._store)

    # What is due

    def due_turns(self) -> list[Turn]:
        """Those that have ended since they were last taken up, oldest first."""
        if not (approved := self.approved()):
            return []
        waiting = approvals.unchecked_turns(self._store, min(approved.values()))
        at_work = self._turns.at_work()
        turns = (turn for turn in self._turns.of_session() if turn.id in waiting)
        return [turn for turn in turns if not turn.is_open and turn != at_work]

    def ask_for_recheck(self) -> None:
        """Failures may have gone or come back, though no turn has ended."""
        if Results(self._store).has_failures():
            self._store.set(_RECHECK, True)

    def take_recheck(self) -> bool:
        is_asked = bool(self._store.get(_RECHECK))
        self._store.set(_RECHECK, False)
        return is_asked

    # The runner

    def launch(self) -> None:
        """Start a runner if there is work and no runner. This never waits for it."""
        if not self.approved():
            return
        # A runner gives up its lock within a transaction, so it cannot miss the work seen here.
        with self._store.writing():
            if not (self._store.get(_RECHECK) or self.due_turns()) or self.runner.is_busy():
                return
            self._store.set(_IN_WORKSPACE, False)
            Results(self._store).abandon_running()
            self.runner.launch()

    def set_in_workspace(self, is_running: bool) -> None:
        self._store.set(_IN_WORKSPACE, is_running)

    def is_in_workspace(self) -> bool:
        """Whether a check is running among the user's own files, and so may write there."""
        return bool(self._store.get(_IN_WORKSPACE)) and self.runner.is_locked()
