"""How items follow from each other, so that explaining one explains those that it entails."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Op
from undrift.engine.judge.weighing.evidence import either
from undrift.engine.judge.weighing.lexicon import Lexicon, rarity
from undrift.engine.judge.weighing.profile import Profile
from undrift.engine.report.kinds import Kind
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import stems, stems_of, words_of

# Each item is tied to this many of those that share a word with it, which keeps the graph sparse.
_NEIGHBOURS = 8
_FUNCTIONS = ("function", "test", "handler", "rule", "view", "table")

Graph = list[dict[int, float]]  # for each item, the strength of its tie to others, from 0 to 1
Keys = Callable[[Profile], Iterable[tuple[Hashable, float]]]


class Links(NamedTuple):
    names: Graph  # both change a name or value that is new to the files, or leaves them
    uses: Graph  # one changes a definition that the other uses
    edits: Graph  # both make the same edit
    words: Graph  # both change some of the same words
    place: Graph


def find_links(profiles: Sequence[Profile], lexicon: Lexicon) -> Links:
    def unique_words(profile: Profile) -> Iterator[tuple[Hashable, float]]:
        unique = (word for word in _telling(profile) if lexicon.untouched(word) <= 1)
        return (
            (w, (0.7 if lexicon.untouched(w) else 0.95) * (1 if is_name(w) else 0.7))
            for w in unique
        )

    def common_words(profile: Profile) -> Iterator[tuple[Hashable, float]]:
        yield from ((w, 0.6 * rarity(lexicon.untouched(w) / 2) ** 0.5) for w in _telling(profile))
        yield from (((s,), 0.5 * lexicon.stem_rarity(s) ** 0.5) for s in stems_of(profile.own))

    return Links(
        _sharing(profiles, unique_words),
        _using(profiles, lexicon),
        _sharing(profiles, _edits),
        _sharing(profiles, common_words),
        _by_place(profiles),
    )


def _telling(profile: Profile) -> list[str]:
    """New code uses a new name whether or not the rename was wanted, so a rename offers none."""
    if profile.item.kind is Kind.RENAMED:
        return []
    return [w for w in profile.own if len(w) > 1 and (not is_name(w) or stems(w))]


def _edits(profile: Profile) -> Iterator[tuple[Hashable, float]]:
    for change in profile.changes:
        if change.op is not Op.MOVE:
            old, new = change.old.tokens[:30], change.new.tokens[:30]
            yield (*old, "", *new), 0.95
            if change.site:
                yield from (((n, *side), 0.7) for n, side in enumerate((old, new)) if side)


def _sharing(profiles: Sequence[Profile], keys: Keys) -> Graph:
    holders: dict[Hashable, list[tuple[int, float]]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        for key, weight in dict(keys(profile)).items():
            holders[key].append((number, weight))
    ties: dict[tuple[int, int], list[float]] = defaultdict(list)
    for holding in holders.values():
        for index, (a, weight_a) in enumerate(holding):
            for b, weight_b in holding[index + 1 : index + 1 + _NEIGHBOURS]:
                ties[a, b].append(weight_a * weight_b)
    graph: Graph = [{} for _ in profiles]
    for (a, b), weights in ties.items():
        graph[a][b] = graph[b][a] = either(weights)
    return graph


def _using(profiles: Sequence[Profile], lexicon: Lexicon) -> Graph:
    definers: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        for unit in profile.units if profile.item.kind is not Kind.RENAMED else ():
            outward = unit.kind == "variable" or profile.changes_header(unit)
            definers[unit.name].append((number, 0.95 if outward else 0.65))
        if profile.item.kind in (Kind.FILE_ADDED, Kind.FILE_DELETED):
            for word in words_of(profile.item.file.path.rpartition("/")[2].partition(".")[0]):
                definers[word].append((number, 0.9))
    graph: Graph = [{} for _ in profiles]
    for user, profile in enumerate(profiles):
        if profile.item.kind is Kind.RENAMED:
            continue
        tested = profile.body if profile.in_test else set()
        for words, weight in ((profile.own, 1), (profile.line, 0.9), (tested, 0.7)):
            for name in (words - profile.names) & definers.keys():
                for definer, reach in definers[name][:_NEIGHBOURS]:
                    strength = weight * reach * rarity(lexicon.untouched(name) / 8)
                    _tie(graph, (user, definer), strength)
    return graph


def _by_place(profiles: Sequence[Profile]) -> Graph:
    graph: Graph = [{} for _ in profiles]
    hunks: dict[int, list[int]] = defaultdict(list)
    functions: dict[tuple[str, str], list[int]] = defaultdict(list)
    lines = []
    for number, profile in enumerate(profiles):
        for change in profile.changes if profile.item.kind is not Kind.RENAMED else ():
            hunks[change.hunk].append(number)
            lines.append((change.new.path, change.new.lines.start, change.new.lines.stop, number))
            for unit in [u for u in change.main.units if u.kind in _FUNCTIONS][-1:]:
                functions[change.main.path, unit.name].append(number)
    for (path, _, stop, a), (other_path, start, _, b) in pairwise(sorted(lines)):
        if path == other_path:
            _tie(graph, (a, b), 0.6 / (1 + max(start - stop, 0) / 6))
    for groups, weight in ((functions, 0.7), (hunks, 0.85)):
        for numbers in groups.values():
            _tie(graph, numbers, weight)
    return graph


def _tie(graph: Graph, numbers: Iterable[int], weight: float) -> None:
    ordered = sorted(set(numbers))
    for index, a in enumerate(ordered):
        for b in ordered[index + 1 : index + 1 + _NEIGHBOURS]:
            graph[a][b] = graph[b][a] = max(weight, graph[a].get(b, 0))


class Presence(NamedTuple):
    strength: float
    origin: int  # the item whose evidence it rests on


def spread(seeds: Sequence[float], *graphs: Graph) -> list[list[Presence]]:
    """For each item, the two best explanations with different origins, each fading along the ties.

    With two, an item's support from others can be told from the echo of its own evidence.
    """
    standings: list[list[Presence]] = [[] for _ in seeds]
    pending = [(-seed, number, number) for number, seed in enumerate(seeds)]
    heapq.heapify(pending)
    while pending:
        negated, number, origin = heapq.heappop(pending)
        known = standings[number]
        if len(known) == 2 or (known and known[0].origin == origin):
            continue
        known.append(Presence(-negated, origin))
        for graph in graphs:
            for other, weight in graph[number].items():
                if len(standings[other]) < 2:
                    heapq.heappush(pending, (negated * weight, other, origin))
    return standings


def components(size: int, threshold: float, *graphs: Graph) -> list[int]:
    """For each item, the first item of the coherent group that it is in."""
    leaders = [-1] * size
    for start in range(size):
        pending = [start]
        while pending:
            number = pending.pop()
            if leaders[number] < 0:
                leaders[number] = start
                pending += (
                    o
                    for graph in graphs
                    for o, weight in graph[number].items()
                    if weight >= threshold
                )
    return leaders
