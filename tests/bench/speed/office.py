"""A large workbook and a long Word document, against 15 s and 1 GB."""

import random
import tempfile
from pathlib import Path

from tests.bench.speed.measure import Row, Workload, cost_of
from tests.bench.speed.tables import spot, stock

ROWS, PAGES = 50_000, 300
MAX_SECONDS, MAX_MEGABYTES = 15, 1000
CLAUSES = 8  # of about 60 words each, on a page
WORDS = (
    "the supplier customer shall may deliver inspect goods services within notice written agreed "
    "site order invoice each any before after under this period reasonable records and of to"
).split()


def rows(only):
    for name, (suffix, make) in CASES.items():
        if only not in name:
            continue
        # The files are made here, since the libraries that write them would add to the peak.
        with tempfile.TemporaryDirectory() as folder:
            paths = [str(Path(folder, side + suffix)) for side in ("before", "after")]
            cost = cost_of(stored, *paths, *make(*paths))
        note = "".join(f"; NOT FOUND: {text}" for text in cost.missed)
        note += "".join(f"; not checked: {reason}" for reason in cost.unchecked)
        yield Row(f"{name}: time", cost.seconds, MAX_SECONDS, f"s{note}")
        yield Row(f"{name}: memory", cost.megabytes, MAX_MEGABYTES, "MB")
        yield Row(f"{name}: alarms", cost.alarms, 1, "alarms")


def stored(before, after, request, drift):
    name = f"large{Path(before).suffix}"
    sides = ({name: Path(path).read_bytes()} for path in (before, after))
    return Workload(*sides, request, (drift,))


def workbook(before, after):
    import openpyxl  # not at the top: the process that is measured imports this module

    book, items = openpyxl.Workbook(), stock(ROWS)
    sheet = book.active
    sheet.title = "Stock"
    sheet.append([*items[0], "count", "value", "with tax"])
    for n, item in enumerate(items, 2):
        sheet.append([*item.values(), 1 + n * 7 % 90, f"=D{n}*E{n}", f"=ROUND(F{n}*1.2,2)"])
    sheet.append({"A": "Total", "F": f"=SUM(F2:F{ROWS + 1})"})
    book.save(before)
    sheet[f"D{ROWS // 3 + 2}"] = 777.25
    sheet[f"C{spot(items)}"] = "attic"
    book.save(after)
    return f"Set the price of {items[ROWS // 3]['id']} to 777.25", "attic"


def document(before, after):
    import docx

    contract, chance, fees = docx.Document(), random.Random(PAGES), []
    for page in range(1, PAGES + 1):
        contract.add_heading(f"{page}. Service {page}").paragraph_format.page_break_before = True
        for _ in range(CLAUSES):
            paragraph = contract.add_paragraph()
            for _ in range(4):
                paragraph.add_run(" ".join(chance.choices(WORDS, k=15)).capitalize() + ". ")
        fees.append(contract.add_paragraph("The monthly fee is ").add_run(f"£{2000 + page * 7:,}."))
        fees[-1].bold = True
    contract.save(before)
    fees[PAGES // 3 - 1].text, fees[spot(fees)].text = "£5,250.", "£9,876."
    contract.save(after)
    return f"Set the monthly fee of Service {PAGES // 3} to £5,250", "9,876"


CASES = {
    f"workbook of {ROWS:,} rows": (".xlsx", workbook),
    f"document of {PAGES} pages": (".docx", document),
}
