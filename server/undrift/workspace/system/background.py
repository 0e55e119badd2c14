"""Starts work that must not keep a hook or an editor waiting."""

from __future__ import annotations

import subprocess
import sys
import threading
from pathlib import Path


def start(job: str, root: Path, *, module: str = "undrift.workspace") -> None:
    """Run a job of the module's `__main__`, in a process that outlives this one."""
    # With neither flag, the workspace could supply a package of this name.
    isolation = "-I" if sys.flags.isolated else "-P"
    process = subprocess.Popen(
        [sys.executable, isolation, "-m", module, job, root],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or a server collects zombies
