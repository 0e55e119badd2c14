"""A tree that git checks out with CRLF is left to git like any other, and comes back exactly."""

import os
import random
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from tests.workspace.project import Project
from tests.workspace.turns import changed_paths, revert_everything, turn
from undrift.workspace.snapshot import line_ends, tree
from undrift.workspace.snapshot.snapshot import Snapshot
from undrift.workspace.store.database import Store
from undrift.workspace.system.location import store_folder

PLAIN = {f"src/list{number}.txt": b"one\r\ntwo\r\n%d\r\n" % number for number in range(20)}
ODD = {
    "no-last-end.txt": b"one\r\ntwo",
    "one-line.txt": b"one",
    "empty.txt": b"",
    "picture.bin": b"\0one\ntwo\r\n",
    "unix.sh": b"one\ntwo\n",
    "committed-mixed.txt": b"one\r\ntwo\nthree\r\n",
    "mixed-on-disk.txt": b"one\r\ntwo\nthree\r\n",
}
SETUPS = {
    "autocrlf, large": ("*.sh text eol=lf\n", "true", 0),
    "attributes, small": ("*.txt text=auto eol=crlf\n", "false", 500),
}


@pytest.fixture(params=SETUPS)
def windows(request, tmp_path, monkeypatch):
    project = Project.create(tmp_path / "project", with_git=True)
    project.write("committed-mixed.txt", ODD["committed-mixed.txt"])
    project.commit()
    attributes, autocrlf, verified = SETUPS[request.param]
    monkeypatch.setattr(tree, "MAX_VERIFIED_FILES", verified)  # In a large tree, no file is read.
    project.git("config", "core.autocrlf", autocrlf)
    for path, data in {**PLAIN, **ODD, ".gitattributes": attributes}.items():
        project.write(path, data)
    project.commit()
    assert project.git("status", "--porcelain") == ""
    return project


def copied(project):
    with closing(sqlite3.connect(store_folder(project.root) / "store.sqlite")) as store:
        return {path for (path,) in store.execute("SELECT path FROM overlay")}


def assert_come_back(project, workspace, files):
    with turn(workspace):
        for path in files:
            project.write(path, "gone\n")
    revert_everything(workspace)
    assert {path: (project.root / path).read_bytes() for path in files} == files


def test_only_what_git_cannot_give_back_is_copied(windows, opened):
    workspace = opened(windows)
    workspace.snapshot()
    assert copied(windows) == {"mixed-on-disk.txt"}
    assert_come_back(windows, workspace, PLAIN | ODD)


def test_a_commit_and_a_switch_leave_no_copies(windows, opened):
    workspace, path = opened(windows), "src/list0.txt"
    workspace.snapshot()
    windows.git("switch", "-qc", "other")
    windows.write(path, b"three\r\n")
    windows.write("new.txt", b"four\r\n")
    workspace.snapshot()
    windows.commit()
    for branch in ("other", "main", "other"):
        windows.git("switch", "-q", branch)
        workspace.snapshot()
        assert copied(windows) == {"mixed-on-disk.txt"}
    assert_come_back(windows, workspace, {path: b"three\r\n", "new.txt": b"four\r\n"})


@pytest.mark.parametrize(
    ("new", "then"),
    [
        (b"one\ntwo\n0\n", "status"),
        (b"one\r\ntwo\n0\r\n", "add -A"),
        (b"other\n", "commit -qam Work"),
    ],
)
def test_new_line_ends_are_a_change_though_git_sees_none(windows, opened, new, then):
    workspace, path = opened(windows), "src/list0.txt"
    with turn(workspace):
        windows.write(path, new)
        windows.git(*then.split())
    assert changed_paths(workspace) == (path,)
    revert_everything(workspace)
    assert (windows.root / path).read_bytes() == PLAIN[path]


def test_line_ends_that_the_user_changed_come_back_as_theirs(windows, opened):
    workspace, path = opened(windows), "src/list0.txt"
    workspace.snapshot()
    windows.write(path, unix := PLAIN[path].replace(b"\r", b""))
    windows.git("add", "-A")
    workspace.snapshot()
    assert path not in copied(windows)
    assert_come_back(windows, workspace, {path: unix})


def test_a_store_that_copied_every_file_drops_them_at_the_next_commit(windows, opened, monkeypatch):
    workspace = opened(windows)
    with monkeypatch.context() as as_released:
        as_released.setattr(line_ends, "converted", lambda *_: set())
        as_released.setattr(line_ends, "is_crlf_of", lambda *_: False)
        workspace.snapshot()
    assert copied(windows) >= set(PLAIN)
    windows.write("new.txt", b"four\r\n")
    windows.commit()
    workspace.snapshot()
    assert copied(windows) == {"mixed-on-disk.txt"}
    assert_come_back(windows, workspace, PLAIN | ODD)


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDRIFT_SWEEP", "1"))))
def test_the_snapshot_has_the_bytes_on_disk_whatever_git_did(windows, seed):
    chance, paths = random.Random(seed), list(PLAIN)[:3]
    commands = (
        *("add -A", "commit -qam Work", "stash -q", "stash pop -q", "reset -q --hard", "status"),
        *("checkout -q -- src", "reset -q HEAD~", "switch -q main", "switch -qC other"),
        *("config core.autocrlf true", "config core.autocrlf false", "add --renormalize src"),
    )
    windows.git("commit", "-q", "--allow-empty", "-m", "Work")
    with closing(Store(store_folder(windows.root), windows.root)) as store:
        snapshot = Snapshot(windows.root, store)
        for _ in range(15):
            for _ in range(chance.randint(1, 4)):
                if chance.random() < 0.4:
                    ends = chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
                    lines = ("one", "two", chance.choice(["0", "1", "10"]))
                    text = "".join(line + chance.choice(ends) for line in lines)
                    windows.write(chance.choice(paths), text)
                else:
                    with suppress(subprocess.CalledProcessError):
                        windows.git(*chance.choice(commands).split())
            with store.writing():
                snapshot.update()
                for path in paths:
                    file = windows.root / path
                    on_disk = file.read_bytes() if file.exists() else None
                    assert snapshot.tree.content(snapshot.version(path)) == on_disk
