"""Sets up the tests, then runs them: `python3 tests/run.py [--quick] [PYTEST ARGUMENTS]`.

It uses all cores, unless given `-n0`. With `--quick` it needs no Node, builds nothing, and runs the
tests named in QUICK, or else those that you name.

It takes Python 3.11+ and Node 20+, and writes only inside the checkout, except that the assistants
chosen by UNDRIFT_ASSISTANTS go in ~/.cache/undrift-ci. Only the set-up uses the network, and its
installs are skipped until the file that lists their packages changes. With micromamba on Linux x64,
it also builds the extension that carries its own Python.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PIP = [PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check"]
EXTENSION = ROOT / "client-vscode"
VSIX = EXTENSION / "undrift.vsix"
LINUX_VSIX = EXTENSION / "undrift-linux-x64.vsix"
IS_LINUX_X64 = (sys.platform, platform.machine()) == ("linux", "x86_64")
TARGETS = ["linux-x64"] if IS_LINUX_X64 and shutil.which("micromamba") else []
# Tests that install undrift take its dependencies from here, so that they need no network.
WHEELHOUSE = ROOT / ".wheelhouse"
OLDEST_PYTHON = (3, 11)
QUICK = "tests/engine tests/scenarios tests/workspace tests/cli tests/releases tests/platforms"


def main():
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"undrift needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    arguments = [argument for argument in sys.argv[1:] if argument != "--quick"]
    once(ROOT / "pyproject.toml", VENV, install_package)
    if "--quick" in sys.argv:
        arguments += ["--override-ini", f"testpaths={QUICK}"]
    else:
        build_packages()
    # Where Python is told not to write bytecode, each process of each test would compile undrift.
    step("Compiling undrift", PYTHON, "-m", "compileall", "-q", "server/undrift")
    pytest = [PYTHON, "-m", "pytest", "-ra", "--numprocesses=auto", "--dist=worksteal"]
    return subprocess.run([*pytest, *arguments], cwd=ROOT).returncode


def build_packages():
    npm = shutil.which("npm") or sys.exit("The tests need Node 20 or later: npm is not on PATH")
    once(ROOT / "pyproject.toml", WHEELHOUSE, fill_wheelhouse)
    once(
        EXTENSION / "package-lock.json",
        EXTENSION / "node_modules",
        lambda: step("Installing the extension's tools", npm, "ci", "--no-audit", cwd=EXTENSION),
    )
    if os.environ.get("UNDRIFT_ASSISTANTS"):
        step("Preparing the assistants", PYTHON, "-m", "tests.assistants.real.installs")
    environment = {**os.environ, "PYTHON": str(PYTHON)}
    step("Building the extension", npm, "run", "package", *TARGETS, cwd=EXTENSION, env=environment)


def install_package():
    step("Creating .venv", sys.executable, "-m", "venv", VENV)
    step("Installing undrift", *PIP, "install", "--editable", ".[dev,more-grammars]")


def fill_wheelhouse():
    import tomllib  # here, so that an older Python gets as far as the message about its age

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needed = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    step("Downloading wheels", *PIP, "wheel", "--wheel-dir", WHEELHOUSE, *needed)


def once(listing, folder, fill):
    """Calls `fill`, unless it has already filled `folder` from this `listing` and this Python."""
    stamp = folder / ".filled-from"
    source = sys.version.encode() + listing.read_bytes()
    if not stamp.exists() or stamp.read_bytes() != source:
        fill()
        stamp.write_bytes(source)


def step(title, *command, cwd=ROOT, env=None):
    print(f"== {title}", flush=True)
    if code := subprocess.run(command, cwd=cwd, env=env).returncode:
        sys.exit(f"{title} failed with exit code {code}")


if __name__ == "__main__":
    sys.exit(main())
