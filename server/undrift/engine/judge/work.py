"""Which parts of a turn hang together, and which of them the request points at.

Two parts are linked if one could be a consequence of the other. A link proves nothing about a
change: it only keeps undrift from calling it unconnected.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Role, Unit
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.mentions import (
    Closeness,
    Mention,
    Wording,
    answers,
    mention_of,
    stated_numbers,
)
from undrift.engine.judge.proposal import Proposal, Stance
from undrift.engine.report.kinds import Kind
from undrift.engine.request.model import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.tokens import is_name
from undrift.engine.text.words import stems, stems_of, words_of

_FUNCTIONS = ("function", "test", "handler", "rule", "view", "table", "record", "row")
LAYOUT = (Kind.FORMATTING, Kind.QUOTE_STYLE, Kind.LINE_ENDS, Kind.LOOK_ALIKE, Kind.ENCODING)
# A word that stands in more unchanged places than this is shared by chance.
_RARE = 2
# The same edit in so many places is a sweep, which has no bearing on what else is near it.
_SWEEP, _MOSTLY = 4, 0.7
_WIDE = (Kind.RENAMED, *LAYOUT)
_CALLED = re.compile(r"\b\w+(?=\()")
_MAX_BODY = 4000
_MAX_COUNTED_WORDS, _MAX_SUCCEEDED = 2000, 100


@dataclass(eq=False)
class Part:
    kind: Kind
    wording: Wording
    mention: Mention
    is_pointed_at: bool  # it is requested, named, or the most direct answer to a word
    is_beside_code: bool  # it is prose, in a turn that also changes code
    group: list[Part] = field(default_factory=list)  # all that are linked to it, and itself

    @property
    def is_connected(self) -> bool:
        return any(part.is_pointed_at for part in self.group)

    @cached_property
    def function(self) -> Unit | None:
        """The function or record that it is in."""
        first = self.wording.changes[0]
        place = first.old if first.site and not first.move else first.main
        inner = [unit for unit in place.units if unit.kind in _FUNCTIONS]
        return inner[-1] if inner else None

    @property
    def home(self) -> tuple[str, str] | None:
        """Its file and function, which is the same for the old and the new version."""
        return (self.wording.changes[0].main.path, self.function.name) if self.function else None

    @cached_property
    def is_source(self) -> bool:
        """Whether it changes what a program does, or a document where there is no program."""
        place = self.wording.changes[0].main
        is_aside = self.kind in LAYOUT or self.wording.is_comment or shapes.is_import(place)
        return not (is_aside or shapes.in_test(place) or self.is_beside_code)

    @cached_property
    def is_lost_definition(self) -> bool:
        """What stands next to it, or what it used, is no reason for it to go."""
        last = self.wording.changes[-1]
        is_whole = last.op is Op.DELETE and last.whole_unit and last.old.file.family is Family.CODE
        return (
            bool(is_whole)
            and not any(u.kind in _FUNCTIONS for u in last.old.units[:-1])
            and not shapes.in_test(last.old)
        )

    @cached_property
    def is_slip(self) -> bool:
        """One value or operator changed, or one statement went, and the lines around stayed."""
        first = self.wording.changes[0]
        if self.kind in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED) and first.site:
            return sum(not shapes.is_minor(c) for c in first.site.changes) == len(
                self.wording.changes
            )
        return self.kind is Kind.CODE_LOST and not first.site and not first.whole_unit

    @cached_property
    def edits(self) -> set[tuple[str, str]]:
        changes = (c for c in self.wording.changes if c.op not in (Op.MOVE, Op.LAYOUT))
        return {_edit(change) for change in changes if not shapes.is_minor(change)}


class Work:
    """Get it with `work_of`."""

    def __init__(self, case: Case, claims: Claims) -> None:
        self._case = case
        self._parts: dict[Change, Part] = {}
        self.parts: list[Part] = []
        self._answers: dict[bool, Part | None] = {}
        for proposal in claims.proposals:
            if proposal.changes:
                self._add(proposal)
        if case.request:
            self._find_answers(case.request)
        self._times = Counter(edit for part in self.parts for edit in part.edits)
        self._link([part for part in self.parts if part.kind not in LAYOUT])

    def part(self, proposal: Proposal) -> Part:
        """What its first change was a part of when the turn was cut up."""
        return self._parts[proposal.substance[0]]

    def best_answer(self, *, in_source: bool) -> Part | None:
        """The part that the request points at most closely, if that is linked to such work."""
        if in_source not in self._answers:
            answers = (
                part
                for part in self.parts
                if part.is_pointed_at
                and (not in_source or any(other.is_source for other in part.group))
            )
            self._answers[in_source] = max(answers, key=lambda p: p.mention.closeness, default=None)
        return self._answers[in_source]

    def is_swept(self, part: Part) -> bool:
        """Whether the same edit was made in many places."""
        return not self.sweeps.isdisjoint(part.edits)

    @cached_property
    def sweeps(self) -> set[tuple[str, str]]:
        return {edit for edit, times in self._times.items() if times >= _SWEEP}

    @cached_property
    def keeps_behaviour(self) -> bool:
        """Whether a short order asks for a refactoring, or has one edit made over and over."""
        request = self._case.request
        if request is None or not request.is_short_order:
            return False
        return request.keeps_behaviour or (
            self._is_sweep() and not request.wants(Intent.NEW_BEHAVIOUR)
        )

    def _is_sweep(self) -> bool:
        sizes = {
            part: len(part.wording.changes) if part.kind in _WIDE else 1 for part in self.parts
        }
        swept = (part for part in self.parts if part.kind in _WIDE or self.is_swept(part))
        return sum(sizes[part] for part in swept) >= max(2 * _SWEEP, _MOSTLY * sum(sizes.values()))

    def stands_alone(self, part: Part) -> bool:
        """Whether the lines right above and below it are as they were."""
        own = part.wording.changes
        return self._hunk_sizes[own[0].hunk] <= len(own)

    @cached_property
    def _hunk_sizes(self) -> Counter[int]:
        changes = (c for c in self._case.diff.changes if not shapes.is_minor(c))
        return Counter(c.hunk for c in changes if _edit(c) not in self.sweeps)

    def is_repeated(self, part: Part) -> bool:
        return any(self._times[edit] > 1 for edit in part.edits)

    def _add(self, proposal: Proposal) -> None:
        wording = Wording(proposal.substance, is_rename=proposal.kind is Kind.RENAMED)
        request = self._case.request
        is_read = request and proposal.kind not in LAYOUT
        mention = mention_of(request, wording) if request and is_read else Mention(Closeness.NONE)
        part = Part(
            proposal.kind,
            wording,
            mention,
            is_pointed_at=mention.closeness >= Closeness.PLACE
            or proposal.stance is Stance.REQUESTED,
            is_beside_code=proposal.file.family is Family.PROSE
            and not self._case.is_about_documents,
        )
        part.group.append(part)
        self.parts.append(part)
        self._parts.update(dict.fromkeys(proposal.changes, part))

    def _find_answers(self, request: Request) -> None:
        """A word that other changes answer more directly does not point at this one."""
        worded = [part for part in self.parts if part.mention.closeness >= Closeness.WORD]
        found = {part: answers(request, part.wording) for part in worded}
        for part in (part for part in worded if part.is_lost_definition):
            if request.main_intent is not Intent.REMOVE:  # only its name can speak for its loss
                name = stems_of(part.wording.nearest_names)
                found[part] = {stem: how for stem, how in found[part].items() if stem in name}
        best = dict(sorted((a for own in found.values() for a in own.items()), key=lambda a: a[1]))
        for part, own in found.items():
            names = (stems_of(words_of(unit.name)) for unit in part.wording.units[-1:])
            part.is_pointed_at |= (
                any(directness == best[stem] for stem, directness in own.items())
                or any(name and name <= own.keys() for name in names)
                or bool(
                    stated_numbers(
                        request.asked, (part.wording.own | part.wording.on_lines) - {"0", "1"}
                    )
                )
            )

    def _link(self, parts: Sequence[Part]) -> None:
        sharing: dict[Hashable, list[Part]] = defaultdict(list)
        rare = self._rare_words(parts)
        for part in parts:
            for key in (*self._places(part), *part.edits, *(part.wording.own & rare)):
                sharing[key].append(part)
        for first, *others in sharing.values():
            for other in others:
                _join(first, other)
        _link_successors(parts)
        _link_uses(parts)

    def _places(self, part: Part) -> Iterator[Hashable]:
        if part.kind is Kind.RENAMED or self.is_swept(part) or part.is_lost_definition:
            return
        if part.home:
            yield part.home
        for change in part.wording.changes:
            # Two settings on neighbouring lines have nothing to do with each other.
            is_setting = change.site and change.old.units and not part.function
            if not is_setting:
                yield change.hunk
            if change.move:
                yield change.move.hunk

    def _rare_words(self, parts: Sequence[Part]) -> set[str]:
        """Names that several parts change, and that stand hardly anywhere else."""
        linkable = [part for part in parts if part.kind is not Kind.RENAMED]
        holders = Counter(word for part in linkable for word in part.wording.own)
        shared = [w for w, times in holders.items() if times > 1 and is_name(w) and stems(w)]
        shared = sorted(shared, key=lambda word: (holders[word], word))[:_MAX_COUNTED_WORDS]
        old = "\n".join(file.old.source.content for file in self._case.diff.files) if shared else ""
        removed = "\n".join(c.old.text for c in self._case.diff.changes) if shared else ""
        return {word for word in shared if old.count(word) - removed.count(word) <= _RARE}


def work_of(case: Case, claims: Claims) -> Work:
    """For the rules after `unverified`, when every change is held."""
    return case.once(Work, claims)


def _edit(change: Change) -> tuple[str, str]:
    return change.old.text.strip(), change.new.text.strip()


def _join(one: Part, other: Part) -> None:
    if one.group is not other.group:
        smaller, larger = sorted((one.group, other.group), key=len)
        larger += smaller
        for part in smaller:
            part.group = larger


def _link_successors(parts: Sequence[Part]) -> None:
    """A lost definition lives on in the part that has most of its words."""
    for lost in [part for part in parts if part.is_lost_definition][:_MAX_SUCCEEDED]:
        words = {word for word in lost.wording.removed if stems(word)}
        for part in parts:
            if len(words & part.wording.added) > len(words) / 2:
                _join(lost, part)


def _link_uses(parts: Sequence[Part]) -> None:
    definers: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        for name in _defined_names(part):
            definers[name].append(part)
    for part in parts if definers else ():
        for name in _used_names(part) & definers.keys():
            for definer in definers[name][:20]:
                _join(part, definer)


def _defined_names(part: Part) -> Iterator[str]:
    """What other code knows it by."""
    file = part.wording.changes[0].main.file
    if file.created or file.deleted:
        yield paths.stem(file.path)
    if part.kind is Kind.RENAMED or part.wording.is_comment:
        return
    if part.function and part.is_slip:
        return  # its callers are not changed by it, nor it by them
    if file.family is not Family.PROSE:
        for change in part.wording.changes[:50]:
            units = (*change.main.units[-1:], change.whole_unit)
            yield from (u.name for u in units if u and u.kind not in ("class", "module", "column"))


def _used_names(part: Part) -> set[str]:
    wording, first = part.wording, part.wording.changes[0]
    if part.kind is Kind.RENAMED or first.role is Role.COMMENT:
        return set()
    used = wording.own | wording.on_lines
    if part.function and (shapes.in_test(first.main) or part.mention.closeness >= Closeness.PLACE):
        # A test follows from anything that it calls, and a fault shows in a function that calls it.
        place = first.old if first.site and not first.move else first.main
        body = place.source[part.function.range][:_MAX_BODY]
        used |= set(words_of(body) if shapes.in_test(place) else _CALLED.findall(body))
    return used - {unit.name for unit in wording.units}
