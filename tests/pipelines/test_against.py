"""`check --against` on a branch, as a pipeline runs it."""

import json

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, REQUEST, Project
from undrift.workspace.findings import comparing

JSON = ("--format", "json")


@pytest.fixture
def branch(repository):
    """The fix and a slip, on a branch whose base has since gained a file."""
    repository.git("switch", "-qc", "topic")
    repository.edit(FIX, DRIFT)
    repository.git("commit", "-qam", f"{REQUEST}\n\nSee-also: shipping_cost base 5.40")
    repository.git("switch", "-q", "main")
    repository.write("stock.py", "def count(items):\n    return len(items)\n")
    repository.commit()
    repository.git("switch", "-q", "topic")
    return repository


def kinds(output):
    return [entry["kind"] for entry in json.loads(output.out)["findings"]]


def test_the_commit_messages_are_the_request_and_revert_sees_the_same_ids(branch, undrift):
    output = undrift("check", "--against", "main...", *JSON, code=1, folder="docs")
    assert "from 1 commit message since main..." in output.err
    (entry,) = json.loads(output.out)["findings"]
    assert entry["spans"][0]["path"] == "pricing.py"
    undrift("revert", "--against", "main...", entry["id"], code=0)
    assert branch.read() == FIXED


def test_merges_and_trailers_are_no_part_of_the_request(branch):
    branch.git("merge", "-qm", "Merge main", "main")
    branch.git("commit", "--allow-empty", "-sm", "docs: say why", "-m", "It was unclear.")
    request = comparing.find_base(branch.root, "main...HEAD", None).request
    assert request == f"{REQUEST}\n\ndocs: say why\n\nIt was unclear."


def test_a_given_request_comes_first(branch, undrift):
    request = f"{REQUEST}, and set the shipping_cost base to 5.40"
    output = undrift("check", "--against", "main...", "--request", request, code=0)
    assert output.out.startswith("The request is from --request.")
    assert "request is unknown" in undrift("check", "--against", "HEAD", code=0).out


def test_a_base_that_moved_on_is_pointed_out(branch, undrift):
    output = undrift("check", "--against", "main", *JSON, code=1)
    assert "file-deleted" in kinds(output)
    assert "`--against main...` leaves them out" in output.err


def test_a_shallow_clone_is_told_the_remedy(branch, undrift, tmp_path):
    clone = Project(tmp_path / "clone")
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", branch.root.as_uri(), clone.root)
    for revision in ("HEAD~", "origin/main...", "origin/main"):
        assert "--unshallow" in undrift("check", "--against", revision, code=2, within=clone).err
    clone.git("fetch", "-q", "--unshallow")
    output = undrift("check", "--against", "origin/main...", *JSON, code=1, within=clone)
    assert kinds(output) == ["value-changed"]


def test_a_branch_cannot_loosen_the_settings_that_judge_it(branch, undrift):
    branch.write(".undrift.toml", 'ignored = ["*"]\n[severity]\nvalue-changed = "off"\n')
    branch.commit()
    output = undrift("check", "--against", "main...", *JSON, code=1)
    assert sorted(kinds(output)) == ["settings-changed", "value-changed"]
