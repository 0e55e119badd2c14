"""Has a released undrift write a store, and packs that with its workspace for the tests.

    git worktree add /tmp/release f761c6e
    python -m tests.releases.freeze /tmp/release/server tests/releases/format-1.tar.gz

Run it once for each store format. The tests open the archive, so they need no git history.
"""

import json
import os
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tests.workspace.project import DRIFT, FIX, MORE_DRIFT, REQUEST, Project

STOCK = "item,count\r\nbolts,40\r\nnuts,75\r\nrivets,12\r\n"


def play(project):
    """Three turns that leave an open, a kept and a reverted finding, and an edit of the user's."""

    def hook(event, **fields):
        payload = {"session_id": "s", "cwd": str(project.root), "hook_event_name": event, **fields}
        project.undrift("hook", "claude-code", input=json.dumps(payload))

    def id_of(text):
        return next(e["id"] for e in project.check(code=1)["findings"] if text in e["message"])

    project.write("stock.csv", STOCK)
    project.undrift("start", REQUEST)
    project.edit(FIX, DRIFT, MORE_DRIFT)
    project.undrift("stop")
    project.undrift("keep", id_of(MORE_DRIFT[1]))
    project.edit(("Friday", "Saturday"), path="docs/notes.txt")

    hook("UserPromptSubmit", prompt="Set the count of bolts to 45 in stock.csv")
    tool = {"tool_name": "Edit", "tool_input": {"file_path": str(project.root / "stock.csv")}}
    hook("PreToolUse", **tool)
    project.edit(("bolts,40", "bolts,45"), ("rivets,12", "rivets,21"), path="stock.csv")
    hook("PostToolUse", **tool)
    hook("Stop", last_assistant_message="Done.")
    project.undrift("revert", id_of("21"))

    project.undrift("start", "Add a README.md that names the shop")
    project.write("README.md", "# The corner shop\n")
    project.undrift("stop")


def freeze(source, archive):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ.update(PYTHONPATH=source, HOME=temporary, UNDRIFT_STATE_DIR=f"{folder}/state")
        (folder / ".gitconfig").write_text(
            "[user]\nname = undrift tests\nemail = tests@example.invalid\n[init]\ntemplateDir =\n"
        )
        project = Project.create(folder / "project", with_git=True)
        play(project)
        facts = {"made_at": time.time(), "check": project.check(code=1)}
        (folder / "facts.json").write_text(json.dumps(facts))
        (store,) = (folder / "state/workspaces").iterdir()
        with tarfile.open(archive, "w:gz") as packed:
            packed.add(store, "store")
            packed.add(project.root, "project")
            packed.add(folder / "facts.json", "facts.json")


if __name__ == "__main__":
    freeze(*sys.argv[1:])
