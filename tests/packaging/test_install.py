"""What users install works far from the checkout, with only its declared dependencies."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.packaging import needs
from tests.run import ROOT


@pytest.fixture
def run(tmp_path):
    environment = needs.offline_environment(tmp_path)

    def run(*command, cwd=tmp_path, expect=0):
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    return run


def built_wheel(run, folder):
    """By way of the source archive, so that a file missing from that shows too."""
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def git_url(run, folder):
    """A repository of what git would take from the checkout, uncommitted work included."""
    git = needs.program("git")
    listing = run(git, "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run(git, "init", cwd=folder)
    run(git, "add", ".", cwd=folder)
    run(git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_install_reviews_a_change(source, run, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv]
    run(*pip, "install", "--no-compile", source(run, tmp_path / "source"))
    shutil.rmtree(tmp_path / "source")
    undrift = venv / "bin/undrift"

    code = "def area(r):\n    return {}\n\n\ndef fee():\n    return {}\n"
    for name, values in {"old": ("r", "4.50"), "new": ("r * r", "5.40")}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.py").write_text(code.format(*values))
    compare = [undrift, "compare", "old", "new", "--request", "Fix area()", "--format", "json"]
    findings = json.loads(run(*compare, expect=1))["findings"]
    (finding,) = (each for each in findings if each["severity"] == "warning")
    assert "fee" in finding["message"]

    assert "4.50" in run(undrift, "demo")
    # This needs the files that are not Python: a shipped task and the page's style.
    relay = [undrift, "relay", "table", "--round-trips", "1", "--format", "html", "--", "true"]
    assert "prefers-color-scheme" in run(*relay, expect=2)
    # Commands load their modules late, so a missing dependency could hide from those above.
    run(venv / "bin/python", "-c", IMPORT_EVERYTHING)


IMPORT_EVERYTHING = """
import importlib, pkgutil, sys, undrift
assert undrift.__file__.startswith(sys.prefix), undrift.__file__
for module in pkgutil.walk_packages(undrift.__path__, "undrift."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""
