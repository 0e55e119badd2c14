"""From a turn's edits to the engine's report on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from undrift.engine.context import Context
from undrift.engine.report import Entry, Report, Severity, Unchecked
from undrift.engine.review import review
from undrift.workspace.edits import Edit
from undrift.workspace.states import State, States, carry, load, reverted
from undrift.workspace.store import Store
from undrift.workspace.terms import Author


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


def judge(store: Store, edits: Iterable[Edit], request: str | None, context: Context) -> Report:
    """Review what the user did not do. What nobody claimed is info, unless suspect in itself."""
    comparison, claimed = Comparison(), {}
    for path, runs in _runs(edits).items():
        if obstacle := next(filter(None, (v.obstacle for e in runs for v in (e.old, e.new))), None):
            comparison.unchecked.append(Unchecked(path, obstacle))
            continue
        before, claimed[path], after = _fold(store, runs)
        comparison.add(path, before, after)
    report = comparison.review(request, context)
    doubted = [
        entry
        for entry in report.findings
        if request and entry.is_alarm and _is_unclaimed(entry, report, comparison.after, claimed)
    ]
    if not doubted:
        return report
    blind = comparison.review(None, replace(context, selection=None, earlier_prompts=()))
    suspect = [entry for entry in blind.findings if entry.is_alarm]
    harmless = {entry.id for entry in doubted if not any(_overlap(entry, s) for s in suspect)}
    return as_info(report, harmless, "it is not known who made this edit")


def as_info(report: Report, ids: Collection[str], why: str) -> Report:
    findings = (
        replace(entry, severity=Severity.INFO, reason=f"{entry.reason.rstrip('.')}, but {why}")
        if entry.id in ids
        else entry
        for entry in report.findings
    )
    return replace(report, findings=tuple(findings))


def _runs(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    """Each file's edits that are not the user's. Those that follow on without a break are one."""
    runs: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        if edit.author == Author.USER:
            continue
        earlier = runs[edit.path]
        if earlier and (earlier[-1].author, earlier[-1].new) == (edit.author, edit.old):
            edit = edit._replace(old=earlier.pop().old)
        if edit.old != edit.new:
            earlier.append(edit)
    return {path: found for path, found in runs.items() if found}


def _fold(store: Store, edits: list[Edit]) -> tuple[State, State, State]:
    """A file without these edits, with only the assistant's, and with all of them.

    Where one edit does not begin as the one before ended, the user changed the file in between.
    That change goes into all three, so it is no part of any difference between them.
    """
    before = claimed = after = load(store, edits[0].old)
    for edit in edits:
        old, new = load(store, edit.old), load(store, edit.new)
        before, claimed = (carry(after, state, old).state for state in (before, claimed))
        if edit.author == Author.ASSISTANT:
            claimed = carry(old, claimed, new).state
        after = new
    return before, claimed, after


def _is_unclaimed(entry: Entry, report: Report, after: States, claimed: States) -> bool:
    """Whether a finding would be gone without the edits of unknown authors."""
    paths = (entry.patch.paths or {span.path for span in entry.spans}) & after.keys()
    if all(claimed[path] == after[path] for path in paths):
        return False
    undone = reverted(report, [entry.id], paths)
    return not any(carry(after[path], undone[path], claimed[path]).pending for path in paths)


def _overlap(one: Entry, other: Entry) -> bool:
    return any(
        (a.path, a.side) == (b.path, b.side)
        and a.first_line <= b.last_line
        and b.first_line <= a.last_line
        for a in one.spans
        for b in other.spans
    )


def _contents(states: States) -> Mapping[str, bytes]:
    return {path: state.data for path, state in states.items() if state}


def _modes(states: States) -> Mapping[str, int]:
    return {path: state.mode for path, state in states.items() if state}
