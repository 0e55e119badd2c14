"""Finds what a rewording must keep: numbers, dates, names, links, references and code."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.text import dates, numbers
from undrift.engine.text.tokens import WORD
from undrift.engine.text.words import fold

# A quantity in another unit is the same if it differs by no more than rounding would.
_CONVERSION_SLACK = Decimal("0.08")


class Sort(Enum):
    LINK = "link"
    REFERENCE = "reference"
    CODE = "code"
    PLACEHOLDER = "placeholder"
    NUMBER = "figure"
    TIME = "time"
    MONTH = "month"
    WEEKDAY = "day"
    NAME = "name"


LITERALS = {
    Sort.LINK: r"(?:https?://|www\.)[^\s<>\"`)\]}]*[\w/]|(?<![\w.+-])[\w.+-]+@\w[\w.-]*\w"
    r"|(?<=\]\()[^)\s]+|(?<=href=\")[^\"]+",
    Sort.REFERENCE: r"~?\\(?:\w*cite\w*|\w*ref|label)\*?(?:\[[^\]]*\])*\{[^}]*\}|:\w+:`[^`]+`"
    r"|\[(?:\^\w+|@[^\[\]]+|\d+(?:[,–-] ?\d+)*)\](?!\()_?",
    Sort.CODE: r"``[^`]+``|`[^`<]+`(?!_)|\$(?![\d\s{])[^$]{1,200}(?<!\s)\$|(?<![\w-])--[a-z][\w-]+",
    Sort.PLACEHOLDER: r"%(?:\(\w+\)|\d\$)[-.\d]*[a-z@]|(?<!\d)%[.\d]*[sdif@](?!\w)|\{\{[^{}]+\}\}"
    r"|(?<![\w}\]*])[$%]?\{\w*(?:[:!][^{}\s]*)?\}",
}
_LITERAL = re.compile("|".join(f"(?P<{sort.name}>{text})" for sort, text in LITERALS.items()))
# Digits that state nothing: those of list items, tags, entities, tickets and names such as `v2`.
_NO_FIGURE = re.compile(
    r"\A[\s#>*]{0,80}(?:\d+[.)]|\d+(?:\.\d+)+\.?)\s(?=\W*[A-Z])|</?\w[^<>]*>|\\[A-Za-z]+|&#?\w+;"
    r"|#\d+|\b[A-Za-z]+\d[\w.]*",
    re.ASCII,
)
_CLOCK = re.compile(rf"{dates.TIME.pattern}|(?<![\d.:])\d\d?(?:\.\d\d)? ?[apAP]\.?[mM]\b")
_UNIT = re.compile(r"[\s~-]?(°\s?[CF]\b|km/h|[%€$£℃]|[^\W\d_]+)")
_MONTHS = {name[:size]: n for n, name in enumerate(dates.MONTHS, 1) for size in (3, 4, None)}
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_WITHIN_SENTENCE = re.compile(r"(?:[^\W\d_]|[,;&]|\b[A-Z][a-z]{1,3}\.)[\s*_\[{(]*\Z")


@dataclass(frozen=True, eq=False)
class Fact:
    sort: Sort
    place: Place
    keys: frozenset[Hashable]  # all that it can mean
    is_firm: bool = True  # false for what comes and goes with the wording, such as "one"
    unit: tuple[str, Decimal] | None = None
    with_unit: Place | None = None

    @property
    def values(self) -> list[Decimal]:
        return sorted(key for key in self.keys if isinstance(key, Decimal))

    def equals(self, other: Fact) -> bool:
        if self.sort is other.sort is Sort.TIME:
            return any(isinstance(key, tuple) for key in self.keys & other.keys)
        if not self.unit or not other.unit or self.unit == other.unit:
            return not self.keys.isdisjoint(other.keys)
        if self.unit[0] != other.unit[0]:
            return {self.unit[0], other.unit[0]} == {"celsius", "fahrenheit"}
        mine, theirs = self.values[-1] * self.unit[1], other.values[-1] * other.unit[1]
        return abs(mine - theirs) <= _CONVERSION_SLACK * abs(mine)


def facts_in(sentence: Place) -> list[Fact]:
    facts = [
        Fact(Sort[found.lastgroup or ""], _at(sentence, found), _keys(_bare(found[0])))
        for found in _LITERAL.finditer(sentence.text)
    ]
    text = _NO_FIGURE.sub(_blank, _LITERAL.sub(_blank, sentence.text))
    facts += (_time(sentence, found) for found in _CLOCK.finditer(text))
    text = _CLOCK.sub(_blank, text)
    for found in numbers.NUMBER.finditer(text):
        if values := numbers.readings(found[0]):
            is_dated = re.search("[-/.月]", text[max(found.start() - 1, 0) : found.end() + 1])
            keys = _keys(*values, *[("month", values[0])] * bool(is_dated and found[0].isdigit()))
            facts.append(_measured(Fact(Sort.NUMBER, _at(sentence, found), keys)))
    facts += _in_words(sentence, text)
    return sorted(facts, key=lambda fact: fact.place.range)


def _in_words(sentence: Place, text: str) -> Iterator[Fact]:
    words = [word for word in WORD.finditer(text) if word[0].isalpha()]
    is_title = not any(word[0].islower() and len(word[0]) > 3 for word in words)
    for found in words:
        word, (start, end) = found[0], found.span()
        if (value := numbers.NUMBER_WORDS.get(fold(word))) is not None:
            is_part = "-" in text[max(start - 1, 0) : end + 1] or value >= 100
            is_firm = value > 1 and not is_part
            yield _measured(Fact(Sort.NUMBER, _at(sentence, found), _keys(value), is_firm))
        elif word[0].isupper() and len(word) > 1:
            is_within = _WITHIN_SENTENCE.search(text, max(start - 12, 0), start) is not None
            is_dated = any(map(str.isdigit, text[max(start - 6, 0) : end + 3]))
            if word in _MONTHS and (is_dated or is_within):
                yield Fact(Sort.MONTH, _at(sentence, found), _keys(("month", _MONTHS[word])))
            elif day := next((d for d in _WEEKDAYS if word in (d, f"{d}s", d[:3])), None):
                yield Fact(Sort.WEEKDAY, _at(sentence, found), _keys(day))
            else:
                is_clear = is_within and not is_title
                yield Fact(Sort.NAME, _at(sentence, found), _keys(fold(word)), is_clear)


def _time(sentence: Place, found: re.Match[str]) -> Fact:
    """It also equals the plain numbers that other languages write, as in `22 Uhr` or `7.30`."""
    hour, minute, *_ = *map(int, re.findall(r"\d+", found[0])), 0
    if half := re.search("[ap]", found[0].lower()):
        hours = {hour % 12 + 12 * (half[0] == "p")}
    else:
        hours = {hour} if hour > 12 or found[0][0] == "0" else {hour, (hour + 12) % 24}
    spoken = (at + Decimal(minute) / 100 for at in (*hours, hour, hour % 12))
    return Fact(Sort.TIME, _at(sentence, found), _keys(*spoken, *((at, minute) for at in hours)))


def _measured(number: Fact) -> Fact:
    """The number with its magnitude and its unit."""
    content, (start, end) = number.place.source.content, number.place.range
    sign = content[start - 1] if start and content[start - 1] in "€$£" else ""
    follower = _UNIT.match(content, end)
    word = fold(follower[1]) if follower else ""
    if follower and (factor := numbers.MAGNITUDES.get(word, 10**6 * bool(sign and word == "m"))):
        place = number.place.at(Range(start, follower.end()))
        number = replace(number, place=place, keys=_keys(*(v * factor for v in number.values)))
        end = follower.end()
        follower = _UNIT.match(content, end)
    if sign:
        whole = number.place.at(Range(start - 1, end))
        return replace(number, unit=numbers.unit_named(sign), with_unit=whole)
    if follower and (unit := numbers.unit_named(re.sub(r"[\s/]", "", fold(follower[1])))):
        return replace(number, unit=unit, with_unit=number.place.at(Range(start, follower.end())))
    return number


def _at(sentence: Place, found: re.Match[str]) -> Place:
    start = sentence.range.start
    return sentence.at(Range(start + found.start(), start + found.end()))


def _keys(*meanings: Hashable) -> frozenset[Hashable]:
    return frozenset(meanings)


def _bare(literal: str) -> str:
    return "".join(literal.split()).strip("~`")


def _blank(found: re.Match[str]) -> str:
    return "\0" * len(found[0])
