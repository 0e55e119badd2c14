"""A finding with several places, given here so that the test does not rest on the judge."""

from types import SimpleNamespace

from lsprotocol import types
from pygls.workspace import PositionCodec

from tests.lsp.sample import write
from undrift.engine.report.model import Entry, Severity, Side, Span
from undrift.engine.report.patch import Patch
from undrift.lsp.diagnostics import MAX_RELATED, diagnostic
from undrift.lsp.picture import take_picture
from undrift.lsp.placing import Place, Placed, Unsaved


def test_each_file_gets_one_diagnostic_with_the_other_places_related(tmp_path):
    write(tmp_path / "a.py", "mass = 1\nprint('📦', mass)\n")
    spans = (
        Span("a.py", Side.BEFORE, 1, 1, 0, 6),
        Span("a.py", Side.AFTER, 1, 1, 0, 4),
        Span("a.py", Side.AFTER, 2, 2, 11, 15),
        Span("b.py", Side.AFTER, 1, 1, 14, 18),
    )
    entry = Entry("1", "renamed", Severity.WARNING, "Renamed", "Why", spans, "weight", "", Patch())
    view = SimpleNamespace(
        turns=[SimpleNamespace(id=1, checks=(), paths=(), findings=[entry])], latest_work=None
    )
    workspace = SimpleNamespace(root=tmp_path, view=lambda _: view)
    unsaved = Unsaved(current={"b.py": "from a import mass\n"}, stale={})

    picture = take_picture(workspace, unsaved, PositionCodec("utf-16"))

    def shown(path):
        [placed] = picture.by_path[path]
        found = diagnostic(SimpleNamespace(uri_of=str), path, placed)
        assert found.message == "Renamed\nWas: weight\nWhy"
        return [repr(found.range), *(repr(other.location) for other in found.related_information)]

    assert shown("a.py") == ["0:0-0:4", "a.py:1:12-1:16", "b.py:0:14-0:18"]
    assert shown("b.py") == ["0:14-0:18", "a.py:0:0-0:4", "a.py:1:12-1:16"]


def test_a_finding_in_very_many_files_relates_the_same_files_places_first():
    lines = [types.Range(types.Position(line, 0), types.Position(line, 1)) for line in (0, 1)]
    places = tuple(Place(f"{number}.py", line) for number in range(100) for line in lines)
    entry = Entry("1", "renamed", Severity.WARNING, "Renamed", "Why", (), "", "", Patch())
    found = diagnostic(
        SimpleNamespace(uri_of=str), "99.py", Placed(entry, 1, "unrequested", places)
    )
    assert len(found.related_information) == MAX_RELATED
    assert repr(found.related_information[0].location) == "99.py:1:0-1:1"
