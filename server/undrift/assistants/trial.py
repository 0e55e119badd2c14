"""Runs a hook's command once, as its assistant would, to see whether undrift answers."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from secrets import token_hex

from undrift.assistants import commands, launchers
from undrift.assistants.adapter import TRIAL_FIELD, Adapter, Shell
from undrift.assistants.adapters import TIMEOUT_SECONDS
from undrift.executables import find_program
from undrift.reviewers.settings import NESTED_VARIABLE


def fault(command: str, adapter: Adapter, root: Path | None) -> str | None:
    """None if it answered. Pass only what undrift wrote: see `commands.is_own`."""
    shell = adapter.setup.windows_shells[0] if commands.ON_WINDOWS else Shell.SH
    token = token_hex(8)
    try:
        code, output = _run(command, shell, json.dumps({TRIAL_FIELD: token}), root)
    except subprocess.TimeoutExpired:
        return f"gave no answer in {TIMEOUT_SECONDS} seconds"
    except OSError as error:
        return f"could not be started: {error}"
    if code:
        return f"failed in {shell.value}, with exit code {code}"
    if output.strip() == json.dumps({TRIAL_FIELD: token}):
        return None
    cause = f"printed {output.strip()[:80]!r}, not undrift's answer" if output else "gave no answer"
    if not commands.is_shared(command):
        return f"{cause} in {shell.value}"
    first = find_program("undrift", path=_path(root)) or f"the launcher in {launchers.folder()}"
    return f"{cause} in {shell.value}, where it runs {first}"


def _run(command: str, shell: Shell, payload: str, root: Path | None) -> tuple[int, str]:
    environment = {**os.environ, "PATH": _path(root)}
    environment.pop(NESTED_VARIABLE, None)
    line: str | list[str] = command
    if shell == Shell.PIPELINE:
        command, payload = f"'{payload}' | & {{ $input | {command} }}", ""
    if shell in (Shell.POWERSHELL, Shell.PIPELINE):
        found = (find_program(name, path=environment["PATH"]) for name in ("pwsh", "powershell"))
        if not (powershell := next(filter(None, found), None)):
            raise FileNotFoundError("PowerShell is not on PATH")
        line = [powershell, "-NoProfile", "-NonInteractive", "-Command", command]
    # The output goes to a file, since a program that hangs would hold a pipe open past the timeout.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as output,
    ):
        done = subprocess.run(
            line,
            shell=isinstance(line, str),
            input=payload.encode(),
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=environment,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        output.seek(0)
        return done.returncode, output.read().decode("utf-8", "replace")


def _path(root: Path | None) -> str:
    """PATH, less its folders in the workspace, unless undrift is running from one."""
    own = Path(sys.executable).parent
    folders = (Path(entry.strip('"')) for entry in os.get_exec_path())
    kept = [
        str(folder)
        for folder in folders
        if folder == own
        or (folder.is_absolute() and not (root and folder.resolve().is_relative_to(root)))
    ]
    return os.pathsep.join(kept)
