"""What later events make of a turn's findings: a request for one, its return, or a commit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

from undrift.engine.judge.history.later_requests import asked_for
from undrift.engine.judge.history.presence import Files, Known, Presence, Reviewed
from undrift.engine.report.amending import paths_of
from undrift.engine.report.model import Entry
from undrift.engine.request.asking import Change, Orders
from undrift.engine.request.conversation import in_full
from undrift.workspace.enums import Author
from undrift.workspace.findings import requests
from undrift.workspace.findings.comparing import checked_out
from undrift.workspace.findings.verdicts import Timeline, Verdict, prompts_before
from undrift.workspace.store import commits
from undrift.workspace.store.database import Store
from undrift.workspace.store.edits import Edits
from undrift.workspace.store.entries import Entries
from undrift.workspace.store.memo import Memo
from undrift.workspace.system import git, git_history

MAX_REMEMBERED_TREES = 8


class LaterEvents:
    def __init__(self, root: Path, store: Store, edits: Edits, memo: Memo) -> None:
        self._root, self._store, self._edits, self._memo = root, store, edits, memo
        self._changes: dict[int, dict[str, Change]] = {}  # by their verdict's mark
        self._differences = lru_cache(MAX_REMEMBERED_TREES)(partial(git.differences, root))

    def settle(self, timeline: Timeline) -> bool:
        """Store what later requests and commits decide. Whether there was anything."""
        asked, verdicts = sorted(self._asked(timeline)), timeline.verdicts
        queued, entries = commits.queued(self._store), Entries(self._store)
        committed = [name for commit in queued for name in self._committed(verdicts, *commit[1:])]
        if asked or queued:
            with self._store.writing():
                for turn, name in asked:
                    entries.change([name], asked_in=turn)
                entries.change(committed, committed=True)
                for commit in queued:
                    commits.remove(self._store, commit)
        return bool(asked or queued)

    def returns(
        self, verdict: Verdict, entries: Sequence[Entry], later: Sequence[Verdict]
    ) -> dict[str, int]:
        """For changes that were taken back, the last turn in which an assistant made them again."""
        entries = [entry for entry in entries if entry.is_alarm or entry.id in verdict.reverted]
        if not entries:
            return {}
        own, last_writes = verdict.turn.id, dict[str, float]()
        for edit in self._edits.of_turn(own) if verdict.reverted else ():
            if edit.author != Author.USER:
                last_writes[edit.path] = max(edit.made_at, last_writes.get(edit.path, 0))
        found = {
            entry.id: own
            for entry in entries
            if (at := verdict.reverted.get(entry.id))
            and any(last_writes.get(path, 0) > at for path in paths_of(entry))
        }
        wanted = {entry.id for entry in entries}
        again = self._made_again(verdict, later)
        return found | {name: turn for turn, name in again if name in wanted}

    def _made_again(self, verdict: Verdict, later: Sequence[Verdict]) -> list[tuple[int, str]]:
        """Each later turn that brought back a contested entry, with that entry. Oldest first."""
        entries = [entry for entry in verdict.contested if entry.revertible]

        def in_turn(index: int) -> list[tuple[int, str]]:
            other, report = later[index], later[index].report
            before = verdict.presence(Reviewed(report.before, report.modes_before), self._memo)
            after = verdict.presence(Reviewed(report.after, report.modes_after), self._memo)
            return [
                (other.turn.id, entry.id)
                for entry in entries
                if (paths := other.paths & entry.patch.paths)
                and not before.is_in(entry, paths)
                and after.is_in(entry, paths)
            ]

        question = "again", verdict.mark, [entry.id for entry in entries]
        return self._memo.gather(question, [other.mark for other in later], in_turn)

    def _asked(self, timeline: Timeline) -> Iterator[tuple[int, str]]:
        """Each turn that asks for a change of an earlier one, with the change's name."""
        orders, verdicts = cache(Orders), timeline.verdicts
        self._changes = {v.mark: self._changes.get(v.mark, {}) for v in verdicts if v.contested}
        marks = [verdict.request_mark for verdict in verdicts]
        for index, verdict in enumerate(verdicts):
            if verdict.contested and verdict.turn.ends_at is not None:
                for turn, name in self._asked_of(timeline, index, marks[index + 1 :], orders):
                    yield turn, verdict.names[name]

    def _asked_of(
        self,
        timeline: Timeline,
        index: int,
        request_marks: list[int],
        orders: Callable[[str], Orders],
    ) -> list[tuple[int, str]]:
        verdicts = timeline.verdicts
        verdict, later = verdicts[index], verdicts[index + 1 :]
        ended_at = verdict.turn.ends_at or 0
        entries = [entry for entry in verdict.contested if entry.id not in verdict.asked]
        if not entries:
            return []

        def request_of(other: Verdict) -> str | None:
            # Turns that ran side by side each answer to their own request.
            return other.turn.request if ended_at <= other.turn.started_at else None

        def by_request(place: int) -> list[tuple[int, str]]:
            request = request_of(later[place])
            found = self._explained_by(orders(request), verdict, entries) if request else []
            return [(later[place].turn.id, name) for name in found]

        question = "asked", verdict.mark, ended_at, [entry.id for entry in entries]
        found = self._memo.gather(question, request_marks, by_request)
        # An approved proposal can ask for a change to be made again, but clears none that stayed.
        again = defaultdict(set)
        for turn, name in self._made_again(verdict, timeline.later_work(index)):
            again[turn].add(name)
        for place, other in enumerate(later if again else (), index + 1):
            if other.turn.id in again and (request := request_of(other)):
                meant = requests.request_of(other.turn) or request
                meant = in_full(meant, prompts_before(other.turn, verdicts[:place]))
                chosen = [entry for entry in entries if entry.id in again[other.turn.id]]
                names = self._memo.answer(
                    ("meant", verdict.mark, meant, [entry.id for entry in chosen]),
                    partial(self._explained_by, orders(meant), verdict, chosen),
                )
                found += [(other.turn.id, name) for name in names]
        return [(turn, name) for turn, name in found]

    def _explained_by(self, orders: Orders, verdict: Verdict, entries: list[Entry]) -> list[str]:
        return asked_for(orders, verdict.report, entries, self._changes.get(verdict.mark, {}))

    def _committed(
        self, verdicts: Sequence[Verdict], old: str | None, new: str, last_turn: int
    ) -> list[str]:
        """The findings on which a commit of the user's has had the last word."""
        concerned = [v for v in verdicts if v.turn.id <= last_turn and v.report.findings]
        paths = {path for v in concerned for entry in v.report.findings for path in paths_of(entry)}
        with suppress(git.GitError):  # A commit that is gone archives nothing.
            before, after = (self._files_of(commit, paths) for commit in (old, new))
            found = []
            for verdict in concerned:
                was, now = (verdict.presence(files, self._memo) for files in (before, after))
                found += [
                    verdict.names[entry.id]
                    for entry in verdict.report.findings
                    if _settles(entry, was, now)
                ]
            return found
        return []

    def head(self) -> str | None:
        """The commit that was last seen checked out."""
        head: str | None = self._store.get("noticed")
        return head

    def is_from_older_commit(self, verdict: Verdict, entry: Entry) -> bool:
        """Whether the text only reads like the change, since an older commit is checked out."""
        head, tree, paths = self.head(), verdict.turn.tree, paths_of(entry)
        is_same = head == self._store.get("commit") and tree == self._store.get("tree")
        if not head or not tree or is_same:
            return False
        was_reverted = entry.id in verdict.reverted

        def is_in(commit: str) -> bool:
            return verdict.presence(self._files_of(commit, paths), self._memo).is_in(entry, paths)

        def work() -> bool:
            with suppress(git.GitError):
                if paths.isdisjoint(self._differences(tree, head)):
                    return False
                last = git_history.last_to_touch(self._root, head, paths)
                is_older = (
                    not last or git_history.made_at(self._root, last) < verdict.turn.started_at
                )
                # Uncommitted work that the turn wiped is in no commit, and is lost on any branch.
                return is_older and is_in(head) and (was_reverted or not is_in(tree))
            return False

        return bool(self._memo.answer(("older", verdict.mark, entry.id, head, was_reverted), work))

    def _files_of(self, commit: str | None, paths: set[str]) -> Files:
        entries = git.entries(self._root, commit, paths) if commit else {}
        return Known(cache(partial(checked_out, self._root, entries)))


def _settles(entry: Entry, was: Presence, now: Presence) -> bool:
    """A commit brings a change into the history, or mends it there. Older commits still have it."""
    is_in = now.is_in(entry, paths_of(entry))
    return is_in != was.is_in(entry, paths_of(entry)) if entry.revertible else is_in
