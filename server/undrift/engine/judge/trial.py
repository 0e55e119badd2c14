"""Tries edits on a file before they are proposed."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine import effort
from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Range, Source
from undrift.engine.formats.formats import read_versions
from undrift.engine.report.patch import Edit, splice

_WORK_PER_CHARACTER = 2


def parses_with(file: FilePair, edits: Sequence[Edit]) -> bool:
    """Whether the file is free of new faults once these edits are made."""
    content = file.new.source.content
    effort.book(file.path, _WORK_PER_CHARACTER * len(content))
    in_place = [edit for edit in edits if edit.carries is None and edit.order >= 0]
    old, new = file.old.source, Source(splice(content, 0, len(content), in_place))
    whole = Range(0, len(new.content))
    before, after = read_versions(file.path, old, new, [(Range(0, len(old.content)), whole)])
    return after.broken_since(before, [whole]) is None and not after.limitation
