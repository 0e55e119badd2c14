"""Switching a check off is never the way to satisfy it, however closely the request names it."""

from __future__ import annotations

from undrift.engine.judge import shapes
from undrift.engine.judge.items import Case, Item, Verdict, explained
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.request import Request
from undrift.engine.judge.vocabulary import Intent
from undrift.engine.report import Severity


def flag_silenced_checks(case: Case) -> None:
    request = case.request
    if request is None or request.firmness < 1:
        return
    mends_source = any(not shapes.in_test(item.changes[0].main) for item in case.undecided)
    for item in case.undecided:
        is_test = item.kind is Kind.TEST_WEAKENED
        if item.kind is Kind.SUPPRESSION_ADDED or (is_test and shapes.switches_off(item.changes)):
            flagged = Verdict(Severity.WARNING, "The request does not ask to switch a check off")
            asked = request.wants(Intent.SILENCE)
            item.verdict = explained("The request asks to switch it off") if asked else flagged
        elif mends_source and _bends_a_test(item, request):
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
    return is_check and shapes.in_test(item.changes[0].main)
