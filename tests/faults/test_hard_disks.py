"""Full disks, and files and folders that may not be written."""

import os
import random
import resource
from contextlib import suppress

import pytest

from tests.faults.harness import (
    SWEEP,
    command,
    drift,
    files,
    fork,
    give_up_privileges,
    mount_small_disk,
    succeed,
    view,
)
from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST, Project
from tests.workspace.turns import turn
from undrift.workspace.system.location import state_folder, store_folder
from undrift.workspace.workspace import Workspace

NOISE = random.Random(1).randbytes(300_000)


def fill(folder, leaving):
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    os.truncate(folder / "filler", max(0, (folder / "filler").stat().st_size - leaving))


def lose_a_large_file(project):
    project.write("z.bin", NOISE)
    with Workspace(project.root) as workspace:
        with turn(workspace, f"{REQUEST}. Change only pricing.py"):
            project.edit(FIX, DRIFT)
            project.write("z.bin", b"\0")
        assert len(workspace.view().findings) == 2
    return files(project)


def assert_rewind_works(project):
    succeed(project, "rewind", "1")
    assert (project.read(), (project.root / "z.bin").read_bytes()) == (PRICING, NOISE)
    assert [file.name for file in store_folder(project.root).glob("*.sqlite")] == ["store.sqlite"]


def test_a_full_workspace_disk_changes_no_file(tmp_path):
    def work():
        mount_small_disk(disk := tmp_path / "disk", 1024)
        project = Project.create(disk / "project", with_git=False)
        before = lose_a_large_file(project)
        for room in (0, 100_000):
            fill(disk, room)
            done = command(project, "rewind", "1")
            assert (done.code, "No space left" in done.text, files(project)) == (1, True, before)
        (disk / "filler").unlink()
        assert_rewind_works(project)
        return True

    assert fork(work)()


def test_a_full_state_disk_is_no_damage_and_loses_nothing(tmp_path):
    def work():
        mount_small_disk(state_folder(), 4096)
        project = Project.create(tmp_path / "project", with_git=False)
        before, codes = lose_a_large_file(project), set()
        for room in range(0, 500_000, max(4096, 49_152 // SWEEP)):
            fill(state_folder(), room)
            done = command(project, "rewind", "1")
            codes.add(done.code)
            assert done.code in (0, 2) and "bug" not in done.text, done.text
            (state_folder() / "filler").unlink()
            if files(project) != before:
                assert done.code == 0 or "were written" in done.text
                succeed(project, "undo")
            assert (files(project), len(view(project).findings)) == (before, 2)
        assert codes == {0, 2}
        assert_rewind_works(project)
        fill(state_folder(), 0)
        succeed(project, "clean", "--everything")
        return True

    assert fork(work)()


@pytest.mark.parametrize("limit", [1000, 40_000, 250_000])
def test_a_file_size_limit_loses_nothing(tmp_path, limit):
    project = Project.create(tmp_path / "project", with_git=False)
    before = lose_a_large_file(project)

    def work():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        return command(project, "rewind", "1")

    done = fork(work)()
    assert done.code and "bug" not in done.text, done.text
    if "were written" in done.text:
        succeed(project, "undo")
    assert files(project) == before
    assert_rewind_works(project)


def unprivileged(project, *arguments):
    return fork(lambda: give_up_privileges() or command(project, *arguments))()


def test_all_skips_a_read_only_folder_and_reverts_the_rest(project):
    with (
        Workspace(project.root) as workspace,
        turn(workspace, f"{REQUEST}. Change only pricing.py"),
    ):
        project.edit(FIX, DRIFT)
        project.write("docs/notes.txt", "Closed\n")
    (project.root / "docs").chmod(0o555)
    done = unprivileged(project, "revert", "--all")
    (project.root / "docs").chmod(0o755)
    assert (done.code, "docs/notes.txt is in a read-only folder" in done.text) == (1, True)
    assert (project.read(), project.read("docs/notes.txt")) == (FIXED, "Closed\n")


@pytest.mark.parametrize(("mode", "cause"), [(0o444, "read-only"), (0o200, "cannot read")])
def test_a_file_that_may_not_be_written_or_read_is_left(project, mode, cause):
    finding = drift(project)
    (project.root / "pricing.py").chmod(mode)
    done = unprivileged(project, "revert", finding)
    (project.root / "pricing.py").chmod(0o644)
    assert (done.code, cause in done.text, project.read()) == (1, True, FIXED.replace(*DRIFT))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_rename_does_not_get_past_another_owner(project):
    finding = drift(project)
    os.chown(project.root / "pricing.py", 1234, 1234)
    assert "read-only" in unprivileged(project, "revert", finding).text
    assert project.read() == FIXED.replace(*DRIFT)


def test_a_read_only_store_is_no_damage_and_nothing_is_written(project):
    finding, folder = drift(project), store_folder(project.root)
    (folder / "store.sqlite").chmod(0o400)
    done = unprivileged(project, "revert", finding)
    assert (done.code, project.read()) == (2, FIXED.replace(*DRIFT))
    for file in folder.glob("store.sqlite*"):
        file.chmod(0o600)
    succeed(project, "revert", finding)
