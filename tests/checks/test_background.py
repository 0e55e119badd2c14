"""How checks start, run beside other work, and end."""

import os
import signal

import pytest

from tests.assistants.playing import CLAUDE, Player
from tests.checks.checking import BAD, LINT, OLD_BAD, places, until
from tests.workspace.project import DRIFT, FIX, REQUEST
from tests.workspace.turns import turn
from undrift.workspace.store import turns


def test_hooks_do_not_wait_and_the_next_prompt_ends_a_turn_too(checked):
    claude = Player(checked.project, CLAUDE)
    checked.approve(checked.held())
    claude.prompt(REQUEST)
    checked.project.edit(BAD)
    claude.prompt("Carry on", prompt_id="next")
    until(checked.runs)
    checked.project.edit(OLD_BAD)
    claude.stop()
    assert [check.state for check in checked.shown()] == ["running", "running"]
    checked.let_go()
    assert [places(check) for check in checked.results()] == [[("pricing.py", n)] for n in (11, 6)]


def test_a_turn_that_goes_quiet_is_checked(checked, monkeypatch):
    monkeypatch.setattr(turns, "QUIET_SECONDS", 0)
    checked.approve()
    checked.workspace.snapshot()
    checked.project.edit(BAD)
    checked.workspace.files_changed(["pricing.py"])
    checked.workspace.refresh()
    assert places(checked.results()[0]) == [("pricing.py", 11)]


def test_a_turn_that_changed_nothing_runs_nothing(checked):
    checked.approve(checked.counted())
    checked.turn()
    with turn(checked.workspace):
        checked.project.edit(FIX)
        checked.workspace.refresh()
        checked.project.edit(FIX[::-1])
    assert (checked.results(), checked.runs()) == ([None, None], [])


def test_what_a_check_writes_starts_no_turn(checked):
    checked.approve("echo 1 > coverage.txt; " + checked.held())
    checked.turn(FIX)
    until(checked.runs)
    checked.workspace.files_changed(["coverage.txt"])
    checked.let_go()
    assert checked.results()[0].state == "passed"
    assert [each.paths for each in checked.workspace.view().turns] == [("pricing.py",)]


def test_a_turn_beside_a_running_check_answers_for_its_own_edits_alone(checked):
    checked.approve(checked.held(f"echo $$ > coverage.txt; {LINT}"))
    checked.turn(FIX)
    until(checked.runs)
    checked.workspace.start_turn("Tidy up", "cli")
    checked.project.edit(BAD, DRIFT)
    checked.let_go()
    assert checked.results()[0].state == "passed"
    checked.workspace.stop_turn()
    assert places(checked.results()[1]) == [("pricing.py", 11)]
    assert checked.workspace.view().turns[1].paths == ("pricing.py",)


def test_the_time_limit_ends_the_commands_children(checked):
    os.mkfifo(pipe := checked.outside / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as child:
        checked.approve(f"(echo started; sleep 600) > {pipe} & wait", timeout=1)
        check = checked.play(FIX)
        assert (check.state, check.note) == ("unknown", "it was stopped at its time limit of 1 s")
        assert child.read(100) == b"started\n"
        until(lambda: child.read(100) == b"")  # The pipe ends with the last process that has it.


@pytest.mark.parametrize(
    ("command", "state", "note"),
    [
        ("cat", "passed", ""),
        ("no-such-linter", "unknown", "it could not run"),
        ("false", "unknown", "it failed before the turn too, and does not say"),
        ("head -c 3000000 /dev/zero; false", "unknown", "it fails, with too much output"),
    ],
)
def test_a_command_that_misbehaves(checked, command, state, note):
    checked.approve(command)
    check = checked.play(FIX)
    assert (check.state, check.note[: len(note)]) == (state, note)


def test_a_runner_that_was_killed_is_not_running_for_ever(checked):
    checked.approve(f"echo $PPID > {checked.outside}/runner; {checked.held()}")
    checked.turn(FIX)
    until(checked.runs)
    os.kill(int((checked.outside / "runner").read_text()), signal.SIGKILL)
    assert checked.results()[0].state == "unknown"
    checked.let_go()
    checked.play(BAD)
    assert [check.state for check in checked.shown()] == ["unknown", "failed"]
