"""How items follow from each other, so that explaining one explains those that it entails."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from undrift.engine.diff.model import Op
from undrift.engine.judge.evidence import Lexicon, Profile, either, rarity
from undrift.engine.judge.terms import stems, stems_of
from undrift.engine.structure.base import Role
from undrift.engine.structure.tokens import is_name

# Each item is tied to this many of those that share a word with it, which keeps the graph sparse.
_NEIGHBOURS = 8
_FUNCTIONS = ("function", "test", "handler", "rule", "view", "table")

Graph = list[dict[int, float]]  # for each item, the strength of its tie to others, from 0 to 1


class Links(NamedTuple):
    by_content: Graph
    by_place: Graph


def find_links(profiles: Sequence[Profile], lexicon: Lexicon) -> Links:
    mentions: dict[Hashable, list[tuple[int, float, bool]]] = defaultdict(list)
    for number, profile in enumerate(profiles):
        strongest: dict[Hashable, tuple[float, bool]] = {}
        for key, weight, is_changed in _mentions(profile, lexicon):
            strongest[key] = max(
                strongest.get(key, (0, False)), (weight, is_changed), key=lambda m: m[::-1]
            )
        for key, (weight, is_changed) in strongest.items():
            mentions[key].append((number, weight, is_changed))
    ties: dict[tuple[int, int], list[float]] = defaultdict(list)
    for holders in mentions.values():
        for index, (a, weight_a, changed_a) in enumerate(holders):
            for b, weight_b, changed_b in holders[index + 1 : index + 1 + _NEIGHBOURS]:
                ties[a, b].append(weight_a * weight_b * (1 if changed_a or changed_b else 0.4))
    by_content: Graph = [{} for _ in profiles]
    for (a, b), weights in ties.items():
        by_content[a][b] = by_content[b][a] = either(weights)
    return Links(by_content, _by_place(profiles))


def _mentions(profile: Profile, lexicon: Lexicon) -> Iterator[tuple[Hashable, float, bool]]:
    """What an item is about: each key with its weight, and whether the item changes it."""
    for word in profile.own:
        if (stems(word) and len(word) > 2) if is_name(word) else len(word) > 1:
            yield word, 0.95 * rarity(lexicon.untouched(word) / 2) ** 0.5, True
    for stem in stems_of(profile.own | profile.names):
        yield ("stem", stem), 0.55 * lexicon.stem_rarity(stem) ** 0.5, True
    for word in profile.line:
        if is_name(word) and stems(word) and len(word) > 2:
            yield word, 0.75 * rarity(lexicon.untouched(word) / 2) ** 0.5, False
    changes_header = any(
        c.main.source.line_at(unit.name_offset) in c.main.lines
        for unit in profile.units[:5]
        for c in profile.changes[:5]
    )
    for unit in profile.units:
        yield unit.name, 0.95 if changes_header else 0.75, changes_header or unit.kind == "variable"
    for change in profile.changes:
        if change.op is not Op.MOVE:
            yield (
                ("edit", *change.old.tokens[:30], "", *change.new.tokens[:30]),
                0.9 if change.role is Role.BODY else 0.8,
                True,
            )


def _by_place(profiles: Sequence[Profile]) -> Graph:
    graph: Graph = [{} for _ in profiles]

    def tie(numbers: Iterable[int], weight: float) -> None:
        ordered = sorted(set(numbers))
        for index, a in enumerate(ordered):
            for b in ordered[index + 1 : index + 1 + _NEIGHBOURS]:
                graph[a][b] = graph[b][a] = max(weight, graph[a].get(b, 0))

    hunks: dict[int, list[int]] = defaultdict(list)
    functions: dict[tuple[str, str], list[int]] = defaultdict(list)
    lines = []
    for number, profile in enumerate(profiles):
        for change in profile.changes:
            hunks[change.hunk].append(number)
            lines.append((change.new.path, change.new.lines.start, change.new.lines.stop, number))
            for unit in [u for u in change.main.units if u.kind in _FUNCTIONS][-1:]:
                functions[change.main.path, unit.name].append(number)
    for (path, _, stop, a), (other_path, start, _, b) in pairwise(sorted(lines)):
        if path == other_path:
            tie((a, b), 0.7 / (1 + max(start - stop, 0) / 6))
    for numbers in functions.values():
        tie(numbers, 0.7)
    for numbers in hunks.values():
        tie(numbers, 0.9)
    return graph


class Standing(NamedTuple):
    strength: float
    origin: int  # the item whose evidence it rests on


def spread(seeds: Sequence[float], *graphs: Graph) -> list[list[Standing]]:
    """For each item, the two best explanations with different origins, each fading along the ties.

    With two, an item's support from others can be told from the echo of its own evidence.
    """
    standings: list[list[Standing]] = [[] for _ in seeds]
    pending = [(-seed, number, number) for number, seed in enumerate(seeds)]
    heapq.heapify(pending)
    while pending:
        negated, number, origin = heapq.heappop(pending)
        known = standings[number]
        if len(known) == 2 or (known and known[0].origin == origin):
            continue
        known.append(Standing(-negated, origin))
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
