"""A project with a check, and the steps that most tests of checks take."""

import json
import shlex
import sys
import time

from tests.workspace.turns import turn
from undrift.workspace.workspace import Workspace

PYTHON = shlex.quote(sys.executable)
LINT = "! grep -Hn BAD *.py"
BAD = ("rate = 0.20", "rate = 0.20  # BAD")
OLD_BAD = ("base = 4.50", "base = 4.50  # BAD")
# Only so that a test which has failed comes to an end.
PATIENCE_SECONDS = 60


class Checked:
    def __init__(self, project):
        self.project, self.workspace = project, Workspace(project.root)
        self.outside = project.root.parent

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.let_go()
        self.workspace.wait_for_checks()
        self.workspace.close()

    def name(self, command, timeout=PATIENCE_SECONDS):
        entry = f"{{ command = {json.dumps(command)}, timeout = {timeout} }}"
        self.project.write(".undrift.toml", f"[checks]\nlint = {entry}\n")

    def approve(self, command=LINT, **options):
        self.name(command, **options)
        self.workspace.approve_check(command)

    def counted(self, command=LINT):
        """The command, noting each run where `runs` finds it."""
        return f"pwd >> {self.outside}/runs; {command}"

    def runs(self):
        log = self.outside / "runs"
        folders = log.read_text().splitlines() if log.exists() else []
        return ["workspace" if folder == str(self.project.root) else "copy" for folder in folders]

    def held(self, command=LINT):
        """The command, waiting for `let_go` first."""
        return self.counted(f"until [ -e {self.outside}/go ]; do sleep 0.02; done; {command}")

    def let_go(self):
        (self.outside / "go").touch()

    def turn(self, *replacements, path="pricing.py"):
        with turn(self.workspace):
            self.project.edit(*replacements, path=path)

    def play(self, *replacements, path="pricing.py"):
        self.turn(*replacements, path=path)
        return self.results()[-1]

    def results(self):
        """Each turn's check, once the runner has ended. This asks it for nothing more."""
        self.workspace._checks.runner.wait()
        return self.shown()

    def shown(self):
        return [next(iter(each.checks), None) for each in self.workspace.view().turns]


def places(check):
    return [(failure.path, failure.line) for failure in check.failures]


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
