"""Targeted edits, sorts, splits, patterns and conditions in documents, down to the exact repair."""

import pytest

import undrift

HEADER = "id,item,unit_price,status\n"
ITEMS = "pear fig kiwi lime plum date yam leek kale okra corn bean".split()
ROWS = [
    f"{n},{item},{n * 7 % 13 + 1}.50,{'cancelled' if n % 4 == 0 else 'open'}\n"
    for n, item in enumerate(ITEMS, 1)
]
LEAFLET = "# Leaflet\n\n## 2. Dosage\n\nTake 5 mg daily.\n\n## 3. Storage\n\nKeep it cool.\n"
SETTINGS = "db:\n  host: alpha\n  pool:\n    max: 20\nlog:\n  level: info\n"


def table(rows):
    return HEADER + "".join(rows)


def without(rows, *ids):
    return [row for row in rows if int(row.partition(",")[0]) not in ids]


def scaled(row, factor):
    number, item, price, status = row.split(",")
    return f"{number},{item},{float(price) * factor:.2f},{status}"


RENAMED = [row.replace("fig", "guava") for row in ROWS]
SORTED = sorted(ROWS, key=lambda row: row.split(",")[1])
DEARER = [scaled(row, 1.1) for row in ROWS]
OPEN = [row for row in ROWS if "open" in row]
CANCELLED = [row for row in ROWS if "cancelled" in row]
RECODED = [row.replace("open", "pending") for row in ROWS]
BEFORE = {"o.csv": table(ROWS)}

# name: request, before, wanted, what the assistant left, the one alarm's message
CASES = {
    "lost rows": (
        "Rename fig to guava",
        BEFORE,
        {"o.csv": table(RENAMED)},
        {"o.csv": table(without(RENAMED, 7, 8, 9))},
        "3 rows lost: ids 7, 8, 9",
    ),
    "renamed column": (
        "Rename fig to guava",
        BEFORE,
        {"o.csv": table(RENAMED)},
        {"o.csv": table(RENAMED).replace("unit_price", "price")},
        "column `unit_price` renamed to `price`",
    ),
    "nested key": (
        "Set the log level to debug",
        {"c.yaml": SETTINGS},
        {"c.yaml": SETTINGS.replace("info", "debug")},
        {"c.yaml": SETTINGS.replace("info", "debug").replace("20", "200")},
        "`db.pool.max`: 20 became 200",
    ),
    "secret beside the requested key": (
        "Turn DEBUG on",
        {".env": "API_KEY=heron7\nDEBUG=false\n"},
        {".env": "API_KEY=heron7\nDEBUG=true\n"},
        {".env": "API_KEY=otter9\nDEBUG=true\n"},
        ".env: `API_KEY`: value changed (values hidden)",
    ),
    "another section": (
        "Edit only section 3: say to keep it dry",
        {"a.md": LEAFLET},
        {"a.md": LEAFLET.replace("cool", "cool and dry")},
        {"a.md": LEAFLET.replace("cool", "cool and dry").replace("5 mg", "50 mg")},
        "`2. Dosage`: 5 mg became 50 mg",
    ),
    "row lost in a sort": (
        "sort by item",
        BEFORE,
        {"o.csv": table(SORTED)},
        {"o.csv": table(without(SORTED, 5))},
        "row `5` lost",
    ),
    "row lost in a split": (
        "split o.csv into one file per status",
        BEFORE,
        {"open.csv": table(OPEN), "cancelled.csv": table(CANCELLED)},
        {"open.csv": table(without(OPEN, 7)), "cancelled.csv": table(CANCELLED)},
        "row `7` lost",
    ),
    "row that misses the condition": (
        "remove the cancelled orders",
        BEFORE,
        {"o.csv": table(OPEN)},
        {"o.csv": table(without(OPEN, 5))},
        "row `5` lost",
    ),
    "value that deviates": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table([*DEARER[:2], scaled(ROWS[2], 2), *DEARER[3:]])},
        "`[3].unit_price`: 9.50 became 19.00, expected 10.45",
    ),
    "value left behind": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table([*DEARER[:2], ROWS[2], *DEARER[3:]])},
        "`[3].unit_price`: 9.50 was left as it was, expected 10.45",
    ),
    "lost row returns scaled": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table(without(DEARER, 3))},
        "row `3` lost",
    ),
    "word left behind": (
        "replace open with pending everywhere",
        BEFORE,
        {"o.csv": table(RECODED)},
        {"o.csv": table([*RECODED[:2], ROWS[2], *RECODED[3:]])},
        "`[3].status`: open was left as it was, expected pending",
    ),
}


def encoded(files):
    return {path: text.encode() for path, text in files.items()}


def alarms_of(report):
    return [entry for entry in report.to_dict()["findings"] if entry["severity"] != "info"]


@pytest.mark.parametrize("name", CASES)
def test_the_drift_is_named_and_repaired_inside_the_result(name):
    request, before, wanted, after, message = CASES[name]
    report = undrift.review(encoded(before), encoded(after), request)
    assert [alarm["message"] for alarm in alarms_of(report)] == [message]
    assert report.revert(alarm["id"] for alarm in alarms_of(report)) == encoded(wanted)


@pytest.mark.parametrize("name", CASES)
def test_the_wanted_result_is_quiet(name):
    request, before, wanted, _, _ = CASES[name]
    assert alarms_of(undrift.review(encoded(before), encoded(wanted), request)) == []


def test_a_file_that_trips_the_engine_is_unchecked_and_the_rest_is_reviewed(monkeypatch):
    def trip(*_):
        raise IndexError

    monkeypatch.setattr("undrift.engine.formats.formats.TableStructure", trip)
    before = encoded({**BEFORE, "c.yaml": SETTINGS})
    after = encoded({"o.csv": table(OPEN), "c.yaml": SETTINGS.replace("info", "debug")})
    report = undrift.review(before, after, "Set the log level to debug")
    found = report.to_dict()
    assert found["unchecked"] == [{"path": "o.csv", "reason": "undrift failed on it (IndexError)"}]
    assert [entry["spans"][0]["path"] for entry in found["explained"]] == ["c.yaml"]
    assert report.revert(entry["id"] for entry in found["findings"])["o.csv"] == before["o.csv"]
