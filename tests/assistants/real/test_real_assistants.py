"""The real CLIs against a scripted model, from `undrift install` to the feedback.

UNDRIFT_ASSISTANTS=all python3 tests/run.py tests/assistants/real
"""

import sys

import pytest

from tests.assistants.real.user import FINDING
from tests.workspace.project import REQUEST


@pytest.mark.parametrize(
    ("flags", "feedback"), [(["--feedback"], [1]), ([], [])], ids=["on", "off"]
)
def test_drift_is_found_and_fed_back_once_if_feedback_is_on(user, flags, feedback):
    user.undrift("install", user.name, *flags)

    assert user.prompt() == user.undisturbed + feedback * user.recipe.waits_for_feedback

    report = user.undrift("check", codes=(1,))
    (finding,) = report["findings"]
    assert FINDING in finding["message"]
    assert finding["severity"] == "warning"
    assert [(turn["request"], turn["open"]) for turn in report["turns"]] == [(REQUEST, False)]
    assert user.problems() == []


@pytest.mark.parametrize("user", ["opencode"], indirect=True)
def test_opencode_gets_feedback_while_it_keeps_running(user):
    user.undrift("install", user.name, "--feedback", "--user")

    assert user.prompt("opencode_server.py") == [*user.undisturbed, 1]

    turns = user.undrift("check", codes=(1,))["turns"]
    assert [(turn["request"], turn["open"]) for turn in turns] == [(REQUEST, False)]


@pytest.mark.parametrize(
    ("user", "tool", "options"),
    [
        ("opencode", "task", {"subagent_type": "general"}),
        ("qwen-code", "agent", {"subagent_type": "general-purpose", "run_in_background": False}),
    ],
    indirect=["user"],
)
def test_a_subagents_edit_belongs_to_the_users_turn(user, tool, options):
    user.undrift("install", user.name)
    brief = "Set shipping_cost's base to 5.40"
    arguments = {"description": "Prices", "prompt": brief, **options}

    requests = user.prompt(first=[{"tool": tool, "arguments": arguments}])

    assert len(requests) == len(user.undisturbed) + 2, "no subagent ran"
    report = user.undrift("check", codes=(1,))
    assert [(turn["request"], turn["open"]) for turn in report["turns"]] == [(REQUEST, False)]


def test_the_assistant_carries_on_when_undrift_is_gone(user):
    user.undrift("install", user.name, "--feedback")
    user.installation.unlink()

    assert user.prompt() == user.undisturbed

    user.installation.symlink_to(sys.prefix)
    (problem,) = user.problems()
    assert "no prompt" in problem["message"], "a hook ran after all"
