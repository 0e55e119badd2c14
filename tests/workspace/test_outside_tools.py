"""What changes while none of an assistant's tools runs is not surely the assistant's."""

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST
from tests.workspace.turns import alarms, finding, revert

NOTES = "Call the bank on Monday.\n"


@pytest.fixture
def chat(project, workspace):
    chat = workspace.conversation("claude-code", "one")
    chat.prompt(REQUEST)
    return chat


def edit(project, chat, *replacements, path="pricing.py"):
    chat.before_tool([project.root / path])
    project.edit(*replacements, path=path)
    chat.after_tool([project.root / path])


@pytest.mark.parametrize("when", ["before a tool", "during an edit", "after the last tool"])
def test_a_file_that_appears_is_listed_and_goes_only_by_its_id(project, workspace, chat, when):
    def moment(now):
        if now == when:
            project.write("mine.txt", NOTES)

    moment("before a tool")
    chat.before_tool([project.root / "pricing.py"])
    project.edit(FIX, DRIFT)
    moment("during an edit")
    chat.after_tool([project.root / "pricing.py"])
    moment("after the last tool")
    turn = chat.stop()

    workspace.commit(workspace.plan_revert_all())
    assert project.read() == FIXED
    workspace.commit(plan := workspace.plan_rewind(turn))
    assert (project.read(), project.read("mine.txt")) == (PRICING, NOTES)
    entry = finding(workspace, "bank")
    assert not entry.is_alarm and entry.id in plan.skipped["mine.txt"]
    revert(workspace, entry)
    assert not (project.root / "mine.txt").exists()


def test_a_file_that_appeared_stays_though_a_tool_edits_it(project, workspace, chat):
    project.write("mine.txt", NOTES)
    edit(project, chat, ("Monday", "Friday"), path="mine.txt")
    edit(project, chat, FIX)
    workspace.commit(workspace.plan_rewind(chat.stop()))
    assert "bank" in project.read("mine.txt")


def test_an_edit_between_tools_is_left_out_of_all(project, workspace, chat):
    edit(project, chat, FIX, DRIFT)
    project.edit(("0.20", "0.25"))
    chat.stop()
    mine = finding(workspace, "0.25")

    workspace.commit(plan := workspace.plan_revert_all())

    assert project.read() == FIXED.replace("0.20", "0.25")
    assert "may be your own" in mine.reason and list(plan.skipped) == [mine.id] * mine.is_alarm


def test_a_turn_with_no_tool_at_all_owns_no_file(project, workspace, chat):
    edit(project, chat, FIX)
    chat.stop()
    chat.prompt("Why is the tax so high?")
    project.write("mine.txt", NOTES)
    chat.stop()
    assert (alarms(workspace), len(workspace.view().turns[-1].unsure)) == ([], 1)


@pytest.mark.parametrize("hooks", ["both", "after", "none"])
def test_a_shells_file_is_the_assistants(project, workspace, chat, hooks):
    if hooks == "both":
        chat.before_tool([])
    project.write("made.txt", NOTES)
    if hooks != "none":
        chat.after_tool([])
    workspace.commit(workspace.plan_rewind(chat.stop()))
    assert not (project.root / "made.txt").exists()
