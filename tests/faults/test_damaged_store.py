"""A damaged store is set aside and said to be, and one from a newer release is left alone."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

import pytest

from tests.faults.harness import command, drift
from tests.workspace.project import DRIFT, FIXED, PRICING, REQUEST
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store import database, health
from undrift.workspace.system.location import store_folder
from undrift.workspace.workspace import Workspace

PAGE = 4096


def store_of(project):
    return store_folder(project.root) / "store.sqlite"


def stores(project):
    return sorted(file.name for file in store_folder(project.root).glob("*.sqlite"))


def files_beside(file):
    return {each.name: each.read_bytes() for each in file.parent.glob(f"{file.name}*")}


def leave_log(file, sql):
    """A process commits, and dies before its log is moved into the file."""
    script = "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None)"
    subprocess.run([sys.executable, "-c", f"{script}; db.execute({sql!r}); os._exit(0)", file])


def garbage_header(file):
    file.write_bytes(b"garbage!" * 20 + file.read_bytes()[160:])


def truncated(file):
    file.write_bytes(file.read_bytes()[: 3 * PAGE + 17])


def emptied_beside_its_log(file):
    leave_log(file, "INSERT INTO meta VALUES ('x', 1)")
    file.write_bytes(b"")


def garbage_in_a_table(file):
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'turns'").fetchone()
    with open(file, "r+b") as opened:
        opened.seek((page - 1) * PAGE)
        opened.write(b"\xff" * PAGE)


@pytest.mark.parametrize(
    "damage", [garbage_header, truncated, emptied_beside_its_log, garbage_in_a_table]
)
def test_a_damaged_store_is_set_aside_and_work_goes_on(repository, damage):
    drift(repository)
    damage(file := store_of(repository))
    damaged = file.read_bytes()
    assert command(repository, "start", REQUEST).code == 0
    assert f"{file} was damaged" in command(repository, "check").text
    assert file.read_bytes() == damaged
    with Workspace(repository.root) as workspace:
        assert "set aside" in workspace.view().unchecked[0].reason
        repository.edit(("0.20", "0.25"))
        workspace.stop_turn()
        (finding,) = workspace.view().findings
        workspace.commit(workspace.plan_revert([finding.id]))
    assert repository.read() == FIXED.replace(*DRIFT)


def test_a_stale_log_is_damage(repository, tmp_path):
    with Workspace(repository.root) as workspace:
        workspace.snapshot()
        shutil.copy(log := f"{store_of(repository)}-wal", tmp_path / "log")
    drift(repository)
    shutil.copy(tmp_path / "log", log)
    before = store_of(repository).read_bytes()
    assert "was damaged" in repository.undrift("check", code=2).stderr
    assert store_of(repository).read_bytes() == before


def test_a_damaged_copy_is_never_written(repository):
    finding = drift(repository)
    with closing(sqlite3.connect(store_of(repository))) as db, db:
        db.execute("UPDATE contents SET data = ?", [zlib.compress(PRICING.upper().encode())])
    assert "not as it was saved" in repository.undrift("revert", finding, code=2).stderr
    assert repository.read() == FIXED.replace(*DRIFT)


def test_a_damaged_report_is_never_written(repository):
    finding = drift(repository)
    with closing(sqlite3.connect(store_of(repository))) as db, db:
        db.execute("UPDATE reports SET record = replace(record, '4.50', '4.58')")
    command(repository, "revert", finding)
    assert repository.read() == FIXED


def test_a_damaged_column_name_is_damage(repository):
    drift(repository)
    file = store_of(repository)
    file.write_bytes(file.read_bytes().replace(b"is_stopped", b"is_stoppex"))
    assert command(repository, "start").code == 0
    assert stores(repository) == ["store-2.sqlite", "store.sqlite"]


def test_check_fails_while_damage_has_left_nothing_to_check(repository):
    drift(repository)
    garbage_header(store_of(repository))
    with Workspace(repository.root) as server:
        server.snapshot()
    done = command(repository, "check")
    assert (done.code, "was damaged" in done.text) == (2, True)


def test_many_hooks_find_the_damage_at_once(repository):
    drift(repository)
    garbage_header(store_of(repository))
    program = [sys.executable, "-P", "-m", "undrift", "hook", "claude-code"]
    hooks = [
        subprocess.Popen(program, stdin=subprocess.PIPE, stderr=subprocess.PIPE) for _ in "1234"
    ]
    for hook in hooks:
        event = {"hook_event_name": "UserPromptSubmit", "prompt": f"Tidy {hook.pid}"}
        payload = {**event, "session_id": str(hook.pid), "cwd": str(repository.root)}
        hook.stdin.write(json.dumps(payload).encode())
    for hook in hooks:
        hook.stdin.flush()
        hook.stdin.close()
        hook.stdin = None
    said = b"".join(hook.communicate()[1] for hook in hooks)
    assert said.count(b"was damaged") == 1
    assert stores(repository) == ["store-2.sqlite", "store.sqlite"]
    assert ["set aside" in each.fault for each in health.faults(repository.root)] == [True]
    assert "set aside" in command(repository, "doctor").text
    with Workspace(repository.root) as workspace:
        assert len(workspace.view().turns) == len(hooks)


def test_a_running_server_moves_on_to_the_new_store(repository):
    finding = drift(repository)
    with Workspace(repository.root) as server:
        old = server.view()
        with closing(sqlite3.connect(store_of(repository))) as db, db:
            db.execute("UPDATE contents SET data = x'00'")
        assert command(repository, "revert", finding).code == 2
        assert command(repository, "start", "Another request").code == 0
        assert server.revision() > old.revision
        new = server.view()
    assert ([turn.request for turn in new.turns], new.findings) == (["Another request"], ())


def test_a_locked_store_is_not_damaged(repository, monkeypatch):
    drift(repository)
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(store_of(repository))) as other:
        other.execute("PRAGMA locking_mode = EXCLUSIVE")
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(WorkspaceError, match="locked"), Workspace(repository.root) as workspace:
            workspace.snapshot()
    assert stores(repository) == ["store.sqlite"]


@pytest.mark.parametrize("is_in_log", [False, True])
def test_a_newer_store_keeps_every_byte(repository, is_in_log):
    drift(repository)
    leave_log(file := store_of(repository), "PRAGMA user_version = 99")
    if not is_in_log:
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA wal_checkpoint")
    before = files_beside(file)
    assert len(before) == (3 if is_in_log else 1)
    for arguments in ("start", "undo", "doctor", "clean --damaged", "clean --everything"):
        done = command(repository, *arguments.split())
        assert done.code and "newer undrift" in done.text
    assert (files_beside(file), stores(repository)) == (before, ["store.sqlite"])


def test_a_running_server_leaves_a_store_that_became_newer(repository):
    with Workspace(repository.root) as server:
        server.snapshot()
        leave_log(file := store_of(repository), "PRAGMA user_version = 99")
        before = file.read_bytes(), file.with_name("store.sqlite-wal").read_bytes()
        with pytest.raises(WorkspaceError, match="newer undrift"):
            server.snapshot()
    assert (file.read_bytes(), file.with_name("store.sqlite-wal").read_bytes()) == before
