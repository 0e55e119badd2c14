"""Unrequested text that comes from another file of the workspace."""

import json

import pytest

import undrift
from tests.engine.check import Disk, check, edited, review, warning

LOFT = """\
# The loft

Check in after three. The key is in the box by the gate.

Bins go out on Monday. Please keep the skylight shut when it rains.
"""
BARN = """\
# The barn

Ring the farmhouse when you arrive. The hot tub takes about four hours to warm up, so
switch it on early. Dogs are welcome downstairs.
"""
FILES = {"loft.md": LOFT, "barn.md": BARN}
REQUEST = "in the loft notes, mention that the wifi router is under the stairs"
ASKED = [("by the gate.", "by the gate. The wifi router is under the stairs.")]
HOT_TUB = "The hot tub takes about four hours to warm up, so switch it on early."


@pytest.mark.parametrize("after", ["under the stairs.", "when it rains.", "on Monday."])
def test_a_sentence_from_another_file(after):
    drift = [(after, f"{after} {HOT_TUB}")]
    check(REQUEST, FILES, ASKED, drift, finds=[warning("bleed", "hot tub", "barn.md")])


def test_the_other_file_may_only_be_on_disk():
    context = undrift.Context(files=Disk({"barn.md": BARN}))
    drift = [("when it rains.\n", f"when it rains.\n\n{HOT_TUB}\n")]
    finds = [warning("bleed", "barn.md")]
    check(REQUEST, {"loft.md": LOFT}, ASKED, drift, finds=finds, context=context)


def test_the_other_file_may_be_touched_too():
    request = f"{REQUEST}, and dogs are now welcome everywhere"
    asked = [*ASKED, ("barn.md", "downstairs", "everywhere")]
    drift = [("rains.", f"rains. {HOT_TUB}")]
    check(request, FILES, asked, drift, finds=[warning("bleed", "barn.md")])


@pytest.mark.parametrize(
    "request_", ["copy the arrival notes over from barn.md", "the loft has a hot tub now, say so"]
)
def test_text_that_was_asked_for_is_quiet(request_):
    check(request_, FILES, [("rains.", f"rains. {HOT_TUB}")])


SITES = {
    "north.yaml": "host: north.example.net\nowner: Field team\nlogs:\n  level: info\n",
    "south.yaml": "owner: Harbour office\nbackup:\n  at: midnight\n  keep: 14\n",
}
BACKUP = [("  level: info\n", "  level: info\nbackup:\n  at: midnight\n  keep: 14\n")]


def test_a_value_overwritten_beside_a_requested_copy():
    request = "give north the same backup settings as south"
    check(request, SITES, BACKUP)
    drift = [("Field team", "Harbour office")]
    check(request, SITES, BACKUP, drift, finds=[warning("bleed", "owner", "south.yaml")])


def test_a_row_from_a_table_with_other_columns():
    files = {
        "crew.csv": "name,email,role\nAda Finch,ada@boat.example,cox\nBo Li,bo@boat.example,bow\n",
        "old.csv": "year,name,email\n2019,Cass Merrow,cass@boat.example\n",
    }
    asked = [("bow\n", "bow\nDev Oran,dev@boat.example,stroke\n")]
    drift = [("stroke\n", "stroke\nCass Merrow,cass@boat.example,\n")]
    check("add Dev Oran as stroke", files, asked, drift, finds=[warning("bleed", "old.csv")])


def test_a_value_from_a_secret_file_is_not_shown():
    files = {
        "app.ini": "[app]\nworkers = 2\n\n[mail]\nhost = localhost\ntoken = placeholder1\n",
        ".env": "MAIL_TOKEN=kq83hzv71mmpx\n",
    }
    after = edited(files, [("= 2", "= 4"), ("placeholder1", "kq83hzv71mmpx")])
    outcome = review("use 4 workers", files, after)
    outcome.expect(warning("bleed"))
    assert ".env" in outcome.alarms[0]["reason"]
    assert "kq83hzv71mmpx" not in json.dumps(outcome.data)
