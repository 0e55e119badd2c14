import json
import subprocess

import pytest

SETTINGS = ".claude/settings.local.json"


def commands(text, event):
    return [
        hook["command"] for group in json.loads(text)["hooks"][event] for hook in group["hooks"]
    ]


def test_the_installed_command_starts_a_turn(repository):
    repository.write("json.py", "raise SystemExit('shadowed')")
    repository.undrift("install", "claude-code", folder="docs")
    (command,) = commands(repository.read(SETTINGS), "UserPromptSubmit")
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Tidy up"})
    subprocess.run(["sh", "-c", command], cwd=repository.root, input=payload, text=True, check=True)
    assert repository.check(code=0)["turns"][0]["request"] == "Tidy up"
    assert ".claude" not in repository.git("status", "--porcelain")


def test_other_settings_stay_and_an_old_command_is_replaced(repository):
    hooks = [{"type": "command", "command": c} for c in ("say é", "/old/undrift hook claude-code")]
    repository.write(SETTINGS, json.dumps({"model": "m", "hooks": {"Stop": [{"hooks": hooks}]}}))
    repository.undrift("install", "claude-code")
    text = repository.read(SETTINGS)
    assert json.loads(text)["model"] == "m"
    assert commands(text, "Stop") == ["say é", *commands(text, "UserPromptSubmit")]
    assert "Already" in repository.undrift("install", "claude-code").stdout
    assert repository.read(SETTINGS) == text


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": {"Stop": {}}}', '{"hooks": 1}'])
def test_settings_that_make_no_sense_are_left_alone(repository, text):
    repository.write(SETTINGS, text)
    assert "left alone" in repository.undrift("install", "claude-code", code=2).stderr
    assert repository.read(SETTINGS) == text


def test_an_install_for_all_projects(repository, isolated_home):
    repository.undrift("install", "claude-code", "--user")
    assert commands((isolated_home / ".claude/settings.json").read_text(), "Stop")
    assert not (repository.root / ".claude").exists()
