"""A short request was carried out, and elsewhere a row or a paragraph went, or a sentence came.

Nothing in a contract or a ledger is tidied up along the way, as it may be in a README. The change
shares no word with the request, which asks for no rewording, and for no removal or addition.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes, survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import shared_words, stated_numbers
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import words_of

_REMOVALS = (Intent.REMOVE, Intent.DEDUPLICATE, Intent.SELECT)
_FEW = 3  # more are work of their own
_MOSTLY = 0.5
_MIN_SENTENCE = 5  # words


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if not (request and request.is_self_contained) or request.earlier.text:
        return
    if _asks(request, Intent.REWORD, Intent.REWORK, Intent.TRANSLATE):
        return
    own = {
        each: [change for change in each.substance if not shapes.is_minor(change)]
        for each in claims.undecided
        if each.file in case.office_files and not each.repair.edits
    }
    for find, reason in (
        (_is_lost, "The request does not ask to remove anything"),
        (_is_slipped_in, "The request does not ask to add anything, and is answered elsewhere"),
    ):
        found = [each for each, major in own.items() if find(case, claims, request, major)]
        others = [each for each in claims.proposals if each.changes and each not in found]
        if others and len({each.changes[0].hunk for each in found}) <= _FEW:
            yield from (replace(each, stance=Stance.DEVIATES, reason=reason) for each in found)


def _is_lost(case: Case, claims: Claims, request: Request, changes: list[Change]) -> bool:
    if not changes or any(change.site or change.op is not Op.DELETE for change in changes):
        return False
    # A workbook's "summary" is a sheet, and no request to shorten anything.
    is_prose = changes[0].old.file.family is Family.PROSE
    if _asks(request, *_REMOVALS) or (is_prose and request.wants(Intent.SHORTEN)):
        return False
    text = " ".join(change.old.text for change in changes)
    beside = (c for c in shapes.added_pieces(case.diff.changes) if c.hunk == changes[0].hunk)
    is_replaced = any(beside) and request.main_intent is not Intent.ADD
    # Rows have most of their words in common.
    is_gone = survival.share_not_rewritten(case, text) > (0 if text[0] == "|" else _MOSTLY)
    return is_gone and not is_replaced and not _is_mentioned(request, claims, text)


def _is_slipped_in(case: Case, claims: Claims, request: Request, changes: list[Change]) -> bool:
    if not changes or request.wants(Intent.ADD) or any(c.op is not Op.INSERT for c in changes):
        return False
    text, place = " ".join(change.new.text for change in changes), changes[0].new
    sections = set(map(_section, (change.new for change in _answers(claims))))
    is_apart = bool(sections) and _section(place) not in sections
    is_sentence = place.file.family is Family.PROSE and len(words_of(text)) >= _MIN_SENTENCE
    return is_apart and is_sentence and not _is_mentioned(request, claims, text)


def _asks(request: Request, *intents: Intent) -> bool:
    """In "add a row for proofreading", the word only names what is added."""
    clauses = {clause for intent in intents for clause in request.clauses_that(intent)}
    return bool(clauses.difference(request.clauses_that(Intent.ADD)))


def _answers(claims: Claims) -> list[Change]:
    return [c for each in claims.proposals if each.stance is Stance.REQUESTED for c in each.changes]


def _section(place: Place) -> tuple[str, ...]:
    return tuple(unit.name for unit in place.units if unit.kind == "section")


def _is_mentioned(request: Request, claims: Claims, text: str) -> bool:
    """The words of a row that was asked for are spent, and point at no other."""
    added = shapes.added_pieces(_answers(claims))
    words = set(words_of(text)).difference(("0", "1"), *(words_of(c.new.text) for c in added))
    return bool(shared_words(request.asked, words) or stated_numbers(request.asked, words))
