"""What tests need from outside Python: programs, and what tests/run.py prepares."""

import os
import shutil

import pytest

from tests.run import WHEELHOUSE


def program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")


def prepared(path):
    if not path.exists():
        missing(f"{path} is missing: run tests/run.py")
    return path


def offline_environment(home):
    """Variables for a user who has nothing but this home, and whose pip sees only local wheels."""
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "UNDRIFT_STATE_DIR": str(home / "undrift-state"),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": prepared(WHEELHOUSE).as_uri(),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
