"""A secret that the assistant was only shown masked was written back with its mask."""

from __future__ import annotations

import re
from collections.abc import Iterator

from undrift.engine.collect import grouped
from undrift.engine.formats import paths
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.secrets import masked

_MASK = re.compile(r"\.\.\.|…|\*{3}|•{3}|x{6}|redacted", re.IGNORECASE)


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    is_wanted = case.request and case.request.wants(Intent.HIDE_SECRETS)
    for site, changes in grouped(claims.open, lambda change: change.site).items():
        if not site or is_wanted or not shapes.gained(_MASK, site.old.text, site.new.text):
            continue
        shown = masked(site.old.text)
        is_secret = paths.is_secret(site.old.path) or any(
            change.old.text.strip() not in shown for change in changes
        )
        if is_secret and any(change.old.tokens for change in changes):
            reason = "A mask was written over the real value"
            yield Proposal(Kind.PLACEHOLDER, Stance.DAMAGE, reason, changes)
