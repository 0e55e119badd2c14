"""A folder with a lease and a budget, and an assistant that edits them by running scripts."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout

from tests.assistants.playing import CLAUDE, Player
from tests.office import programs
from tests.office.tasks.document_edits import drop, replace
from tests.office.tasks.documents import lease
from tests.office.tasks.workbooks import budget
from tests.workspace.project import Project
from undrift.cli import main
from undrift.engine.office.texts import text_of

LEASE, BUDGET = lease.path, budget.path
NOTICE_REQUEST = "Only change the notice period to 60 days"
NOTICE, RENT, INSURANCE = (
    replace("90 days", "60 days"),
    replace("1,200", "1,500"),
    drop("liability"),
)


class Desk(Project):
    @classmethod
    def create(cls, root, *, with_git=False):
        desk = cls(root)
        desk.write(LEASE, lease.data)
        desk.write(BUDGET, budget.data)
        if with_git:
            desk.git("init", "-q")
            desk.commit()
        return desk

    def data(self, path):
        return (self.root / path).read_bytes()

    def text(self, path):
        return text_of(path, self.data(path)).content

    @staticmethod
    def text_of(base, *steps):
        return text_of(base.path, base.edited(*steps)).content

    def save(self, path, *steps):
        document = programs.load(path, self.data(path))
        for step in steps:
            step(document)
        self.write(path, programs.save(document))

    def turn(self, request, work):
        """What the hook tells the user at its end."""
        claude = Player(self, CLAUDE)
        claude.prompt(request)
        claude.fire("PreToolUse.Bash")
        work()
        claude.fire("PostToolUse.Bash")
        return (claude.stop() or {}).get("systemMessage", "")

    def run(self, *arguments, codes=(0,)):
        """Its output, or else its errors. It runs in this process, which is quicker."""
        output, errors = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        with redirect_stdout(output), redirect_stderr(errors), chdir(self.root):
            assert main([*arguments]) in codes, errors.getvalue()
        output.seek(0)
        return output.read() or errors.getvalue()

    def report(self, *arguments):
        return json.loads(self.run("check", "--format", "json", *arguments, codes=(0, 1)))

    def alarms(self):
        return [found["id"] for found in self.report()["findings"] if found["severity"] != "info"]

    def ids_of(self, *old_texts):
        found = self.report()["findings"]
        return [next(each["id"] for each in found if old in each["before"]) for old in old_texts]
