"""Names the changes of an assistant that overwrite what the user wrote."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from undrift.engine.report.amending import as_alarm, with_entries
from undrift.engine.report.excerpts import Excerpts, lines_of
from undrift.engine.report.model import Entry, Report, Side
from undrift.engine.request import asking
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Intent, search
from undrift.workspace.enums import Author
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.findings.passages import shared_ends
from undrift.workspace.store.contents import Contents, digest_of
from undrift.workspace.store.edits import Edit, Edits, Via
from undrift.workspace.store.turns import Turn
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system import git

RECENT_SECONDS = 24 * 3600
MAX_EDITS = 50  # of one file's history

# The lines that an edit added and removed, without their indentation.
_Delta = tuple[Counter[str], Counter[str]]

_TOKEN = re.compile(r"\w+(?:\.\d+)?|\S")


class UserLines:
    """Who first wrote, and who first removed, each line of one file. None is not the user."""

    def __init__(self) -> None:
        self._written: dict[str, tuple[str, set[str]] | None] = {}
        self._removed: dict[str, str | None] = {}

    def add(self, delta: _Delta, label: str | None) -> None:
        added, removed = delta
        typed = _tokens(added.elements()) - _tokens(removed.elements()) if label else Counter()
        for line in added:
            own = typed.keys() & _TOKEN.findall(line) if label else set()
            self._written.setdefault(line, (label, own) if label else None)
        for line in removed:
            self._removed.setdefault(line, label)

    def undone_by(self, old: list[str], new: list[str]) -> str | None:
        """The label of the user's edit, if the change only brings back what that edit replaced."""
        labels = [self._removed.get(line) for line in new if line not in old]
        return labels[0] if labels and all(labels) else None

    def overwritten_by(self, old: list[str], new: list[str]) -> str | None:
        lost = _tokens(old) - _tokens(new)
        marks = (self._written.get(line) for line in old if line not in new)
        return next((mark[0] for mark in marks if mark and not mark[1].isdisjoint(lost)), None)


class Tracer:
    """An open turn is judged after each write, so what was read for it is kept for the next."""

    def __init__(self, root: Path, contents: Contents, edits: Edits) -> None:
        self._root, self._contents, self._edits = root, contents, edits
        self._delta = lru_cache(2 * MAX_EDITS)(self._read_delta)
        self._tree: str | None = None
        self._committed: dict[str, str | None] = {}  # the hashes of that tree's files

    def trace(self, turn: Turn, report: Report) -> dict[str, UserLines]:
        """The user's recent or uncommitted work in the files that a turn changed."""
        until = max((edit.id for edit in self._edits.of_turn(turn.id)), default=0)

        def is_users(edit: Edit) -> bool:
            return edit.author == Author.USER and edit.made_at > turn.started_at - RECENT_SECONDS

        histories = {path: self._history(path, until) for path in report.before}
        # Beyond the history that was read, an uncommitted line may be an assistant's.
        whole = [path for path, history in histories.items() if len(history) < MAX_EDITS]
        committed, found = self._uncommitted(turn.tree, whole, histories, report), {}
        for path, history in histories.items():
            if path not in committed and not any(map(is_users, history)):
                continue
            found[path] = work = UserLines()
            for edit in history:
                if is_users(edit) or edit.author != Author.USER:
                    # A save of the user's may have just replaced the content.
                    with suppress(WorkspaceError):
                        delta = self._delta(edit.old.hash, edit.new.hash)
                        work.add(delta, "recent" if is_users(edit) else None)
            if path in committed:
                work.add(_delta(committed[path], report.before[path]), "uncommitted")
        return found

    def _history(self, path: str, until: int) -> list[Edit]:
        return [
            edit
            for edit in self._edits.of_path(path, until=until, limit=MAX_EDITS)
            if edit.via not in (Via.GIT, Via.REVERT, Via.CHECK)
            and not (edit.old.obstacle or edit.new.obstacle)
        ]

    def _uncommitted(
        self, tree: str | None, paths: list[str], histories: dict[str, list[Edit]], report: Report
    ) -> dict[str, bytes]:
        """The committed text of those files that assistants alone have not led away from it."""
        known = self._committed if tree == self._tree else {}
        unknown = [path for path in paths if path not in known]
        texts = _committed(self._root, tree, unknown)
        digests = {path: known[path] for path in paths if path in known}
        digests |= {path: digest_of(texts[path]) if path in texts else None for path in unknown}
        self._tree, self._committed = tree, digests
        differing = [
            path
            for path, digest in digests.items()
            if digest and not _leads(histories[path], digest, digest_of(report.before[path]))
        ]
        texts |= _committed(self._root, tree, [path for path in differing if path not in texts])
        return {path: texts[path] for path in differing if path in texts}

    def _read_delta(self, old: str | None, new: str | None) -> _Delta:
        return _delta(*(self._contents.load(digest) if digest else None for digest in (old, new)))


def name_overwrites(report: Report, work: dict[str, UserLines], request: str | None) -> Report:
    excerpts = Excerpts(report)

    @cache
    def lines_before(path: str) -> set[str]:
        return set(map(str.strip, lines_of(report.before[path])))

    def named(entry: Entry) -> Iterator[Entry]:
        for path in sorted({span.path for span in entry.spans} & work.keys()):
            old, new = (excerpts.lines(entry, side, path) for side in (Side.BEFORE, Side.AFTER))
            if not excerpts.text(entry, Side.AFTER):  # Its span only marks where text was.
                new = [line for line in new if line not in lines_before(path)]
            undone = work[path].undone_by(old, new)
            if undone and request and not entry.is_alarm and not _may_mean(request, entry):
                yield as_alarm(entry, f"It undoes your {undone} edit, and that was not asked for")
            elif entry.severity and (label := undone or work[path].overwritten_by(old, new)):
                verb = "undoes" if undone else "overwrites"
                yield replace(entry, reason=f"It {verb} your {label} edit. {entry.reason}")

    entries = (*report.findings, *report.explained)
    return with_entries(report, (amended for entry in entries for amended in named(entry)))


def _leads(history: list[Edit], start: str, end: str) -> bool:
    """Whether assistants' edits lead from one content to another without a break."""
    if start == end:
        return True
    is_unbroken = all(one.new.hash == other.old.hash for one, other in pairwise(history))
    olds = [edit.old.hash for edit in history]
    is_between = start in olds and end in olds[olds.index(start) :]
    return is_unbroken and is_between and all(edit.author != Author.USER for edit in history)


def _delta(old: bytes | None, new: bytes | None) -> _Delta:
    sides = lines_of(old), lines_of(new)
    head, tail = shared_ends(*sides)
    before, after = (Counter(map(str.strip, lines[head : len(lines) - tail])) for lines in sides)
    return after - before, before - after


def _may_mean(request: str, entry: Entry) -> bool:
    """The user's edit may be the very fault that the assistant was asked to mend."""
    is_about_tests = search(Intent.PASS_TESTS.pattern, Phrase(request).folded)
    return is_about_tests or asking.wants_undo(request) or asking.mentions(request, entry)


def _committed(root: Path, tree: str | None, paths: Collection[str]) -> dict[str, bytes]:
    if tree and paths:
        with suppress(git.GitError):
            entries = git.entries(root, tree, paths)
            files = {
                path: entries[path].blob
                for path in paths
                if path in entries and 0 <= entries[path].size <= MAX_COPY_BYTES
            }
            blobs = git.blobs(root, files.values())
            # What a filter stores says nothing about the lines on disk.
            plain = files.keys() - git.filtered(root, files)
            return {path: blobs[files[path]] for path in plain if files[path] in blobs}
    return {}


def _tokens(lines: Iterable[str]) -> Counter[str]:
    return Counter(token for line in lines for token in _TOKEN.findall(line))
