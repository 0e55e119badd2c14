"""A finding with several places, given here so that the test does not rest on the judge."""

from types import SimpleNamespace

from pygls.workspace import PositionCodec

from tests.lsp.sample import write
from undrift.engine.patch import Patch
from undrift.engine.report import Entry, Severity, Side, Span
from undrift.lsp.diagnostics import diagnostic
from undrift.lsp.picture import Unsaved, take_picture


def test_each_file_gets_one_diagnostic_with_the_other_places_related(tmp_path):
    write(tmp_path / "a.py", "mass = 1\nprint('📦', mass)\n")
    spans = (
        Span("a.py", Side.BEFORE, 1, 1, 0, 6),
        Span("a.py", Side.AFTER, 1, 1, 0, 4),
        Span("a.py", Side.AFTER, 2, 2, 11, 15),
        Span("b.py", Side.AFTER, 1, 1, 14, 18),
    )
    entry = Entry("1", "renamed", Severity.WARNING, "Renamed", "Why", spans, "weight", "", Patch())
    view = SimpleNamespace(turns=[SimpleNamespace(id=1, checks=(), findings=[entry])])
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
