"""The numbers, times and dates in a document, and the kind of place where each stands."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?i:(?:{'|'.join(MONTHS)})[a-z]*\.?)"
_DATE = (
    r"(?:19|20)\d\d[01]\d[0-3]\d(?!\d)|\d{4}[-/.]\d\d?[-/.]\d\d?"
    r"|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)(?![.\d])"
    rf"|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[apAP][mM]\b)?"
_PLAIN = r"\d+(?:\.\d+)?"


def _spelling(number: str) -> re.Pattern[str]:
    value = rf"(?P<date>{_DATE})|(?P<time>{_TIME})|(?P<number>(?:(?<![\w)])-)?(?:{number}))"
    return re.compile(rf"(?<![\d.])(?:{value})(?!\.?\d)")


# A comma may part two numbers, group thousands or mark decimals. Whichever fits a pattern counts.
SPELLINGS = (
    _spelling(_PLAIN),
    _spelling(rf"\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|{_PLAIN}"),
    _spelling(r"\d{1,3}(?:\.\d{3})+,\d+|\d+(?:,\d+)?"),
)
DECIMAL_COMMA = SPELLINGS[2]

_LABEL = re.compile(r"([^\W\d]+|[$€£¥])([\W\d]*)$")
_UNIT = re.compile(r" ?([^\W\d]+|[%°$€£])")


@dataclass(frozen=True)
class Value:
    place: Place
    sort: str  # "number", "time" or "date"

    @cached_property
    def slots(self) -> tuple[Hashable, Hashable, Hashable]:
        """Three ways to say which values are its like: by label, by unit, and by precision."""
        content, (start, end) = self.place.source.content, self.place.range
        decimals = re.search(r"[.,](\d+)$", self.place.text)
        precision = min(len(decimals[1]), 2) if decimals and self.sort == "number" else 0
        unit = _UNIT.match(content, end)
        return self._label(content, start), unit[1] if unit else None, (self.sort, precision)

    def _label(self, content: str, start: int) -> Hashable:
        if column := column_of(self.place):
            return column
        line_start = self.place.source.starts[self.place.lines.start]
        before = content[max(line_start, start - 80) : start]
        label = _LABEL.search(before)
        return label[1] if label else "", len(
            re.findall(r"\d[\d.:]*", label[2] if label else before)
        )


def values_in(place: Place, spelling: re.Pattern[str]) -> Iterator[Value]:
    for found in spelling.finditer(place.source.content, *place.range):
        yield Value(place.at(Range(*found.span())), found.lastgroup or "number")


def column_of(place: Place) -> str | None:
    cells = place.structure.cells(place.range)
    return next((name for name, cell in cells if cell.start <= place.range.start <= cell.end), None)
