"""Which program a name stands for."""

import os
import sys

import pytest

from undrift.executables import find_program

EXTENSION = ".cmd" if sys.platform == "win32" else ""


def program(folder, name="tool"):
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / (name + EXTENSION)
    file.touch(0o755)
    return str(file)


@pytest.mark.parametrize("entry", ["", ".", "bin"])
def test_a_bare_name_never_means_a_file_near_the_current_folder(tmp_path, monkeypatch, entry):
    program(tmp_path / "project")
    program(tmp_path / "project" / "bin")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("PATH", os.pathsep.join([entry, str(tmp_path / "system")]))
    assert find_program("tool") is None
    installed = program(tmp_path / "system")
    assert find_program("tool") == installed


def test_a_path_means_that_file(tmp_path, monkeypatch):
    own = program(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert find_program("./tool") == own


def test_entries_within_a_workspace_can_be_passed_over(tmp_path):
    own, installed = program(tmp_path / "app" / "bin"), program(tmp_path / "app tools")
    path = os.pathsep.join(map(os.path.dirname, (own, installed)))
    assert find_program("tool", path=path) == own
    assert find_program("tool", path=path, outside=tmp_path / "app") == installed


def test_what_cannot_be_run_is_passed_over(tmp_path):
    (tmp_path / "first" / f"tool{EXTENSION}").mkdir(parents=True)
    (tmp_path / "second").mkdir()
    (tmp_path / "second" / "tool").touch(0o644)
    installed = program(tmp_path / "third")
    path = os.pathsep.join(str(tmp_path / name) for name in ("first", "second", "third"))
    assert find_program("tool", path=path) == installed
    assert find_program(f"tool{EXTENSION}", path=path) == installed
