"""A model read the request and the diff, and gave this verdict.

It may flag any change, and clear any but damage and what the settings or a lock rule out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Source, Structure
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.decide import Decision
from undrift.engine.judge.proposal import Proposal, Repair, Stance
from undrift.engine.judge.reviewer.answer import BadAnswerError, Remark, one_line, read_answer
from undrift.engine.judge.reviewer.findings import FIRM, NOTEBOOK_RULE, Finding
from undrift.engine.judge.reviewer.fixes import Files, edits_of, is_safe
from undrift.engine.judge.reviewer.question import write_questions
from undrift.engine.judge.tables.sweeps import Sweep
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import NOT_REVIEWED, Unchecked
from undrift.engine.request.model import Request
from undrift.engine.text.secrets import masked

_CLEARED = "The reviewer finds that it belongs to the requested work"


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    if all(_is_proved(proposal, case.request) for proposal in claims.proposals):
        return
    findings, reviewed, gaps = case.once(_consult)
    yield from (Unchecked(path, f"{NOT_REVIEWED}: {why}") for path, why in gaps.items())
    unfixed = [place for each in findings if not each.edits for place in each.places]
    for proposal in claims.proposals:
        places = [*(c.new for c in proposal.changes), *proposal.new_marks, *proposal.old_marks]
        changed = {place.path for place in places} & case.surroundings.touched
        is_seen = bool(changed) and changed <= reviewed
        # Where the reviewer objects and has no fix, the rules' own revert stays on offer.
        is_doubted = any(
            place.structure is other.structure and other.around(1).overlaps(place.around(1))
            for other in unfixed
            for place in places
        )
        if is_seen and not is_doubted and proposal.stance not in (*FIRM, Stance.REQUESTED):
            yield _cleared(proposal)
    # A repair has to know which changes the other findings take.
    for finding in sorted(findings, key=lambda each: not each.own_changes):
        if made := finding.proposal(claims):
            yield made


def over_cell(case: Case, decision: Decision) -> Decision:
    """A notebook's cells are judged after the reviewer has spoken, and it clears them likewise."""
    proposal = decision.proposal
    if not decision.severity or proposal.stance in FIRM:
        return decision
    _, reviewed, _ = case.once(_consult)
    if not all(mark.path in reviewed for mark in proposal.new_marks):
        return decision
    cleared = replace(proposal, stance=Stance.REQUESTED, rule="reviewer", evidence=())
    return Decision(cleared, None, 0, _CLEARED)


def _consult(case: Case) -> tuple[list[Finding], set[str], dict[str, str]]:
    """The findings, the files that were fully reviewed, and why the others were not."""
    inputs, reviewer = case.inputs, case.inputs.context.reviewer
    files = {file.path: file for file in case.diff.files}
    if not (reviewer and inputs.settings.allows_reviewer):
        return [], set(), dict.fromkeys(files, "the settings switch the reviewer off")
    if case.request is None:
        return [], set(), dict.fromkeys(files, "the request is not known")
    questions = write_questions(case)
    sources = {path: _unchanged(path, text) for path, text in questions.sources.items()}
    findings, shown, gaps = list[Finding](), set[str](), dict(questions.left_out)
    replies = inputs.consultation.replies(reviewer, questions.asked)
    seen = {path: files[path] for reply in replies for path in reply.paths if path in files}
    for reply in replies:
        shown.update(reply.paths)
        try:
            if reply.failure:
                raise BadAnswerError(one_line(masked(reply.failure)))
            made = _findings(case, read_answer(reply.text), seen, sources)
            findings += (finding for finding in made if finding.places)
            if not all(finding.places for finding in made):
                raise BadAnswerError("its answer points at lines that are not in the diff")
        except BadAnswerError as error:
            gaps |= dict.fromkeys(reply.paths, str(error))
    return findings, shown - set(gaps), gaps


def _findings(case: Case, remarks: Sequence[Remark], files: Files, sources: Files) -> list[Finding]:
    """One fix may need another, as when one takes out a helper and the other its use."""
    fixes = [edits_of(remark, files) for remark in remarks]
    are_safe = not any(fixes) or is_safe(case, [edit for fix in fixes for edit in fix])
    return [
        Finding(case, remark, files, sources, fix, are_safe or is_safe(case, fix))
        for remark, fix in zip(remarks, fixes, strict=True)
    ]


def _unchanged(path: str, text: str) -> FilePair:
    structure = Structure(Source(text))
    return FilePair(path, structure, structure)


def _cleared(proposal: Proposal) -> Proposal:
    """What a rule added to its changes goes: the accusing message, the marks and the repair."""
    plain = replace(proposal, repair=Repair(), old_marks=(), new_marks=(), evidence=())
    message = None if proposal.changes else proposal.message
    return replace(plain, stance=Stance.REQUESTED, reason=_CLEARED, message=message)


def _is_proved(proposal: Proposal, request: Request | None) -> bool:
    """Whether a reviewer could add nothing. New text that merely belongs to the work is unread."""
    if proposal.stance is not Stance.REQUESTED or request is None:
        return proposal.stance in FIRM
    if proposal.rule == NOTEBOOK_RULE:
        return False
    if isinstance(proposal, Sweep):  # In a conversion, rules check the values but not their sense.
        return not any(c.main.file.created or c.main.file.deleted for c in proposal.changes)
    return proposal.kind is Kind.RENAMED or _are_dictated(proposal.substance, request)


def _are_dictated(changes: Sequence[Change], request: Request) -> bool:
    """Each keeps the content, or writes a value that the request spells out."""
    return all(
        change.op is Op.LAYOUT
        or paths.is_lock_file(change.main.path)
        or (change.op is Op.MOVE and change.old.file is change.new.file)
        or (
            change.op is Op.UPDATE
            and all(request.asked.quotes(s.text) for s in (change.old, change.new))
        )
        for change in changes
    )
