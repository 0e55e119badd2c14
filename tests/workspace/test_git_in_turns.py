"""In a turn, what git brings in is nobody's drift, and what the assistant wrote stays in view."""

import subprocess

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST
from tests.workspace.turns import finding, revert, revert_everything, turn

NOTES = "docs/notes.txt"
EDIT = "sed -i s/4.50/5.40/ pricing.py"
RESOLVE = "sed -i '/^<<<<<<</,/^=======/d;/^>>>>>>>/d' pricing.py"


def sh(project, script):
    subprocess.run(["sh", "-ec", script], cwd=project.root, check=True, capture_output=True)


@pytest.fixture
def workspace(repository, opened):
    """A colleague has changed the tax and added a file, on `origin/main`."""
    sh(
        repository,
        """git clone -q . ../up; git remote add origin ../up; cd ../up
        sed -i s/0.20/0.19/ pricing.py; echo 'x = 1' > new.py; git add -A; git commit -qm Tax
        cd -; git fetch -q; git branch -qu origin/main""",
    )
    return opened(repository)


def play(repository, workspace, *calls):
    chat = workspace.conversation("claude-code", "one")
    chat.prompt(REQUEST)
    for script in calls:
        chat.before_tool([])
        sh(repository, script)
        chat.after_tool([])
    chat.stop()


def written(workspace):
    """The new text of every change that the turn answers for."""
    summary = workspace.view().summary
    return sorted(entry.new.strip() for entry in (*summary.findings, *summary.explained))


BRINGING = [
    "git pull -q --rebase --autostash",
    "git commit -qam Fix; git pull -q --rebase",
    "git commit -qam Fix; git pull -q --no-rebase --no-edit",
    "git stash -q; git pull -q --rebase; git stash pop",
    "git commit -qam Fix; git commit -q --amend -m Better; git rebase -q origin/main",
    "git commit -qam Fix; git cherry-pick origin/main",
    "git commit -qam Fix; git cherry-pick -n origin/main; git commit -qm Pick",
    "git commit -qam Fix; git merge -q --squash origin/main",
    "git commit -qam Fix; git merge -q --no-commit origin/main; git commit -qm Merge",
    "git switch -qc fix; git commit -qam Fix; git switch -q main; git pull -q; git merge -q fix",
]


@pytest.mark.parametrize("script", BRINGING)
@pytest.mark.parametrize("calls", ["one", "two", "each"])
def test_only_the_assistants_edit_is_its_own(repository, workspace, script, calls):
    steps = {
        "one": [f"{EDIT}; {script}"],
        "two": [EDIT, script],
        "each": [EDIT, *script.split("; ")],
    }
    play(repository, workspace, *steps[calls])

    assert written(workspace) == ["base = 5.40"]
    revert_everything(workspace)
    assert (repository.read(), repository.read("new.py")) == (
        PRICING.replace("0.20", "0.19"),
        "x = 1\n",
    )


@pytest.mark.parametrize(
    "script",
    [
        "git reset -q --hard origin/main",
        "git checkout -q origin/main -- .",
        "git merge -q origin/main; git revert --no-edit HEAD",
        "git merge -q origin/main; git reset -q --hard HEAD~1",
    ],
)
def test_moving_among_commits_is_no_work(repository, workspace, script):
    play(repository, workspace, *script.split("; "))
    assert written(workspace) == []


def test_the_users_unpushed_commit_is_rebased_and_stays_theirs(repository, workspace):
    repository.edit(("Friday", "Sunday"), path=NOTES)
    repository.commit()
    play(repository, workspace, f"{EDIT}; git commit -qam Fix; git pull -q --rebase")
    assert written(workspace) == ["base = 5.40"]


def test_a_reset_answers_for_the_uncommitted_work_that_it_wipes(repository, workspace):
    repository.edit(FIX)
    play(repository, workspace, "git reset -q --hard origin/main")
    revert_everything(workspace)
    assert repository.read() == FIXED.replace("0.20", "0.19")


def test_a_soft_reset_brings_nothing(repository, workspace):
    repository.edit(FIX)
    repository.commit()
    play(repository, workspace, f"git reset -q HEAD~1; {EDIT}")
    assert written(workspace) == ["base = 5.40"]


def test_the_users_stash_is_the_users(repository, workspace):
    repository.edit(FIX)
    repository.write("mine.txt", "mine\n")
    repository.git("stash", "-u")
    play(repository, workspace, "git stash pop")
    assert written(workspace) == []


@pytest.mark.parametrize(
    "calls",
    [
        ["git merge origin/main || true"],
        ["git merge origin/main || true", "git merge --abort"],
        [f"git merge origin/main || {RESOLVE}", "git commit -qam Merge"],
        ["git merge origin/main || true", RESOLVE, "git commit -qam Merge"],
        [f"git merge origin/main || {RESOLVE}; git commit -qam Merge"],
        [f"git rebase origin/main || {RESOLVE}; git add -A; GIT_EDITOR=true git rebase --continue"],
        ["git cherry-pick origin/main || true", f"{RESOLVE}; git commit -qam Pick"],
    ],
    ids=" | ".join,
)
@pytest.mark.parametrize("drift", [False, True])
def test_a_merge_with_conflicts(repository, workspace, calls, drift):
    repository.edit(("0.20", "0.21"))
    repository.commit()
    is_in_merge = drift and "qam Merge" in calls[-1]
    edited = calls[-1].replace("git commit", f"sed -i s/Friday/Sunday/ {NOTES}; git commit")
    play(repository, workspace, *calls[:-1], edited if is_in_merge else calls[-1], *[EDIT] * drift)

    assert written(workspace) == ["Monday to Sunday"] * is_in_merge + ["base = 5.40"] * drift


@pytest.mark.parametrize("calls", ["one", "each"])
def test_work_that_is_left_on_a_branch_is_not_clean(repository, workspace, calls):
    script = f"{EDIT}; git switch -qc fix; git commit -qam Fix; git switch -q main"
    play(repository, workspace, *(script.split("; ") if calls == "each" else [script]))

    assert [file.path for file in workspace.view().unchecked] == ["pricing.py"]
    repository.git("switch", "-q", "fix")
    workspace.refresh()
    revert(workspace, finding(workspace, "5.40"))
    assert (repository.read(), workspace.view().unchecked) == (PRICING, ())


@pytest.mark.parametrize("calls", ["one", "each"])
@pytest.mark.parametrize("merge", ["merge -q", "merge -q --squash", "cherry-pick"])
def test_work_in_a_worktree_is_reviewed_when_it_is_merged(repository, workspace, calls, merge):
    script = (
        "git worktree add -q ../fix -b fix; sed -i s/4.50/5.40/ ../fix/pricing.py; "
        f"git -C ../fix commit -qam Fix; git {merge} fix && git worktree remove ../fix"
    )
    play(repository, workspace, *(script.split("; ") if calls == "each" else [script]))
    assert written(workspace) == ["base = 5.40"]


@pytest.mark.parametrize("way", ["revert", "by hand", "stash"])
def test_an_older_branch_revives_no_finding(repository, workspace, way):
    repository.edit(DRIFT)
    repository.commit()
    repository.git("branch", "old")
    repository.edit(DRIFT[::-1])
    repository.commit()
    play(repository, workspace, EDIT)
    if way == "revert":
        revert(workspace, finding(workspace, "5.40"))
    else:
        sh(repository, "git stash" if way == "stash" else "git checkout pricing.py")

    repository.git("switch", "-q", "old")
    workspace.refresh()

    assert "5.40" in repository.read() and workspace.view().findings == ()


def test_wiped_work_that_is_restored_and_committed_is_not_lost_on_an_older_branch(
    repository, workspace
):
    repository.write(NOTES, repository.read(NOTES) + "Repaint the stairs.\n")
    play(repository, workspace, f"git restore {NOTES}")
    revert_everything(workspace)
    sh(repository, "git commit -qam Notes; git switch -qc old HEAD^")
    workspace.refresh()
    assert workspace.view().findings == ()


def test_a_watcher_that_looks_in_the_middle_of_a_pull_blames_nobody(repository, workspace):
    with turn(workspace):
        repository.write(".git/index.lock", "")
        repository.write("new.py", "x = 1\n")
        workspace.files_changed(["new.py"])
        sh(repository, "rm .git/index.lock new.py; git pull -q")
    assert written(workspace) == []
