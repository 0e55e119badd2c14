"""How the commands and the reports show findings in Office files."""

import json
import re
from html import escape

import pytest

from tests.office.desk import BUDGET, LEASE, NOTICE, NOTICE_REQUEST, RENT, Desk
from tests.office.tasks.document_edits import add_before, drop
from tests.office.tasks.documents import lease
from tests.office.tasks.workbook_edits import delete_rows
from undrift.workspace.views import Origin
from undrift.workspace.workspace import Workspace

MARKUP = "Keys <script>alert(1)</script> go to [the agent](https://example.com) on request."
LINE_NUMBER = re.compile(r"\.(docx|xlsx):\d")


@pytest.fixture
def desk(tmp_path):
    desk = Desk.create(tmp_path / "desk", with_git=True)
    desk.save(LEASE, add_before("7. Subletting", MARKUP))
    desk.commit()
    with Workspace(desk.root) as workspace:
        workspace.start_turn(NOTICE_REQUEST, Origin.RUN)
        desk.save(LEASE, NOTICE, RENT, drop("Keys"))
        desk.save(BUDGET, delete_rows("Budget", "Cleaning"))
        workspace.stop_turn()
    return desk


def test_commands_show_the_text_and_no_line_number(desk, tmp_path):
    (tmp_path / "old.docx").write_bytes(lease.data)
    request = "--request", NOTICE_REQUEST
    for command in (
        ["check"],
        ["check", "--against", "HEAD", *request],
        ["check", "--format", "github"],
        ["compare", str(tmp_path / "old.docx"), LEASE, *request],
        ["why", *desk.ids_of("1,200")],
    ):
        output = desk.run(*command, codes=(0, 1))
        assert "- The rent is £1,200 per month" in output
        assert "+ The rent is £1,500 per month" in output
        assert not LINE_NUMBER.search(output)
        assert "line=" not in output


def test_a_dry_run_shows_only_what_comes_back_under_its_sheet_or_heading(desk):
    output = desk.run("revert", "--all", "--dry-run")

    assert "@@ 4. Rent @@" in output
    assert "@@ Budget @@" in output
    # The formulas below the row move down, which is no change.
    rows = re.findall(r"^[-+]\| (\w+)", output, re.MULTILINE)
    assert rows == ["Cleaning"]


def test_sarif_puts_findings_at_the_top_of_the_file(desk):
    results = json.loads(desk.run("check", "--format", "sarif", codes=[1]))["runs"][0]["results"]

    assert {
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results
    } == {LEASE, BUDGET}
    for result in results:
        (location,) = (*result["locations"], *result["relatedLocations"])
        assert location["physicalLocation"]["region"] == {"startLine": 1, "endLine": 1}


def test_reports_show_what_was_lost_as_text(desk):
    page, markdown = (desk.run("report", "--format", name) for name in ("html", "markdown"))

    assert escape(MARKUP) in page
    assert "<script>" not in page
    assert f"```diff\n- {MARKUP}\n" in markdown
    for report in (page, markdown):
        assert "Cleaning | Operations | 52 | 95" in report
        assert not LINE_NUMBER.search(report)
