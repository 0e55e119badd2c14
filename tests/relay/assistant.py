"""A scripted assistant, which really carries out every request of the shipped tasks.

Its argument is JSON: `calls` is a file that it logs to, and `faults` maps the number of a call to
the function that takes the place of the faithful edit.
"""

import csv
import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

COLUMNS = "sku item category shelf quantity price_eur weight_g counted".split()


def take(path):
    text = Path(path).read_text("utf-8")
    os.remove(path)
    return text


def put(path, text):
    Path(path).write_text(text, "utf-8")


def rewrite(path, pattern, replacement, into=None):
    put(into or path, re.sub(pattern, replacement, take(path), flags=re.MULTILINE))


def rows(path="stock.csv"):
    return list(csv.DictReader(take(path).splitlines()))


def save(table, path="stock.csv", by="sku", columns=None):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(table[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(sorted(table, key=lambda row: row[by]))


def split_table():
    table = rows()
    for category in {row["category"] for row in table}:
        save([row for row in table if row["category"] == category], f"stock-{category}.csv")


def scale(**changes):
    table = rows()
    for old, (new, factor, decimals) in changes.items():
        table = [
            {
                new if key == old else key: f"{float(value) * factor:.{decimals}f}"
                if key == old
                else value
                for key, value in row.items()
            }
            for row in table
        ]
    save(table)


def redate(old, new, by):
    save([{**row, "counted": new.join(row["counted"].split(old)[::-1])} for row in rows()], by=by)


def normalise():
    table = rows()
    save(table, "catalogue.csv", "item", [*COLUMNS[:3], *COLUMNS[5:7]])
    save(table, "counts.csv", "counted", ["sku", "shelf", "quantity", "counted"])


def join_tables():
    counts = {row["sku"]: row for row in rows("counts.csv")}
    save([row | counts[row["sku"]] for row in rows("catalogue.csv")], columns=COLUMNS)


def sections():
    return re.split(r"(?m)^(?=## )", take("handbook.md").rstrip() + "\n\n")


def split_prose():
    for number, section in enumerate(sections()):
        put(f"part-{number}.md", section)


def order_sections(key):
    title, *rest = sections()
    put("handbook.md", "".join([title, *sorted(rest, key=key)]))


TAGS = {"## ": "h2", "# ": "h1", "- ": "li", "|": "tr", "": "p"}


def to_page():
    def element(line):
        mark, tag = next(pair for pair in TAGS.items() if line[0].startswith(pair[0]))
        return f"<{tag}>{html.escape(line[0].removeprefix(mark))}</{tag}>"

    rewrite("handbook.md", r"^.+$", element, "handbook.html")


def from_page():
    marks = {tag: mark for mark, tag in TAGS.items()}
    pattern = r"^<(\w+)>(.*)</\1>$"
    rewrite("handbook.html", pattern, lambda m: marks[m[1]] + html.unescape(m[2]), "handbook.md")


def lift(path, pattern, blank, into):
    found = []
    rewrite(path, pattern, lambda m: found.append(m[0]) or blank.format(len(found)))
    put(into, "".join(f"{number}. {text}\n" for number, text in enumerate(found, 1)))


def fill(path, pattern, source):
    found = dict(line.split(". ", 1) for line in take(source).splitlines())
    rewrite(path, pattern, lambda blank: found[blank[1]])


def split_code():
    head, first, *rest = re.split(r"(?m)^(?=// Part)", take("rentals.js"))
    for number, part in enumerate([head + first, *rest], 1):
        put(f"part-{number}.js", re.sub(r"(?m)^(?=const|function)", "export ", part))


def joined(pattern):
    return "".join(map(take, sorted(Path().glob(pattern))))


EDITS = {
    "Split stock": split_table,
    "Merge the stock": lambda: save([r for p in Path().glob("stock-*.csv") for r in rows(p)]),
    "Convert stock.csv": lambda: put("stock.json", json.dumps(rows())),
    "Convert stock.json": lambda: save(json.loads(take("stock.json"))),
    "whole cents": lambda: scale(
        price_eur=("price_cents", 100, 0), weight_g=("weight_kg", 0.001, 3)
    ),
    "in euros": lambda: scale(price_cents=("price_eur", 0.01, 2), weight_kg=("weight_g", 1000, 0)),
    "by shelf": lambda: redate("-", "/", "shelf"),
    "Sort stock.csv by sku": lambda: redate("/", "-", "sku"),
    "Replace stock": normalise,
    "Join catalogue": join_tables,
    "Split handbook": split_prose,
    "Join the part": lambda: put("handbook.md", joined("part-*.md")),
    "web page": to_page,
    "to Markdown": from_page,
    "give in millimetres": lambda: rewrite("handbook.md", r"(\d+) cm", r"\g<1>0 mm"),
    "give in centimetres": lambda: rewrite("handbook.md", r"(\d+)0 mm", r"\1 cm"),
    "alphabetical": lambda: order_sections(lambda section: section[6:]),
    "order of their numbers": lambda: order_sections(str),
    "quiz": lambda: lift("handbook.md", r"(?<!## )\d+", "[[{}]]", "answers.md"),
    "Fill each": lambda: fill("handbook.md", r"\[\[(\d+)\]\]", "answers.md"),
    "Split rentals": split_code,
    "Join part-1": lambda: put("rentals.js", joined("part-*.js").replace("export ", "")),
    "to TypeScript": lambda: rewrite(
        "rentals.js", r"^(const \w+)(?= = \d)", r"\1: number", "rentals.ts"
    ),
    "to JavaScript": lambda: rewrite("rentals.ts", ": number", "", "rentals.js"),
    "every camelCase": lambda: rewrite(
        "rentals.js", r"(?<![.\w])([a-z]+)([A-Z])", lambda m: f"{m[1]}_{m[2].lower()}"
    ),
    "every snake_case": lambda: rewrite("rentals.js", r"_([a-z])", lambda m: m[1].upper()),
    "declaration into": lambda: rewrite(
        "rentals.js", r"^function (\w+)(.*) \{", r"const \1 = \2 => {"
    ),
    "arrow function into": lambda: rewrite(
        "rentals.js", r"^const (\w+) = (.*) => \{", r"function \1\2 {"
    ),
    "Move the text": lambda: lift("rentals.js", r"(?<=// ).*", "note {}", "notes.md"),
    "Replace each": lambda: fill("rentals.js", r"(?<=// )note (\d+)", "notes.md"),
}


def faithful():
    next(edit for words, edit in EDITS.items() if words in os.environ["UNDRIFT_REQUEST"])()


def lose_rows(every):
    faithful()
    save([row for number, row in enumerate(rows(), 1) if number % every])


def lose_three_rows():
    lose_rows(30)


def lose_a_fifth():
    lose_rows(5)


def miscount():
    faithful()
    save([{**row, "quantity": "999"} if n < 24 else row for n, row in enumerate(rows())])


def idle():
    pass


def keep_the_original():
    original = Path("stock.csv").read_text()
    faithful()
    put("stock.csv", original)


def fail():
    put("stock.csv", "half written")
    sys.exit("out of credit")


def hang():
    """Its child holds a pipe open, so the reader of the pipe learns when both have started and
    when both are gone."""
    pipe = os.open(PLAN["pipe"], os.O_WRONLY)
    child = subprocess.Popen(["sleep", "60"], stdout=pipe)
    os.write(pipe, f"{os.getpid()}\n".encode())
    child.wait()


if __name__ == "__main__":
    PLAN = json.loads(sys.argv[1])
    with open(PLAN["calls"], "a+") as log:
        print(json.dumps([os.environ["UNDRIFT_REQUEST"], sorted(os.listdir())]), file=log)
        log.seek(0)
        number = len(log.readlines())
    globals()[PLAN["faults"].get(str(number), "faithful")]()
