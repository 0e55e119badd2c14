"""A definition was renamed or deleted, and its name is still in use."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from undrift.engine.diff.model import Change, FilePair, Op, Place
from undrift.engine.formats import paths
from undrift.engine.formats.base import Family, Range, Source, Unit
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.names import read_names
from undrift.engine.judge import shapes
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.proposal import Proposal, Repair, Stance, write_over
from undrift.engine.judge.wording import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.text.words import (
    is_identifier,
)

_MAX_NAMES = 20
_MAX_USES = 100
_KINDS = ("function", "class", "type", "variable")
Reader = Callable[[str, str], FilePair]


def propose(case: Case, claims: Claims) -> Iterator[Proposal]:
    read = cache(_read)
    for change, unit, successor in islice(_vanished(claims), _MAX_NAMES):
        if not (uses := _uses(case, change.old.file, unit, read)):
            continue
        files = listing(list(dict.fromkeys(use.path for use in uses)))
        fate = f"renamed to {code(successor)}" if successor else "deleted"
        left = f"{count(len(uses), 'use')} of {code(unit.name)}"
        passed = case.surroundings.touched | case.surroundings.untouched.keys()
        repair = Repair()
        if successor and all(use.path in passed for use in uses):
            repair = Repair([write_over(use, successor) for use in uses], [change])
        yield Proposal(
            Kind.DANGLING_REFERENCE,
            Stance.DAMAGE,
            "Nothing defines that name any more",
            message=f"Left {left} in {files}, although it was {fate}",
            repair=repair,
            new_marks=uses,
        )


def _vanished(claims: Claims) -> Iterator[tuple[Change, Unit, str | None]]:
    for proposal in claims.proposals:
        for change in () if proposal.is_alarm else proposal.changes[:50]:
            if change.old.file.family is not Family.CODE:
                continue
            if change.op is Op.DELETE and change.whole_unit:
                yield change, change.whole_unit, None
            elif proposal.kind is Kind.RENAMED:
                defined = change.old.structure.units_in(change.old.core)
                yield from ((change, unit, change.new.text.strip()) for unit in defined)


def _uses(case: Case, home: FilePair, unit: Unit, read: Reader) -> list[Place]:
    """Its uses as code, unless anything suggests that the name still means something."""
    name = unit.name
    if unit.kind not in _KINDS or not name.isidentifier() or name.startswith("__") or len(name) < 4:
        return []
    is_member = len(home.old.units_at(unit.name_offset)) > 1
    if is_member and unit.kind != "function":
        return []
    uses: list[Place] = []
    for file in _files_with(case, name, home, read):
        whole = Place(file, file.new, Range(0, len(file.new.source.content)))
        found = [
            u
            for u in islice(shapes.occurrences(whole, name), _MAX_USES)
            if not u.structure.regions(u.range)
        ]
        if found and _is_bound(file, name, home):
            return []
        uses += [use for use in found if _surely_means(use, name, home, is_member=is_member)]
    return uses


def _files_with(case: Case, name: str, home: FilePair, read: Reader) -> Iterator[FilePair]:
    suffix = _suffix(home.path)
    yield from (
        f for f in case.diff.files if _suffix(f.path) == suffix and name in f.new.source.content
    )
    for path, content in case.surroundings.containing(name):
        if _suffix(path) == suffix:
            yield read(path, content)


def _read(path: str, content: str) -> FilePair:
    source = Source(content)
    return FilePair(path, *read_versions(path, source, source, ()))


def _suffix(path: str) -> str:
    suffix = path.rpartition(".")[2]
    return {
        "jsx": "js",
        "ts": "js",
        "tsx": "js",
        "mjs": "js",
        "h": "c",
        "cpp": "c",
        "hpp": "c",
    }.get(suffix, suffix)


def _is_bound(file: FilePair, name: str, home: FilePair) -> bool:
    """Whether the file defines the name in any way, or imports it from somewhere else."""
    if not isinstance(file.new, CodeStructure):
        return True  # without a grammar there is no telling
    names = read_names(file.new)
    modules = [each.module for each in names.imports if each.name.text == name]
    if modules:
        return file is home or any(
            module and paths.stem(home.path) not in module for module in modules
        )
    return name in names.bound


def _surely_means(use: Place, name: str, home: FilePair, *, is_member: bool) -> bool:
    """Behind another object's dot, or as a plain word, the name may well be something else."""
    content, start = use.source.content, use.range.start
    ahead = content[use.source.whole_lines(use.range).start : start]
    if ahead.lstrip().startswith("#"):
        return False
    if owner := re.search(r"(\w*)(\.|->|::)$", ahead[-80:]):
        module = paths.stem(home.path)
        return owner[1] in ("self", "this", module) or (
            is_member and name.count("_") + sum(map(str.isupper, name)) > 1
        )
    return (
        is_identifier(name)
        or content.startswith("(", use.range.end)
        or use.structure.is_import(start)
    )
