"""The signals that come from what an item looks like, whatever was asked."""

from __future__ import annotations

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats.base import Family, Role
from undrift.engine.judge import shapes
from undrift.engine.judge.weighing.profile import Profile
from undrift.engine.judge.weighing.survey import Survey
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import is_identifier, stems, stems_of, words_of

Signals = dict[str, float]

_WHOLE_FILE = (Kind.FILE_ADDED, Kind.FILE_DELETED)


def many(number: float) -> float:
    """From 0 for none, through 0.5 for two, towards 1."""
    return number / (number + 2)


def form_signals(survey: Survey, profile: Profile) -> Signals:
    item, first, last = profile.item, profile.changes[0], profile.changes[-1]
    mine = set(item.changes)
    beside = [change for change in survey.hunks[first.hunk][:100] if change not in mine]
    on_line = [c for c in beside if first.site and c.site is first.site]
    is_definition = last.whole_unit is not None and last.whole_unit.kind != "variable"
    return {
        "size": many(profile.size / 8),
        "in a test": profile.in_test and item.kind is not Kind.TEST_WEAKENED,
        "docs beside code": survey.touches_code and item.file.family is Family.PROSE,
        "data beside code": survey.touches_code and item.file.family is Family.DATA,
        "an import": all(shapes.is_import(change.main) for change in profile.changes[:20]),
        "in moved text": first.move is not None,
        "a whole definition": is_definition or item.kind in _WHOLE_FILE,
        "only adds": item.kind is not Kind.LOGIC_CHANGED
        and not any(c.old.tokens for c in profile.changes),
        "line rewritten": many(len(on_line)),
        "hunk loses code": many(
            sum(bool(c.old.tokens) and c.role is not Role.COMMENT for c in beside)
        ),
        "hunk gains text": many(sum(bool(change.new.tokens) for change in beside)),
        **_slip_signals(profile),
        **_loss_signals(survey, profile),
        **_name_signals(survey, profile),
    }


def is_textbook_slip(profile: Profile) -> bool:
    """One number or operator, one whole comment or one guard, and nothing else."""
    change, kind = profile.changes[-1], profile.item.kind
    if kind is Kind.COMMENT_LOST or (change.op is Op.DELETE and not change.site):
        return kind is Kind.COMMENT_LOST or _is_safeguard(change)
    old, new = change.old.tokens, change.new.tokens
    if kind is Kind.LOGIC_CHANGED and {*old, *new} <= {"not", "!", "await"}:
        return True
    is_one_token = len(profile.changes) == len(old) == len(new) == 1
    return (
        is_one_token and change.new.file.family is Family.CODE and not any(map(is_name, old + new))
    )


def _slip_signals(profile: Profile) -> Signals:
    first, kind = profile.changes[0], profile.item.kind
    is_logic, is_test = kind is Kind.LOGIC_CHANGED, kind is Kind.TEST_WEAKENED
    functions = (unit for unit in profile.units[:1] if unit.kind == "function")
    return {
        "in a signature": first.site is not None and any(map(profile.changes_header, functions)),
        "operator for operator": is_logic and len(first.old.tokens) == len(first.new.tokens) == 1,
        "a classic slip": is_logic and shapes.is_classic_slip(profile.changes),
        "a number": kind is Kind.VALUE_CHANGED and first.role is Role.BODY,
        "a string": first.role is Role.STRING,
        "switches a check off": is_test and shapes.switches_off(profile.changes),
        "loosens a check": is_test and shapes.loosens(profile.changes),
    }


def _loss_signals(survey: Survey, profile: Profile) -> Signals:
    first, last = profile.changes[0], profile.changes[-1]
    lost = {word for word in profile.removed if stems(word) or not is_name(word)}
    kept = [word for word in lost if survey.written[word] > (word in profile.added)]
    is_comment, is_deletion = first.role is Role.COMMENT, last.op is Op.DELETE
    about_lost_code = len(stems_of(profile.removed) & survey.lost_from_code) if is_comment else 0
    return {
        "has a replacement": is_deletion and last.counterpart is not None,
        "its words survive": len(kept) / len(lost) if lost else 0,
        "a safeguard": is_deletion and _is_safeguard(last),
        "part of a line": first.site is not None and profile.item.kind is Kind.CODE_LOST,
        "part of a comment": is_comment and shapes.is_partial_comment(first),
        "commented-out code": is_comment and shapes.reads_as_code(first.old.text),
        "a comment says less": many(len(stems_of(profile.removed) - stems_of(profile.added)) / 2)
        * is_comment,
        "its subject changed": many(2 * about_lost_code),
    }


def _name_signals(survey: Survey, profile: Profile) -> Signals:
    """Whether the names that it brings or takes away are used by anything else."""
    names, lexicon = _offered_names(profile), survey.lexicon
    stays = {name for name in names if lexicon.untouched(name)}
    added_too = {name for name in names if survey.added[name] > (name in profile.added)}
    removed_too = {name for name in names if survey.removed[name] > (name in profile.removed)}
    brings, takes = not profile.removed and not profile.in_test, not profile.added
    new_names = [w for w in profile.added - names if is_identifier(w) and not lexicon.before(w)]
    return {
        "nothing uses it": brings and bool(names) and not stays and not added_too,
        "its users went too": takes and bool(removed_too - stays),
        "still in use": takes and bool(stays) and stays == names,
        "uses an unknown name": any(survey.added[name] == 1 for name in new_names),
    }


def _offered_names(profile: Profile) -> set[str]:
    """The names by which other code would use what an item adds or removes."""
    kind, first = profile.item.kind, profile.changes[0]
    if kind is Kind.DEPENDENCY_CHANGED:
        return {word for word in profile.own if is_name(word) and len(word) > 2}
    names = {change.whole_unit.name for change in profile.changes if change.whole_unit}
    if kind in _WHOLE_FILE:
        names.update(words_of(profile.item.file.path.rpartition("/")[2].partition(".")[0]))
    elif "#include" not in first.main.text and shapes.is_import(first.main):
        names.update(words_of(first.main.text.partition(" from ")[0])[-1:])
    return {name for name in names if name.isidentifier()}


def _is_safeguard(change: Change) -> bool:
    return change.whole_unit is None and shapes.GUARD.match(change.old.text) is not None
