"""No test sees the real home folder, state folder, git configuration or assistants."""

import os
import shutil
from pathlib import Path

import pytest

from tests.workspace.project import Project
from undrift.assistants.adapters import ADAPTERS

ASSISTANTS = {name for adapter in ADAPTERS.values() for name in adapter.setup.programs}


@pytest.fixture(scope="session", autouse=True)
def path_without_assistants(tmp_path_factory):
    """A reviewer would send text to a real model. A folder that has one gives way to links."""
    folders = []
    for folder in os.environ["PATH"].split(os.pathsep):
        if any(shutil.which(name, path=folder) for name in ASSISTANTS):
            others = [file for file in Path(folder).iterdir() if file.stem not in ASSISTANTS]
            folder = tmp_path_factory.mktemp("path")
            for file in others:
                (folder / file.name).symlink_to(file.absolute())
        folders.append(str(folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join(folders))
        yield


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = undrift tests\nemail = tests@example.invalid\n"
        "[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "APPDATA", "UNDRIFT_NESTED")) or name in (
            "CLAUDE_CONFIG_DIR",
            "FORCE_COLOR",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("UNDRIFT_STATE_DIR", str(home / "state"))
    return home


@pytest.fixture(params=["git", "no git"])
def project(request, tmp_path):
    """The sample project, once as a clean repository and once as a plain folder."""
    return Project.create(tmp_path / "project", with_git=request.param == "git")


@pytest.fixture
def repository(tmp_path):
    """Under Wine, which has no git, a plain folder. A test is skipped there once it runs git."""
    has_git = os.name != "nt" or bool(shutil.which("git"))
    return Project.create(tmp_path / "project", with_git=has_git)
