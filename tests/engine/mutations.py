"""Small samples of every format, and seeded ways to damage them."""

import random
import re

from tests.engine.notations import NOTATIONS, ROWS

LEAFLET = (
    "# Leaflet\n\nTake 5 mg twice a day, and do not exceed 1,200 mg. You must not drive.\n"
    "Dr. Aziz is in on Monday at 9:30 am, see [the rota](https://example.com/rota) [1].\n\n"
    "## Storage\n\n- Keep it below 25 °C for at least three weeks.\n- Run `check --all` in May.\n\n"
    "| Pack | Price |\n|---|---|\n| Small | 4.50 |\n| Large | 9.00 |\n| Total | 13.50 |\n"
)
REWORDED = (
    "# Leaflet\n\nTwice a day, take 5 mg. Never go over 1,200 mg. You may not drive.\n"
    "See Dr. Aziz on Monday at 9:30 am: [the rota](https://example.com/rota) has more [1].\n\n"
    "## Storage\n\n- Store it under 25 °C for three weeks or more.\n- In May, run `check --all`.\n"
)
PAGE = re.sub(r"(?m)^#+ (.*)", r"<h2>\1</h2>", re.sub(r"(?m)^- (.*)", r"<li>\1</li>", LEAFLET))
TABLES = {path: write(ROWS[:5]) for path, write in NOTATIONS.items()}
SETTINGS = {
    "app.ini": "; Shop\n[db]\nhost = alpha\nport = 5432\npool = 20\n\n[log]\nlevel = info\n",
    "app.yaml": "db:\n  host: alpha # main\n  port: 5432\n  pool: [20]\nlog:\n  level: 'info'\n",
    "app.toml": '[db]\nhost = "alpha"\nport = 5432\npool = 20\n[log]\nlevel = "info"\n',
    "app.json": '{\n "db": {\n  "host": "alpha",\n  "port": 5432,\n  "pool": 20\n },\n'
    ' "log": {\n  "level": "info"\n }\n}\n',
    "app.xml": "<app>\n <db>\n  <host>alpha</host>\n  <port>5432</port>\n  <pool>20</pool>\n"
    ' </db>\n <log level="info"/>\n</app>\n',
    ".env": "export DB_HOST=alpha\nDB_PORT=5432\nDB_POOL=20\nLOG_LEVEL='info'\n",
}
OTHERS = {
    "leaflet.md": LEAFLET,
    "leaflet.html": PAGE,
    "leaflet.rst": LEAFLET.replace("# Leaflet", "Leaflet\n======="),
    "leaflet.tex": "\\section{Dose}\nTake $5$ mg \\cite{a}. Do not drive.\n% Note\n\\item Rest.\n",
    "film.srt": "1\n00:00:01,000 --> 00:00:02,500\nWait 5 days.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nDo not go.\n",
    "de.po": 'msgid "Save %s files"\nmsgstr ""\n\nmsgid "Open"\nmsgstr "Öffnen"\n',
    "books.bib": "@book{a1,\n  title = {Tides},\n  year = 1999\n}\n\n@book{b2,\n  year = 2001\n}\n",
    "tree.ged": "0 @I1@ INDI\n1 NAME Ash /Elm/\n1 BIRT\n2 DATE 1901\n0 @I2@ INDI\n1 NAME Oak\n",
    "book.ipynb": '{\n "cells": [\n  {\n   "cell_type": "code",\n'
    '   "source": ["x = 1"]\n  }\n ]\n}\n',
    "costs.csv": 'Costs;;\nitem;count;price\n"Rent; flat";1;950,00\nGas;2;72,50\nTotal;3;1022,50\n',
    ".undrift.toml": 'protected = ["a/**", "!b[0-9]"]\n[severity]\nmoved = "off"\n'
    '[checks]\nlint = { command = "true", timeout = 5 }\n',
}
SAMPLES = TABLES | SETTINGS | OTHERS

REQUESTS = (
    "Reword it in plain English",
    "Translate the second paragraph into German",
    "Fix the typos",
    "Rewrap at 40 columns",
    "Sort the rows by town",
    "Raise all rents by 10%, but don't touch the zip",
    "Remove the Albany rows",
    "Pivot the table",
    "Make the town the first column",
    'Change "Harbor" to `Quay` in lines 2-4 only',
    None,
)
FRAGMENTS = (
    *" \t\n\r\"'`\\,;:|#=<>[]{}()&%$*_-.0?@/~",
    *("\n\n", "\r\n", '""', '"": ', "''", "- ", "# ", "</", "/>", "<a>", "<!--", "```", "..."),
    *("\x0c", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff", "\u0301", "é", "İ", "ß", "ſ", "ﬁ"),
    *("²", "½", "٣", "１", "Ⅷ", "-0", "007", "1e99", "1e999", "1,2,3", "1.2.3"),
    *("🙂", "倉", "\\u", "9" * 45, "9" * 4400),
    *("null", "NaN", "&amp;", "&#0;", "&#9999999;", "\\ud800", "\\n", "25:61", "2020-13-45T99:99"),
    *("not ", "must ", "May ", "one ", "Total", "BEGIN:", "END:", "[[a]]", "<![CDATA[]]>"),
)  # fmt: skip


def mutated(rng, text, most=4):
    for _ in range(rng.randint(0, most)):
        parts = re.findall(rng.choice((r"(?s).", r"\w+|\W", r".*\n|.+", r"[\w .-]+|\W")), text)
        start = rng.randint(0, len(parts))
        stop = start + rng.choice((0, 1, 1, 1, 2, 5, len(parts)))
        own, elsewhere = "".join(parts[start:stop]), rng.choice(parts or [""])
        fragment = rng.choice(FRAGMENTS)
        if own.strip() and rng.random() < 0.15:
            text = text.replace(own, rng.choice((fragment[:50], "")), 50)
        else:
            parts[start:stop] = [rng.choice((fragment, fragment, "", own * 2, elsewhere))]
            text = "".join(parts)
    return text


def turn(seed):
    """A request, and the files before and after it."""
    rng = random.Random(seed)
    kind = rng.randrange(6)
    if kind < 3:
        family = (TABLES, SETTINGS, {"a.md": LEAFLET, "a.html": PAGE})[rng.choice((0, 0, kind))]
        source, target = rng.sample(sorted(family), 2)
        old, new = mutated(rng, family[source], 2), mutated(rng, family[target])
        target = source if rng.random() < 0.15 else target
        kept = {source: old} if rng.random() < 0.3 else {}
        return f"Convert {source} to {target}", {source: old}, kept | {target: new}
    if kind == 3:
        old, new = mutated(rng, LEAFLET), mutated(rng, REWORDED)
        return rng.choice(REQUESTS[:4]), {"leaflet.md": old}, {"leaflet.md": new}
    path, request = rng.choice(sorted(SAMPLES)), rng.choice(REQUESTS)
    old = mutated(rng, SAMPLES[path])
    return request and mutated(rng, request, 1), {path: old}, {path: mutated(rng, old, 6)}
