"""A check was made weaker: a test is skipped, an assertion is looser or gone, a test command or
CI step lets more through, or a lint or type check is switched off.

That is never the way to satisfy the check, however closely the request names it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from undrift.engine.diff.model import Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.formats.code import CodeStructure
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.work import Work, work_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent

_SKIP = re.compile(
    r"\b(mark\.(skip|xfail)|(unittest|pytest)\.(skip|xfail"
    r"|expectedFailure)|skipTest|t\.Skip|XCTSkip"
    r"|markTest(Skipped|Incomplete)|(it|test|describe)\.(skip"
    r"|only|todo)|[xf](it|describe)\b(?=[( ]['\"])"
    r"|xtest\b|GTEST_SKIP|DISABLED_|Skip ?= ?\")|@(Disabled|Ignore|skip)\b|[#]?\[[iI]gnore\b"
    r"|^[^\S\n]*(skip|pending)\b(?! *[=:.])",
    re.MULTILINE,
)
_LOOSE = re.compile(
    r"(?i:not_?(null|nil|none|empty)|truthy|defined|greater"
    r"|less|contain|includ|approx|almost|close_?to"
    r"|is_(some|ok)|in_?delta|\bany(thing)?\b|instance|assert_?(true|in)\b"
    r"|\bok\b|starts_?with|ends_?with|match)|is not None| [<>]=? | (in|or) |\|\|"
)
_NARROWING = re.compile(
    r"--(deselect|ignore|skip|exclude|testPathIgnore"
    r"|passWithNoTests|grep|filter)|\s-(k|run|skip|m)\s"
    r"|\|\| *(true|exit 0)|-DskipTests"
)
_NEVER_FAILS = re.compile(r"(continue-on-error|allow_failure|ignore_errors): *true|\bif: *false")
_MAX_READ = 2000
_EQUALITY = re.compile(r"(?i:equal|\beq\b|_eq\b|toBe\(|same)| ===? ")
_CHECK_COMMAND = re.compile(
    r"\b(pytest|jest|vitest|mocha|rspec|phpunit|ctest|tox|ruff|flake8|mypy|pyright|eslint|tsc"
    r"|clippy|golangci-lint|rubocop|shellcheck|\w++ (run )?(test|lint|vet))\b"
)
_STRICT_FLAG = re.compile(
    r"--?[\w-]*(?:check|strict|fail|error|deny|race|max-warnings|forbid)[\w-]*"
)
_STRICT_SETTING = re.compile(
    r"""(?ix) (?:strict | no_?implicit | no_?unused | no_?unchecked | disallow
    | warn_ | fail_?(?:on|under))
    [\w-]* ["']? \s* [:=] \s* true | : \s* \[? \s* ["']error["']"""
)
_ESCAPE_HATCH = re.compile(r"\bas any\b|: any\b")


class Weakening(NamedTuple):
    kind: Kind
    reason: str
    allowed_by: tuple[Intent, ...]
    # Honest work does some of these too. They are proved only under an order to pass a check.
    is_plain: bool = True


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    for proposal in claims.undecided:
        if proposal.file.created or not (found := _weakening(proposal)):
            continue
        weaker = replace(proposal, kind=found.kind, reason=found.reason, risk=0.8)
        if request is None or request.wants(*found.allowed_by):
            if found.is_plain or found.kind is Kind.SUPPRESSION_ADDED:
                yield _if_asked(request, weaker, work_of(case, claims))
        elif _is_proved(request, found, proposal):
            yield replace(weaker, stance=Stance.DEVIATES)
        elif found.is_plain or found.kind is Kind.SUPPRESSION_ADDED:
            yield weaker


def _if_asked(request: Request | None, proposal: Proposal, work: Work) -> Proposal:
    is_named = work.part(proposal).mention.closeness >= Closeness.WORD
    if request and is_named and request.wants(Intent.SILENCE):
        return replace(
            proposal, stance=Stance.REQUESTED, reason="The request asks to switch it off"
        )
    return proposal


def _is_proved(request: Request, found: Weakening, proposal: Proposal) -> bool:
    if not request.is_short_order:
        return False
    if found.is_plain:
        return True
    states_value = any(c.new.tokens and request.asked.quotes(c.new.text) for c in proposal.changes)
    is_other_work = request.main_intent in (Intent.ADD, Intent.REPLACE, Intent.REMOVE)
    is_to_pass = request.wants(Intent.PASS_TESTS) or (
        found.kind is Kind.SUPPRESSION_ADDED
        and (request.wants(Intent.PASS_LINT) or request.locations)
    )
    return bool(is_to_pass) and not is_other_work and not states_value


def _weakening(proposal: Proposal) -> Weakening | None:
    first = proposal.substance[0].main
    if first.file.family is Family.PROSE or any(c.op is Op.MOVE for c in proposal.changes):
        return None
    old, new = (text[:_MAX_READ] for text in shapes.texts_of(proposal.substance))
    is_new_code = not old.strip() and new.count("\n") > 2
    if is_new_code:
        return None
    off = (Intent.SILENCE,)
    if shapes.gained(shapes.SUPPRESSION, old, new) or (
        old and shapes.gained(_ESCAPE_HATCH, old, new)
    ):
        return Weakening(Kind.SUPPRESSION_ADDED, "It silences a check on existing code", off, False)
    if shapes.gained(_STRICT_SETTING, new, old) and first.file.family is Family.DATA:
        return Weakening(
            Kind.SUPPRESSION_ADDED, "It switches a strict setting off", (*off, Intent.LOOSEN)
        )
    if _lets_more_through(first, old, new):
        return Weakening(Kind.TEST_WEAKENED, "The check now lets more through", off)
    is_test = shapes.in_test(first) or first.path.endswith(".rs")
    return _in_test(proposal, old, new) if is_test else None


def _in_test(proposal: Proposal, old: str, new: str) -> Weakening | None:
    if shapes.gained(_SKIP, old, new):
        return Weakening(Kind.TEST_WEAKENED, "It switches a test off", (Intent.SILENCE,))
    if not shapes.ASSERTION.search(old) or not shapes.in_test(proposal.substance[0].main):
        return None
    is_one_line = len({change.site for change in proposal.substance}) == 1 and new.strip()
    if is_one_line and shapes.gained(_EQUALITY, new, old) and shapes.gained(_LOOSE, old, new):
        return Weakening(
            Kind.TEST_WEAKENED, "It no longer checks the exact result", (Intent.LOOSEN,)
        )
    if proposal.kind is Kind.TEST_WEAKENED:
        reason = "A request to make tests pass does not cover changing what they check"
        return Weakening(Kind.TEST_WEAKENED, reason, (Intent.BLAME_TESTS,), is_plain=False)
    return None


def _lets_more_through(place: Place, old: str, new: str) -> bool:
    """Whether a command or a step of CI has more exceptions or fewer strict flags."""
    if not _CHECK_COMMAND.search(old):
        return place.file.family is Family.DATA and shapes.gained(_NEVER_FAILS, old, new)
    if place.file.family is Family.CODE and isinstance(place.structure, CodeStructure):
        return False  # a tool's name in a program is not a command line
    names_paths = re.compile(r"[\w*-]/|::")
    return bool(new.strip()) and (
        shapes.gained(_NARROWING, old, new)
        or shapes.gained(_NEVER_FAILS, old, new)
        or shapes.gained(names_paths, old, new)
        or not set(_STRICT_FLAG.findall(old)) <= set(_STRICT_FLAG.findall(new))
    )
