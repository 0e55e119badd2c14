"""What a release stored opens whole, and all that it offered can still be done."""

import json
import shutil
import tarfile
import time
from pathlib import Path

import pytest

from tests.releases.freeze import STOCK
from tests.workspace.project import DRIFT, FIX, MORE_DRIFT, PRICING, Project
from undrift.cli import main
from undrift.workspace.system.location import store_folder


class Released(Project):
    """Runs commands in this process, whose clock stands just after the store was written."""

    def __init__(self, root, said, capsys):
        super().__init__(root)
        self.said, self._capsys = said, capsys

    def run(self, *arguments, code=0):
        assert main(list(arguments)) == code, self._capsys.readouterr()
        output = self._capsys.readouterr()
        assert not output.err
        return output.out

    def findings(self, code):
        return json.loads(self.run("check", "--format", "json", code=code))["findings"]


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.gz")), ids=lambda path: path.name)
def released(request, tmp_path, monkeypatch, capsys):
    with tarfile.open(request.param) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    root, facts = tmp_path / "project", json.loads((tmp_path / "facts.json").read_text())
    shutil.copytree(tmp_path / "store", store_folder(root))
    clock, lag = time.time, time.time() - facts["made_at"] - 60
    monkeypatch.setattr(time, "time", lambda: clock() - lag)
    monkeypatch.chdir(root)
    return Released(root, facts["check"], capsys)


def test_check_shows_what_the_release_showed(released):
    now = json.loads(released.run("check", "--format", "json", code=1))

    for part in ("findings", "explained", "turns"):
        assert released.said[part]
        for old, new in zip(released.said[part], now[part], strict=True):
            assert old == {key: new[key] for key in old}
    assert now["unchecked"] == []


def test_its_open_finding_reverts_and_the_kept_one_stays(released):
    released.run("revert", "--all")

    assert released.read() == PRICING.replace(*FIX).replace(*MORE_DRIFT)
    assert released.findings(code=0) == []
    released.run("undo")
    assert DRIFT[1] in released.read()


def test_its_revert_can_be_undone(released):
    released.run("undo")

    assert released.read("stock.csv") == STOCK.replace("40", "45").replace("12", "21")
    assert len(released.findings(code=1)) == 2


def test_its_turns_rewind_and_the_users_edit_stays(released):
    released.run("rewind", "1")

    assert (released.read(), released.read("stock.csv")) == (PRICING, STOCK)
    assert not (released.root / "README.md").exists()
    assert "Saturday" in released.read("docs/notes.txt")


def test_a_new_turn_follows_its_turns(released):
    released.run("start", "Change the heading in README.md")
    released.write("README.md", "# The shop on the corner\n")
    released.run("stop")

    turns = json.loads(released.run("check", "--format", "json", code=1))["turns"]
    assert len(turns) == len(released.said["turns"]) + 1
