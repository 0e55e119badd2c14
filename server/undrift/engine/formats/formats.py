"""Chooses the reader for a file, by its name and then by its content."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine import effort
from undrift.engine.formats import grammars, paths, validity
from undrift.engine.formats.base import Family, Range, Source, Structure
from undrift.engine.formats.code import CodeStructure
from undrift.engine.formats.languages import LANGUAGES, Language
from undrift.engine.formats.metering import WORK_PER_STEP, UnparsableError
from undrift.engine.formats.prose import ProseStructure, reads_as_prose
from undrift.engine.formats.tables import TableStructure, sniff_delimiter
from undrift.engine.office.excel.structure import WorkbookStructure

# Parsing costs about a second and 100 MB for each megabyte of dense code.
MAX_PARSED_CHARACTERS = 2_000_000
# Only minified code has longer lines. All definitions on a changed line have to be read.
MAX_PARSED_LINE = 100_000

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_BY_INTERPRETER = {name: language for language in LANGUAGES for name in language.interpreters}
_SHEBANG = re.compile(r"#!\S*/(?:env\s+(?:-\S+\s+)*)?([a-z]+)")
_PROSE = frozenset(".md .markdown .mdx .rmd .qmd .rst .tex .adoc .rdoc .org .fountain".split())
_TABLES = (".csv", ".tsv", ".tab", ".psv")
_OTHER_CODE = frozenset(
    """.lua .dart .ex .exs .r .m .mm .groovy .gradle .clj .el .lisp .vim .zig .nim .ps1 .bat .fish
    .scss .less .sass .proto .graphql .sol .cu .f90 .vb .fs .cmake .mk .erb .j2 .astro
    Makefile GNUmakefile Dockerfile Jenkinsfile CMakeLists.txt""".split()
)


class CodeLines(Structure):
    """Code that no grammar reads: lines and words, with the usual comment marks."""

    family = Family.CODE
    comment_pattern = re.compile(
        r"(?:^|(?<=[ \t]))(?P<comment>(?:(?:#+|--+|;;+) |//)[^\r\n]*|/\*[^\r\n]*?\*/)", re.MULTILINE
    )


def read_versions(
    path: str, old: Source, new: Source, differences: Sequence[tuple[Range, Range]]
) -> tuple[Structure, Structure]:
    """Read both versions of a file the same way. `differences` covers all lines that differ."""
    name = path.rpartition("/")[2]
    suffix = f".{name.rpartition('.')[2].lower()}" if "." in name else name
    if language := _BY_SUFFIX.get(suffix) or _by_shebang(old.content or new.content):
        return _read_code(path, language, old, new, differences)
    if not _OTHER_CODE.isdisjoint((name, suffix, name.partition(".")[0])):
        return CodeLines(old), CodeLines(new)
    return _read_document(name, suffix, old, new)


def _read_document(name: str, suffix: str, old: Source, new: Source) -> tuple[Structure, Structure]:
    sample = old if old.content.strip() else new
    if paths.is_workbook(name):
        return WorkbookStructure(old, new), WorkbookStructure(new, old)
    if suffix in _PROSE or paths.is_office(name):
        return ProseStructure(old), ProseStructure(new)
    check = validity.check_for(suffix, sample.content)
    min_width = 2 if suffix in _TABLES else 3
    if (
        not check
        and (delimiter := sniff_delimiter(sample, min_width))
        and (min_width == 2 or not reads_as_prose(sample.content))
    ):
        return TableStructure(old, delimiter), TableStructure(
            new, sniff_delimiter(new, min_width) or delimiter
        )
    if not check and (suffix == ".txt" or "." not in name) and reads_as_prose(sample.content):
        return ProseStructure(old), ProseStructure(new)
    return validity.ValidatedOutline(old, check), validity.ValidatedOutline(new, check)


def _by_shebang(content: str) -> Language | None:
    shebang = _SHEBANG.match(content)
    return _BY_INTERPRETER.get(shebang[1]) if shebang else None


def _read_code(
    path: str,
    language: Language,
    old: Source,
    new: Source,
    differences: Sequence[tuple[Range, Range]],
) -> tuple[Structure, Structure]:
    as_lines = CodeLines(old), CodeLines(new)
    if not grammars.is_available(language):
        return as_lines
    try:
        if max(len(old.content), len(new.content)) > MAX_PARSED_CHARACTERS:
            raise UnparsableError(f"it has over {MAX_PARSED_CHARACTERS:,} characters")
        if _changes_a_long_line(old, new, differences):
            raise UnparsableError(f"a changed line has over {MAX_PARSED_LINE:,} characters")
        old_tree, (new_tree, steps) = grammars.parse_versions(language, old, new, differences)
    except UnparsableError as cause:
        effort.book(path, WORK_PER_STEP * cause.steps)
        as_lines[1].limitation = cause.reason
        return as_lines
    # The steps to a tree without errors depend on what was parsed before, and a report must not.
    effort.book(path, WORK_PER_STEP * steps if new_tree.root_node.has_error else 0)
    return CodeStructure(old, language, old_tree), CodeStructure(new, language, new_tree)


def _changes_a_long_line(
    old: Source, new: Source, differences: Sequence[tuple[Range, Range]]
) -> bool:
    return any(
        len(source.lines[line]) > MAX_PARSED_LINE
        for ranges in differences
        for source, where in zip((old, new), ranges, strict=True)
        if where.size > MAX_PARSED_LINE
        for line in source.line_span(where)
    )


def syntax_gap(structure: Structure) -> str | None:
    """Why its syntax was not checked, if that was tried."""
    if isinstance(structure, CodeStructure | validity.ValidatedOutline):
        return structure.syntax_gap
    return None
