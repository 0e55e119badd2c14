"""The commands that Windows gets, in the shells that get them.

PowerShell and bash run on Linux too. cmd needs Windows, or `.ci/wine`.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.assistants.playing import CURSOR, QWEN, Player, turns
from tests.packaging import needs
from tests.platforms.abilities import is_wine, needs_posix
from tests.workspace.project import Project
from undrift.assistants import commands, launchers
from undrift.assistants.adapter import TRIAL_FIELD, Shell
from undrift.assistants.adapters import ADAPTERS
from undrift.cli import main

AWKWARD = "O'Neil’s 日本語 $HOME `a` & [b] (c)"
PAYLOAD = {TRIAL_FIELD: "価格 é"}
PLACES = {
    "launcher, in home": "my env",
    "launcher, elsewhere": "Tom & (co)",
    "launcher, other script": "日本語",
    "full path": "日本語 & (co)",
}
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs cmd")


def uses(*shells):
    pairs = ((name, shell) for name in ADAPTERS for shell in ADAPTERS[name].setup.windows_shells)
    return [pytest.param(n, s, id=f"{n}-{s.name}") for n, s in pairs if s in shells]


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(commands, "ON_WINDOWS", True)


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / ("Ann O'Neil 日本語" if sys.platform == "win32" else AWKWARD)
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    return folder


def put_undrift(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m undrift "$@"\n')
    file.chmod(0o755)
    return file


def command_of(name, program):
    adapter = ADAPTERS[name]
    return commands.in_effect(commands.for_hook(adapter, program, feedback=True), adapter)


def answer(command, shell, folder, path="/usr/bin:/bin", payload=PAYLOAD):
    """What the command prints. It must never fail, or print an error."""
    text, environment = json.dumps(payload, ensure_ascii=False), dict(os.environ)
    if shell == Shell.CMD:
        line = [os.environ["COMSPEC"], "/d", "/s", "/c", command]  # as Qwen Code does
    elif shell == Shell.SH:
        line, environment["PATH"] = [needs.program("bash"), "-c", command], path
    else:
        if shell == Shell.PIPELINE:  # as Cursor does
            (folder / "payload").write_text(text, "utf-8")
            feed = "$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content payload -Raw"
            command, text = f"{feed} | & {{ $input | {command} }}", ""
        line = [needs.program("pwsh"), "-NoProfile", "-NonInteractive", "-Command", command]
        environment["PATH"] = path
    done = subprocess.run(
        line, cwd=folder, env=environment, input=text.encode(), capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else None


@needs_posix
@pytest.mark.parametrize("is_shared", [False, True], ids=["personal", "shared"])
@pytest.mark.parametrize(("name", "shell"), uses(Shell.POWERSHELL, Shell.PIPELINE, Shell.SH))
def test_a_command_reaches_undrift_and_is_silent_once_that_is_gone(
    as_on_windows, home, tmp_path, name, shell, is_shared
):
    launcher = launchers.folder() / ("undrift" if shell == Shell.SH else "undrift.cmd")
    program = put_undrift(launcher if is_shared else home / "Scripts/undrift.exe")
    for decoy in ("undrift", "undrift.cmd", "undrift.exe"):
        put_undrift(tmp_path / decoy)  # The current folder is the workspace.
    command = command_of(name, None if is_shared else [str(program)])

    assert answer(command, shell, tmp_path) == PAYLOAD
    program.unlink()
    assert answer(command, shell, tmp_path) is None


@needs_posix
@pytest.mark.parametrize("shell", [Shell.POWERSHELL, Shell.SH])
def test_a_shared_command_needs_no_launcher_where_undrift_is_on_path(home, tmp_path, shell):
    path = f"{put_undrift(home / 'bin/undrift').parent}:/usr/bin:/bin"
    assert answer(command_of("gemini-cli", None), shell, tmp_path, path) == PAYLOAD


@pytest.mark.parametrize("adapter", ADAPTERS.values(), ids=ADAPTERS)
def test_a_shared_file_is_the_same_on_every_system(monkeypatch, adapter):
    written = []
    for is_windows in (False, True):
        monkeypatch.setattr(commands, "ON_WINDOWS", is_windows)
        written.append(commands.for_hook(adapter, None, feedback=False))
    assert written[0] == written[1]


@needs_posix
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_hook_is_recognised_and_a_program_that_has_gone_is_named(as_on_windows, home, name):
    program = put_undrift(home.with_name("O'Neil’s 日本語") / "undrift.exe")
    command = commands.for_hook(ADAPTERS[name], [str(program)], feedback=False)["command"]
    assert commands.runs_hook(command, ADAPTERS[name])
    assert commands.missing_program(command) is None
    program.unlink()
    assert commands.missing_program(command) == str(program)


@needs_posix
def test_install_and_doctor_try_the_command_in_powershell(
    as_on_windows, repository, home, monkeypatch, capsys
):
    needs.program("pwsh")
    monkeypatch.chdir(repository.root)
    assert main(["install", "cursor", "--user", "--yes"]) == 0
    assert "Connected Cursor" in capsys.readouterr().out
    hooks = json.loads((home / ".cursor/hooks.json").read_text("utf-8"))["hooks"]
    payload = json.loads(Player(repository, CURSOR).payload(CURSOR.prompt, prompt="価格を直す"))
    answer(hooks[CURSOR.prompt][0]["command"], Shell.PIPELINE, home, payload=payload)
    assert turns(repository) == [("価格を直す", True)]

    hooks[CURSOR.prompt][0]["command"] = _as_released("cursor")
    (home / ".cursor/hooks.json").write_text(json.dumps({"hooks": hooks}))
    assert main(["doctor"]) == 1
    assert "in a PowerShell pipeline" in capsys.readouterr().out


def _as_released(name):
    return f'PATH="$PATH:$HOME/.local/share/undrift/bin" undrift hook {name} 2>/dev/null || true'


@on_windows
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("name", "shell"), uses(Shell.CMD))
def test_cmd_reaches_undrift_and_is_silent_once_that_is_gone(
    home, tmp_path, monkeypatch, name, shell, place
):
    if place == "launcher, other script" and is_wine():
        pytest.skip("Wine's cmd ignores chcp")
    folder = (home if place == "launcher, in home" else tmp_path) / PLACES[place]
    folder.mkdir()
    program = folder / "undrift.exe"
    program.write_bytes(Path(sys.prefix, "Scripts/undrift.exe").read_bytes())
    monkeypatch.setattr(sys, "executable", str(folder / "python.exe"))
    for launcher, script in launchers.scripts().items():
        launcher.parent.mkdir(parents=True, exist_ok=True)
        launcher.write_bytes(script.encode())
    (tmp_path / "undrift.cmd").write_text("@echo the workspace's own")
    command = command_of(name, launchers.programs()[0] if place == "full path" else None)

    assert answer(command, shell, tmp_path) == PAYLOAD
    folder.rename(tmp_path / "gone")
    assert answer(command, shell, tmp_path) is None


@on_windows
@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_qwen_code_is_connected_through_cmd(home, tmp_path, flags):
    project = Project.create(tmp_path / "project", with_git=False)
    assert "Connected Qwen Code" in project.undrift("install", "qwen-code", *flags).stdout
    settings = ((home if flags else project.root) / ".qwen/settings.json").read_text("utf-8")
    command = json.loads(settings)["hooks"][QWEN.prompt][0]["hooks"][0]["command"]
    payload = json.loads(Player(project, QWEN).payload(QWEN.prompt, prompt="価格を直す"))
    answer(command, Shell.CMD, project.root, payload=payload)
    assert turns(project) == [("価格を直す", True)]
    project.undrift("doctor")


@on_windows
def test_cursors_root_may_have_a_slash_before_its_drive(tmp_path):
    project = Project.create(tmp_path / "project", with_git=False)
    root = project.root.as_posix()
    Player(project, CURSOR).prompt("Tidy up", workspace_roots=[f"/{root[0].lower()}{root[1:]}"])
    assert turns(project) == [("Tidy up", True)]
