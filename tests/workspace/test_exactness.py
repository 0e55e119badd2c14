"""A restore gives back the very bytes, whatever git does to files and whatever kind they are."""

import os
import shutil
import socket

import pytest

from tests.packaging.needs import program
from tests.workspace.project import DRIFT, FIX, PRICING, Project
from tests.workspace.turns import changed_paths, revert_everything, turn
from undrift.workspace.snapshot import tree
from undrift.workspace.system.disk import Disk

LIST = "$Id$\none\ntwo\n"
CASE = {"filter.case.clean": "tr A-Z a-z", "filter.case.smudge": "tr a-z A-Z"}
CONVERSIONS = {
    "autocrlf": ("", {"core.autocrlf": "true"}),
    "eol": ("list.txt text eol=crlf", {}),
    "ident": ("list.txt ident", {}),
    "encoding": ("list.txt working-tree-encoding=UTF-16", {}),
    "filter": ("list.txt filter=case", CASE),
}


@pytest.fixture
def workspace(repository, opened):
    return opened(repository)


@pytest.fixture
def as_if_large(monkeypatch):
    """In a large repository, the files are not read to see that they are as git has them."""
    monkeypatch.setattr(tree, "MAX_VERIFIED_FILES", 0)


def check_out(repository, attributes, settings):
    repository.write(".git/info/attributes", attributes)
    for setting in settings.items():
        repository.git("config", *setting)
    (repository.root / "list.txt").unlink()
    repository.git("checkout", "--", "list.txt")


def assert_restored(project, workspace, path, meanwhile=lambda: None):
    file = project.root / path
    original = file.read_bytes()
    with turn(workspace):
        file.write_bytes(b"gone\n")
        meanwhile()
    assert changed_paths(workspace) == (path,)
    revert_everything(workspace)
    assert file.read_bytes() == original
    return original


def prune(repository):
    repository.git("reflog", "expire", "--expire=now", "--all")
    repository.git("gc", "-q", "--prune=now")


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize("when", ["from the start", "between turns", "until the turn"])
@pytest.mark.parametrize("conversion", CONVERSIONS)
def test_converted_files_come_back_byte_for_byte(repository, workspace, conversion, when):
    text = LIST.lower() if conversion == "filter" else LIST
    repository.write("list.txt", text)
    repository.commit()
    if when == "between turns":
        workspace.snapshot()
    check_out(repository, *CONVERSIONS[conversion])
    if when == "until the turn":
        workspace.snapshot()
        repository.write(".git/info/attributes", "")
        repository.git("config", "core.autocrlf", "false")
    assert assert_restored(repository, workspace, "list.txt") != text.encode()


def test_a_filter_that_is_gone_has_left_its_mark(repository, workspace):
    repository.write("list.txt", "one\n")
    repository.commit()
    check_out(repository, *CONVERSIONS["filter"])
    os.utime(repository.root / "list.txt", (1, 1))
    repository.git("status")
    repository.write(".git/info/attributes", "")
    assert assert_restored(repository, workspace, "list.txt") == b"ONE\n"


def test_lfs_files_come_back_and_nothing_is_put_into_lfs(repository, workspace):
    program("git-lfs")
    repository.git("lfs", "install", "--local")
    repository.git("lfs", "track", "*.dat")
    repository.write("table.dat", "mine\n")  # of the same size as what replaces it
    repository.commit()
    assert "oid sha256" in repository.git("show", "HEAD:table.dat")
    before = set((repository.root / ".git").rglob("*"))
    assert assert_restored(repository, workspace, "table.dat") == b"mine\n"
    assert set((repository.root / ".git").rglob("*")) == before


@pytest.mark.parametrize("rewrite", ["commit -q --amend -am Other", "rebase -q --autostash other"])
@pytest.mark.parametrize("when", ["before the turn", "before the edit", "after the edit"])
def test_a_rewritten_and_pruned_history_loses_nothing(repository, workspace, rewrite, when):
    def rewrite_if(moment):
        if moment == when:
            workspace.refresh()  # as a tool's hook does
            repository.git(*rewrite.split())
            prune(repository)

    repository.git("switch", "-qc", "other")
    repository.write("theirs.txt", "theirs\n")
    repository.commit()
    repository.git("switch", "-q", "main")
    repository.edit(("tax", "levy"))
    repository.commit()
    original = repository.read()
    workspace.snapshot()
    rewrite_if("before the turn")
    with turn(workspace):
        rewrite_if("before the edit")
        repository.edit(FIX, DRIFT)
        rewrite_if("after the edit")
    assert not workspace.view().unchecked
    revert_everything(workspace)
    assert repository.read() == original


def test_a_deletion_that_is_pruned_unseen_is_not_shown_as_clean(repository, workspace):
    with turn(workspace):
        repository.git("rm", "-q", "docs/notes.txt")
        repository.git("commit", "-q", "--amend", "-m", "Other")
        prune(repository)
    assert [(file.path, file.reason) for file in workspace.view().unchecked] == [
        ("docs/notes.txt", "git no longer has the old version")
    ]


@pytest.mark.parametrize("state", ["committed", "backdated", "lax", "untracked"])
def test_a_rewrite_of_the_same_size_and_time_is_seen(repository, workspace, state):
    path = "pricing.py" if state != "untracked" else "copy.py"
    repository.write(path, PRICING)
    if state in ("backdated", "lax"):
        os.utime(repository.root / path, (1, 1))
        repository.git("status")
    if state == "lax":
        repository.git("config", "core.trustctime", "false")
    facts = (repository.root / path).stat()
    with turn(workspace):
        repository.edit(DRIFT, path=path)
        os.utime(repository.root / path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    revert_everything(workspace)
    assert repository.read(path) == PRICING


def test_a_rewrite_within_a_coarse_timestamp_is_seen(project, opened, monkeypatch):
    class Coarse:
        def __init__(self, facts):
            self._facts = facts

        def __getattr__(self, name):
            return moment if name.endswith("time_ns") else getattr(self._facts, name)

    project.write("copy.py", PRICING)
    moment = (project.root / "copy.py").stat().st_ctime_ns // 10**9 * 10**9
    monkeypatch.setattr("time.time_ns", lambda: moment + 19 * 10**8)
    for name, real in (("lstat", os.lstat), ("fstat", os.fstat)):
        monkeypatch.setattr(os, name, lambda *a, real=real, **k: Coarse(real(*a, **k)))
    workspace = opened(project)
    with turn(workspace):
        project.edit(DRIFT, path="copy.py")
    assert changed_paths(workspace) == ("copy.py",)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_overlooks_from_some_turn_on_is_covered(repository, workspace, flag):
    workspace.snapshot()
    repository.git("update-index", flag, "pricing.py")
    assert_restored(repository, workspace, "pricing.py")


def test_a_sparse_checkout_is_nobodys_deletion(repository, workspace):
    workspace.snapshot()
    for command in ("set --sparse-index other", "disable", "set other"):
        repository.git("sparse-checkout", *command.split())
        workspace.files_changed(["docs/notes.txt"])
    assert not (repository.root / "docs").exists()
    assert workspace.view().turns == ()
    assert_restored(repository, workspace, "pricing.py")


def test_a_real_submodule_is_covered(repository, workspace, tmp_path):
    library = Project.create(tmp_path / "library", with_git=True)
    workspace.snapshot()
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor")
    assert_restored(repository, workspace, "vendor/pricing.py")
    repository.commit()
    assert_restored(repository, workspace, "vendor/docs/notes.txt")


def test_a_linked_worktree_follows_its_own_index(repository, opened, tmp_path):
    repository.write("list.txt", LIST)
    repository.commit()
    second = Project(tmp_path / "second")
    repository.git("worktree", "add", "-q", second.root)
    workspace = opened(second)
    workspace.snapshot()
    (second.root / "list.txt").unlink()
    second.git("-c", "core.autocrlf=true", "checkout", "--", "list.txt")
    assert b"\r\n" in assert_restored(second, workspace, "list.txt")


def test_a_repository_with_no_commit_is_covered(tmp_path, opened):
    project = Project.create(tmp_path / "new", with_git=False)
    project.git("init", "-q")
    project.git("add", "pricing.py")
    workspace = opened(project)
    assert_restored(project, workspace, "pricing.py")
    assert_restored(project, workspace, "docs/notes.txt", meanwhile=project.commit)


def test_a_rename_of_case_alone_is_taken_back(project, opened):
    workspace = opened(project)
    with turn(workspace):
        (project.root / "pricing.py").rename(project.root / "Pricing.py")
    revert_everything(workspace)
    assert {*os.listdir(project.root)} - {".git"} == {"docs", "pricing.py"}
    assert project.read() == PRICING


def test_odd_names_are_covered_tracked_or_not(project, opened):
    names = ["a b\nc", "ü/日本", "caf\udce9/\udcff", ":(top)*", "-x", "a\tb", "!git 1 a"]
    workspace = opened(project)
    for name in names:
        project.write(name, f"{name!r}\n")
    for is_tracked in (False, True):
        if is_tracked and (project.root / ".git").exists():
            project.commit()
        with turn(workspace):
            for name in names:
                (project.root / name).unlink()
        revert_everything(workspace)
        assert [project.read(name) for name in names] == [f"{name!r}\n" for name in names]


def test_a_folder_swapped_for_a_link_is_not_read_through(project, opened, tmp_path):
    outside = Project(tmp_path / "outside")
    outside.write("notes.txt", "secret\n")
    workspace = opened(project)
    with turn(workspace):
        disk = Disk(project.root)
        facts = disk.stat("docs/notes.txt")
        shutil.rmtree(project.root / "docs")
        (project.root / "docs").symlink_to(outside.root)
        with pytest.raises(OSError, match="replaced"):
            disk.read("docs/notes.txt", facts)
    view = workspace.view()
    assert [file.path for file in view.unchecked] == ["docs"]
    assert [(entry.new, "Friday" in entry.old) for entry in view.findings] == [("", True)]


@pytest.mark.parametrize("kind", ["pipe", "socket", "link to a device"])
def test_a_file_that_turns_into_something_endless_blocks_nothing(project, kind, monkeypatch):
    project.undrift("start", timeout=60)
    monkeypatch.chdir(project.root)
    os.unlink("pricing.py")
    for name in ("pricing.py", "new.py"):
        if kind == "pipe":
            os.mkfifo(name)
        elif kind == "socket":
            with socket.socket(socket.AF_UNIX) as server:
                server.bind(name)
        else:
            os.symlink("/dev/zero", name)
    assert "pricing.py" in project.undrift("stop", timeout=60).stdout
