"""Someone who works with one of the real CLIs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.assistants.real import installs, offline
from tests.assistants.real.recipes import RECIPES
from tests.packaging import needs
from tests.workspace.project import DRIFT, FIXED, PRICING, REQUEST

DRIFTED = FIXED.replace(*DRIFT)
FINDING = "{} to {}".format(*DRIFT)


class User:
    """Has a new home, one assistant, and an installation of undrift that can be removed."""

    def __init__(self, name, project, home):
        self.name, self.project = name, project
        self.command = installs.INSTALLS[name].command
        self.recipe = RECIPES[name](project.root / "pricing.py", PRICING, DRIFTED)
        for path, text in self.recipe.home_files.items():
            (home / path).parent.mkdir(parents=True)
            (home / path).write_text(text)
        self.installation = home / "undrift-installation"
        self.installation.symlink_to(sys.prefix)
        (scratch := home / "tmp").mkdir()
        programs = [*(Path(needs.program(name)).parent for name in ("node", "git")), "/bin"]
        path = [str(folder) for folder in programs if not shutil.which("undrift", path=folder)]
        self.environment = {
            "PATH": os.pathsep.join([str(self.installation / "bin"), *path]),
            "HOME": str(home),
            "UNDRIFT_STATE_DIR": str(home / "state"),
            "TMPDIR": str(scratch),
            "CLAUDE_CODE_TMPDIR": str(scratch),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
        }

    def undrift(self, *arguments, codes=(0,)):
        # By way of Python, because the `undrift` script would name the environment behind the link.
        command = [self.installation / "bin/python", "-P", "-m", "undrift", *arguments]
        done = subprocess.run(
            [*command, "--format", "json"],
            cwd=self.project.root,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode in codes, done.stdout + done.stderr
        return json.loads(done.stdout)

    def problems(self):
        # Another assistant that this machine has would be a problem too, being not connected.
        problems = self.undrift("doctor", codes=(0, 1))["problems"]
        return [problem for problem in problems if problem["assistant"] in (self.name, None)]

    def prompt(self, driver="", first=()):
        """Returns how often the finding stood in each request to the model.

        The model takes the `first` steps before those of the recipe.
        """
        command = [*self.command, *self.recipe.arguments, REQUEST]
        if driver := driver or self.recipe.driver:
            command = [sys.executable, "-P", str(Path(__file__).with_name(driver)), *command]
        environment = {**self.environment, **self.recipe.variables}
        try:
            run = offline.run(
                command, [*first, *self.recipe.script], self.project.root, environment
            )
        except offline.NotIsolatedError as error:
            needs.missing(str(error))
        assert run.code == 0, run.output
        assert self.project.read() == DRIFTED, run.output
        return [json.dumps(request).count(FINDING) for request in run.requests]

    @property
    def undisturbed(self):
        """What `prompt` returns if the model is asked only for each step and a closing text."""
        return [0] * (len(self.recipe.script) + 1)
