"""Integrity by turn, the report, going back, and the project's own checks."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.lsp.sample import (
    BEFORE,
    DRIFTED,
    FIXED,
    REQUEST,
    assistant_writes,
    start_turn,
    stop_turn,
    write,
)

pytestmark = pytest.mark.asyncio

GUTTED = FIXED[: FIXED.index("\n\ndef shipping_cost")]
LIMITED = "Only change apply_discount: 10 must be 100"
LINT = """\
import pathlib, sys
lines = pathlib.Path("pricing.py").read_text(encoding="utf-8").splitlines()
found = [f"pricing.py:{n}: odd rate" for n, line in enumerate(lines, 1) if "5.75" in line]
sys.exit("\\n".join(found) or None)
"""


def turns(editor):
    return editor.status.folders[0].turns


async def page(editor):
    return (await editor.client.protocol.send_request_async("undrift/report", {})).html


async def test_a_critical_turn_suggests_the_report_once(editor, file):
    editor.buttons_to_press = {"Open Report"}
    assistant_writes(file, GUTTED, LIMITED)
    await editor.until(lambda: editor.client.shown_documents or editor.messages)
    (turn,) = turns(editor)
    assert (turn.number, turn.critical, turn.intact) == (1, True, editor.status.intact)
    assert editor.status.integrity < 0.5
    (shown,) = editor.client.shown_documents
    with open(to_fs_path(shown.uri), encoding="utf-8") as report:
        assert shown.external and "shipping_cost" in report.read()

    await editor.run("revertAll")
    assert (editor.status.intact, turns(editor)[0].critical) == ("100%", False)
    (question,) = editor.questions
    assert "Turn 1" in question


async def test_the_report_counts_unsaved_buffers_and_a_plain_client_is_told_its_path(launch, file):
    editor = await launch(file.parent, capabilities=types.ClientCapabilities())
    assistant_writes(file, DRIFTED)
    await editor.counting(1)
    assert "5.75" in await page(editor)
    await editor.open(file)
    editor.replace(file, "5.75", "4.50", "typing")
    await editor.counting(0)
    assert "5.75" not in await page(editor)
    assert (await editor.run("showReport")).message in editor.messages[-1]

    editor.buttons_to_press = None
    editor.close(file)
    await editor.run("rewind")
    assistant_writes(file, GUTTED, LIMITED)
    await editor.until(lambda: "See `undrift report`" in editor.messages[-1])


async def test_going_back_edits_an_unsaved_buffer_and_takes_force_to_drop_an_edit(editor, file):
    start_turn(file.parent)
    write(file, DRIFTED)
    write(file.with_name("new.py"), "X = 1\n")
    stop_turn(file.parent)
    await editor.until(lambda: editor.status.state == "drift")
    await editor.open(file)
    editor.replace(file, "/ 100", "/ 1000", "typing")
    typed = editor.text(file)

    plan = await editor.run("rewind", dryRun=True)
    assert plan.files == [
        {"path": "new.py", "deleted": True},
        {"path": "pricing.py", "deleted": False},
    ]
    assert "pricing.py:2" in plan.conflict
    assert not (await editor.run("rewind")).ok
    assert editor.text(file) == typed and file.with_name("new.py").exists()

    assert (await editor.run("rewind", turn=turns(editor)[0].id, force=True)).ok
    assert editor.text(file) == BEFORE and not file.with_name("new.py").exists()
    assert turns(editor)[0].rewound
    assert (await editor.run("undo")).ok
    assert editor.text(file) == typed and file.with_name("new.py").exists()


async def test_a_check_is_asked_about_once_and_its_failure_is_tied_to_the_turn(launch, file):
    command = f'"{sys.executable}" lint.py $(true)'
    write(file.with_name("lint.py"), LINT)
    write(file.with_name(".undrift.toml"), f"[checks]\nlint = '{command}'\n")
    editor = await launch(file.parent)
    editor.buttons_to_press = {"Don't Run"}
    assistant_writes(file, FIXED)
    await editor.until(lambda: editor.questions)
    assert editor.questions[0].endswith(f": {command}")
    await editor.run("endTurn")
    await editor.stop()

    editor = await launch(file.parent)
    await asyncio.to_thread(assistant_writes, file, DRIFTED)
    await editor.until(lambda: len(turns(editor)) == 2 and turns(editor)[1].checks)
    await editor.run("keep", ids=[d.data["id"] for d in editor.diagnostics(file)])
    assert (turns(editor)[1].checks[0].state, editor.questions) == ("unapproved", [])

    editor.buttons_to_press = {"Approve"}
    assert (await editor.run("approveChecks")).message == "Approved 1 check"
    await editor.until(lambda: editor.status.checkSummary == "1 check failed")
    (failure,) = editor.diagnostics(file)
    assert (failure.source, failure.code) == ("undrift", "check-failed")
    assert failure.message == f"lint: odd rate\nNew in turn 2: {REQUEST}"
    assert failure.range == editor.range_of(DRIFTED, 'label, rate = "📦 parcel", 5.75')
    assert not any(action.diagnostics for action in await editor.actions(file, failure.range))

    await editor.run("dismissCheck", check="lint")
    assert editor.status.checkSummary == ""
    await editor.run("runChecks")
    await editor.until(lambda: editor.status.checkSummary == "1 check failed")
    await editor.open(file)
    editor.replace(file, "5.75", "4.75", "typing")
    editor.save(file)
    await editor.until(lambda: turns(editor)[1].checks[0].state == "passed")
