"""The extension's set-up with the machine's Python and pip, on a tiny wheel."""

import functools
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.packaging import needs, set_up
from tests.packaging.set_up import outcome

INSTALLING = "Installing undrift and its grammars"


@pytest.fixture
def open_window(tmp_path):
    # The first Python on PATH does not work, as on a Mac without the developer tools.
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/python3").symlink_to(needs.program("false"))
    working = os.pathsep.join([str(tmp_path / "broken"), str(Path(sys.executable).parent)])
    return functools.partial(set_up.start, tmp_path, path=working)


def wheel_saying(text, folder, requires=""):
    wheel = folder / "undrift-1-py3-none-any.whl"
    metadata = f"Metadata-Version: 2.1\nName: undrift\nVersion: 1\n{requires}"
    files = {
        "undrift.py": f"def main(): print({text!r})\nif __name__ == '__main__': main()",
        "undrift-1.dist-info/METADATA": metadata,
        "undrift-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "undrift-1.dist-info/entry_points.txt": "[console_scripts]\nundrift = undrift:main\n",
        "undrift-1.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel


def output_of(python):
    return subprocess.check_output([python, "-m", "undrift"], text=True, cwd="/").strip()


def hook_output(home):
    return subprocess.check_output([home / "link/bin/undrift"], text=True).strip()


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
    assert hook_output(tmp_path) == "second", "hooks follow the update"


def test_hooks_outlast_a_long_pause_and_a_failed_update(open_window, tmp_path):
    _, python = outcome(open_window(wheel_saying("old", tmp_path)))
    os.utime(Path(python).parent.parent / "ready", (0, 0))

    wheel = wheel_saying("new", tmp_path, requires="Requires-Dist: not-in-the-wheelhouse")
    assert "not-in-the-wheelhouse" in outcome(open_window(wheel))[1]
    assert hook_output(tmp_path) == "old"


def test_a_killed_or_broken_set_up_is_redone(open_window, tmp_path):
    wheel = wheel_saying("whole", tmp_path)
    with open_window(wheel) as killed:
        assert INSTALLING in map(str.strip, killed.stdout)
        os.killpg(killed.pid, signal.SIGKILL)
    (half_made,) = (tmp_path / "global storage").iterdir()

    _, python = outcome(open_window(wheel))
    assert output_of(python) == "whole"
    assert not half_made.exists()

    Path(python).unlink()
    assert output_of(outcome(open_window(wheel))[1]) == "whole"


def test_it_says_that_there_is_no_python(open_window, tmp_path):
    wheel = wheel_saying("never", tmp_path)
    assert "no Python 3.11" in outcome(open_window(wheel, path=str(tmp_path / "broken")))[1]
