"""What a rule says about some changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.report.kinds import Kind
from undrift.engine.report.patch import Edit, Facet


class Stance(Enum):
    DAMAGE = auto()  # the two versions prove it, whatever was asked
    LOCKED = auto()  # the settings, a lock or the selection rule it out
    FORBIDDEN = auto()  # the words of the request or of the written rules do
    DEVIATES = auto()  # it provably does not belong to the requested work
    UNDECIDED = auto()  # a person has to look
    REQUESTED = auto()  # there is evidence for this very change


@dataclass(frozen=True)
class Repair:
    """Edits that write what neither version has, such as a lost row in a converted table."""

    edits: Sequence[Edit] = ()
    within: Sequence[Change] = ()  # the work that it writes into, and whose revert it gives way to
    # The proposal's own changes then lead to `before` with that work, and not with the proposal.
    replaces_changes: bool = False

    def __add__(self, other: Repair) -> Repair:
        return Repair(
            (*self.edits, *other.edits),
            (*self.within, *other.within),
            self.replaces_changes or other.replaces_changes,
        )


class Followers(NamedTuple):
    """Records that were not read, because they changed just as some that were."""

    edits: list[Edit]
    olds: list[Place]
    news: list[Place]


@dataclass(frozen=True, eq=False)
class Proposal:
    """It takes its changes from whichever proposals held them.

    To amend a proposal, a rule yields `dataclasses.replace` of it.
    """

    kind: Kind
    stance: Stance
    reason: str
    changes: Sequence[Change] = ()
    message: str | None = None  # if None, it is made from the changes
    evidence: Sequence[str] = ()  # sentences for `undrift why`
    risk: float | None = None  # from 0 to 1. If None, `risk.py` rates the changes
    repair: Repair = Repair()
    old_marks: Sequence[Place] = ()  # shown, but not reverted as they are
    new_marks: Sequence[Place] = ()
    hidden: Sequence[Change] = ()  # reverted with it, but not shown
    facets: Sequence[tuple[str, Facet]] = ()
    followers: Sequence[Followers] = ()
    hides_values: bool = False  # its new text comes from a secret file
    suggestion: str = ""  # the lines after its repair, if a model made up words for them
    rule: str = ""  # the pipeline fills this in
    key: object = field(default_factory=object)  # stays the same when it is amended

    @property
    def is_alarm(self) -> bool:
        return self.stance not in (Stance.UNDECIDED, Stance.REQUESTED)

    @property
    def is_empty(self) -> bool:
        """It shows nothing and reverts nothing. Amending a proposal to this withdraws it."""
        shows = self.changes or self.old_marks or self.new_marks
        return not (shows or self.facets or self.edits)

    @property
    def substance(self) -> Sequence[Change]:
        """Its changes without the layout, unless that is all there is."""
        return [change for change in self.changes if change.op is not Op.LAYOUT] or self.changes

    @property
    def file(self) -> FilePair:
        return self.changes[0].main.file

    @property
    def reverts(self) -> tuple[Edit, ...]:
        """Its edits towards the old version."""
        holders: tuple[Change | Followers, ...] = (*self.changes, *self.hidden, *self.followers)
        return tuple(edit for holder in holders for edit in holder.edits)

    @property
    def edits(self) -> tuple[Edit, ...]:
        """All that reverting it alone would do to the text."""
        return (*(() if self.repair.replaces_changes else self.reverts), *self.repair.edits)


def write_over(place: Place, text: str, beside: Change | None = None, order: int = 0) -> Edit:
    """An edit for a repair. It travels with `beside`, if that is or is in a move."""
    inside = None
    if beside:
        inside = beside.edits[-1].carries if beside.op is Op.MOVE else beside.edits[0].inside
    return Edit(place.path, *place.range, text, order, inside)
