import os
import shutil

import pytest

from undrift.assistants.adapters import ADAPTERS


@pytest.fixture(autouse=True)
def no_assistant_variables(monkeypatch):
    for name in ("COPILOT_CLI", *(a.setup.moved_user_file[0] for a in ADAPTERS.values())):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_assistants(tmp_path_factory, monkeypatch):
    """A PATH with git alone, so that neither an assistant nor undrift is found on it."""
    folder = tmp_path_factory.mktemp("bin")
    if os.name == "nt":  # Few may make links there, and these folders hold no assistant.
        programs = map(shutil.which, ("git", "cmd", "powershell"))
        folder = os.pathsep.join(os.path.dirname(program or "") for program in programs)
    else:
        (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
