"""The store stays within its limits, and never at the cost of a finding or an undo."""

import json
import os
import random
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from tests.faults.harness import command, drift, succeed, view
from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST, Project
from tests.workspace.turns import finding, revert, turn
from undrift.relay.run_folder import Outcome, Run, RunFolder, Trip
from undrift.workspace.enums import Author, Origin
from undrift.workspace.retention import policy
from undrift.workspace.retention.limits import DAY_SECONDS, MEGABYTE, in_units
from undrift.workspace.system.location import state_folder, store_folder
from undrift.workspace.workspace import Workspace

BLOB = 200_000


@pytest.fixture
def workspace(repository):
    with Workspace(repository.root) as workspace:
        yield workspace


@pytest.fixture
def days_pass(monkeypatch):
    def wait(days):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * DAY_SECONDS)

    return wait


def blob(seed):
    return b"\0" + random.Random(seed).randbytes(BLOB)


def accepted_turns(project, workspace, seeds):
    """Turns that each store a new large content, and leave nothing open."""
    for seed in seeds:
        with turn(workspace, f"Update data.bin for run {seed}"):
            project.write("data.bin", blob(seed))
        workspace.keep(
            entry.id for entry in workspace.view().findings if "data.bin" in entry.patch.paths
        )


def size(project):
    return sum(file.stat().st_size for file in store_folder(project.root).glob("store.sqlite*"))


def query(project, sql):
    with closing(sqlite3.connect(store_folder(project.root) / "store.sqlite")) as db:
        return db.execute(sql).fetchone()[0]


def numbers(project):
    return [each.number for each in view(project).turns]


def test_the_cap_drops_the_oldest_turns_and_keeps_findings_and_undo(
    repository, workspace, monkeypatch
):
    monkeypatch.setenv("UNDRIFT_MAX_STORE_MB", "1")
    with turn(workspace) as first:
        repository.edit(FIX, DRIFT, MORE_DRIFT)
    revert(workspace, finding(workspace, "0.25"))
    accepted_turns(repository, workspace, range(7))
    assert (store_folder(repository.root) / "store.sqlite").stat().st_size <= MEGABYTE
    kept = numbers(repository)
    assert kept[0] == 1 and kept[-1] == 8 and 2 not in kept
    assert workspace.text_before(first, "docs/notes.txt") == repository.read("docs/notes.txt")
    assert "was dropped" in command(repository, "rewind", "2").text
    assert "no longer has all the turns" in command(repository, "rewind", "1").text
    succeed(repository, "rewind", "8")
    assert (repository.root / "data.bin").read_bytes() == blob(5)
    for _ in range(2):
        succeed(repository, "undo")
    succeed(repository, "revert", "--all")
    assert repository.read() == FIXED


def test_a_store_that_needs_more_than_its_cap_says_so(repository, workspace, monkeypatch):
    monkeypatch.setenv("UNDRIFT_MAX_STORE_MB", "0")
    monkeypatch.setenv("UNDRIFT_KEEP_DAYS", "0")
    name = drift(repository)
    assert "over its cap" in command(repository, "doctor").text
    assert "over the cap" in succeed(repository, "clean")
    succeed(repository, "revert", name)
    assert repository.read() == FIXED


def test_archived_findings_last_thirty_days_and_the_last_undo_for_ever(repository, days_pass):
    with Workspace(repository.root) as workspace:
        with turn(workspace):
            repository.edit(FIX, DRIFT, MORE_DRIFT, ("base * weight", "base + weight"))
        for text in ("5.40", "0.25"):
            revert(workspace, finding(workspace, text))
    days_pass(29)
    assert len(view(repository).archived) == 1
    days_pass(2)
    assert view(repository).turns == ()
    succeed(repository, "undo")
    assert "0.25" in repository.read() and "4.50" in repository.read()
    assert "no revert to undo" in command(repository, "undo").text
    succeed(repository, "start")
    assert numbers(repository) == [2]


def test_an_open_turn_outlasts_every_limit(repository, workspace, days_pass):
    workspace.start_turn(REQUEST, Origin.CLI)
    repository.edit(FIX, DRIFT)
    days_pass(400)
    succeed(repository, "clean")
    succeed(repository, "rewind", "1")
    assert repository.read() == PRICING


def test_a_finding_that_is_stashed_is_still_there_afterwards(repository):
    name = drift(repository)
    repository.git("stash")
    succeed(repository, "clean")
    repository.git("stash", "pop")
    assert [entry.id for entry in view(repository).findings] == [name]


def test_a_kept_change_does_not_come_back(repository, workspace):
    with turn(workspace):
        repository.edit(FIX, DRIFT, MORE_DRIFT)
    revert(workspace, finding(workspace, "5.40"))
    with turn(workspace):
        repository.edit(DRIFT)
    workspace.keep([finding(workspace, "5.40").id])
    succeed(repository, "clean")
    assert [entry.new for entry in view(repository).findings] == [finding(workspace, "0.25").new]


def test_superseded_reports_and_typing_do_not_pile_up(repository, workspace, monkeypatch):
    monkeypatch.setattr(policy, "GROWTH_BYTES", 20_000)
    workspace.start_turn(REQUEST, Origin.EDITOR)
    filler = f"# {random.Random(1).randbytes(5000).hex()}\n"
    for key in range(30):
        text = f"{FIXED}{filler}# {'x' * key}\n"
        workspace.buffer_changed("pricing.py", text, Author.UNKNOWN)
        workspace.view({"pricing.py": text})
    assert query(repository, "SELECT count(*) FROM edits") == 2
    assert query(repository, "SELECT count(*) FROM contents") < 10
    assert workspace.text_before(workspace.view().turns[0].id, "pricing.py") == PRICING


def test_clean_shrinks_the_file_by_what_it_says(repository):
    with Workspace(repository.root) as workspace:
        accepted_turns(repository, workspace, range(4))
    before = size(repository)
    promise = succeed(repository, "clean", "--dry-run")
    assert (size(repository), numbers(repository)) == (before, [1, 2, 3, 4])
    said = succeed(repository, "clean")
    assert "drop 4 turns" in promise and "dropped 4 turns" in said
    assert f"Freed {in_units(before - size(repository))}" in said
    assert before - size(repository) > 3 * BLOB
    name = drift(repository)
    assert ([entry.id for entry in view(repository).findings], numbers(repository)) == ([name], [5])


def test_a_new_session_leaves_nothing_behind_but_undo(repository, workspace, days_pass):
    succeed(repository, "revert", drift(repository))
    workspace.new_session()
    days_pass(2)
    workspace.view()
    assert query(repository, "SELECT count(*) FROM turns") == 0
    succeed(repository, "undo")
    assert repository.read() == FIXED.replace(*DRIFT)


@pytest.mark.parametrize("value", ["lots", "-1", "nan"])
def test_a_bad_limit_is_named_and_drops_nothing(repository, monkeypatch, days_pass, value):
    drift(repository)
    monkeypatch.setenv("UNDRIFT_KEEP_DAYS", value)
    days_pass(100)
    for name, code in (("clean", 2), ("doctor", 1)):
        done = command(repository, name)
        assert (done.code, "UNDRIFT_KEEP_DAYS must be a number" in done.text) == (code, True)
    assert numbers(repository) == [1]


def test_what_may_still_be_wanted_goes_only_with_its_flag(repository, tmp_path):
    for name in ("gone", "newer", "here"):
        succeed(other := Project.create(tmp_path / name, with_git=False), "start")
    with closing(sqlite3.connect(store_folder(tmp_path / "newer") / "store.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    for name in ("gone", "newer"):
        shutil.rmtree(tmp_path / name)
    for name, outcome in (("finished", Outcome.SCORED), ("halfway", Outcome.HALFWAY)):
        with (folder := RunFolder(state_folder() / "relays" / name)).locked():
            folder.save(Run("task", "", [], "", 1, 1, [Trip("a", "b", outcome)]))
    drift(repository)
    (damaged := store_folder(repository.root) / "store.sqlite").write_bytes(b"damaged" * 100)
    goes = [damaged, store_folder(tmp_path / "gone"), state_folder() / "relays/finished"]
    stays = [store_folder(tmp_path / "newer"), store_folder(other.root), folder.path]
    flags = ["--damaged", "--gone", "--relays"]
    said = succeed(repository, "clean")
    assert all(f"{flag} deletes it" in said for flag in flags)
    assert succeed(repository, "clean", "--dry-run", *flags).count("Would delete") == 3
    assert all(path.exists() for path in goes) and view(repository).unchecked
    succeed(repository, "clean", *flags)
    assert [path for path in (*goes, *stays) if path.exists()] == stays
    assert json.loads(succeed(repository, "doctor", "--format", "json"))["problems"] == []


def test_everything_goes_even_under_a_running_server(repository, workspace):
    drift(repository)
    workspace.view()
    succeed(repository, "clean", "--everything", "--dry-run")
    assert len(workspace.view().findings) == 1
    succeed(repository, "clean", "--everything")
    assert os.listdir(state_folder() / "workspaces") == []
    assert "Nothing is stored" in succeed(repository, "clean")
    with turn(workspace, "Raise the tax rate"):
        repository.edit(MORE_DRIFT)
    for seen in (workspace.view(), view(repository)):
        assert [(each.request, each.paths) for each in seen.turns] == [
            ("Raise the tax rate", ("pricing.py",))
        ]
        assert [
            entry.new for entry in (*seen.findings, *seen.summary.explained) if "5.40" in entry.new
        ] == []
