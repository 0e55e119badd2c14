"""Turns a command into what `subprocess` needs to start the right program with the right text."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from undrift.executables import find_program

CommandLine = list[str] | str  # Windows takes a string as it is


def of_program(command: Sequence[str], *, outside: Path | None = None) -> CommandLine:
    """Raises `OSError` if there is no such program, or it cannot be given these arguments."""
    name, *arguments = command
    program = _found(name, outside)
    if sys.platform == "win32" and not program.lower().endswith((".exe", ".com")):
        # Windows would hand a batch file to `cmd` too, but with `a&b` and `%PATH%` left to act.
        return of_shell(" ".join(map(_quoted_for_batch_file, [program, *arguments])))
    return [program, *arguments]


def of_shell(line: str) -> CommandLine:
    if sys.platform == "win32":
        # With /s, `cmd` takes off the outer quotes and leaves all others.
        return f'"{_found("cmd")}" /d /e:on /v:off /s /c "{line}"'
    return ["/bin/sh", "-c", line]


def _found(name: str, outside: Path | None = None) -> str:
    if program := find_program(name, outside=outside):
        return program
    code = errno.EACCES if os.path.dirname(name) and os.path.exists(name) else errno.ENOENT
    raise OSError(code, os.strerror(code), name)


def _quoted_for_batch_file(argument: str) -> str:
    if re.search(r"[\r\n]", argument):
        raise OSError(errno.EINVAL, "a batch file cannot take an argument with a line break")
    if re.fullmatch(r"[\w./:\\-]+", argument):
        return argument
    # The program that the batch file starts reads backslashes before a quote as escapes.
    argument = re.sub(r'(\\+)("|\Z)', r"\1\1\2", argument).replace('"', '""')
    # A percent sign has no escape, but an empty slice of a variable keeps it from naming another.
    return '"' + argument.replace("%", "%%cd:~,%") + '"'
