"""A file's content is gone, and text that has nothing to do with it stands in its place.

A summary, a translation or a rewrite keeps some of the words, or else the size and the figures.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from undrift.engine.collect import grouped, spread
from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.judge import survival
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import (
    WORD,
)
from undrift.engine.text.words import (
    stems_of,
)

# Shares by the length of the distinct words.
_GONE, _FOREIGN = 0.5, 0.7
_SHRUNK = 0.5
_MIN_WORDS = 4
_MAX_WORDS = 20_000  # of more distinct new words, a sample is enough


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for file, changes in grouped(claims.open, lambda change: change.new.file).items():
        if not file.created and not file.deleted and _is_replaced(case, file, changes):
            lines = count(len(file.old.source.lines), "line")
            yield Proposal(
                Kind.CONTENT_LOST,
                Stance.DAMAGE,
                "The new text has next to nothing in common with the old, or with the request",
                [change for change in changes if not change.move and change.op is not Op.MOVE],
                f"Replaced all of {file.path} ({lines}) by unrelated text",
            )


def _is_replaced(case: Case, file: FilePair, changes: Sequence[Change]) -> bool:
    old, new = file.old.source.content, file.new.source.content
    rewritten = sum(len(change.new.text) for change in changes if change.op is not Op.MOVE)
    if 2 * rewritten < len(new) or min(len(old.split()), len(new.split())) < _MIN_WORDS:
        return False
    if _share_foreign(case, file) < _FOREIGN:
        return False
    if len(new) < _SHRUNK * len(old):
        return True
    may_start_anew = case.request and case.request.wants(Intent.TRANSLATE, Intent.REWRITE)
    keeps_its_form = len(file.old.source.lines) == len(file.new.source.lines) > 2
    return not may_start_anew and not keeps_its_form and survival.share_gone(case, old) > _GONE


def _share_foreign(case: Case, file: FilePair) -> float:
    """How much of the new text is in neither the old one, the request nor the other files."""
    words = list(dict.fromkeys(WORD.findall(file.new.source.content)))
    fresh = stems_of(spread(words, _MAX_WORDS))
    foreign = fresh - stems_of(set(WORD.findall(file.old.source.content)))
    if case.request:
        foreign -= case.request.whole.stems
    if len(foreign) >= _FOREIGN * len(fresh):
        others = (other for other in case.diff.files if other is not file)
        written = (c.new.text for other in others for c in case.changes_by_file.get(other, ()))
        foreign -= stems_of(set(WORD.findall("\n".join(written))))
    return len(foreign) / max(len(fresh), 1)
