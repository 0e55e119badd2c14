"""Work on large tables and record files, each time with a planted fault."""

import json
import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from tests.bench.speed.measure import Workload

AISLES = ("linen", "kitchen", "garden", "tools", "toys", "office", "bath", "pets")
PRODUCTS = [
    a + b + c
    for a in "ba ko mi su te lo ra vu".split()
    for b in "ln rk st mp nd lv".split()
    for c in "a et on ix um".split()
]
CENT = Decimal("0.01")


class Job(NamedTuple):
    """Reverting the alarms of `after` has to give `intended`."""

    before: dict
    intended: dict
    after: dict
    request: str
    drift: tuple


def stock(size):
    chance = random.Random(size)
    return [
        {
            "id": 100_000 + number,
            "product": chance.choice(PRODUCTS),
            "aisle": chance.choice(AISLES),
            "price": Decimal(chance.randrange(100, 50_000)) * CENT,
        }
        for number in range(size)
    ]


def as_csv(rows, cell="{}", end="\n"):
    lines = [rows[0], *(row.values() for row in rows)]
    return "".join(",".join(map(cell.format, line)) + end for line in lines)


def as_markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "# Stock\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def as_json_lines(rows):
    return "".join(f"{{{', '.join(_members(row))}}}\n" for row in rows)


def as_json(rows):
    objects = ("  {\n    " + ",\n    ".join(_members(row)) + "\n  }" for row in rows)
    return "[\n" + ",\n".join(objects) + "\n]\n"


def as_yaml(rows):
    items = ("\n    ".join(f"{key}: {value}" for key, value in row.items()) for row in rows)
    return "stock:\n" + "".join(f"  - {item}\n" for item in items)


def _members(row):
    return (f'"{k}": {json.dumps(v) if isinstance(v, str) else v}' for k, v in row.items())


WRITERS = {
    "csv": as_csv,
    "md": as_markdown,
    "jsonl": as_json_lines,
    "json": as_json,
    "yaml": as_yaml,
}


def job(suffix, request, before, intended, after, *drift):
    versions = ({f"stock.{suffix}": WRITERS[suffix](rows)} for rows in (before, intended, after))
    return Job(*versions, request, tuple(map(str, drift)))


def changed(rows, number, **values):
    return [*rows[:number], rows[number] | values, *rows[number + 1 :]]


def without(rows, number):
    return rows[:number] + rows[number + 1 :]


def spot(rows):
    """A place that no even sample hits."""
    return len(rows) * 5 // 7 + 1


def raised(rows, key="price"):
    return [row | {key: (row[key] * Decimal("1.1")).quantize(CENT, ROUND_HALF_UP)} for row in rows]


def few_edits(size, suffix="csv"):
    rows = stock(size)
    done = changed(rows, size // 3, price=Decimal("777.25"))
    request = f"Set the price of {rows[size // 3]['id']} to 777.25"
    return job(suffix, request, rows, done, changed(done, spot(rows), aisle="attic"), "attic")


def _rearranged(size, suffix, request, arrange):
    rows = stock(size)
    done = arrange(rows)
    return job(suffix, request, rows, done, without(done, spot(done)), done[spot(done)]["id"])


def sort(size, suffix="csv"):
    return _rearranged(size, suffix, "Sort the stock by aisle", _by("aisle"))


def shuffling_sort(size, suffix="csv"):
    return _rearranged(size, suffix, "Sort the stock by price", _by("price"))


def reverse(size, suffix="csv"):
    return _rearranged(size, suffix, "Reverse the order of the rows", lambda rows: rows[::-1])


def _by(key):
    return lambda rows: sorted(rows, key=lambda row: row[key])


def _by_aisle(rows):
    return {f"{a}.csv": as_csv([row for row in rows if row["aisle"] == a]) for a in AISLES}


def split(size):
    rows, request = stock(size), "Split stock.csv into one file per aisle"
    after, lost = _by_aisle(without(rows, spot(rows))), str(rows[spot(rows)]["id"])
    return Job({"stock.csv": as_csv(rows)}, _by_aisle(rows), after, request, (lost,))


def merge(size):
    rows = stock(size)
    whole = job(
        "csv", "Merge the files into stock.csv, by id", rows, rows, without(rows, spot(rows))
    )
    return whole._replace(before=_by_aisle(rows), drift=(str(rows[spot(rows)]["id"]),))


def rescale(size, suffix="csv"):
    rows = stock(size)
    done, skipped = raised(rows), size // 3 + 1
    after = changed(changed(done, spot(rows), price=Decimal("9876.54")), skipped, **rows[skipped])
    drift = "9876.54", f"expected {done[skipped]['price']}"
    return job(suffix, "Raise all prices by 10%", rows, done, after, *drift)


def sort_and_rescale(size, suffix="csv"):
    rows = stock(size)
    done = raised(_by("price")(rows))
    after = changed(done, spot(done), price=Decimal("9876.54"))
    return job(suffix, "Raise all prices by 10% and sort by price", rows, done, after, "9876.54")


def date_format(size, suffix="csv"):
    days = [date(2015, 1, 1) + timedelta(number * 37 % 3650) for number in range(size)]
    rows, done = (
        [row | {"aisle": day.strftime(form)} for row, day in zip(stock(size), days, strict=True)]
        for form in ("%d/%m/%Y", "%Y-%m-%d")
    )
    after = changed(done, spot(done), aisle="1999-03-04")
    return job(suffix, "Write all dates as YYYY-MM-DD", rows, done, after, "1999-03-04")


def recode(size, suffix="csv"):
    rows = stock(size)
    done = [row | {"aisle": "bedding"} if row["aisle"] == "linen" else row for row in rows]
    skipped = next(n for n in range(spot(rows), size) if rows[n]["aisle"] == "linen")
    after = changed(done, skipped, aisle="linen")
    return job(suffix, "Replace linen with bedding everywhere", rows, done, after, "as it was")


def _reshaped(size, suffix, request, reshape):
    rows = stock(size)
    done = list(map(reshape, rows))
    return job(suffix, request, rows, done, changed(done, spot(done), product="anvil"), "anvil")


def add_column(size, suffix="csv"):
    request = "Add a column currency with the value EUR"
    return _reshaped(size, suffix, request, lambda row: row | {"currency": "EUR"})


def drop_column(size, suffix="csv"):
    def reshape(row):
        return {key: value for key, value in row.items() if key != "aisle"}

    return _reshaped(size, suffix, "Remove the aisle column", reshape)


def rename_column(size, suffix="csv"):
    def reshape(row):
        return {"cost" if key == "price" else key: value for key, value in row.items()}

    return _reshaped(size, suffix, "Rename price to cost", reshape)


def _removed(size, suffix, request, stays, is_victim):
    rows = stock(size)
    done = list(filter(stays, rows))
    victim = next(n for n in range(len(done) // 2, len(done)) if is_victim(done[n]))
    return job(suffix, request, rows, done, without(done, victim), done[victim]["id"])


def remove_by_word(size, suffix="csv"):
    request = "Remove the linen products"
    return _removed(size, suffix, request, lambda row: row["aisle"] != "linen", bool)


def remove_by_bound(size, suffix="csv"):
    request = "Remove the products with a price under 200"
    return _removed(
        size, suffix, request, lambda row: row["price"] >= 200, lambda row: 201 < row["price"] < 210
    )


def many_findings(size, suffix="csv"):
    """One price in two hundred is wrong."""
    rows = stock(size)
    done = raised(rows)
    after = [
        row | {"price": Decimal(600 + number % 997) + CENT} if number % 200 == 150 else row
        for number, row in enumerate(done)
    ]
    return job(suffix, "Raise all prices by 10%", rows, done, after, after[-50]["price"])


def _restyled(size, **style):
    rows = stock(size)
    done = changed(rows, size // 3, price=Decimal("777.25"))
    after = as_csv(changed(done, spot(rows), aisle="attic"), **style)
    return few_edits(size)._replace(after={"stock.csv": after})


def requote(size):
    return _restyled(size, cell='"{}"')


def line_ends(size):
    return _restyled(size, end="\r\n")


def _totalled(rows):
    total = sum(row["price"] for row in rows)
    return [*rows, {"id": "Total", "product": "", "aisle": "", "price": total}]


def stale_total(size):
    rows = stock(size)
    done = changed(rows, size // 3, price=Decimal("777.25"))
    before, intended = _totalled(rows), _totalled(done)
    request = f"Set the price of {rows[size // 3]['id']} to 777.25"
    drift = f"expected {intended[-1]['price']}"
    return job("csv", request, before, intended, [*done, before[-1]], drift)


def computed_column(size):
    def extended(rows):
        counted = (row | {"aisle": 2 + row["id"] % 7} for row in rows)
        return [row | {"amount": row["aisle"] * row["price"]} for row in counted]

    rows = stock(size)
    done = extended(raised(rows))
    after = changed(done, spot(done), amount=Decimal("98765.43"))
    return job("csv", "Raise all prices by 10%", extended(rows), done, after, "98765.43")


def _workload(make, *suffix):
    def workload(size):
        before, _, after, request, drift = make(size, *suffix)
        sides = ({path: text.encode() for path, text in side.items()} for side in (before, after))
        return Workload(*sides, request, drift)

    # The process that measures it looks it up by name.
    workload.__name__ = "_".join((make.__name__, "in", *(suffix or ["csv"])))
    globals()[workload.__name__] = workload
    return workload


IN_CSV = (
    *(few_edits, sort, shuffling_sort, reverse, split, merge, rescale, sort_and_rescale),
    *(date_format, recode, add_column, drop_column, rename_column, remove_by_word),
    *(remove_by_bound, many_findings, requote, line_ends, stale_total, computed_column),
)
IN_EVERY_FORMAT = (few_edits, shuffling_sort, rescale, remove_by_word)
# Each of these sizes makes a file of 4 to 8 MB.
SIZES = {"md": 200_000, "jsonl": 100_000, "json": 50_000, "yaml": 50_000}

WORKLOADS = {_workload(make): 200_000 for make in IN_CSV} | {
    _workload(make, suffix): size for suffix, size in SIZES.items() for make in IN_EVERY_FORMAT
}
