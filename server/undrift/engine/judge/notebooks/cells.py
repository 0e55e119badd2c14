"""Reviews the cells of notebooks as files of their own, and places the results in the JSON."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from undrift.engine.diff.model import Change, FilePair, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case, open_case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.decide import Decision
from undrift.engine.judge.entries import message_of
from undrift.engine.judge.notebooks.scripts import Script, notebooks_of
from undrift.engine.judge.proposal import Proposal, Repair
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit

# Only the kernel understands `%time` or `!pip`.
_MAGIC = re.compile(r"^\s*[%!]", re.MULTILINE)

_Scripts = dict[str, tuple[FilePair, Script, Script]]


def decide_cells(
    case: Case, claims: Claims, judge: Callable[[Case], Sequence[Decision]]
) -> Iterator[Decision]:
    """For the notebooks that the rule `notebook` holds."""
    scripts: _Scripts = {
        path: (notebook.file, old, new)
        for notebook in notebooks_of(case)
        if claims.holder(case.changes_by_file[notebook.file][0]).rule == "notebook"
        for path, (old, new) in notebook.scripts().items()
        if old.content != new.content
    }
    if not scripts:
        return
    before = {path: old.content.encode("utf-8", "replace") for path, (_, old, _) in scripts.items()}
    after = {path: new.content.encode("utf-8", "replace") for path, (_, _, new) in scripts.items()}
    # A reviewer sees the notebook itself, under the path that the settings may exclude.
    context = replace(
        case.inputs.context, selection=None, modes_before={}, modes_after={}, reviewer=None
    )
    inner = open_case(replace(case.inputs, before=before, after=after, context=context))
    has_magic = any(_MAGIC.search(new.content) for _, _, new in scripts.values())
    for decision in judge(inner):
        proposal = _placed(case, inner, scripts, decision)
        if proposal.kind is Kind.SYNTAX_BROKEN and has_magic:
            decision = replace(decision, severity=Severity.INFO, risk=0.1)
        if proposal.new_marks:
            yield replace(decision, proposal=proposal)


def _placed(case: Case, inner: Case, scripts: _Scripts, decision: Decision) -> Proposal:
    """The same proposal, as marks and repairs in the notebooks."""
    proposal, message = decision.proposal, message_of(decision)
    for path, (file, _, _) in scripts.items():
        message = message.replace(path, file.path)
    shown: Sequence[Change] = proposal.substance
    olds = [
        *(change.old for change in shown if change.old.text or change.site),
        *proposal.old_marks,
    ]
    news = _marks(scripts, [*(change.new for change in shown), *proposal.new_marks])
    files = dict.fromkeys(mark.file for mark in news)
    for notebook in notebooks_of(case):
        if news and news[0].file is notebook.file:
            message += f" (cell {notebook.new.number_at(news[0].range.start)})"
    edits = [placed for edit in proposal.edits for placed in _edits(inner, scripts, edit)]
    return Proposal(
        proposal.kind,
        proposal.stance,
        proposal.reason,
        message=message,
        evidence=proposal.evidence,
        repair=Repair(edits, [case.changes_by_file[file][0] for file in files]),
        old_marks=_marks(scripts, olds),
        new_marks=news,
        rule=proposal.rule,
    )


def _marks(scripts: _Scripts, places: Iterable[Place]) -> list[Place]:
    marks: list[Place] = []
    for place in places:
        if place.path in scripts:
            file, old, new = scripts[place.path]
            script, version = (
                (old, file.old) if place.structure is place.file.old else (new, file.new)
            )
            marks += (Place(file, version, span) for span in script.spans(place.core))
    return marks


def _edits(inner: Case, scripts: _Scripts, edit: Edit) -> Iterator[Edit]:
    (file, old, new), text = scripts[edit.path], edit.text
    if edit.carries is not None:
        path, start, end = inner.diff.blocks[edit.carries]
        text += scripts[path][2].content[start:end]
    for where, written in new.edits(Range(edit.start, edit.end), text, old):
        yield Edit(file.path, *where, written, edit.order)
