"""What turns many values into others: a factor, an offset, a time shift or a date format."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from itertools import product
from statistics import median
from typing import Protocol

from undrift.engine.collect import spread
from undrift.engine.text import dates, numbers
from undrift.engine.text.dates import read_date, read_time
from undrift.engine.text.numbers import decimals_of, value_of

Texts = tuple[str, str]  # a value before and after

# In `(4,2)` and `200 300` the marks part two numbers. Whichever spelling fits a pattern counts.
SPELLINGS = tuple(
    re.compile(rf"(?P<date>{dates.DATE.pattern})|(?P<time>{dates.TIME.pattern})|(?P<number>{own})")
    for own in (numbers.UNGROUPED.pattern, numbers.NUMBER.pattern)
)

_SHORT = re.compile(r"[0-9]{1,7}(?:\.[0-9]{1,2})?")
_SAMPLE = 60
_MAX_DAYS = 20_000
# Conversions whose factor a request takes for granted. Each also counts the other way round.
_KNOWN_FACTORS = (
    "10 100 1000 1024 60 3600 2.54 25.4 0.3048 1.609344 1.852 0.45359237 28.349523 3.785412"
)


class Transform(Protocol):
    def apply(self, old: str) -> str | None:
        """What a value should have become, or None if it is of another sort."""

    def fits(self, old: str, new: str) -> bool: ...

    @property
    def figures(self) -> set[Decimal]:
        """The numbers by which a request could state it."""


def best_transform(
    sort: str, pairs: Sequence[Texts], asked: Iterable[Decimal], mark: str
) -> Transform | None:
    """The one that fits most pairs. Of equals, the one that the request states."""
    sample = spread(pairs, _SAMPLE)
    finders: dict[str, Callable[[], Iterable[Transform]]] = {
        "number": lambda: _scalings(sample, sorted(asked)[:12], mark),
        "time": lambda: _time_shifts(sample),
        "date": lambda: _date_shifts(sample),
    }
    fitting = {each: sum(each.fits(*pair) for pair in sample) for each in finders[sort]()}
    most = max(fitting.values(), default=0)
    best = (each for each, count in fitting.items() if count == most)
    return max(best, key=lambda each: sum(each.apply(a) == b for a, b in sample), default=None)


@dataclass(frozen=True)
class Scaling:
    factor: Decimal
    offset: Decimal
    mark: str
    decimals: int | None = None  # None keeps each value's own
    trims_zeros: bool = False
    rounding: str = ROUND_HALF_UP

    def apply(self, old: str) -> str | None:
        if (value := value_of(old, self.mark)) is None:
            return None
        decimals = decimals_of(value) if self.decimals is None else self.decimals
        result = numbers.rounded(value * self.factor + self.offset, decimals, self.rounding)
        places = decimals_of(result.normalize()) if self.trims_zeros else decimals
        return numbers.spell_like(result, old, self.mark, places)

    def fits(self, old: str, new: str) -> bool:
        if self.mark == "." and _SHORT.fullmatch(old) and _SHORT.fullmatch(new):
            # Five times as quick. With so few digits, the error of a float is within the margin.
            off = abs(float(old) * float(self.factor) + float(self.offset) - float(new))
            if off * 10 ** max(len(new.partition(".")[2]), self.decimals or 0) < 0.499:
                return True
        was, now = value_of(old, self.mark), value_of(new, self.mark)
        if was is None or now is None:
            return False
        error = abs(was * self.factor + self.offset - now)
        decimals = max(decimals_of(now), (self.decimals or 0) * self.trims_zeros)
        # A factor that was itself rounded, such as 1.61, is off by more for larger values.
        slack = abs(now) / 100_000 if self.factor != 1 else 0
        return 2 * (error - slack).scaleb(decimals) <= 1

    @property
    def figures(self) -> set[Decimal]:
        percent = abs(self.factor - 1) * 100
        inverse = round(1 / self.factor, 6) if self.factor else self.factor
        return {self.factor, inverse, percent, self.factor * 100, abs(self.offset)} - {0, 1, 100}

    def __str__(self) -> str:
        scaled = f"× {self.factor.normalize():.6g}" if self.factor % 1 else f"× {self.factor:.0f}"
        shifted = f"{self.offset:+.6g}"
        return (
            " ".join([scaled] * (self.factor != 1) + [shifted] * (self.offset != 0)) or "respelled"
        )


def _scalings(pairs: Sequence[Texts], asked: Sequence[Decimal], mark: str) -> Iterator[Scaling]:
    read = ((value_of(old, mark), value_of(new, mark)) for old, new in pairs)
    values = [(old, new) for old, new in read if old is not None and new is not None]
    if not values:
        return
    one, zero = Decimal(1), Decimal(0)
    stated = [f for n in asked for f in (n, 1 + n / 100, 1 - n / 100, n / 100) if f > 0]
    known = [*stated, *map(Decimal, _KNOWN_FACTORS.split())]
    ratios = [new / old for old, new in sorted(values, key=lambda pair: -abs(pair[0])) if old]
    inverses = (1 / factor for factor in known)
    factors = [f for f in (*known, *inverses) if any(abs(f - r) < f / 20 for r in ratios)]
    seen = (*ratios[:3], median(ratios or [one]))
    factors += [numbers.rounded(ratio, digits) for digits in (2, 4, 8) for ratio in seen]
    offsets = Counter(new - old for old, new in values).most_common(2)
    lines = [(one, offset) for offset, _ in offsets] + [(f, zero) for f in factors if f != 1]
    lines += [(Decimal("1.8"), Decimal(32)), (5 / Decimal(9), -160 / Decimal(9))]
    decimals = Counter(decimals_of(new) for _, new in values)
    styles = [(None, False), (decimals.most_common(1)[0][0], False), (max(decimals), True)]
    for line, style, way in product(lines, styles, (ROUND_HALF_UP, ROUND_HALF_EVEN)):
        yield Scaling(*line, mark, *style, way)


@dataclass(frozen=True)
class TimeShift:
    seconds: Decimal
    drops_half_day: bool  # `2:30 pm` becomes `14:30`

    def apply(self, old: str) -> str | None:
        if (time := read_time(old)) is None:
            return None
        like = re.sub(r"^\d+(.*\d)\D*$", r"00\1", old) if self.drops_half_day else old
        return dates.spell_time(time + self.seconds, like)

    def fits(self, old: str, new: str) -> bool:
        was, now = read_time(old), read_time(new)
        if was is None or now is None or (self.drops_half_day and new[-1].isalpha()):
            return False
        return (was + self.seconds - now) % dates.SECONDS_PER_DAY == 0

    @property
    def figures(self) -> set[Decimal]:
        return {abs(self.seconds) / unit for unit in (Decimal("0.001"), 1, 60, 3600)} - {0}

    def __str__(self) -> str:
        if not self.seconds:
            return "on the 24-hour clock"
        is_minutes = self.seconds % 60 == 0
        return f"{self.seconds / 60:+.0f} min" if is_minutes else f"{self.seconds.normalize():+f} s"


def _time_shifts(pairs: Sequence[Texts]) -> Iterator[TimeShift]:
    shifts = Counter((read_time(new) or Decimal()) - (read_time(old) or 0) for old, new in pairs)
    drops = 2 * sum(old[-1].isalpha() and new[-1].isdigit() for old, new in pairs) > len(pairs)
    return (TimeShift(shift, drops) for shift, _ in shifts.most_common(2))


@dataclass(frozen=True)
class DateShift:
    old_order: str
    new_order: str
    days: int
    example: str  # a date in the new spelling

    def apply(self, old: str) -> str | None:
        day = self._moved(old)
        return dates.spell_date(day, self.example, self.new_order) if day else None

    def fits(self, old: str, new: str) -> bool:
        day = self._moved(old)
        return day is not None and day == read_date(new, self.new_order)

    @property
    def figures(self) -> set[Decimal]:
        return {Decimal(abs(self.days)) / unit for unit in (1, 7)} - {0}

    def _moved(self, old: str) -> date | None:
        day = read_date(old, self.old_order)
        return day + timedelta(self.days) if day and abs(self.days) < _MAX_DAYS else None

    def __str__(self) -> str:
        return f"{self.days:+} days" if self.days else f"spelled like {self.example}"


def _date_shifts(pairs: Sequence[Texts]) -> Iterator[DateShift]:
    for old_order, new_order in product(dates.ORDERS, repeat=2):
        read = ((read_date(old, old_order), read_date(new, new_order), new) for old, new in pairs)
        shifts = [((now - was).days, new) for was, now, new in read if was and now]
        for days, _ in Counter(days for days, _ in shifts).most_common(1):
            # A date with a day or month under ten shows whether zeros are written.
            examples = sorted(new for shift, new in shifts if shift == days)
            yield from (DateShift(old_order, new_order, days, like) for like in examples[:8])
