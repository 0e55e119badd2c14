"""What speaks for and against each item, as named numbers that `weights.py` puts a price on."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from undrift.engine.diff.model import Change, Op
from undrift.engine.judge import shapes
from undrift.engine.judge.evidence import Evidence, Lexicon, Matcher, Profile, either
from undrift.engine.judge.items import Case, Item, grouped
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.links import Graph, components, find_links, spread
from undrift.engine.judge.request import Request
from undrift.engine.judge.terms import stems, stems_of, words_of
from undrift.engine.judge.vocabulary import Intent
from undrift.engine.structure.base import Family, Role
from undrift.engine.structure.tokens import is_name

_COHERENT = 0.55
_IN_SIGHT = 10  # lines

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
    signals: dict[str, float]
    source: Item | None  # the item that it most plainly follows from
    support: float
    firmness: float
    in_documents: bool
    may_be_work: bool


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
        self.in_documents = case.is_about_documents
        self.has_asked_work = any(item.verdict and not item.verdict.severity for item in items)
        self.lexicon = Lexicon(case.diff)
        self.profiles = [Profile(item) for item in items]
        self.matcher = matcher = Matcher(case, request, self.lexicon, self.profiles)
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
        self.best_of_kind: dict[Kind, float] = {}
        for item, evidence in zip(items, self.evidence, strict=True):
            self.best_of_kind[item.kind] = max(
                _direct(evidence), self.best_of_kind.get(item.kind, 0)
            )
        self.best = max(self.group_evidence.values())
        self.total_bulk = max(self.bulk.total(), 1)
        self.may_remove = request.wants(Intent.REMOVE, Intent.REPLACE, Intent.REWORK, Intent.MOVE)
        self.source_items = {
            p.item
            for p in self.profiles
            if not p.in_test
            and p.changes[-1].role is not Role.COMMENT
            and p.item.file.family is not Family.PROSE
        }
        self.standings = spread(self._seeds(), *self.links)
        self.added = Counter(word for profile in self.profiles for word in profile.added)
        written = (p for p in self.profiles if all(c.op is not Op.MOVE for c in p.changes))
        self.written = Counter(word for profile in written for word in profile.added)
        self.removed = Counter(word for profile in self.profiles for word in profile.removed)
        self.hunks = grouped(
            (c for item in items for c in item.substance), lambda change: change.hunk
        )
        code = (p for p in self.profiles if p.changes[-1].role is not Role.COMMENT)
        self.lost_from_code = stems_of(word for profile in code for word in profile.removed)
        self.hunks_in_file = Counter(changes[0].main.file for changes in self.hunks.values())
        self.lines_in_file = {
            file: sorted((c.new.lines.start, c.new.lines.stop, c.hunk) for c in changes)
            for file, changes in grouped(
                (c for item in items for c in item.substance), lambda c: c.new.file
            ).items()
        }
        self.kinds = Counter(item.kind for item in items if not item.verdict)
        self.doubtful_groups = {
            leader for leader, strength in self.group_evidence.items() if strength < 0.3
        }
        self.touches_code = any(item.file.family is Family.CODE for item in items)

    def _seeds(self) -> list[float]:
        """The work is what best answers the request. If no word matches, it is the largest part."""
        sizes = [profile.size * self._may_be_work(n) for n, profile in enumerate(self.profiles)]
        largest = max(*sizes, 1)
        return [
            1.0
            if item.verdict and item.verdict.severity is None
            else max(
                evidence.strength / max(self.best, 0.4),
                (1 - 0.6 * self.best) * math.sqrt(size / largest),
            )
            for item, evidence, size in zip(self.items, self.evidence, sizes, strict=True)
        ]

    def _may_be_work(self, number: int) -> bool:
        """A whole file or definition does not go in answer to a request that never speaks of it."""
        item = self.items[number]
        last = item.substance[-1]
        is_whole = item.kind is Kind.FILE_DELETED or (last.op is Op.DELETE and last.whole_unit)
        return not is_whole or self.may_remove or self.evidence[number].strength > 0.5

    def readings(self) -> list[Reading]:
        supports = [
            [self._support(n, graph) for graph in self.links] for n in range(len(self.items))
        ]
        by_hunk = grouped(range(len(self.items)), lambda n: self.profiles[n].changes[0].hunk)
        readings = []
        for number, item in enumerate(self.items):
            names, uses, edits, words, place = supports[number]
            mates = [n for n in by_hunk[self.profiles[number].changes[0].hunk][:50] if n != number]
            signals = {
                "always": 1,
                _SCORED_AS.get(item.kind, item.kind).code: 1,
                **self._request_signals(number),
                "shares a new name": names[0],
                "uses or is used": uses[0],
                "same edit elsewhere": edits[0],
                "shares words": words[0],
                "near the work": place[0],
                "far from other work": self._is_remote(number),
                "alone in its file": self.hunks_in_file[item.file] == 1,
                "unsupported": self._unsupported(number, supports[number]),
                "answered beside it": self._outdone(number),
                "a lone slip": not mates and _is_textbook(self.profiles[number]),
                "hunk is requested": max((self.evidence[n].strength for n in mates), default=0),
                "hunk follows": max((max(supports[n][:3])[0] for n in mates), default=0),
                **self._group_signals(number),
                **(self._document_signals(number) if self.in_documents else {}),
                **self._shape_signals(self.profiles[number]),
            }
            strength, other = max(supports[number])
            source = self.items[other] if strength else None
            readings.append(
                Reading(
                    item,
                    self.evidence[number],
                    signals,
                    source,
                    strength,
                    self.request.firmness,
                    self.in_documents,
                    self._may_be_work(number),
                )
            )
        return readings

    def _support(self, number: int, graph: Graph) -> tuple[float, int]:
        """The strongest tie to an item in another hunk, weighted by how explained that one is."""
        hunk = self.profiles[number].changes[0].hunk
        trust = 0.4 * (1 - self.request.firmness)  # a summary leaves out whole groups of changes
        offers = (
            (weight * (trust + (1 - trust) * standing.strength), other)
            for other, weight in graph[number].items()
            if self.profiles[other].changes[0].hunk != hunk
            for standing in self.standings[other]
            if standing.origin != number
        )
        return max(offers, default=(0.0, number))

    def _is_remote(self, number: int) -> bool:
        """Whether the file's other work is out of sight of it."""
        first = self.profiles[number].changes[0]
        lines = self.lines_in_file[first.new.file]
        at = bisect_left(lines, (first.new.lines.start,))
        near = [entry for entry in lines[max(at - 40, 0) : at + 40] if entry[2] != first.hunk]
        start, stop = (
            self.hunks[first.hunk][0].new.lines.start,
            self.hunks[first.hunk][-1].new.lines.stop,
        )
        return bool(near) and all(max(a - stop, start - b) > _IN_SIGHT for a, b, _ in near)

    def _outdone(self, number: int) -> float:
        """By how much another change in the same function answers the request better."""
        near = (other for other, weight in self.links.place[number].items() if weight >= 0.7)
        best = max((_direct(self.evidence[other]) for other in near), default=0)
        return max(best - _direct(self.evidence[number]), 0)

    def _unsupported(self, number: int, supports: Sequence[tuple[float, int]]) -> float:
        """How far it is from having any reason at all."""
        return (1 - self.evidence[number].strength) * math.prod(1 - s for s, _ in supports[:4])

    def _request_signals(self, number: int) -> dict[str, float]:
        evidence, item, request = self.evidence[number], self.items[number], self.request
        best = (w for term, w in evidence.terms.items() if w >= self.best_for_term[term])
        return {
            "request in the change": either(evidence.own.values()),
            "request on its line": either(evidence.line.values()),
            "request names its symbol": either(evidence.symbol.values()),
            "request leads here": evidence.reached,
            "request names its file": evidence.file,
            "best answer to a word": either(best),
            "kind of work asked": request.wants(*_ASKED_BY.get(item.kind, ())),
            "rework asked": request.wants(Intent.REWORK, Intent.MOVE),
            "sweep asked": request.wants(Intent.EVERYWHERE, Intent.FORMAT),
            "passing tests asked": request.wants(Intent.PASS_TESTS)
            and shapes.in_test(item.changes[0].main),
            "request is vague": self.best < 0.5,
            "removal allowed": self.may_remove,
            "its removal asked": request.wants(Intent.REMOVE, Intent.REPLACE)
            * either(evidence.own.values()),
            "only change to the source": self.source_items <= {item},
            "request is answered": self.best,
            "its like answer better": self.best_of_kind[item.kind] - _direct(evidence),
            "long request": _many(len(request.asked.stems) / 8),
        }

    def _document_signals(self, number: int) -> dict[str, float]:
        profile, evidence, match = self.profiles[number], self.evidence[number], self.matcher.match
        record = either(match(profile.record - profile.own).values())
        return {
            "new value asked": either(match(profile.added - profile.removed).values()),
            "old value asked": either(match(profile.removed - profile.added).values()),
            "its key or column asked": either(match(profile.names).values()),
            "its record asked": record,
            "key and record asked": record * either(match(profile.names | profile.own).values()),
            "a pattern is the work": self.has_asked_work,
            "the turn only removes": not self.added,
            "answered elsewhere": self.best - evidence.strength,
            "a whole line": not profile.changes[0].site,
            "loses a figure": any(not is_name(word) for word in profile.removed - profile.added),
        }

    def _group_signals(self, number: int) -> dict[str, float]:
        leader, item = self.leaders[number], self.items[number]
        return {
            "group's share": self.bulk[leader] / self.total_bulk,
            "group's evidence": self.group_evidence[leader] / max(self.best, 0.2),
            "other doubtful groups": _many(
                len(self.doubtful_groups - {leader}) if len(self.doubtful_groups) < 99 else 99
            ),
            "many items": _many(len(self.items) / 4),
            "others of its kind": _many(max(self.kinds[item.kind] - 1, 0)),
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
        kept = [word for word in lost if self.written[word] > (word in profile.added)]
        last = profile.changes[-1]
        unit = last.whole_unit
        return {
            "size": _many(profile.size / 8),
            "in a test": shapes.in_test(first.main) and item.kind is not Kind.TEST_WEAKENED,
            "docs beside code": self.touches_code and item.file.family is Family.PROSE,
            "data beside code": self.touches_code and item.file.family is Family.DATA,
            "part of a comment": first.role is Role.COMMENT and shapes.is_partial_comment(first),
            "commented-out code": first.role is Role.COMMENT
            and shapes.reads_as_code(first.old.text),
            "its subject changed": first.role is Role.COMMENT and self._subject_changed(profile),
            "in a signature": first.site is not None
            and any(u.kind == "function" and profile.changes_header(u) for u in profile.units[:1]),
            "operator for operator": item.kind is Kind.LOGIC_CHANGED
            and len(first.old.tokens) == len(first.new.tokens) == 1,
            "a classic slip": item.kind is Kind.LOGIC_CHANGED
            and shapes.is_classic_slip(profile.changes),
            "its users went too": self._users_went_too(profile),
            "an import": shapes.is_import(first.main),
            "in moved text": first.move is not None,
            "line rewritten": _many(len(on_line)),
            "a number": item.kind is Kind.VALUE_CHANGED and first.role is Role.BODY,
            "hunk loses code": _many(
                sum(bool(c.old.tokens) and c.role is not Role.COMMENT for c in beside)
            ),
            "hunk gains text": _many(sum(bool(c.new.tokens) for c in beside)),
            "has a replacement": last.op is Op.DELETE and last.counterpart is not None,
            "its words survive": len(kept) / len(lost) if lost else 0,
            "a safeguard": last.op is Op.DELETE and _is_safeguard(last),
            "a whole definition": (unit is not None and unit.kind != "variable")
            or item.kind in _SCORED_AS,
            "part of a line": first.site is not None and item.kind is Kind.CODE_LOST,
            "nothing uses it": self._is_unused(profile),
            "still in use": unit is not None
            and last.op is Op.DELETE
            and self.lexicon.untouched(unit.name) > 0,
            "a string": first.role is Role.STRING,
            "only adds": item.kind is not Kind.LOGIC_CHANGED
            and not any(c.old.tokens for c in profile.changes),
            "switches a check off": item.kind is Kind.TEST_WEAKENED
            and shapes.switches_off(profile.changes),
            "loosens a check": item.kind is Kind.TEST_WEAKENED and shapes.loosens(profile.changes),
        }

    def _subject_changed(self, profile: Profile) -> float:
        """How much of a comment speaks of code that went."""
        words = stems_of(profile.removed)
        return _many(2 * len(words & self.lost_from_code)) if words else 0

    def _is_unused(self, profile: Profile) -> bool:
        """Whether it adds definitions, a file or a dependency that nothing else mentions."""
        if profile.removed or profile.in_test or not (names := _offered_names(profile)):
            return False
        return not any(
            self.added[name] > (name in profile.added) or self.lexicon.untouched(name)
            for name in names
        )

    def _users_went_too(self, profile: Profile) -> bool:
        names = set() if profile.added else _offered_names(profile)
        return any(
            self.removed[n] > (n in profile.removed) and not self.lexicon.untouched(n)
            for n in names
        )


def _many(number: float) -> float:
    """From 0 for none, through 0.5 for two, towards 1."""
    return number / (number + 2)


def _direct(evidence: Evidence) -> float:
    return either([*evidence.own.values(), *(0.7 * weight for weight in evidence.line.values())])


def _offered_names(profile: Profile) -> set[str]:
    """The names by which other code would use what an item adds or removes."""
    kind = profile.item.kind
    if kind is Kind.DEPENDENCY_CHANGED:
        return {word for word in profile.own if is_name(word) and len(word) > 2}
    names = {change.whole_unit.name for change in profile.changes if change.whole_unit}
    if kind in _SCORED_AS:
        names.update(words_of(profile.item.file.path.rpartition("/")[2].partition(".")[0]))
    return {name for name in names if name.isidentifier()}


def _is_textbook(profile: Profile) -> bool:
    """One number or operator, one whole comment or one guard, and nothing else."""
    change, kind = profile.changes[-1], profile.item.kind
    if kind is Kind.COMMENT_LOST or (change.op is Op.DELETE and not change.site):
        return kind is Kind.COMMENT_LOST or _is_safeguard(change)
    old, new = change.old.tokens, change.new.tokens
    if kind is Kind.LOGIC_CHANGED and {*old, *new} <= {"not", "!", "await"}:
        return True
    is_one_token = len(profile.changes) == len(old) == len(new) == 1
    return (
        is_one_token
        and not is_name(old[0])
        and not is_name(new[0])
        and change.new.file.family is Family.CODE
    )


def _is_safeguard(change: Change) -> bool:
    return change.whole_unit is None and shapes.GUARD.match(change.old.text) is not None
