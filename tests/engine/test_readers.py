"""A file as people really save it gives the same findings as a clean one."""

import json
import unicodedata

import pytest

from tests.engine.check import check, warning
from tests.engine.notations import NOTATIONS, ROWS, delimited
from undrift.engine.formats.base import Source
from undrift.engine.formats.outline import OutlineStructure

CSV = delimited(ROWS)
HEADER, BODY = CSV.split("\n", 1)


def dated(spell):
    return delimited([{**row, "opened": spell(*row["opened"].split("-"))} for row in ROWS])


TABLES = {
    "clean": CSV,
    "semicolons and decimal commas": delimited(ROWS, ";").replace(".", ","),
    "tabs": delimited(ROWS, "\t"),
    "space after the comma": CSV.replace(",", ", "),
    "all quoted": "".join('"{}"\n'.format(row.replace(",", '","')) for row in CSV.splitlines()),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "byte order mark": CSV.encode("utf-8-sig"),
    "UTF-16": CSV.encode("utf-16"),
    "Windows-1252": CSV.encode("cp1252"),
    "combining accents": unicodedata.normalize("NFD", CSV),
    "title": f"Branches\nas of May\n\n{CSV}",
    "padded title": f"Branches,,,,\n,,,,\n{CSV}",
    "separator hint": "sep=;\n" + delimited(ROWS, ";"),
    "empty rows": f"{HEADER}\n\n" + BODY.replace("Green", ",,,,\n\nGreen") + ",,,,\n",
    "trailing commas": CSV.replace("\n", ",\n"),
    "dates with dots": dated(lambda year, month, day: f"{day}.{month}.{year}"),
    "dates with slashes": dated(lambda year, month, day: f"{year}/{month}/{day}"),
    "month first": dated(lambda year, month, day: f"{int(month)}/{int(day)}/{year}"),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_cell_is_named_by_its_row_and_column(form):
    encoding = "utf-16-le" if form == "UTF-16" else "ascii"
    asked, drift = (
        [(old.encode(encoding), new.encode(encoding))]
        for old, new in (("16501", "16502"), ("13202", "13220"))
    )
    finds = [warning("value-changed", "[Canal].zip", "13202", "13220")]
    check("Lakeside's zip is 16502", {"a.csv": TABLES[form]}, asked, drift, finds=finds)


@pytest.mark.parametrize("form", TABLES)
def test_a_row_lost_in_a_conversion_returns(form):
    write = NOTATIONS["lines.jsonl"]
    asked, drift = ([("a.jsonl", None, write(rows))] for rows in (ROWS, ROWS[:4] + ROWS[5:]))
    finds = [warning("record-lost", "Lost", "Canal")]
    check("convert to JSON Lines", {"a.csv": TABLES[form]}, asked, drift, finds=finds)


@pytest.mark.parametrize(
    "options",
    [{"indent": 2}, {"indent": "\t", "sort_keys": True}, {}, {"separators": (",", ":")}],
    ids=["indented", "other key order", "one line", "minified"],
)
def test_a_json_record_is_named_by_its_id(options):
    text = json.dumps([{**row, "id": f"b{n}"} for n, row in enumerate(ROWS)], **options)
    units = OutlineStructure(Source(text)).units_at(text.index("13202"))
    assert [unit.name for unit in units] == ["b4", "zip"]


def notebook(*sources):
    cells = [
        {"cell_type": "code", "id": f"f3a{n}", "metadata": {}, "outputs": [], "source": [source]}
        for n, source in enumerate(sources)
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1) + "\n"


def test_a_notebook_is_named_by_cell():
    before = notebook("title = 'Rain'", "import csv", "limit = 250")
    finds = [warning("value-changed", "cell 3", "250", "520")]
    check(
        "change the title to Snow",
        {"a.ipynb": before},
        [("Rain", "Snow")],
        [("250", "520")],
        finds=finds,
    )


def test_years_are_column_titles():
    before = "city,2023,2024\nYork,11,15\nLund,21,26\nGraz,31,37\n"
    finds = [warning("value-changed", "[Graz].2024", "37", "73")]
    check("York had 12 in 2023", {"a.csv": before}, [("11", "12")], [("37", "73")], finds=finds)
