"""Finds what a rewording must keep: numbers, dates, names, links, references and code."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto

from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.lexicon import ENGLISH, Lexicon, any_of, folded, ranks
from undrift.engine.judge.documents.measures import MAGNITUDES, readings, unit_named
from undrift.engine.text.tokens import UNSPACED
from undrift.engine.text.words import fold

# A quantity in another unit is the same if it differs by no more than rounding would.
_CONVERSION_SLACK = Decimal("0.08")


class Sort(Enum):
    LINK = auto()
    REFERENCE = auto()
    CODE = auto()
    PLACEHOLDER = auto()
    NUMBER = auto()
    MONTH = auto()
    WEEKDAY = auto()
    NAME = auto()


@dataclass(frozen=True)
class Fact:
    sort: Sort
    range: Range  # within its sentence
    keys: frozenset[Hashable]  # all that it can mean
    is_firm: bool = True  # false for words such as "one", which come and go with the wording
    unit: tuple[str, Decimal] | None = None
    unit_range: Range | None = None
    times: frozenset[int] = frozenset()  # minutes of the day. Its keys then match "at 7" or "7.30"

    @property
    def whole(self) -> Range:
        ends = (*self.range, *(self.unit_range or ()))
        return Range(min(ends), max(ends))

    def equals(self, other: Fact) -> bool:
        if self.times and other.times:
            return not self.times.isdisjoint(other.times)
        if not self.unit or not other.unit or self.unit == other.unit:
            return not self.keys.isdisjoint(other.keys)
        return any(
            abs(mine - theirs) <= _CONVERSION_SLACK * abs(mine)
            for mine in self._amounts(other.unit[0])
            for theirs in other._amounts(other.unit[0])
        )

    def _amounts(self, measure: str) -> list[Decimal]:
        assert self.unit
        values = [key * self.unit[1] for key in self.keys if isinstance(key, Decimal)]
        if (self.unit[0], measure) == ("celsius", "fahrenheit"):
            return [value * 9 / 5 + 32 for value in values]
        if (self.unit[0], measure) == ("fahrenheit", "celsius"):
            return [(value - 32) * 5 / 9 for value in values]
        return values if self.unit[0] == measure else []


_LITERALS = {
    Sort.LINK: r"(?:https?://|www\.)[^\s<>\"`)\]}]*[\w/]|(?<![\w.+-])[\w.+-]+@\w[\w.-]*\w"
    r"|(?<=\]\()[^)\s]+|(?<=href=\")[^\"]+",
    Sort.REFERENCE: r"~?\\(?:\w*cite\w*|\w*ref|label)\*?(?:\[[^\]]*\])*\{[^}]*\}|:\w+:`[^`]+`"
    r"|\[(?:\^\w+|@[^\[\]]+|\d+(?:[,–-] ?\d+)*)\](?!\()_?"
    r"|\([A-Z][^()\d]{1,60},?\s(?:1[89]|20)\d\d[a-z]?(?:[,;:][^()]{1,80})?\)",
    Sort.CODE: r"``[^`]+``|`[^`<]+`(?!_)|\$(?![\d\s{])[^$]{1,200}(?<!\s)\$|(?<![\w-])--[a-z][\w-]+",
    Sort.PLACEHOLDER: r"%(?:\(\w+\)|\d\$)[-.\d]*[a-z@]|(?<!\d)%[.\d]*[sdif@](?!\w)|\{\{[^{}]+\}\}"
    r"|(?<![\w}\]*])[$%]?\{\w*(?:[:!][^{}\s]*)?\}",
}
_LITERAL = re.compile("|".join(f"(?P<{sort.name}>{text})" for sort, text in _LITERALS.items()))
_MARKUP = re.compile(r"^[\s#>*]{0,80}\d+[.)]\s|</?\w[^<>]*>|\\[A-Za-z]+|&#?\w+;", re.MULTILINE)
_LETTER = rf"[^\W\d_{UNSPACED}]"
_CLOCK = re.compile(
    r"(?<![\d.:])(?P<hour>[012]?\d)(?:(?:[:.](?P<late>[0-5]\d))?\s?(?P<half>[ap])\.?m\b"
    r"|(?::|\s?h\s?|[時点])(?P<minute>[0-5]\d)|\.(?P<dotted>[0-5]\d)(?=\s(?:uhr|uur)))(?![\d:])"
)
_DIGITS = re.compile(
    r"(?:(?<![^\s(])[-−])?(?:\d{1,3}(?:[ \u00a0\u202f']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
)
_FOLLOWER = re.compile(
    r"[\s~-]?(°\s?[cf]\b|km/h|(?:per|por|pour)\sc(?:ent|ient)o?\b|[%€$£℃]|[a-zµμ]+"
    r"|[毫公小分个時日週][克斤里时钟月間]|[克米秒天万亿億])"
)
_WORD = re.compile(rf"{_LETTER}+")
_SPAN_OF_TIME = re.compile(r"\b(?:an?|per|each|every)\s+(?=[a-z])|(?=\b(?:dai|\w+)ly\b)")


def facts_in(text: str, lexicon: Lexicon) -> list[Fact]:
    facts = [
        Fact(Sort[found.lastgroup or ""], Range(*found.span()), frozenset([_literal(found[0])]))
        for found in _LITERAL.finditer(text)
    ]
    text = _MARKUP.sub(_blank, _LITERAL.sub(_blank, text))
    plain = folded(text)
    facts += map(_time, _CLOCK.finditer(plain))
    plain = _CLOCK.sub(_blank, plain)
    dates = list(_dates(text, plain, lexicon))
    taken = {date.range.start for date in dates}
    numbers = (*_numbers(plain), *_numbers_in_words(plain, lexicon))
    facts += (_measured(number, plain) for number in numbers if number.range.start not in taken)
    taken |= {fact.unit_range.start for fact in facts if fact.unit_range}
    facts += [*dates, *(name for name in _names(text) if name.range.start not in taken)]
    return sorted(facts, key=lambda fact: fact.range)


def _literal(text: str) -> str:
    return "".join(text.split()).strip("~`")


def _blank(found: re.Match[str]) -> str:
    return "\0" * len(found[0])


def _time(found: re.Match[str]) -> Fact:
    hour, minute = int(found["hour"]), int(found["late"] or found["minute"] or found["dotted"] or 0)
    if found["half"]:
        hours = {hour % 12 + 12 * (found["half"] == "p")}
    else:
        hours = {hour % 24} if hour > 12 or found["hour"][0] == "0" else {hour, (hour + 12) % 24}
    spoken = frozenset(at + Decimal(minute) / 100 for at in (*hours, hour, hour % 12 or 12))
    return Fact(
        Sort.NUMBER, Range(*found.span()), spoken, times=frozenset(60 * at + minute for at in hours)
    )


def _numbers(plain: str) -> Iterator[Fact]:
    for found in _DIGITS.finditer(plain):
        digits = found[0].lstrip("-−")
        values = [value if digits == found[0] else -value for value in readings(digits[:40])]
        if values:
            yield Fact(Sort.NUMBER, Range(*found.span()), frozenset(values))
        else:  # a version, or a date with dots
            for part in re.compile(r"\d+").finditer(plain, *found.span()):
                yield Fact(Sort.NUMBER, Range(*part.span()), frozenset([Decimal(part[0])]))


def _numbers_in_words(plain: str, lexicon: Lexicon) -> Iterator[Fact]:
    runs: list[tuple[Range, int]] = []
    for found in any_of(lexicon.numerals).finditer(plain):
        value, where = lexicon.numbers[found[0]], Range(*found.span())
        if runs and re.fullmatch(
            r"[\s-]?(?:(?:and|y|e|et)\s)?", plain[runs[-1][0].end : where.start]
        ):
            first, so_far = runs[-1]
            if value >= 10 and value > so_far and (value >= 100 or not found[0].isascii()):
                runs[-1] = Range(first.start, where.end), so_far * value
                continue
            if so_far >= 10 and so_far % 10 == 0 and value < so_far:
                runs[-1] = Range(first.start, where.end), so_far + value
                continue
        runs.append((where, value))
    for where, value in runs:
        is_firm = 2 < value != 100 and plain[where.start] < "\u0e00"
        yield Fact(Sort.NUMBER, where, frozenset([Decimal(value)]), is_firm)
    for found in any_of(lexicon.counts).finditer(plain):
        keys = frozenset([Decimal(ranks(lexicon.counts)[found[0]] + 1)])
        yield Fact(Sort.NUMBER, Range(*found.span()), keys, is_firm=False)
    for found in _SPAN_OF_TIME.finditer(plain) if lexicon is ENGLISH else ():
        word = _WORD.match(plain, found.end())
        name = word[0].replace("dai", "day").removesuffix("ly") if word else ""
        if word and (unit := unit_named(name)) and unit[0] == "time":
            where = Range(found.start(), word.end())
            yield Fact(
                Sort.NUMBER, where, frozenset([Decimal(1)]), False, unit, Range(*word.span())
            )


def _measured(number: Fact, plain: str) -> Fact:
    """The number with its magnitude and unit."""
    if number.unit:
        return number
    start, end = number.range
    sign = unit_named(plain[start - 1]) if start and plain[start - 1] in "€$£" else None
    follower = _FOLLOWER.match(plain, end)
    if follower and (
        factor := MAGNITUDES.get(follower[1], 10**6 * bool(sign and follower[1] == "m"))
    ):
        keys = frozenset(key * factor for key in number.keys if isinstance(key, Decimal))
        number = replace(number, range=Range(start, follower.end()), keys=keys)
        follower = _FOLLOWER.match(plain, follower.end())
    if sign:
        return replace(number, unit=sign, unit_range=Range(start - 1, start))
    if follower and (unit := unit_named(re.sub(r"[\s/]", "", follower[1]))):
        is_firm = number.is_firm or Decimal(1) not in number.keys
        return replace(number, unit=unit, unit_range=Range(*follower.span(1)), is_firm=is_firm)
    return number


def _dates(text: str, plain: str, lexicon: Lexicon) -> Iterator[Fact]:
    for sort, words in ((Sort.MONTH, lexicon.months), (Sort.WEEKDAY, lexicon.weekdays)):
        for found in any_of(words).finditer(plain):
            start, end = found.span()
            by_a_number = re.search(r"\d", plain[max(start - 6, 0) : end + 3]) is not None
            if lexicon is ENGLISH and (
                text[start].islower() or (len(found[0]) <= 3 and not by_a_number and start < 3)
            ):
                continue
            rank = ranks(words)[found[0]] + 1
            keys = [(sort, rank), *[Decimal(rank)] * (sort is Sort.MONTH)]
            yield Fact(sort, Range(start, end), frozenset(keys), len(found[0]) > 3 or by_a_number)


def _names(text: str) -> Iterator[Fact]:
    """Capitalised words. Those that start a sentence, or stand in a title, may be any word."""
    words = list(_WORD.finditer(text))
    capitals = [word for word in words if word[0][0].isupper() and len(word[0]) > 1]
    is_title = len(capitals) >= sum(len(word[0]) > 3 for word in words) and not re.search(
        r"[.,!?]\W*$", text
    )
    for word in capitals:
        lead = text[max(word.start() - 12, 0) : word.start()].rstrip(" \t\r\n*_[{")
        follows = lead[-1:].isalnum() or lead.endswith((",", ";", "&"))
        is_titled = re.search(r"\b[A-Z][a-z]{1,3}\.$", lead) is not None
        is_firm = (follows or is_titled) and not is_title
        yield Fact(Sort.NAME, Range(*word.span()), frozenset([fold(word[0])]), is_firm)
