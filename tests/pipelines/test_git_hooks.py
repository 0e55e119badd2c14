"""The hooks of .pre-commit-hooks.yaml, run by git through the real pre-commit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from pre_commit.clientlib import load_manifest

from tests.run import ROOT
from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, REQUEST, Project

MANIFEST = ROOT / ".pre-commit-hooks.yaml"


@pytest.fixture(autouse=True)
def installed_undrift(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def install(project, name):
    """With this environment's undrift, since pre-commit would download one of its own."""
    (hook,) = (hook for hook in yaml.safe_load(MANIFEST.read_bytes()) if hook["id"] == name)
    config = project.root.parent / "config.yaml"
    local = {"repo": "local", "hooks": [{**hook, "language": "system"}]}
    config.write_text(yaml.safe_dump({"repos": [local]}))
    command = ["pre-commit", "install", "--config", config, "--hook-type", *hook["stages"]]
    subprocess.run(command, cwd=project.root, check=True, capture_output=True)


def refusal(project, *arguments):
    with pytest.raises(subprocess.CalledProcessError) as failure:
        project.git("commit", *arguments)
    return failure.value.stderr


def test_the_manifest_is_valid():
    assert [hook["id"] for hook in load_manifest(str(MANIFEST))] == ["undrift", "undrift-message"]


def test_an_open_finding_stops_only_the_commit_that_holds_its_file(repository, undrift):
    undrift("start", REQUEST, code=0)
    repository.edit(FIX, DRIFT)
    undrift("stop", code=0)
    repository.edit(("Friday", "Saturday"), path="docs/notes.txt")
    repository.git("add", "docs")
    undrift("check", "--staged", code=0)
    install(repository, "undrift")
    assert "4.50 to 5.40" in refusal(repository, "-am", "Work")
    undrift("keep", "--all", code=0)
    repository.git("commit", "-am", "Work")


def test_what_pre_commit_stashes_in_an_open_turn_is_not_drift(repository, undrift):
    install(repository, "undrift")
    repository.edit(MORE_DRIFT)
    undrift("start", REQUEST, code=0)
    repository.write("pricing.py", FIXED.replace(*DRIFT))
    repository.git("add", "-A")
    repository.edit(MORE_DRIFT)
    output = refusal(repository, "-m", "Work")
    assert "5.40" in output
    assert "0.25" not in output


def test_the_message_has_to_account_for_the_commit(repository):
    install(repository, "undrift-message")
    repository.edit(FIX, DRIFT)
    assert "4.50 to 5.40" in refusal(repository, "-am", REQUEST)
    repository.git("commit", "-am", f"{REQUEST}, and set the shipping_cost base to 5.40")


def test_only_what_is_staged_and_what_the_author_wrote_count(repository, undrift, tmp_path):
    repository.edit(FIX, DRIFT)
    repository.git("add", "-A")
    repository.edit(MORE_DRIFT)
    excuse = "set the shipping_cost base to 5.40"
    scissors = f"# {'-' * 24} >8 {'-' * 24}"
    (tmp_path / "draft").write_text(f"{REQUEST}\n\nSee: {excuse}\n# {excuse}\n{scissors}\n{excuse}")
    output = undrift("check", "--staged", "--message-file", "../draft", code=1).out
    assert "5.40" in output
    assert "0.25" not in output


def test_with_nothing_to_judge_by_a_commit_passes(undrift, tmp_path):
    new = Project.create(tmp_path / "new", with_git=False)
    new.git("init", "-q")
    new.git("add", "-A")
    for flags in ((), ("--message-file", "docs/notes.txt")):
        assert "Nothing was checked" in undrift("check", "--staged", *flags, code=0, within=new).err
