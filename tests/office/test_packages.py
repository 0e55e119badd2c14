"""Files that cannot be read, and what holds for Office files of every kind."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import undrift
from tests.office.files import Review, document, packed, parts, patched, workbook
from tests.office.tasks.documents import deck, policy
from tests.office.tasks.workbooks import budget
from undrift.engine.office.texts import text_of

BOOK = workbook(Costs=[["Item", "Price"], ["Paper", 4]])
SHEET = "xl/worksheets/sheet1.xml"


def review(after):
    return Review("costs.xlsx", BOOK, after, "Set the price of Paper to 5")


@pytest.mark.parametrize(
    ("after", "cause"),
    [
        (BOOK[: len(BOOK) // 2], "it is damaged"),
        (b"Item,Price\nPaper,5\n", "it is damaged (it is no zip file)"),
        (patched(BOOK, SHEET, b"</sheetData>", b""), "it is damaged"),
        (packed({name: data for name, data in parts(BOOK).items() if name != SHEET}), SHEET),
    ],
    ids=["cut short", "text", "broken XML", "lost part"],
)
def test_a_file_that_no_longer_opens_is_an_error_and_reverts_whole(after, cause):
    result = review(after)
    assert cause in result.unchecked[0]
    assert [entry["severity"] for entry in result.alarms] == ["error"]
    assert result.reverted() == BOOK


def test_an_encrypted_file_is_not_checked():
    result = review(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert result.unchecked == ["it is encrypted, or in a format from before 2007"]
    assert result.alarms == []
    assert result.reverted(result.findings) == BOOK


def test_a_file_that_unpacks_past_the_limit_is_not_checked():
    after = patched(BOOK, SHEET, b"</sheetData>", b" " * 61_000_000 + b"</sheetData>")
    assert review(after).unchecked == ["it holds more than 60 MB of XML"]


def test_cells_far_apart_count_towards_the_limit():
    far = b"".join(b'<row r="%d"><c r="XFD%d"><v>1</v></c></row>' % (n, n) for n in range(3, 600))
    after = patched(BOOK, SHEET, b"</sheetData>", far + b"</sheetData>")
    assert review(after).unchecked == ["its cells hold more than 20,000,000 characters"]


def test_a_stray_cell_in_the_last_row_and_column_costs_little():
    stray = b'<c r="XFD1"><v>1</v></c></row><row r="1048576"><c><v>1</v></c></row></sheetData>'
    data = patched(workbook(Costs=[["Item"]]), SHEET, b"</row></sheetData>", stray)
    assert len(text_of("a.xlsx", data).content) < 1_200_000


def test_an_entity_is_never_resolved(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("the content of another file")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document'.encode()
    before = document("The rent is due.")
    after = patched(before, "word/document.xml", b"is due", b"&e;")
    result = Review(
        "a.docx", before, patched(after, "word/document.xml", b"<w:document", doctype), ""
    )
    assert result.unchecked == ["its XML declares entities, which undrift does not resolve"]
    assert "another file" not in str(result.report.to_dict())


@pytest.mark.parametrize("base", [budget, policy, deck], ids=lambda base: base.path)
def test_a_file_that_came_or_went_is_one_entry_and_reverts_exactly(base):
    for before, after in (({}, {base.path: base.data}), ({base.path: base.data}, {})):
        report = undrift.review(before, after, "Bump the version")
        result = report.to_dict()
        (entry,) = result["findings"] + result["explained"]
        assert report.revert([entry["id"]]) == before


def test_a_pointer_of_git_lfs_is_text():
    result = Review("a.docx", b"version 1\noid abc\n", b"version 1\noid abd\n", "Fix the README")
    assert result.unchecked == []
    assert [entry["after"] for entry in result.findings] == ["oid abd"]


def test_lxml_is_loaded_only_for_an_office_file():
    script = "import sys, undrift; undrift.review({'a.csv': b'a,1'}, {'a.csv': b'a,2'}, 'Sort')"
    check = f"{script}; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_text_of_a_file_is_as_released():
    """Stored findings count in this text. To change it takes a migration of the store."""
    for base in (budget, policy, deck):
        released = Path(__file__).with_name("texts") / f"{base.path}.txt"
        text = re.sub(r"picture \w+", "picture", text_of(base.path, base.data).content)
        assert text == released.read_text(encoding="utf-8")
