"""Past a size, records are read and paired in bulk. That must change nothing but the time."""

import random

import pytest
from undrift.engine.judge.documents.conserving.sides import read
from undrift.engine.judge.documents.conserving.stencils import Stencil, Stencils

import undrift
from tests.bench.speed.conversions import CASES
from tests.engine.check import Disk, as_bytes, review, warning
from tests.engine.notations import NOTATIONS, ROWS
from undrift import Context
from undrift.engine.diff.model import FilePair, Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents import bleed, conversion, rewording, sentences
from undrift.engine.judge.documents.conserving import pairing, records
from undrift.engine.judge.documents.conserving import rows as row_check
from undrift.engine.report.merge import merge

KINDS = "record-lost|value-changed|fact-changed|text-changed"
ODD = ("O'Neil", 'a "b" c', "x, y", "a - b", "a: b", "a # b", "(a)", "a|b", "a  b", "", "-3", "é…")


def branches(count, odd=()):
    rng = random.Random(count)
    rows = [{**ROWS[n % 8], "name": f"{ROWS[n % 7]['name']} {n}"} for n in range(count)]
    for row in rng.sample(rows, count // 3) if odd else ():
        row["town"] = rng.choice(odd)
    return rows


def converted(rows, target, source_rows=None):
    before = {"plain.csv": NOTATIONS["plain.csv"](source_rows or rows)}
    return f"Convert plain.csv to {target}", before, {target: NOTATIONS[target](rows)}


@pytest.fixture
def early_bulk(monkeypatch):
    monkeypatch.setattr(records, "SAMPLE", 10)
    monkeypatch.setattr(pairing, "MAX_PAIRED_SINGLY", 10)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("csv_to_json", 1200),
        ("csv_to_sorted_json_lines", 1200),
        ("csv_to_split_json_lines", 1200),
        ("xml_to_csv", 1200),
        ("settings_to_json", 200),
        ("prose_rewrapped", 100),
        ("prose_to_html", 100),
    ],
)
def test_the_planted_faults_are_found_and_repaired(name, size, monkeypatch):
    monkeypatch.setattr(conversion, "_LONG_PROSE", 5000)
    (before, after, request, drift), intended = CASES[name](size)
    outcome = review(request, before, after)
    outcome.expect(*(warning(KINDS, text) for text in drift))
    assert outcome.revert(outcome.alarms) == intended
    assert not outcome.unchecked


@pytest.mark.usefixtures("early_bulk")
@pytest.mark.parametrize("path", NOTATIONS)
def test_a_stencil_reads_what_the_careful_reader_does(path, monkeypatch):
    structure = read(path, NOTATIONS[path](branches(90, ODD)))
    whole = Range(0, len(structure.source.content))
    cuts = records.cuts_of(Place(FilePair(path, structure, structure), structure, whole))
    matched = []
    cells = Stencil.cells
    monkeypatch.setattr(Stencil, "cells", lambda *own: matched.append(1) or cells(*own))

    def everything():
        found = (record for cut in cuts for record in records.read_records(cut))
        return [(r.range, list(r.columns), r.texts, r.cells) for r in found]

    in_bulk = everything()
    assert len(matched) > 10
    monkeypatch.setattr(Stencils, "learn", lambda *_: None)
    assert in_bulk == everything()


@pytest.mark.usefixtures("early_bulk")
@pytest.mark.parametrize("target", ["indented.json", "list.yaml", "table.md", "rows.sql"])
def test_pairing_in_bulk_gives_the_same_report(target, monkeypatch):
    rows = branches(60)
    faulty = [dict(row) for row in (*rows[:20], *rows[22:50], rows[49], *rows[50:])]
    faulty[30]["rent"], faulty[35]["zip"], faulty[40]["town"] = 5.75, 3755, ""
    turn = converted(faulty, target, rows)
    twins, find = [], pairing.find_twins
    monkeypatch.setattr(pairing, "find_twins", lambda *own: twins.append(find(*own)) or twins[-1])
    in_bulk = review(*turn)
    assert len(twins[0]) > 45
    assert len(in_bulk.alarms) == 5
    monkeypatch.setattr(pairing, "MAX_PAIRED_SINGLY", 1000)
    singly = review(*turn)
    assert in_bulk.data == singly.data
    assert in_bulk.revert(in_bulk.alarms) == singly.revert(singly.alarms)


def test_a_loss_too_large_to_write_back_is_still_reported(monkeypatch):
    monkeypatch.setattr(row_check, "MAX_RESTORED", 1)
    outcome = review(*converted(ROWS[:6], "lines.jsonl", ROWS))
    outcome.expect(warning("record-lost", "2 rows lost"))
    assert outcome.alarms[0]["revertible"] is False


def test_lost_records_get_a_spelling_that_few_others_show():
    rows = [{**row, "rent": f"{n}.{50 if n > 30 else 25}"} for n, row in enumerate(branches(40))]
    typed = [{**row, "rent": float(row["rent"])} for row in rows]
    outcome = review(*converted(typed[:-1], "lines.jsonl", rows))
    assert outcome.revert(outcome.alarms) == as_bytes(converted(typed, "lines.jsonl")[2])


def test_a_large_source_that_was_kept_is_found_in_the_workspace():
    rows = [{**row, "note": f"{n:04}" * 2500} for n, row in enumerate(branches(110))]
    request, before, after = converted(rows[:50] + rows[51:], "lines.jsonl", rows)
    assert len(before["plain.csv"]) > 1_000_000
    context = Context(files=Disk(before))
    outcome = undrift.review({}, as_bytes(after), request, context=context)
    assert [f.kind for f in outcome.findings if f.is_alarm] == ["record-lost"]


def test_paragraphs_that_are_in_step_need_no_aligning(monkeypatch):
    monkeypatch.setattr(sentences, "_LONG_GAP", 10)
    monkeypatch.setattr(sentences, "_is_in_step", lambda *_: False)
    (before, after, request, _), intended = CASES["prose_reworded"](60)
    outcome = review(request, before, after)
    outcome.expect(warning("fact-changed", "4321", "4821"))
    assert outcome.revert(outcome.alarms) == intended


@pytest.mark.parametrize("limit", ["MAX_REWORDED_CHARACTERS", "MAX_SENTENCE_CHARACTERS"])
def test_a_rewording_past_a_limit_is_listed_as_unchecked(limit, monkeypatch):
    monkeypatch.setattr(rewording, limit, 78)
    before, after, request, _ = CASES["prose_reworded"](20)[0]
    assert "facts" in review(request, before, after).unchecked["manual.md"]


def test_additions_past_the_limit_are_listed_as_unchecked(monkeypatch):
    before = {"notes.md": "# Notes\n\nWe open at nine.\n"}
    after = {"notes.md": before["notes.md"] + "\nParking is free.\n\nDogs are welcome.\n"}
    assert not review("Add notes on parking and dogs", before, after).unchecked
    monkeypatch.setattr(bleed, "MAX_PIECES", 1)
    assert (
        "other files"
        in review("Add notes on parking and dogs", before, after).unchecked["notes.md"]
    )


def test_a_revert_merges_into_a_long_file_that_was_edited_at_both_ends():
    lines = [f"{n},row\n" for n in range(30_000)]
    base = lines[:100] + lines[9000:]
    texts = (base, lines, ["top\n", *base, "end\n"], ["top\n", *lines, "end\n"])
    *sides, wanted = ("".join(text).encode() for text in texts)
    assert merge(*sides).data == wanted
