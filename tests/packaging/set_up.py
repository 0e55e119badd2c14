"""Runs the extension's set-up without an editor: a Node process stands for each window."""

import subprocess

from tests.packaging import needs
from tests.run import EXTENSION

WINDOW = """
import { privateInstallation } from "./src/environment";
const [storage, link, wheel, runtime] = process.argv.slice(2);
const { signal } = new AbortController();
const setup = { wheel, runtime, storage, link, signal, log: console.error, progress: console.log };
privateInstallation(setup)
  .then(({ server }) => console.log(server[0]), (error) => console.log(error.message));
"""


def start(home, *wheel_and_runtime, path):
    """The link to the environment in use is `home / "link"`."""
    script = home / "window.js"
    if not script.exists():
        esbuild = needs.prepared(EXTENSION / "node_modules/.bin/esbuild")
        bundle = [esbuild, "--bundle", "--platform=node", f"--outfile={script}"]
        subprocess.run(bundle, input=WINDOW, text=True, cwd=EXTENSION, check=True)
    return subprocess.Popen(
        [needs.program("node"), script, home / "global storage", home / "link", *wheel_and_runtime],
        env={**needs.offline_environment(home), "PATH": path},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def outcome(window):
    """The steps that it showed, and the environment's Python or the error."""
    *steps, result = window.communicate(timeout=180)[0].splitlines()
    return steps, result
