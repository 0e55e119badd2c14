"""The text that a report's entries removed and added."""

from __future__ import annotations

from undrift.engine.office.texts import text_of
from undrift.engine.report.model import Entry, Report, Side, Span


def lines_of(path: str, data: bytes | None, *, like: bytes | None = None) -> list[str]:
    text = text_of(path, data or b"", like=like)
    return text.content.split("\n") if text else []


class Excerpts:
    def __init__(self, report: Report) -> None:
        self._files = {Side.BEFORE: report.before, Side.AFTER: report.after}
        self._lines: dict[tuple[Side, str], list[str]] = {}

    def text(self, entry: Entry, side: Side) -> str:
        """Exactly what the entry's spans cover."""
        parts = []
        for span in entry.spans:
            if span.side == side and (lines := self._covered(span)):
                lines[-1] = lines[-1][: span.end_column]
                lines[0] = lines[0][span.start_column :]
                parts += lines
        return "\n".join(parts).strip()

    def lines(self, entry: Entry, side: Side, path: str) -> list[str]:
        """The whole lines in one file, without their indentation and without blank ones."""
        spans = (span for span in entry.spans if (span.side, span.path) == (side, path))
        return [line.strip() for span in spans for line in self._covered(span) if line.strip()]

    def _covered(self, span: Span) -> list[str]:
        key = span.side, span.path
        if key not in self._lines:
            data, after = (self._files[side].get(span.path) for side in (span.side, Side.AFTER))
            self._lines[key] = lines_of(span.path, data, like=after)
        return self._lines[key][span.first_line - 1 : span.last_line]
