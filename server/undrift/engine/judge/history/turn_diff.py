"""From a turn's edits to the engine's report on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from undrift.engine.context import Context
from undrift.engine.judge.history.files import State, States, carry
from undrift.engine.judge.history.presence import Files, Known, Presence
from undrift.engine.judge.history.undoing import Undoing
from undrift.engine.report.amending import apart_from, as_explained, as_info, paths_of, with_entries
from undrift.engine.report.model import Entry, Report, Severity, Unchecked
from undrift.engine.review import review

_OUTSIDE_TOOLS_RULE = "outside-tools"
_APPEARED = "The file appeared while no tool of the assistant's ran, so it may be yours"
_MAY_BE_YOURS = "No tool of the assistant's was running, so this may be your own edit"


class Write(NamedTuple):
    """One edit to a file that is not known to be the user's."""

    old: State
    new: State
    is_claimed: bool  # it is taken for the assistant's
    is_sure: bool = True  # false if none of the assistant's tools was running


class Unwanted(NamedTuple):
    """Entries of an earlier report, which a turn may take back."""

    report: Report
    entries: list[Entry]
    presence: Callable[[Files], Presence]


@dataclass
class Comparison:
    """The files that differ between two states, and those that could not be compared."""

    before: dict[str, State] = field(default_factory=dict)
    after: dict[str, State] = field(default_factory=dict)
    unchecked: list[Unchecked] = field(default_factory=list)

    def add(self, path: str, old: State, new: State) -> None:
        if old != new:
            self.before[path], self.after[path] = old, new

    def review(self, request: str | None, context: Context) -> Report:
        context = replace(context, modes_before=_modes(self.before), modes_after=_modes(self.after))
        report = review(_contents(self.before), _contents(self.after), request, context=context)
        return replace(report, unchecked=(*report.unchecked, *self.unchecked))


class TurnDiff:
    """What the user did not do in one turn."""

    def __init__(
        self, writes: Mapping[str, Sequence[Write]], unchecked: Iterable[Unchecked]
    ) -> None:
        self._comparison, self._claimed = Comparison(unchecked=list(unchecked)), dict[str, State]()
        self._writes = writes
        for path, own in writes.items():
            before, self._claimed[path], after = _fold(own)
            self._comparison.add(path, before, after)

    def review(self, request: str | None, context: Context) -> Report:
        return self._comparison.review(request, context)

    def doubt_unknown_authors(self, report: Report, context: Context) -> Report:
        """What nobody claimed is info, unless suspect in itself."""
        after = self._comparison.after
        alarms = (entry for entry in report.findings if entry.is_alarm)
        undoing = Undoing(report)
        doubted = [entry for entry in alarms if _is_unclaimed(entry, undoing, after, self._claimed)]
        if not doubted:
            return report
        blind = self.review(None, replace(context, selection=None, earlier_prompts=()))
        suspect = (entry for entry in blind.findings if entry.is_alarm)
        harmless = {entry.id for entry in apart_from(suspect, doubted)}
        return as_info(report, harmless, "it is not known who made this edit")

    def doubt_outside_tools(self, report: Report) -> tuple[Report, set[str]]:
        """Says which changes were made while no tool ran, and gives their ids.

        A file that appeared then is to review, whatever it holds: it may well be the user's own.
        """
        after = self._comparison.after
        doubtful = {
            p: w for p, w in self._writes.items() if p in after and not all(e.is_sure for e in w)
        }
        if not doubtful:
            return report, set()
        appeared = {
            path for path, (first, *_) in doubtful.items() if not (first.old or first.is_sure)
        }
        surely = dict(after)
        for path, own in doubtful.items():
            surely[path] = _fold([each._replace(is_claimed=each.is_sure) for each in own])[1]
        undoing, unsure = Undoing(report), []
        for entry in (*report.findings, *report.explained):
            if paths_of(entry) & appeared:
                listed = replace(entry, severity=Severity.INFO, reason=_APPEARED, losses=())
                unsure.append(replace(listed, rule=_OUTSIDE_TOOLS_RULE))
            elif _is_unclaimed(entry, undoing, after, surely):
                unsure.append(replace(entry, reason=f"{_MAY_BE_YOURS}. {entry.reason}"))
        return with_entries(report, unsure), {entry.id for entry in unsure}

    def excuse_by(self, report: Report, request: str, context: Context, paths: set[str]) -> Report:
        """Count another assistant's request too, for the files that it may have written."""
        shared = [entry for entry in report.findings if paths_of(entry) & paths]
        if not shared:
            return report
        flagged = self.review(request, context).findings
        reason = "The request to another assistant, at work at the same time, accounts for it"
        excused = apart_from(flagged, shared)
        return with_entries(report, (as_explained(entry, reason) for entry in excused))

    def excuse_putting_back(self, report: Report, earlier: Sequence[Unwanted]) -> Report:
        """Explain the findings that do nothing but take back these entries of earlier reports."""
        before, after = self._comparison.before, self._comparison.after
        mended = dict(before)
        concerned = self._reworked(report, earlier)
        for old, entries, _ in reversed(earlier if concerned else ()):
            if paths := {path for entry in entries for path in entry.patch.paths} & concerned:
                undoing, ids = Undoing(old), [entry.id for entry in entries]
                base, target = undoing.files(paths, []), undoing.files(paths, ids)
                mended |= {p: carry(base[p], target[p], mended[p]).state for p in paths}
        if mended == before:
            return report
        undoing = Undoing(report)

        def is_put_back(entry: Entry) -> bool:
            paths = entry.patch.paths
            if not paths or not paths <= before.keys():
                return False
            without = undoing.files(paths, [entry.id])

            def is_made_in(files: States) -> bool:
                steps = (carry(without[path], after[path], files[path]) for path in paths)
                return not any(step.pending or step.conflict for step in steps)

            return is_made_in(mended) and not is_made_in(before)

        reason = "It puts back what an earlier turn changed"
        put_back = filter(is_put_back, report.findings)
        return with_entries(report, (as_explained(entry, reason) for entry in put_back))

    def _reworked(self, report: Report, earlier: Sequence[Unwanted]) -> set[str]:
        """The files with findings in which the turn may have touched one of these entries."""
        flagged = {path for entry in report.findings for path in entry.patch.paths}
        flagged &= self._comparison.before.keys()
        sides = Known(self._comparison.before.get), Known(self._comparison.after.get)
        found: set[str] = set()
        for _, entries, presence in earlier if flagged else ():
            before, after = map(presence, sides)
            for entry in entries:
                for path in (entry.patch.paths & flagged) - found:
                    was = before.step(entry, path)
                    if was.pending and (
                        was.passage is None or was.passage != after.step(entry, path).passage
                    ):
                        found.add(path)
        return found


def _fold(writes: Sequence[Write]) -> tuple[State, State, State]:
    """A file without these edits, with only the assistant's, and with all of them.

    Where one edit does not begin as the one before ended, the user changed the file in between.
    That change goes into all three, so it is no part of any difference between them.
    """
    before = claimed = after = writes[0].old
    for old, new, is_claimed, _ in writes:
        before, claimed = (carry(after, state, old).state for state in (before, claimed))
        if is_claimed:
            claimed = carry(old, claimed, new).state
        after = new
    return before, claimed, after


def _is_unclaimed(entry: Entry, undoing: Undoing, after: States, claimed: States) -> bool:
    """Whether a finding would be gone without the edits of unknown authors."""
    paths = paths_of(entry) & after.keys()
    if all(claimed[path] == after[path] for path in paths):
        return False
    undone = undoing.files(paths, [entry.id])
    return not any(carry(after[path], undone[path], claimed[path]).pending for path in paths)


def _contents(states: States) -> Mapping[str, bytes]:
    return {path: state.data for path, state in states.items() if state}


def _modes(states: States) -> Mapping[str, int]:
    return {path: state.mode for path, state in states.items() if state}
