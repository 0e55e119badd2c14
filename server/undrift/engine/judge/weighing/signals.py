"""What speaks for and against each item, as named numbers that `weights.py` puts a price on."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

from undrift.engine import effort
from undrift.engine.judge.items import Case, Item
from undrift.engine.judge.weighing.evidence import Evidence, either
from undrift.engine.judge.weighing.form import Signals, form_signals, is_textbook_slip, many
from undrift.engine.judge.weighing.profile import MAX_CHANGES
from undrift.engine.judge.weighing.survey import Survey, lines_of
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import is_name

_WORK_PER_ITEM, _WORK_PER_CHANGE = 1200, 30
_IN_SIGHT = 10  # lines
_LAYOUT = (Kind.FORMATTING, Kind.QUOTE_STYLE, Kind.LINE_ENDS, Kind.LOOK_ALIKE)
_SCORED_AS = {Kind.FILE_DELETED: Kind.CODE_LOST, Kind.FILE_ADDED: Kind.ADDED}
_ASKED_BY = {
    Kind.CODE_LOST: (Intent.REMOVE,),
    Kind.FILE_DELETED: (Intent.REMOVE, Intent.MOVE),
    Kind.COMMENT_LOST: (Intent.COMMENTS,),
    Kind.COMMENT_CHANGED: (Intent.COMMENTS,),
    Kind.RENAMED: (Intent.RENAME,),
    Kind.MOVED: (Intent.MOVE,),
    Kind.FORMATTING: (Intent.FORMAT,),
    Kind.ADDED: (Intent.ADD,),
    Kind.FILE_ADDED: (Intent.ADD, Intent.MOVE),
    Kind.DEPENDENCY_CHANGED: (Intent.DEPENDENCIES,),
    Kind.SUPPRESSION_ADDED: (Intent.SILENCE,),
    Kind.TEST_WEAKENED: (Intent.SILENCE,),
}


@dataclass(frozen=True)
class Reading:
    """All that is known about one item."""

    item: Item
    evidence: Evidence
    signals: Signals
    source: Item | None  # the item that it most plainly follows from
    support: float
    firmness: float
    in_documents: bool
    may_be_work: bool


def read_items(case: Case, request: Request) -> list[Reading]:
    """The undecided items, and the explained ones that they may follow from."""
    items = [
        item
        for item in case.items
        if item.changes and not (item.verdict and (item.verdict.severity or item.kind in _LAYOUT))
    ]
    if all(item.verdict for item in items):
        return []
    effort.book_all((item.file.path, _work_on(item)) for item in items)
    survey = Survey(case, request, items)
    readings = [_reading(survey, number) for number in range(len(items))]
    if request.only_formats and any(map(_is_requested_layout, case.items)):
        return [replace(reading, may_be_work=False) for reading in readings]
    return readings


def _is_requested_layout(item: Item) -> bool:
    return item.kind in _LAYOUT and item.verdict is not None and item.verdict.severity is None


def _work_on(item: Item) -> int:
    return _WORK_PER_ITEM + _WORK_PER_CHANGE * min(len(item.changes), MAX_CHANGES)


def _reading(survey: Survey, number: int) -> Reading:
    item, in_documents = survey.items[number], survey.case.is_about_documents
    signals = {
        "always": 1,
        _SCORED_AS.get(item.kind, item.kind).code: 1,
        **_request_signals(survey, number),
        **_link_signals(survey, number),
        **_turn_signals(survey, number),
        **form_signals(survey, survey.profiles[number]),
        **(_document_signals(survey, number) if in_documents else {}),
    }
    strength, source = max(survey.supports[number])
    return Reading(
        item,
        survey.evidence[number],
        signals,
        source=survey.items[source] if strength else None,
        support=strength,
        firmness=survey.request.firmness,
        in_documents=in_documents,
        may_be_work=survey.may_be_work(number),
    )


def _request_signals(survey: Survey, number: int) -> Signals:
    evidence, profile, request = survey.evidence[number], survey.profiles[number], survey.request
    own = either(evidence.own.values())
    best = (w for term, w in evidence.terms.items() if w >= survey.best_for_term[term])
    return {
        "request in the change": own,
        "request on its line": either(evidence.line.values()),
        "request names its symbol": either(evidence.symbol.values()),
        "request leads here": evidence.reached,
        "request names its file": evidence.file,
        "best answer to a word": either(best),
        "only answer to a word": either(
            w for t, w in evidence.terms.items() if survey.answers_to_term[t] == 1
        ),
        "kind of work asked": request.wants(*_ASKED_BY.get(profile.item.kind, ())),
        "rework asked": request.wants(Intent.REWORK, Intent.MOVE),
        "sweep asked": request.wants(Intent.EVERYWHERE, Intent.FORMAT),
        "passing tests asked": request.wants(Intent.PASS_TESTS) and profile.in_test,
        "removal allowed": survey.may_remove,
        "its removal asked": request.wants(Intent.REMOVE, Intent.REPLACE) * own,
        "long request": many(len(request.asked.stems) / 8),
    }


def _link_signals(survey: Survey, number: int) -> Signals:
    profile, evidence, supports = (
        survey.profiles[number],
        survey.evidence[number],
        survey.supports[number],
    )
    mates = [n for n in survey.neighbours[profile.hunk][:50] if n != number]
    beside = (other for other, weight in survey.links.place[number].items() if weight >= 0.7)
    best_beside = max((survey.evidence[other].direct for other in beside), default=0)
    return {
        "shares a new name": supports.names.strength,
        "uses or is used": supports.uses.strength,
        "same edit elsewhere": supports.edits.strength,
        "shares words": supports.words.strength,
        "near the work": supports.place.strength,
        "unsupported": (1 - evidence.strength) * math.prod(1 - s.strength for s in supports[:4]),
        "answered beside it": max(best_beside - evidence.direct, 0),
        "a lone slip": (not mates and is_textbook_slip(profile)) * (1 - evidence.direct),
        "hunk is requested": max((survey.evidence[n].strength for n in mates), default=0),
        "hunk follows": max((max(survey.supports[n][:3]).strength for n in mates), default=0),
    }


def _turn_signals(survey: Survey, number: int) -> Signals:
    item, group = survey.items[number], survey.groups[number]
    hunk = survey.hunks[survey.profiles[number].hunk]
    in_file, (start, stop) = survey.hunk_lines[hunk[0].new.file], lines_of(hunk)
    at = bisect_left(in_file, (start, stop))
    gaps = [
        max(a - stop, start - b)
        for a, b in (*in_file[max(at - 1, 0) : at], *in_file[at + 1 : at + 2])
    ]
    return {
        "request is answered": survey.best,
        "request is vague": survey.best < 0.5,
        "request is about other code": survey.matcher.names_untouched_code,
        "its like answer better": survey.best_of_kind[item.kind] - survey.evidence[number].direct,
        "only change to the source": survey.source_items <= {item},
        "far from other work": bool(gaps) and min(gaps) > _IN_SIGHT,
        "alone in its file": not gaps,
        "group's share": group.bulk / survey.bulk,
        "group's evidence": group.evidence / max(survey.best, 0.2),
        "other doubtful groups": many(survey.other_doubtful_groups(number)),
        "many items": many(len(survey.items) / 4),
        "others of its kind": many(max(survey.kinds[item.kind] - 1, 0)),
    }


def _document_signals(survey: Survey, number: int) -> Signals:
    profile = survey.profiles[number]

    def asked(words: set[str]) -> float:
        return either(survey.matcher.match(words).values())

    record = asked(profile.record - profile.own)
    return {
        "new value asked": asked(profile.added - profile.removed),
        "old value asked": asked(profile.removed - profile.added),
        "its key or column asked": asked(profile.names),
        "its record asked": record,
        "key and record asked": record * asked(profile.names | profile.own),
        "a pattern is the work": survey.has_asked_work,
        "the turn only removes": not survey.added,
        "answered elsewhere": survey.best - survey.evidence[number].strength,
        "a whole line": not profile.changes[0].site,
        "loses a figure": not all(map(is_name, profile.removed - profile.added)),
    }
