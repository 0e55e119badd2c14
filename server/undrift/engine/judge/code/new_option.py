"""New code reads an environment variable, or takes a flag, that the request does not mention."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from undrift.engine.diff.model import Op
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import location_of
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request

_MAX_SHOWN = 5
_OPTIONS = {
    "environment variable": re.compile(
        r"""(?:environ(?:\.get)?|[gG]etenv|LookupEnv|env::var|\bENV|GetEnvironmentVariable|\.env)"""
        r"""[.(\[]["']?(?P<name>[A-Z][A-Z\d_]{2,})"""
    ),
    "flag": re.compile(
        r"""(?:add_argument|\.option|\.(?:Bool|String|Int|Duration|Uint|Float)\w*Var\w?|[fF]lags?\(?\)?\.\w+)"""
        r"""\((?:&[\w.]+, )?(?:["']-\w["'], )?["'](?:-\w, )?-{0,2}(?P<name>[a-z][\w-]+)"""
    ),
}


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if case.request:
        yield from islice(_unmentioned(case, claims, case.request), _MAX_SHOWN)


def _unmentioned(case: Case, claims: Claims, request: Request) -> Iterator[Proposal]:
    for change in case.diff.changes:
        new = change.new
        if change.op not in (Op.INSERT, Op.UPDATE) or new.file.family is not Family.CODE:
            continue
        for noun, pattern in _OPTIONS.items():
            for found in pattern.finditer(new.source.content, *new.range):
                name = found["name"]
                is_known = name in change.old.source.content or request.whole.quotes(name)
                if is_known or claims.is_flagged(change) or shapes.in_test(new):
                    continue
                line = new.at(new.source.whole_lines(Range(*found.span())))
                yield Proposal(
                    Kind.ADDED,
                    Stance.UNDECIDED,
                    "The request does not mention it",
                    message=f"Added the {noun} {code(name)} in {location_of(line)}",
                    risk=0.7,
                    new_marks=[line],
                )
