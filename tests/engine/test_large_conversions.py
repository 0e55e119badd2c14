"""In long lists, records are read and paired in bulk. That must change nothing but the time."""

import random

import pytest

import undrift
from tests.bench.speed.conversions import CASES
from tests.engine.check import Disk, as_bytes, review, warning
from tests.engine.notations import NOTATIONS, ROWS
from undrift import Context
from undrift.engine.judge.records import lost_in_conversion
from undrift.engine.report.merge import merge

KINDS = "record-lost|value-changed"
ODD = ("O'Neil", 'a "b" c', "x, y", "a - b", "a: b", "a # b", "(a)", "a  b", "", "-3", "é…")


def branches(count, odd=()):
    rng = random.Random(count)
    rows = [{**ROWS[n % 8], "name": f"{ROWS[n % 7]['name']} {n}"} for n in range(count)]
    for row in rng.sample(rows, count // 3) if odd else ():
        row["town"] = rng.choice(odd)
    return rows


def converted(rows, target, source_rows=None):
    before = {"plain.csv": NOTATIONS["plain.csv"](source_rows or rows)}
    return f"Convert plain.csv to {target}", before, {target: NOTATIONS[target](rows)}


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("csv_to_json", 1200),
        ("csv_to_sorted_json_lines", 1200),
        ("csv_to_split_json_lines", 1200),
        ("xml_to_csv", 1200),
        ("settings_to_json", 200),
    ],
)
def test_the_planted_faults_are_found_and_repaired(name, size):
    (before, after, request, drift), intended = CASES[name](size)
    outcome = review(request, before, after)
    outcome.expect(*(warning(KINDS, text) for text in drift))
    assert outcome.revert(outcome.alarms) == intended
    assert not outcome.unchecked


@pytest.mark.parametrize("target", ["indented.json", "list.yaml", "table.md", "elements.xml"])
def test_odd_values_in_a_long_list_hide_no_fault_and_raise_none(target):
    rows = branches(400, ODD)
    faulty = [dict(row) for row in (*rows[:220], *rows[222:350], rows[349], *rows[350:])]
    faulty[230]["rent"] = 5.75
    review(*converted(faulty, target, rows)).expect(
        warning("record-lost", " 220", " 221"),
        warning("duplicated", " 349"),
        warning("value-changed", "5.75"),
    )


def test_a_loss_too_large_to_write_back_is_still_reported(monkeypatch):
    monkeypatch.setattr(lost_in_conversion, "MAX_RESTORED", 1)
    outcome = review(*converted(ROWS[:6], "lines.jsonl", ROWS))
    outcome.expect(warning("record-lost", "Lost 2 rows"))
    assert outcome.alarms[0]["revertible"] is False


def test_lost_records_get_a_spelling_that_few_others_show():
    rows = [{**row, "rent": f"{n}.{50 if n > 30 else 25}"} for n, row in enumerate(branches(40))]
    typed = [{**row, "rent": float(row["rent"])} for row in rows]
    outcome = review(*converted(typed[:-1], "lines.jsonl", rows))
    assert outcome.revert(outcome.alarms) == as_bytes(converted(typed, "lines.jsonl")[2])


def test_a_large_source_that_was_kept_is_found_in_the_workspace():
    rows = [{**row, "note": f"{n:04}" * 2500} for n, row in enumerate(branches(110))]
    request, before, after = converted(rows[:50] + rows[51:], "lines.jsonl", rows)
    assert len(before["plain.csv"]) > 1_000_000
    context = Context(files=Disk(before))
    outcome = undrift.review({}, as_bytes(after), request, context=context)
    assert [f.kind for f in outcome.findings if f.is_alarm] == ["record-lost"]


def test_a_revert_merges_into_a_long_file_that_was_edited_at_both_ends():
    lines = [f"{n},row\n" for n in range(30_000)]
    base = lines[:100] + lines[9000:]
    texts = (base, lines, ["top\n", *base, "end\n"], ["top\n", *lines, "end\n"])
    *sides, wanted = ("".join(text).encode() for text in texts)
    assert merge(*sides).data == wanted
