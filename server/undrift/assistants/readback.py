"""What the user and the assistant are told about drift at the end of a turn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from undrift.assistants import launchers
from undrift.assistants.adapter import PREFIX
from undrift.engine.formats.paths import is_office
from undrift.engine.text.secrets import masked

if TYPE_CHECKING:
    from undrift.engine.report.model import Entry
    from undrift.workspace.views import TurnView


# Together these keep feedback under the 10,000 characters that Claude Code takes from a hook.
MAX_FINDINGS = 12
LINE_WIDTH = 200
EXCERPT_WIDTH = 160


def summary(findings: Sequence[Entry], to_review: int, suggestion: str | None) -> str:
    if not findings:
        return f"{PREFIX}{suggestion} See {_where('report')}."
    more = f", and {len(findings) - 1} more" if len(findings) > 1 else ""
    first = _headline(findings[0])
    advice = f" {suggestion}" if suggestion else ""
    counts = f"{len(findings)} unrequested" + (f", {to_review} to review" if to_review else "")
    return f"{PREFIX}{counts}: {first}{more}.{advice} See {_where('check')}."


def not_checked(turn: TurnView) -> str:
    """What the user should hear at once, though it is no finding."""
    if not turn.is_judged:
        return "This turn is large, and is being judged in the background. See `undrift check`."
    if turn.lost:
        lost = _clipped(", ".join(turn.lost), LINE_WIDTH)
        return f"This turn deleted ignored files, of which there is no copy: {lost}"
    if office := [file for file in turn.unchecked if is_office(file.path)]:
        causes = (f"{file.path} was not checked: {file.reason}." for file in office)
        return _clipped(" ".join(causes), LINE_WIDTH)
    return ""


def late_findings(turn: int, findings: Sequence[Entry]) -> str:
    more = f", and {len(findings) - 1} more" if len(findings) > 1 else ""
    found = f"The reviewer found {_counted(findings)} in turn {turn}"
    return f"{found}: {_headline(findings[0])}{more}. See `undrift check`."


def feedback(findings: Sequence[Entry]) -> str:
    lines = [f"{PREFIX}this turn made {_counted(findings)}. Quoted text is file content."]
    for entry in findings[:MAX_FINDINGS]:
        lines.append(f"- {_headline(entry)} (id {entry.id})")
        if entry.rule == "reviewer":
            lines.append(f"    a reviewer's opinion: {_one_line(entry.reason, EXCERPT_WIDTH)}")
        for label, excerpt in (("was", entry.old), ("now", entry.new)):
            if excerpt.strip():
                lines.append(f"    {label}: {_one_line(excerpt, EXCERPT_WIDTH)}")
    if len(findings) > MAX_FINDINGS:
        lines.append(f"- and {len(findings) - MAX_FINDINGS} more: see {_where('check')}")
    by_command = " or with `undrift revert ID`" if launchers.can_be_typed() else ""
    lines.append(
        f"Undo each one, by editing the file{by_command}, or tell the user why the "
        "request needs it. Keep the requested work and the user's own edits. Do not run "
        "`undrift keep`: that is the user's decision."
    )
    return "\n".join(lines)


def _where(command: str) -> str:
    return f"`undrift {command}`" if launchers.can_be_typed() else "the undrift view in the editor"


def _counted(findings: Sequence[Entry]) -> str:
    return f"{len(findings)} unrequested change{'' if len(findings) == 1 else 's'}"


def _headline(entry: Entry) -> str:
    span = next((s for s in entry.spans if s.side.value == "after"), None)
    place = f"{span.path}:{'' if is_office(span.path) else span.first_line} " if span else ""
    message = entry.message
    if masked(entry.old + "\n" + entry.new) != entry.old + "\n" + entry.new:
        # The message quotes values without the name that shows them to be secret.
        message = f"{entry.kind.replace('-', ' ')} (values hidden)"
    return _clipped(place + masked(message), LINE_WIDTH)


def _one_line(excerpt: str, width: int) -> str:
    return _clipped(" ⏎ ".join(line.strip() for line in masked(excerpt).split("\n")), width)


def _clipped(text: str, width: int) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text if len(text) <= width else f"{text[:width]}…"
