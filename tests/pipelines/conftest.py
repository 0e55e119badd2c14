import pytest

from tests.workspace.project import Project
from undrift.cli.dispatch import dispatch


@pytest.fixture
def undrift(repository, monkeypatch, capsys):
    """Runs a command in this process, which is quicker, and checks its exit code."""

    def run(*arguments, code, within: Project = repository, folder="."):
        monkeypatch.chdir(within.root / folder)
        returned = dispatch(list(arguments))
        output = capsys.readouterr()
        assert returned == code, output
        return output

    return run
