"""A record that now says what the request wanted added, and no longer what it said."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op, Place
from undrift.engine.formats.base import Family
from undrift.engine.judge.documents.conditions import record_at
from undrift.engine.judge.items import Case, grouped
from undrift.engine.judge.overwrites import claim_overwritten
from undrift.engine.judge.phrases import code
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import stems_of, words_of

_MAX_CHANGES = 60


def claim_overwritten_records(case: Case) -> None:
    request, changes = case.request, case.open_changes
    if not request or not case.is_about_documents or len(changes) > _MAX_CHANGES:
        return
    if request.wants(Intent.REPLACE, Intent.RENAME, Intent.REMOVE):
        return
    updates = [
        c for c in changes if c.op is Op.UPDATE and not c.move and c.old.file.family is Family.DATA
    ]
    for (file, was), edits in grouped(updates, lambda c: (c.old.file, record_at(c.old))).items():
        now = record_at(edits[0].new)
        if not was or not now or len(file.new.records) > len(file.old.records):
            continue
        old, new = edits[0].old.at(was), edits[0].new.at(now)
        inside = [
            c
            for c in changes
            if c.old.file is file and was.covers(c.old.range) and now.covers(c.new.range)
        ]
        if _is_another_record(request, old, new, edits) and all(map(case.is_open, inside)):
            claim_overwritten(case, inside, old, new, code(_name(old)), code(_name(new)))


def _is_another_record(request: Request, old: Place, new: Place, edits: Sequence[Change]) -> bool:
    """Several fields changed, the request has the new words, and none that picks the old record."""
    was, now = stems_of(words_of(old.text)), stems_of(words_of(new.text))
    asked = request.asked.stems
    elsewhere = stems_of(
        words_of(
            old.source.content[: old.range.start][-5000:]
            + old.source.content[old.range.end :][:5000]
        )
    )
    is_picked = not (was - elsewhere).isdisjoint(asked)
    return len(edits) > 1 and len(was - now) > 1 and len((now - was) & asked) > 1 and not is_picked


def _name(record: Place) -> str:
    return record.units[-1].name if record.units else record.text
