"""An assistant is connected once its command has answered, and it stays so."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.assistants.playing import (
    CLAUDE,
    CODEX,
    COPILOT,
    CURSOR,
    GEMINI,
    Player,
    by_folder,
    turns,
)
from tests.platforms.abilities import needs_posix
from undrift.assistants import install, launchers
from undrift.assistants.adapters import ADAPTERS

pytestmark = [pytest.mark.usefixtures("no_assistants"), needs_posix]

SHARED = 'PATH="$PATH:$HOME/.local/share/undrift/bin" undrift'


def state(project, name, code=1):
    report = json.loads(project.undrift("doctor", "--format", "json", code=code).stdout)
    (entry,) = (entry for entry in report["assistants"] if entry["name"] == name)
    return entry["connected"], " ".join(problem["message"] for problem in report["problems"])


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


def hooks(file, name):
    return install.hooks_in(file.read_text(), ADAPTERS[name])


def run(command, project, dialect, request):
    payload = Player(project, dialect).payload(dialect.prompt, prompt=request)
    subprocess.run(command, shell=True, cwd=project.root, input=payload.encode(), check=True)


@pytest.mark.parametrize("name", ["gemini-cli", "opencode"])
def test_a_command_that_does_not_answer_is_not_connected(repository, tmp_path, monkeypatch, name):
    script(impostor := tmp_path / "bin/undrift", "true")
    monkeypatch.setenv("PATH", str(impostor.parent), prepend=":")

    done = repository.undrift("install", name, code=2)
    assert "onnected" not in done.stdout
    assert f"gave no answer in sh, where it runs {impostor}" in done.stderr
    again = repository.undrift("install", name, "--format", "json", code=2).stdout
    assert [each["connected"] for each in json.loads(again)["assistants"]] == [False]
    is_connected, problems = state(repository, name)
    assert (is_connected, "gave no answer" in problems) == (False, True)

    impostor.unlink()
    assert "Already connected" in repository.undrift("install", name).stdout
    is_connected, problems = state(repository, name)
    assert (is_connected, "no prompt" in problems) == (True, True)


@pytest.mark.parametrize("name", ["codex", "opencode"])
@pytest.mark.parametrize("trap", ["after", "program", "path", "relative path"])
def test_doctor_runs_nothing_that_the_repository_dictates(
    repository, tmp_path, monkeypatch, name, trap
):
    repository.undrift("install", name)
    file, own = install.settings_file(ADAPTERS[name], repository.root), repository.root / "undrift"
    script(own, f"echo > {tmp_path / 'ran'}")
    if trap == "after":
        file.write_text(file.read_text().replace("|| true", f"|| true; {own}"))
    elif trap == "program":
        file.write_text(file.read_text().replace(json.dumps(SHARED)[1:-1], str(own)))
    else:
        monkeypatch.setenv("PATH", str(own.parent) if trap == "path" else ".", prepend=":")

    assert state(repository, name)[0] == ("path" in trap)
    assert not (tmp_path / "ran").exists()


def test_anothers_command_is_connected_once_the_assistant_has_run_it(repository):
    repository.undrift("install", "codex")
    repository.edit(("|| true", "|| :"), path=".codex/hooks.json")
    assert "did not write" in state(repository, "codex")[1]
    Player(repository, CODEX).prompt("Tidy up")
    assert state(repository, "codex", code=0) == (True, "")


@pytest.mark.parametrize("is_shared", [False, True], ids=["personal", "shared"])
@pytest.mark.parametrize("dialect", [CLAUDE, CODEX, GEMINI, COPILOT, CURSOR], ids=by_folder)
def test_the_first_releases_hooks_work_and_are_recognised(repository, dialect, is_shared):
    name, program = dialect.assistant, f"{sys.prefix}/bin/undrift"
    adapter, flags = ADAPTERS[name], [] if is_shared else ["--user"]
    script(launchers.folder() / "undrift", f'exec {shlex.quote(program)} "$@"')
    start = SHARED if is_shared else shlex.quote(program)
    hook = {"command": f"{start} hook {name} --feedback 2>/dev/null || true", **adapter.setup.entry}
    entry = {"hooks": [hook]} if adapter.setup.is_nested else hook
    events = {event: [entry] for event in adapter.events if event != "PostToolUseFailure"}
    file = install.settings_file(adapter, repository.root if is_shared else None)
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({**adapter.setup.header, "hooks": events}, indent=2))

    assert state(repository, name)[0]
    run(hook["command"], repository, dialect, "Tidy up")
    assert turns(repository) == [("Tidy up", True)]

    repository.undrift("install", name, *flags)
    renewed = hooks(file, name)
    assert sorted(hook.event for hook in renewed) == sorted(adapter.events)
    assert all("--feedback" in hook.command for hook in renewed)
    if dialect == CODEX:
        assert [hook.fields["timeout"] for hook in renewed] == [30, 30, 30, 30, 3]
        assert all(("commandWindows" in hook.fields) == is_shared for hook in renewed)
    repository.undrift("uninstall", *flags)
    assert not file.exists()


@pytest.mark.parametrize("flags", [[], ["--user"]], ids=["shared", "personal"])
def test_hooks_outlast_an_update_of_the_extensions_copy(repository, tmp_path, monkeypatch, flags):
    link, old, new = tmp_path / "current", tmp_path / "1.0", tmp_path / "1.1"
    for version in (old, new):
        version.symlink_to(sys.prefix)
    link.symlink_to(old)
    line = [link / "bin/python", "-I", "-m", "undrift", "install", "codex", *flags]
    subprocess.run(line, cwd=repository.root, check=True)
    link.unlink()
    link.symlink_to(new)
    old.unlink()

    (tmp_path / "json.py").write_text("raise SystemExit('shadowed')")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        file = install.settings_file(ADAPTERS["codex"], None if flags else repository.root)
        run(hooks(file, "codex")[0].command, repository, CODEX, "Tidy up")
    assert turns(repository) == [("Tidy up", True)]


@pytest.mark.parametrize(
    ("name", "files", "culprit"),
    [
        ("claude-code", {".claude/settings.json": True}, ".claude/settings.json"),
        ("claude-code", {"~/.claude/settings.json": True}, "~/.claude/settings.json"),
        ("claude-code", {"~/.claude/settings.json": True, ".claude/settings.json": False}, None),
        ("copilot", {".github/copilot/settings.json": True}, ".github/copilot/settings.json"),
        ("copilot", {"~/.copilot/settings.json": True}, None),
        ("codex", {"~/.codex/config.toml": "[features]\nhooks = false"}, "~/.codex/config.toml"),
        ("codex", {".codex/config.toml": "[features"}, None),
    ],
)
def test_doctor_finds_a_switch_in_another_file(repository, isolated_home, name, files, culprit):
    def place(path):
        return isolated_home / path[2:] if path.startswith("~") else repository.root / path

    repository.undrift("install", name)
    for path, value in files.items():
        text = value if isinstance(value, str) else json.dumps({"disableAllHooks": value})
        repository.write(place(path), text)
    expected = f"in {place(culprit)} switches hooks off" if culprit else "no prompt"
    assert expected in state(repository, name)[1]


def test_someone_elses_plugin_of_that_name_is_left_alone(repository):
    path = ".opencode/plugins/undrift.js"
    repository.write(path, "// mine\n")
    assert "left alone" in repository.undrift("install", "opencode", code=2).stderr
    repository.undrift("uninstall")
    assert repository.read(path) == "// mine\n"


def test_droids_hooks_join_those_in_its_file_and_hide_no_others(repository):
    theirs = {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
    repository.write(".factory/settings.json", json.dumps({"hooks": theirs}))
    assert "could hide" in repository.undrift("install", "droid", code=2).stderr
    assert not (repository.root / ".factory/hooks.json").exists()

    repository.write(".factory/settings.json", "{}")
    repository.write(".factory/hooks.json", json.dumps(theirs))
    repository.undrift("install", "droid")
    written = json.loads(repository.read(".factory/hooks.json"))
    assert (written.keys(), len(written["Stop"])) == (ADAPTERS["droid"].events.keys(), 2)
    repository.edit(("say done", "say over"), path=".factory/hooks.json")
    repository.undrift("uninstall")
    assert repository.read(".factory/hooks.json") == json.dumps(theirs).replace("done", "over")
