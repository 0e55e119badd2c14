"""Many values changed by one rule are one change. What deviates from the rule is a finding."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import compress
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place, Site
from undrift.engine.formats.base import Family
from undrift.engine.judge.documents import conditions
from undrift.engine.judge.documents.aim import aim_beside
from undrift.engine.judge.documents.deviations import (
    flag_deviation,
    flag_left_behind,
    leading_lines,
    sampled,
    unchanged_places,
)
from undrift.engine.judge.documents.rules import Affine, Rule, best_rule
from undrift.engine.judge.documents.values import DECIMAL_COMMA, SPELLINGS, Value, values_in
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped, weight_of
from undrift.engine.judge.phrases import count
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent

_MIN_MEMBERS = 3
_MANY = 6
_MAX_RULES = 6
_MEMBERS_PER_SLIP = 20
_USUAL_SHARE = 0.7


class Alteration(NamedTuple):
    old: Value
    new: Value
    changes: list[Change]

    @property
    def weight(self) -> int:
        return self.changes[0].weight


def claim_patterns(case: Case) -> None:
    if case.request is None:
        return
    for _ in range(_MAX_RULES):
        sites = dict.fromkeys(
            c.site for c in case.open_changes if c.site and c.new.file.family is not Family.CODE
        )
        has_commas = any(re.search(r"\d,\d", site.old.text) for site in sites)
        fits = [
            fit
            for spelling in SPELLINGS[: 1 + 2 * has_commas]
            for fit in _fits(case, case.request, list(sites), spelling)
        ]
        best = max(
            fits,
            key=lambda fit: sum(weight_of(member.changes) for member in fit.members),
            default=None,
        )
        if best is None:
            return
        _claim(case, case.request, best)


@dataclass
class _Fit:
    rule: Rule
    spelling: re.Pattern[str]
    members: list[Alteration]
    others: list[Alteration]


def _fits(
    case: Case, request: Request, sites: Sequence[Site], spelling: re.Pattern[str]
) -> Iterator[_Fit]:
    alterations = [found for site in sites for found in _alterations(case, site, spelling)]
    mark = "," if spelling is DECIMAL_COMMA else "."
    for sort, alike in grouped(alterations, lambda alteration: alteration.old.sort).items():
        pairs = [(old.place.text, new.place.text) for old, new, _ in alike]
        every = [pair for pair, a in zip(pairs, alike, strict=True) for _ in range(a.weight)]
        rule = best_rule(sort, every, request.asked.numbers, mark) if len(pairs) >= 2 else None
        fitting = [rule is not None and rule.fits(*pair) for pair in pairs]
        distinct = {pair for pair, fits in zip(pairs, fitting, strict=True) if fits}
        is_stated = rule is not None and _is_stated(rule, request)
        rivals = _rivals(alike, fitting)
        if not is_stated and _is_permutation(pairs):
            continue
        if (
            rule
            and len(distinct) >= _MIN_MEMBERS - is_stated
            and _total(compress(alike, fitting)) >= (1 if is_stated else 2) * rivals
        ):
            split = grouped(zip(fitting, alike, strict=True), lambda entry: entry[0])
            members, others = ([a for _, a in split.get(side, ())] for side in (True, False))
            yield _Fit(rule, spelling, members, others)


def _is_permutation(pairs: Sequence[tuple[str, str]]) -> bool:
    """Among numbers that swapped places, a few fit some rule by chance."""
    olds, news = {old for old, _ in pairs}, {new for _, new in pairs}
    steps = {
        int(new) > int(old) for old, new in pairs if (old + new).isdecimal() and len(old + new) < 9
    }
    return len(steps) > 1 and 3 * len(olds & news) > 2 * len(olds)


def _rivals(alterations: Sequence[Alteration], fitting: Sequence[bool]) -> int:
    """How many values do not fit, in the places where others do."""
    labels = {a.old.slots[0] for a, fits in zip(alterations, fitting, strict=True) if fits}
    return _total(
        a
        for a, fits in zip(alterations, fitting, strict=True)
        if not fits and a.old.slots[0] in labels
    )


def _total(alterations: Iterable[Alteration]) -> int:
    return sum(alteration.weight for alteration in alterations)


def _is_stated(rule: Rule, request: Request) -> bool:
    if not isinstance(rule, Affine):
        return True
    stated = {rule.factor, abs(rule.factor - 1) * 100, abs(rule.offset)} - {0, 1}
    return not stated.isdisjoint(request.asked.numbers)


def _alterations(case: Case, site: Site, spelling: re.Pattern[str]) -> Iterator[Alteration]:
    """Values in order on both sides, with the changes that lie within each pair."""
    olds, news = (list(values_in(side, spelling)) for side in (site.old, site.new))
    changes = [change for change in site.changes if case.is_open(change)]
    if len(olds) != len(news):
        olds, news = (
            [v for v in side if any(_touches(c, v) for c in changes[:50] if c.op is Op.UPDATE)]
            for side in (olds, news)
        )
    position = 0
    for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
        while position < len(changes) and changes[position].old.range.end < old.place.range.start:
            position += 1
        within = [
            c
            for c in changes[position : position + 8]
            if c.op is not Op.LAYOUT and (_touches(c, old) or _touches(c, new))
        ]
        if old.place.text != new.place.text and old.sort == new.sort and within:
            position = changes.index(within[-1], position) + 1
            yield Alteration(old, new, within)


def _touches(change: Change, value: Value) -> bool:
    side = change.old if value.place.structure is change.old.structure else change.new
    return side.range.overlaps(value.place.range)


class _Spared(NamedTuple):
    value: Value
    move: Change | None
    weight: int


def _spared(case: Case, fit: _Fit) -> Iterator[_Spared]:
    """The values that the rule would have changed, and that are as they were."""
    rule, model, weights = fit.rule, fit.members[0].old, leading_lines(case)
    label, unit, _ = model.slots
    marks = [unit, label[0] if isinstance(label, tuple) else None]
    for file in dict.fromkeys(member.changes[0].new.file for member in fit.members):
        for place, move, weight in sampled(list(unchanged_places(case, file)), marks):
            for value in values_in(place, fit.spelling):
                text = value.place.text
                if value.sort == model.sort and not rule.fits(text, text) and rule.apply(text):
                    times = weights.get((file, value.place.lines.start), 1) if weights else 1
                    yield _Spared(value, move, weight * times)


def _slots(number: int, values: Iterable[tuple[Value, int]]) -> Counter[Hashable]:
    counts = Counter[Hashable]()
    for value, weight in values:
        counts[value.slots[number]] += weight
    return counts


class _Reach:
    """Which values the rule applies to, learned from those that it was and was not applied to."""

    def __init__(self, fit: _Fit, unchanged: Sequence[_Spared]) -> None:
        self._applied = [_slots(n, ((m.old, m.weight) for m in fit.members)) for n in range(3)]
        # The column may have been renamed along with its values.
        self._applied[0] |= _slots(0, ((member.new, member.weight) for member in fit.members))
        self._spared = [_slots(n, ((u.value, u.weight) for u in unchanged)) for n in range(3)]

        def confusion(n: int) -> int:
            return sum(
                min(applied, self._spared[n][slot]) for slot, applied in self._applied[n].items()
            )

        self._ranked = sorted(range(3), key=confusion)

    def share(self, value: Value) -> float:
        """How many of its like the rule was applied to, by the sharpest way of telling likeness."""
        shares = (self._share(n, value.slots[n]) for n in self._ranked)
        return next((share for share in shares if share is not None), 0)

    def surely_includes(self, value: Value) -> bool:
        label, _, precision = value.slots
        shares = [self._share(n, slot) for n, slot in enumerate(value.slots)]
        has_peers = (
            max(self._applied[0][label], self._applied[1][value.slots[1]] * bool(value.slots[1]))
            > 1
        )
        return (
            has_peers
            and self._applied[2][precision] > 0
            and self.share(value) >= _USUAL_SHARE
            and shares[0] != 0
        )

    def _share(self, n: int, slot: Hashable) -> float | None:
        applied, spared = self._applied[n][slot], self._spared[n][slot]
        return applied / (applied + spared) if applied + spared > 1 else None


def _claim(case: Case, request: Request, fit: _Fit) -> None:
    rule, unchanged = fit.rule, list(_spared(case, fit))
    reach = _Reach(fit, unchanged)
    members = _within_reach(case, request, fit.members, reach)
    message = f"{count(_total(members), 'value')} changed by one rule: {rule}"
    work = case.add(
        Item(Kind.VALUE_CHANGED, [c for member in members for c in member.changes], message=message)
    )
    if verdict := _unasked(case, request, rule, work):
        work.verdict = verdict
        return
    is_bulk = (case.is_about_documents and len(members) >= _MANY) or 3 * len(work.changes) >= sum(
        change.op in (Op.UPDATE, Op.DELETE) for change in case.diff.changes
    )
    if not (
        is_bulk or _is_stated(rule, request) or (isinstance(rule, Affine) and abs(rule.offset) == 1)
    ):
        return
    work.verdict = explained("They all follow the rule that the request asks for")
    case.rewrites.append((work, lambda place: _rewritten(place, fit, reach)))
    reason = f"The others are {rule}"
    # Several deviations in one column are that column's own rule.
    deviations = _slots(0, ((other.old, other.weight) for other in fit.others))
    several = max(_MIN_MEMBERS, _total(members) // _MEMBERS_PER_SLIP)
    for old, new, changes in fit.others:
        is_subject = reach.share(old) >= _USUAL_SHARE and deviations[old.slots[0]] < several
        is_free = all(map(case.is_open, changes)) and not request.asked.quotes(new.place.text)
        # A difference of temperatures is scaled without the offset.
        is_difference = (
            isinstance(rule, Affine)
            and rule.factor != 1
            and replace(rule, offset=Decimal(0)).fits(old.place.text, new.place.text)
        )
        if (
            is_subject
            and is_free
            and not is_difference
            and (expected := rule.apply(old.place.text))
        ):
            flag_deviation(case, work, changes, old.place, new.place, expected, reason)
    behind = [spared for spared in unchanged if reach.surely_includes(spared.value)]
    if sum(spared.weight for spared in behind) > max(2, _total(members) // 8):
        return
    was_skipped = cache(lambda file: _skip_test(request, file, members, rule))
    for value, move, weight in behind:
        place = value.place
        if (expected := rule.apply(place.text)) and was_skipped(place.file)(place):
            flag_left_behind(case, work, place, move, expected, reason)
            if weight > 1:
                case.cut_short(place.path, "of the values left as they were, a sample is listed")


def _unasked(case: Case, request: Request, rule: Rule, work: Item) -> Verdict | None:
    """An offset may follow from one cell, as ranks and balances do. A factor hardly does."""
    if not isinstance(rule, Affine) or rule.factor == 1 or _is_stated(rule, request):
        return None
    aim = aim_beside(case, work.file) if work.changes else None
    is_in_records = aim and all(map(aim.is_like, work.changes[:_MANY]))
    return aim.verdict if aim and is_in_records and not aim.may_feed_values else None


def _within_reach(
    case: Case, request: Request, members: Sequence[Alteration], reach: _Reach
) -> list[Alteration]:
    """Fitting does not excuse a value in another column, or in a record outside the condition."""
    usual = [member for member in members if reach.share(member.old) > 0.5]
    members = usual if 3 * len(usual) > 2 * len(members) else members
    ((unit, times),) = Counter(member.old.slots[1] for member in members).most_common(1)
    if unit and times >= _USUAL_SHARE * len(members):
        members = [
            m for m in members if m.old.slots[1] in (unit, None) or m.old.slots[1] != m.new.slots[1]
        ]
    strays = conditions.strays(case, request, {m.old.place: m.weight for m in members})
    return [member for member in members if member.old.place not in strays]


def _skip_test(
    request: Request, file: FilePair, members: Sequence[Alteration], rule: Rule
) -> Callable[[Place], bool]:
    """As against spared on purpose: by a condition, or because a shift starts or stops there."""
    changed = [member.new.place for member in members if member.new.place.file is file]
    is_shift = not isinstance(rule, Affine) or rule.factor == 1
    is_exempt = conditions.exemption(request, changed)

    def was_skipped(place: Place) -> bool:
        lies_between = bool(changed) and changed[0].range < place.range < changed[-1].range
        is_due = not is_shift or lies_between or request.wants(Intent.EVERYWHERE)
        return is_due and not is_exempt(place)

    return was_skipped


def _rewritten(place: Place, fit: _Fit, reach: _Reach) -> Iterator[tuple[Place, str]]:
    sort = fit.members[0].old.sort
    for value in values_in(place, fit.spelling):
        if (
            value.sort == sort
            and reach.share(value) > 0.5
            and (text := fit.rule.apply(value.place.text))
        ):
            yield value.place, text
