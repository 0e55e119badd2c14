"""The shell commands that hooks run. Each exits 0 and prints nothing once undrift is gone.

Where a function takes `program`, None stands for a shared file, whose command looks for undrift on
PATH and then for the launcher. Such a command is the same on every system, and runs on all.
"""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Collection, Mapping
from pathlib import PureWindowsPath

from undrift.assistants import launchers
from undrift.assistants.adapter import FEEDBACK_FLAG, Adapter, Shell
from undrift.executables import find_program

Program = list[str] | None
Runs = dict[str, str]  # the fields of a hook that are commands

ON_WINDOWS = sys.platform == "win32"

_POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"  # It takes them all for `'`.


def for_hook(adapter: Adapter, program: Program, *, feedback: bool) -> Runs:
    arguments, setup = _arguments(adapter, feedback), adapter.setup
    if program and not ON_WINDOWS:
        return {"command": _sh(program, arguments)}
    if setup.windows_field:
        on_windows = _for_shells(setup.windows_shells, program, arguments)
        return {"command": _sh(program, arguments), setup.windows_field: on_windows}
    shells = setup.windows_shells if program else (*setup.windows_shells, Shell.SH)
    return {"command": _for_shells(shells, program, arguments)}


def in_effect(fields: Mapping[str, object], adapter: Adapter) -> str:
    """Which of a hook's commands the assistant runs on this system."""
    return str((ON_WINDOWS and fields.get(adapter.setup.windows_field)) or fields["command"])


def runs_hook(command: object, adapter: Adapter) -> bool:
    pattern = rf"""(?<![\w-])undrift(\.exe)?['"]? hook {re.escape(adapter.name)}(?![\w-])"""
    return isinstance(command, str) and re.search(pattern, command, re.IGNORECASE) is not None


def is_own(command: str, adapter: Adapter) -> bool:
    """Whether this installation writes that very command, or did so in an earlier release."""
    known = set()
    for feedback in (False, True):
        arguments = _arguments(adapter, feedback)
        known.add(f"try {{ undrift {arguments} 2>$null }} catch {{}}; exit 0")
        for program in (None, *launchers.programs()):
            known.add(_sh(program, arguments))
            known.update(for_hook(adapter, program, feedback=feedback).values())
    return command in known


def is_shared(command: str) -> bool:
    return launchers.FOLDER in command.replace("\\", "/")


def missing_program(command: str) -> str | None:
    """The program that a command names and that is not there, as far as its text tells."""
    if is_shared(command):
        return None
    if changed := re.match(r"cd /d (.*) 2>nul && \.(\S+)", command):
        program = re.sub(r"\^(.)", r"\1", changed[1] + changed[2]).replace("\\", "/")
    elif called := re.search(r"& '((?:[^']|'')+)'", command):
        program = re.sub(rf"([{_POWERSHELL_QUOTES}])\1", r"\1", called[1])
    else:
        try:
            program = shlex.split(command)[0]
        except (ValueError, IndexError):
            return "undrift"
        if re.search(r"[$=~]", program):
            return None  # Only a shell can tell.
    return None if find_program(program) else program


def _arguments(adapter: Adapter, feedback: bool) -> str:
    return " ".join(["hook", adapter.name, *([FEEDBACK_FLAG] if feedback else [])])


def _sh(program: Program, arguments: str) -> str:
    search = f'PATH="$PATH:$HOME/{launchers.FOLDER}" undrift'
    return f"{shlex.join(program) if program else search} {arguments} 2>/dev/null || true"


def _for_shells(shells: Collection[Shell], program: Program, arguments: str) -> str:
    """One command, of which each of these shells runs its own part."""
    if Shell.POWERSHELL in shells or Shell.PIPELINE in shells:
        command = _powershell(shells, program, arguments)
        # `set` is harmless in sh and cmd. In PowerShell, it keeps what is piped to it.
        if Shell.SH in shells:
            # To PowerShell, all from `\'` to `#'` is one string. To sh, `#` begins a comment.
            hidden = f"\\'; {_sh_part(program, arguments)}; exit #'"
            command = f"set payload -Description {hidden}; {command}"
        elif Shell.PIPELINE in shells:
            command = f"set payload; {command}"
    elif Shell.SH in shells:
        command = _sh_part(program, arguments)
    else:
        return _cmd(program, arguments)
    if Shell.CMD in shells:
        # cmd reads only the first line, and the others take the rest of that for a comment.
        command = f"set undrift # >nul 2>nul & {_cmd(program, arguments)}\n{command}"
    return command


def _sh_part(program: Program, arguments: str) -> str:
    """It stands in a PowerShell string. It has no variables, since Gemini CLI pastes those in."""
    if program:  # This is Windows, so the shell is bash, which has `$'\x27'` for a quote.
        path = re.sub(rf'[$`"\\{_POWERSHELL_QUOTES}]', _by_its_bytes, program[0])
        run = " ".join([f'"{path}"', *program[1:], arguments])
    else:  # The user's own shell may be fish, which stops at a program that is missing.
        run = f'/bin/sh -c "undrift {arguments} || ~/{launchers.FOLDER}/undrift {arguments}"'
    return f"{run} 2>/dev/null || true"


def _by_its_bytes(found: re.Match[str]) -> str:
    escapes = "".join(f"\\x{byte:02x}" for byte in found[0].encode())
    return f"\"$'{escapes}'\""


def _powershell(shells: Collection[Shell], program: Program, arguments: str) -> str:
    if program:
        path = re.sub(f"[{_POWERSHELL_QUOTES}]", r"\g<0>\g<0>", program[0])
        start = " ".join([f"'{path}'", *program[1:]])
    else:
        # A bare name that is not found would make PowerShell search all its modules first.
        names = f"undrift, ~/{launchers.FOLDER}/undrift.cmd"
        start = f"(Get-Command {names} -Type Application -ErrorAction Ignore)[0]"
    run = f"& {start} {arguments} 2>$null"
    if Shell.PIPELINE in shells:
        piped = f"$payload | {run}"
        is_either = Shell.POWERSHELL in shells
        run = f"if ($payload) {{ {piped} }} else {{ {run} }}" if is_either else piped
    return f"try {{ {run} }} catch {{}}; exit 0"


def _cmd(program: Program, arguments: str) -> str:
    """It has no quotes, which Qwen Code would garble. Only `cd` takes spaces without them.

    It never tries PATH, since cmd would look in the workspace first.
    """
    path = PureWindowsPath(program[0] if program else f"{launchers.FOLDER}/undrift.cmd")
    folder = re.sub(r"[&|<>^]", r"^\g<0>", str(path.parent))
    place = folder if program else f"%USERPROFILE%\\{folder}"
    start = " ".join([f".\\{path.name}", *(program or [])[1:]])
    return f"cd /d {place} 2>nul && {start} {arguments} 2>nul & exit 0"
