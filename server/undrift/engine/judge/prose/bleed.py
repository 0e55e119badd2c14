"""Text that the request does not speak of was written, and the same text stands in another file.

An assistant that has read several documents can mix them up.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.messages import describe
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import WORD

# Each search may read the whole workspace. A turn with more pieces is a rewrite.
_MAX_PIECES = 24
# Shorter text than this stands in two files by chance.
_MIN_VALUE, _MIN_ADDITION = 7, 16
# What more files have is boilerplate, and comes from none of them.
_MAX_SOURCES = 2
_COMMONPLACE = re.compile(r"[a-z]+|[\d\W]+")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    request = case.request
    if not request or not request.is_self_contained:
        return
    written = (c for c in case.diff.changes if c.op in (Op.INSERT, Op.UPDATE) and c.new.tokens)
    pieces = list(grouped(written, lambda change: change.site or change).values())
    if len(pieces) > _MAX_PIECES:
        return
    sources = [None if piece[0].new.file.created else _source_of(case, piece) for piece in pieces]
    own_work = [piece for piece, source in zip(pieces, sources, strict=True) if not source]
    for piece, source in zip(pieces, sources, strict=True):
        holder = claims.holder(piece[0])
        if not source or (holder.is_alarm and holder.stance is not Stance.DEVIATES):
            continue
        if holder.is_alarm:
            message = holder.message or describe(holder.substance)
            yield _from(source, replace(holder, message=message.removesuffix(f", from {source}")))
        elif _is_unasked(request, piece, source, pieces, own_work):
            changes = (
                piece[0].site.changes if piece[0].site else [*piece, *_replaced(claims, piece[0])]
            )
            verdict = Proposal(Kind.BLEED, Stance.DEVIATES, "", changes, describe(changes))
            yield _from(source, replace(verdict, repair=_line_end(case, piece[0])))


def _from(source: str, proposal: Proposal) -> Proposal:
    is_secret = paths.is_secret(source)
    message = "Wrote a hidden value" if is_secret else proposal.message
    return replace(
        proposal,
        kind=Kind.BLEED,
        reason=f"The request does not ask for it, and the same text stands in {source}",
        message=f"{message}, from {source}",
        evidence=[f"{proposal.file.path} did not have this text before, and {source} does"],
        hides_values=is_secret,
    )


def _is_unasked(
    request: Request,
    piece: Sequence[Change],
    source: str,
    pieces: Sequence[Sequence[Change]],
    own_work: Sequence[Sequence[Change]],
) -> bool:
    asked, first = request.asked, piece[0]
    file_words = Phrase(f"{first.new.path} {source}").stems
    labels = [unit.name for unit in first.new.units[-1:] if unit.kind != "section"]
    own = Phrase(" ".join([_new_text(piece).text, *(c.old.text for c in piece), *labels]))
    shared = len(own.stems & asked.stems - file_words)
    if shared > (len(own.stems) > 5) or any(n > 9 for n in own.numbers & asked.numbers):
        return False
    source_words = Phrase(paths.stem(source)).stems - Phrase(first.new.path).stems
    if request.wants(Intent.BORROW) or not source_words.isdisjoint(asked.stems):
        # Only a value that was overwritten away from the copy is suspect.
        copies = [other[0] for other in pieces if not other[0].old.tokens]
        return bool(first.old.tokens and copies) and all(c.hunk != first.hunk for c in copies)
    return any(not asked.stems.isdisjoint(Phrase(_line(other[0])).stems) for other in own_work)


def _source_of(case: Case, piece: Sequence[Change]) -> str | None:
    file = piece[0].new.file
    for text in _samples(piece):
        words = WORD.findall(text)
        # Wrapping, quotes and delimiters may differ.
        same = re.compile(r"(?<!\w)" + r"\W+".join(map(re.escape, words)) + r"(?!\w)")
        if same.search(file.old.source.content):
            continue
        # Text that left a touched file was moved here.
        touched = (
            f for f in case.diff.files if f is not file and same.search(f.new.source.content)
        )
        others = [(other.path, other.old.source.content) for other in touched]
        others += case.surroundings.containing(max(words, key=len))
        holders = [path for path, content in others if same.search(content)]
        if 0 < len(holders) <= _MAX_SOURCES:
            return holders[0]
    return None


def _samples(piece: Sequence[Change]) -> Iterator[str]:
    """What would give it away: its start, or two telling cells of a row with other columns."""
    new, is_whole = _new_text(piece), piece[0].site is None
    cells = (cell for _, cell in (new.structure.cells(new.core) if is_whole else ()))
    telling = (
        c for c in cells if c.size >= _MIN_VALUE and not _COMMONPLACE.fullmatch(new.source[c])
    )
    texts = [
        new.text.strip(),
        *(new.source[Range(a.start, b.end)] for a, b in islice(pairwise(telling), 2)),
    ]
    shortest = _MIN_ADDITION if is_whole else _MIN_VALUE
    return (
        " ".join(text.split()[:40])
        for text in texts
        if len(text) >= shortest and WORD.search(text) and not _COMMONPLACE.fullmatch(text)
    )


def _new_text(piece: Sequence[Change]) -> Place:
    """From its first change to its last, in whole words."""
    (start, _), (_, end), content = (
        piece[0].new.core,
        piece[-1].new.core,
        piece[0].new.source.content,
    )
    head = re.search(r"[\w@./#-]*\Z", content[max(start - 60, 0) : start])
    tail = re.compile(r"(?:[@./-]*\w)*").match(content, end, end + 60)
    return piece[0].new.at(Range(start - len(head[0] if head else ""), tail.end() if tail else end))


def _line(change: Change) -> str:
    names = (unit.name for unit in change.new.units[-1:])
    return " ".join([(change.site or change).new.text[:1000], *names])


def _replaced(claims: Claims, addition: Change) -> list[Change]:
    holder = claims.holder(addition)
    return [c for c in holder.changes if c.counterpart is addition or addition.counterpart is c]


def _line_end(case: Case, addition: Change) -> Repair:
    """A sentence that ends a paragraph hands that end to the requested one before it."""
    new, start = addition.new, addition.new.range.start
    end = new.text[len(new.text.rstrip()) :]
    if addition.site or "\n" not in end or not new.source.content.endswith(" ", 0, start):
        return Repair()
    ahead = [c for c in case.changes_by_file[new.file] if c.new.range.end == start and c.new.text]
    return Repair([write_over(new.at(Range(start - 1, start)), end, addition)] * bool(ahead), ahead)
