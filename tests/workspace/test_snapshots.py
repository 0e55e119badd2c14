import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.workspace.project import DRIFT, FIX, PRICING, Project
from tests.workspace.turns import alarms, changed_paths, revert_everything, turn
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.snapshot import copying
from undrift.workspace.system import location
from undrift.workspace.workspace import Workspace


def database(workspace):
    return closing(sqlite3.connect(workspace.signal_file.with_name("store.sqlite")))


def rows(workspace, table):
    with database(workspace) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_uncommitted_and_untracked_work_is_the_baseline(repository, opened):
    repository.edit(("tax", "levy"))
    repository.write("draft.txt", "mine\n")
    mine, workspace = repository.read(), opened(repository)
    with turn(workspace):
        repository.git("checkout", "--", ".")
        repository.git("clean", "-fq")
    revert_everything(workspace)
    assert (repository.read(), repository.read("draft.txt")) == (mine, "mine\n")


def test_a_commit_by_the_assistant_hides_nothing(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
        repository.commit()
    assert len(alarms(workspace)) == 1
    assert rows(workspace, "overlay") == 0


def test_old_bytes_outlive_the_repository(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    shutil.rmtree(repository.root / ".git")
    workspace.snapshot()
    revert_everything(workspace)
    assert repository.read() == PRICING


def test_a_file_whose_old_version_git_pruned_is_unchecked(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
        repository.git("commit", "-qam", "Other", "--amend")
        repository.git("reflog", "expire", "--expire=now", "--all")
        repository.git("gc", "-q", "--prune=now")
    assert "pricing.py" in [file.path for file in workspace.view().unchecked]


def test_a_repository_made_during_a_turn_changes_nothing(tmp_path, opened):
    project = Project.create(tmp_path / "plain", with_git=False)
    workspace = opened(project)
    with turn(workspace):
        project.git("init", "-q")
        workspace.refresh()
        project.edit(DRIFT)
        project.commit()
    assert changed_paths(workspace) == ("pricing.py",)


def test_a_file_that_git_was_told_to_overlook_is_covered(repository, opened):
    repository.git("update-index", "--assume-unchanged", "pricing.py")
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    assert len(alarms(workspace)) == 1


def test_a_snapshot_writes_nothing_in_the_workspace(project, workspace):
    def times():
        return {path: path.lstat().st_mtime_ns for path in [project.root, *project.root.rglob("*")]}

    os.utime(project.root / "pricing.py", (1, 1))  # git would like to refresh its index
    before = times()
    with turn(workspace):
        pass
    assert times() == before


def test_the_store_grows_with_changes_only(repository, opened):
    workspace = opened(repository)
    for _ in range(3):
        with turn(workspace):
            pass
    assert rows(workspace, "contents") == 0
    for number in range(5):
        repository.write("pricing.py", f"# {number}\n{PRICING}")
        workspace.snapshot()
    assert (rows(workspace, "contents"), rows(workspace, "edits")) == (2, 1)


def test_ignored_files_are_skipped_but_small_config_is_not(project, workspace):
    project.write(".gitignore", "build/\n*.log\n.env\n!keep.log\n[bad\n")
    paths = (".env", "build/out.yaml", "run.log", "keep.log", "node_modules/a.js")
    for path in paths:
        project.write(path, "A=1\n")
    with turn(workspace):
        for path in paths:
            project.write(path, "A=2\n")
    assert changed_paths(workspace) == (".env", "keep.log")
    assert [path for path in paths if not workspace.is_ignored(path)] == [".env", "keep.log"]
    assert workspace.is_ignored("build", is_folder=True)
    assert workspace.is_ignored(".git", is_folder=True)


def test_a_watcher_enters_ignored_folders_that_hold_tracked_files(repository, opened):
    repository.write(".gitignore", "docs/\n")
    workspace = opened(repository)
    assert not workspace.is_ignored("docs", is_folder=True)
    assert not workspace.is_ignored("docs/notes.txt")


def test_a_file_that_becomes_ignored_is_not_deleted(project, workspace):
    project.write("data.txt", "1\n")
    with turn(workspace):
        project.write(".gitignore", "data.txt\n")
    assert changed_paths(workspace) == (".gitignore",)


def test_nested_repositories_and_submodules_are_ordinary_folders(repository, opened):
    Project.create(repository.root / "module", with_git=True)
    repository.commit()
    Project.create(repository.root / "nested", with_git=True)
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(DRIFT, path="module/pricing.py")
        repository.edit(DRIFT, path="nested/pricing.py")
    assert changed_paths(workspace) == ("module/pricing.py", "nested/pricing.py")


def test_links_are_not_followed_and_pipes_are_not_read(project, workspace, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    with turn(workspace):
        (project.root / "link.txt").symlink_to(tmp_path / "secret.txt")
        os.mkfifo(project.root / "pipe")
    view = workspace.view()
    assert [(file.path, "link" in file.reason) for file in view.unchecked] == [("link.txt", True)]
    assert not view.findings


def test_a_file_too_large_to_copy_is_unchecked(project, workspace, monkeypatch):
    monkeypatch.setattr(copying, "MAX_COPY_BYTES", 1000)
    with turn(workspace):
        project.write("dump.sql", "x" * 1001)
    assert [file.path for file in workspace.view().unchecked] == ["dump.sql"]


@pytest.mark.parametrize("name", ["a b\nc.txt", "ü/日本.txt", "caf\udce9.txt", ":(top)*.txt", "-x"])
def test_any_file_name_will_do(repository, opened, name):
    repository.write(name, "old\n")
    repository.commit()
    with turn(opened(repository), "Fix caf\udce9"):
        (repository.root / name).unlink()
    revert_everything(opened(repository))
    assert repository.read(name) == "old\n"


def test_a_store_inside_the_workspace_is_left_out(project, opened, monkeypatch):
    monkeypatch.setenv("UNDRIFT_STATE_DIR", str(project.root / "state"))
    workspace = opened(project)
    with turn(workspace):
        project.edit(DRIFT)
    assert changed_paths(workspace) == ("pricing.py",)


def test_a_subfolder_belongs_to_the_workspace_above(project, workspace):
    workspace.snapshot()
    with Workspace(project.root / "docs") as inner:
        assert inner.root == workspace.root


def test_a_home_folder_is_refused_even_as_a_repository(isolated_home):
    Project(isolated_home).git("init", "-q")
    for folder in (isolated_home, isolated_home.parents[-1]):
        with pytest.raises(WorkspaceError, match="too wide"):
            Workspace(folder)
    (isolated_home / "notes").mkdir()
    with Workspace(isolated_home / "notes") as workspace:
        assert workspace.root.name == "notes"


def test_the_store_is_for_its_owner_only(workspace):
    workspace.snapshot()
    folder = workspace.signal_file.parent
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_newer_store_is_left_untouched(repository):
    with Workspace(repository.root) as workspace, database(workspace) as db:
        db.execute("PRAGMA user_version = 99")
    file = workspace.signal_file.with_name("store.sqlite")
    before = file.read_bytes()
    with pytest.raises(WorkspaceError, match="newer undrift"):
        Workspace(repository.root)
    assert file.read_bytes() == before


def test_the_revision_rises_with_changes_only(project, workspace, opened):
    with turn(opened(project)):
        project.edit(FIX, DRIFT)
    revision = workspace.revision()
    workspace.snapshot()
    ids = [entry.id for entry in workspace.view().findings]
    assert workspace.revision() == revision
    workspace.signal_file.unlink()
    opened(project).keep(ids)
    assert workspace.revision() > revision
    assert workspace.signal_file.exists()


def test_a_file_that_is_no_longer_ignored_is_not_new(project, workspace, monkeypatch):
    project.write(".gitignore", "data.txt\n")
    project.write("data.txt", "1\n")
    later = time.time_ns() + 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    with turn(workspace):
        project.write(".gitignore", "")
    assert changed_paths(workspace) == (".gitignore",)


def test_no_revert_deletes_a_file_that_was_edited_as_it_came_into_view(project, workspace):
    project.write(".gitignore", "data/\n")
    for name in ("same", "edited"):
        project.write(f"data/deep/{name}.txt", "mine\n")
    with turn(workspace):
        project.write(".gitignore", "")
        project.write("data/deep/edited.txt", "mine\nmore\n")
        project.write("new.txt", "new\n")
    assert "data/deep/edited.txt" in [file.path for file in workspace.view().unchecked]
    revert_everything(workspace)
    assert project.read("data/deep/same.txt") == "mine\n"
    assert project.read("data/deep/edited.txt") == "mine\nmore\n"
    assert not (project.root / "new.txt").exists()
    with turn(workspace):
        pass
    assert changed_paths(workspace) == ()


@pytest.mark.parametrize("way", ["rules", "add", "commit", "rename"])
def test_no_revert_deletes_an_ignored_file_that_git_begins_to_list(repository, opened, way):
    repository.write(".git/info/exclude", "*.log\n")
    repository.write("run.log", "mine\n")
    os.utime(repository.root / "run.log", (1, 1))
    workspace, name = opened(repository), "run.txt" if way == "rename" else "run.log"
    with turn(workspace):
        if way == "rules":
            repository.write(".git/info/exclude", "")
        elif way == "rename":
            (repository.root / "run.log").rename(repository.root / name)
        else:
            repository.git("add", "-f", name)
        if way == "commit":
            repository.commit()
    revert_everything(workspace)
    assert repository.read(name) == "mine\n"


def test_a_folder_that_git_is_told_to_forget_is_not_deleted(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.write(".gitignore", "docs/\n")
        repository.git("rm", "-rq", "--cached", "docs")
        repository.commit()
    assert changed_paths(workspace) == (".gitignore",)


def test_a_worktree_is_a_workspace_of_its_own(repository, opened):
    repository.git("worktree", "add", "-q", "second")
    second = Project(repository.root / "second")
    workspace = opened(second)
    with turn(workspace):
        second.edit(DRIFT)
    assert changed_paths(workspace) == ("pricing.py",)


def test_a_repository_works_as_a_plain_folder_without_git(repository, opened, monkeypatch):
    monkeypatch.setenv("PATH", "")
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(DRIFT)
    assert changed_paths(workspace) == ("pricing.py",)


@pytest.mark.parametrize("command", [("start", "Fix it"), ("hook", "claude-code")])
def test_a_warm_snapshot_runs_git_once_and_loads_nothing_slow(
    repository, monkeypatch, tmp_path, command
):
    payload = '{"hook_event_name": "UserPromptSubmit", "prompt": "Fix it"}'
    repository.edit(DRIFT)
    repository.undrift("start")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    log = repository.undrift(*command, input=payload).stderr.partition("| site\n")[2]
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "undrift.workspace.snapshot.snapshot" in loaded
    assert not loaded & {"argparse", "dataclasses", "undrift.engine"}
    assert (tmp_path / "trace").read_text().count("built-in: git") == 1


def test_a_first_snapshot_shows_progress_on_a_terminal_only(project, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    command = [sys.executable, "-P", "-m", "undrift", "start"]
    subprocess.run(command, cwd=project.root, stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(screen, 1000).decode().split("\r")
    os.close(screen)
    assert [line for line in shown if line] == ["Taking a snapshot", " " * 17]
    monkeypatch.setenv("UNDRIFT_STATE_DIR", str(project.root.with_name("other")))
    assert project.undrift("start").stderr == ""


@pytest.mark.parametrize(
    ("system", "variables", "folder"),
    [
        ("linux", {"XDG_STATE_HOME": "relative"}, "~/.local/state/undrift"),
        ("linux", {"XDG_STATE_HOME": "/state"}, "/state/undrift"),
        ("darwin", {}, "~/Library/Application Support/undrift"),
        ("win32", {"LOCALAPPDATA": "/local"}, "/local/undrift"),
    ],
)
def test_the_state_folder_is_the_systems_own(monkeypatch, system, variables, folder):
    monkeypatch.delenv("UNDRIFT_STATE_DIR")
    for variable in variables.items():
        monkeypatch.setenv(*variable)
    monkeypatch.setattr(sys, "platform", system)
    assert str(location.state_folder()) == os.path.expanduser(folder)
