"""A report as GitHub Actions workflow commands, which show as annotations on a pull request.

The runner looks for `##[` anywhere in a line that is no command. So users' text stands only inside
commands, with its line breaks escaped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from undrift.engine.formats.paths import is_office
from undrift.engine.report.integrity import percent
from undrift.engine.report.model import Entry, Report, Severity, Side, Span, urgency
from undrift.reporting.plain import safe
from undrift.reporting.wording import verdict_counts

# Of each level, for one step: docs.github.com/rest/checks/runs.
MAX_SHOWN = 10

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_DATA_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_DATA = str.maketrans(_DATA_ESCAPES)
_PROPERTY = str.maketrans({**_DATA_ESCAPES, ":": "%3A", ",": "%2C"})


def workflow_commands(
    report: Report, absent: Collection[str], folder: PurePosixPath
) -> Iterator[str]:
    """`absent` are the deleted files. `folder` is where the report's paths start."""
    commands = [_annotation(e, absent, folder) for e in sorted(report.findings, key=urgency)]
    for file in report.unchecked:
        path = folder / file.path
        properties = {"title": "undrift: not checked", "file": path}
        commands.append(_command("warning", properties, f"{path} was not checked: {file.reason}"))
    counts = Counter(command.partition(" ")[0] for command in commands)
    if max(counts.values(), default=0) > MAX_SHOWN:
        text = f"GitHub shows {MAX_SHOWN} of each level. This step's log has all {len(commands)}."
        yield _command("notice", {"title": "undrift: more in the log"}, text)
    yield from commands
    yield f"undrift: {verdict_counts(report)}, {percent(report.integrity)} intact"


def _annotation(entry: Entry, absent: Collection[str], folder: PurePosixPath) -> str:
    properties: dict[str, object] = {"title": f"undrift: {entry.kind}"}
    spans = [span for span in entry.spans if span.side == Side.AFTER] or entry.spans
    place = ""
    if span := min(spans, key=lambda span: span.path in absent, default=None):
        properties["file"] = folder / span.path
        # The job's log shows the message alone.
        place = f"{folder / span.path}: "
        if span.path not in absent and not is_office(span.path):
            properties |= _position(span)
            place = f"{folder / span.path}:{span.first_line}: "
    text = [f"{place}{entry.message}"]
    for sign, excerpt in (("-", entry.old), ("+", entry.new)):
        text += (f"{sign} {line}" for line in excerpt.splitlines())
    text.append(f"{entry.reason} (id {entry.id})")
    name = _COMMANDS.get(entry.severity or Severity.INFO, "notice")
    return _command(name, properties, "\n".join(text))


def _position(span: Span) -> dict[str, int]:
    position = {"line": span.first_line, "endLine": span.last_line}
    # GitHub takes columns only within one line.
    if span.first_line == span.last_line and span.start_column < span.end_column:
        position |= {"col": span.start_column + 1, "endColumn": span.end_column + 1}
    return position


def _command(name: str, properties: Mapping[str, object], data: str) -> str:
    pairs = (f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    line = f"::{name} {','.join(pairs)}::{data.translate(_DATA)}"
    return "\t".join(map(safe, line.split("\t")))
