"""A workspace has one store, however its path is spelled on a disk that ignores case."""

import os
import sys
import unicodedata
from hashlib import sha256

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, Project
from tests.workspace.turns import alarms, revert, turn
from undrift.lsp import files
from undrift.workspace.system import location, spelling
from undrift.workspace.workspace import Workspace

NAME = "Code/Café App"
OTHERS = ["code/café app", "CODE/Café App", unicodedata.normalize("NFD", NAME)]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Python finds the spelling there")


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """A folder in which names are looked up as on a Mac. Only calls that read names are changed."""
    listdir, top = os.listdir, f"{tmp_path}/"

    def found(path):
        if isinstance(path, int) or not os.fsdecode(path).startswith(top):
            return path
        known = top
        for name in os.fsdecode(path).removeprefix(top).split("/"):
            names = listdir(known) if os.access(f"{known}/.", os.R_OK) else ()
            same = (each for each in names if spelling.folded(each) == spelling.folded(name))
            known = os.path.join(known, next(same, name))
        return known

    for name in ("stat", "lstat", "listdir", "scandir", "open"):
        call = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, *a, call=call, **k: call(found(path), *a, **k))
    return tmp_path


@pytest.fixture
def app(mac):
    return Project.create(mac / NAME, with_git=False)


def drift(app, folder, changes=(FIX, DRIFT)):
    with Workspace(folder) as workspace, turn(workspace):
        app.edit(*changes)


def drift_as_released(app, folder, monkeypatch, changes=(FIX, DRIFT)):
    with monkeypatch.context() as released:
        released.setattr(location, "real_path", lambda path: type(folder)(os.path.realpath(path)))
        released.setattr(spelling, "has_other_spellings", lambda _: False)
        drift(app, folder, changes)
    assert sha256(os.fsencode(folder)).hexdigest()[:20] in stores()


def stores():
    return os.listdir(location.state_folder() / "workspaces")


@pytest.mark.parametrize("other", OTHERS)
def test_every_spelling_opens_one_workspace(mac, app, other):
    with Workspace(mac / other) as workspace, turn(workspace):
        app.edit(FIX, DRIFT)
        assert workspace.root == app.root
        assert workspace.relative(mac / other / "DOCS" / "notes.txt") == "docs/notes.txt"
    assert files.real_path_of((mac / other / "Pricing.py").as_uri()) == app.root / "pricing.py"
    with Workspace(app.root / "docs") as workspace:
        revert(workspace, *alarms(workspace))
    assert (app.read(), len(stores())) == (FIXED, 1)


@pytest.mark.parametrize("opened_as", [NAME, OTHERS[0], f"{OTHERS[1]}/docs"])
def test_a_store_named_after_another_spelling_is_found(mac, app, monkeypatch, opened_as):
    drift_as_released(app, mac / OTHERS[0], monkeypatch)
    with Workspace(mac / opened_as) as workspace:
        assert workspace.root == app.root
        revert(workspace, *alarms(workspace))
    assert (app.read(), len(stores())) == (FIXED, 1)


@pytest.mark.parametrize("spellings", [(NAME, OTHERS[0]), (OTHERS[0], NAME)])
def test_of_two_such_stores_the_later_one_goes_on(mac, app, monkeypatch, spellings):
    drift_as_released(app, mac / spellings[0], monkeypatch)
    drift_as_released(app, mac / spellings[1], monkeypatch, [MORE_DRIFT])
    with Workspace(app.root) as workspace:
        assert [MORE_DRIFT[1] in entry.new for entry in workspace.view().findings] == [True]
    assert len(stores()) == 2


def test_where_case_counts_two_folders_have_two_stores(tmp_path):
    upper, lower = (Project.create(tmp_path / name, with_git=False) for name in ("APP", "app"))
    if upper.root.samefile(lower.root):
        pytest.skip("this disk ignores case")
    drift(upper, upper.root)
    with Workspace(lower.root) as workspace:
        assert (workspace.root, workspace.view().turns) == (lower.root, ())
