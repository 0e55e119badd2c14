"""Payloads recorded from Claude Code, played to the real command."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.workspace.project import DRIFT, FIX, REQUEST

PAYLOADS = Path(__file__).parent / "payloads" / "claude-code"


def fire(project, name, **fields):
    payload = json.loads((PAYLOADS / f"{name}.json").read_text())
    payload |= {"cwd": str(project.root), **fields}
    done = project.undrift("hook", "claude-code", input=json.dumps(payload), folder="..")
    assert (done.stdout, done.stderr) == ("", "")


def turns(project, code=0):
    return [(turn["request"], turn["open"]) for turn in project.check(code=code)["turns"]]


def test_a_prompt_and_a_stop_make_a_turn(repository):
    fire(repository, "UserPromptSubmit", prompt=REQUEST, cwd=str(repository.root / "docs"))
    repository.edit(FIX, DRIFT)
    fire(repository, "PostToolUse")
    fire(repository, "Stop")
    assert turns(repository, code=1) == [(REQUEST, False)]


def test_a_message_typed_during_a_turn_joins_it_and_the_next_prompt_ends_it(repository):
    for prompt in ("First", "First", "And this"):
        fire(repository, "UserPromptSubmit", prompt=prompt)
    fire(repository, "UserPromptSubmit", prompt="Next", prompt_id="another")
    assert turns(repository) == [("First\n\nAnd this", False), ("Next", True)]


def test_a_background_subagent_keeps_the_turn_open(repository):
    fire(repository, "UserPromptSubmit", prompt=REQUEST)
    fire(repository, "Stop.background-running")
    repository.edit(FIX, DRIFT)
    fire(repository, "UserPromptSubmit.task-notification")
    fire(repository, "Stop")
    assert turns(repository, code=1) == [(REQUEST, False)]


def test_work_after_a_notification_answers_to_the_last_request(repository):
    fire(repository, "UserPromptSubmit", prompt=REQUEST)
    fire(repository, "Stop")
    fire(repository, "UserPromptSubmit.task-notification")
    assert turns(repository) == [(REQUEST, False), (REQUEST, True)]


def test_hooks_that_race_to_create_the_store_all_succeed(repository):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fire(repository, "UserPromptSubmit"), range(4)))
    assert len(turns(repository)) == 1


@pytest.mark.parametrize(
    ("arguments", "payload"),
    [
        (["claude-code"], ""),
        (["claude-code"], "[1]"),
        (["claude-code"], '{"hook_event_name": "Stop", "background_tasks": 7}'),
        (["claude-code"], '{"hook_event_name": "UserPromptSubmit", "cwd": "/no/such/folder"}'),
        (["--nonsense"], "{}"),
        ([], "{}"),
    ],
)
def test_a_fault_is_logged_and_never_breaks_the_assistant(
    repository, isolated_home, arguments, payload
):
    done = repository.undrift("hook", *arguments, input=payload)
    assert done.stdout == ""
    assert "Error" in (isolated_home / "state" / "hook-error.log").read_text()


def test_the_prompt_hook_loads_nothing_heavy(repository, monkeypatch):
    fire(repository, "UserPromptSubmit")
    repository.edit(FIX)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Next"})
    log = repository.undrift("hook", "claude-code", input=payload).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "undrift.workspace.snapshot" in loaded
    assert not loaded & {"undrift.engine", "argparse", "dataclasses", "pathspec", "pygls"}
