"""Reviews by a model, for a client that has none of its own."""

import pytest

from tests.reviewer.answers import REASON, ROUNDED, Model, answer, finding
from tests.workspace.project import PRICING, REQUEST, Project

pytestmark = pytest.mark.asyncio


@pytest.fixture
def model(tmp_path_factory):
    return Model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "project", with_git=False)


async def take_turn(editor, project):
    await editor.run("startTurn", request=REQUEST)
    project.edit(ROUNDED)
    await editor.run("endTurn")


async def test_a_turn_that_ends_is_reviewed_and_a_failure_is_told(launch, project, model):
    model.switch_on(project)
    model.says("You have hit your usage limit", 1)
    editor = await launch(project.root)
    await take_turn(editor, project)
    await editor.until(lambda: editor.status.reviewSummary == "review failed")
    assert "quota is used up" in editor.status.folders[0].turns[0].review.message
    assert sum("quota is used up" in message for message in editor.messages) == 1

    model.says(answer(finding(*ROUNDED[::-1], reason=REASON)))
    assert (await editor.run("review")).ok
    await editor.until(lambda: editor.status.reviewSummary == "reviewed")
    assert editor.status.count == 1


async def test_on_demand_it_stays_off_and_its_own_words_are_shown_first(launch, project, model):
    model.switch_on(project)
    project.undrift("reviewer", "off")
    model.says(answer(finding("round(", "float(")))
    editor = await launch(project.root)
    await take_turn(editor, project)
    questions = (await editor.run("review", dryRun=True)).questions
    assert (editor.status.reviewSummary, model.questions) == ("", [])

    await editor.run("review")
    await editor.counting(1)
    assert model.questions == questions
    ids = [editor.status.folders[0].turns[0].files[0].findings[0].id]
    assert not (await editor.run("revert", ids=ids)).ok
    assert "return float(" in editor.questions[-1]
    editor.buttons_to_press = {"Revert"}
    assert (await editor.run("revert", ids=ids)).ok
    assert project.read() == PRICING.replace(*ROUNDED).replace("round(", "float(")
