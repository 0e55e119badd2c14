"""Runs undrift in forked processes, which start in a moment and can be killed or confined."""

import ctypes
import os
import pickle
import signal
import stat
import sys
import tempfile
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

import pytest

from tests.workspace.project import DRIFT, FIX, REQUEST
from tests.workspace.turns import turn
from undrift.cli import main
from undrift.workspace.workspace import Workspace

# A longer sweep: UNDRIFT_SWEEP=20 .venv/bin/pytest tests/faults
SWEEP = int(os.environ.get("UNDRIFT_SWEEP", "1"))

for _name in (
    "cli.decisions",
    "cli.reviews",
    "workspace.revert.planning",
    "workspace.revert.writing",
):
    import_module(f"undrift.{_name}")  # once, and not in every child


class Done(NamedTuple):
    code: int
    text: str


def fork(work):
    """Starts `work` in a child. Returns the way to wait for its result, which is None if killed."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    if (child := os.fork()) == 0:
        try:
            try:
                outcome = work(), None
            except pytest.skip.Exception as skip:
                outcome = skip.msg, "skip"
            except BaseException:
                outcome = traceback.format_exc(), "fail"
            pickle.dump(outcome, file)
            file.flush()
        finally:
            os._exit(0)

    def wait():
        with file:
            if os.waitpid(child, 0)[1] == signal.SIGKILL:
                return None
            file.seek(0)
            result, verdict = pickle.load(file)
        return getattr(pytest, verdict)(result) if verdict else result

    return wait


def command(project, *arguments):
    """Runs the command in this process."""
    here, text = os.getcwd(), TextIOWrapper(BytesIO(), "utf-8", newline="", write_through=True)
    os.chdir(project.root)
    try:
        with redirect_stdout(text), redirect_stderr(text):
            code = main(list(arguments))
    except SystemExit as leaving:
        code = leaving.code
    finally:
        os.chdir(here)
    return Done(code, text.buffer.getvalue().decode())


def succeed(project, *arguments):
    done = command(project, *arguments)
    assert done.code == 0, done.text
    return done.text


def drift(project):
    """A turn with one warning, whose id this gives."""
    with Workspace(project.root) as workspace:
        with turn(workspace, REQUEST):
            project.edit(FIX, DRIFT)
        return workspace.view().findings[0].id


def view(project):
    with Workspace(project.root) as workspace:
        workspace.refresh()
        return workspace.view()


def files(project):
    """Every file's bytes and mode, hidden ones too."""
    paths = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {
        path.relative_to(project.root).as_posix(): (path.read_bytes(), path.stat().st_mode)
        for path in paths
        if stat.S_ISREG(path.lstat().st_mode)
    }


def at_each_system_call(act):
    """Calls `act` before each use of a file or the store."""

    def watch(frame, event, function):
        if event == "c_call":
            owner = getattr(function, "__self__", None)
            module = getattr(function, "__module__", None) or type(owner).__module__
            only_spells = function.__name__.startswith(("fspath", "_path_split", "_path_norm"))
            if module in ("posix", "_io", "sqlite3") and not only_spells:
                act()

    sys.setprofile(watch)


def give_up_privileges():
    """Root ignores modes. Without its capabilities it is an owner like any other."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0


def mount_small_disk(folder, kilobytes):
    """In a mount namespace of this process's own, so that it ends with the process."""
    libc, new_mounts, recursively_private = ctypes.CDLL(None), 0x20000, 0x44000
    folder.mkdir(parents=True)
    if (
        sys.platform != "linux"
        or libc.unshare(new_mounts)
        or libc.mount(None, b"/", None, recursively_private, None)
        or libc.mount(b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=%dk" % kilobytes)
    ):
        pytest.skip("this user may not mount a disk; the tests with a file size limit still run")
