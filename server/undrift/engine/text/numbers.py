"""The one reader of numbers: as code writes them, as people do, in words, and with units."""

from __future__ import annotations

import re
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from functools import lru_cache

from undrift.engine.text.words import fold

_MAX_DIGITS = 40
_WIDE = Context(prec=5 * _MAX_DIGITS)  # room for a product of the longest numbers
_GAPS = " \u00a0\u202f\u2009'\u2019"  # what groups thousands, besides a comma or a point
_MINUS = "-\u2212"

# A number as people write it: `-4.5`, `8,800`, `8'800`, `8 800`, `8.800,50`, `1,23,456`, `.5`.
# In `1,2,3` and `1.2.3` the marks part three numbers.
NUMBER = re.compile(
    rf"(?:(?<![\w).:/-])[{_MINUS}])?(?<!\d)(?:"
    rf"(?<!\d[.,:])[1-9]\d{{0,2}}(?:(?:[{_GAPS}]\d{{3}})+(?:[.,]\d+)?"
    r"|(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3})+(?:,\d+)?)(?![.,]?\d)"
    r"|(?<!\d,)\d+,\d+(?![.,]?\d)"
    r"|(?:(?<!\d\.)\d+\.\d+(?!\.?\d)|\d+|(?<![\w.])\.\d+)(?:[eE][+-]?\d\d?(?!\w))?)"
)
# The same where a comma or a space parts two numbers, as in `(4,2)` and `200 300`.
UNGROUPED = re.compile(r"(?<![\d.])(?:(?<![\w)])-)?\d+(?:\.\d+)?(?!\.?\d)")
_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,2})?")  # it can be read in only one way
_WITH_MARK = {
    mark: re.compile(
        rf"-?(?:[1-9]\d{{0,2}}(?:\{other}\d\d)*(?:\{other}\d{{3}})+|\d*)(?:\{mark}\d+)?"
        r"(?:[eE][+-]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
_NORMAL = str.maketrans("\u2212", "-", _GAPS)
_SURELY_COMMA = re.compile(r"(?<![\d,])\d[\d.]*,\d\d?(?![\d,]|\.\d)")
_SURELY_POINT = re.compile(r"(?<![\d.])\d[\d,]*\.\d\d?(?![\d.])")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d_]+")

NUMBER_WORDS = {
    word: Decimal(value)
    for value, words in {
        0: "zero",
        1: "one",
        2: "two dos deux zwei dois",
        3: "three tres trois drei tre",
        4: "four cuatro quatre vier quattro",
        5: "five cinco cinq funf cinque",
        6: "six seis sechs",
        7: "seven siete sieben",
        8: "eight ocho huit acht",
        9: "nine nueve neuf neun",
        10: "ten diez dix zehn dieci",
        11: "eleven",
        12: "twelve dozen doce douze zwolf",
        13: "thirteen",
        14: "fourteen",
        15: "fifteen",
        16: "sixteen",
        17: "seventeen",
        18: "eighteen",
        19: "nineteen",
        20: "twenty veinte vingt zwanzig",
        30: "thirty treinta trente dreissig",
        40: "forty",
        50: "fifty",
        60: "sixty",
        70: "seventy",
        80: "eighty",
        90: "ninety",
        100: "hundred",
        1000: "thousand",
    }.items()
    for word in words.split()
}
MAGNITUDES = {
    word: 10**power
    for power, words in {
        3: "k",
        4: "万",
        6: "million millions millionen millon millones milione milioni milhao milhoes miljoen mio",
        8: "亿 億",
        9: "billion bn milliard milliards milliarde milliarden miliardo miliardi miljard mrd",
    }.items()
    for word in words.split()
}

# Each unit's spellings, under what it measures and its size.
_UNITS = {
    "mass": "0.000001 mcg/µg/μg/ug/microgram* 0.001 mg/milligram*/miligram*/毫克"
    " 1 g/gr/gram/grams/gramm/gramme*/gramo*/grammi/克 1000 kg/kilo/kilos/kilogram*/公斤"
    " 1000000 tonne*/ton/tons/tonelada* 28.35 oz/ounce* 453.6 lb/lbs",
    "volume": "1 ml/millilit*/mililit*/毫升 10 cl 100 dl 1000 l/litre*/liter*/litro*/litri"
    " 5 tsp/teaspoon*/tl 15 tbsp/tablespoon* 240 cup/cups 4546 gallon*",
    "length": "0.001 mm/millimet*/milimet* 0.01 cm/centimet*/zentimet*"
    " 1 m/metre*/meter*/metro*/metri/米 1000 km/kilomet*/chilomet*/公里"
    " 0.0254 inch* 0.3048 ft/foot/feet 1609 mile/miles/meilen/millas",
    "time": "0.001 ms/millisec* 1 sec/secs/second*/sekunde*/segundo*/秒 60 min/mins/minut*/分钟"
    " 3600 hr/hrs/hour*/stunde*/hora/horas/heure*/ore/小时/時間"
    " 86400 day/days/tag/tage/tagen/dia/dias/jour/jours/giorn*/dag/dagen/天/日間"
    " 604800 week/weeks/woche*/semana*/semaine*/settiman*/weken/週間 1209600 fortnight*"
    " 2629800 month/months/monat/monate*/mes/meses/mois/mese/mesi/maand/maanden/个月"
    " 31557600 year/years/jahr/jahre*/ano/anos/ans/anni/jaar",
    "data": "1 byte* 1000 kb/kib/kilobyte* 1000000 mb/mib/mo/megabyte*"
    " 1000000000 gb/gib/gigabyte* 1000000000000 tb/tib/terabyte*",
    "power": "1 w/watt* 1000 kw/kilowatt* 1000000 mw/megawatt*",
    "voltage": "1 v/volt* 1000 kv",
    "speed": "1 kmh/kph 1.609 mph",
    "share": "1 %/percent/prozent/porciento/pourcent/percento/porcento/procent",
    "celsius": "1 °c/celsius/℃",
    "fahrenheit": "1 °f/fahrenheit",
    "euro": "1 €/eur/euro/euros",
    "dollar": "1 $/usd/dollar*/dolar*",
    "pound": "1 £/gbp",
}


def number_of(token: str) -> Decimal | None:
    """The value of a token as code writes it: `4.50`, `1_000`, `1e3`."""
    if len(token) > _MAX_DIGITS or not token[-1:].isdigit():
        return None
    try:
        number = Decimal(token)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _MAX_DIGITS else None


@lru_cache(maxsize=20_000)
def readings(text: str) -> tuple[Decimal, ...]:
    """What a number can mean, that with a decimal point first: `1,500` is 1500 or 1.5."""
    if _PLAIN.fullmatch(text):
        return (Decimal(text),)
    if not NUMBER.fullmatch(text):
        return ()
    bare = text.translate(_NORMAL)
    found = (
        number_of(bare.replace(other, "").replace(mark, "."))
        for mark, other in (".,", ",.")
        if _WITH_MARK[mark].fullmatch(bare)
    )
    return tuple(dict.fromkeys(number for number in found if number is not None))


def value_of(text: str, mark: str = ".") -> Decimal | None:
    """None unless all of `text` is a number. `mark` is the decimal mark, where that is open."""
    found = readings(text)
    return found[-1 if mark == "," else 0] if found else None


def decimal_mark(text: str) -> str:
    """The mark that a document uses, going by those of its numbers that leave no doubt."""
    return "," if len(_SURELY_COMMA.findall(text)) > len(_SURELY_POINT.findall(text)) else "."


def values_in(text: str) -> set[Decimal]:
    """Every value that a text may state: `8 800` gives 8800, 8 and 800, and `ten` gives 10."""
    found = {value for number in NUMBER.findall(text) for value in readings(number)}
    found.update(value for part in _DIGITS.findall(text) if (value := number_of(part)) is not None)
    words = _WORD.findall(fold(text))
    return found | {NUMBER_WORDS[word] for word in words if word in NUMBER_WORDS}


def decimals_of(value: Decimal) -> int:
    """How many decimals it was written with."""
    return max(-int(value.as_tuple().exponent), 0)


def rounded(value: Decimal, decimals: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimals), rounding, _WIDE)


def spell_like(value: Decimal, like: str, mark: str = ".", decimals: int | None = None) -> str:
    """`value` with the marks, leading zeros and, unless they are given, decimals of `like`."""
    model = value_of(like, mark)
    own = 0 if model is None else decimals_of(model)
    whole, point = (like[: -own - 1], like[-own - 1]) if 0 < own < len(like) else (like, mark)
    point = point if point in ".," else mark
    group = next((char for char in whole if char in _GAPS + ".," and char != point), "")
    width = f"0{len(whole)}" if re.fullmatch(r"0\d+", like) else ""
    places = own if decimals is None else decimals
    text = f"{rounded(value, places) + 0:{width}{',' * bool(group)}.{places}f}"
    return text.translate({ord(","): group, ord("."): point})


@lru_cache(maxsize=5000)
def unit_named(word: str) -> tuple[str, Decimal] | None:
    """What a unit measures, and its size. Its name is written without spaces or slashes."""
    for measure, listed in _UNITS.items():
        sizes, groups = listed.split()[::2], listed.split()[1::2]
        for size, group in zip(sizes, groups, strict=True):
            for stem in group.split("/"):
                if word == stem or (stem[-1] == "*" and word.startswith(stem[:-1])):
                    return measure, Decimal(size)
    return None
