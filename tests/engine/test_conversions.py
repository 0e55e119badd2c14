"""Through a conversion every record arrives once, and its values stay with it."""

import json

import pytest

import undrift
from tests.engine.check import Disk, check, error, review, warning
from tests.engine.notations import NOTATIONS, ROWS, delimited

CSV = delimited(ROWS)


def changed(index, **values):
    return [{**row, **values} if n == index else row for n, row in enumerate(ROWS)]


SLIPS = {
    "none": (ROWS, []),
    "first lost": (ROWS[1:], [warning("record-lost", "Lost r", "Elm Street")]),
    "middle lost": (ROWS[:3] + ROWS[5:], [warning("record-lost", "Lost 2 r", "s Row`, `Canal")]),
    "last lost": (ROWS[:-1], [warning("record-lost", "Lakeside")]),
    "number": (changed(4, rent=1150.25), [warning("value-changed", "1105.25 to 1150.25")]),
    "word": (changed(1, town="Albany"), [warning("value-changed", "Harbor", "Portland")]),
    "date": (changed(4, opened="2017-08-09"), [warning("value-changed", "2017-09-08")]),
    "zero": (changed(5, zip=5401), [warning("value-changed", "05401 to 5401")]),
    "twice": ([*ROWS[:6], {**ROWS[5]}, *ROWS[6:]], [warning("duplicated", "Green")]),
}
ROUTES = [
    *(("plain.csv", other) for other in NOTATIONS if other != "plain.csv"),
    *((other, "plain.csv") for other in NOTATIONS if other != "plain.csv"),
    ("elements.xml", "indented.json"),
    ("indented.json", "list.yaml"),
    ("list.yaml", "tables.toml"),
]


def convert(request, files, path, wanted, written, *finds, delete=False):
    asked = [(path, None, wanted), *((old, None, None) for old in files if delete and old != path)]
    return check(request, files, asked, [(path, None, written)], finds=finds)


@pytest.mark.parametrize(
    ("source", "target", "slip"),
    # What is written back depends on the target. For each source a few slips will do.
    [
        (*route, slip)
        for route in ROUTES
        for slip in (("none", "middle lost", "number") if route[1] == "plain.csv" else SLIPS)
    ],
)
def test_between_any_two_notations(source, target, slip):
    rows, finds = SLIPS[slip]
    if slip == "twice" and target == "keyed.json":
        finds = []  # a key cannot stand twice
    files, write = {source: NOTATIONS[source](ROWS)}, NOTATIONS[target]
    delete = len(source) % 2 == 0
    convert(f"make it {target}", files, target, write(ROWS), write(rows), *finds, delete=delete)


def as_json(rows):
    return NOTATIONS["indented.json"](rows)


def without(*columns):
    return [{k: v for k, v in row.items() if k not in columns} for row in ROWS]


@pytest.mark.parametrize("target", ["indented.json", "list.yaml", "tabs.tsv"])
def test_a_column_lost_everywhere(target):
    write, lost = NOTATIONS[target], warning("record-lost", "Lost `rent` in 8")
    convert("convert it", {"a.csv": CSV}, target, write(ROWS), write(without("rent")), lost)


@pytest.mark.parametrize(
    ("request_", "rows"),
    [
        ("to JSON, without the rent", without("rent")),
        ("name, town and zip as JSON", without("rent", "opened")),
        ("the Albany branches as JSON", [r for r in ROWS if r["town"] == "Albany"]),
        ("to JSON, leaving out Albany", [r for r in ROWS if r["town"] != "Albany"]),
        ("to JSON, only those with a rent over 900", [r for r in ROWS if r["rent"] > 900]),
        ("to JSON, sorted by rent", sorted(ROWS, key=lambda row: row["rent"])),
        ("to JSON, rents in cents", [{**r, "rent": int(r["rent"] * 100)} for r in ROWS]),
        ("to JSON, rounded", [{**r, "rent": round(r["rent"], 1)} for r in ROWS]),
        ("to JSON", [{"id": n, **r, "town": r["town"].upper()} for n, r in enumerate(ROWS)]),
        ("to JSON", [{**r, "opened": ".".join(r["opened"].split("-")[::-1])} for r in ROWS]),
        ("to JSON", [{**r, "town": {"Albany": "ALB"}.get(r["town"], r["town"])} for r in ROWS]),
        ("to JSON, and Canal's rent is 1200 now", changed(4, rent=1200)),
    ],
)
@pytest.mark.parametrize("delete", [False, True])
def test_what_was_asked_for_or_done_throughout_is_quiet(request_, rows, delete):
    convert(request_, {"a.csv": CSV}, "a.json", as_json(rows), as_json(rows), delete=delete)


@pytest.mark.parametrize(
    "request_",
    [
        "Convert to JSON and remove duplicates",
        "Преобразуй в JSON и удали дубликаты",
        "转换成JSON并删除重复项",
    ],
)
def test_duplicates_may_go_in_a_conversion_and_nothing_else(request_):
    files = {"a.csv": delimited([*ROWS, ROWS[2], ROWS[5]])}
    convert(request_, files, "a.json", as_json(ROWS), as_json(ROWS), delete=True)
    lost = warning("record-lost", "Lakeside")
    convert(request_, files, "a.json", as_json(ROWS), as_json(ROWS[:-1]), lost, delete=True)


def test_a_selected_record_must_still_arrive():
    rows = [row for row in ROWS if row["town"] != "Albany"]
    files, lost = {"a.csv": CSV}, warning("record-lost", "Green")
    request = "to JSON, leaving out Albany"
    convert(request, files, "a.json", as_json(rows), as_json(rows[:3] + rows[4:]), lost)


def test_a_lost_record_returns_to_its_sorted_place_in_the_new_spelling():
    rows = [{**r, "opened": "/".join(r["opened"].split("-")[::-1])} for r in ROWS]
    rows.sort(key=lambda row: -row["rent"])
    lost = warning("record-lost", rows[3]["name"])
    convert(
        "JSON by rent", {"a.csv": CSV}, "a.json", as_json(rows), as_json(rows[:3] + rows[4:]), lost
    )


def by_town(rows):
    towns = {}
    for row in rows:
        towns.setdefault(row["town"], []).append({k: v for k, v in row.items() if k != "town"})
    return json.dumps(dict(sorted(towns.items())), indent=2, ensure_ascii=False) + "\n"


@pytest.mark.parametrize(
    ("rows", "finds"),
    [
        (ROWS, []),
        (ROWS[:4] + ROWS[5:], [warning("record-lost", "Canal")]),
        (changed(4, town="Norwood"), [warning("moved", "Canal", "Albany")]),
        (changed(4, rent=7.5), [warning("value-changed", "1105.25")]),
    ],
)
@pytest.mark.parametrize("source", ["indented.json", "plain.csv"])
def test_regrouped(source, rows, finds):
    files = {source: NOTATIONS[source](ROWS)}
    convert("group them by town", files, "indented.json", by_town(ROWS), by_town(rows), *finds)


@pytest.mark.parametrize("slip", ["none", "middle lost", "last lost", "number", "zero"])
@pytest.mark.parametrize(
    ("request_", "path", "before", "write"),
    [
        ("use semicolons", "a.csv", CSV, lambda rows: delimited(rows, ";")),
        (
            "reverse the columns",
            "a.csv",
            CSV,
            lambda rows: delimited([dict(reversed(row.items())) for row in rows]),
        ),
        (
            "make the list a table",
            "a.md",
            "# Branches\n\n" + NOTATIONS["bullets.md"](ROWS),
            NOTATIONS["table.md"],
        ),
        (
            "attributes instead of elements",
            "a.xml",
            NOTATIONS["elements.xml"](ROWS),
            NOTATIONS["attributes.xml"],
        ),
    ],
    ids=["delimiter", "columns", "list", "attributes"],
)
def test_restructured_in_place(request_, path, before, write, slip):
    rows, finds = SLIPS[slip]
    convert(request_, {path: before}, path, write(ROWS), write(rows), *finds)


def test_a_split_that_leaves_the_original():
    towns = {row["town"] for row in ROWS}
    asked = [(f"{t}.csv", None, delimited([r for r in ROWS if r["town"] == t])) for t in towns]
    drift = [("Albany.csv", "Canal,Albany,13202,1105.25,2017-09-08\n", "")]
    check("split it by town", {"all.csv": CSV}, asked)
    check(
        "split it by town", {"all.csv": CSV}, asked, drift, finds=[warning("record-lost", "Canal")]
    )


def test_a_source_that_only_the_workspace_has():
    context = undrift.Context(files=Disk({"data/old.csv": CSV}))
    report = undrift.review(
        {}, {"new.json": as_json(ROWS[1:]).encode()}, "as JSON", context=context
    )
    (lost,) = report.to_dict()["findings"]
    assert report.revert([lost["id"]]) == {"new.json": as_json(ROWS).encode()}


@pytest.mark.parametrize(
    ("target", "tail", "note"),
    [
        ("list.yaml", "", "# ... remaining branches ...\n"),
        ("elements.xml", "</branches>\n", "  <!-- 3 more rows -->\n"),
        ("tabs.tsv", "", "...\n"),
    ],
)
def test_a_placeholder_for_the_rest(target, tail, note):
    write = NOTATIONS[target]
    written = write(ROWS[:5]).removesuffix(tail) + note + tail
    convert(
        "convert", {"a.csv": CSV}, target, write(ROWS), written, error("placeholder", "Lost 3 rows")
    )


def test_values_under_each_others_names():
    rows = [{**row, "name": row["town"], "town": row["name"]} for row in ROWS]
    crossed = warning("value-changed", "to `town`", "7 more")
    convert("to JSON", {"a.csv": CSV}, "a.json", as_json(ROWS), as_json(rows), crossed)


def test_an_invented_record():
    rows = [
        *ROWS,
        {**ROWS[0], "name": "Quarry", "zip": "77001", "rent": 5.5, "opened": "1999-10-10"},
    ]
    convert(
        "to JSON",
        {"a.csv": CSV},
        "a.json",
        as_json(ROWS),
        as_json(rows),
        warning("added", "Quarry"),
    )


def test_decimal_commas_are_respelled():
    german = delimited(
        [{**r, "rent": f"{r['rent']:_.2f}".replace(".", ",").replace("_", ".")} for r in ROWS], ";"
    )
    convert("als JSON", {"a.csv": german}, "a.json", as_json(ROWS), as_json(ROWS))
    lost = warning("record-lost", "Elm Street")
    convert("als JSON", {"a.csv": german}, "a.json", as_json(ROWS), as_json(ROWS[1:]), lost)


def test_what_cannot_be_written_back_is_shown_and_says_so():
    rows = [{"ref": f"x{n * n + 40}", **row} for n, row in enumerate(ROWS)]
    after = {"a.json": as_json(rows[:2] + rows[3:])}
    (lost,) = review("convert to JSON", {"a.csv": CSV}, after).alarms
    assert not lost["revertible"]
    assert "could not be put back" in lost["reason"]
    assert "Depot Square,Albany" in lost["before"]


INI = """[server]
host = shop.example
port = 8443
debug = no

; connections
[pool]
size = 20
timeout = 30
name = main
"""
TOML = """[server]
host = "shop.example"
port = 8443
debug = false

# connections
[pool]
size = 20
timeout = 30
name = "main"
"""
NESTED = """{
  "server": {
    "host": "shop.example",
    "port": 8443,
    "debug": false
  },
  "pool": {
    "size": 20,
    "timeout": 30,
    "name": "main"
  }
}
"""


@pytest.mark.parametrize(
    ("path", "text", "drift", "finds"),
    [
        ("a.toml", TOML, [], []),
        (
            "a.toml",
            TOML,
            [("= 20", "= 200")],
            [warning("value-changed", "Changed 20 to 200 in `pool.size`")],
        ),
        ("a.toml", TOML, [("false", "true")], [warning("value-changed", "server.debug")]),
        ("a.toml", TOML, [('name = "main"\n', "")], [warning("record-lost", "`pool.name`")]),
        ("a.json", NESTED, [], []),
        ("a.json", NESTED, [('    "size": 20,\n', "")], [warning("record-lost", "`pool.size`")]),
        (
            "a.json",
            NESTED,
            [(',\n    "name": "main"', "")],
            [warning("record-lost", "`pool.name`")],
        ),
    ],
)
def test_settings(path, text, drift, finds):
    asked = [("a.ini", None, None), (path, None, text)]
    check(
        "convert the config", {"a.ini": INI}, asked, [(path, *edit) for edit in drift], finds=finds
    )


def test_the_values_of_a_secret_source_are_masked():
    env = "DB_HOST=db.example\nDB_USER=shop\nDB_PASSWORD=tulip-anvil\nDB_PORT=5432\n"
    after = {"db.yaml": "db:\n  host: db.example\n  user: shop\n  port: 5432\n"}
    (lost,) = review("convert .env to YAML", {".env": env}, after).alarms
    assert "DB_PASSWORD" in lost["message"]
    assert "tulip" not in json.dumps(lost)


def test_a_new_file_modelled_on_another_is_no_conversion():
    asked = [("test.toml", None, TOML.replace("8443", "9000"))]
    check("add a test config based on the ini", {"live.ini": INI}, asked)


def test_a_target_that_does_not_parse_is_not_blessed():
    after = {"a.json": as_json(ROWS).replace("},\n", "}\n", 1)}
    (doubt,) = review("convert to JSON", {"a.csv": CSV}, after).findings
    assert doubt["reason"] == "Not verified: a.json, which does not parse"


def test_a_conversion_with_new_values_is_to_review_and_says_which():
    rows = [{**row, "yearly": 12 * row["rent"]} for row in ROWS]
    after = {"a.json": as_json(rows)}
    (doubt,) = review("convert to JSON with a yearly figure", {"a.csv": CSV}, after).findings
    assert (doubt["severity"], doubt["reason"]) == (
        "info",
        "Not verified: the new values in `yearly`",
    )


ORDERS = [
    {"id": f"A{n}", "city": city, "items": [{"sku": sku, "qty": qty} for sku, qty in items]}
    for n, (city, items) in enumerate(
        [
            ("York", [("nut", 3), ("bolt", 12)]),
            ("Lund", [("saw", 1)]),
            ("Graz", [("file", 2), ("vice", 1), ("nut", 40)]),
            ("Cork", [("drill", 1), ("bit", 7)]),
        ],
        101,
    )
]
ORDER_LINES = delimited(
    [{"id": o["id"], "city": o["city"], **i} for o in ORDERS for i in o["items"]]
)
YEARS = "city,2022,2023,2024\nYork,11,15,19\nLund,21,26,28\nGraz,31,37,33\nCork,44,42,47\n"
EVENTS = [("Board", "0304", "Hall"), ("Picnic", "0412", "Park"), ("Audit", "0520", "Office")]
CALENDAR = "".join(
    f"BEGIN:VEVENT\nSUMMARY:{what}\nDTSTART:2025{day}T183000Z\nLOCATION:{where}\nEND:VEVENT\n"
    for what, day, where in EVENTS
)
AGENDA = "what,when,where\n" + "".join(
    f"{what},2025-{day[:2]}-{day[2:]} 18:30,{where}\n" for what, day, where in EVENTS
)
WORDS = {"Save": "Guardar", "Open file": "Abrir archivo", "Quit": "Salir", "Print": "Imprimir"}
CATALOGUE = 'msgid ""\nmsgstr "Language: es"\n' + "".join(
    f'\nmsgid "{word}"\nmsgstr "{spanish}"\n' for word, spanish in WORDS.items()
)


@pytest.mark.parametrize(
    ("request_", "files", "path", "text", "slip"),
    [
        ("flatten it", {"a.json": json.dumps(ORDERS, indent=2)}, "a.csv", ORDER_LINES, ("40", "4")),
        ("nest by order", {"a.csv": ORDER_LINES}, "a.json", json.dumps(ORDERS), ("Lund", "Oslo")),
        ("as a sheet", {"a.ics": CALENDAR}, "a.csv", AGENDA, ("05-20", "05-21")),
        ("as JSON", {"a.po": CATALOGUE}, "a.json", json.dumps(WORDS, indent=2), ("Salir", "Sal")),
    ],
    ids=["flattened", "nested", "time stamps", "a map"],
)
def test_into_another_shape(request_, files, path, text, slip):
    convert(request_, files, path, text, text)
    convert(request_, files, path, text, text.replace(*slip), warning("value-changed", slip[1]))


def test_a_text_about_the_data_is_no_conversion():
    text = (
        "Cork leads with 47, up from 44 in 2022.\n\nYork grew from 11 to 19.\n\nLund reached 28.\n"
    )
    check("write up the cities in report.md", {"a.csv": YEARS}, [("report.md", None, text)])
