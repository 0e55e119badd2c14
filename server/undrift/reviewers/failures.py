"""Says why a model gave no answer, and what to do about it."""

from __future__ import annotations

import re

from undrift.engine.text.secrets import masked
from undrift.workspace.errors import ReviewerError

_QUOTA = re.compile(
    r"(?i)(?<![:\d])4(?:02|29)\b|quota|rate.?limit|usage limit|your limit|credit|exhausted"
)
_LOGIN = re.compile(
    r"(?i)(?<![:\d])40[13]\b|unauthori[sz]ed|authenticat|\blog ?in\b|logged"
    r"|\bsign.?in\b|expired|api.?key|auth method"
)
_ERROR = re.compile(r"(?i)error|fail")
_MAX_QUOTE = 200


def timed_out(seconds: float, output: str = "") -> ReviewerError:
    if _QUOTA.search(output):  # Some programs keep trying while they are refused.
        return failure(output, "")
    remedy = "Raise the limit with `undrift reviewer on --timeout SECONDS`, or use a faster model."
    return ReviewerError(f"it gave no answer within {seconds:g} seconds", remedy)


def failure(output: str, login: str) -> ReviewerError:
    """`output` is what a program or a server said, and `login` how to log in to it."""
    # A stack trace says nothing of the cause.
    lines = [line.strip() for line in output.splitlines() if not re.match(r"\s+at |\s*$", line)]
    causes = (
        (_QUOTA, "its quota is used up", "Run `undrift review` once it is renewed."),
        (_LOGIN, "it is not logged in, or the login has expired", login),
        (_ERROR, "it failed", "Check the model's name, and that it answers by itself."),
    )
    for pattern, cause, remedy in causes:
        if said := next(filter(pattern.search, reversed(lines)), None):
            return ReviewerError(f"{cause} ({_quoted(said)})", remedy)
    return ReviewerError(f"it failed ({_quoted(lines[-1]) if lines else 'without a word'})", remedy)


def _quoted(line: str) -> str:
    shown = masked(line)
    return shown[:_MAX_QUOTE] + "…" * (len(shown) > _MAX_QUOTE)
