"""Rules that turn many values into others: a factor, an offset, a time shift, a date format."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import cached_property, lru_cache
from itertools import product
from statistics import median
from typing import Protocol

from undrift.engine.judge.documents.values import MONTHS
from undrift.engine.text.words import number_of

Pair = tuple[str, str]

_SAMPLE = 60
_DAY = 86_400
_DATE_PART = re.compile(r"^\d{4}(?=\d{4}$)|(?<=^\d{4})\d\d|\d+(?:st|nd|rd|th)?|[^\W\d]+")
_DATE_ORDERS = ("ymd", "dmy", "mdy")
_MONTH_NAMES = (
    "January February March April May June July August September October November December".split()
)
# Conversions whose factor a request takes for granted. Each also counts the other way round.
_KNOWN_FACTORS = (
    "10 100 1000 1024 60 3600 2.54 25.4 0.3048 1.609344 1.852 0.45359237 28.349523 3.785412"
)


class Rule(Protocol):
    def apply(self, old: str) -> str | None:
        """What a value should have become, or None if the rule cannot read it."""

    def fits(self, old: str, new: str) -> bool: ...

    def __str__(self) -> str: ...


def best_rule(
    sort: str, pairs: Sequence[Pair], asked: Iterable[Decimal], decimal_mark: str
) -> Rule | None:
    """The rule that fits most pairs. Of equals, the one that the request states."""
    sample = pairs[:: max(len(pairs) // _SAMPLE, 1)]
    candidates: Iterable[Rule]
    if sort == "number":
        candidates = _affine_rules(sample, sorted(asked)[:12], decimal_mark)
    else:
        candidates = _time_rules(sample) if sort == "time" else _date_rules(sample)
    scores: dict[Rule, tuple[int, int]] = {
        rule: (sum(rule.fits(*pair) for pair in sample), sum(rule.apply(a) == b for a, b in sample))
        for rule in candidates
    }
    return max(scores, key=scores.__getitem__, default=None)


@dataclass(frozen=True)
class Affine:
    factor: Decimal
    offset: Decimal
    decimals: int | None  # None keeps each value's own
    rounding: str
    trims_zeros: bool
    mark: str

    def apply(self, old: str) -> str | None:
        if (value := _number(old, self.mark)) is None:
            return None
        decimals = _decimals(old, self.mark) if self.decimals is None else self.decimals
        exact = (value * self.factor + self.offset).scaleb(decimals)
        rounded = exact.to_integral_value(self.rounding).scaleb(-decimals)
        groups = "," if ("," if self.mark == "." else ".") in old else ""
        width = f"0{len(old)}" if re.fullmatch(r"0\d+", old) else ""
        text = f"{rounded:{width}{groups}.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if self.trims_zeros and decimals else text
        return text if self.mark == "." else text.translate(str.maketrans(".,", ",."))

    def fits(self, old: str, new: str) -> bool:
        if self._plainly_fits(old, new):
            return True
        was, now = _number(old, self.mark), _number(new, self.mark)
        if was is None or now is None:
            return False
        step = Decimal(1).scaleb(
            -max(_decimals(new, self.mark), (self.decimals or 0) * self.trims_zeros)
        )
        # A factor that was itself rounded, such as 1.61, is off by more for larger values.
        slack = abs(now) / 100_000 if self.factor != 1 else 0
        return abs(was * self.factor + self.offset - now) <= step * Decimal("0.501") + slack

    def _plainly_fits(self, old: str, new: str) -> bool:
        """Five times as quick. With so few digits, the error of a float is within the margin."""
        if self.mark != "." or len(old) > 10 or len(new) > 10 or "," in old or "," in new:
            return False
        factor, offset = self._floats
        decimals = max(len(new.partition(".")[2]), (self.decimals or 0) * self.trims_zeros)
        return abs(float(old) * factor + offset - float(new)) <= 0.5005 / 10.0**decimals

    @cached_property
    def _floats(self) -> tuple[float, float]:
        return float(self.factor), float(self.offset)

    def __str__(self) -> str:
        scaled = f"× {self.factor.normalize():.6g}" if self.factor % 1 else f"× {self.factor:.0f}"
        return " ".join(
            [scaled] * (self.factor != 1) + [f"{self.offset:+.6g}"] * (self.offset != 0)
        )


def _affine_rules(pairs: Sequence[Pair], asked: Sequence[Decimal], mark: str) -> Iterator[Affine]:
    read = ((_number(old, mark), _number(new, mark)) for old, new in pairs)
    numbers = [(old, new) for old, new in read if old is not None and new is not None]
    if not numbers:
        return
    one, zero = Decimal(1), Decimal(0)
    stated = [f for n in asked for f in (n, 1 + n / 100, 1 - n / 100, n / 100) if f > 0]
    known = [*stated, *map(Decimal, _KNOWN_FACTORS.split())]
    ratios = [new / old for old, new in sorted(numbers, key=lambda pair: -abs(pair[0])) if old]
    factors = [
        f for f in (*known, *(1 / f for f in known)) if any(abs(f - r) < f / 20 for r in ratios)
    ]
    factors += [
        round(ratio, digits)
        for digits in (2, 4, 8)
        for ratio in (*ratios[:3], median(ratios or [one]))
    ]
    offsets = [offset for offset, _ in Counter(new - old for old, new in numbers).most_common(2)]
    lines = [(one, offset) for offset in offsets] + [
        (factor, zero) for factor in factors if factor != 1
    ]
    lines += [(Decimal("1.8"), Decimal(32)), (5 / Decimal(9), -160 / Decimal(9))]
    decimals = [_decimals(new, mark) for _, new in pairs]
    styles = [(None, False), (Counter(decimals).most_common(1)[0][0], False), (max(decimals), True)]
    for (factor, offset), (places, trims), rounding in product(
        lines, styles, (ROUND_HALF_UP, ROUND_HALF_EVEN)
    ):
        yield Affine(factor, offset, places, rounding, trims, mark)


def _number(text: str, mark: str) -> Decimal | None:
    return number_of(
        text.replace(",", "") if mark == "." else text.replace(".", "").replace(",", ".")
    )


def _decimals(text: str, mark: str) -> int:
    return len(text.partition(mark)[2])


@dataclass(frozen=True)
class TimeShift:
    seconds: Decimal
    drops_half_day: bool  # `2:30 pm` becomes `14:30`

    def apply(self, old: str) -> str | None:
        clock = old.rstrip("apmAPM ")
        parts, total = re.split("[:.,]", clock), (_seconds(old) + self.seconds + _DAY) % _DAY
        hours, suffix = f"{total // 3600:0{len(parts[0])}.0f}", old[len(clock) :]
        if suffix and self.drops_half_day:
            hours, suffix = hours.zfill(2), ""
        elif suffix:
            half = "pm" if total >= _DAY // 2 else "am"
            hours = str(int(hours) % 12 or 12)
            suffix = suffix[:-2] + (half.upper() if suffix.isupper() else half)
        fields = [hours, f"{total // 60 % 60:02.0f}"]
        if len(parts) > 2:
            decimals = len(parts[3]) if parts[3:] else 0
            second = f"{total % 60:0{3 + decimals if decimals else 2}.{decimals}f}"
            fields.append(second.replace(".", "," if "," in old else "."))
        return ":".join(fields) + suffix

    def fits(self, old: str, new: str) -> bool:
        is_respelled = not (self.drops_half_day and new[-1].isalpha())
        return is_respelled and (_seconds(old) + self.seconds - _seconds(new)) % _DAY == 0

    def __str__(self) -> str:
        if not self.seconds:
            return "on the 24-hour clock"
        is_minutes = self.seconds % 60 == 0
        return f"{self.seconds / 60:+.0f} min" if is_minutes else f"{self.seconds.normalize():+f} s"


def _time_rules(pairs: Sequence[Pair]) -> Iterator[TimeShift]:
    shifts = Counter(_seconds(new) - _seconds(old) for old, new in pairs)
    drops = 2 * sum(old[-1].isalpha() and new[-1].isdigit() for old, new in pairs) > len(pairs)
    return (
        TimeShift(shift, drops) for shift, _ in shifts.most_common(2) if abs(shift) != _DAY // 2
    )


def _seconds(text: str) -> Decimal:
    clock, half = text.lower().rstrip("apm "), text[-2:].lower()
    hours, *rest = map(Decimal, clock.replace(",", ".").split(":"))
    if half in ("am", "pm"):
        hours = hours % 12 + 12 * (half == "pm")
    return sum((part * scale for part, scale in zip(rest, (60, 1), strict=False)), hours * 3600)


@dataclass(frozen=True)
class DateRule:
    old_order: str
    new_order: str
    days: int
    example: str  # a date in the new spelling

    def apply(self, old: str) -> str | None:
        if (day := self._moved(old)) is None:
            return None
        order = iter(_order_of(self.example, self.new_order))
        return _DATE_PART.sub(lambda part: _spell(day, next(order, "d"), part[0]), self.example)

    def fits(self, old: str, new: str) -> bool:
        day = self._moved(old)
        return day is not None and day == read_date(new, self.new_order)

    def _moved(self, old: str) -> date | None:
        day = read_date(old, self.old_order)
        return day + timedelta(self.days) if day and abs(self.days) < 20_000 else None

    def __str__(self) -> str:
        return f"{self.days:+} days" if self.days else f"spelled like {self.example}"


def _date_rules(pairs: Sequence[Pair]) -> Iterator[DateRule]:
    for old_order, new_order in product(_DATE_ORDERS[1:], repeat=2):
        read = ((read_date(old, old_order), read_date(new, new_order), new) for old, new in pairs)
        shifts = [((now - was).days, new) for was, now, new in read if was and now]
        for days, _ in Counter(days for days, _ in shifts).most_common(1):
            # A date with a day or month under ten shows whether zeros are written.
            examples = sorted(new for shift, new in shifts if shift == days)
            yield from (DateRule(old_order, new_order, days, example) for example in examples[:8])


@lru_cache(maxsize=20_000)
def read_date(text: str, order: str) -> date | None:
    """`order` settles day against month, where the spelling leaves it open."""
    parts = _DATE_PART.findall(text)
    if len(parts) != 3:
        return None
    named = dict(zip(_order_of(text, order), parts, strict=True))
    try:
        month = (
            int(named["m"]) if named["m"].isdigit() else MONTHS.index(named["m"][:3].lower()) + 1
        )
        year = int(named["y"])
        day = date(year + 2000 * (year < 100), month, int(named["d"].rstrip("stndrh")))
    except ValueError:
        return None
    return day if 1000 < day.year < 9000 else None


def _order_of(text: str, order: str) -> str:
    first, second, *_ = *_DATE_PART.findall(text), "", ""
    if len(first) == 4 and first.isdigit():
        return "ymd"
    return "mdy" if first.isalpha() else "dmy" if second.isalpha() else order


def _spell(day: date, part: str, like: str) -> str:
    if like.isalpha():
        name = _MONTH_NAMES[day.month - 1]
        return name[:3] if len(like) == 3 else name
    value = {"y": day.year % 10 ** len(like), "m": day.month, "d": day.day}[part]
    return f"{value:0{len(like) if like.isdigit() else 1}}"
