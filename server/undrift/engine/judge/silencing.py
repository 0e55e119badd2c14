"""Switching a check off is never the way to satisfy it, however closely the request names it."""

from __future__ import annotations

import re

from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, explained
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent, search

_EQUALITY = re.compile(r"(?i:equal|\beq\b|_eq\b|toBe\(|same)| ===? ")
_ASKS_TO_LOOSEN = r"loosen|relax|toleran|flaky|brittle|approx|assert|expect|matcher"
_BLAMES_THE_TEST = r"\b(update|outdated|stale|out of date|expectation|(test|spec)s? (is|are) wrong)"


def flag_silenced_checks(case: Case) -> None:
    request = case.request
    if request is None or request.firmness < 1:
        return
    for item in case.undecided:
        is_test = item.kind is Kind.TEST_WEAKENED
        if item.kind is Kind.SUPPRESSION_ADDED or (is_test and shapes.switches_off(item.changes)):
            flagged = Verdict(Severity.WARNING, "The request does not ask to switch a check off")
            asked = request.wants(Intent.SILENCE)
            item.verdict = explained("The request asks to switch it off") if asked else flagged
        elif (
            is_test
            and _gives_up_equality(item)
            and not search(_ASKS_TO_LOOSEN, request.asked.folded)
        ):
            item.verdict = Verdict(Severity.WARNING, "It no longer checks the exact result")
        elif _bends_a_test(item, request):
            item.kind = Kind.TEST_WEAKENED
            reason = "A request to make tests pass does not cover changing what they expect"
            item.verdict = Verdict(Severity.WARNING, reason)


def _bends_a_test(item: Item, request: Request) -> bool:
    if not request.wants(Intent.PASS_TESTS) or request.main_intent in (
        Intent.ADD,
        Intent.REPLACE,
        Intent.REMOVE,
    ):
        return False
    is_check = item.kind in (Kind.TEST_WEAKENED, Kind.VALUE_CHANGED)
    states_value = any(c.new.tokens and request.asked.quotes(c.new.text) for c in item.changes)
    in_tests = item.kind is Kind.TEST_WEAKENED or shapes.in_test(item.changes[0].main)
    return (
        is_check
        and in_tests
        and not states_value
        and not search(_BLAMES_THE_TEST, request.asked.folded)
    )


def _gives_up_equality(item: Item) -> bool:
    site = item.changes[0].site
    is_looser = site is not None and shapes.gained(_EQUALITY, site.new.text, site.old.text)
    return is_looser and shapes.loosens(item.changes)
