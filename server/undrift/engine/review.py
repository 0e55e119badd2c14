"""The engine's entry point: decode, diff, judge, and check the result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from undrift.engine import effort
from undrift.engine.collect import grouped
from undrift.engine.context import Context
from undrift.engine.inputs import Inputs
from undrift.engine.judge.case import open_case
from undrift.engine.judge.entries import safe_to_show, to_entries
from undrift.engine.judge.pipeline import judge
from undrift.engine.report.model import Entry, Report, Severity, Unchecked
from undrift.engine.report.unsafe_repairs import without_unsafe_reverts

Files = Mapping[str, bytes]

_TOO_MUCH = "it has too many changes, or too long ones, to judge in a few seconds"


def review(
    before: Files, after: Files, request: str | None = None, *, context: Context | None = None
) -> Report:
    """Find the changes from `before` to `after` that `request` does not account for.

    Both are mappings of relative path to content, and may include unchanged files.
    """
    _check_arguments(before, after, request, context)
    inputs = Inputs(dict(before), dict(after), request, context or Context())
    return _guarded(inputs)


def _guarded(inputs: Inputs) -> Report:
    try:
        return _verified(inputs)
    except Exception:
        if inputs.consultation.discard():
            return _guarded(inputs)
        # One file that trips the engine must not cost the review of the others.
        if not (faults := _faults_by_file(inputs)):
            raise
        return _verified(replace(inputs, set_aside=faults))


def _verified(inputs: Inputs) -> Report:
    """A revert must never be wrong, so a file that does not come back exactly is offered whole."""
    report, before = _review(inputs), inputs.before
    everything = report.revert(entry.id for entry in (*report.findings, *report.explained))
    wrong = [path for path in {*before, *everything} if before.get(path) != everything.get(path)]
    if not wrong:
        return without_unsafe_reverts(report)
    if inputs.consultation.discard():
        return _verified(inputs)
    causes = dict.fromkeys(wrong, "its changes could not be separated safely")
    return _review(replace(inputs, set_aside={**inputs.set_aside, **causes}))


def _faults_by_file(inputs: Inputs) -> dict[str, str]:
    """The files that fail when reviewed alone, or all of them if they only fail together."""
    faults, context = {}, replace(inputs.context, reviewer=None)
    for path in inputs.texts:
        old, new = (
            {path: side[path]} if path in side else {} for side in (inputs.before, inputs.after)
        )
        try:
            _review(replace(inputs, before=old, after=new, context=context))
        except Exception as fault:
            faults[path] = f"undrift failed on it ({type(fault).__name__})"
    return faults or dict.fromkeys(inputs.texts, "undrift failed on this set of files")


def _check_arguments(before: Files, after: Files, request: object, context: object) -> None:
    for name, side in (("before", before), ("after", after)):
        if not isinstance(side, Mapping):
            raise TypeError(f"`{name}` must map paths to bytes, not be a {type(side).__name__}")
        for path, data in side.items():
            if not isinstance(path, str) or not isinstance(data, bytes):
                kinds = f"{type(path).__name__} to {type(data).__name__}"
                raise TypeError(f"`{name}` must map str to bytes, but {path!r} maps {kinds}")
    if context is not None and not isinstance(context, Context):
        raise TypeError(
            f"`context` must be an undrift.Context or None, not {type(context).__name__}"
        )
    if context is not None and context.reviewer is not None and not callable(context.reviewer):
        raise TypeError("`reviewer` must be a function from a question to its answer, or None")
    if request is not None and not isinstance(request, str):
        raise TypeError(f"`request` must be a str or None, not {type(request).__name__}")


def _review(inputs: Inputs) -> Report:
    """A file that takes too much work is offered whole, and the others are reviewed without it."""
    while True:
        try:
            with effort.limited(inputs.sizes):
                return _report(inputs)
        except effort.OverworkError as overwork:
            causes = dict.fromkeys(overwork.paths, _TOO_MUCH)
        inputs = replace(inputs, set_aside={**inputs.set_aside, **causes})


def _report(inputs: Inputs) -> Report:
    case, own = open_case(inputs), inputs.settings
    decisions, gaps = judge(case)
    entries = sorted(to_entries(decisions), key=_rank)
    unchecked = [
        *(Unchecked(own.path, f"a setting was not applied: {problem}") for problem in own.problems),
        *(
            Unchecked(path, "; ".join(dict.fromkeys(gap.reason for gap in same)))
            for path, same in sorted(grouped(gaps, lambda gap: gap.path).items())
        ),
    ]
    # A file that was only copied from can lose content on the way too.
    marks = (mark for decision in decisions for mark in decision.proposal.old_marks)
    sources = {mark.path: len(mark.source.content) for mark in marks}
    return Report(
        findings=tuple(entry for entry in entries if entry.severity),
        explained=tuple(entry for entry in entries if not entry.severity),
        unchecked=tuple(unchecked),
        sizes=sources | {path: len(old.content) for path, (old, _) in inputs.texts.items()},
        blocks=tuple(case.diff.blocks),
        before=inputs.before,
        after=inputs.after,
        modes_before=dict(inputs.context.modes_before),
        modes_after=dict(inputs.context.modes_after),
        reading=tuple(map(safe_to_show, case.request.reading())) if case.request else (),
    )


def _rank(entry: Entry) -> tuple[int, str, int, str]:
    place = next((span for span in entry.spans if span.side == "after"), entry.spans[0])
    severity = list(Severity).index(entry.severity) if entry.severity else 0
    return severity, place.path, place.first_line, entry.id
