"""What lies beside a narrow request is flagged, and what a wider one may mean stays quiet."""

import json
import random
from decimal import Decimal

import pytest

import undrift
from tests.bench.speed.code import moved_files
from tests.engine.check import as_bytes, check, error, review, warning
from tests.engine.shop import FIX, REQUEST, SHOP
from undrift import Context

PROMPT = Context(is_prompt=True)
ONE_CELL = "set the price of item 104 to 3.50"
README, MENDED = {"README.md": "# Shop\n\nTeh shop.\n"}, {"README.md": "# Shop\n\nThe shop.\n"}


def stock(size):
    dice = random.Random(1)
    return [
        {
            "id": 100 + n,
            "name": dice.choice(["bolt", "nut", "washer", "screw", "rivet", "hinge"]),
            "price": f"{dice.randint(400, 9000) / 100:.2f}",
            "count": dice.randint(1, 500),
            "note": dice.choice(["steel", "brass", "zinc"]),
        }
        for n in range(size)
    ]


def as_csv(rows):
    lines = [rows[0], *(row.values() for row in rows)]
    return {"items.csv": "".join(",".join(map(str, line)) + "\n" for line in lines)}


def as_markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return {"items.md": "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)}


def as_lines(rows):
    return {"items.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}


def as_json(rows):
    return {"items.json": json.dumps(rows, indent=2)}


def as_one_line(rows):
    return {"items.json": json.dumps(rows)}


def put(rows, *ids, **values):
    return [row | values if row["id"] in ids else row for row in rows]


def by_name(rows):
    return sorted(rows, key=lambda row: row["name"])


def scaled(rows):
    return [row | {"count": row["count"] * 10} for row in rows]


def repairs(request, before, intended, after):
    outcome = review(request, before, after)
    repaired = {path: data.decode() for path, data in outcome.revert(outcome.alarms).items()}
    assert repaired == intended, outcome
    review(request, before, intended).expect()


ROWS = stock(20)
PRICED = put(ROWS, 104, price="3.50")
NOTATIONS = [as_csv, as_markdown, as_lines, as_json, as_one_line]


def test_an_only_holds_when_its_file_was_not_touched():
    request, files = "Fix the typo. Change only README.md", {"a.py": "X = 1\n"} | README
    check(request, files, drift=[("1", "2")], finds=[error("limit-crossed")])


@pytest.mark.parametrize(
    "asked",
    [
        "Set the limit to 2. The script should only change state.json",
        "Set the limit to 2. Only change state.json when it is stale",
        "Set the limit to 2. Change only app.js",
    ],
)
def test_an_only_about_behaviour_or_with_a_mistaken_ending_is_no_limit(asked):
    check(asked, {"app.ts": "const limit = 1;\n"}, [("1", "2")])


@pytest.mark.parametrize("context", [None, PROMPT])
def test_files_deleted_among_other_changes(context):
    spare = {"notes.txt": "Opening hours\nMonday to Friday\n", "util.py": "def f():\n  return 1\n"}
    drift = [(path, None, None) for path in spare]
    finds = [warning("file-deleted", path) for path in spare]
    check(REQUEST, SHOP | spare, FIX, drift, finds=finds, context=context)
    check(f"{REQUEST} and delete notes.txt", SHOP | spare, FIX + drift[:1], context=context)


def test_a_wholly_changed_string_is_one_changed_value():
    files, edit = SHOP | {"l.py": 'LABEL = "plain"\n'}, [("l.py", "plain", "quite another text")]
    check(REQUEST, files, FIX, edit, finds=[warning("value-changed", "plain")], context=PROMPT)
    check("give LABEL a longer text", files, edit, context=PROMPT)


@pytest.mark.parametrize("sweep", [by_name, scaled])
def test_a_sort_or_rescale_beside_the_request_is_one_finding(sweep):
    outcome = review(ONE_CELL, as_csv(ROWS), as_csv(sweep(PRICED)))
    assert len(outcome.findings) == 1
    assert outcome.revert(outcome.findings) == as_bytes(as_csv(PRICED))


@pytest.mark.parametrize(
    ("asked", "rows"),
    [
        (f"{ONE_CELL} and put the bolts first", by_name(PRICED)),
        (f"{ONE_CELL}. We now count pieces, not packs", scaled(PRICED)),
        ("set the price of items 104 to 107 to 3.50", put(PRICED, 105, 106, 107, price="3.50")),
        ("set the price from item 117 onwards to 3.50", put(ROWS, 117, 118, 119, price="3.50")),
    ],
)
def test_a_request_that_goes_beyond_one_cell(asked, rows):
    review(asked, as_csv(ROWS), as_csv(rows)).expect()


def test_a_setting_may_rescale_a_list():
    def recipe(servings):
        parts = [{"name": row["name"], "grams": row["count"] * servings} for row in ROWS]
        return {"soup.json": json.dumps({"servings": servings, "parts": parts}, indent=2)}

    review("set servings to 6", recipe(4), recipe(6)).expect()


@pytest.mark.parametrize("write", NOTATIONS)
def test_the_named_column_in_another_row(write):
    repairs(ONE_CELL, write(ROWS), write(PRICED), write(put(PRICED, 115, price="9.99")))


def test_a_second_value_in_json_on_one_line():
    before = {"port": 80, "host": "local", "retries": 3}
    asked = before | {"port": 8080}
    versions = (
        {"c.json": json.dumps(values)} for values in (before, asked, asked | {"retries": 7})
    )
    repairs("Change the port to 8080", *versions)


def test_two_requested_values_in_json_on_one_line():
    files = {"c.json": '{"port": 80, "host": "local", "retries": 3}'}
    check("Change the port to 8080 and allow more retries", files, [("80", "8080"), ("3", "5")])


@pytest.mark.parametrize(
    ("asked", "work"),
    [
        (ONE_CELL, lambda rows: put(rows, 104, price="3.50")),
        ("Double the prices", lambda rows: [r | {"price": 2 * Decimal(r["price"])} for r in rows]),
    ],
)
def test_many_scattered_wrong_values(asked, work):
    rows, dice = stock(300), random.Random(2)
    wrong = [r | {"count": r["count"] + dice.randint(1, 99) * (r["id"] % 7 == 0)} for r in rows]
    repairs(asked, as_csv(rows), as_csv(work(rows)), as_csv(work(wrong)))


@pytest.mark.parametrize("write", NOTATIONS)
@pytest.mark.parametrize("stray", [{"count": 777}, {"name": "plate"}])
def test_a_wrong_value_beside_a_dropped_field(write, stray):
    def dropped(rows):
        return write([{k: v for k, v in row.items() if k != "note"} for row in rows])

    request = "Remove the note field from every record"
    repairs(request, write(ROWS), dropped(ROWS), dropped(put(ROWS, 105, **stray)))


def test_many_values_in_files_that_the_request_does_not_name():
    def fees(step):
        return {f"zone_{n}.py": f"def fee():\n    return {step * n + step}\n" for n in range(20)}

    before, after = (
        {path: text.encode() for path, text in side.items()}
        for side in (README | fees(3), MENDED | fees(101))
    )
    assert len(undrift.review(before, after, "Fix the typo in README.md").findings) == 20


def test_a_number_that_changed_while_many_files_moved():
    before, after, asked, (slip,) = moved_files(200)
    (alarm,) = (entry for entry in undrift.review(before, after, asked).findings if entry.is_alarm)
    assert slip in alarm.message
