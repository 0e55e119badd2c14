"""Targeted edits, sorts, splits, patterns and conditions in documents, down to the exact repair."""

import pytest

import undrift
from tests.engine.check import check, review, warning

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
        "Lost 3 rows: `7`, `8`, `9`",
    ),
    "renamed column": (
        "Rename fig to guava",
        BEFORE,
        {"o.csv": table(RENAMED)},
        {"o.csv": table(RENAMED).replace("unit_price", "price")},
        "Renamed column `unit_price` to `price`",
    ),
    "nested key": (
        "Set the log level to debug",
        {"c.yaml": SETTINGS},
        {"c.yaml": SETTINGS.replace("info", "debug")},
        {"c.yaml": SETTINGS.replace("info", "debug").replace("20", "200")},
        "Changed 20 to 200 in `db.pool.max`",
    ),
    "another section": (
        "Edit only section 3: say to keep it dry",
        {"a.md": LEAFLET},
        {"a.md": LEAFLET.replace("cool", "cool and dry")},
        {"a.md": LEAFLET.replace("cool", "cool and dry").replace("5 mg", "50 mg")},
        "Changed 5 mg to 50 mg in `2. Dosage`",
    ),
    "row lost in a sort": (
        "sort by item",
        BEFORE,
        {"o.csv": table(SORTED)},
        {"o.csv": table(without(SORTED, 5))},
        "Lost row `5`",
    ),
    "row lost in a split": (
        "split o.csv into one file per status",
        BEFORE,
        {"open.csv": table(OPEN), "cancelled.csv": table(CANCELLED)},
        {"open.csv": table(without(OPEN, 7)), "cancelled.csv": table(CANCELLED)},
        "Lost row `7`",
    ),
    "row that misses the condition": (
        "remove the cancelled orders",
        BEFORE,
        {"o.csv": table(OPEN)},
        {"o.csv": table(without(OPEN, 5))},
        "Lost row `5`",
    ),
    "value that deviates": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table([*DEARER[:2], scaled(ROWS[2], 2), *DEARER[3:]])},
        "Changed 9.50 to 19.00 in `[3].unit_price`, expected 10.45",
    ),
    "value left behind": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table([*DEARER[:2], ROWS[2], *DEARER[3:]])},
        "Left 9.50 as it was in `[3].unit_price`, expected 10.45",
    ),
    "lost row returns scaled": (
        "raise prices by 10%",
        BEFORE,
        {"o.csv": table(DEARER)},
        {"o.csv": table(without(DEARER, 3))},
        "Lost row `3`",
    ),
    "word left behind": (
        "replace open with pending everywhere",
        BEFORE,
        {"o.csv": table(RECODED)},
        {"o.csv": table([*RECODED[:2], ROWS[2], *RECODED[3:]])},
        "Left `open` as it was in `[3].status`, expected `pending`",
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


def test_rows_pair_by_their_key_and_not_by_their_place():
    stock = "K1,Kettle,120.00 M3,Mug,14.50 L2,Lamp,0.20 P5,Pan,45.00 N4,Nail,89.90 R6,Rug,7.25"
    rows = {row[:2]: f"{row}\n" for row in stock.split()}
    head = "sku,name,price\n"
    asked = [(None, head + "".join(sorted(rows.values())))]
    finds = [warning("record-lost", "P5"), warning("value-changed", "14.50 to 41.50", "M3")]
    drift = [(rows["P5"], ""), ("14.50", "41.50")]
    check(
        "Sort stock.csv by sku",
        {"stock.csv": head + "".join(rows.values())},
        asked,
        drift,
        finds=finds,
    )


def test_a_lost_row_returns_in_the_order_of_the_text_if_that_is_how_the_others_stand():
    rows = [f"box {n},{n * 7 % 5}\n" for n in range(11)]
    files, asked = (
        {"a.csv": "name,size\n" + "".join(rows)},
        [(None, "name,size\n" + "".join(sorted(rows)))],
    )
    check("sort by name", files, asked, [(rows[3], "")], finds=[warning("record-lost", "box 3")])


@pytest.mark.parametrize("gap", ["", ",", "'", " ", "\u202f", "."])
def test_a_skipped_price_is_found_however_thousands_are_grouped(gap):
    def prices(factor, *skipped):
        amounts = (1200, 3400, 8800, 5600, 2500, 7100)
        cells = (f"{a if a in skipped else round(a * factor):,}".replace(",", gap) for a in amounts)
        cents = ",00" * (gap == ".")
        return "item;price\n" + "".join(
            f"{i};{c}{cents}\n" for i, c in zip(ITEMS, cells, strict=False)
        )

    finds = [warning("pattern-broken", f"8{gap}800".replace("\u202f", " "))]
    asked, drift = [(None, prices(1.1))], [(None, prices(1.1, 8800))]
    check("Raise all prices by 10%", {"a.csv": prices(1)}, asked, drift, finds=finds)


@pytest.mark.parametrize("comma", ["", ","])
def test_one_requested_price_excuses_no_other(comma):
    text = f'id,product,price\n1,Towel,6.80\n2,Lamp,"7{comma}391"\n3,Mug,"4{comma}826"\n'
    finds = [warning("value-changed", "826")]
    request = "Set the price of the Lamp to 7555"
    check(request, {"a.csv": text}, [("391", "555")], [("826", "111")], finds=finds)


def test_a_row_just_past_the_requested_bound_does_not_move_it():
    rows = [f"{item},{n * 37 % 100}\n" for n, item in enumerate(ITEMS)]
    asked = [(row, "") for row in rows if int(row.split(",")[1]) < 30]
    finds = [warning("record-lost", "okra")]
    files = {"a.csv": "item,stock\n" + "".join(rows)}
    check("remove those with a stock under 30", files, asked, [("okra,33\n", "")], finds=finds)


def test_removed_items_share_a_mark():
    items = [f"- [{'x' if n % 2 else ' '}] buy {item}\n" for n, item in enumerate(ITEMS)]
    asked, finds = [(item, "") for item in items[1::2]], [warning("record-lost", "plum")]
    check(
        "clear out the ticked ones", {"a.md": "".join(items)}, asked, [(items[4], "")], finds=finds
    )


def test_counts_that_grew_by_different_amounts_are_no_pattern():
    def messages(split):
        parts = []
        for number, books in enumerate((2, 2, 2, 3), 1):
            lines = [f"LIN+{number}{n}'\n" + split.format(ITEMS[number + n]) for n in range(books)]
            parts += [f"UNH+{number}'\n", *lines, f"UNT+{''.join(lines).count(chr(10)) + 2}'\n"]
        return "".join(parts)

    asked = [(None, messages("IMD+AUT+Ash'\nIMD+TIT+{}'\n"))]
    request = "Split each IMD segment into author and title, and update the counts"
    check(request, {"order.edi": messages("IMD+ALL+Ash {}'\n")}, asked)


def test_steps_that_start_anew_in_each_part_are_no_broken_pattern():
    def steps(items, first=1):
        return "".join(
            f"Step {n}: Wash and slice the {item} thinly.\n" for n, item in enumerate(items, first)
        )

    after = {"a.txt": steps(ITEMS[:2]), "b.txt": steps(ITEMS[2:9]), "c.txt": steps(ITEMS[9:])}
    request = "Split this into three recipes and renumber the steps in each"
    review(request, {"all.txt": steps(ITEMS)}, after).expect()


def test_tags_that_were_only_respelled_are_not_lost():
    tags = {f"_cell_{item}": f"{n}.{n * 37}(2)" for n, item in enumerate(ITEMS, 3)}
    old, new = (
        "".join(f"{tag.replace('_cell_', lead)}  {value}\n" for tag, value in tags.items())
        for lead in ("_cell_", "_cell.")
    )
    check("Convert the file to the newer form with dotted tags", {"a.cif": old}, [(None, new)])


GAME = [
    f"{n}. {a}{n % 8 + 1} {b}{8 - n % 8}"
    for n, (a, b) in enumerate(zip("edcbagh", "cfdeahb", strict=True), 1)
]
WORDS = [f"{n}\t{item}s\t{item}\tNOUN\t{n - 1}\n" for n, item in enumerate(ITEMS, 1)]


@pytest.mark.parametrize(
    ("request_", "before", "after"),
    [
        (
            "Reformat as a score sheet, with the moves of each side apart",
            {"a.pgn": '[White "Ada"]\n[Black "Bo"]\n\n' + " ".join(GAME) + "\n"},
            {
                "a.pgn": "".join(
                    f"== {side} ==\n" + "".join(f"{m.split()[n]}\n" for m in GAME)
                    for n, side in ((1, "Ada"), (2, "Bo"))
                )
            },
        ),
        (
            "Convert it to one sentence per row",
            {"a.conllu": "".join(WORDS)},
            {
                "a.tsv": "\t".join(
                    "|".join(own) for own in zip(*map(str.split, WORDS), strict=True)
                )
                + "\n"
            },
        ),
        (
            "Convert to double entry, with an account code for each item",
            BEFORE,
            {
                "o.csv": "account,debit,credit\n"
                + "".join(f"60-{n * 3},{row.split(',')[2]},0\n" for n, row in enumerate(ROWS))
            },
        ),
    ],
    ids=["game", "treebank", "ledger"],
)
def test_a_heavy_restructuring_is_to_review_and_never_blessed_whole(request_, before, after):
    outcome = review(request_, before, after)
    assert outcome.findings and not outcome.alarms, outcome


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
