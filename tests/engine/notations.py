"""One small table, written in many notations."""

import csv
import io
import json
from html import escape

import yaml

COLUMNS = ("name", "town", "zip", "rent", "opened")
ROWS = [
    dict(zip(COLUMNS, values, strict=True))
    for values in (
        ("Elm Street", "Norwood", "02062", 1250.5, "2019-03-14"),
        ("Harbor", "Portland", "04101", 980.25, "2021-11-02"),
        ("Depot Square", "Albany", "12207", 1410.75, "2015-06-30"),
        ("Miller's Row", "Portland", "03755", 760.5, "2020-01-21"),
        ("Canal", "Albany", "13202", 1105.25, "2017-09-08"),
        ("Green", "Norwood", "05401", 890.75, "2022-04-19"),
        ("Café Yard", "Albany", "03060", 640.5, "2018-12-05"),
        ("Lakeside", "Portland", "16501", 1320.25, "2016-07-27"),
    )
]


def delimited(rows, delimiter=","):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def _json(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def _each(rows, record, value, between="", *, inside="", quote=str):
    return between.join(
        record.format(
            inside.join(value.format(k=k, K=k.upper(), v=quote(v)) for k, v in row.items())
        )
        for row in rows
    )


def _markdown(rows):
    lines = [dict(zip(rows[0], rows[0], strict=True)), dict.fromkeys(rows[0], "-" * 12), *rows]
    return "# Branches\n\n" + _each(lines, "|{}\n", " {v:12} |")


def _sql(value):
    return "'{}'".format(value.replace("'", "''")) if isinstance(value, str) else str(value)


def _xml(value):
    return escape(str(value), quote=False)


NOTATIONS = {
    "plain.csv": delimited,
    "tabs.tsv": lambda rows: delimited(rows, "\t"),
    "indented.json": lambda rows: _json({"branches": rows}, indent=2) + "\n",
    "minified.json": lambda rows: _json(rows, separators=(",", ":")),
    "keyed.json": lambda rows: _json(
        {row["name"]: {k: v for k, v in row.items() if k != "name"} for row in rows}, indent=1
    ),
    "lines.jsonl": lambda rows: "".join(_json(row) + "\n" for row in rows),
    "list.yaml": lambda rows: yaml.safe_dump(rows, sort_keys=False, allow_unicode=True),
    "tables.toml": lambda rows: _each(rows, "[[branch]]\n{}", "{k} = {v}\n", "\n", quote=_json),
    "elements.xml": lambda rows: "<branches>\n{}</branches>\n".format(
        _each(rows, "  <branch>\n{}  </branch>\n", "    <{k}>{v}</{k}>\n", quote=_xml)
    ),
    "attributes.xml": lambda rows: "<branches>\n{}</branches>\n".format(
        _each(rows, "  <branch{}/>\n", ' {k}="{v}"', quote=_xml)
    ),
    "table.md": _markdown,
    "table.html": lambda rows: "<table>\n<tr>{}</tr>\n{}</table>\n".format(
        "".join(f"<th>{k}</th>" for k in rows[0]), _each(rows, "<tr>{}</tr>\n", "<td>{v}</td>")
    ),
    "rows.sql": lambda rows: "INSERT INTO branches ({}) VALUES\n{};\n".format(
        ", ".join(rows[0]), _each(rows, "  ({})", "{v}", ",\n", inside=", ", quote=_sql)
    ),
    "cards.vcf": lambda rows: _each(rows, "BEGIN:VCARD\n{}END:VCARD\n", "{K}:{v}\n"),
    "blocks.txt": lambda rows: _each(rows, "{}", "{k}: {v}\n", "\n"),
    "bullets.md": lambda rows: _each(rows, "- {}\n", "{v}", inside=", "),
    "tabular.tex": lambda rows: "\\begin{{tabular}}{{lllll}}\n{}\\end{{tabular}}\n".format(
        _each(rows, "{} \\\\\n", "{v}", inside=" & ")
    ),
}
