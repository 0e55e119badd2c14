"""Held-out tasks on workbooks."""

from tests.office.tasks.task import Task, steps
from tests.office.tasks.workbook_edits import (
    add_sheet,
    drop_conditional_formats,
    drop_sheet,
    drop_validation,
    each,
    freeze,
    insert_row,
    leave,
    on,
    put,
    sort,
    substitute,
)
from tests.office.tasks.workbooks import DAY, budget, invoices, stock

TASKS = (
    Task(
        "other-sheet-frozen",
        budget,
        "Rename Courier to Postage and couriers",
        put("Budget", A13="Postage and couriers"),
        freeze(budget, "Summary", "B2:B5"),
    ),
    Task(
        "protected-sheet-lost",
        invoices,
        "Kestrel Print are on 30 day terms now",
        put("Clients", C3=30),
        drop_sheet("Bank"),
    ),
    Task(
        "validation-lost-in-sort",
        budget,
        "sort the budget lines alphabetically",
        sort("Budget", "A2:F15", 0),
        drop_validation("Budget"),
    ),
    Task(
        "name-retargeted",
        budget,
        "make the contingency 7.5%",
        put("Assumptions", B3=0.075),
        lambda book: setattr(book.defined_names["Euro"], "attr_text", "Assumptions!$B$4"),
    ),
    Task(
        "hidden-row-shown",
        stock,
        "the count was done in April not March, fix the report tab",
        put("Report", B3="April"),
        on("Stock", lambda sheet: setattr(sheet.row_dimensions[20], "hidden", False)),
    ),
    Task(
        "chart-lost-with-new-sheet",
        budget,
        "Add a Sign-off sheet with Role and Date columns and rows for Finance director and Chair",
        add_sheet("Sign-off", ["Role", "Date"], ["Finance director"], ["Chair"]),
        on("Summary", lambda sheet: sheet._charts.clear()),
    ),
    Task(
        "formula-constant-changed",
        invoices,
        "mark INV-1008 and INV-1011 as paid",
        put("Invoices", G9="Paid", G12="Paid"),
        put("Invoices", E25="=ROUND(D25*0.175,2)"),
    ),
    Task(
        "sort-tears-quantities",
        budget,
        "Group the budget rows by team please",
        sort("Budget", "A2:F15", 1),
        leave(budget, "Budget", "C2:C15"),
    ),
    Task(
        "last-rows-lost",
        invoices,
        "Add a Due column, 30 days after the invoice date",
        steps(
            put("Invoices", I1="Due"),
            each("Invoices", "I2:I41", lambda cell: f"=C{cell.row}+30"),
            each("Invoices", "I2:I41", lambda _: DAY, "number_format"),
        ),
        on("Invoices", lambda sheet: sheet.delete_rows(38, 4)),
    ),
    Task(
        "cell-changed-in-insert",
        stock,
        "New product after P-107: P-130, Shelf pin 5 mm, North, 400 on hand at 0.15",
        insert_row("Stock", 10, "P-130", "Shelf pin 5 mm", "North", 400, 0.15, None, None),
        put("Stock", C17="Dock"),
    ),
    Task(
        "cells-cleared",
        stock,
        "Change the reorder threshold from 50 to 75",
        each("Stock", "G2:G25", lambda cell: cell.value.replace("<50", "<75")),
        each("Stock", "C22:C25", lambda _: None),
    ),
    Task(
        "conditional-format-lost-in-recode",
        invoices,
        "Use Cancelled instead of Void in the status column and its dropdown",
        steps(
            substitute("Void", "Cancelled"),
            on(
                "Invoices",
                lambda sheet: setattr(
                    sheet.data_validations.dataValidation[0], "formula1", '"Open,Paid,Cancelled"'
                ),
            ),
        ),
        drop_conditional_formats("Invoices"),
    ),
)
