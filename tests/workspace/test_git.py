"""What git does to the files is nobody's drift, and the user's commits archive findings."""

import subprocess
import time
from contextlib import suppress

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, REQUEST
from tests.workspace.turns import alarms, finding, revert, turn
from undrift.workspace.enums import Origin
from undrift.workspace.findings.verdicts import IDLE_SECONDS

NOTES = "docs/notes.txt"


@pytest.fixture
def workspace(repository, opened):
    return opened(repository)


@pytest.fixture
def branches(repository):
    repository.git("switch", "-qc", "other")
    repository.edit(DRIFT)
    repository.write("new.py", "# ... rest of the code unchanged ...\n")
    repository.commit()
    repository.git("switch", "-qc", "rival", "main")
    repository.edit(("4.50", "9.99"))
    repository.commit()
    repository.git("switch", "-q", "main")
    repository.edit(("Friday", "Sunday"), path=NOTES)
    repository.commit()


@pytest.mark.usefixtures("branches")
@pytest.mark.parametrize("is_watched", [True, False])
@pytest.mark.parametrize(
    "commands",
    [
        ["stash", "stash pop", "stash -u", "stash apply"],
        ["stash", "switch other", "stash pop"],
        ["switch -m other", "switch -m main"],
        ["pull --autostash --rebase . other"],
        ["stash", "pull --no-rebase --no-edit . other", "reset --hard HEAD~1"],
        ["rebase --autostash other"],
        ["stash", "switch other", "merge rival", "merge --abort", "rebase rival", "rebase --abort"],
    ],
    ids=", ".join,
)
def test_git_between_turns_raises_nothing(repository, workspace, commands, is_watched):
    repository.edit(MORE_DRIFT)
    repository.write("untracked.txt", "mine\n")
    workspace.snapshot()
    states = {repository.read()}
    for command in commands:
        with suppress(subprocess.CalledProcessError):  # Some stop at a conflict.
            repository.git(*command.split())
        states.add(repository.read())
        if is_watched:
            workspace.files_changed(["pricing.py"])
    with turn(workspace):
        pass
    assert len(states) > 1
    assert [turn.paths for turn in workspace.view().turns] == [()]


@pytest.mark.usefixtures("branches")
def test_a_branch_switch_after_a_cancelled_turn_raises_nothing(repository, workspace):
    workspace.start_turn(REQUEST, Origin.HOOK)
    repository.git("switch", "other")
    workspace.start_turn("Next", Origin.HOOK)
    assert workspace.view().turns[0].paths == ()


@pytest.mark.usefixtures("branches")
def test_a_forced_switch_over_uncommitted_work_is_the_assistants(repository, workspace):
    repository.edit(MORE_DRIFT)
    with turn(workspace):
        repository.git("switch", "-f", "other")
    assert "your uncommitted edit" in finding(workspace, "0.20").reason


def test_a_write_after_a_git_command_is_not_gits(repository, workspace):
    workspace.snapshot()
    repository.git("switch", "-c", "work")
    workspace.files_changed([])
    repository.edit(DRIFT)
    workspace.files_changed(["pricing.py"])
    assert workspace.view().turns[0].paths == ("pricing.py",)


@pytest.mark.parametrize("has_hooks", [True, False])
def test_a_commit_by_the_assistant_hides_nothing(repository, workspace, has_hooks):
    workspace.start_turn(REQUEST, Origin.HOOK) if has_hooks else workspace.snapshot()
    repository.edit(FIX, DRIFT)
    repository.commit()
    workspace.files_changed(["pricing.py"])
    workspace.set_request(workspace.stop_turn(), REQUEST)
    repository.edit(("Friday", "Sunday"), path=NOTES)
    repository.commit()
    workspace.refresh()
    assert alarms(workspace) == [finding(workspace, "5.40")]


@pytest.mark.parametrize("notice", ["refresh", "snapshot"])
def test_the_users_commit_archives_what_it_contains(repository, workspace, opened, notice):
    with turn(workspace):
        repository.edit(FIX, DRIFT, MORE_DRIFT)
    entry = finding(workspace, "5.40")
    repository.edit(MORE_DRIFT[::-1])
    repository.commit()
    repository.edit(MORE_DRIFT)
    getattr(workspace, notice)()
    view = opened(repository).view()
    assert (view.findings, view.archived) == ((finding(workspace, "0.25"),), (entry,))
    workspace.commit(workspace.plan_revert_all())
    assert repository.read() == FIXED.replace(*DRIFT)
    revert(workspace, entry)
    assert (repository.read(), workspace.view().archived) == (FIXED, ())


def test_seven_idle_days_archive_a_finding(repository, workspace, monkeypatch):
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + IDLE_SECONDS - 60)
    entry = finding(workspace, "5.40")
    monkeypatch.setattr(time, "time", lambda: now + IDLE_SECONDS + 60)
    assert (workspace.view().findings, workspace.view().archived) == ((), (entry,))
    revert(workspace, entry)
    assert repository.read() == FIXED
