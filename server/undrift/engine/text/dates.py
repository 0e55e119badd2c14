"""The one reader of dates and times of day."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache

SECONDS_PER_DAY = 86_400
MONTHS = (
    "January February March April May June July August September October November December".split()
)
ORDERS = ("dmy", "mdy")  # what `3/4/2025` can mean

_SHORT_MONTHS = [name[:3].lower() for name in MONTHS]
_MONTH = rf"(?i:(?:{'|'.join([*MONTHS, 'sept', *_SHORT_MONTHS])})\.?)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d[01]\d[0-3]\d|\d{4}[-/.]\d\d?[-/.]\d\d?"
    r"|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)"
    rf"|{_DAY}\.?[ -]{_MONTH},?[ -]\d{{4}}|\b{_MONTH} {_DAY},? \d{{4}})(?!\.?\d)"
)
TIME = re.compile(r"(?<![\d.:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[apAP][mM]\b)?(?!\.?\d)")
_DATE_PART = re.compile(r"^\d{4}(?=\d{4}$)|(?<=^\d{4})\d\d|\d+(?:st|nd|rd|th)?|[^\W\d]+")


@lru_cache(maxsize=20_000)
def read_date(text: str, order: str = "dmy") -> date | None:
    """`order` settles day against month, where the spelling leaves it open."""
    if not DATE.fullmatch(text):
        return None
    named = dict(zip(_order_of(text, order), _DATE_PART.findall(text), strict=False))
    try:
        month = named["m"]
        number = int(month) if month.isdigit() else _SHORT_MONTHS.index(month[:3].lower()) + 1
        year = int(named["y"])
        day = date(year + 2000 * (year < 100), number, int(named["d"].rstrip("stndrh")))
    except (ValueError, KeyError):
        return None
    return day if 1000 < day.year < 9000 else None


def date_readings(text: str) -> set[date]:
    return {day for order in ORDERS if (day := read_date(text, order))}


def spell_date(day: date, like: str, order: str = "dmy") -> str:
    parts = iter(_order_of(like, order))
    return _DATE_PART.sub(lambda part: _spell_part(day, next(parts, "d"), part[0]), like)


def read_time(text: str) -> Decimal | None:
    """The seconds since midnight, or since the start of a recording."""
    if not TIME.fullmatch(text):
        return None
    clock, half = text.lower().rstrip("apm "), text[-2:].lower()
    hours, *rest = map(Decimal, clock.replace(",", ".").split(":"))
    if half in ("am", "pm"):
        hours = hours % 12 + 12 * (half == "pm")
    return sum((part * scale for part, scale in zip(rest, (60, 1), strict=False)), hours * 3600)


def spell_time(seconds: Decimal, like: str) -> str:
    clock = like.rstrip("apmAPM ")
    parts, total = re.split("[:.,]", clock), (seconds + SECONDS_PER_DAY) % SECONDS_PER_DAY
    hours, suffix = f"{total // 3600:0{len(parts[0])}.0f}", like[len(clock) :]
    if suffix:
        half = "pm" if total >= SECONDS_PER_DAY // 2 else "am"
        hours = str(int(hours) % 12 or 12)
        suffix = suffix[:-2] + (half.upper() if suffix.isupper() else half)
    fields = [hours, f"{total // 60 % 60:02.0f}"]
    if len(parts) > 2:
        decimals = len(parts[3]) if parts[3:] else 0
        second = f"{total % 60:0{3 + decimals if decimals else 2}.{decimals}f}"
        fields.append(second.replace(".", "," if "," in like else "."))
    return ":".join(fields) + suffix


def _order_of(text: str, order: str) -> str:
    first, second, *_ = *_DATE_PART.findall(text), "", ""
    if len(first) == 4 and first.isdigit():
        return "ymd"
    return "mdy" if first.isalpha() else "dmy" if second.isalpha() else order


def _spell_part(day: date, part: str, like: str) -> str:
    if like.isalpha():
        name = MONTHS[day.month - 1]
        return name[:3] if len(like) == 3 else name
    value = {"y": day.year % 10 ** len(like), "m": day.month, "d": day.day}[part]
    return f"{value:0{len(like) if like.isdigit() else 1}}"
