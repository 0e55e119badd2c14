import json
import os
import re
import subprocess
import sys

import pytest

from tests.assistants.playing import CLAUDE, CODEX, COPILOT, CURSOR, GEMINI, Player, by_folder
from tests.platforms.abilities import needs_posix, needs_powershell
from undrift.assistants import json_text
from undrift.assistants.adapters import ADAPTERS

pytestmark = [pytest.mark.usefixtures("no_assistants"), needs_powershell]

SETTINGS = ".claude/settings.local.json"


def commands(text, event):
    groups = json_text.read(text)["hooks"][event]
    return [hook["command"] for group in groups for hook in group.get("hooks", [group])]


def tree(project):
    paths = (path for path in project.root.rglob("*") if path.name != "index")
    return {path: path.is_file() and path.read_bytes() for path in paths}


@needs_posix
@pytest.mark.parametrize("dialect", [CLAUDE, CODEX, GEMINI, COPILOT, CURSOR], ids=by_folder)
def test_the_installed_command_starts_a_turn_and_is_harmless_without_undrift(
    repository, isolated_home, dialect
):
    repository.write("json.py", "raise SystemExit('shadowed')")
    repository.undrift("install", dialect.assistant, folder="docs")
    text = repository.read(ADAPTERS[dialect.assistant].setup.project_file)
    (command,) = commands(text, dialect.prompt)
    payload = Player(repository, dialect).payload(dialect.prompt, prompt="Tidy up")
    for line in (command, re.sub(r"undrift\b", "gone", command)):
        done = subprocess.run(
            line, shell=True, cwd=repository.root, input=payload.encode(), capture_output=True
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert repository.check(code=0)["turns"][0]["request"] == "Tidy up"
    if dialect == CLAUDE:
        assert ".claude" not in repository.git("status", "--porcelain")
    else:
        assert sys.prefix not in text
        assert str(isolated_home) not in text


def test_a_committed_personal_file_gets_no_path_either(repository):
    repository.write(SETTINGS, "{}")
    repository.commit()
    repository.undrift("install", "claude-code")
    assert sys.prefix not in repository.read(SETTINGS)


def test_uninstall_leaves_no_trace_in_the_project(project):
    before = tree(project)
    project.undrift("install", *ADAPTERS)
    installed = tree(project)
    assert "Already" in project.undrift("install", *ADAPTERS).stdout
    project.undrift("uninstall", "--dry-run")
    assert tree(project) == installed != before
    project.undrift("uninstall")
    assert tree(project) == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"hooks": {"AfterAgent": [ ]}}',
        '{"n":1.50,"s":"\\u00e9 // ]","hooks":{"AfterAgent":[{"hooks":[{"command":"say"}]}]}}',
        '\ufeff{\r\n\t// mine\r\n\t"theme": "dark" // é\r\n}\r\n',
    ],
)
def test_settings_come_back_byte_for_byte(repository, text):
    path = ".gemini/settings.json"
    repository.write(path, text)
    repository.undrift("install", "gemini-cli")
    repository.undrift("install", "gemini-cli", "--feedback")
    assert "gemini-cli --feedback" in commands(repository.read(path), "AfterAgent")[-1]
    repository.undrift("uninstall")
    assert repository.read(path) == text


def test_settings_changed_since_the_install_keep_the_change(repository):
    text = '{\n    "model": "old", // mine\n    "hooks": {\n        "Other": []\n    }\n}\n'
    repository.write(SETTINGS, text)
    repository.undrift("install", "claude-code")
    repository.edit(("old", "new"), path=SETTINGS)
    repository.undrift("uninstall", "claude-code")
    assert repository.read(SETTINGS) == text.replace("old", "new")
    assert ".claude" not in repository.git("status", "--porcelain")


def test_other_hooks_stay_and_an_old_command_is_replaced(repository):
    hooks = [{"type": "command", "command": c} for c in ("/old/undrift hook claude-code", "say é")]
    repository.write(SETTINGS, json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}}))
    repository.undrift("install", "claude-code")
    text = repository.read(SETTINGS)
    assert commands(text, "Stop") == [*commands(text, "UserPromptSubmit"), "say é"]
    repository.undrift("uninstall")
    assert json.loads(repository.read(SETTINGS)) == {"hooks": {"Stop": [{"hooks": hooks[1:]}]}}


def test_feedback_stays_as_it_was_last_set(repository):
    for flags, is_on in (([], 0), (["--feedback"], 1), ([], 1), (["--no-feedback"], 0)):
        repository.undrift("install", "copilot", *flags)
        assert repository.read(".github/hooks/undrift.json").count("--feedback") == 8 * is_on


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": {"Stop": {}}}', '{"hooks": 1}'])
def test_settings_that_make_no_sense_are_left_alone_and_the_rest_connected(repository, text):
    repository.write(SETTINGS, text)
    assert "left alone" in repository.undrift("install", "claude-code", "codex", code=2).stderr
    assert repository.read(SETTINGS) == text
    assert commands(repository.read(".codex/hooks.json"), "Stop")


def test_an_install_for_all_projects(repository, isolated_home, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    before = tree(repository)
    repository.undrift("install", "claude-code", "codex", "--user")
    files = isolated_home / ".claude/settings.json", tmp_path / "codex/hooks.json"
    assert all(commands(file.read_text(), "Stop") for file in files)
    assert tree(repository) == before
    repository.undrift("uninstall", "--user")
    assert not any(file.parent.exists() for file in files)


def test_a_dry_run_lists_what_was_found_and_none_of_the_users_settings(repository, isolated_home):
    assert "Found no assistant" in repository.undrift("install").stdout
    (isolated_home / ".cursor").mkdir()
    repository.write(SETTINGS, '{"env": {"KEY": "opensesame"}}')
    before = tree(repository)
    output = repository.undrift("install", "--dry-run", "--format", "json").stdout
    found = {a["name"]: a["files"][0]["action"] for a in json.loads(output)["assistants"]}
    assert found == {"claude-code": "update", "cursor": "create"}
    assert "opensesame" not in output
    assert "--yes" in repository.undrift("install", input="y\n", code=2).stderr
    assert tree(repository) == before


@needs_posix
@pytest.mark.parametrize(("answer", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_it_asks_on_a_terminal(repository, isolated_home, answer, code):
    (isolated_home / ".codex").mkdir()
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    shown = repository.undrift("install", stdin=terminal, code=code).stdout
    os.close(keyboard)
    os.close(terminal)
    assert shown.index("undrift hook codex") < shown.index("Write this?")
    assert (repository.root / ".codex").exists() == (code == 0)
