"""Runs a program that answers a question on its standard input."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from undrift.executables import find_program
from undrift.reviewers.failures import failure, timed_out
from undrift.reviewers.settings import NESTED_VARIABLE, Choice
from undrift.workspace.errors import ReviewerError
from undrift.workspace.hooks import location
from undrift.workspace.workspace import processes

# In place of an assistant's own instructions, which are long and about using tools.
ROLE = "You review edits. You have no tools. Answer in the form that the question asks for."

_WIDE_AT = "\uff20"
_MAX_ANSWER_BYTES = 20_000_000


def run(
    command: Sequence[str] | str,
    question: str,
    choice: Choice,
    login: str,
    variables: Mapping[str, str] | None = None,
) -> str:
    """What it prints. A string is a line for the shell. `login` says how to log in to it."""
    if not (isinstance(command, str) or find_program(command[0])):
        remedy = "Install it, or choose another with `undrift reviewer on NAME`."
        raise ReviewerError(f"`{command[0]}` is not on PATH", remedy)
    folder = empty_folder()
    environment = {**os.environ, **(variables or {}), NESTED_VARIABLE: "1", "PWD": str(folder)}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            code = processes.run_limited(
                *(command, folder, choice.timeout, output, environment, question.encode()),
                errors=errors,
            )
        except OSError as error:
            raise failure(f"error: {error.strerror}", login) from error
        output.seek(0)
        errors.seek(0)
        answer, log = (f.read(_MAX_ANSWER_BYTES).decode(errors="replace") for f in (output, errors))
    if code == 0 and answer.strip():
        return answer
    # Some programs echo the question, whose words must not pass for the cause.
    echoed = set(question.splitlines())
    said = "\n".join(line for line in f"{log}\n{answer}".splitlines() if line not in echoed)
    raise (
        timed_out(choice.timeout, said) if code is processes.Overrun.TIME else failure(said, login)
    )


def empty_folder() -> Path:
    """Where programs run. A project's folder would bring its hooks, servers and instructions."""
    folder = location.state_folder() / "reviewer" / "undrift-reviewer"
    location.make_private(folder)
    return folder


def model_flag(choice: Choice) -> list[str]:
    return [f"--model={choice.model}"] if choice.model else []


def without_mentions(ask: Callable[[str], str], question: str) -> str:
    """Some assistants read the file that `@path` names into a prompt, and a diff can hold that."""
    if "@" not in question:
        return ask(question)
    note = f"Read {_WIDE_AT} as the plain at sign.\n\n"
    return ask(note + question.replace("@", _WIDE_AT)).replace(_WIDE_AT, "@")
