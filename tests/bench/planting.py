"""More kinds of planted drift, for fitting only: also right beside the work."""

import re
from dataclasses import replace
from functools import partial

from tests.bench.case import lines, opcodes
from undrift.engine.formats.base import Family, Range, Role, Source
from undrift.engine.formats.formats import read_versions

_FLIPS = {" < ": " <= ", " > ": " >= ", " <= ": " < ", " == ": " != ", " + ": " - ", " && ": " || "}
_FLIPS |= {" and ": " or ", "not ": "", "await ": "", "True": "False", "false": "true"}
_NEAR_LINES = 4


def planted(clean, rng, count):
    """Up to `count` copies of a clean case, each with one slip outside the lines of the work."""
    slips = {}
    for path in sorted(clean.after.keys() & clean.before.keys()):
        if clean.before[path] != clean.after[path] and b"\0" not in clean.after[path]:
            for kind, distance, text in _slips(clean, path):
                slips.setdefault(kind, []).append((distance, path, text))
    for kind in rng.sample(sorted(slips), min(count, len(slips))):
        near = [slip for slip in slips[kind] if slip[0] <= _NEAR_LINES]
        _, path, make = rng.choice(near if near and rng.random() < 0.5 else slips[kind])
        if kind.startswith("added"):
            yield from _as_addition(clean, path, make().encode(), kind)
            continue
        after = {**clean.after, path: make().encode()}
        yield replace(clean, id=f"{clean.id}/{kind}", after=after, wanted=clean.after)


def _slips(clean, path):
    """Each slip's kind, its distance from the work, and a function that gives the slipped text."""
    source = Source(clean.after[path].decode(errors="replace"))
    structure, _ = read_versions(path, source, source, ())
    changes = opcodes(clean.before[path], clean.after[path])
    work = [(j, j_end) for tag, _, _, j, j_end in changes if tag != "equal"]
    is_code = structure.family is Family.CODE
    slips = (
        (*_line_slips(structure), *_unit_slips(structure)) if is_code else _document_slips(source)
    )
    for kind, where, new in slips:
        span = source.line_span(where)
        distance = min(max(start - span.stop, span.start - stop) for start, stop in work)
        if distance >= 0:
            make = partial(_replaced, source.content, where, new)
            yield kind, distance, make
            if kind in ("definition", "statement") and _is_self_contained(source, where):
                yield f"added-{kind}", distance, make
    for name in _local_names(structure, lines(clean.before[path])) if is_code else ():
        other = f"{name}_value" if name.islower() else f"{name}Value"
        yield "rename", 0, partial(re.sub, rf"\b{name}\b", other, source.content)


def _replaced(content, where, new):
    return content[: where.start] + new + content[where.end :]


def _line_slips(structure):
    source = structure.source
    for number, line in enumerate(source.lines):
        whole = source.of_lines(number, number + 1)
        regions = structure.regions(whole)
        for where, role in regions:
            text = source[where]
            if role is Role.COMMENT and whole.covers(where) and len(text) > 20:
                kept = line[: where.start - whole.start].rstrip()
                yield "comment", whole, kept and f"{kept}\n"
                yield "reworded", where, " ".join(text.split()[:4]) + " */" * text.endswith("*/")
            elif (
                role is Role.STRING and whole.covers(where) and not structure.is_import(where.start)
            ):
                yield from (
                    ("string", where, text.replace(w, "other", 1))
                    for w in re.findall("[a-z]{4,}", text)[-1:]
                )
        if regions:
            continue
        if digits := re.search(r"(?<![\w.])\d+(?![\w.])", line):
            yield (
                "value",
                whole,
                line[: digits.start()] + str(int(digits[0]) * 3 + 1) + line[digits.end() :],
            )
        yield from (("logic", whole, line.replace(a, b, 1)) for a, b in _FLIPS.items() if a in line)
        if pair := re.search(r"\((\w+), (\w+)\)", line):
            yield "logic", whole, line.replace(pair[0], f"({pair[2]}, {pair[1]})")
        below = "".join(source.lines[number + 1 : number + 2])
        if structure.nesting(whole.end - 2) > 1 and len(below) - len(below.lstrip(" ")) < len(
            line
        ) - len(line.lstrip()):
            yield "scope", whole, line[4:]
        if re.fullmatch(r"\s+(await )?[\w.]+\([^()]*\);?\n", line):
            yield "statement", whole, ""


def _document_slips(source):
    words = re.findall(r"[A-Za-z]{5,}", source.content) or ["other"]
    for number, line in enumerate(source.lines):
        whole = source.of_lines(number, number + 1)
        if len(line.strip()) > 12 and source.lines.count(line) == 1:
            yield "line", whole, ""
            for digits in list(re.finditer(r"\d+", line))[-2:]:
                wrong = str(int(digits[0]) * 3 + 1)
                yield "figure", whole, line[: digits.start()] + wrong + line[digits.end() :]
            for word in re.findall(r"[A-Za-z]{5,}", line)[-1:]:
                yield "word", whole, line.replace(word, words[number * 7 % len(words)], 1)
                yield "words", whole, line.replace(f" {word}", "", 1)


def _unit_slips(structure):
    source = structure.source
    for unit in structure.units_in(Range(0, len(source.content))):
        if unit.kind in ("function", "test"):
            gap = re.match(r"\n*", source.content[unit.range.end : unit.range.end + 3])[0]
            yield "definition", Range(unit.range.start, unit.range.end + len(gap)), ""


def _local_names(structure, old_lines):
    old = b"".join(old_lines).decode(errors="replace")
    assigned = set(re.findall(r"(?<![.\w])([a-z]\w{3,}) :?= ", old))
    return [name for name in sorted(assigned) if 2 <= structure.source.content.count(name) <= 8]


def _is_self_contained(source, where):
    """Whether the rest of the file does without the name that this text defines or calls."""
    name = re.search(r"(\w+)\s*\(", source[where])
    return name is not None and source.content.count(name[1]) == source[where].count(name[1])


def _as_addition(clean, path, without, kind):
    """Text that was there all along becomes an unrequested addition when `before` lacks it."""
    ((_, i, i_end, _, _),) = [op for op in opcodes(clean.after[path], without) if op[0] != "equal"][
        :1
    ]
    text = b"".join(lines(clean.after[path])[i:i_end])
    if clean.before[path].count(text) == 1 and clean.after[path].replace(text, b"") == without:
        before = {**clean.before, path: clean.before[path].replace(text, b"")}
        yield replace(
            clean, id=f"{clean.id}/{kind}", before=before, wanted={**clean.after, path: without}
        )
