"""Requested work that does one thing to many records: a sort, a rescale, a replacement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.tables.records import whole
from undrift.engine.judge.tables.repairs import Rewrite
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.text.words import fold, stems_of, words_of


@dataclass(frozen=True, eq=False)
class Sweep(Proposal):
    answers: Sequence[Phrase] = ()  # the clauses of the request that it carries out
    # What it would have made of some old text, had that not been lost.
    rewrite: Callable[[Place], Iterable[Rewrite]] | None = None
    is_rescale: bool = False


def sweeps_in(claims: Claims) -> list[Sweep]:
    return [each for each in claims.proposals if isinstance(each, Sweep) and not each.is_alarm]


def open_in_documents(claims: Claims) -> list[Change]:
    return [change for change in claims.open if change.main.file.family is not Family.CODE]


def mentions(phrase: Phrase, name: str) -> bool:
    return not phrase.stems.isdisjoint(stems_of(words_of(name))) or (
        len(name) > 1 and phrase.quotes(name)
    )


def is_only_answer(case: Case, request: Request, changes: Sequence[Change]) -> bool:
    """Whether these are most of a turn on documents, and the request points at nothing else."""
    if not case.is_about_documents or not request.is_self_contained:
        return False
    own, files = set(changes), {place.file for c in changes for place in (c.old, c.new)}
    others = [c for c in case.diff.changes if c not in own and c.op not in (Op.LAYOUT, Op.MOVE)]
    named = {file for file in case.diff.files if request.asked.names_path(file.path)}
    written = (words_of(fold(c.new.text)) for c in others[:200] if c.op is Op.UPDATE)
    is_answered = any(
        len("".join(words)) > 2 and request.asked.words.issuperset(words) for words in written
    )
    is_most = sum(c.weight for c in changes) >= sum(c.weight for c in others) / 2
    return is_most and not is_answered and not (named and named.isdisjoint(files))


def untouched(case: Case, file: FilePair) -> Iterator[Place]:
    """The new version's text that the turn did not write, without what was folded away."""
    changes = (c for c in case.diff.changes if c.new.file is file and c.op is not Op.MOVE)
    taken = [change.new.range for change in changes]
    if folds := case.diff.folds:
        records = folds[0].followers.new
        own = records.of_file.get(file, ())
        folded = [row for fold in folds for row in fold.followers.news if row in own]
        taken += (place.range for place in records.places(folded))
    home, start = whole(file, file.new), 0
    for where in (*sorted(taken), Range(home.range.end, home.range.end)):
        if where.start > start:
            yield home.at(Range(start, where.start))
        start = max(start, where.end)


def weight_at(case: Case, place: Place) -> int:
    """How many records a place in the new version stands for."""
    return case.once(_leading_lines).get((place.file, place.lines.start), 1)


def _leading_lines(case: Case) -> dict[tuple[FilePair, int], int]:
    return {
        (fold.leaders.new.homes[row], line): fold.weight(position)
        for fold in case.diff.folds
        for position, row in enumerate(fold.leaders.news)
        for line in fold.leaders.new.lines(row, row)
    }
