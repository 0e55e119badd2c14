"""Finds what a file has twice: a definition, an import, a key, a record or a sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from undrift.engine.formats.base import Family, Range, Source, Structure, Unit
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.formats import read_versions
from undrift.engine.formats.tables import TableStructure
from undrift.engine.report.unresolved import read_code

# Keys are looked up line by line. In a longer file, only records with the same text are found.
MAX_KEYED_LINES = 5_000
# A shorter sentence or line may well be there twice.
MIN_TEXT_LENGTH = 20

_WITHOUT_OVERLOADS = ("python", "javascript", "typescript", "go", "rust", "ruby", "php", "bash")
_MAY_REPEAT = ("html", "css", "sql")

# What a thing is in any version of its file, the offset of what holds it, and its own offset.
_Thing = tuple[Hashable, int, int]


def newly_repeated(path: str, known: Sequence[Source], new: Source) -> list[int]:
    """The 0-based lines of `new` that repeat something which no `known` version has twice."""
    if not new.key_counts - known[0].key_counts:
        return []
    # Each version is read as the first is, so that all are cut into the same kind of things.
    structures = [_read(path, known[0], version) for version in (new, *known)]
    key = _key_column(structures[1])
    repeated = _repeated(path, structures[0], key)
    for old in structures[1:]:
        for identity in _repeated(path, old, key) if repeated else ():
            repeated.pop(identity, None)
    return sorted({new.line_at(offset) for offset in repeated.values()})


def _read(path: str, model: Source, version: Source) -> Structure:
    whole = Range(0, len(model.content)), Range(0, len(version.content))
    return read_versions(path, model, version, [whole])[1]


def _repeated(path: str, structure: Structure, key: int | None) -> dict[Hashable, int]:
    offsets = defaultdict(set)
    for identity, holder, offset in _things(path, structure, key):
        offsets[identity, holder].add(offset)
    return {identity: max(found) for (identity, _), found in offsets.items() if len(found) > 1}


def _things(path: str, structure: Structure, key: int | None) -> Iterator[_Thing]:
    source = structure.source
    if isinstance(structure, CodeStructure):
        if structure.language.grammar not in _MAY_REPEAT:
            yield from _definitions(structure)
            code = read_code(source.content, path)
            for each in code.names.imports if code else ():
                if not structure.units_at(each.name.offset):
                    yield (each.name.text, each.module), 0, each.name.offset
    elif isinstance(structure, TableStructure):
        for row in structure.records:
            yield source[row].strip(), 0, row.start
            if key is not None and key < len(values := structure.values(row)) and values[key][1]:
                yield values[key], 0, row.start
    elif structure.family is Family.PROSE:
        for where in structure.records:
            if len(text := " ".join(source[where].split())) >= MIN_TEXT_LENGTH:
                yield text, 0, where.start
    elif structure.family is Family.DATA:
        yield from _keys_and_records(structure)


def _definitions(structure: CodeStructure) -> Iterator[_Thing]:
    source, around = structure.source, list[Unit]()
    for unit in structure.units_in(Range(0, len(source.content))):
        while around and not around[-1].range.covers(unit.range):
            around.pop()
        line = source.whole_lines(Range(unit.name_offset, unit.name_offset))
        # What stands before the name tells a getter from a setter, and one receiver from another.
        head = source[Range(min(unit.range.start, line.start), unit.name_offset)].split("\n")
        marks = [text.strip() for text in head[:-1] if text.lstrip().startswith(("@", "#["))]
        has_overloads = structure.language.grammar not in _WITHOUT_OVERLOADS
        words = (source[line] if has_overloads else head[-1]).split()
        signature = [word for word in words if word not in ("export", "async", "pub")]
        identity = (*(outer.name for outer in around), *marks, *signature, unit.name)
        yield identity, around[-1].name_offset if around else 0, unit.name_offset
        around.append(unit)


def _keys_and_records(structure: Structure) -> Iterator[_Thing]:
    source = structure.source
    if len(source.lines) > MAX_KEYED_LINES:
        for where in structure.records:
            if len(structure.units_at(where.start)) <= 2 and where.size >= MIN_TEXT_LENGTH:
                yield source[where].strip().rstrip(","), 0, where.start
        return
    for start, text, line in zip(source.starts, source.keys, source.lines, strict=False):
        units = structure.units_at(start + line.find(text)) if text else ()
        if (
            units
            and units[-1].range.start >= start
            and not structure.regions(Range(start, start + len(line)))
        ):
            holder = units[-2].range.start if len(units) > 1 else 0
            yield tuple(unit.name for unit in units), holder, start


def _key_column(structure: Structure) -> int | None:
    """The first column, if it tells a table's rows apart. Others may do so by chance."""
    if not isinstance(structure, TableStructure) or len(structure.records) > MAX_KEYED_LINES:
        return None
    firsts = [structure.values(row)[0] for row in structure.records]
    return 0 if len(set(firsts)) == len(firsts) else None
