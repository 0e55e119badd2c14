import json
import os
import pty
import shutil

import pytest

from tests.checks.checking import BAD, LINT, Checked
from tests.workspace.project import FIX, REQUEST, Project
from undrift.engine import settings
from undrift.workspace.errors import Refused


def test_nothing_runs_until_the_exact_command_is_approved(checked):
    project, command = checked.project, checked.counted()
    checked.name(command)
    project.undrift("start", REQUEST)
    project.edit(FIX, BAD)
    assert "not approved" in project.undrift("stop").stdout
    project.undrift("checks", "approve", input="y\n", code=1)
    project.undrift("checks", "approve", "--command", f"{command} ", code=1)
    assert (checked.results()[0].state, checked.runs()) == ("unapproved", [])

    done = project.undrift("checks", "approve", "--command", command, "--wait", "--format", "json")
    (listed,) = json.loads(done.stdout)["checks"]
    assert listed["approved"]
    assert [(r["turn"], r["state"]) for r in listed["results"]] == [(1, "failed")]

    assert "not approved" in project.undrift("checks", "revoke").stdout
    runs = checked.runs()
    assert checked.play(("0.20", "0.21")).state == "unapproved"
    assert checked.runs() == runs


def test_a_terminal_shows_the_whole_command_and_asks(checked):
    checked.project.write(
        ".undrift.toml", '[checks]\na = "false\\r\\u001b[2K\\ttrue"\nb = "true"\n'
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\ny\n")
    said = checked.project.undrift("checks", "approve", stdin=terminal).stdout
    os.close(keyboard)
    os.close(terminal)
    assert r"a: false\r\x1b[2K\ttrue" in said
    assert checked.workspace.approved_commands() == ["true"]


def test_a_turn_that_edits_the_settings_gets_the_old_command_and_no_new_one(checked):
    checked.approve()
    checked.workspace.start_turn(REQUEST, "cli")
    checked.name(checked.counted("true"))
    checked.project.edit(BAD)
    checked.workspace.stop_turn()
    assert (checked.results()[0].command, checked.results()[0].state) == (LINT, "failed")
    assert checked.play(FIX).state == "unapproved"
    assert checked.runs() == []
    with pytest.raises(Refused):
        checked.workspace.approve_check("something else")


def test_a_clone_has_no_approval(checked):
    checked.approve(checked.counted())
    clone = shutil.copytree(checked.project.root, checked.outside / "clone")
    with Checked(Project(clone)) as other:
        assert other.play(BAD).state == "unapproved"
    assert checked.runs() == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('checks = ["ruff"]', "`checks` must be a table"),
        ('checks.a = ["ruff", "check"]', "`checks.a` needs a command"),
        ('checks.a = " "', "`checks.a` needs a command"),
        ("checks.a.timeout = 3", "`checks.a` needs a command"),
        ('checks.a = {command = "x", time = 3}', "`checks.a.time` is not a setting"),
        *(
            (f'checks.a = {{command = "x", timeout = {bad}}}', "`checks.a.timeout` must be")
            for bad in ("0", "true", '"3"', "nan", "inf")
        ),
    ],
)
def test_a_bad_check_is_named_and_left_out(text, problem):
    loaded = settings.load(None, {"pyproject.toml": f"[tool.undrift]\n{text}".encode()}.get, ())
    assert not loaded.checks
    assert [said[: len(problem)] for said in loaded.problems] == [problem]
