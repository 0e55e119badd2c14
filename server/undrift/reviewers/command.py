"""Any shell command that reads the question on its standard input, and prints the answer."""

from __future__ import annotations

from undrift.reviewers import programs
from undrift.reviewers.settings import Choice


def ask(question: str, choice: Choice) -> str:
    login, variables = "Log in to what the command runs.", {"UNDRIFT_MODEL": choice.model}
    return programs.run(choice.command, question, choice, login, variables)
