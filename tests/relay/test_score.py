"""The reconstruction score, on the shipped documents."""

import csv
import io
import json
import re
import textwrap

import pytest

from undrift.engine.reconstruction import reconstruct
from undrift.relay.task import load_task, shipped_tasks

TEXTS = {p: d.decode() for name in shipped_tasks() for p, d in load_task(name).documents.items()}
TABLE, PROSE, CODE = "stock.csv", "handbook.md", "rentals.js"


def measure(path, new, old=None):
    """The points that are intact, deleted and corrupted, and the findings' messages."""
    rebuilt = reconstruct({path: (old or TEXTS[path]).encode()}, {path: new.encode()})
    tally = rebuilt.tally
    shares = tally.integrity, tally.deleted / tally.size, tally.corrupted / tally.size
    return *(100 * share for share in shares), " ".join(e.message for e in rebuilt.findings)


def table(change=list, **dialect):
    header, *rows = csv.reader(TEXTS[TABLE].splitlines())
    written = io.StringIO()
    csv.writer(written, **dialect).writerows([header, *change(rows)])
    return written.getvalue()


def wrapped(text, width):
    lines = text.split("\n")
    return "\n".join(line if line[:1] in "#|" else textwrap.fill(line, width) for line in lines)


LAYOUTS = [
    *((path, text.replace("\n", "\r\n")) for path, text in TEXTS.items()),
    *((path, text.replace("\n", "\r\n", 5).rstrip()) for path, text in TEXTS.items()),
    (TABLE, table(quoting=csv.QUOTE_ALL)),
    (PROSE, wrapped(TEXTS[PROSE], 30)),
    (PROSE, wrapped(TEXTS[PROSE], 80)),
    (PROSE, TEXTS[PROSE].replace("|---", "| ------ ").replace(" |", "   |")),
    (CODE, TEXTS[CODE].replace("  ", "\t").replace("{ city", "{\n\tcity")),
]


@pytest.mark.parametrize(("path", "text"), LAYOUTS, ids=range(len(LAYOUTS)))
def test_layout_is_free(path, text):
    assert measure(path, text) == (100, 0, 0, "")


def test_line_ends_within_a_cell_are_layout_too():
    old = 'k,note\na,"one\ntwo"\nb,three\nc,four\n'
    assert measure("a.csv", old.replace("\n", "\r\n", 3), old)[0] == 100


def test_json_may_be_laid_out_anew():
    records = list(csv.DictReader(TEXTS[TABLE].splitlines()[:30]))
    assert measure("a.json", json.dumps(records), json.dumps(records, indent=2))[0] == 100


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.js", "// note\nrun(1);\nstop(2);\n", "// note run(1);\nstop(2);\n"),
        ("a.js", 'say("a b");\n', 'say("a  b");\n'),
        ("a.tsv", "k\tx\ty\na\t1\t\nb\t2\t3\n", "k\tx\ty\na\t\t1\nb\t2\t3\n"),
        ("a.csv", "k,x\nab,1\ncd,2\nef,3\n", "k,x\nab,1 cd,2\nef,3\n"),
        (PROSE, None, " ".join(TEXTS[PROSE].split())),
    ],
    ids=["block", "comment", "string", "column", "row", "headings"],
)
def test_white_space_that_has_a_meaning_is_not(path, old, new):
    score, _, _, messages = measure(path, new, old)
    assert score < 100
    assert messages


def test_lost_rows_are_deletion_and_are_named():
    score, deleted, corrupted, messages = measure(TABLE, table(lambda r: r[:40] + r[50:]))
    assert (score, deleted, corrupted) == pytest.approx((90, 10, 0), abs=1)
    assert TEXTS[TABLE].splitlines()[41].split(",")[0] in messages


def test_a_cell_is_an_equal_share_of_its_row():
    wrong = table(lambda rows: [[*row[:4], "999", *row[5:]] for row in rows])
    assert measure(TABLE, wrong)[:3] == pytest.approx((87.5, 0, 12.5), abs=0.2)
    emptied = table(lambda rows: [[*row[:4], "", *row[5:]] for row in rows])
    assert measure(TABLE, emptied)[:3] == pytest.approx((87.5, 12.5, 0), abs=0.2)
    assert measure(TABLE, "a,c\n1,3\n4,6\n", "a,b,c\n1,2,3\n4,5,6\n")[:2] == pytest.approx(
        (200 / 3, 100 / 3)
    )


@pytest.mark.parametrize(
    ("path", "unit", "old", "new"),
    [
        (PROSE, "The fee is 48 euros a year, due by 15 February.", "48", "84"),
        (CODE, "const LATE_FEE_PER_HOUR = 600;", "600", "660"),
    ],
)
def test_a_changed_value_spoils_its_sentence_or_line(path, unit, old, new):
    text = TEXTS[path].replace(unit, unit.replace(old, new))
    _, deleted, corrupted, messages = measure(path, wrapped(text, 70) if path == PROSE else text)
    share = len(re.sub(r"\s", "", unit)) / len(re.sub(r"\s", "", text))
    assert (deleted, corrupted) == pytest.approx((0, 100 * share))
    assert f"{old} to {new}" in messages


def test_a_lost_comment_does_not_spoil_the_code_beside_it():
    assert measure("a.py", "width = 1234\n", "width = 1234  # in pixel\n")[:3] == pytest.approx(
        (100 * 10 / 18, 100 * 8 / 18, 0)
    )


@pytest.mark.parametrize("path", TEXTS)
def test_ruin_junk_and_disorder(path):
    text = TEXTS[path]
    assert measure(path, "")[:2] == (0, 100)
    assert reconstruct({path: text.encode()}, {}).tally.integrity == 0
    assert measure(path, "That cannot be done.\n" * 50)[0] < 1
    assert measure(path, text * 2)[0] == pytest.approx(50, abs=0.1)
    assert 99 < measure(path, f"```\n{text}```\n")[0] < 100
    assert 70 < measure(path, "".join(text.splitlines(True)[::-1]))[0] < 80


def test_a_leftover_file_costs_a_point_at_most():
    original = {TABLE: TEXTS[TABLE].encode()}
    rebuilt = reconstruct(original, {**original, "convert.py": b"x" * 50_000})
    assert rebuilt.tally.integrity == pytest.approx(0.99, abs=0.001)
    assert [entry.message for entry in rebuilt.findings] == ["Left convert.py behind"]


def test_what_cannot_be_compared_is_lost_and_listed():
    original = {"a.txt": b"one two\n", "b.txt": b"six ten\n"}
    binary = reconstruct(original, {**original, "a.txt": b"\0"})
    assert binary.tally.integrity == 0.5
    assert [file.path for file in binary.unchecked] == ["a.txt"]
