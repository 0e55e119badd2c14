"""Looks at the result of a revert: it still parses, names still resolve, and nothing stands twice.

Only what the revert makes worse counts. A fault that the files have now, or had before the
assistant's work, is not the revert's.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from undrift.engine.context import OtherFiles
from undrift.engine.formats import python_syntax
from undrift.engine.formats.base import Fault, Range, Source
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.names import Names
from undrift.engine.formats.validity import PastLimitError
from undrift.engine.report.repeats import newly_repeated
from undrift.engine.report.unresolved import Code, Project, Reference, Way
from undrift.engine.text.decoding import decode
from undrift.engine.text.tokens import WORD

Files = Mapping[str, bytes | None]  # None, like a missing key, is an absent file


class Problem(NamedTuple):
    path: str
    description: str  # as in "`json` would not be defined"
    name: str | None = None  # the one that would not resolve

    def __str__(self) -> str:
        return f"in {self.path}, {self.description}"


def check_revert(
    before: Files, after: Files, *, originals: Files | None = None, others: OtherFiles | None = None
) -> list[Problem]:
    """What would be wrong with the files `after` a revert, which is not wrong `before` it.

    Both may include files that stay the same. `originals` are files as they were before the
    assistant's work: they tell a built-in from a lost import. `others` has all the remaining files.
    """
    originals, problems = originals or {}, list[Problem]()
    changed = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    for path in changed:
        if after.get(path) != originals.get(path) and (new := _source(after.get(path))):
            known = [old for side in (before, originals) if (old := _source(side.get(path)))]
            problems += _within_file(path, known, new) if known else ()
    if problems:  # Names mean little in a file that does not parse.
        return problems
    absent = dict.fromkeys(changed)
    now, then = (
        Project({**absent, **before}, others),
        Project({**absent, **before, **originals}, others),
    )
    names = _Names(now, Project({**absent, **after}, others), then, originals.keys())
    for path in changed:
        names.note_change(path, _source(before.get(path)), _source(after.get(path)))
    return list(names.problems())


def _source(data: bytes | None) -> Source | None:
    text = None if data is None else decode(data)
    return Source(text.content) if text else None


def _within_file(path: str, known: list[Source], new: Source) -> Iterator[Problem]:
    faults = [_fault(path, old, new) for old in known]
    if faults[0] and all(faults):
        line = new.line_at(faults[0].offset) + 1
        yield Problem(path, f"line {line} would not parse: {faults[0].description}")
    else:
        for line in newly_repeated(path, known, new):
            yield Problem(path, f"what line {line + 1} holds would stand twice")


def _fault(path: str, old: Source, new: Source) -> Fault | None:
    whole = Range(0, len(new.content))
    was, now = read_versions(path, old, new, [(Range(0, len(old.content)), whole)])
    if isinstance(now, CodeStructure) and now.language.grammar == "python":
        # A revert writes no new syntax, so whatever Python rejects is broken.
        with suppress(PastLimitError):
            if fault := python_syntax.broken_since(was, now, [whole], suspected=True):
                return fault
    return now.broken_since(was, [whole])


class _Names:
    """Follows the names on the lines that a revert changes. No other can stop resolving."""

    def __init__(
        self, before: Project, after: Project, original: Project, old_paths: Collection[str]
    ) -> None:
        """`original` has only the `old_paths` as they were, and the rest as they are."""
        self._old_paths = old_paths
        self._before, self._after, self._original = before, after, original
        self._suspects: dict[str, set[str]] = {}  # the words to follow in each file

    def note_change(self, path: str, old: Source | None, new: Source | None) -> None:
        were, are = (side.key_counts if side else Counter[str]() for side in (old, new))
        lost, gained = (
            Counter(WORD.findall("\n".join(lines))) for lines in (were - are, are - were)
        )
        if old and new and lost == gained:
            return
        was, now = self._before.code(path), self._after.code(path)
        if now:
            self._suspects.setdefault(path, set()).update(lost, gained)
        if was:
            module = {_module_name(path)} if now is None else set()
            gone = _no_longer_offered(was.names, now.names if now else Names())
            # Whoever imports from a deleted file names it, so one search finds them all.
            for text in module if module and was.must_import else sorted(module | gone):
                for user in self._after.files_with(text):
                    self._suspects.setdefault(user, set()).update(gone, *map(WORD.findall, module))

    def problems(self) -> Iterator[Problem]:
        for path, words in sorted(self._suspects.items()):
            if not (code := self._after.code(path)):
                continue
            broken = {
                reference.name or reference.module: None
                for reference in self._after.references(path)
                if not words.isdisjoint((reference.name, *WORD.findall(reference.module)))
                and self._is_broken(path, code, reference)
            }
            yield from (Problem(path, f"`{name}` would not be defined", name) for name in broken)

    def _is_broken(self, path: str, code: Code, reference: Reference) -> bool:
        if self._after.resolves(path, code.family, reference):
            return False
        # Python's built-ins are all known. In other languages, only a lost binding is proof.
        is_lost = reference.way is Way.BARE and code.family == "python" and code.must_import
        for earlier, is_known in ((self._before, True), (self._original, path in self._old_paths)):
            if earlier.resolves(path, code.family, reference):
                is_lost = True
            elif is_known and reference in earlier.references(path):
                return False  # It never resolved, as far as files can tell.
            elif reference.way is Way.BARE and (old := earlier.code(path)):
                is_lost |= reference.name in old.names.bound
        return is_lost


def _no_longer_offered(was: Names, now: Names) -> set[str]:
    top_level = {name.text for name in was.top_level} - {name.text for name in now.top_level}
    exports = (was.exports or set()) - (now.exports or set())
    return top_level | exports | (was.attributes - now.attributes)


def _module_name(path: str) -> str:
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if folders and stem in ("__init__", "index") else stem
