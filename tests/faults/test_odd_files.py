"""Writes at the last moment, links, pipes, odd names and what else a file carries."""

import itertools
import os
import stat
import sys

import pytest

from tests.faults.harness import at_each_system_call, command, drift, files, succeed
from tests.workspace.project import DRIFT, FIX, FIXED, PRICING
from tests.workspace.turns import revert_everything, turn
from undrift.engine.judge.history.files import FileState
from undrift.workspace.errors import Refused
from undrift.workspace.revert import replacing
from undrift.workspace.system import atomic_rename
from undrift.workspace.views import DiskWrite
from undrift.workspace.workspace import Workspace

OLD, NEW, THEIRS = (FileState(data, 0o644) for data in (b"old\n", b"new\n", b"own\n"))
WRITES = {"replace": (OLD, NEW), "delete": (OLD, None), "create": (None, NEW)}


@pytest.fixture(params=["swap", "rename", "no open folders"])
def system(request, monkeypatch):
    """Linux and macOS, a disk that cannot swap names, and Windows."""
    if request.param != "swap":
        monkeypatch.setattr(atomic_rename, "system_call", lambda: None)
    monkeypatch.setattr(replacing, "HAS_OPEN_FOLDERS", request.param != "no open folders")


def interfere_at_each_point(tmp_path, old, new, interfere):
    """Yields the file after each write in which `interfere` ran before one more system call."""
    for point in itertools.count():
        file, calls = tmp_path / str(point) / "docs" / "file", itertools.count()
        file.parent.mkdir(parents=True)
        if old:
            file.write_bytes(old.data)
            file.chmod(old.mode)
        at_each_system_call(lambda: next(calls) == point and interfere(file))  # noqa: B023
        try:
            replacing.write(file.parents[1], DiskWrite("docs/file", old, new), ".temporary")
        except Refused:
            pass
        finally:
            sys.setprofile(None)
        if next(calls) <= point:
            assert point > 5
            return
        yield file


def in_place(file):
    """With the same size and time."""
    facts = file.stat() if file.exists() else None
    file.write_bytes(THEIRS.data)
    if facts:
        os.utime(file, ns=(facts.st_atime_ns, facts.st_mtime_ns))


def by_rename(file):
    file.with_name("other").write_bytes(THEIRS.data)
    file.with_name("other").replace(file)


@pytest.mark.parametrize("interfere", [in_place, by_rename])
@pytest.mark.parametrize("kind", WRITES)
def test_a_write_at_any_moment_survives(tmp_path, kind, interfere):
    for file in interfere_at_each_point(tmp_path, *WRITES[kind], interfere):
        assert (file.read_bytes(), os.listdir(file.parent)) == (THEIRS.data, ["file"])


@pytest.mark.parametrize("kind", WRITES)
def test_without_a_swap_only_the_rename_itself_is_a_window(tmp_path, kind, system):
    results = interfere_at_each_point(tmp_path, *WRITES[kind], by_rename)
    assert sum(file.read_bytes() != THEIRS.data for file in results) <= 1


@pytest.mark.parametrize("kind", WRITES)
@pytest.mark.parametrize("swapped", ["folder", "file"])
def test_a_link_that_appears_at_any_moment_is_not_written_through(tmp_path, kind, swapped):
    (outside := tmp_path / "outside").mkdir()
    if WRITES[kind][0]:
        (outside / "file").write_bytes(OLD.data)
    before = {file.name: file.read_bytes() for file in outside.iterdir()}

    def link(file):
        place, target = (file.parent, outside) if swapped == "folder" else (file, outside / "file")
        if place.exists():
            place.rename(place.with_name("moved"))
        place.symlink_to(target)

    for file in interfere_at_each_point(tmp_path, *WRITES[kind], link):
        assert {file.name: file.read_bytes() for file in outside.iterdir()} == before
        assert (file.parent if swapped == "folder" else file).is_symlink()


def test_a_folder_swapped_for_a_link_after_the_plan_is_refused(project, tmp_path, system):
    (outside := tmp_path / "outside").mkdir()
    with Workspace(project.root) as workspace:
        with turn(workspace) as started:
            (project.root / "docs/notes.txt").unlink()
        plan = workspace.plan_rewind(started)
        (project.root / "docs").rmdir()
        (project.root / "docs").symlink_to(outside)
        with pytest.raises(Refused, match="docs is a link"):
            workspace.commit(plan)
    assert not list(outside.iterdir())


def test_other_names_of_a_file_are_not_changed_or_lost(project, tmp_path):
    with Workspace(project.root) as workspace:
        with turn(workspace) as started:
            project.edit(FIX, DRIFT)
            project.write("made.txt", "By the assistant\n")
        names = [project.root / "twin.py", tmp_path / "outside.py", tmp_path / "outside.txt"]
        for name in names:
            os.link(project.root / ("pricing.py" if name.suffix == ".py" else "made.txt"), name)
        before = [name.read_bytes() for name in names]
        workspace.commit(workspace.plan_rewind(started))
    assert (project.read(), [name.read_bytes() for name in names]) == (PRICING, before)


@pytest.mark.parametrize("is_planned", [False, True])
def test_a_pipe_in_a_files_place_is_neither_read_nor_replaced(project, is_planned):
    with Workspace(project.root) as workspace:
        with turn(workspace) as started:
            (project.root / "pricing.py").unlink()
        plan = is_planned and workspace.plan_rewind(started)
        os.mkfifo(project.root / "pricing.py")
        with pytest.raises(Refused, match="changed" if is_planned else "is a pipe"):
            workspace.commit(plan or workspace.plan_rewind(started))
        workspace.view()
    assert stat.S_ISFIFO((project.root / "pricing.py").lstat().st_mode)


def test_a_case_only_rename_reverts(project):
    before = files(project)
    with Workspace(project.root) as workspace:
        with turn(workspace):
            (project.root / "pricing.py").rename(project.root / "Pricing.py")
        revert_everything(workspace)
    assert files(project) == before


def test_where_case_is_ignored_the_old_spelling_is_written_anew(project):
    with Workspace(project.root) as workspace:
        with turn(workspace) as started:
            (project.root / "pricing.py").rename(project.root / "Pricing.py")
        # As on such a disk, both spellings now lead to one file.
        os.link(project.root / "Pricing.py", project.root / "pricing.py")
        deletion, creation = workspace.plan_rewind(started).writes
    assert (deletion.path, deletion.new) == ("Pricing.py", None)
    assert (creation.path, creation.old, creation.new) == ("pricing.py", None, deletion.old)


def test_where_case_is_ignored_a_respelled_file_is_not_deleted_as_new(project):
    project.write("Résumé.txt", "Mine\n")
    with Workspace(project.root) as workspace:
        with turn(workspace) as started:
            os.link(project.root / "Résumé.txt", project.root / "re\u0301sume\u0301.txt")
        with pytest.raises(Refused, match="another spelling"):
            workspace.commit(workspace.plan_rewind(started))


def test_odd_names_go_back_and_come_back(project):
    names = [
        *("with space.txt", "line\nbreak.txt", "-rf", "файл/数据.txt", "back\\slash", "a:b", "*"),
        *(os.fsdecode(b"latin-\xe9.txt"), "n" * 255, "quote'\".txt", "NUL", "dot."),
    ]
    for name in names:
        project.write(name, f"Old {name!a}\n")
    before = files(project)
    succeed(project, "start", "Tidy up")
    for number, name in enumerate(names):
        (project.root / name).unlink() if number % 2 else project.write(name, "New\n")
    after = files(project)
    succeed(project, "rewind", "1")
    assert files(project) == before
    succeed(project, "undo")
    assert files(project) == after


def test_attributes_owner_and_mode_are_kept(project, system):
    file = project.root / "pricing.py"
    os.setxattr(file, "user.origin", b"mine")
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    file.chmod(0o2750)
    before = file.stat()
    assert command(project, "revert", drift(project)).code == 0
    after = file.stat()
    assert (project.read(), os.getxattr(file, "user.origin")) == (FIXED, b"mine")
    assert (after.st_uid, after.st_gid, after.st_mode) == (
        before.st_uid,
        before.st_gid,
        before.st_mode,
    )


@pytest.mark.parametrize("path", ["../x", "/etc/x", "a//b", "a/./b", ".git/config", "a/.GIT/x", ""])
def test_a_path_that_leaves_the_workspace_is_refused(path):
    with pytest.raises(Refused, match="not the name of a file"):
        replacing.parts_of(path)


@pytest.mark.parametrize(
    "path",
    [
        "..\\x",
        "C:/x",
        "C:x",
        "\\\\host\\share",
        "a.txt:stream",
        "a/NUL",
        "com1.txt",
        ".git./x",
        "a ",
        "GIT~1/x",
    ],
)
def test_a_path_that_windows_reads_otherwise_is_refused_there_only(path, monkeypatch):
    assert replacing.parts_of(path) == path.split("/")
    monkeypatch.setattr(replacing, "IS_WINDOWS", True)
    assert replacing.parts_of("src/console.aux") == ["src", "console.aux"]
    with pytest.raises(Refused, match="not the name of a file"):
        replacing.parts_of(path)
