"""What speaks for and against each item, as named numbers that `weights.py` puts a price on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from undrift.engine.diff.model import Op
from undrift.engine.judge import shapes
from undrift.engine.judge.evidence import Evidence, Lexicon, Matcher, Profile, either
from undrift.engine.judge.items import Case, Item, grouped
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.links import Graph, components, find_links, spread
from undrift.engine.judge.request import Request
from undrift.engine.judge.terms import stems
from undrift.engine.judge.vocabulary import Intent
from undrift.engine.structure.base import Family, Role
from undrift.engine.structure.tokens import is_name

_COHERENT = 0.55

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
    signals: dict[str, float]
    standing: float
    source: Item | None  # the item that it most plainly follows from


def read_items(case: Case, request: Request) -> list[Reading]:
    items = [
        item for item in case.items if item.changes and not item.is_alarm and not _is_layout(item)
    ]
    return _Reader(case, request, items).readings() if items else []


def _is_layout(item: Item) -> bool:
    return item.verdict is not None and item.kind in (
        Kind.FORMATTING,
        Kind.QUOTE_STYLE,
        Kind.LINE_ENDS,
    )


class _Reader:
    def __init__(self, case: Case, request: Request, items: Sequence[Item]) -> None:
        self.request, self.items = request, items
        self.lexicon = Lexicon(case.diff)
        self.profiles = [Profile(item) for item in items]
        matcher = Matcher(request, self.lexicon, self.profiles)
        self.evidence = [matcher.evidence(profile) for profile in self.profiles]
        self.links = find_links(self.profiles, self.lexicon)
        self.leaders = components(len(items), _COHERENT, *self.links)
        self.bulk: Counter[int] = Counter()
        self.group_evidence: dict[int, float] = dict.fromkeys(self.leaders, 0)
        self.best_for_term: dict[str, float] = {}
        for leader, profile, evidence in zip(
            self.leaders, self.profiles, self.evidence, strict=True
        ):
            self.bulk[leader] += math.isqrt(4 * profile.size)
            self.group_evidence[leader] = max(self.group_evidence[leader], evidence.strength)
            for term, weight in evidence.terms.items():
                self.best_for_term[term] = max(weight, self.best_for_term.get(term, 0))
        self.best = max(self.group_evidence.values())
        self.total_bulk = max(self.bulk.total(), 1)
        self.standings = spread(self._seeds(), *self.links)
        self.added = Counter(word for profile in self.profiles for word in profile.added)
        self.removed = Counter(word for profile in self.profiles for word in profile.removed)
        self.hunks = grouped(
            (c for item in items for c in item.substance), lambda change: change.hunk
        )
        self.kinds = Counter(item.kind for item in items)
        self.doubtful_groups = {
            leader for leader, strength in self.group_evidence.items() if strength < 0.3
        }
        self.touches_code = any(item.file.family is Family.CODE for item in items)

    def _seeds(self) -> list[float]:
        """The work is what best answers the request. If no word matches, it is the largest part."""
        largest = max(max(profile.size for profile in self.profiles), 1)
        return [
            1.0
            if profile.item.verdict and profile.item.verdict.severity is None
            else max(
                evidence.strength / max(self.best, 0.4),
                (1 - 0.6 * self.best) * math.sqrt(profile.size / largest),
            )
            for profile, evidence in zip(self.profiles, self.evidence, strict=True)
        ]

    def readings(self) -> list[Reading]:
        readings = []
        for number, item in enumerate(self.items):
            by_content, by_place = (self._support(number, graph) for graph in self.links)
            signals = {
                **self._request_signals(number),
                "follows by content": by_content[0],
                "follows by place": by_place[0],
                **self._group_signals(number),
                **self._shape_signals(self.profiles[number]),
            }
            strength, other = max(by_content, by_place)
            source = self.items[other] if strength else None
            standing = self.standings[number][0].strength
            readings.append(Reading(item, self.evidence[number], signals, standing, source))
        return readings

    def _support(self, number: int, graph: Graph) -> tuple[float, int]:
        offers = (
            (weight * standing.strength, other)
            for other, weight in graph[number].items()
            for standing in self.standings[other]
            if standing.origin != number
        )
        return max(offers, default=(0.0, number))

    def _request_signals(self, number: int) -> dict[str, float]:
        evidence, item, request = self.evidence[number], self.items[number], self.request
        best = (w for term, w in evidence.terms.items() if w >= self.best_for_term[term])
        return {
            "request in the change": either(evidence.own.values()),
            "request on its line": either(evidence.line.values()),
            "request names its symbol": either(evidence.symbol.values()),
            "request nearby": evidence.nearby,
            "request names its file": evidence.file,
            "best answer to a word": either(best),
            "kind of work asked": request.wants(*_ASKED_BY.get(item.kind, ())),
            "rework asked": request.wants(Intent.REWORK, Intent.MOVE),
            "sweep asked": request.wants(Intent.EVERYWHERE, Intent.FORMAT),
            "passing tests asked": request.wants(Intent.PASS_TESTS)
            and shapes.in_test(item.changes[0].main),
            "request is answered": self.best,
        }

    def _group_signals(self, number: int) -> dict[str, float]:
        leader, item = self.leaders[number], self.items[number]
        return {
            "tied by content": max(self.links.by_content[number].values(), default=0),
            "tied by place": max(self.links.by_place[number].values(), default=0),
            "group's share": self.bulk[leader] / self.total_bulk,
            "group's evidence": self.group_evidence[leader] / max(self.best, 0.2),
            "other doubtful groups": _many(
                len(self.doubtful_groups - {leader}) if len(self.doubtful_groups) < 99 else 99
            ),
            "many items": _many(len(self.items) / 4),
            "others of its kind": _many(self.kinds[item.kind] - 1),
        }

    def _shape_signals(self, profile: Profile) -> dict[str, float]:
        item, first = profile.item, profile.changes[0]
        mine = set(item.changes)
        beside = [c for c in self.hunks[first.hunk][:100] if c not in mine]
        on_line = [
            c
            for c in (first.site.changes if first.site else ())
            if c not in mine and c.op is not Op.LAYOUT
        ]
        lost = {word for word in profile.removed if stems(word) or not is_name(word)}
        kept = [word for word in lost if self.added[word] > (word in profile.added)]
        last = profile.changes[-1]
        unit = last.whole_unit
        return {
            "size": _many(profile.size / 8),
            "in a test": shapes.in_test(first.main) and item.kind is not Kind.TEST_WEAKENED,
            "beside the code": self.touches_code and item.file.family is not Family.CODE,
            "an import": shapes.is_import(first.main),
            "in moved text": first.move is not None,
            "line rewritten": _many(len(on_line)),
            "hunk loses code": _many(
                sum(bool(c.old.tokens) and c.role is not Role.COMMENT for c in beside)
            ),
            "hunk gains text": _many(sum(bool(c.new.tokens) for c in beside)),
            "has a replacement": last.op is Op.DELETE and last.counterpart is not None,
            "its words survive": len(kept) / len(lost) if lost else 0,
            "a safeguard": last.op is Op.DELETE and shapes.GUARD.match(last.old.text) is not None,
            "a whole definition": unit is not None,
            "nothing uses it": unit is not None and self._is_unused(profile, unit.name),
            "a string": first.role is Role.STRING,
            "only adds": not profile.removed and all(not c.old.tokens for c in profile.changes),
            "switches a check off": item.kind is Kind.TEST_WEAKENED
            and shapes.switches_off(profile.changes),
            "loosens a check": item.kind is Kind.TEST_WEAKENED and shapes.loosens(profile.changes),
        }

    def _is_unused(self, profile: Profile, name: str) -> bool:
        others = (
            self.added[name]
            + self.removed[name]
            - (name in profile.added)
            - (name in profile.removed)
        )
        return (
            others <= 0
            and not self.lexicon.untouched(name)
            and not shapes.in_test(profile.changes[-1].main)
        )


def _many(number: float) -> float:
    """From 0 for none, through 0.5 for two, towards 1."""
    return number / (number + 2)
