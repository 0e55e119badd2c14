"""Which proposal holds which change. Rules read this, and only the pipeline writes it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from undrift.engine.collect import grouped
from undrift.engine.diff.model import Change
from undrift.engine.judge.proposal import Proposal, Stance


class Claims:
    """Each proposal is accepted as it is yielded, so a rule sees its own earlier ones."""

    def __init__(self, changes: Sequence[Change]) -> None:
        self._changes = changes
        self._proposals: dict[object, Proposal] = {}
        self._holders: dict[Change, object] = {}

    @property
    def open(self) -> list[Change]:
        """The changes that no proposal holds yet, in the order of the files."""
        return [change for change in self._changes if change not in self._holders]

    @property
    def proposals(self) -> list[Proposal]:
        return list(self._proposals.values())

    @property
    def undecided(self) -> list[Proposal]:
        """Those with changes that are neither proved nor explained."""
        proposals = self._proposals.values()
        return [each for each in proposals if each.stance is Stance.UNDECIDED and each.changes]

    def is_open(self, change: Change) -> bool:
        return change not in self._holders

    def holder(self, change: Change) -> Proposal:
        return self._proposals[self._holders[change]]

    def is_flagged(self, change: Change) -> bool:
        return change in self._holders and self.holder(change).is_alarm

    def latest(self, proposal: Proposal) -> Proposal | None:
        """The proposal as it stands now. None if others have taken all its changes."""
        return self._proposals.get(proposal.key)

    def accept(self, proposal: Proposal, rule: str) -> None:
        """An amendment that leaves the verdict and its reason alone keeps the earlier rule."""
        earlier = self._proposals.get(proposal.key)
        if not earlier or (earlier.stance, earlier.reason) != (proposal.stance, proposal.reason):
            proposal = replace(proposal, rule=rule)
        if earlier and not earlier.changes and proposal.is_empty:
            del self._proposals[proposal.key]
            return
        if earlier and earlier.changes is proposal.changes:
            self._proposals[proposal.key] = proposal
            return
        for change in earlier.changes if earlier else ():
            del self._holders[change]
        held = (change for change in proposal.changes if change in self._holders)
        for key, taken in grouped(held, self._holders.__getitem__).items():
            loser, gone = self._proposals[key], set(taken)
            if rest := [change for change in loser.changes if change not in gone]:
                self._proposals[key] = replace(loser, changes=rest)
            else:
                proposal = _inheriting(proposal, self._proposals.pop(key))
        self._holders.update(dict.fromkeys(proposal.changes, proposal.key))
        self._proposals[proposal.key] = proposal


def _inheriting(heir: Proposal, emptied: Proposal) -> Proposal:
    """What else a proposal would have reverted or shown goes along with its last change."""
    return replace(
        heir,
        repair=heir.repair + emptied.repair,
        old_marks=(*heir.old_marks, *emptied.old_marks),
        new_marks=(*heir.new_marks, *emptied.new_marks),
        facets=(*heir.facets, *emptied.facets),
        followers=(*heir.followers, *emptied.followers),
    )
