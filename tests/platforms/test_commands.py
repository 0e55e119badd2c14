"""Starting programs. These run on every system, and `.ci/wine` runs them on Windows."""

import json
import os
import shutil
import sys

import pytest

from tests.platforms.abilities import needs_junctions
from tests.workspace.project import DRIFT, FIX, REQUEST, Project
from tests.workspace.turns import turn
from undrift.engine.settings import Check
from undrift.workspace.checks.execution import execute, names_missing_program
from undrift.workspace.workspace import Workspace

IS_WINDOWS = sys.platform == "win32"
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.fixture
def shop(tmp_path):
    return Project.create(tmp_path / "the shop 店", with_git=False)


def script(folder, name, code):
    """As npm installs a program."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}-code.py").write_text(code)
    if IS_WINDOWS:
        (folder / f"{name}.cmd").write_text(f'@"{sys.executable}" "%~dp0{name}-code.py" %*\n')
    (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "$0-code.py" "$@"\n')
    (folder / name).chmod(0o755)


def first_on_path(monkeypatch, *folders):
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


def run_check(command, folder):
    return execute(Check("test", command, 60), folder, os.environ)


@pytest.mark.parametrize("entry", ["", ".", "the workspace"])
def test_a_git_in_the_workspace_is_never_run(shop, tmp_path, monkeypatch, entry):
    shop.write(".git/HEAD", "ref: refs/heads/main\n")
    script(shop.root, "git", f"open({str(tmp_path / 'ran')!a}, 'w')")
    if IS_WINDOWS:  # the only ending that Windows adds by itself
        shutil.copy(os.environ["COMSPEC"], shop.root / "git.exe")
    script(tmp_path / "tools", "git", f"open({str(tmp_path / 'own')!a}, 'w'); exit(1)")
    first_on_path(monkeypatch, shop.root if entry == "the workspace" else entry, tmp_path / "tools")
    shop.undrift("start", REQUEST)
    assert ((tmp_path / "ran").exists(), (tmp_path / "own").exists()) == (False, True)


def test_run_finds_an_npm_program_and_passes_its_arguments(shop, tmp_path, monkeypatch):
    script(tmp_path / "npm tools", "assistant", ECHO)
    script(shop.root, "assistant", "exit(9)")
    first_on_path(monkeypatch, ".", tmp_path / "npm tools")
    arguments = ["plain", "two words", "", "a&b|c", "<x>", 'say "so"', "C:\\the folder\\", "^!"]
    done = shop.undrift("run", REQUEST, "--", "assistant", *arguments)
    assert json.loads(done.stdout) == arguments


def test_a_check_keeps_its_quotes(shop):
    shop.write("my tools/echo.py", ECHO)
    done = run_check(f'"{sys.executable}" "my tools/echo.py" -k "not slow"', shop.root)
    assert (done.code, json.loads(done.output)) == (0, ["-k", "not slow"])


def test_a_check_whose_tool_is_missing_could_not_start(shop):
    assert run_check("no-such-tool --all", shop.root).could_not_start
    assert not run_check(f'"{sys.executable}" -c "exit(1)"', shop.root).could_not_start


@pytest.mark.parametrize(
    ("output", "is_missing"),
    [
        ("'no-lint' is not recognized as an internal or external command,\r\nor batch file.", True),
        ('Der Befehl "no-lint" ist entweder falsch geschrieben oder\r\nfehlt.\r\n', True),
        ("a.py:1: unknown name 'src'\r\n", False),
    ],
)
def test_cmds_complaint_is_known_in_any_language(output, is_missing):
    assert names_missing_program(output, "cd web && no-lint src") == is_missing


@needs_junctions
def test_a_check_runs_on_a_copy_with_the_projects_packages(shop):
    shop.write(".venv/pyvenv.cfg", "")
    shop.write(".venv/rule.txt", DRIFT[1])
    shop.write("node_modules/lint/message.txt", "wrong price")
    shop.write(
        "lint.py",
        "rule = open('.venv/rule.txt').read()\n"
        "message = open('node_modules/lint/message.txt').read()\n"
        "print('pricing.py:1: old fault')\n"
        "rule in open('pricing.py').read() and print('pricing.py:6:', message)\n"
        "exit(1)\n",
    )
    command = f'"{sys.executable}" lint.py'
    shop.write(".undrift.toml", f"[checks]\nlint = {json.dumps(command)}\n")
    with Workspace(shop.root) as workspace:
        workspace.approve_check(command)
        with turn(workspace):
            shop.edit(FIX, DRIFT)
        workspace.wait_for_checks()
        (result,) = workspace.view().turns[-1].checks
    assert [(failure.path, failure.line) for failure in result.failures] == [("pricing.py", 6)]
    assert shop.read(".venv/rule.txt") == DRIFT[1]
    assert shop.read("node_modules/lint/message.txt") == "wrong price"


def test_piped_output_is_utf_8(shop):
    with Workspace(shop.root) as workspace, turn(workspace):
        shop.edit(FIX, ("4.50", "5.40  # 価格"))
    assert "価格" in shop.undrift("check", code=1).stdout
