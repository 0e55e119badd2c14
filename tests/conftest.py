"""No test sees the real home folder, state folder or git configuration."""

import os

import pytest

from tests.workspace.project import Project


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = undrift tests\nemail = tests@example.invalid\n"
        "[init]\ndefaultBranch = main\n"
    )
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_")) or name in ("CLAUDE_CONFIG_DIR", "FORCE_COLOR"):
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
    return Project.create(tmp_path / "project", with_git=True)
