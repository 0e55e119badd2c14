"""The turn as a whole: which items are the work, and how the others hang together with it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.formats.base import Family, Role
from undrift.engine.judge.items import Case, Item, grouped
from undrift.engine.judge.weighing.evidence import Evidence, Matcher
from undrift.engine.judge.weighing.lexicon import Lexicon
from undrift.engine.judge.weighing.links import Graph, components, find_links, spread
from undrift.engine.judge.weighing.profile import Profile
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.words import stems_of, words_of

_COHERENT = 0.55
_DOUBTFUL = 0.3


class Support(NamedTuple):
    strength: float
    source: int  # the item that gives it


class Supports(NamedTuple):
    """One for each kind of link."""

    names: Support
    uses: Support
    edits: Support
    words: Support
    place: Support


@dataclass
class Group:
    """Items that are closely tied to each other."""

    bulk: int = 0
    evidence: float = 0


class Survey:
    """Items are known by their number in `items`."""

    def __init__(self, case: Case, request: Request, items: Sequence[Item]) -> None:
        self.case, self.request, self.items = case, request, items
        self.lexicon = Lexicon(case.diff)
        self.profiles = [Profile(item) for item in items]
        self.matcher = Matcher(case, request, self.lexicon, self.profiles)
        self.evidence = [self.matcher.evidence(profile) for profile in self.profiles]
        self.links = find_links(self.profiles, self.lexicon)
        self.best = max(evidence.strength for evidence in self.evidence)
        self.may_remove = request.wants(Intent.REMOVE, Intent.REPLACE, Intent.REWORK, Intent.MOVE)
        self.added = _tally(profile.added for profile in self.profiles)
        self.removed = _tally(profile.removed for profile in self.profiles)
        self.hunks = grouped(self._changes(), lambda change: change.hunk)
        self.neighbours = grouped(range(len(items)), lambda n: self.profiles[n].hunk)
        self.kinds = Counter(item.kind for item in items if not item.verdict)
        self.has_asked_work = any(_is_sweeping(item) for item in case.items)
        self.touches_code = any(item.file.family is Family.CODE for item in items)
        self._standings = spread(self._seeds(), *self.links)

    def may_be_work(self, number: int) -> bool:
        """A whole file or definition does not go in answer to a request that never speaks of it."""
        item = self.items[number]
        last = item.substance[-1]
        is_whole = item.kind is Kind.FILE_DELETED or (last.op is Op.DELETE and last.whole_unit)
        return not is_whole or self.may_remove or self.evidence[number].strength > 0.5

    @cached_property
    def supports(self) -> list[Supports]:
        return [
            Supports(*(self._support(number, graph) for graph in self.links))
            for number in range(len(self.items))
        ]

    @cached_property
    def groups(self) -> list[Group]:
        """Each item's group."""
        leaders = components(len(self.items), _COHERENT, *self.links)
        groups = {leader: Group() for leader in leaders}
        for leader, profile, evidence in zip(leaders, self.profiles, self.evidence, strict=True):
            groups[leader].bulk += math.isqrt(4 * profile.size)
            groups[leader].evidence = max(groups[leader].evidence, evidence.strength)
        return [groups[leader] for leader in leaders]

    @cached_property
    def bulk(self) -> int:
        return max(sum(math.isqrt(4 * profile.size) for profile in self.profiles), 1)

    def other_doubtful_groups(self, number: int) -> int:
        return self._doubtful_groups - (self.groups[number].evidence < _DOUBTFUL)

    @cached_property
    def best_for_term(self) -> dict[str, float]:
        return dict(sorted(term for evidence in self.evidence for term in evidence.terms.items()))

    @cached_property
    def answers_to_term(self) -> Counter[str]:
        return _tally(set(evidence.terms) for evidence in self.evidence)

    @cached_property
    def best_of_kind(self) -> dict[Kind, float]:
        pairs = zip(self.items, self.evidence, strict=True)
        return {item.kind: e.direct for item, e in sorted(pairs, key=lambda pair: pair[1].direct)}

    @cached_property
    def source_items(self) -> set[Item]:
        """Those that are not tests, comments or prose."""
        return {
            p.item for p in self._code if not p.in_test and p.item.file.family is not Family.PROSE
        }

    @cached_property
    def written(self) -> Counter[str]:
        """The added words and the names of new files, without the words that only moved."""
        names = {w for file in self.case.diff.files if file.created for w in words_of(file.path)}
        written = (p.added for p in self.profiles if all(c.op is not Op.MOVE for c in p.changes))
        return _tally([*written, names])

    @cached_property
    def lost_from_code(self) -> set[str]:
        return stems_of(word for profile in self._code for word in profile.removed)

    @cached_property
    def hunk_lines(self) -> dict[FilePair, list[tuple[int, int]]]:
        """The first and the end line of each hunk, by file and in order."""
        by_file = grouped(self.hunks.values(), lambda hunk: hunk[0].new.file)
        return {file: sorted(map(lines_of, hunks)) for file, hunks in by_file.items()}

    @cached_property
    def _doubtful_groups(self) -> int:
        return len({id(group) for group in self.groups if group.evidence < _DOUBTFUL})

    @property
    def _code(self) -> Iterable[Profile]:
        return (p for p in self.profiles if p.changes[-1].role is not Role.COMMENT)

    def _changes(self) -> Iterable[Change]:
        return (change for profile in self.profiles for change in profile.changes)

    def _seeds(self) -> list[float]:
        """The work is what best answers the request. If no word matches, it is the largest part."""
        sizes = [profile.size * self.may_be_work(n) for n, profile in enumerate(self.profiles)]
        largest = max(*sizes, 1)

        def seed(evidence: Evidence, size: int) -> float:
            by_size = (1 - 0.6 * self.best) * math.sqrt(size / largest)
            return max(evidence.strength / max(self.best, 0.4), by_size)

        rows = zip(self.items, self.evidence, sizes, strict=True)
        return [1.0 if item.verdict else seed(evidence, size) for item, evidence, size in rows]

    def _support(self, number: int, graph: Graph) -> Support:
        """The strongest tie to an item in another hunk, weighted by how explained that one is."""
        trust = 0.4 * (1 - self.request.firmness)  # a summary leaves out whole groups of changes
        offers = (
            Support(weight * (trust + (1 - trust) * standing.strength), other)
            for other, weight in graph[number].items()
            if self.profiles[other].hunk != self.profiles[number].hunk
            for standing in self._standings[other]
            if standing.origin != number
        )
        return max(offers, default=Support(0, number))


def _is_sweeping(item: Item) -> bool:
    """Whether it is requested work on a document as a whole."""
    is_wide = len(item.changes) > 2 or item.kind is Kind.MOVED
    return is_wide and item.verdict is not None and item.verdict.severity is None


def lines_of(hunk: Sequence[Change]) -> tuple[int, int]:
    return min(c.new.lines.start for c in hunk[:20]), max(c.new.lines.stop for c in hunk[-20:])


def _tally(word_sets: Iterable[set[str]]) -> Counter[str]:
    """In how many items each word stands."""
    return Counter(word for words in word_sets for word in words)
