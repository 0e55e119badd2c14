import datetime
import json

import pytest
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.formula import ArrayFormula

import undrift
from tests.office import programs
from tests.office.files import Review, packed, parts, patched, rows, workbook
from tests.office.reading import read
from tests.office.tasks import workbook_edits as edits
from tests.office.tasks.workbooks import budget, invoices, stock

ITEMS = [("Paper", 12, 4), ("Toner", 3, 60), ("Stamps", 80, 1), ("Folders", 25, 2), ("Pens", 40, 3)]
SHEET = "xl/worksheets/sheet1.xml"


def costs(items=ITEMS, first=2):
    """With a running balance, and a total below."""
    lines = [
        [*item, f"=B{n}*C{n}", f"=D{n}" if n == first else f"=E{n - 1}+D{n}"]
        for n, item in enumerate(items, first)
    ]
    total = ["Total", None, None, f"=SUM(D{first}:D{first + len(items) - 1})", None]
    return [["Item", "Count", "Price", "Cost", "Spent"], *lines, total]


def review(before, after, request):
    return Review("costs.xlsx", before, after, request)


def test_formulas_that_became_values_are_one_finding_and_only_their_sheet_is_rewritten():
    frozen = costs()
    for line in frozen[1:-1]:
        line[3] = line[1] * line[2]
    frozen[1][0] = "Card"
    after = workbook(Budget=frozen, Notes=[["Ask for quotes"]])
    result = review(workbook(Budget=costs(), Notes=[["Ask for quotes"]]), after, "Call Paper Card")
    assert result.messages == ["Budget!D2:D6: 5 formulas became fixed values"]
    assert rows(result.reverted(), "Budget") == costs([("Card", 12, 4), *ITEMS[1:]])
    old, new = parts(after), parts(result.reverted())
    assert {name for name in {*old, *new} if old.get(name) != new.get(name)} == {SHEET}


@pytest.mark.parametrize(
    ("items", "request_"),
    [
        ([*ITEMS[:2], ("Glue", 5, 2), *ITEMS[2:]], "Add 5 Glue at 2"),
        ([*ITEMS, ("Glue", 5, 2)], "Add 5 Glue at 2"),
        (ITEMS[:2] + ITEMS[3:], "Remove Stamps"),
    ],
)
def test_formulas_that_shift_with_their_rows_are_unchanged(items, request_):
    result = review(workbook(Budget=costs()), workbook(Budget=costs(items)), request_)
    assert result.findings == []
    work = [entry for entry in result.explained if entry["rule"] != "saved-anew"]
    assert rows(result.reverted(work), "Budget") == costs()


@pytest.mark.parametrize("lost", [1, 2, 4])
def test_a_lost_row_returns_into_the_total_and_the_balance(lost):
    wanted = [("Paper", 15, 4), *ITEMS[1:]]
    after = workbook(Budget=costs(wanted[:lost] + wanted[lost + 1 :]))
    result = review(workbook(Budget=costs()), after, "Set the count of Paper to 15")
    assert result.messages == [f"Budget, row {lost + 2}: lost row `{ITEMS[lost][0]}`"]
    assert rows(result.reverted(), "Budget") == costs(wanted)


def test_formulas_that_a_script_did_not_shift_are_found_and_shifted():
    book = programs.load("a.xlsx", before := workbook(Budget=costs()))
    book.active.insert_rows(4)
    for column, value in enumerate(["Glue", 5, 2, "=B4*C4", "=E3+D4"], 1):
        book.active.cell(4, column, value)
    result = review(before, programs.save(book), "Add 5 Glue at 2")
    assert [entry["kind"] for entry in result.alarms] == ["formula-changed"]
    mended = rows(result.reverted(), "Budget")
    assert [line[3] for line in mended[4:]] == ["=B5*C5", "=B6*C6", "=B7*C7", "=SUM(D2:D7)"]


def test_a_lost_row_returns_into_columns_that_were_added_since():
    table = [["Item", "Count", "Price"], *map(list, ITEMS)]
    wider = [[a, "Shop" if a == "Item" else "Depot", b, c] for a, b, c in table if a != "Stamps"]
    result = review(workbook(Budget=table), workbook(Budget=wider), "Add a Shop column with Depot")
    assert rows(result.reverted(), "Budget")[3] == ["Stamps", None, 80, 1]


def test_an_empty_cell_goes_with_its_new_column_and_not_with_a_row_that_was_lost():
    items = [[f"Item {n}", n % 7 + 1, n + 0.5] for n in range(1500)]
    head, total = ["Item", "Count", "Price"], ["Total", None, 1]
    wider = [
        [*head, "Shop"],
        *([*item, f"Depot {n}"] for n, item in enumerate(items)),
        [*total, None],
    ]
    after = workbook(Budget=wider[:40] + wider[41:])
    result = review(workbook(Budget=[head, *items, total]), after, "Add a Shop column")
    assert result.messages == ["Budget, row 41: lost row `Item 39`"]
    assert rows(result.reverted(), "Budget") == [*wider[:40], [*items[39], None], *wider[41:]]


def test_a_stale_result_is_dropped_and_worked_out_on_opening():
    after = patched(budget.data, SHEET, b"<v>3400</v>", b"<v>3900</v>")
    result = review(budget.data, after, "Make the header bold")
    mended = parts(result.reverted(result.findings))
    assert b'fullCalcOnLoad="1"' in mended["xl/workbook.xml"]
    assert b"<v>6800</v>" in parts(after)[SHEET]
    assert b"<v>6800</v>" not in mended[SHEET]


def test_cached_results_shared_formulas_and_styles_are_no_change():
    for base in (budget, invoices, stock):
        result = Review(base.path, base.data, base.edited(), "Save it")
        assert result.findings == []
        assert [entry["rule"] for entry in result.explained] == ["saved-anew"]


def test_a_renamed_sheet_keeps_its_formulas():
    before = workbook(Rates=[["VAT", 0.2]], Costs=[["Paper", "=12*Rates!B1"]])
    after = workbook(**{"Tax rates": [["VAT", 0.2]], "Costs": [["Paper", "=12*'Tax rates'!B1"]]})
    result = review(before, after, "Rename the Rates sheet to Tax rates")
    assert result.findings == []
    work = [entry for entry in result.explained if entry["rule"] != "saved-anew"]
    assert rows(result.reverted(work), "Costs") == [["Paper", "=12*Rates!B1"]]


def test_a_reference_to_another_workbook_does_not_shift():
    def sheet(items):
        return workbook(Budget=[["Rate", "=SUM([1]Rates!A1:A4)"], *map(list, items)])

    result = review(sheet(ITEMS), sheet([("Paper", 15, 4), *ITEMS[2:]]), "Set Paper's count to 15")
    assert rows(result.reverted(), "Budget")[0][1] == "=SUM([1]Rates!A1:A4)"
    assert result.messages == ["Budget, row 3: lost row `Toner`"]


def test_values_of_every_type_come_back_as_they_were():
    odd = ["a | b", " padded ", "two\nlines", "007", "12", True, 0.1 + 0.2, "#N/A", "\\"]
    line = ["Odd", *odd, datetime.datetime(2026, 3, 1, 9, 30)]
    before = workbook(Data=[["Kind", "Value"], ["Plain", 1], line, ["Last", 2]])
    after = workbook(Data=[["Kind", "Value"], ["Plain", 5], ["Last", 2]])
    result = review(before, after, "Set the value of Plain to 5")
    assert rows(result.reverted(), "Data")[2] == rows(before, "Data")[2]


def test_an_array_formula_and_a_format_come_back_with_their_settings():
    book = programs.load("a.xlsx", workbook(Budget=costs()))
    book.active["G2"] = ArrayFormula("G2:G3", "=B2:B3*2")
    rule = CellIsRule("greaterThan", ["50"], fill=PatternFill(bgColor="FFFF0000"))
    book.active.conditional_formatting.add("C2:C6", rule)
    after = costs([("Paper", 15, 4), *ITEMS[1:]])
    after[1] += [None, 24]
    result = review(programs.save(book), workbook(Budget=after), "Set the count of Paper to 15")
    sheet = programs.load("a.xlsx", result.reverted()).active
    assert (sheet["G2"].value.ref, sheet["G2"].value.text) == ("G2:G3", "=B2:B3*2")
    assert sheet.conditional_formatting["C2:C6"][0].dxf.fill.bgColor.rgb == "FFFF0000"


def test_a_lost_column_returns_into_its_table():
    def drop_column(book):
        sheet = book.active
        (table,) = sheet.tables.values()
        sheet.delete_cols(sheet.max_column)
        table.tableColumns.pop()
        table.ref = table.autoFilter.ref = sheet.dimensions

    result = Review(stock.path, stock.data, stock.edited(drop_column), "Make the header bold")
    assert result.messages == ["Stock!G1:G25: removed column `Action` in 24 rows"]
    assert read(stock.path, result.reverted()) == read(stock.path, stock.data)


def test_a_repair_that_is_not_safe_shows_the_loss_and_offers_the_whole_file():
    relation = b'<Relationship Id="x" Type="a/connections" Target="connections.xml"/></Rel'
    after = workbook(Budget=costs())
    linked = patched(after, "xl/_rels/workbook.xml.rels", b"</Rel", relation)
    before = packed(parts(linked) | {"xl/connections.xml": b"<connections/>"})
    result = review(before, after, "Make the header bold")
    ((loss,), (whole,)) = result.alarms, result.explained
    assert loss["message"] == "costs.xlsx: lost the data connection"
    assert not loss["revertible"]
    assert whole["id"] in loss["reason"]
    assert result.reverted([loss]) == after
    assert result.reverted([whole]) == before


@pytest.mark.parametrize(
    ("base", "request_", "edit"),
    [
        (invoices, "We don't need the margin any more", lambda book: book.active.delete_cols(8)),
        (invoices, "Let people type any status", edits.drop_validation("Invoices")),
        (invoices, "Only keep the open ones", edits.delete_rows("Invoices", "Paid", "Void")),
        (budget, "The total shouldn't include stationery", edits.put("Budget", E16="=SUM(E2:E14)")),
        (budget, "Give the laptops a discount of 10%", edits.put("Budget", E3="=C3*D3*0.9")),
        (budget, "Set E3 to 9000", edits.put("Budget", E3=9000)),
        (budget, "Make it values only", edits.freeze(budget)),
    ],
)
def test_what_the_request_may_mean_is_no_alarm(base, request_, edit):
    assert Review(base.path, base.data, base.edited(edit), request_).messages == []


def test_the_reviewer_reads_cells_and_its_fix_is_written_into_the_sheet():
    def reviewer(question):
        assert "| Toner | 3 | 66 | =B3*C3 |" in question
        fix = {"old": "| 3 | 66 |", "new": "| 3 | 60 |"}
        finding = {"after": "costs.xlsx:4", "reason": "The price rose", "fix": [fix]}
        return json.dumps({"findings": [finding]})

    after = workbook(Budget=costs([ITEMS[0], ("Toner", 3, 66), *ITEMS[2:]]))
    sides = {"costs.xlsx": workbook(Budget=costs())}, {"costs.xlsx": after}
    report = undrift.review(*sides, "Look it over", context=undrift.Context(reviewer=reviewer))
    (finding,) = report.to_dict()["findings"]
    assert finding["rule"] == "reviewer"
    assert rows(report.revert([finding["id"]])["costs.xlsx"], "Budget") == costs()
