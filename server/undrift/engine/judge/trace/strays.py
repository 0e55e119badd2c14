"""Tells the differences that belong to the work from those that stand alone."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from undrift.engine.judge.mentions import stated_numbers
from undrift.engine.judge.trace.alignment import Alignment, Difference
from undrift.engine.judge.trace.stream import Stream, form_of
from undrift.engine.request.phrase import Phrase
from undrift.engine.text.numbers import number_of, values_in
from undrift.engine.text.words import fold, stems, stems_of

# What happens so often is part of the work.
_ROUTINE = 3
# Words that changed places are looked for within so many words and differences.
_SWAP_WORDS, _SWAP_DIFFERENCES = 30, 4
_FEW_WORDS = 3
_MAX_FACTORS, _SLACK = 10, Decimal("0.0005")


class Sort(Enum):
    VALUE = auto()  # a figure or an id became another
    WORDS = auto()
    SWAP = auto()
    LOSS = auto()
    ADDITION = auto()


@dataclass(frozen=True, eq=False)
class Stray:
    """A difference that the request does not speak of, and that has no like in the turn."""

    sort: Sort
    parts: tuple[Difference, ...]  # only a swap has more than one


class Sorting:
    """The differences of a trace: those that the request states, the routine, and the strays."""

    def __init__(self, trace: Alignment, asked: Phrase) -> None:
        self._trace, self._asked = trace, asked
        self._dropped = _often_unmatched(trace.old, trace.arrivals)
        self._inserted = _often_unmatched(trace.new, trace.origins)
        swaps, rest = self._swaps([d for d in trace.differences if not self._is_respelled(d)])
        edits = Counter(map(self._words, rest))
        cores = {core: edits[self._words(each)] for each in rest if (core := self._core(each))}
        swaps += self._far_swaps([core for core, times in cores.items() if times == 1])
        swapped = {part for swap in swaps for part in swap.parts}
        left = [core for core in cores if core not in swapped and not self._is_displaced(core)]
        self.stated = set(filter(self._is_stated, left))
        factors = [factor for core in left if core in self.stated for factor in self._factors(core)]
        self.stated.update(core for core in left if self._is_in_proportion(core, factors))
        left = [core for core in left if core not in self.stated]
        slots = Counter(slot for core in left for slot in self._slots(core))
        routine = dict.fromkeys(
            core
            for core in left
            if cores[core] > 1 or max(map(slots.__getitem__, self._slots(core))) >= _ROUTINE
        )
        factors = [factor for core in routine for factor in self._factors(core)]
        lone = [c for c in left if c not in routine and not self._is_in_proportion(c, factors)]
        self.routine = len(rest) - len(lone) - len(self.stated)
        self.strays = list(filter(self._are_apart, swaps)) if len(swaps) < _ROUTINE else []
        self.strays += (Stray(self._sort(core), (core,)) for core in lone)

    def _words(self, difference: Difference) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self._trace.old[difference.old], self._trace.new[difference.new]

    def _is_respelled(self, difference: Difference) -> bool:
        """Words or groups of digits were only joined or parted."""
        old, new = difference
        if not old or not new or len(old) == len(new):
            return False
        texts = self._trace.old.place(old).text, self._trace.new.place(new).text
        return len({re.sub(r"[\W_]", "", text).lower().strip("0") for text in texts}) == 1

    def _swaps(self, differences: Sequence[Difference]) -> tuple[list[Stray], list[Difference]]:
        swaps, rest, number = list[Stray](), list[Difference](), 0
        while number < len(differences):
            for size, last in enumerate(differences[number : number + _SWAP_DIFFERENCES], 1):
                if parts := self._exchanged(differences[number], last):
                    swaps.append(Stray(Sort.SWAP, parts))
                    number += size
                    break
            else:
                rest.append(differences[number])
                number += 1
        return swaps, rest

    def _exchanged(self, first: Difference, last: Difference) -> tuple[Difference, ...]:
        """The two words that changed places within these differences, if that is all."""
        old, new = self._trace.old, self._trace.new
        olds, news = range(first.old.start, last.old.stop), range(first.new.start, last.new.stop)
        if max(len(olds), len(news)) > _SWAP_WORDS:
            return ()
        was = [i for i in olds if old.keys[i] in new.counts]
        now = [j for j in news if new.keys[j] in old.counts]
        if len(was) != len(now) or len(olds) + len(news) > 2 * len(was) + 2:
            return ()
        unequal = [(i, j) for i, j in zip(was, now, strict=True) if old.keys[i] != new.keys[j]]
        if len(unequal) != 2 or [old.keys[i] for i, _ in unequal] != [
            new.keys[j] for _, j in unequal[::-1]
        ]:
            return ()
        return tuple(Difference(range(i, i + 1), range(j, j + 1)) for i, j in unequal)

    def _far_swaps(self, differences: Sequence[Difference]) -> Iterator[Stray]:
        waiting: dict[Hashable, Difference] = {}
        for difference in differences:
            was, now = self._words(difference)
            if other := waiting.pop((now, was), None):
                yield Stray(Sort.SWAP, (other, difference))
            elif len(was) == len(now) == 1:
                waiting[was, now] = difference

    def _are_apart(self, swap: Stray) -> bool:
        """The parts of one value, such as a date, change places with its style."""
        first, second = sorted(part.new.start for part in swap.parts)
        signs = (self._trace.new.signs_before(index + 1) for index in range(first, second))
        return not all(sign in ("-", "/", ".", "") for sign in signs)

    def _core(self, difference: Difference) -> Difference | None:
        """Without the words at its ends that often come or go, such as the tags of a format."""
        old, new = (
            _trimmed(difference.old, self._trace.old, self._dropped),
            _trimmed(difference.new, self._trace.new, self._inserted),
        )
        if len(difference.old) == len(difference.new):
            is_value = self._sort(difference) is Sort.VALUE
            return difference if is_value or (old and new) else None
        is_kept = self._is_kept(Difference(old, new))
        has_moved = all(index in self._trace.arrivals for index in old)
        if (has_moved or is_kept) and (not new or len(old) > len(new) + 1):
            old = old[:0]
        return Difference(old, new) if old or new else None

    def _is_displaced(self, difference: Difference) -> bool:
        """Where records look alike, a move can pass for an edit. It leaves the counts alone."""
        before, after = self._trace.old.counts, self._trace.new.counts
        is_old = all(after[key] <= before[key] for key in self._trace.new[difference.new])
        return is_old and self._is_kept(difference)

    def _is_kept(self, difference: Difference) -> bool:
        """Whether the old words stand as often as before. Part of a line must stay in its file."""
        (olds, news), old, new = difference, self._trace.old, self._trace.new
        path = old.point(olds.start).path
        is_inner = not old.starts_line(olds.start) and not old.starts_line(olds.stop)
        if is_inner and not news and path == new.point(news.start).path:
            return all(
                new.counts_by_file[path, k] >= old.counts_by_file[path, k] for k in old[olds]
            )
        return all(new.counts[key] >= old.counts[key] for key in old[olds])

    def _factors(self, difference: Difference) -> list[Decimal]:
        pairs = zip(*(map(number_of, words) for words in self._words(difference)), strict=False)
        return [now / was for was, now in pairs if was and now]

    def _is_in_proportion(self, difference: Difference, factors: Sequence[Decimal]) -> bool:
        """A yearly price follows the monthly one."""
        own = self._factors(difference)[:1]
        return any(
            abs(mine / other - 1) < _SLACK for mine in own for other in factors[:_MAX_FACTORS]
        )

    def _sort(self, difference: Difference) -> Sort:
        was, now = self._words(difference)
        if was and now:
            return Sort.VALUE if all(re.search(r"\d", key) for key in was + now) else Sort.WORDS
        return Sort.LOSS if was else Sort.ADDITION

    def _is_stated(self, difference: Difference) -> bool:
        """The request has what came or what went. Of a longer text, it has a good part."""
        was, now = self._trace.old.spelled(difference.old), self._trace.new.spelled(difference.new)
        plain = [[word.lower().removesuffix("s") for word in words] for words in (was, now)]
        is_inflected = plain[0] == plain[1] or set() != stems_of(was) == stems_of(now)
        if is_inflected and not re.search(r"\d", "".join(was + now)):
            return True  # only the grammar follows the work
        for words, others in ((was, now), (now, was)):
            is_short = len(words) < _FEW_WORDS
            telling = [w for w in words if w not in others and (is_short or _is_telling(w))]
            if (stated := sum(map(self.has_word, telling))) and 4 * stated >= len(telling):
                return True
        return False

    def has_word(self, word: str) -> bool:
        asked = self._asked
        is_there = fold(word) in asked.words or bool(stated_numbers(asked, [word]))
        is_there = is_there or (
            word[0].isalpha() and any(n > 9 for n in values_in(word) & asked.numbers)
        )
        return is_there or not asked.stems.isdisjoint(stems_of([word]))

    def _slots(self, difference: Difference) -> Iterator[Hashable]:
        """What it has in common with differences in the same field, column or kind of line."""
        sort, (old, new) = self._sort(difference), difference
        stream, words = (self._trace.old, old) if old else (self._trace.new, new)
        ahead, behind = (stream.signs_before(i).replace(" ", "") for i in (words.start, words.stop))
        yield sort, "after", stream.keys[words.start - 1], ahead
        yield sort, "before", stream.keys[words.stop], behind
        if sort is Sort.VALUE:
            yield ahead[-1:], behind[:1], *map(form_of, stream[words])
            was, now = (number_of(side[0]) or 0 for side in self._words(difference))
            yield "step", now - was if now != was else difference
        else:
            yield sort, ahead, re.sub(r"-?[\d.]+", "0", stream.keys[words.start])


def _is_telling(word: str) -> bool:
    return len(word) > 1 and (bool(stems(word)) or not word.isalpha())


def _often_unmatched(stream: Stream, matched: Container[int]) -> set[str]:
    unmatched = Counter(key for index, key in enumerate(stream.keys) if index not in matched)
    return {k for k, times in unmatched.items() if times >= max(_ROUTINE, stream.counts[k] / 3)}


def _trimmed(words: range, stream: Stream, routine: set[str]) -> range:
    while words and stream.keys[words[0]] in routine:
        words = words[1:]
    while words and stream.keys[words[-1]] in routine:
        words = words[:-1]
    return words
