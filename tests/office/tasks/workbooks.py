"""The starting workbooks. Like Excel's own, they hold the results of their formulas."""

from datetime import datetime, timedelta

from lxml import etree
from openpyxl import Workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from tests.office import files, programs
from tests.office.tasks.task import base, picture

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
MONEY, DAY = "#,##0.00", "yyyy-mm-dd"
RED = PatternFill("solid", bgColor="FFFFC7CE")

TEAMS = ("Marketing", "Engineering", "Operations")
COSTS = (
    ("Trade fair stand", "Marketing", 2, 3400),
    ("Laptops", "Engineering", 8, 1150),
    ("Office rent", "Operations", 12, 2750),
    ("Brochures", "Marketing", 1500, 0.85),
    ("Cloud hosting", "Engineering", 12, 640),
    ("Cleaning", "Operations", 52, 95),
    ("Online adverts", "Marketing", 12, 480),
    ("Monitors", "Engineering", 10, 235),
    ("Insurance", "Operations", 1, 4180),
    ("Photography", "Marketing", 3, 720),
    ("Training courses", "Engineering", 6, 890),
    ("Courier", "Operations", 140, 12.5),
    ("Software licences", "Engineering", 25, 168),
    ("Stationery", "Operations", 4, 210),
)
CLIENTS = (
    ("Harbour Foods", "Bristol", 30),
    ("Kestrel Print", "Leeds", 14),
    ("Alder Joinery", "York", 30),
    ("Millbrook Dairy", "Exeter", 45),
    ("Quayside Marine", "Hull", 60),
)
PARTS = "Hex bolt,Wing nut,Washer,Wood screw,Wall plug,Hinge,Bracket,Cable tie".split(",")


class Formula(str):
    def __new__(cls, text, result):
        formula = super().__new__(cls, text)
        formula.result = result
        return formula


@base("budget.xlsx")
def budget():
    """Budget has its items in rows 2 to 15, and their total in row 16."""
    book, rows = _book(), []
    for n, (item, team, count, cost) in enumerate(COSTS, 2):
        net = Formula(f"=C{n}*D{n}", count * cost)
        gross = Formula(f"=E{n}*(1+VAT_rate)", net.result * 1.2)
        rows.append([item, team, count, cost, net, gross])
    net = sum(row[4].result for row in rows)
    sums = Formula("=SUM(E2:E15)", net), Formula("=SUM(F2:F15)", net * 1.2)
    head = "Item,Team,Quantity,Unit cost,Net,Gross"
    sheet = _sheet(book, "Budget", head, [*rows, ["Total", None, None, None, *sums]], DEF=MONEY)
    sheet["D4"].comment = Comment("Fixed until the lease is reviewed in June", "Finance")
    sheet.freeze_panes = "A2"
    _validate(sheet, "B2:B15", type="list", formula1="Lists!$A$2:$A$4")
    sheet.conditional_formatting.add("E2:E15", CellIsRule("greaterThan", ["5000"], fill=RED))

    by_team = [
        [team, Formula(f"=SUMIF(Budget!$B$2:$B$15,A{n},Budget!$E$2:$E$15)", _sum(rows, team, 4))]
        for n, team in enumerate(TEAMS, 2)
    ]
    reserve = ["Contingency", Formula("=Budget!E16*Reserve", net * 0.05)]
    summary = _sheet(book, "Summary", "Team,Spend", [*by_team, reserve], B=MONEY)
    chart = BarChart()
    chart.title = "Spend by team"
    chart.add_data(Reference(summary, 2, 1, 2, 4), titles_from_data=True)
    chart.set_categories(Reference(summary, 1, 2, 1, 4))
    summary.add_chart(chart, "D2")

    rates = [["VAT rate", 0.2], ["Contingency rate", 0.05], ["Headcount", 25], ["Euro rate", 1.17]]
    _sheet(book, "Assumptions", "Assumption,Value", rates)
    _sheet(book, "Lists", "Teams", [[team] for team in TEAMS]).sheet_state = "hidden"
    notes = [["Approved by the board in November"], ["Salaries are budgeted separately"]]
    _sheet(book, "Notes", "Note", notes)
    _name(book, VAT_rate="Assumptions!$B$2", Reserve="Assumptions!$B$3", Euro="Assumptions!$B$5")
    return _save(book)


@base("invoices.xlsx")
def invoices():
    """Invoices has INV-1001 to INV-1040 in rows 2 to 41. Its columns E and F share formulas."""
    book, rows = _book(), []
    for i, n in enumerate(range(2, 42)):
        net, day = 180 + i * 1373 % 4100, datetime(2026, 1, 5) + timedelta(i * 4)
        vat = Formula(f"=ROUND(D{n}*0.2,2)", round(net * 0.2, 2))
        gross = Formula(f"=D{n}+E{n}", net + vat.result)
        status = "Void" if i in (6, 21, 33) else "Open" if i % 3 == 1 else "Paid"
        client, margin = CLIENTS[i * i % 7 % 5 if i % 4 else 3][0], (18 + i * 7 % 23) / 100
        rows.append([f"INV-{1001 + i}", client, day, net, vat, gross, status, margin])
    head = "Invoice,Client,Date,Net,VAT,Gross,Status,Margin"
    sheet = _sheet(book, "Invoices", head, rows, C=DAY, DEF=MONEY, H="0%")
    sheet.column_dimensions["H"].hidden = True
    sheet.freeze_panes = "A2"
    _validate(sheet, "G2:G200", type="list", formula1='"Open,Paid,Void"')
    sheet.conditional_formatting.add("A2:G200", FormulaRule(['$G2="Open"'], fill=RED))

    billed = "=SUMIF(Invoices!$B$2:$B$200,A{},Invoices!$D$2:$D$200)"
    accounts = [
        [*client, Formula(billed.format(n), _sum(rows, client[0], 3))]
        for n, client in enumerate(CLIENTS, 2)
    ]
    clients = _sheet(book, "Clients", "Client,City,Terms,Billed", accounts, D=MONEY)
    clients.add_image(Image(picture("navy")), "F2")
    details = [["Company", "Fenwick Lane Supplies Ltd"], ["Account number", "00417265"]]
    _sheet(book, "Bank", "Field,Value", details).protection.sheet = True
    return _save(book, shared={"Invoices": ("E2:E41", "F2:F41")})


@base("stock.xlsx")
def stock():
    """Stock has P-100 to P-123 in rows 2 to 25, as a table. Row 20 is hidden."""
    book, rows = _book(), []
    for i, n in enumerate(range(2, 26)):
        count, price = 15 + i * 67 % 380, round(0.4 + i * 37 % 90 / 10, 2)
        name, place = f"{PARTS[i % 8]} {4 + i // 8 * 2} mm", ("North", "South", "Dock")[i * 5 % 3]
        value = Formula(f"=D{n}*E{n}", count * price)
        order = Formula(f'=IF(D{n}<50,"Reorder","OK")', "Reorder" if count < 50 else "OK")
        rows.append([f"P-{100 + i}", name, place, count, price, value, order])
    head = "SKU,Product,Warehouse,On hand,Price,Value,Action"
    sheet = _sheet(book, "Stock", head, rows, EF=MONEY)
    sheet.add_table(Table(displayName="StockList", ref="A1:G25"))
    sheet.row_dimensions[20].hidden = True
    _validate(sheet, "D2:D25", type="whole", operator="greaterThanOrEqual", formula1="0")
    total = Formula("=SUM(Stock!F2:F25)", sum(row[5].result for row in rows))
    figures = [["Stock value", total], ["Counted in", "March"]]
    report = _sheet(book, "Report", "Figure,Value", figures)
    report["A6"] = "Count again before the year ends"
    report.merge_cells("A6:C6")
    return _save(book)


@base("stock.xlsm")
def stock_with_macros():
    """Its macros are a stand-in, which no program can run."""
    parts = files.parts(stock.data)
    parts["xl/vbaProject.bin"] = bytes.fromhex("d0cf11e0a1b11ae1") + b"Sub Reorder()".ljust(1528)
    kind = b'<Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/>'
    parts["[Content_Types].xml"] = (
        parts["[Content_Types].xml"]
        .replace(b"<Default", kind + b"<Default", 1)
        .replace(
            b"openxmlformats-officedocument.spreadsheetml.sheet.main",
            b"ms-excel.sheet.macroEnabled.main",
        )
    )
    link = (
        b'<Relationship Id="rId99" Target="vbaProject.bin"'
        b' Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject"/></Rel'
    )
    links = "xl/_rels/workbook.xml.rels"
    parts[links] = parts[links].replace(b"</Rel", link)
    return files.packed(parts)


def _book():
    book = Workbook()
    book.remove(book.active)
    return book


def _sheet(book, title, head, rows, **formats):
    sheet = book.create_sheet(title)
    for row in (head.split(","), *rows):
        sheet.append(row)
    sheet.given = rows  # openpyxl keeps a formula's text alone, and `_save` needs its result
    for cell in sheet[1]:
        cell.font = Font(bold=True)
    for columns, number_format in formats.items():
        for column in columns:
            for cell in sheet[column][1:]:
                cell.number_format = number_format
    sheet.column_dimensions["A"].width = 22
    return sheet


def _sum(rows, group, column):
    values = (row[column] for row in rows if row[1] == group)
    return sum(getattr(value, "result", value) for value in values)


def _validate(sheet, cells, **rule):
    sheet.add_data_validation(DataValidation(sqref=cells, showErrorMessage=True, **rule))


def _name(book, **targets):
    for name, target in targets.items():
        book.defined_names[name] = DefinedName(name, attr_text=target)


def _save(book, shared=None):
    """openpyxl writes neither a formula's result nor a shared formula."""
    parts = files.parts(programs.save(book))
    for number, sheet in enumerate(book, 1):
        part = f"xl/worksheets/sheet{number}.xml"
        root = etree.fromstring(parts[part])
        cells = {cell.get("r"): cell for cell in root.iterfind(f".//{MAIN}c[{MAIN}f]")}
        for address, cell in cells.items():
            result = sheet.given[sheet[address].row - 2][sheet[address].column - 1].result
            if isinstance(result, str):
                cell.set("t", "str")
            cell.find(f"{MAIN}v").text = result if isinstance(result, str) else f"{result:.12g}"
        for index, area in enumerate((shared or {}).get(sheet.title, ())):
            first, *rest = (cells[cell.coordinate].find(f"{MAIN}f") for (cell,) in sheet[area])
            first.attrib.update({"t": "shared", "ref": area, "si": str(index)})
            for formula in rest:
                formula.text = None
                formula.attrib.update({"t": "shared", "si": str(index)})
        parts[part] = etree.tostring(root)
    return files.packed(parts)
