"""Tables so large that only a sample of their rows is read, and all the others are checked."""

from decimal import Decimal

import pytest

import undrift
from tests.bench.speed import tables
from tests.bench.speed.tables import as_csv, changed, job, raised, spot, stock
from tests.engine.check import review
from undrift.engine.diff import bulks
from undrift.engine.diff.lines import common_runs
from undrift.engine.judge.tables import screening

SIZE = 700


@pytest.fixture(autouse=True)
def early_folding(monkeypatch):
    monkeypatch.setattr(bulks, "MIN_CHANGED_LINES", 80)


def repaired(work, context=None):
    outcome = review(work.request, work.before, work.after, context)
    assert outcome.revert(outcome.alarms) == {p: t.encode() for p, t in work.intended.items()}
    assert not outcome.report.unchecked
    return outcome


def messages(work):
    sides = ({p: t.encode() for p, t in side.items()} for side in (work.before, work.after))
    return [entry.message for entry in undrift.review(*sides, work.request).findings]


@pytest.mark.parametrize(
    ("make", "suffix"),
    [
        *((make, ()) for make in (tables.sort, tables.split, tables.merge, tables.requote)),
        *((make, ()) for make in (tables.sort_and_rescale, tables.date_format, tables.recode)),
        *((make, ()) for make in (tables.add_column, tables.drop_column, tables.computed_column)),
        (tables.remove_by_bound, ()),
        (lambda _: tables.many_findings(800), ()),
        (tables.rescale, ("md",)),
        (tables.remove_by_word, ("jsonl",)),
        (tables.shuffling_sort, ("json",)),
        (tables.rescale, ("yaml",)),
    ],
)
def test_the_planted_fault_is_repaired_and_nothing_else(make, suffix):
    repaired(make(SIZE, *suffix))


@pytest.mark.parametrize("make", [tables.rescale, tables.reverse, tables.remove_by_word])
def test_reading_every_row_gives_the_same_findings(make, monkeypatch):
    in_bulk = messages(make(SIZE))
    monkeypatch.setattr(bulks, "MIN_CHANGED_LINES", 10 * SIZE)
    assert messages(make(SIZE)) == in_bulk


def test_counts_and_spans_include_the_rows_that_were_not_read():
    rows = stock(SIZE)
    (work,) = repaired(
        job("csv", "Raise prices by 10%", rows, *[raised(rows)] * 2)
    ).report.explained
    assert work.message.startswith("Changed 700 values")
    assert [(span.first_line, span.last_line) for span in work.spans] == [(2, 701)] * 2


def test_a_sort_and_a_rescale_revert_apart():
    rows = stock(SIZE)
    work = tables.sort_and_rescale(SIZE)
    outcome = review(work.request, work.before, work.intended)
    reverted = {
        e.kind: outcome.report.revert([e.id])["stock.csv"] for e in outcome.report.explained
    }
    assert reverted == {
        "moved": as_csv(raised(rows)).encode(),
        "value-changed": as_csv(sorted(rows, key=lambda row: row["price"])).encode(),
    }


def test_a_price_left_behind_shows_among_those_that_the_rule_leaves_alone():
    rows = [row | {"price": row["price"] * (n % 4 > 0)} for n, row in enumerate(stock(SIZE))]
    done = raised(rows)
    repaired(job("csv", "Raise all prices by 10%", rows, done, changed(done, 333, **rows[333])))


def test_a_row_outside_the_condition_is_not_excused_by_fitting_the_rule():
    rows = stock(2 * SIZE)
    pairs = zip(rows, raised(rows), strict=True)
    done = [new if old["aisle"] == "linen" else old for old, new in pairs]
    stray = next(n for n in range(spot(rows), len(rows)) if rows[n]["aisle"] != "linen")
    after = changed(done, stray, **raised(rows)[stray])
    repaired(job("csv", "Raise the linen prices by 10%", rows, done, after))


@pytest.mark.parametrize("kept", [slice(100), slice(None, None, 2)])
def test_many_rows_lost_unasked_are_one_finding(kept):
    rows = stock(SIZE)
    done = changed(rows, 10, price=Decimal("777.25"))
    work = job("csv", "Set the price of 100010 to 777.25", rows, done, done[kept])
    assert len(repaired(work).alarms) == 1


def test_changes_by_no_rule_past_the_limit_are_listed_as_unchecked(monkeypatch):
    monkeypatch.setattr(screening, "MAX_READ", 100)
    rows = stock(SIZE)
    done = [row | {"price": other["price"]} for row, other in zip(rows, stock(999), strict=False)]
    work = job("csv", "Update the prices", rows, done, done)
    (file,) = review(work.request, work.before, work.after).report.unchecked
    assert "not judged one by one" in file.reason


def test_a_total_is_checked_over_all_rows():
    repaired(tables.stale_total(SIZE))


def test_a_sort_keeps_each_of_its_equal_rows():
    rows = [{"aisle": row["aisle"], "product": row["product"][:2]} for row in stock(SIZE)]
    done = sorted(rows, key=lambda row: (row["product"], row["aisle"]))
    repaired(job("csv", "Sort by product", rows, done, tables.without(done, spot(done))))


def test_a_total_column_is_checked_in_a_wide_table():
    def summed(rows):
        return [{"name": f"shop{n}"} | r | {"total": sum(r.values())} for n, r in enumerate(rows)]

    rows = [{f"w{n}": 100 + (row * n * n + row) % 89 for n in range(20)} for row in range(8)]
    done = summed(changed(rows, 3, w2=555))
    stale = changed(summed(rows), 3, w2=555)
    repaired(job("csv", "Set w2 of shop3 to 555", summed(rows), done, stale))


def test_a_dropped_first_column_returns_in_rows_that_also_moved():
    rows = stock(200)
    done = [{key: row[key] for key in list(row)[1:]} for row in raised(rows)]
    work = job("csv", "Sort by product", rows, done, sorted(done, key=lambda row: row["product"]))
    assert "safely" not in str(review(work.request, work.before, work.after).report.unchecked)


def test_huge_sequences_stay_aligned_after_a_loss():
    old = [number % 97 for number in range(60_000)]
    new = old[:10] + old[15:59_000] + old[59_001:]
    assert sum(run.length for run in common_runs(old, new)) == len(new)
