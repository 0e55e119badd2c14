"""What users of other tools report about restoring and about disk use."""

import itertools
import os
import random
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.faults.harness import drift, files, fork, succeed
from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST, Project
from tests.workspace.turns import finding, revert, revert_everything, turn
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.revert import replacing
from undrift.workspace.system.location import store_folder
from undrift.workspace.workspace import Workspace


@pytest.fixture
def workspace(project):
    with Workspace(project.root) as workspace:
        yield workspace


def test_b3_a_content_is_stored_once(project, workspace):
    data = random.Random(3).randbytes(100_000)
    for number in range(4):
        with turn(workspace):
            project.write(f"copy-{number}.bin", data)
        workspace.view()
    with closing(sqlite3.connect(store_folder(project.root) / "store.sqlite")) as db:
        assert db.execute("SELECT sum(length(data)) FROM contents").fetchone()[0] < 1.1 * len(data)


def test_b3_the_total_is_capped(project, workspace, monkeypatch):
    monkeypatch.setenv("UNDRIFT_MAX_STORE_MB", "1")
    for number in range(12):
        project.write("model.bin", random.Random(number).randbytes(200_000))
        with turn(workspace):
            pass
        workspace.view()
    assert (store_folder(project.root) / "store.sqlite").stat().st_size <= 1024 * 1024


def test_b3_a_crash_leaves_no_temporary_file_for_good(project):
    name, folder, before = drift(project), store_folder(project.root), files(project)

    def crash():
        os.fchown = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        succeed(project, "revert", name)

    assert fork(crash)() is None
    assert len(files(project)) == len(before) + 1
    (folder / "scratch/project").mkdir(parents=True)
    for left in ("draft-1", "writing-1", "writing-2"):
        (folder / left).touch()
    for old in ("draft-1", "writing-1"):
        os.utime(folder / old, (0, 0))
    succeed(project, "clean")
    assert files(project) == before
    prefixes = ("draft", "writing", "scratch", "intent")
    assert [name for name in os.listdir(folder) if name.startswith(prefixes)] == ["writing-2"]


def test_b7_untracked_and_ignored_output_is_not_deleted(project, workspace):
    project.write(".gitignore", "out/\n")
    project.write("out/result.csv", "a,b\n")
    project.write("untracked.txt", "Mine\n")
    before = files(project)
    with turn(workspace) as started:
        project.edit(FIX, DRIFT)
        project.write("out/more.csv", "c,d\n")
        project.write("huge.bin", b"")
        os.truncate(project.root / "huge.bin", 33 * 1024 * 1024)
    project.write("later.txt", "Mine too\n")
    plan = workspace.plan_rewind(started, force=True)
    workspace.commit(plan)
    assert (plan.paths, list(plan.skipped)) == (["pricing.py"], ["huge.bin"])
    after = files(project)
    assert {path: after.pop(path) for path in before} == before
    assert sorted(after) == ["huge.bin", "later.txt", "out/more.csv"]


def test_b8_another_chats_edits_stay(project, workspace):
    for chat, request, edits in (
        ("a", REQUEST, [FIX, DRIFT]),
        ("b", "Set the tax rate to 0.25", [MORE_DRIFT]),
    ):
        conversation = workspace.conversation("claude-code", chat)
        conversation.prompt(request)
        project.edit(*edits)
        conversation.stop()
    revert(workspace, finding(workspace, "5.40"))
    assert project.read() == FIXED.replace(*MORE_DRIFT)


def test_b9_earlier_uncommitted_work_stays(project, workspace):
    project.edit(("4.50", "4.75"), MORE_DRIFT)
    mine = project.read()
    with turn(workspace):
        project.edit(FIX, ("4.75", "5.40"))
    revert_everything(workspace)
    assert project.read() == mine


def test_b10_a_newer_file_of_the_same_size_and_time_is_not_overwritten(project, workspace):
    plan, facts = workspace.plan_revert([drift(project)]), (project.root / "pricing.py").stat()
    project.edit(MORE_DRIFT)
    os.utime(project.root / "pricing.py", ns=(facts.st_atime_ns, facts.st_mtime_ns))
    with pytest.raises(Refused, match="changed while"):
        workspace.commit(plan)
    assert project.read() == FIXED.replace(*DRIFT).replace(*MORE_DRIFT)
    assert not workspace.view().can_undo


def test_b13_a_restore_can_be_undone_with_the_edit_that_it_dropped(project):
    drift(project)
    project.edit(("5.40", "9.99"))
    before = files(project)
    succeed(project, "rewind", "1", "--force")
    assert project.read() == PRICING
    succeed(project, "clean")
    succeed(project, "undo")
    assert files(project) == before


def test_b14_reverts_that_move_lines_agree_in_any_order(project, workspace):
    extra = "import os\nimport sys\n\n\n"
    with turn(workspace, f"{REQUEST}. Change only apply_discount"):
        project.edit(FIX, ("def apply", f"{extra}def apply"), ("    base = 4.50\n", ""), MORE_DRIFT)
    findings, drifted = workspace.view().findings, project.read()
    assert len(findings) >= 3
    for order in itertools.islice(itertools.permutations(findings), 0, None, len(findings) - 2):
        for entry in order:
            revert(workspace, entry)
        assert project.read() == FIXED
        for _ in order:
            workspace.commit(workspace.plan_undo())
        assert project.read() == drifted


def test_b16_a_revert_works_without_git_and_is_read_back(tmp_path, monkeypatch):
    project = Project.create(tmp_path / "plain", with_git=False)
    monkeypatch.setenv("PATH", "")
    name = drift(project)
    succeed(project, "revert", name)
    assert project.read() == FIXED
    monkeypatch.setattr(replacing, "write", lambda *_: None)
    with (
        Workspace(project.root) as workspace,
        pytest.raises(WorkspaceError, match="something else"),
    ):
        workspace.commit(workspace.plan_undo())


@pytest.mark.parametrize(("then", "now"), [("\n", "\r\n"), ("\r\n", "\n")])
def test_b17_line_ends_that_changed_since_are_kept(project, workspace, then, now):
    project.write("pricing.py", PRICING.replace("\n", then))
    name = drift(project)
    project.edit((then, now))
    workspace.commit(workspace.plan_revert([name]))
    assert project.read() == FIXED.replace("\n", now)


def test_b18_absent_and_empty_stay_apart(project, workspace):
    for name in ("filled.txt", "deleted.txt"):
        project.write(name, "")
    before = files(project)
    with turn(workspace):
        project.write("filled.txt", "Text\n")
        project.write("new.txt", "Other words\n")
        project.write("docs/new-and-empty.txt", "")
        (project.root / "deleted.txt").unlink()
    after = files(project)
    revert_everything(workspace)
    assert files(project) == before
    workspace.commit(workspace.plan_undo())
    assert files(project) == after
