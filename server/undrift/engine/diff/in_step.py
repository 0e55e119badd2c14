"""Tells a document whose lines were edited where they stand from one that was rearranged."""

from __future__ import annotations

import re

from rapidfuzz import process
from rapidfuzz.distance import Indel

from undrift.engine.diff.lines import Alignment

_SAMPLE = 20
_MAX_RIVALS = 2000
_DIGITS = re.compile(r"\d+")


def is_in_step(alignment: Alignment) -> bool:
    """After a shift or a recoding, a line may by chance equal what another line was."""
    old, new = alignment.old, alignment.new
    if len(old.keys) != len(new.keys):
        return False
    pairs = [(was, now) for was, now in zip(old.keys, new.keys, strict=True) if was != now]
    if len(pairs) < 3:
        return False
    fresh = sum(times - min(old.counts.get(key, 0), times) for key, times in new.counts.items())
    if fresh < 2:
        return False
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    if _differ_in_digits(sample) and _differ_in_digits(pairs):
        if 2 * len(pairs) < len(old.keys) and 8 * fresh >= len(pairs):
            return True
        return 10 * fresh >= 9 * len(pairs) or all(_is_nearest(pair, pairs) for pair in sample)
    return 4 * fresh >= 3 * len(pairs) and all(_is_nearest(pair, pairs) for pair in sample)


def _differ_in_digits(pairs: list[tuple[str, str]]) -> bool:
    was, now = (_DIGITS.sub("0", "\n".join([pair[side] for pair in pairs])) for side in (0, 1))
    return was == now


def _is_nearest(pair: tuple[str, str], pairs: list[tuple[str, str]]) -> bool:
    was, now = (line[:300] for line in pair)
    rivals = [old[:300] for old, _ in pairs[:_MAX_RIVALS]]
    best = process.extractOne(now, rivals, scorer=Indel.normalized_similarity)
    return Indel.normalized_similarity(was, now) >= max(best[1] - 0.15 if best else 0, 0.45)
