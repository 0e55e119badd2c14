"""The reviewer in real VS Code, through its language model API and a scripted model."""

import json
import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.editors.code_server import running_editor
from tests.editors.workbench import Window
from tests.reviewer.answers import CLEAN, REASON, ROUNDED, UNROUND
from tests.workspace.project import FIXED, REQUEST, Project


def test_a_reviewers_finding_arrives_and_reverts(tmp_path):
    home, project = tmp_path / "home", Project.create(tmp_path / "shop", with_git=False)
    model = home / "extensions/tests.scripted-model-1.0.0"
    shutil.copytree(Path(__file__).with_name("model_extension"), model)
    with running_editor(home) as editor:
        window = Window(editor, project.root)
        try:
            review_and_revert(window, project, model)
            switch_off_and_ask_once(window, project, model)
        finally:
            window.page.screenshot(path=tmp_path / "last.png")


def review_and_revert(window, project, model):
    window.wait_until_watching()
    expect(window.notifications.filter(has_text="review each turn")).to_contain_text("your quota")
    window.answer("Switch On")
    expect(window.notifications.filter(has_text="reviewer is on")).to_be_visible()

    window.status.click()
    window.open("pricing.py")
    window.start_turn(REQUEST)
    project.edit(ROUNDED)
    window.run("undrift: End Turn")
    expect(window.status).to_contain_text("reviewing")
    (model / "draft").write_text(UNROUND)
    (model / "draft").rename(model / "answer")
    window.expect_status("1 unrequested, reviewed")
    asked = json.loads((model / "question").read_text())
    assert (REQUEST in asked["text"], asked["tools"]) == (True, [])
    expect(window.squiggles.first).to_be_visible()
    window.text.get_by_text("round").hover()
    expect(window.page.locator(".monaco-hover:visible").first).to_contain_text(REASON)
    window.page.screenshot(path=project.root.parent / "finding.png")

    window.press_in_row("round(", "Revert")
    window.expect_bytes(project.root / "pricing.py", FIXED.encode())
    window.expect_status("clean, reviewed")


def switch_off_and_ask_once(window, project, model):
    window.run("undrift: Switch the Reviewer On or Off")
    window.choose("Off")
    expect(window.notifications.filter(has_text="reviewer is off")).to_be_visible()
    (model / "answer").write_text(CLEAN)
    window.start_turn("Make the parcels dearer")
    project.edit(("base * weight", "2 * base * weight"))
    window.run("undrift: End Turn")
    expect(window.status).not_to_contain_text("working")
    expect(window.status).not_to_contain_text("reviewed")

    window.run("undrift: Show What a Reviewer Is Sent")
    expect(window.text).to_contain_text("dearer")
    assert "dearer" not in (model / "question").read_text()
    window.run("undrift: Have a Model Review the Turn")
    dialog = window.page.get_by_role("dialog").filter(has_text="your quota")
    dialog.get_by_role("button", name="Review", exact=True).click()
    window.expect_status("clean, reviewed")
