"""A code fence, an edit marker or a piece of the assistant's reply was written into a file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change, FilePair
from undrift.engine.formats.base import Role
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.wording import code
from undrift.engine.report.kinds import Kind

_MAX_CHAT_LINES = 6
_FENCE = re.compile(r"^[^\S\n]*```[\w+#.-]*[^\S\n]*$", re.MULTILINE)
_EDIT_MARKER = re.compile(r"^(<{7} \w|>{7} \w|\*\*\* (Begin|End) Patch)", re.MULTILINE)
_CHAT = re.compile(
    r"\s*((sure|certainly|of course|okay)[,!]|here(['’]s| is| are) (the|your|an?) "
    r"(updated|revised|complete|full|corrected|modified"
    r"|fixed|new|sorted|converted|edited|rewritten)"
    r"|(let me know if|i hope this helps|would you like me to)\b"
    r"|i(['’]ve| have) (updated|added|made|changed))",
    re.IGNORECASE,
)
_MAY_HOLD_FENCES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".rmd", ".qmd", ".adoc")


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    for file, changes in grouped(claims.open, lambda change: change.new.file).items():
        added = [change for change in shapes.added_pieces(changes) if change.role is Role.BODY]
        if stray := sorted(set(_stray(file, added)), key=lambda change: change.new.range):
            message = f"Wrote chat text into {file.path}: {code(stray[0].new.text)}"
            reason = "It belongs to the assistant's reply, not to the file"
            yield Proposal(Kind.CHAT_TEXT, Stance.DAMAGE, reason, stray, message)


def _stray(file: FilePair, added: Sequence[Change]) -> Iterator[Change]:
    content, fences = file.new.source.content, _fences(file, added)
    yield from fences
    for change in added:
        is_marker = len(change.new.lines) <= 2 and _EDIT_MARKER.search(change.new.text)
        if is_marker or (_CHAT.match(change.new.text) and _is_at_edge(change, content)):
            yield change
    if fences and _is_at_edge(fences[0], content):
        opening = fences[0].new.range.start
        yield from (c for c in added if c.new.range.end <= opening < len(content) / 2)
    if fences[1:] and _is_at_edge(fences[-1], content):
        yield from (c for c in added if c.new.range.start >= fences[-1].new.range.end)


def _fences(file: FilePair, added: Sequence[Change]) -> list[Change]:
    """Where a format has fences of its own, only a pair around the whole file is stray."""
    fences = [
        c
        for c in added
        if _FENCE.fullmatch(c.new.text.strip()) and not c.new.structure.regions(c.new.core)[1:]
    ]
    if not file.path.lower().endswith(_MAY_HOLD_FENCES):
        return [] if fences and _FENCE.search(file.old.source.content) else fences
    if len(fences) < 2 or fences[0].hunk == fences[-1].hunk:
        return []
    ends = [fences[0], fences[-1]]
    return ends if all(_is_at_edge(end, file.new.source.content) for end in ends) else []


def _is_at_edge(change: Change, content: str) -> bool:
    start, end = change.new.range
    return min(content.count("\n", 0, start), content.count("\n", end)) <= _MAX_CHAT_LINES
