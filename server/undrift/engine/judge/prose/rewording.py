"""The text was reworded, translated or summed up.

Its figures, names, links and code were compared with the old text, and any that changed are
findings of their own. Whether the new words mean the same takes a reader.
"""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import Change
from undrift.engine.formats.base import Family
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.prose.texts import MAX_CHARACTERS, is_too_long, rewordings_of
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Unchecked
from undrift.engine.request.model import Request

_RISK = 0.25


def propose(case: Case, claims: Claims) -> Iterator[Proposal | Unchecked]:
    if (request := case.request) is None:
        return
    for file in filter(is_too_long, case.diff.files if request.asks_for_rewording else ()):
        limit = f"{MAX_CHARACTERS:,} characters"
        yield Unchecked(file.path, f"its facts were not compared, because it has over {limit}")
    files = [text.file for text in rewordings_of(case)]
    for file in [each for each in files if request.asked.names_path(each.path)] or files:
        changes = [change for change in case.changes_by_file[file] if claims.is_open(change)]
        if changes := _in_named_sections(request, list(filter(_is_wording, changes))):
            lines = count(shapes.count_lines(changes), "line")
            yield Proposal(
                Kind.FILE_ADDED if file.created else Kind.TEXT_CHANGED,
                Stance.UNDECIDED,
                "Its figures, names and links were compared, but not its meaning",
                changes,
                None if file.created else f"Reworded {lines} of {file.path}",
                risk=_RISK,
            )


def _is_wording(change: Change) -> bool:
    """Beside its texts, a file of data has settings and times, which are no part of the wording."""
    if change.new.file.family is Family.PROSE or not change.site:
        return True
    return any(char.isalpha() for c in change.site.changes for char in c.old.text + c.new.text)


def _in_named_sections(request: Request, changes: list[Change]) -> list[Change]:
    """Where a heading's word is in the request by chance, most of the work is elsewhere."""
    titles = {change: _titles(change) for change in changes}
    named = set(filter(request.names_section, {title for own in titles.values() for title in own}))
    inside = [change for change in changes if not named.isdisjoint(titles[change])]
    return inside if 2 * len(inside) >= len(changes) else changes


def _titles(change: Change) -> list[str]:
    old = change.old
    units = old.structure.units_at(old.core.start if old.tokens else max(old.range.start - 1, 0))
    return [unit.name for unit in units if unit.kind == "section"]
