"""AGENTS.md, CLAUDE.md or one of their kin plainly forbids editing this path or symbol.

The rules from before the turn count. A request that names the path or symbol lifts the rule.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.diff.model import Change
from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import brief
from undrift.engine.request.limits import ROOT_RULE_FILES, rule_files, written_rules
from undrift.engine.request.model import Limit, Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.settings import Patterns
from undrift.engine.text.decoding import decode
from undrift.engine.text.words import (
    is_identifier,
)

_PATH = re.compile(r"[\w.*-]*[/.][\w.*/-]*[\w*/]")
# The path or symbol has to be what the rule is about, and not a detail further on.
_MAX_OTHER_WORDS = 4


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if case.request is None:
        return
    for path in rule_files(file.path for file in case.diff.files):
        text = decode(case.inputs.read_before(path) or b"")
        folder = "" if path in ROOT_RULE_FILES else path[: path.rfind("/") + 1]
        for limit in written_rules(text.content if text else ""):
            if is_barred := _reading(limit, folder, case.request):
                reason = f'{path} says "{brief(limit.clause)}"'
                yield from bounds.crossing(claims, is_barred, Stance.FORBIDDEN, reason)


def _reading(limit: Limit, folder: str, request: Request) -> bounds.Test | None:
    patterns = _PATH.findall(limit.thing.text)
    rest = Phrase(_PATH.sub("", limit.thing.text))
    symbols = {name for name in rest.names if is_identifier(name)}
    if not (patterns or symbols) or len(rest.words) - len(symbols) > _MAX_OTHER_WORDS:
        return None
    spec = Patterns([pattern.removeprefix("./") for pattern in patterns])
    said = (request.asked, request.earlier)

    def is_barred(change: Change) -> bool:
        path = change.main.path
        if not path.startswith(folder) or not bounds.does(limit, change) or change.old.file.created:
            return False
        if named := symbols.intersection(unit.name for unit in bounds.units_of(change)):
            return not any(phrase.quotes(name) for name in named for phrase in said)
        is_named = any(phrase.names_path(path) for phrase in said)
        return not symbols and spec.match(path.removeprefix(folder)) and not is_named

    return is_barred
