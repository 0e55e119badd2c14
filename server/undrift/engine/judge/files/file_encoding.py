"""A file's encoding, byte order mark or line ends were converted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from undrift.engine.judge import bounds
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import spell_out
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Facet
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.decoding import Codec


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    is_asked = case.request is not None and case.request.wants(Intent.ENCODING)
    doubt = Stance.DEVIATES, "The request does not ask for a conversion"
    for path, texts in case.inputs.texts.items():
        old, new = (text.codec for text in texts)
        if old == new:
            continue
        stance, reason = bounds.for_file(case, path, doubt, is_asked=is_asked)
        if (old.encoding, old.bom) != (new.encoding, new.bom):
            message = f"Converted {path} from {_encoding(old)} to {_encoding(new)}"
            proposal = _garbling(claims, path) or Proposal(
                Kind.ENCODING, stance, reason, (), message
            )
            yield replace(proposal, facets=(*proposal.facets, (path, Facet.ENCODING)))
        if old.newline != new.newline:
            ends = f"{spell_out(old.newline)} to {spell_out(new.newline)}"
            message = f"Converted the line ends of {path} from {ends}"
            yield Proposal(
                Kind.LINE_ENDS, stance, reason, (), message, facets=[(path, Facet.NEWLINE)]
            )


def _garbling(claims: Claims, path: str) -> Proposal | None:
    """Characters that the conversion garbled can only return in their old encoding."""
    garbled = (each for each in claims.proposals if each.kind is Kind.ENCODING and each.changes)
    return next((each for each in garbled if each.file.path == path), None)


def _encoding(codec: Codec) -> str:
    return codec.encoding.upper() + " with a byte order mark" * codec.bom
