"""What the judge works on: groups of changes, each of which ends as a finding or as explained."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from undrift.engine.diff.model import Change, Diff, FilePair, Op, Place
from undrift.engine.formats.base import Family, Range
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit, Facet
from undrift.engine.request.reader import Request
from undrift.engine.surroundings import Surroundings

if TYPE_CHECKING:
    from undrift.engine.judge.documents.aim import Aim
    from undrift.engine.judge.documents.derived import Workings

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Verdict:
    severity: Severity | None  # None if the changes are explained
    reason: str

    @property
    def is_alarm(self) -> bool:
        return self.severity in (Severity.WARNING, Severity.ERROR)


def explained(reason: str) -> Verdict:
    return Verdict(None, reason)


class Followers(NamedTuple):
    """Records that were not read, because they changed just as some that were."""

    edits: list[Edit]
    olds: list[Place]
    news: list[Place]


class Condition(NamedTuple):
    """What was learned from all records of a bulk."""

    file: FilePair
    are_gone: bool
    chosen: frozenset[Range]
    odd: frozenset[Range] | None  # None if no condition shows


@dataclass(eq=False)
class Item:
    kind: Kind
    changes: list[Change] = field(default_factory=list)
    verdict: Verdict | None = None
    message: str | None = None  # if None, it is made from the kind and the changes
    facets: list[tuple[str, Facet]] = field(default_factory=list)
    repairs: list[Edit] = field(default_factory=list)
    undone_with: list[Item] = field(default_factory=list)
    adopted: list[Change] = field(default_factory=list)  # reverted with this item, but not shown
    old_marks: list[Place] = field(default_factory=list)  # shown, but not reverted as they are
    new_marks: list[Place] = field(default_factory=list)
    hides_values: bool = False  # its new text comes from a secret file
    followers: list[Followers] = field(default_factory=list)

    @property
    def is_alarm(self) -> bool:
        return self.verdict is not None and self.verdict.is_alarm

    @property
    def substance(self) -> list[Change]:
        """Its changes without the layout, unless that is all there is."""
        return [change for change in self.changes if change.op is not Op.LAYOUT] or self.changes

    @property
    def file(self) -> FilePair:
        return self.changes[0].main.file

    @property
    def edits(self) -> list[Edit]:
        return [*self.reverts, *self.repairs]

    @property
    def reverts(self) -> tuple[Edit, ...]:
        """Its edits towards the old version."""
        holders: tuple[Change | Followers, ...] = (*self.changes, *self.adopted, *self.followers)
        return tuple(edit for holder in holders for edit in holder.edits)

    def absorb(self, other: Item) -> None:
        self.changes += other.changes
        self.facets += other.facets
        self.repairs += other.repairs
        self.undone_with += other.undone_with
        self.adopted += other.adopted
        self.followers += other.followers
        self.old_marks += other.old_marks
        self.new_marks += other.new_marks

    def repair_within(self, work: Item, repairs: Iterable[Edit]) -> None:
        """Revert by writing into the result of `work`, which takes over the way to `before`."""
        self.old_marks += [change.old for change in self.substance if change.old.text]
        work.adopted += self.changes
        self.changes = []
        self.repairs += repairs
        self.undone_with.append(work)


class Case:
    """One review in progress."""

    def __init__(self, diff: Diff, request: Request | None, surroundings: Surroundings) -> None:
        self.diff, self.request, self.surroundings = diff, request, surroundings
        self.items: list[Item] = []
        # The requested patterns, each with what it would make of a piece of old text.
        self.rewrites: list[tuple[Item, Callable[[Place], Iterable[tuple[Place, str]]]]] = []
        self.gaps: dict[str, list[str]] = {}  # by path: what was not checked, and why
        self.conditions: list[Condition] = []
        self.workings: dict[FilePair, Workings] = {}
        self.aims: dict[FilePair, Aim | None] = {}

    @cached_property
    def _open(self) -> dict[Change, None]:
        return dict.fromkeys(self.diff.changes)

    @property
    def open_changes(self) -> list[Change]:
        """The changes that no item holds yet, in the order of the files."""
        return list(self._open)

    @cached_property
    def changes_by_file(self) -> dict[FilePair, list[Change]]:
        return grouped(self.diff.changes, lambda change: change.main.file)

    @cached_property
    def is_about_documents(self) -> bool:
        """Documents that change along with code are judged as part of that work."""
        return all(change.main.file.family is not Family.CODE for change in self.diff.changes)

    @property
    def undecided(self) -> list[Item]:
        return [item for item in self.items if item.verdict is None]

    def is_open(self, change: Change) -> bool:
        return change in self._open

    def cut_short(self, path: str, reason: str) -> None:
        """Have the report list the file as unchecked. Its changes are still judged.

        The reason names the check and the limit: "totals past the first 300 were not checked".
        """
        reasons = self.gaps.setdefault(path, [])
        if reason not in reasons:
            reasons.append(reason)

    def add(self, item: Item) -> Item:
        for change in item.changes:
            del self._open[change]
        self.items.append(item)
        return item

    def extend(self, item: Item, changes: Iterable[Change]) -> None:
        for change in changes:
            del self._open[change]
            item.changes.append(change)

    def reassign(self, owner: Item, item: Item) -> None:
        """Add an item whose changes `owner` has held so far."""
        taken = set(item.changes)
        owner.changes = [change for change in owner.changes if change not in taken]
        self.items.append(item)
        if not owner.changes:
            self.merge([[item, owner]])

    def merge(self, groups: Iterable[list[Item]]) -> None:
        """Make each group one item: its first."""
        heirs = {other: group[0] for group in groups for other in group[1:]}
        for other, heir in heirs.items():
            heir.absorb(other)
        self.items = [item for item in self.items if item not in heirs]
        for item in self.items:
            item.undone_with = [heirs.get(work, work) for work in item.undone_with]

    def owners(self) -> dict[Change, Item]:
        return {c: item for item in self.items for c in (*item.changes, *item.adopted)}


def grouped(values: Iterable[_Value], key: Callable[[_Value], _Key]) -> dict[_Key, list[_Value]]:
    groups: dict[_Key, list[_Value]] = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return dict(groups)


def weight_of(changes: Iterable[Change]) -> int:
    """How many changes they are, with those that were folded away."""
    return sum(change.weight for change in changes)


def repair(place: Place, text: str, beside: Change | None = None, order: int = 0) -> Edit:
    """Writes `text` over `place`, and travels with `beside`, if that is or is in a move."""
    inside = None
    if beside:
        inside = beside.edits[-1].carries if beside.op is Op.MOVE else beside.edits[0].inside
    return Edit(place.path, *place.range, text, order, inside)
