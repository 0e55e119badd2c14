import json

import pytest

from undrift.engine.report.integrity import Loss
from undrift.engine.report.model import Entry, Report, Severity, Side, Span, Unchecked
from undrift.engine.report.patch import Block, Edit, Facet, Patch
from undrift.engine.report.serialize import from_record, to_record

PATCH = Patch(
    (Edit("a", 1, 2, "caf\udce9", 3, 0, 1),), (("a", Facet.MODE),), (Edit("a", 0, 0, "x"),)
)
SPANS = (Span("a", Side.AFTER, 1, 2, 3, 4),)
REPORT = Report(
    (
        Entry(
            "f", "k", Severity.ERROR, "m", "r", SPANS, "o", "n", PATCH, ("e",), (Loss("a", 1, 2),)
        ),
    ),
    (Entry("e", "k", None, "m", "r", (), "", "", Patch()),),
    (Unchecked("big", "large"),),
    {"a": 9},
    (Block("a", 0, 1),),
    {"a": b"\xff", "empty": b""},
    {"a": b"new"},
    {"a": 0o755},
    {"a": 0o644},
)


def test_a_report_comes_back_whole_from_json():
    stored = json.dumps(to_record(REPORT, bytes.hex))
    assert from_record(json.loads(stored), bytes.fromhex) == REPORT


def test_a_later_version_is_refused():
    with pytest.raises(ValueError, match="version 99"):
        from_record({**to_record(REPORT, bytes.hex), "version": 99}, bytes.fromhex)
