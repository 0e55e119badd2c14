"""A hook never breaks the assistant, and `doctor` says what went wrong."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.assistants.playing import CLAUDE, CODEX, Player
from tests.platforms.abilities import needs_powershell
from tests.workspace.project import REQUEST
from undrift.workspace.system.location import store_folder
from undrift.workspace.workspace import Workspace

pytestmark = pytest.mark.usefixtures("no_assistants")


def doctor(project, code):
    return json.loads(project.undrift("doctor", "--format", "json", code=code).stdout)


def problems(project):
    return " ".join(f"{p['message']} {p['remedy']}" for p in doctor(project, 1)["problems"])


@pytest.mark.parametrize(
    ("arguments", "payload", "cause"),
    [
        (["claude-code"], "", "not JSON"),
        (["cursor"], "[1]", "not a JSON object"),
        (["codex"], "[" * 100_000, "codex hook failed"),
        (["copilot"], '{"hook_event_name": [7]}', "names no event"),
        (["codex"], '{"hook_event_name": "Stop", "cwd": "/no/such/folder"}', "not a folder"),
        (["--nonsense"], "{}", "must name one assistant"),
        ([], "{}", "must name one assistant"),
    ],
    ids=range(7),
)
def test_a_bad_call_is_recorded(repository, arguments, payload, cause):
    assert repository.undrift("hook", *arguments, input=payload).stdout == ""
    assert cause in problems(repository)


@pytest.mark.parametrize("event", ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"])
def test_fields_of_the_wrong_type_are_passed_over(repository, event):
    fields = ("prompt", "tool_input", "tool_response", "background_tasks", "session_id")
    assert Player(repository, CLAUDE).fire(event, **dict.fromkeys(fields, (7, None))) is None


def test_a_damaged_store_is_named_and_the_remedy_works(repository):
    claude, folder = Player(repository, CLAUDE), store_folder(repository.root)
    claude.prompt(REQUEST)
    (folder / "store.sqlite").write_bytes(b"not a database" * 100)
    assert repository.undrift(*claude.arguments, input=claude.payload("Stop")).stdout == ""
    assert f"{folder / 'store.sqlite'} was damaged" in problems(repository)
    claude.prompt(REQUEST)
    assert "was damaged" in problems(repository)
    with Workspace(repository.root) as workspace:
        workspace.new_session()
    doctor(repository, 0)


def test_a_tool_does_not_wait_out_a_locked_store(repository):
    claude = Player(repository, CLAUDE)
    claude.prompt(REQUEST)
    with closing(sqlite3.connect(store_folder(repository.root) / "store.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        done = repository.undrift(*claude.arguments, input=claude.payload("PostToolUse"))
    assert done.stdout == ""
    assert "gave up" in problems(repository)
    claude.fire("PostToolUse")
    doctor(repository, 0)


@needs_powershell
def test_doctor_follows_an_assistant_from_found_to_working(repository):
    assert "No assistant is connected" in repository.undrift("doctor").stdout
    repository.write(".codex/config.toml", "")
    assert "Run `undrift install codex`" in problems(repository)
    repository.undrift("install", "--yes")
    assert "approve" in problems(repository)
    Player(repository, CODEX).prompt(REQUEST)
    (codex,) = (entry for entry in doctor(repository, 0)["assistants"] if entry["connected"])
    assert [hook["event"] for hook in codex["hooks"] if hook["last_fired"]] == ["UserPromptSubmit"]
    assert "fired under a minute ago" in repository.undrift("doctor").stdout


def test_doctor_sees_stale_missing_and_disabled_hooks(repository):
    hook = {"type": "command", "command": "/gone/undrift hook claude-code"}
    settings = {"disableAllHooks": True, "hooks": {"Stop": [{"hooks": [hook]}]}}
    repository.write(".claude/settings.local.json", json.dumps(settings))
    found = problems(repository)
    assert "/gone/undrift, which cannot be found" in found
    assert "no hook for UserPromptSubmit" in found
    assert "`disableAllHooks`" in found
