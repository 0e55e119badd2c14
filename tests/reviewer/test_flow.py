"""The reviewer as a user meets it in a terminal: consent, the background, hooks and faults."""

import json
import os
import pty

import pytest

from tests.assistants.playing import CLAUDE, Player
from tests.reviewer.answers import (
    CLEAN,
    REASON,
    ROUNDED,
    UNDRIFT,
    UNROUND,
    answer,
    finding,
    take_turn,
    wait_for_reviews,
)
from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST

VAGUE = "the totals look off, as we discussed above"


def typed(project, keys, *arguments, code=0):
    ours, theirs = pty.openpty()
    os.write(ours, keys.encode())
    try:
        done = project.undrift(*arguments, stdin=theirs, code=code)
    finally:
        os.close(ours)
        os.close(theirs)
    return done.stdout + done.stderr


def settings_of(project):
    return json.loads(project.undrift("reviewer", "--format", "json").stdout)


@pytest.fixture
def claude(model, monkeypatch):
    """A stand-in under that name."""
    (model.folder / "claude").write_text(f"#!/bin/sh\nexec {model.command}\n")
    (model.folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(model.folder), prepend=os.pathsep)


def test_it_is_off_until_the_user_agrees_and_a_workspace_cannot_agree(repository, model, claude):
    asks = f"[reviewer]\nenabled = true\ncommand = {json.dumps(model.command)}\n"
    repository.write(".undrift.toml", asks)
    repository.undrift("install", "claude-code", "--yes")
    repository.undrift("reviewer", "on", "claude-code", code=2, input="")
    assert "the user's own settings" in take_turn(repository)
    assert repository.check("--wait", code=0)["turns"][0]["review"] is None
    assert model.questions == []


@pytest.mark.parametrize("key", ["y", "n"])
def test_install_offers_it_once(repository, claude, key):
    said = typed(repository, f"{key}\n", "install", "claude-code")
    assert all(word in said for word in ("diff", "Anthropic", "quota"))
    assert settings_of(repository)["enabled"] is (key == "y")
    assert "quota" not in typed(repository, "y\n", "install", "claude-code")


def test_a_turn_is_reviewed_in_the_background_and_only_once(repository, model):
    model.switch_on(repository)
    model.hold()
    assert "Reviewing turn 1 with your command" in take_turn(repository)
    assert repository.check(code=0)["turns"][0]["review"]["state"] == "reviewing"
    model.release()

    (found,) = repository.check("--wait", code=1)["findings"]
    assert (found["rule"], found["reason"]) == ("reviewer", REASON)
    assert "Turn 1 was reviewed by your command" in repository.undrift("review", code=1).stdout
    assert model.questions == [repository.undrift("review", "--show-question").stdout]
    repository.undrift("revert", "--all")
    assert repository.read() == FIXED
    assert repository.check(code=0)["findings"] == []


def test_earlier_turns_are_not_sent_and_off_means_off(repository, model):
    take_turn(repository)
    model.switch_on(repository)
    repository.check("--wait", code=0)
    repository.undrift("reviewer", "off")
    take_turn(repository, ("round(", "abs("))
    repository.check("--wait", code=0)
    assert model.questions == []


@pytest.mark.parametrize("decision", ["keep", "revert"])
def test_a_decision_made_meanwhile_stands(repository, model, decision):
    model.switch_on(repository)
    model.hold()
    take_turn(repository, ROUNDED, request=VAGUE)
    repository.undrift(decision, *(f["id"] for f in repository.check(code=0)["findings"]))
    model.release()
    report = repository.check("--wait", code=0)
    assert (report["findings"], report["turns"][0]["review"]["state"]) == ([], "reviewed")
    assert repository.read() == (PRICING.replace(*ROUNDED) if decision == "keep" else PRICING)


def test_one_turn_is_reviewed_on_demand_by_its_own_assistant(repository, model, claude):
    player = Player(repository, CLAUDE)
    player.prompt(REQUEST)
    repository.edit(ROUNDED)
    player.stop()
    done = repository.undrift("review", code=1)
    assert "Asking Claude Code" in done.stderr
    assert REASON in done.stdout
    assert not settings_of(repository)["enabled"]
    model.says(CLEAN)
    repository.undrift("review", "--again")


def test_an_exclusion_made_after_the_turn_holds(repository, model):
    take_turn(repository)
    repository.write(".undrift.toml", "[reviewer]\nexclude = ['*.py']\n")
    assert "exclude it" in repository.undrift("review", "--command", model.command).stdout
    assert model.questions == []


def test_a_fix_in_the_reviewers_own_words_is_shown_and_left_out_of_all(repository, model):
    take_turn(repository)
    model.says(answer(finding("round(", "float(")))
    assert (
        "return float(" in repository.undrift("review", "--command", model.command, code=1).stdout
    )
    assert "Skipped" in repository.undrift("revert", "--all", code=1).stdout
    repository.undrift("revert", repository.check(code=1)["findings"][0]["id"])
    assert "float(" in repository.read()


@pytest.mark.parametrize(
    ("said", "code", "cause", "remedy"),
    [
        ("Error 429: rate limit reached", 1, "quota is used up", "once it is renewed"),
        ("Your token has expired", 1, "login has expired", "Log in"),
        ("All good!", 0, "not the JSON", "stronger model"),
        (None, 0, "within 1 seconds", "--timeout"),
    ],
)
def test_a_failure_shows_with_its_remedy(repository, model, said, code, cause, remedy):
    model.switch_on(repository, "--timeout", "60" if said else "1")
    model.says(said, code) if said else model.hold()
    take_turn(repository)
    for shown in (repository.undrift("check", "--wait"), repository.undrift("doctor", code=1)):
        assert cause in shown.stdout
        assert remedy in shown.stdout
    model.says(UNROUND)
    model.release()
    repository.undrift("review", "--timeout", "60", code=1)
    repository.undrift("doctor")


def test_faulty_settings_switch_it_off_and_doctor_says_so(repository, model):
    model.switch_on(repository)
    with open(settings_of(repository)["file"], "a") as file:
        file.write("modle = 'x'\n")
    take_turn(repository)
    assert "`modle` is not a setting" in repository.undrift("doctor", code=1).stdout
    assert model.questions == []


def test_late_findings_are_told_once_at_the_next_event(repository, model):
    model.switch_on(repository)
    model.hold()
    player = Player(repository, CLAUDE)
    player.prompt(REQUEST)
    repository.edit(ROUNDED)
    assert player.stop() is None
    model.release()
    wait_for_reviews(repository)
    reply = player.fire(CLAUDE.prompt, prompt="Thanks", prompt_id="next")
    assert "found 1 unrequested change in turn 1: pricing.py:2" in reply["systemMessage"]
    assert player.stop() is None


def test_with_feedback_the_assistant_gets_the_reviewers_findings(repository, model):
    model.switch_on(repository)
    player = Player(repository, CLAUDE, "--feedback")
    player.prompt(REQUEST)
    repository.edit(ROUNDED)
    assert REASON in player.stop()["hookSpecificOutput"]["additionalContext"]
    model.says(CLEAN)
    repository.write("pricing.py", FIXED)
    assert player.stop(stop_hook_active=True) is None
    assert repository.check("--wait", code=0)["findings"] == []


def test_the_reviewers_own_prompt_starts_no_turn(repository, model):
    take_turn(repository)
    payload = Player(repository, CLAUDE).payload(CLAUDE.prompt)
    (model.folder / "payload").write_text(payload)
    hook = f"{model.command.split()[0]} -m undrift hook claude-code < {model.folder}/payload"
    repository.undrift("review", "--command", f"{hook}; {model.command}", code=1)
    assert len(repository.check(code=1)["turns"]) == 1


def test_a_comparison_with_a_revision_is_reviewed_and_reverted(repository, model):
    repository.edit(ROUNDED)
    flags = ["--against", "HEAD", "--request", REQUEST]
    (found,) = repository.check(*flags, "--command", model.command, code=1)["findings"]
    repository.undrift("revert", *flags, "--review", found["id"])
    assert repository.read() == FIXED
    assert len(model.questions) == 1


def test_two_files_are_reviewed_and_a_failure_is_never_clean(repository, model):
    repository.write("new/pricing.py", PRICING.replace(*FIX).replace(*DRIFT))
    command = ["compare", "pricing.py", "new/pricing.py", "--request", VAGUE]
    model.says(UNDRIFT)
    assert (
        "shipping cost" in repository.undrift(*command, "--command", model.command, code=1).stdout
    )
    model.says("Not logged in", 1)
    assert (
        "not logged in" in repository.undrift(*command, "--command", model.command, code=2).stderr
    )
    repository.write(".undrift.toml", "[reviewer]\nexclude = ['/new/']\n")
    assert repository.undrift(*command, "--show-question").stdout == ""


def test_a_summary_is_held_against_a_file_that_the_turn_did_not_touch(project, model):
    project.undrift("start", "Summarise docs/notes.txt in short.md")
    project.write("short.md", "We are open Monday to Saturday.\n")
    project.undrift("stop")
    model.says(answer(finding("Saturday", "Friday", path="short.md", before="docs/notes.txt:2")))
    project.undrift("review", "--command", model.command, code=1)
    assert " b2 Monday to Friday" in model.questions[0]
    assert "Saturday" in project.undrift("report", "--format", "html").stdout
    project.undrift("revert", "--all")
    assert project.read("short.md") == "We are open Monday to Friday.\n"


def test_an_answer_about_other_lines_is_no_clean_review(repository, model):
    take_turn(repository)
    model.says(answer(finding(after="pricing.py:400")))
    shown = repository.undrift("review", "--command", model.command).stdout
    assert "pricing.py: not reviewed: its answer points at lines" in shown
    assert "but some files are listed as not reviewed" in shown
