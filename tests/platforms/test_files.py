"""What Windows and macOS do otherwise to files."""

import os
import sys
import time
from types import SimpleNamespace

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, Project
from tests.workspace.turns import alarms, revert, revert_everything, turn
from undrift.workspace.errors import Refused
from undrift.workspace.revert import replacing
from undrift.workspace.system.disk import Disk
from undrift.workspace.workspace import Workspace

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks open files")


@pytest.fixture
def shop(tmp_path):
    return Project.create(tmp_path / "shop", with_git=False)


@pytest.fixture
def drifted(shop):
    with Workspace(shop.root) as workspace:
        with turn(workspace):
            shop.edit(FIX, DRIFT)
        yield workspace


@on_windows
def test_a_file_that_stays_open_is_left_whole_with_a_hint(shop, drifted):
    with open(shop.root / "pricing.py"), pytest.raises(Refused, match="Close any program"):
        revert(drifted, *alarms(drifted))
    assert shop.read() == FIXED.replace(*DRIFT)
    assert sorted(os.listdir(shop.root)) == ["docs", "pricing.py"]


@on_windows
def test_a_revert_waits_for_a_program_that_soon_lets_go(shop, drifted, monkeypatch):
    with open(shop.root / "pricing.py") as held:
        monkeypatch.setattr(replacing, "time", SimpleNamespace(sleep=lambda _: held.close()))
        revert(drifted, *alarms(drifted))
    assert shop.read() == FIXED


def test_a_new_script_is_taken_away_again(shop):
    with Workspace(shop.root) as workspace:
        with turn(workspace):
            shop.write("build.cmd", "echo\r\n")  # executable on Windows, by its name alone
        revert_everything(workspace)
    assert sorted(os.listdir(shop.root)) == ["docs", "pricing.py"]


def test_a_file_that_changed_after_its_creation_is_not_read_at_each_snapshot(shop, monkeypatch):
    shop.edit(FIX)
    clock = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: clock() + 5 * 10**9)
    with Workspace(shop.root) as workspace:
        workspace.snapshot()
        read, original = [], Disk.read_with_facts
        monkeypatch.setattr(Disk, "read_with_facts", lambda *a: read.append(a[1]) or original(*a))
        workspace.snapshot()
    assert "pricing.py" not in read


@pytest.mark.skipif(sys.platform != "linux", reason="Linux stands in for macOS")
def test_macos_is_asked_to_copy_the_extended_attributes(shop, drifted, monkeypatch):
    def fcopyfile(source, target, state, flags):
        assert (state, flags) == (None, 1 << 2)  # COPYFILE_XATTR of <copyfile.h>
        for name in os.listxattr(source):
            os.setxattr(target, name, os.getxattr(source, name) + b" by fcopyfile")

    os.setxattr(shop.root / "pricing.py", "user.tags", b"Red")
    system = SimpleNamespace(fcopyfile=fcopyfile)
    monkeypatch.setattr(replacing, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(replacing, "ctypes", SimpleNamespace(CDLL=lambda _: system))
    revert(drifted, *alarms(drifted))
    assert os.getxattr(shop.root / "pricing.py", "user.tags") == b"Red by fcopyfile"
