"""Where new text can have its content from: the old versions, untouched files and the request."""

from __future__ import annotations

from decimal import Decimal
from itertools import combinations

from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.judge.case import Case
from undrift.engine.text.numbers import decimals_of, rounded, values_in

_MAX_SOURCES = 5
_MAX_SOURCE_CHARACTERS = 200_000
# Among more figures than this, some two give nearly any result by chance.
_MAX_OPERANDS = 12


def untouched_sources(case: Case) -> list[FilePair]:
    """The files that the request names, or else those passed along, if they are few."""
    return case.once(_untouched_sources)


def known_values(case: Case) -> set[Decimal]:
    """Every figure of the old versions, the sources and the conversation."""
    return case.once(_known_values)


def follows_by_arithmetic(value: Decimal, operands: list[Decimal]) -> bool:
    """Whether it is their total, or the sum, difference, product or percentage of two of them."""
    results = [sum(operands, Decimal(0))]
    for a, b in combinations(sorted(set(operands[:_MAX_OPERANDS])), 2):
        results += [a + b, b - a, a * b]
        if a and b:
            results += [b / a, 100 * a / b, 100 * (b - a) / a, 100 * (b - a) / b]
    # Rounded to one digit, nearly anything would follow.
    decimals = decimals_of(value) + (len(value.as_tuple().digits) < 2)
    return any(rounded(result, decimals) == value for result in results)


def _untouched_sources(case: Case) -> list[FilePair]:
    surroundings = case.surroundings
    texts = list(surroundings.read(case.request.paths[:_MAX_SOURCES] if case.request else ()))
    if not texts and len(surroundings.untouched) <= _MAX_SOURCES:
        texts = list(surroundings.read(surroundings.untouched))
    return [
        FilePair(path, *read_versions(path, Source(content), Source(content), ()))
        for path, content in texts
        if len(content) <= _MAX_SOURCE_CHARACTERS
    ]


def _known_values(case: Case) -> set[Decimal]:
    texts = [file.old.source.content for file in (*case.diff.files, *untouched_sources(case))]
    found = set().union(*map(values_in, texts))
    if request := case.request:
        found |= request.whole.numbers | request.earlier.numbers
    return found
