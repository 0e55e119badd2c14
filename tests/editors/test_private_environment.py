"""The extension's set-up of its wheel, with a Node process for each window and a tiny wheel."""

import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.packaging import needs
from tests.run import EXTENSION

WINDOW = """
import { privateInstallation } from "./src/environment";
const [wheel, storage, link] = process.argv.slice(2);
const { signal } = new AbortController();
privateInstallation({ wheel, storage, link, signal, log: console.error, progress: console.log })
  .then(({ executable }) => console.log(executable), (error) => console.log(error.message));
"""
INSTALLING = "Installing undrift and its grammars"


@pytest.fixture
def open_window(tmp_path):
    script = tmp_path / "window.js"
    esbuild = needs.prepared(EXTENSION / "node_modules/.bin/esbuild")
    bundle = [esbuild, "--bundle", "--platform=node", f"--outfile={script}"]
    subprocess.run(bundle, input=WINDOW, text=True, cwd=EXTENSION, check=True)
    # The first Python on PATH does not work, as on a Mac without the developer tools.
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/python3").symlink_to(needs.program("false"))
    working = os.pathsep.join([str(tmp_path / "broken"), str(Path(sys.executable).parent)])

    def open_window(wheel, path=working):
        return subprocess.Popen(
            [needs.program("node"), script, wheel, tmp_path / "global storage", tmp_path / "link"],
            env={**needs.offline_environment(tmp_path), "PATH": path},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    return open_window


def wheel_saying(text, folder, requires=""):
    wheel = folder / "undrift-1-py3-none-any.whl"
    metadata = f"Metadata-Version: 2.1\nName: undrift\nVersion: 1\n{requires}"
    files = {
        "undrift.py": f"def main(): print({text!r})",
        "undrift-1.dist-info/METADATA": metadata,
        "undrift-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "undrift-1.dist-info/entry_points.txt": "[console_scripts]\nundrift = undrift:main\n",
        "undrift-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel


def outcome(window):
    """The steps that it showed, and the executable or the error."""
    *steps, result = window.communicate(timeout=180)[0].splitlines()
    return steps, result


def output_of(executable):
    return subprocess.check_output([executable], text=True).strip()


def test_two_windows_share_one_set_up_until_the_wheel_changes(open_window, tmp_path):
    wheel = wheel_saying("first", tmp_path)
    windows = [open_window(wheel), open_window(wheel)]
    (steps, first), (other_steps, other) = map(outcome, windows)
    assert first == other
    assert (steps + other_steps).count(INSTALLING) == 1
    assert outcome(open_window(wheel)) == ([], first)

    _, second = outcome(open_window(wheel_saying("second", tmp_path)))
    assert output_of(second) == "second"
    assert output_of(first) == "first", "an older window may still be running it"
    assert output_of(tmp_path / "link/bin/undrift") == "second", "hooks follow the update"


def test_hooks_outlast_a_long_pause_and_a_failed_update(open_window, tmp_path):
    _, executable = outcome(open_window(wheel_saying("old", tmp_path)))
    os.utime(Path(executable).parent.parent / "ready", (0, 0))

    wheel = wheel_saying("new", tmp_path, requires="Requires-Dist: not-in-the-wheelhouse")
    assert "not-in-the-wheelhouse" in outcome(open_window(wheel))[1]
    assert output_of(tmp_path / "link/bin/undrift") == "old"


def test_a_killed_or_broken_set_up_is_redone(open_window, tmp_path):
    wheel = wheel_saying("whole", tmp_path)
    with open_window(wheel) as killed:
        assert INSTALLING in map(str.strip, killed.stdout)
        os.killpg(killed.pid, signal.SIGKILL)
    (half_made,) = (tmp_path / "global storage").iterdir()

    _, executable = outcome(open_window(wheel))
    assert output_of(executable) == "whole"
    assert not half_made.exists()

    Path(executable).with_name("python").unlink()
    assert output_of(outcome(open_window(wheel))[1]) == "whole"


def test_it_says_that_there_is_no_python(open_window, tmp_path):
    wheel = wheel_saying("never", tmp_path)
    assert "no Python 3.11" in outcome(open_window(wheel, path=str(tmp_path / "broken")))[1]
