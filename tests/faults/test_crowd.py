"""Eight hooks, two language servers and the CLI, all on one workspace at once."""

import asyncio
import json
import sqlite3
import sys
from contextlib import closing
from subprocess import PIPE

import pytest

from tests.faults.harness import SWEEP, view
from tests.lsp.editor import Editor
from tests.workspace.project import DRIFT, FIX, FIXED
from tests.workspace.turns import turn
from undrift.workspace.store import health
from undrift.workspace.system.location import store_folder
from undrift.workspace.workspace import Workspace

HOOKS = 8


async def undrift(project, *arguments, payload=b""):
    program = (sys.executable, "-P", "-m", "undrift", *arguments)
    process = await asyncio.create_subprocess_exec(
        *program, cwd=project.root, stdin=PIPE, stdout=PIPE, stderr=PIPE
    )
    _, errors = await process.communicate(payload)
    return process.returncode, errors.decode()


async def assistant(project, number, lap):
    async def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": str(number), "cwd": str(project.root)}
        done = await undrift(
            project, "hook", "claude-code", payload=json.dumps(payload | fields).encode()
        )
        assert done == (0, "")

    await fire("UserPromptSubmit", prompt=f"Write note {number} of lap {lap}")
    project.write(path := f"notes/{lap}-{number}.txt", f"Note {number} of lap {lap}\n")
    await fire("PostToolUse", tool_name="Write", tool_input={"file_path": str(project.root / path)})


@pytest.mark.asyncio
async def test_a_crowd_loses_no_turn_no_file_and_no_revert(repository):
    with Workspace(repository.root) as workspace:
        with turn(workspace):
            repository.edit(FIX, DRIFT)
        (entry,) = workspace.view().findings
    editors = [Editor(), Editor()]
    await asyncio.gather(*(editor.start(repository.root) for editor in editors))
    try:
        for lap in range(SWEEP):
            assistants = [assistant(repository, number, lap) for number in range(HOOKS)]
            by_cli, checked, *by_editors = (
                await asyncio.gather(
                    undrift(repository, "revert", entry.id),
                    undrift(repository, "check"),
                    *(editor.run("revert", ids=[entry.id]) for editor in editors),
                    *assistants,
                )
            )[:4]
            assert by_cli[0] in (0, 1) and checked[0] in (0, 1), (by_cli, checked)
            assert [by_cli[0] == 0, *(answer.ok for answer in by_editors)].count(True) == 1
            assert repository.read() == FIXED
            assert await undrift(repository, "undo") == (0, "")
            assert repository.read() == FIXED.replace(*DRIFT)
    finally:
        await asyncio.gather(*(editor.stop() for editor in editors))
    seen = view(repository)
    asked = [each for each in seen.turns if (each.request or "").startswith("Write note")]
    paths = {path for each in seen.turns[1:] for path in each.paths}
    notes = {f"notes/{lap}-{number}.txt" for lap in range(SWEEP) for number in range(HOOKS)}
    assert (len(asked), paths, seen.can_undo) == (HOOKS * SWEEP, notes, False)
    assert entry.id in [each.id for each in seen.findings]
    assert health.faults(repository.root) == []
    with closing(sqlite3.connect(store_folder(repository.root) / "store.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
