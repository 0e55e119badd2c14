"""Fits the user's command to a scratch folder, and gives it a request."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from undrift.engine.text.secrets import masked
from undrift.executables import find_program
from undrift.workspace.errors import WorkspaceError

PLACEHOLDER = "{request}"
REQUEST_VARIABLE = "UNDRIFT_REQUEST"

_SHELLS = frozenset("sh bash dash zsh ksh fish".split())
_SCRIPT_FLAG = re.compile(r"-[a-z]*c[a-z]*")
_FLAG_WITH_VALUE = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)


def anchor(command: Sequence[str], task_folder: Path, task_files: Collection[str]) -> list[str]:
    """Paths keep their meaning in the scratch folder, but the task's files become its copies."""
    copies = {os.path.realpath(task_folder / path): path for path in task_files}
    copies |= {
        os.path.realpath(task_folder / above): above.as_posix()
        for path in task_files
        for above in Path(path).parents
    }
    program, *arguments = command
    return [
        os.path.abspath(program) if os.path.dirname(program) else program,
        *(_anchored(argument, copies) for argument in arguments),
    ]


def check_runnable(command: Sequence[str]) -> None:
    program = command[0]
    if find_program(program) is None:
        cause = "was not found"
        if os.path.isfile(program):
            cause = (
                "is not executable"
                if os.path.dirname(program)
                else f"is not on PATH: try ./{program}"
            )
        raise WorkspaceError(f"the command {program} {cause}")
    if any(Path(part).name.removesuffix(".exe") in _SHELLS for part in command) and any(
        _SCRIPT_FLAG.fullmatch(flag) and PLACEHOLDER in script for flag, script in pairwise(command)
    ):
        raise WorkspaceError(
            f'a shell would run {PLACEHOLDER} as code: write "${REQUEST_VARIABLE}" in its place'
        )


def with_request(command: Sequence[str], request: str) -> tuple[list[str], bytes]:
    """The arguments, and what goes to stdin."""
    program, *arguments = command
    filled = [argument.replace(PLACEHOLDER, request) for argument in arguments]
    has_placeholder = any(PLACEHOLDER in argument for argument in arguments)
    return [program, *filled], b"" if has_placeholder else f"{request}\n".encode()


def for_display(command: Sequence[str]) -> str:
    """A report gets passed on, so secrets are masked."""
    return masked(shlex.join(command))


def _anchored(argument: str, copies: dict[str, str]) -> str:
    parts = _FLAG_WITH_VALUE.fullmatch(argument)
    assert parts is not None
    flag, path = parts[1] or "", parts[2]
    if not path or os.path.normpath(path) in (".", *copies.values()):
        return argument
    # A bare word is more often a subcommand than the folder that has the same name.
    if not (os.path.isfile(path) or (os.path.isdir(path) and os.path.dirname(path))):
        return argument
    return flag + copies.get(os.path.realpath(path), os.path.abspath(path))
