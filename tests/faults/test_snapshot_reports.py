"""What users have reported of other tools' snapshots. Each test's name starts with its report."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.workspace.project import DRIFT, FIX, PRICING, REQUEST, Project
from tests.workspace.turns import alarms, changed_paths, revert_everything, turn
from undrift.workspace.enums import Origin
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.snapshot import backlog, copying, listing, snapshot
from undrift.workspace.store import version
from undrift.workspace.system.location import store_folder
from undrift.workspace.workspace import Workspace

PATIENCE_SECONDS = 60
# The command, with no time for a snapshot: as in a folder that is far too large for one hook.
HURRIED = """
from undrift.workspace.snapshot import snapshot
snapshot.FIRST_LISTING_SECONDS = snapshot.COPYING_SECONDS = 0
from undrift.cli import main
main()
"""
# The command, killed before the given statement to SQLite.
KILLED = """
import os, signal, sqlite3, sys
from undrift.cli import main
from undrift.workspace.snapshot import snapshot
from undrift.workspace.snapshot import backlog
snapshot.COPYING_SECONDS, backlog.STEP_FILES = 0, 5
left, connect = int(sys.argv.pop(1)), sqlite3.connect
def count(_):
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(count)
    return db
sqlite3.connect = traced
main(sys.argv[1:])
print(-left, file=sys.stderr)
"""


@pytest.fixture
def plain(tmp_path):
    return Project.create(tmp_path / "plain", with_git=False)


@pytest.fixture
def hurried(monkeypatch):
    """Snapshots have no time at all, and files count as settled at once."""
    monkeypatch.setattr(snapshot, "COPYING_SECONDS", 0)
    monkeypatch.setattr(version, "FINE_STEP_NS", 0)


def everything_in(folder):
    facts = ((path, path.lstat()) for path in [folder, *folder.rglob("*")])
    return {path: (each.st_mtime_ns, each.st_ctime_ns) for path, each in facts}


def unchecked(workspace):
    return {file.path: file.reason for file in workspace.view().unchecked}


def stored(project, sql):
    with closing(sqlite3.connect(store_folder(project.root) / "store.sqlite")) as db:
        return db.execute(sql).fetchall()


def prompt_payload(project):
    fields = {"hook_event_name": "UserPromptSubmit", "prompt": REQUEST, "session_id": "one"}
    return json.dumps({**fields, "cwd": str(project.root)})


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def settle(project):
    """Until the files are old enough for their times to show any later change."""
    latest = max(version.changed_at(path.lstat()) for path in project.root.rglob("*"))
    wait_until(lambda: time.time_ns() > latest)


def test_b1_nothing_is_written_in_the_workspace_or_any_repository(repository):
    Project.create(repository.root / "module", with_git=True)
    repository.commit()
    Project.create(repository.root / "nested", with_git=True)
    repository.git("worktree", "add", "-q", "second")
    for folder in (".", "module", "nested", "second"):
        os.utime(repository.root / folder / "pricing.py", (1, 1))  # Git would refresh its index.
    repository.edit(("Friday", "Sunday"), path="docs/notes.txt")
    before = everything_in(repository.root)
    for folder in (".", "second"):
        repository.undrift("start", REQUEST, folder=folder)
        repository.undrift("stop", folder=folder)
    assert everything_in(repository.root) == before


def test_b1_a_held_index_lock_stops_nothing_and_stays(repository):
    repository.write(".git/index.lock", "theirs")
    with Workspace(repository.root) as workspace:
        with turn(workspace):
            repository.edit(FIX, DRIFT)
        assert len(alarms(workspace)) == 1
        revert_everything(workspace)
    assert (repository.read(), repository.read(".git/index.lock")) == (PRICING, "theirs")


def test_b2_nested_repositories_are_restored_as_ordinary_folders(project):
    folders = ("nested", "nested/deeper", "docs/empty")
    for folder in folders:
        inner = Project.create(project.root / folder, with_git=folder != "docs/empty")
    inner.git("init", "-q")
    with Workspace(project.root) as workspace:
        with turn(workspace):
            for folder in folders:
                project.edit(DRIFT, path=f"{folder}/pricing.py")
            Project(project.root / "nested").git("commit", "-qam", "Inner")
        assert set(changed_paths(workspace)) == {f"{folder}/pricing.py" for folder in folders}
        revert_everything(workspace)
    assert {project.read(f"{folder}/pricing.py") for folder in folders} == {PRICING}


@pytest.mark.parametrize("way", ["itself", "link"])
def test_b4_a_home_folder_is_refused(isolated_home, tmp_path, way):
    home = Project(isolated_home)
    home.write("secret.txt", "mine\n")
    if way == "link":
        (tmp_path / "shortcut").symlink_to(isolated_home)
        home = Project(tmp_path / "shortcut")
    assert "too wide" in home.undrift("start", code=2).stderr
    assert "too wide" in home.undrift("hook", "claude-code", input=prompt_payload(home)).stderr
    assert not list(isolated_home.rglob("*.sqlite"))


def test_b4_files_past_the_count_are_named_and_never_deleted(project, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES", 10)
    for number in range(20):
        project.write(f"data/raw/{number}.txt", "mine\n")
    with Workspace(project.root) as workspace:
        with turn(workspace):
            assert [note.split(":")[0] for note in workspace.left_out()] == ["data"]
            project.edit(FIX, DRIFT)
            project.write("data/raw/0.txt", "changed\n")
        assert (list(unchecked(workspace)), len(alarms(workspace))) == (["data"], 1)
        with turn(workspace):
            for number in range(3, 20):
                (project.root / f"data/raw/{number}.txt").unlink()
        revert_everything(workspace)
    assert sorted(os.listdir(project.root / "data/raw")) == ["0.txt", "1.txt", "2.txt"]
    assert project.read() == PRICING


def test_b4_bytes_past_the_total_are_named_and_a_change_is_unchecked(project, monkeypatch):
    monkeypatch.setattr(copying, "MAX_TOTAL_BYTES", 10_000)
    monkeypatch.setattr(copying, "SMALL_FILE_BYTES", 1000)
    for name, size in (("small", 3000), ("large", 4000)):
        project.write(f"{name}.bin", name[0] * size)
    monkeypatch.setattr(snapshot, "SMALL_FILE_BYTES", 1000)
    with Workspace(project.root) as workspace:
        with turn(workspace):
            assert [note.split(":")[0] for note in workspace.left_out()] == ["large.bin"]
            project.edit(FIX, DRIFT)
            project.write("large.bin", "x" * 4000)
        assert list(unchecked(workspace)) == ["large.bin"]
        revert_everything(workspace)
    assert (project.read(), project.read("large.bin")) == (PRICING, "x" * 4000)


def test_b5_a_warm_snapshot_reads_only_what_changed(project, monkeypatch):
    project.write("draft.txt", "mine\n")
    settle(project)
    with Workspace(project.root) as workspace:
        workspace.snapshot()
        project.edit(DRIFT)
        opened, real = [], os.open
        monkeypatch.setattr(
            os, "open", lambda p, *a, **k: opened.append(str(p)) or real(p, *a, **k)
        )
        workspace.snapshot()
    assert [p for p in opened if p.startswith(str(project.root))] == [f"{project.root}/pricing.py"]


def test_b5_a_hook_out_of_time_leaves_the_rest_to_the_background(plain):
    settle(plain)
    command = [sys.executable, "-c", HURRIED, "hook", "claude-code"]
    done = subprocess.run(command, input=prompt_payload(plain), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    copied = "SELECT path FROM overlay WHERE hash NOT LIKE '!%'"
    wait_until(lambda: len(stored(plain, copied)) == 2)
    plain.edit(FIX, DRIFT)
    plain.edit(("Friday", "Sunday"), path="docs/notes.txt")
    with Workspace(plain.root) as workspace:
        workspace.stop_turn()
        assert "had not yet listed" in unchecked(workspace)["docs"]
        revert_everything(workspace)
    assert (plain.read(), "Friday" in plain.read("docs/notes.txt")) == (PRICING, True)


@pytest.mark.usefixtures("hurried")
@pytest.mark.parametrize("is_finished_first", [True, False])
def test_b5_what_changes_before_it_is_copied_is_neither_new_nor_clean(
    plain, monkeypatch, is_finished_first
):
    monkeypatch.setattr(snapshot, "FIRST_LISTING_SECONDS", 0)
    plain.write("gone.txt", "mine\n")
    plain.write("docs/same.txt", "mine\n")
    settle(plain)
    with Workspace(plain.root) as workspace:
        chat = workspace.conversation("claude-code", "one")
        chat.prompt(REQUEST)
        monkeypatch.setattr(version, "FINE_STEP_NS", 10**8)
        plain.edit(DRIFT)
        plain.edit(("Friday", "Sunday"), path="docs/notes.txt")
        (plain.root / "gone.txt").unlink()
        if is_finished_first:
            workspace.finish_snapshot()
        workspace.snapshot()
        chat.stop()
        assert set(unchecked(workspace)) >= {"pricing.py", "gone.txt", "docs", "docs/notes.txt"}
        assert not workspace.view().findings


@pytest.mark.usefixtures("hurried")
def test_b5_an_edit_that_was_copied_late_is_still_judged(project):
    settle(project)
    with Workspace(project.root) as workspace:
        workspace.start_turn(REQUEST, Origin.CLI)
        project.edit(FIX, DRIFT)
        settle(project)
        workspace.refresh()
        assert list(unchecked(workspace)) == ["pricing.py"]
        workspace.stop_turn()
        assert (unchecked(workspace), len(alarms(workspace))) == ({}, 1)


@pytest.mark.usefixtures("hurried")
def test_b5_a_long_first_snapshot_lets_other_hooks_in(plain, monkeypatch):
    monkeypatch.setattr(backlog, "STEP_FILES", 1)
    settle(plain)
    turns = []
    with Workspace(plain.root) as workspace, Workspace(plain.root) as other:

        def progress(done):
            turns.append((done, other.conversation("codex", "one").prompt(f"Prompt {done}")))

        workspace.start_turn(REQUEST, Origin.CLI, progress=progress)
    assert [done for done, _ in turns] == [0, 1]


def test_b6_ignored_folders_are_never_entered(project, monkeypatch, tmp_path):
    project.write(".gitignore", "build/\nnode_modules/\n.env\n")
    Project.create(project.root / "nested", with_git=True)
    ignored = ("build", "node_modules", "docs/build", "nested/node_modules")
    for folder in ignored:
        project.write(f"{folder}/deep/settings.yaml", "a: 1\n")
    project.write(".env", "KEY=1\n")
    # Listing a folder, even by git, renews a time of access that is older than its last change.
    folders = [project.root / folder for folder in (*ignored, "docs")]
    for folder in folders:
        os.utime(folder, (1, time.time()))
    project.undrift("start", REQUEST)
    project.write(".env", "KEY=2\n")
    project.undrift("stop")
    assert [folder.name for folder in folders if folder.stat().st_atime != 1] == ["docs"]
    with Workspace(project.root) as workspace:
        revert_everything(workspace)
    assert project.read(".env") == "KEY=1\n"


@pytest.mark.parametrize("notice", ["refresh", "snapshot", "watcher"])
def test_b11_a_fresh_clone_at_the_same_path_retires_the_session(repository, tmp_path, notice):
    repository.git("switch", "-qc", "other")
    repository.edit(DRIFT)
    repository.commit()
    clone = Project(tmp_path / "clone")
    repository.git("clone", "-qb", "main", ".", clone.root)
    with Workspace(clone.root) as workspace:
        with turn(workspace):
            clone.edit(FIX, DRIFT)
            clone.write("new.py", "# ... rest of the code unchanged ...\n")
        assert alarms(workspace)
    shutil.rmtree(clone.root)
    repository.git("clone", "-qb", "other", ".", clone.root)
    before = everything_in(clone.root)
    with Workspace(clone.root) as workspace:
        if notice == "watcher":
            workspace.files_changed(["pricing.py"])
        else:
            getattr(workspace, notice)()
        assert workspace.view().turns == ()
        assert everything_in(clone.root) == before
        with turn(workspace):
            clone.edit(FIX)
        revert_everything(workspace)
    assert clone.read() == PRICING.replace(*DRIFT)


def test_b11_a_clone_over_uncommitted_work_in_a_turn_is_the_assistants(repository, tmp_path):
    clone = Project(tmp_path / "clone")
    repository.git("clone", "-q", ".", clone.root)
    clone.edit(DRIFT)
    with Workspace(clone.root) as workspace:
        with turn(workspace):
            shutil.rmtree(clone.root)
            repository.git("clone", "-q", ".", clone.root)
        revert_everything(workspace)
    assert clone.read() == PRICING.replace(*DRIFT)


def test_b11_another_branch_is_the_next_baseline_and_is_not_copied(repository):
    repository.git("switch", "-qc", "other")
    repository.edit(DRIFT)
    repository.write("new.txt", "theirs\n")
    (repository.root / "docs/notes.txt").unlink()
    repository.commit()
    repository.git("switch", "-q", "main")
    with Workspace(repository.root) as workspace:
        with turn(workspace) as first:
            pass
        repository.git("switch", "-q", "other")
        with turn(workspace):
            assert stored(repository, "SELECT hash FROM contents") == []
            repository.edit(FIX)
        assert workspace.text_before(first, "pricing.py") == PRICING
        assert [each.paths for each in workspace.view().turns] == [(), ("pricing.py",)]
        revert_everything(workspace)
    assert repository.read() == PRICING.replace(*DRIFT)


def test_b12_a_shell_commands_edits_are_seen_and_taken_back(project):
    script = "sed -i.bak s/4.50/5.40/ pricing.py && mv docs/notes.txt moved && chmod +x pricing.py"
    before = project.read("docs/notes.txt"), (project.root / "pricing.py").stat().st_mode
    project.undrift("run", REQUEST, "--", "sh", "-c", script)
    with Workspace(project.root) as workspace:
        revert_everything(workspace)
    assert (project.read("docs/notes.txt"), (project.root / "pricing.py").stat().st_mode) == before
    assert (project.read(), {"moved", "pricing.py.bak"} & {*os.listdir(project.root)}) == (
        PRICING,
        set(),
    )


def test_b15_a_failed_snapshot_starts_no_turn_on_the_old_one(repository):
    with Workspace(repository.root) as workspace:
        with turn(workspace):
            pass
        repository.edit(DRIFT)
        index = (repository.root / ".git/index").read_bytes()
        repository.write(".git/index", b"damaged")
        with pytest.raises(WorkspaceError, match="git status failed"):
            workspace.start_turn(REQUEST, Origin.CLI)
        repository.write(".git/index", index)
        with turn(workspace):
            pass
        assert [each.paths for each in workspace.view().turns] == [(), ()]


@pytest.mark.parametrize("is_first", [True, False])
def test_b15_a_kill_anywhere_in_a_snapshot_loses_nothing(project, monkeypatch, tmp_path, is_first):
    def start(fatal):
        command = [sys.executable, "-c", KILLED, str(fatal), "start", REQUEST]
        return subprocess.run(command, cwd=project.root, capture_output=True, text=True)

    def prepare(round_):
        monkeypatch.setenv("UNDRIFT_STATE_DIR", str(tmp_path / f"state-{round_}"))
        if not is_first:
            with Workspace(project.root) as workspace:
                workspace.snapshot()
        files = {f"drafts/{n}.txt": f"draft {n} of round {round_}\n" for n in range(12)}
        for path, text in files.items():
            project.write(path, text)
        settle(project)
        return files

    prepare(0)
    statements = int(start(0).stderr)
    chance = random.Random(15)
    for part in range(4):
        files = prepare(part + 1)
        fatal = 1 + int(statements * (part + chance.random()) / 4.5)
        assert start(fatal).returncode == -signal.SIGKILL
        with Workspace(project.root) as workspace:
            with turn(workspace):
                shutil.rmtree(project.root / "drafts")
            assert set(changed_paths(workspace)) == set(files)
            assert not workspace.view().unchecked
            revert_everything(workspace)
        assert {path: project.read(path) for path in files} == files
