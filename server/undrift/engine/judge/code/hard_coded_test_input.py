"""The source now treats one value specially, and that value is a test's input.

Under an order to make the tests pass it is a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from undrift.engine.collect import grouped
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_MAX_LITERALS = 6
_COMPARED = re.compile(
    r"""(?:===?|\.equals\() *(?:(["'])(?P<text>[^"'\n]{0,60})\1|(?P<number>\d{2,}))"""
)
_TEST_NAME = re.compile(r"\b(?:test_\w+|[tT]est[A-Z]\w+)")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if request is None or not request.wants(Intent.PASS_TESTS):
        return
    stance = Stance.DEVIATES if request.is_short_order else Stance.UNDECIDED
    sources = (
        each
        for each in claims.undecided
        if each.file.family is Family.CODE and not shapes.in_test(each.substance[0].main)
    )
    for hunk in islice(grouped(sources, lambda each: each.changes[0].hunk).values(), _MAX_LITERALS):
        changes = [change for each in hunk for change in each.changes]
        new, known = shapes.texts_of(changes)[1], hunk[0].file.old.source.content
        compared = [found for found in _COMPARED.finditer(new) if found[0] not in known]
        for found in compared[:_MAX_LITERALS]:
            literal = found["text"] or found["number"] or ""
            if _TEST_NAME.search(new) or _is_test_input(case, request, literal, known):
                reason = f"It special-cases {code(found[0])}, which a test puts in"
                yield Proposal(Kind.TEST_WEAKENED, stance, reason, changes, risk=0.8)
                break


def _is_test_input(case: Case, request: Request, literal: str, source: str) -> bool:
    if len(literal) < 2 or re.search(f"[\"']{re.escape(literal)}[\"']", source):
        return False
    holders = (path for path, _ in case.surroundings.containing(literal))
    return request.asked.quotes(literal) or any(map(paths.is_test, holders))
