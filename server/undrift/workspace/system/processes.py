"""Runs a command within limits, and leaves none of its children behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO

from undrift.workspace.system import command_lines

# A command that prints in a loop must not fill the disk before its time is up.
MAX_OUTPUT_BYTES = 50_000_000
# Time to stop children that it has put in process groups of their own, as assistants do.
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.2
_KILLED_BY_SIGNAL = 128
# Without it, `cmd` looks for a bare name in the current folder before PATH.
_PATH_ONLY = {"NoDefaultCurrentDirectoryInExePath": "1"} if sys.platform == "win32" else {}


class Overrun(Enum):
    """The limit that a command was stopped at."""

    TIME = auto()
    OUTPUT = auto()


def run_limited(
    command: Sequence[str] | str,
    folder: Path,
    seconds: float,
    output: IO[bytes],
    environment: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    errors: IO[bytes] | None = None,
) -> int | Overrun:
    """The exit code, negative for a signal. Raises `OSError` if the command cannot start.

    A string is a line for the system's shell. Input and output are files and not pipes, so a child
    that keeps one open holds up nobody.
    """
    if isinstance(command, str):
        line = command_lines.of_shell(command)
    else:
        line = command_lines.of_program(command)
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            line,
            cwd=folder,
            env={**(os.environ if environment is None else environment), **_PATH_ONLY},
            stdin=given,
            stdout=output,
            stderr=errors or subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            return _wait(process, time.monotonic() + seconds, output)
        finally:
            _end(process)


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind as Ctrl-C does, so that a running command is ended too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    earlier = {
        number: signal.signal(number, lambda received, _: sys.exit(_KILLED_BY_SIGNAL + received))
        for number in numbers
        if signal.getsignal(number) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _wait(process: subprocess.Popen[bytes], deadline: float, output: IO[bytes]) -> int | Overrun:
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, _POLL_SECONDS))
        if os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES:
            return Overrun.OUTPUT
    return Overrun.TIME


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            with suppress(OSError):
                whole_tree = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                subprocess.run(command_lines.of_program(whole_tree), capture_output=True)
            process.kill()  # in case that failed
        process.wait()
        return
    try:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
