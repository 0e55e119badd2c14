"""The request is a conversation."""

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST
from tests.workspace.turns import alarms, finding, revert, turn
from undrift.engine.judge.history import turn_diff

PUT_BACK = DRIFT[::-1]
TAX = PRICING[PRICING.index("\n\ndef tax") :]


@pytest.fixture
def say(project, workspace):
    """One whole turn of one conversation."""
    chat = workspace.conversation("claude-code", "one")

    def say(prompt, *edits, reply=None):
        chat.prompt(prompt)
        project.edit(*edits)
        return chat.stop(reply)

    say.chat = chat
    return say


@pytest.fixture
def heard(monkeypatch, workspace):
    """The earlier prompts that the engine gets for the last turn."""
    contexts, review = [], turn_diff.review

    def spy(*arguments, context):
        contexts.append(context)
        return review(*arguments, context=context)

    def heard():
        workspace.view()
        return list(contexts[-1].earlier_prompts)

    monkeypatch.setattr(turn_diff, "review", spy)
    return heard


def test_yes_means_the_proposal(say, workspace):
    say("What is wrong here?", reply="I would change the rate in tax from 0.20 to 0.25. Shall I?")
    say("Yes, do it", MORE_DRIFT, DRIFT)
    assert alarms(workspace) == [finding(workspace, "5.40")]


def test_a_plan_approved_within_the_turn_counts(say, project, workspace):
    say.chat.prompt("Why is the pricing module giving wrong totals?")
    say.chat.propose("1. In tax, change the rate to 0.25", approved=True)
    project.edit(MORE_DRIFT, DRIFT)
    say.chat.stop()
    assert alarms(workspace) == [finding(workspace, "5.40")]


def test_a_plan_that_nobody_approved_does_not(say, project, workspace):
    say.chat.prompt(REQUEST)
    say.chat.propose("Set the base in shipping_cost to 5.40")
    project.edit(FIX, DRIFT)
    say.chat.stop()
    assert alarms(workspace) == [finding(workspace, "5.40")]


@pytest.mark.parametrize(
    ("reply", "edits", "offer"),
    [
        ("I also raised shipping to 5.40. Shall I round it?", [FIX], "Shall I round it?"),
        ("Changes:\n- shipping: 5.40\n\nNext steps:\n- round it", [FIX], "Next steps:\n- round it"),
        ("Shipping becomes 5.40, which is better.", [FIX], None),
        ("I've set shipping to 5.40, shall I go on?", [FIX], None),
        ("Earlier I changed:\n- shipping to 5.40", [], None),
        ("Two steps:\n- divide by 100\n- round", [], "Two steps:\n- divide by 100\n- round"),
    ],
)
def test_only_offers_are_heard_and_no_account_of_work_done(say, heard, reply, edits, offer):
    say(REQUEST, *edits, reply=reply)
    say("continue")
    assert heard() == ["\n".join(filter(None, (REQUEST, offer)))]


def test_an_account_excuses_nothing_also_after_continue(say, workspace):
    say(REQUEST, FIX, DRIFT, reply="I also set shipping_cost to 5.40 and the tax rate to 0.25.")
    say("continue", ("100)", "100.0)"), MORE_DRIFT)
    assert alarms(workspace) == [finding(workspace, "5.40"), finding(workspace, "0.25")]


def test_a_refused_proposal_and_another_conversation_are_not_heard(say, heard, workspace):
    say("First", reply="I can raise the rate.")
    say("No thanks", reply="I can round it.")
    workspace.conversation("codex", "two").prompt("Elsewhere")
    say("ok")
    assert heard() == ["First", "No thanks\nI can round it."]


def test_prompts_join_the_open_turn_only_when_they_belong_to_it(say, workspace):
    first = say.chat.prompt("One", key="a")
    assert say.chat.prompt("One", key="a") == say.chat.prompt("Two", key="a") == first
    assert say.chat.prompt("Three", adds=True) == first
    assert say.chat.prompt("After a cancelled turn") == say.chat.prompt("After a cancelled turn")
    assert [(turn.request, turn.is_open) for turn in workspace.view().turns] == [
        ("One\n\nTwo\n\nThree", False),
        ("After a cancelled turn", True),
    ]


def test_feedback_is_taken_once_and_the_turn_goes_on(say, project, workspace):
    first = say(REQUEST, FIX, DRIFT)
    assert (say.chat.stop(), say.chat.take_feedback()) == (None, True)
    say.chat.resume()
    project.edit(PUT_BACK)
    assert (say.chat.stop(), say.chat.take_feedback()) == (first, False)
    assert workspace.view().findings == ()
    say("Another request")
    assert say.chat.take_feedback()


@pytest.mark.parametrize(
    "later",
    [
        "Set the base in shipping_cost to 5.40",
        "Actually, shipping should be 5.4 instead of 4.50",
        "Change 4.50 to 5.40",
        "Keep the 5.40 in shipping_cost",
    ],
)
def test_a_later_request_clears_the_change_it_asks_for(say, workspace, opened, project, later):
    say(REQUEST, FIX, DRIFT, MORE_DRIFT)
    say(later)
    assert alarms(workspace) == [finding(workspace, "0.25")] == alarms(opened(project))
    assert any("5.40" in entry.new for entry in workspace.view().summary.explained)


@pytest.mark.parametrize(
    "later",
    [
        "Put it back",
        "Put shipping_cost back from 5.40 to 4.50",
        "Change shipping_cost from 5.40 to 4.50",
        "shipping_cost should be 4.50, not 5.40",
        "Why did you set shipping_cost to 5.40?",
        "I see that shipping_cost has 5.40 now",
        "Add a test that shipping_cost uses 5.40",
        "Don't change shipping_cost to 5.40",
        "Document shipping_cost",
        "yes",
    ],
)
def test_a_mention_or_an_objection_clears_nothing(say, workspace, later):
    say(REQUEST, FIX, DRIFT, reply="I set shipping_cost to 5.40.")
    say(later)
    assert alarms(workspace) == [finding(workspace, "5.40")]


@pytest.mark.parametrize(
    ("later", "left"),
    [("Remove the tax function", 0), ("Remove the comment in tax", 1), ("Where is tax?", 1)],
)
def test_a_deletion_is_cleared_by_a_request_to_remove_that_thing(say, workspace, later, left):
    say(REQUEST, FIX, (TAX, ""))
    say(later)
    assert len(alarms(workspace)) == left


def test_correcting_the_later_request_brings_the_finding_back(say, workspace):
    say(REQUEST, FIX, DRIFT)
    later = say("Set the base in shipping_cost to 5.40")
    assert alarms(workspace) == []
    workspace.set_request(later, "Explain the tax")
    assert len(alarms(workspace)) == 1


@pytest.mark.parametrize("drift", [DRIFT, (TAX, "")])
def test_the_assistant_putting_it_back_is_no_drift(say, project, workspace, drift):
    say(REQUEST, FIX, drift)
    rounded = FIXED.replace(FIX[1], f"round({FIX[1]})")
    with turn(workspace, "In apply_discount, round the result"):
        project.write("pricing.py", rounded)
    assert workspace.view().findings == ()


def test_a_third_value_is_not_putting_it_back(say, workspace):
    say(REQUEST, FIX, DRIFT)
    say("In apply_discount, round the result", (FIX[1], f"round({FIX[1]})"), ("5.40", "6.10"))
    assert alarms(workspace) == [finding(workspace, "6.10")]


@pytest.mark.parametrize("later", ["Tidy up shipping_cost", "Round the result of apply_discount"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_a_reverted_change_is_flagged_when_it_returns(say, project, workspace, later, by_hand):
    say(REQUEST, FIX, DRIFT)
    project.edit(PUT_BACK) if by_hand else revert(workspace, finding(workspace, "5.40"))
    say(later, DRIFT, ("base * weight", "weight * base") if "Tidy" in later else ("100)", "1e2)"))
    (entry,) = (entry for entry in alarms(workspace) if "5.40" in entry.new)
    assert "returning" in entry.reason and entry in workspace.view().turns[-1].findings
    expected = project.read().replace(*PUT_BACK)
    revert(workspace, entry)
    assert project.read() == expected


def test_a_return_that_the_judge_explains_is_flagged_too(say, project, workspace):
    say("In tax, set the rate to 0.25", MORE_DRIFT)
    revert(workspace, *workspace.view().summary.explained)
    say("Make the tax rate right", MORE_DRIFT)
    assert "returning" in finding(workspace, "0.25").reason
    workspace.commit(workspace.plan_revert_all())
    assert (project.read(), workspace.view().findings) == (PRICING, ())


def test_a_change_can_return_within_its_turn(say, project, workspace):
    say.chat.prompt(REQUEST)
    project.edit(FIX, DRIFT)
    workspace.refresh()
    revert(workspace, finding(workspace, "5.40"))
    project.edit(DRIFT)
    say.chat.stop()
    assert "returning" in finding(workspace, "5.40").reason


@pytest.mark.parametrize("prompts", [["Set shipping_cost to 5.40"], ["Any ideas?", "Yes, do it"]])
def test_a_return_that_was_asked_for_is_not_flagged(say, workspace, prompts):
    say(REQUEST, FIX, DRIFT)
    revert(workspace, finding(workspace, "5.40"))
    for prompt in prompts[:-1]:
        say(prompt, reply="I would set the base in shipping_cost to 5.40.")
    say(prompts[-1], DRIFT)
    assert workspace.view().findings == ()
