"""What a model might say, and a stand-in for one."""

import json
import sys

from tests.workspace.project import DRIFT, FIX, REQUEST
from undrift.cli.quoting import for_shell
from undrift.workspace.workspace import Workspace

CLEAN = '{"findings": []}'
# The request says nothing of rounding, but only a reader can tell that it does not belong.
ROUNDED = (FIX[0], f"round({FIX[1]})")
REASON = "Prices are now rounded to whole units"


def finding(old=None, new=None, *, path="pricing.py", reason=REASON, before=None, after=None):
    fix = [] if old is None else [{"path": path, "old": old, "new": new}]
    return {"reason": reason, "before": before, "after": after, "fix": fix}


def answer(*findings):
    return json.dumps({"findings": list(findings)})


UNROUND = answer(finding(ROUNDED[1], FIX[1], after="pricing.py:2"))
UNDRIFT = answer(finding(*DRIFT[::-1], reason="The shipping cost changed"))

_SCRIPT = """\
import pathlib, sys, time
here = pathlib.Path(__file__).parent
with open(here / "asked", "ab") as asked:
    asked.write(sys.stdin.buffer.read() + b"\\0")
while (here / "held").exists():
    time.sleep(0.02)
print((here / "answer").read_text())
sys.exit(int((here / "code").read_text()))
"""


class Model:
    """A command that answers as it is told to, and keeps the questions."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "model.py").write_text(_SCRIPT)
        (folder / "asked").touch()
        self.command = for_shell(sys.executable, "-S", str(folder / "model.py"))
        self.says(UNROUND)

    def says(self, text, code=0):
        (self.folder / "answer").write_text(text)
        (self.folder / "code").write_text(str(code))

    def hold(self):
        (self.folder / "held").touch()

    def release(self):
        (self.folder / "held").unlink(missing_ok=True)

    @property
    def questions(self):
        return (self.folder / "asked").read_text("utf-8").split("\0")[:-1]

    def switch_on(self, project, *flags):
        project.undrift("reviewer", "on", "--command", self.command, "--yes", *flags)


def take_turn(project, *edits, request=REQUEST):
    project.undrift("start", request)
    project.edit(*(edits or [ROUNDED]))
    return project.undrift("stop").stdout


def wait_for_reviews(project):
    """Unlike `check --wait`, this tells the user nothing."""
    with Workspace(project.root) as workspace:
        workspace.reviews.wait()
