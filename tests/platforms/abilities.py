"""What Windows, or Wine in its place, may lack."""

import ctypes
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from undrift.workspace.system import links


def _can_link(make):
    with tempfile.TemporaryDirectory() as folder:
        goal, link = Path(folder, "goal"), Path(folder, "link")
        goal.mkdir()
        try:
            make(link, goal)
        except OSError:
            return False
        return links.is_link(link)  # Wine 8 says that it has made a symbolic link, and has not.


def is_wine():
    return sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")


def _on_windows(lacks, reason):
    return pytest.mark.skipif(sys.platform == "win32" and lacks(), reason=reason)


needs_posix = _on_windows(lambda: True, "needs a POSIX system")
needs_powershell = _on_windows(is_wine, "Wine has no PowerShell")
needs_git = _on_windows(lambda: not shutil.which("git"), "git is not on PATH")
needs_junctions = _on_windows(lambda: not _can_link(links.make), "cannot make junctions")
needs_symlinks = _on_windows(
    lambda: not _can_link(lambda link, goal: os.symlink(goal, link)), "cannot make symbolic links"
)
