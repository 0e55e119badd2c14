"""Large conversions and long prose. Each has a planted fault, and knows the result without it."""

import csv
import io
import json
import random
import re
import textwrap
from functools import wraps
from xml.sax.saxutils import escape

from tests.bench.speed.measure import Workload

# For each workload, a function from its size to the workload and the files that were intended.
CASES = {}
WORKLOADS = {}

_AISLES = ("linen", "kitchen", "garden", "tools", "toys")
_THINGS = ("towel", "kettle", "spade", "café mug", "nut, bolt", "lamp", "rug", "pen & ink")
_SYLLABLES = [a + b for a in "bdfgklmprstv" for b in "aeiou"]
_FRAMES = (
    ("The {} team must send {} crates of {} to the {} depot.",
     "Make sure that the {} team sends {} crates of {} over to the {} depot."),
    ("Each {} valve is inspected after {} hours, unless the {} gauge shows a {} fault.",
     "We check every {} valve after {} hours, unless a {} gauge reports a {} fault."),
    ("Do not store {} above {} degrees, because the {} turns into {}.",
     "Do not keep {} above {} degrees, since the {} then becomes {}."),
)  # fmt: skip


def _workload(size):
    def register(case):
        @wraps(case)
        def workload(size):
            return case(size)[0]

        CASES[case.__name__], WORKLOADS[workload] = case, size
        return workload

    return register


def _word(rng):
    return "".join(rng.choices(_SYLLABLES, k=3))


def _stock(size):
    rng = random.Random(size)
    return [
        {
            "id": str(100_001 + n),
            "item": f"{_word(rng)} {rng.choice(_THINGS)}",
            "aisle": rng.choice(_AISLES),
            "price": f"{rng.randrange(100, 9000) / 100:.2f}",
        }
        for n in range(size)
    ]


def _typed(row):
    return {**row, "id": int(row["id"]), "price": float(row["price"])}


def _csv(rows):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([rows[0], *(row.values() for row in rows)])
    return out.getvalue()


def _one_line(value):
    return json.dumps(value, ensure_ascii=False)


def _pretty(value):
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def _yaml(rows):
    records = ("\n  ".join(f"{name}: {value}" for name, value in row.items()) for row in rows)
    return "".join(f"- {record}\n" for record in records)


def _xml(rows):
    records = ("".join(f"<{k}>{escape(v)}</{k}>" for k, v in row.items()) for row in rows)
    return "<stock>\n" + "".join(f"<r>{record}</r>\n" for record in records) + "</stock>\n"


def _markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


_WRITERS = {
    "stock.csv": _csv,
    "stock.json": lambda rows: _pretty([*map(_typed, rows)]),
    "stock.min.json": lambda rows: _one_line([*map(_typed, rows)]),
    "stock.jsonl": lambda rows: "".join(_one_line(_typed(row)) + "\n" for row in rows),
    "stock.yaml": _yaml,
    "stock.xml": _xml,
    "stock.md": _markdown,
}


def _case(before, intended, after, request, *drift):
    before, intended, after = (
        {path: text.encode() for path, text in side.items()} for side in (before, intended, after)
    )
    return Workload(before, after, request, drift), intended


def _converted(size, source, target, order=list, how=""):
    """One row is lost, and one price is changed. `target` is a path, or gives each row's."""

    def written(rows):
        if isinstance(target, str):
            return {target: _WRITERS[target](order(rows))}
        paths = sorted({target(row) for row in rows})
        return {p: _WRITERS["stock.jsonl"]([r for r in rows if target(r) == p]) for p in paths}

    rows = _stock(size)
    lost, changed = rows[size * 2 // 3], rows[size * 5 // 6]
    faulty = [{**row, "price": "99.75"} if row is changed else row for row in rows]
    faulty.remove(lost)
    request = f"Convert {source} to {target if isinstance(target, str) else 'JSON Lines'}{how}"
    before = {source: _WRITERS[source](rows)}
    return _case(before, written(rows), written(faulty), request, lost["id"], "99.75")


@_workload(200_000)
def csv_to_json(size):
    return _converted(size, "stock.csv", "stock.json")


@_workload(30_000)
def csv_to_one_line_json(size):
    return _converted(size, "stock.csv", "stock.min.json")


@_workload(100_000)
def csv_to_sorted_json_lines(size):
    def by_item(rows):
        return sorted(rows, key=lambda row: row["item"].replace("é", "e"))

    return _converted(size, "stock.csv", "stock.jsonl", by_item, ", sorted by item")


@_workload(30_000)
def csv_to_split_json_lines(size):
    return _converted(size, "stock.csv", lambda row: f"{row['aisle']}.jsonl", how=", one per aisle")


@_workload(30_000)
def csv_to_yaml(size):
    return _converted(size, "stock.csv", "stock.yaml")


@_workload(30_000)
def csv_to_xml(size):
    return _converted(size, "stock.csv", "stock.xml")


@_workload(30_000)
def csv_to_markdown(size):
    return _converted(size, "stock.csv", "stock.md")


@_workload(30_000)
def json_to_csv(size):
    return _converted(size, "stock.json", "stock.csv")


@_workload(30_000)
def yaml_to_csv(size):
    return _converted(size, "stock.yaml", "stock.csv")


@_workload(30_000)
def xml_to_csv(size):
    return _converted(size, "stock.xml", "stock.csv")


@_workload(30_000)
def markdown_to_csv(size):
    return _converted(size, "stock.md", "stock.csv")


@_workload(20_000)
def settings_to_json(size):
    """`size` keys, in sections of ten."""
    rng = random.Random(size)
    sections = {
        f"{_word(rng)}_{n}": {f"{_word(rng)}_{k}": rng.randrange(10**6) for k in "abcdefghij"}
        for n in range(size // 10)
    }
    ini = "\n".join(
        f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())
        for name, keys in sections.items()
    )
    intended = _pretty(sections)
    first, second = (list(sections.values())[len(sections) * n // 4] for n in (2, 3))
    lost = list(first)[4]
    del first[lost]
    second[next(iter(second))] = 7_654_321
    files = ({"app.ini": ini}, {"app.json": intended}, {"app.json": _pretty(sections)})
    return _case(*files, "Convert app.ini to JSON", lost, "7654321")


def _manual(size, style=0):
    """`size` sentences in paragraphs of five, under a heading for every fifty."""
    rng, blocks = random.Random(size), []
    for n in range(size // 5):
        if n % 10 == 0:
            blocks.append(f"## {_word(rng).title()} {_word(rng)}")
        sentences = []
        for k in range(5):
            amount = 4321 if (n, k) == (size // 7, 2) else rng.randrange(3, 900)
            frame = rng.choice(_FRAMES)[style]
            sentences.append(frame.format(_word(rng), amount, _word(rng), _word(rng)))
        blocks.append(" ".join(sentences))
    return blocks


def _prose(before, intended, request, target="manual.md"):
    """One figure is changed."""
    old, new = ("\n\n".join(blocks) + "\n" for blocks in (before, intended))
    faulty = new.replace("4321", "4821")
    return _case({"manual.md": old}, {target: new}, {target: faulty}, request, "4821")


@_workload(50_000)
def prose_with_a_few_edits(size):
    blocks = _manual(size)
    addition = "Visitors sign the book at the gate."
    request = "Add a sentence to the start of manual.md: visitors sign the book at the gate"
    return _prose(blocks, [blocks[0], addition, *blocks[1:]], request)


@_workload(5_000)
def prose_rewrapped(size):
    blocks = _manual(size)
    before, after = ([textwrap.fill(block, width) for block in blocks] for width in (100, 72))
    return _prose(before, after, "Rewrap manual.md at 72 columns")


@_workload(4_000)
def prose_reworded(size):
    return _prose(_manual(size), _manual(size, style=1), "Reword manual.md in plain English")


@_workload(8_000)
def prose_to_html(size):
    blocks = _manual(size)
    marked = (re.sub(r"^## (.*)", r"<h2>\1</h2>", block) for block in blocks)
    page = [block if block[0] == "<" else f"<p>{block}</p>" for block in marked]
    return _prose(blocks, page, "Convert manual.md to HTML", "manual.html")
