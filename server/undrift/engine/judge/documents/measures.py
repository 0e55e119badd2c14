"""Numbers as people write them, and the units that they come with."""

from __future__ import annotations

import re
from decimal import Decimal
from functools import lru_cache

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


def readings(digits: str) -> list[Decimal]:
    """What some digits can mean, the likelier first: `1,500` differs from country to country."""
    if re.fullmatch(r"[0-9]+(?:\.[0-9]{1,2})?", digits):
        return [Decimal(digits)]
    bare = re.sub(r"[\s']", "", digits)
    found = []
    for point, comma in ((r"\.", ","), (",", r"\.")):
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:{comma}\d{{3}})+|\d*)(?:{point}\d+)?", bare):
            found.append(Decimal(re.sub(point, ".", re.sub(comma, "", bare))))
    return list(dict.fromkeys(found))
