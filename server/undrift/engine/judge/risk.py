"""Rates what a change can do if it is unwanted, from 0 to 1. The rating only ranks."""

from __future__ import annotations

from undrift.engine.diff.model import Op
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import Closeness
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.work import Part, work_of
from undrift.engine.report.kinds import Kind

_USUAL = 0.5
_BY_KIND = {
    Kind.FILE_DELETED: 0.8,
    Kind.RECORD_LOST: 0.7,
    Kind.VALUE_CHANGED: 0.65,
    Kind.LOGIC_CHANGED: 0.65,
    Kind.TEXT_LOST: 0.6,
    Kind.DEPENDENCY_CHANGED: 0.55,
    Kind.CODE_CHANGED: 0.35,
    Kind.TEXT_CHANGED: 0.35,
    Kind.FILE_ADDED: 0.35,
    Kind.ADDED: 0.3,
    Kind.COMMENT_LOST: 0.3,
    Kind.RENAMED: 0.25,
    Kind.MOVED: 0.15,
    Kind.COMMENT_CHANGED: 0.1,
    Kind.FORMATTING: 0.02,
    Kind.QUOTE_STYLE: 0.02,
}
_LOST_GUARD = 0.8
# The closer the request points at a change, the likelier it is the work itself.
_BY_CLOSENESS = {Closeness.EXACT: 0.6, Closeness.PLACE: 0.9, Closeness.WORD: 0.85}
# For a change that is made in many places, and for one that cannot alter what the program does.
_REPEATED, _HARMLESS = 0.4, 0.5


def rate(case: Case, claims: Claims, proposal: Proposal) -> float:
    if not proposal.changes:
        return _BY_KIND.get(proposal.kind, _USUAL) if proposal.risk is None else proposal.risk
    work = work_of(case, claims)
    part = work.part(proposal)
    risk = _by_shape(case, proposal) if proposal.risk is None else proposal.risk
    risk *= _BY_CLOSENESS.get(part.mention.closeness, 1)
    if work.is_swept(part):
        return risk * _REPEATED
    return risk + (1 - risk) * _distance(part) * min(2 * risk, 1)


def _by_shape(case: Case, proposal: Proposal) -> float:
    first, risk = proposal.substance[0], _BY_KIND.get(proposal.kind, _USUAL)
    if proposal.kind is Kind.CODE_LOST and shapes.GUARD.match(proposal.substance[-1].old.text):
        risk = _LOST_GUARD
    elif first.site and first.op is Op.INSERT and not shapes.JOINS.isdisjoint(first.new.tokens):
        risk = _BY_KIND[Kind.LOGIC_CHANGED]
    is_aside = first.main.file.family is Family.PROSE and not case.is_about_documents
    is_aside = is_aside or (shapes.in_test(first.main) and proposal.kind is not Kind.TEST_WEAKENED)
    if first.op is not Op.MOVE and shapes.is_import(first.main):
        return risk * _HARMLESS**2
    return risk * _HARMLESS if is_aside else risk


def _distance(part: Part) -> float:
    if not part.is_connected:
        return 0.6 if len(part.group) <= 2 else 0.3
    return 0 if part.is_pointed_at else 0.1
