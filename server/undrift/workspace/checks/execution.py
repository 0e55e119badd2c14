"""Runs one check's command in a shell, and takes as much of its output as can be of use."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from undrift.engine.settings import Check
from undrift.executables import find_program
from undrift.workspace.system.processes import Overrun, run_limited

# Some ten thousand failures. Of longer output the end is read too, since tools sum up there.
MAX_HEAD_BYTES = 2 * 1024 * 1024
MAX_TAIL_BYTES = 64 * 1024

_CANNOT_START = (9009,) if os.name == "nt" else (126, 127)  # as shells report it
_FIRST_WORDS = re.compile(r'(?:^|[&|(])\s*("[^"]+"|[^\s&|()<>]+)')


class NoAnswer(Exception):
    """A check says nothing either way. The message tells the user why."""


class Finished(NamedTuple):
    code: int
    output: str
    is_cut: bool = False

    @property
    def could_not_start(self) -> bool:
        return self.code in _CANNOT_START


def execute(check: Check, folder: Path, environment: Mapping[str, str]) -> Finished:
    environment = {**environment, "PWD": str(folder)}
    with tempfile.TemporaryFile() as output:
        try:
            code = run_limited(check.command, folder, check.timeout, output, environment)
        except OSError as error:
            raise NoAnswer(f"it could not be started: {error.strerror}") from error
        if code is Overrun.TIME:
            raise NoAnswer(f"it was stopped at its time limit of {check.timeout:g} s")
        if code is Overrun.OUTPUT:
            raise NoAnswer("it was stopped for printing too much")
        tail_start = output.seek(0, os.SEEK_END) - MAX_TAIL_BYTES
        output.seek(0)
        head = output.read(MAX_HEAD_BYTES)
        output.seek(max(len(head), tail_start))
        text = (head + output.read(MAX_TAIL_BYTES)).decode(errors="replace")
    if os.name == "nt" and code == 1 and names_missing_program(text, check.command):
        code = _CANNOT_START[0]
    return Finished(code, text, is_cut=tail_start > len(head))


def names_missing_program(output: str, command: str) -> bool:
    """`cmd` may exit with a plain 1, after two lines in the user's language that quote the name."""
    complaint = "\n".join(output.strip().splitlines()[-2:])
    return any(
        re.search(f"""['"]{re.escape(name)}['"]""", complaint) and not find_program(name)
        for name in (word.strip('"') for word in _FIRST_WORDS.findall(command))
    )
