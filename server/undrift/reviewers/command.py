"""Any shell command that reads the question on its standard input, and prints the answer."""

from __future__ import annotations

import os

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice

_SHELL = ("cmd", "/d", "/c") if os.name == "nt" else ("/bin/sh", "-c")


def ask(question: str, choice: Choice) -> str:
    login, variables = "Log in to what the command runs.", {"UNDRIFT_MODEL": choice.model}
    return programs.run([*_SHELL, choice.command], question, choice, login, variables)
