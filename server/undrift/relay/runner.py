"""Chains round trips, and saves the run after each interaction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from undrift.engine.report.integrity import percent
from undrift.relay.history import try_to_score
from undrift.relay.run_folder import ORIGINAL, Outcome, Run, RunFolder, Trip, result_name
from undrift.relay.scratch import Assistant, Failed, Files, scratch_parent
from undrift.relay.task import Task
from undrift.reporting.wording import shortened
from undrift.workspace.errors import WorkspaceError

# One failure may be chance. After this many in a row, more calls would only cost money.
MAX_UNSCORED_IN_A_ROW = 3
_GIST_LENGTH = 60  # a line of progress fits a terminal


def open_run(folder: RunFolder, task: Task, command: Sequence[str], shown_command: str) -> Run:
    """The run that the folder holds, or a new one."""
    run = folder.load()
    if run is None:
        run = Run(
            task.name, task.digest, [*command], shown_command, task.round_trips, task.round_trips
        )
        folder.store(run, ORIGINAL, task.documents)
    if run.digest != task.digest or run.command != list(command):
        other = (
            f"another command ({run.shown_command})"
            if run.digest == task.digest
            else f"other documents or requests ({run.task}, as it was then)"
        )
        raise WorkspaceError(
            f"the run in {folder.path} has {other}: "
            "`--restart` discards it, and `--run-dir` names another folder"
        )
    if run.task_round_trips != task.round_trips:
        run.round_trips = run.task_round_trips = task.round_trips
    return run


@dataclass
class Relay:
    folder: RunFolder
    run: Run
    task: Task
    assistant: Assistant
    tell: Callable[[str], None]
    _last: int = field(init=False)

    def complete(self) -> None:
        """Try each missing round trip once, so that the number of calls is known beforehand."""
        self.folder.save(self.run)
        missing, unscored = self.run.round_trips - len(self.run.scored), 0
        self._last = missing + sum(trip.outcome is not Outcome.HALFWAY for trip in self.run.trips)
        for _ in range(missing):
            unscored = 0 if self._round_trip() is Outcome.SCORED else unscored + 1
            if unscored == MAX_UNSCORED_IN_A_ROW:
                self.tell(f"Stopped after {unscored} round trips in a row with no score.")
                return

    def _round_trip(self) -> Outcome:
        trips = self.run.trips
        if not trips or trips[-1].outcome is not Outcome.HALFWAY:
            self._forward(len(trips) + 1)
        if trips[-1].outcome is Outcome.HALFWAY:
            self._inverse(len(trips))
        number, trip = len(trips), trips[-1]
        if trip.outcome is Outcome.SCORED:
            self.tell(f"Round trip {number}: {self._standing()}")
        else:
            self.tell(f"Round trip {number}: {trip.note}")
        return trip.outcome

    def _standing(self) -> str:
        rebuilt = try_to_score(self.task.documents, self._current())
        if isinstance(rebuilt, str):
            return rebuilt
        return f"RS@{2 * len(self.run.scored)} is {percent(rebuilt.tally.integrity)}"

    def _forward(self, number: int) -> None:
        pair = self.task.pairs[(number - 1) % len(self.task.pairs)]
        trip, given = Trip(*pair, Outcome.HALFWAY), self._current()
        left = self._interact(number, "forward", trip, given)
        if left is not None and self._is_untouched(given, left):
            trip.outcome = Outcome.NOT_ATTEMPTED
            log = self.folder.log(result_name(number, "forward")).name
            trip.note = f"Not attempted: the forward request changed no document. See {log}."
        self.run.trips.append(trip)
        self.folder.save(self.run)

    def _inverse(self, number: int) -> None:
        trip = self.run.trips[-1]
        given = self.folder.read(self.run, result_name(number, "forward"))
        if self._interact(number, "inverse", trip, given) is not None:
            trip.outcome = Outcome.SCORED
        self.folder.save(self.run)

    def _interact(self, number: int, direction: str, trip: Trip, given: Files) -> Files | None:
        """The files that the command left. If it failed, `trip` says how."""
        request, name = getattr(trip, direction), result_name(number, direction)
        gist = shortened(" ".join(request.split()), _GIST_LENGTH)
        self.tell(f"Round trip {number} of {self._last}, {direction}: {gist}")
        scratch, log = self.folder.next_scratch(self.run, scratch_parent()), self.folder.log(name)
        try:
            left = self.assistant.interact(request, given, scratch, log)
        except Failed as failure:
            trip.outcome = Outcome.FAILED
            trip.note = (
                f"Failed: on the {direction} request, the command {failure}. See {log.name}."
            )
            return None
        self.folder.store(self.run, name, left)
        return left

    def _current(self) -> Files:
        """A round trip with no score leaves the documents as it found them."""
        scored = self.run.scored
        return self.folder.read(
            self.run, result_name(scored[-1], "inverse") if scored else ORIGINAL
        )

    def _is_untouched(self, given: Files, left: Files) -> bool:
        """New files do not count: with the documents still there, the inverse has nothing to do."""
        watched = [path for path in given if path in self.task.documents] or list(given)
        return all(
            path in left and left[path].strip().splitlines() == given[path].strip().splitlines()
            for path in watched
        )
