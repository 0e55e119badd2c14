"""What the user and the assistant are told about drift at the end of a turn."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from undrift.engine.report import Entry

PREFIX = "undrift: "  # Some assistants echo feedback as a prompt, and this marks it.

# Together these keep feedback under the 10,000 characters that Claude Code takes from a hook.
MAX_FINDINGS = 15
LINE_WIDTH = 200
EXCERPT_WIDTH = 160

# The engine hides the values in secret files. These are secrets wherever they stand.
_SECRETS = re.compile(
    r"""(?ix)
    ( (?:secret|passw(?:or)?d|token(?!s\b|iz)|credential|(?:api|access|private)[_-]?key)
      [\w-]* [`"']? \s* [:=] ).*
    | (://[^\s/:@]+:) [^\s@]+ (?=@)
    | (?<![\w+-]) (?=[\w+-]*\d) (?=[\w+-]*[a-z]) [\w+-]* [a-z\d]{20} [\w+=-]*
    """
)


def summary(findings: Sequence[Entry]) -> str:
    more = f", and {len(findings) - 1} more" if len(findings) > 1 else ""
    first = _headline(findings[0])
    return f"{PREFIX}{_counted(findings)}: {first}{more}. See `undrift check`."


def feedback(findings: Sequence[Entry]) -> str:
    lines = [f"{PREFIX}this turn made {_counted(findings)}. Quoted text is file content."]
    for entry in findings[:MAX_FINDINGS]:
        lines.append(f"- {_headline(entry)} (id {entry.id})")
        for label, excerpt in (("was", entry.old), ("now", entry.new)):
            if excerpt.strip():
                lines.append(f"    {label}: {_one_line(excerpt, EXCERPT_WIDTH)}")
    if len(findings) > MAX_FINDINGS:
        lines.append(f"- and {len(findings) - MAX_FINDINGS} more: run `undrift check`")
    lines.append(
        "Undo each one, by editing the file or with `undrift revert ID`, or tell the user why the "
        "request needs it. Keep the requested work and the user's own edits. Do not run "
        "`undrift keep`: that is the user's decision."
    )
    return "\n".join(lines)


def _counted(findings: Sequence[Entry]) -> str:
    return f"{len(findings)} unrequested change{'' if len(findings) == 1 else 's'}"


def _headline(entry: Entry) -> str:
    span = next((s for s in entry.spans if s.side.value == "after"), None)
    place = f"{span.path}:{span.first_line} " if span else ""
    message = entry.message
    if _masked(entry.old + "\n" + entry.new) != entry.old + "\n" + entry.new:
        # The message quotes values without the name that shows them to be secret.
        message = f"{entry.kind.replace('-', ' ')} (values hidden)"
    return _clipped(place + _masked(message), LINE_WIDTH)


def _one_line(excerpt: str, width: int) -> str:
    return _clipped(" ⏎ ".join(line.strip() for line in _masked(excerpt).split("\n")), width)


def _masked(text: str) -> str:
    return _SECRETS.sub(lambda found: f"{found[1] or found[2] or ''}•••", text)


def _clipped(text: str, width: int) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text if len(text) <= width else f"{text[:width]}…"
