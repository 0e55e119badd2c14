"""Many values changed by one rule: a factor, an offset, a time shift or a date format.

They are one change. Where the rule is beyond doubt, a value that changed in another way or was
left behind is a warning, and its repair writes what the rule gives.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from undrift.engine.collect import grouped
from undrift.engine.diff.forecast import LONG_LINE
from undrift.engine.diff.model import Change, Op, Place, Site
from undrift.engine.formats.base import Family, Field, Range, Structure
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.judge.tables import conditions, repairs, sweeps
from undrift.engine.judge.tables.repairs import Rewrite
from undrift.engine.judge.tables.transforms import SPELLINGS, Scaling, Transform, best_transform
from undrift.engine.judge.wording import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.numbers import decimal_mark, readings

_MAX_PATTERNS = 6
_MIN_MEMBERS = 3
_MIN_UNSTATED = 5  # values that must follow a rule which the request does not give, for a warning
_USUAL_SHARE = 0.7
_MAX_LINES = 2000  # of unchanged text that are searched for values left behind
_STRETCH = 250  # characters of a very long line that count as a line
_CURRENCIES = tuple("$€£¥")
_LABEL = re.compile(r"([^\W\d]+)([\W\d]*)$")
_NO_AMOUNT = re.compile(r"[°CF]|degrees?|min\w*|hours?")  # these do not scale with amounts
_UNIT = re.compile(r" ?([^\W\d]+|[%°$€£])")


@dataclass(frozen=True)
class _Value:
    place: Place
    sort: str  # "number", "time" or "date"
    column: str | None
    weight: int = 1

    @cached_property
    def slots(self) -> tuple[Hashable, Hashable, Hashable]:
        """Three ways to say which values are its like: by label, by unit, and by precision."""
        source, (start, end) = self.place.source, self.place.range
        before = source.content[max(source.starts[self.place.lines.start], start - 80) : start]
        word = _LABEL.search(before)
        position = len(re.findall(r"\d[\d.:]*", word[2] if word else before))
        unit, decimals = (
            _UNIT.match(source.content, end),
            re.search(r"[.,]\d\d?", self.place.text[-7:]),
        )
        precision = len(decimals[0]) if decimals and self.sort == "number" else 0
        sign = before[-1] if before.endswith(_CURRENCIES) else unit and unit[1]
        return self.column or (word and word[1], position), sign, precision


@dataclass(frozen=True)
class _Alteration:
    old: _Value
    new: _Value
    changes: list[Change]

    @property
    def texts(self) -> tuple[str, str]:
        return self.old.place.text, self.new.place.text


@dataclass(frozen=True)
class _Pattern:
    transform: Transform
    spelling: re.Pattern[str]
    members: list[_Alteration]
    others: list[_Alteration]


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    if case.request is None:
        return
    for _ in range(_MAX_PATTERNS):
        changes = sweeps.open_in_documents(claims)
        sites = list(dict.fromkeys(c.site for c in changes if c.site and c.op is not Op.LAYOUT))
        is_grouped = any(re.search(r"\d[^\w.]\d|\d\.\d{3}\b", site.old.text) for site in sites)
        spellings = SPELLINGS[::-1] if is_grouped else SPELLINGS[:1]
        found = [p for own in spellings for p in _patterns(case.request, claims, sites, own)]
        if not found:
            return
        best = max(found, key=lambda p: sum(c.weight for m in p.members for c in m.changes))
        yield from _judged(case, claims, case.request, best)


def _patterns(
    request: Request, claims: Claims, sites: Sequence[Site], spelling: re.Pattern[str]
) -> Iterator[_Pattern]:
    alterations = [found for site in sites for found in _alterations(claims, site, spelling)]
    for sort, alike in grouped(alterations, lambda each: each.old.sort).items():
        mark = decimal_mark(" ".join(" ".join(each.texts) for each in alike))
        every = [each.texts for each in alike for _ in range(each.old.weight)]
        transform = best_transform(sort, every, request.asked.numbers, mark) if alike[1:] else None
        if transform is None:
            continue
        members = [each for each in alike if transform.fits(*each.texts)]
        others = [each for each in alike if not transform.fits(*each.texts)]
        labels, is_stated = {m.old.slots[0] for m in members}, _is_stated(request, transform)
        rivals = _weight(each.old for each in others if each.old.slots[0] in labels)
        is_counted = not transform.figures and _is_shift(transform)  # up or down by one
        is_varied = len({m.texts for m in members}) >= _MIN_MEMBERS - (is_stated or is_counted)
        if request.wants(Intent.RENUMBER) and not _is_shift(transform):
            continue  # among numbers that changed places, a few fit some factor by chance
        if is_varied and _weight(m.old for m in members) >= (1 if is_stated else 3) * rivals:
            yield _Pattern(transform, spelling, members, others)


def _judged(case: Case, claims: Claims, request: Request, pattern: _Pattern) -> Iterator[Proposal]:
    spared = list(_spared(case, pattern))
    reach = _Reach(pattern, spared)
    members = _within_reach(case, pattern.members, reach)
    changes, size = [c for m in members for c in m.changes], _weight(m.old for m in members)
    message = f"Changed {count(size, 'value')} by one rule: {pattern.transform}"
    if not (reason := _why_requested(case, request, pattern, changes)):
        reason = "The request does not give this rule"
        yield Proposal(Kind.VALUE_CHANGED, Stance.UNDECIDED, reason, changes, message)
        return
    stating = [c for c in request.clauses if not c.numbers.isdisjoint(pattern.transform.figures)]
    is_the_work = not _is_shift(pattern.transform) or request.wants(Intent.RENUMBER)
    work = sweeps.Sweep(
        Kind.VALUE_CHANGED,
        Stance.REQUESTED,
        reason,
        changes,
        message,
        answers=stating or request.clauses[:1] * is_the_work,
        rewrite=partial(_rewritten, pattern, reach),
        is_rescale=_is_rescale(pattern.transform),
    )
    yield work
    if not work.answers:
        return  # the numbers above or below an insertion rightly move by other amounts
    if stating or size >= _MIN_UNSTATED:
        reason = f"The others are {pattern.transform}"
        evidence = [f"{count(size, 'value')} like it follow this rule"]
        deviations = _deviations(case, claims, work, pattern, reach)
        for fault in (*deviations, *_left_behind(case, work, pattern, reach, spared)):
            yield replace(fault, reason=reason, evidence=evidence)


def _why_requested(
    case: Case, request: Request, pattern: _Pattern, changes: Sequence[Change]
) -> str | None:
    if _is_stated(request, pattern.transform):
        return "They all follow the rule that the request gives"
    if not case.is_about_documents:
        return None
    values = (readings(member.new.place.text) for member in pattern.members[:_MIN_UNSTATED])
    if not _is_shift(pattern.transform) and any(map(request.asked.numbers.intersection, values)):
        return "They all changed in proportion to a value that the request gives"
    has_more_or_fewer = any(
        c.op in (Op.INSERT, Op.DELETE) and not c.site for c in case.diff.changes
    )
    if _is_shift(pattern.transform) and (has_more_or_fewer or request.wants(Intent.RENUMBER)):
        return "They were renumbered in step"
    if sweeps.is_only_answer(case, request, changes):
        return "They all follow one rule, and nothing else answers the request"
    return None


def _is_stated(request: Request, transform: Transform) -> bool:
    return not request.asked.numbers.isdisjoint(transform.figures)


def _is_shift(own: Transform) -> bool:
    """Whether it counts up or down, as ids and step numbers do."""
    return isinstance(own, Scaling) and own.factor == 1 and own.offset % 1 == 0


def _is_rescale(own: Transform) -> bool:
    return isinstance(own, Scaling) and own.factor != 1


def _weight(values: Iterable[_Value]) -> int:
    return sum(value.weight for value in values)


def _values_in(place: Place, spelling: re.Pattern[str], weight: int = 1) -> Iterator[_Value]:
    """A delimiter is no part of a number."""
    source, near = place.source, place.around(_STRETCH)
    for line in place.lines:
        whole = source.of_lines(line, line + 1)
        for name, cell in place.structure.cells(whole) or [Field("", whole)]:
            start, end = max(cell.start, near.start), min(cell.end, near.end)
            text = source.content[start:end]
            for found in spelling.finditer(text) if place.range.overlaps(Range(start, end)) else ():
                where = Range(start + found.start(), start + found.end())
                if place.range.covers(where):
                    yield _Value(place.at(where), found.lastgroup or "", name or None, weight)


def _alterations(claims: Claims, site: Site, spelling: re.Pattern[str]) -> Iterator[_Alteration]:
    """Values in order on both sides, with the changes that lie within each pair."""
    changes = [c for c in site.changes if claims.is_open(c) and c.op is not Op.LAYOUT]
    olds, news = (list(_values_in(p, spelling, changes[0].weight)) for p in (site.old, site.new))
    if len(olds) != len(news):
        updates = [change for change in changes[:50] if change.op is Op.UPDATE]
        olds = [v for v in olds if any(c.old.range.overlaps(v.place.range) for c in updates)]
        news = [v for v in news if any(c.new.range.overlaps(v.place.range) for c in updates)]
    position = 0
    for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
        while position < len(changes) and changes[position].old.range.end < old.place.range.start:
            position += 1
        within = [
            c
            for c in changes[position : position + 8]
            if c.old.range.overlaps(old.place.range) or c.new.range.overlaps(new.place.range)
        ]
        if old.place.text != new.place.text and old.sort == new.sort and within:
            position = changes.index(within[-1], position) + 1
            yield _Alteration(old, new, within)


def _spared(case: Case, pattern: _Pattern) -> Iterator[_Value]:
    """The values that the rule would have changed, and that are as they were."""
    transform, sort = pattern.transform, pattern.members[0].old.sort
    for file in dict.fromkeys(member.new.place.file for member in pattern.members):
        pieces = list(sweeps.untouched(case, file))
        lines = dict.fromkeys(line for piece in pieces for line in piece.lines)
        stretches = [part for line in lines for part in _stretches(file.new, line)]
        starts = [piece.range.start for piece in pieces]
        step = len(stretches) // _MAX_LINES + 1
        for stretch in stretches[::step]:
            whole = Place(file, file.new, stretch)
            for value in _values_in(whole, pattern.spelling, step * sweeps.weight_at(case, whole)):
                text, where = value.place.text, value.place.range
                is_untouched = pieces[bisect_right(starts, where.start) - 1].range.covers(where)
                is_due = value.sort == sort and not transform.fits(text, text)
                if is_untouched and is_due and transform.apply(text):
                    yield value


def _stretches(structure: Structure, line: int) -> list[Range]:
    """The line, in parts if it is very long and no row of a table."""
    start, end = whole = structure.source.of_lines(line, line + 1)
    if whole.size <= LONG_LINE or structure.cells(whole):
        return [whole]
    return [Range(n, min(n + _STRETCH, end)) for n in range(start, end, _STRETCH)]


class _Reach:
    """Which values the rule applies to, learned from those that it was and was not applied to."""

    def __init__(self, pattern: _Pattern, spared: Sequence[_Value]) -> None:
        self._applied = [_slots(n, (m.old for m in pattern.members)) for n in range(3)]
        # The column may have been renamed along with its values.
        self._applied[0] |= _slots(0, (member.new for member in pattern.members))
        self._spared = [_slots(n, spared) for n in range(3)]
        self._ranked = sorted(range(3), key=lambda n: (self._applied[n] & self._spared[n]).total())

    def share(self, value: _Value) -> float:
        """How many of its like the rule was applied to, by the sharpest way of telling likeness."""
        shares = (self._share(n, value.slots[n]) for n in self._ranked)
        return next((share for share in shares if share is not None), 0)

    def surely_includes(self, value: _Value) -> bool:
        label, unit, precision = (self._applied[n][slot] for n, slot in enumerate(value.slots))
        has_peers = max(label, unit * bool(value.slots[1])) > 1 and precision > 0
        is_label_spared = self._share(0, value.slots[0]) == 0
        return has_peers and self.share(value) >= _USUAL_SHARE and not is_label_spared

    def _share(self, n: int, slot: Hashable) -> float | None:
        applied, spared = self._applied[n][slot], self._spared[n][slot]
        return applied / (applied + spared) if applied + spared > 1 else None


def _slots(number: int, values: Iterable[_Value]) -> Counter[Hashable]:
    counts = Counter[Hashable]()
    for value in values:
        counts[value.slots[number]] += value.weight
    return counts


def _within_reach(case: Case, members: list[_Alteration], reach: _Reach) -> list[_Alteration]:
    """Fitting does not excuse a value in another column or unit, or outside the condition."""
    usual = [member for member in members if reach.share(member.old) > 0.5]
    members = usual if 3 * len(usual) > 2 * len(members) else members
    ((unit, times),) = Counter(member.old.slots[1] for member in members).most_common(1)
    if unit and times >= _USUAL_SHARE * len(members):
        members = [
            m for m in members if m.old.slots[1] in (unit, None) or m.old.slots[1] != m.new.slots[1]
        ]
    amounts = [member for member in members if not _NO_AMOUNT.fullmatch(str(member.old.slots[1]))]
    is_prose = members[0].old.place.file.family is Family.PROSE
    members = amounts if is_prose and 2 * len(amounts) > len(members) else members
    by_file = grouped((member.changes[0] for member in members), lambda change: change.old.file)
    strays = {c for changes in by_file.values() for c in conditions.strays(case, changes)[1]}
    return [member for member in members if member.changes[0] not in strays] or members


def _deviations(
    case: Case, claims: Claims, work: Proposal, pattern: _Pattern, reach: _Reach
) -> Iterator[Proposal]:
    assert case.request
    transform, by_label = pattern.transform, _slots(0, (other.old for other in pattern.others))
    applied = _slots(0, (member.old for member in pattern.members))
    for other in pattern.others:
        label, expected = other.old.slots[0], transform.apply(other.old.place.text)
        # Several in one column are that column's own rule.
        is_exception = by_label[label] < _MIN_MEMBERS or 4 * by_label[label] <= applied[label]
        # A difference of temperatures is scaled without the offset.
        plain = replace(transform, offset=Decimal(0)) if isinstance(transform, Scaling) else None
        if (
            expected
            and is_exception
            and reach.share(other.old) >= _USUAL_SHARE
            and all(map(claims.is_open, other.changes))
            and not case.request.asked.quotes(other.new.place.text)
            and not (plain and plain.fits(*other.texts))
        ):
            sides = other.old.place, other.new.place
            yield repairs.deviation(case, work, other.changes, sides, expected)


def _left_behind(
    case: Case, work: Proposal, pattern: _Pattern, reach: _Reach, spared: Sequence[_Value]
) -> Iterator[Proposal]:
    """As against spared on purpose: by a condition, or because a shift starts or stops there."""
    assert case.request
    behind = list(filter(reach.surely_includes, spared))
    if _weight(behind) > max(2, _weight(member.old for member in pattern.members) // 8):
        return
    is_general = _is_rescale(pattern.transform) or case.request.wants(Intent.EVERYWHERE)
    for file, values in grouped(behind, lambda value: value.place.file).items():
        changed = [m.new.place for m in pattern.members if m.new.place.file is file]
        is_exempt = conditions.exemption(case.request, changed)
        for place in (value.place for value in values):
            is_due = is_general or changed[0].range < place.range < changed[-1].range
            expected = pattern.transform.apply(place.text)
            if is_due and expected and not is_exempt(place):
                yield repairs.left_behind(case, work, place, expected)


def _rewritten(pattern: _Pattern, reach: _Reach, place: Place) -> Iterator[Rewrite]:
    for value in _values_in(place, pattern.spelling):
        is_due = value.sort == pattern.members[0].old.sort and reach.share(value) > 0.5
        if is_due and (text := pattern.transform.apply(value.place.text)):
            yield Rewrite(value.place, text)
