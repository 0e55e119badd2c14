"""Asks Python's own parser, because the grammar accepts wrong indentation."""

from __future__ import annotations

import re
import symtable
import warnings
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from undrift.engine.formats.base import Fault, Range, Source, Structure
from undrift.engine.formats.stack import ANY_DEPTH, on_deep_stack
from undrift.engine.formats.validity import TOO_DEEP, PastLimitError
from undrift.engine.recent import recent
from undrift.engine.text.tokens import indent_of

# The parser recurses for every sign, and far more for a bracket.
_STACK_PER_CHARACTER, _STACK_PER_BRACKET = 300, 5000

_NAME = "<undrift review>"
_MAX_CHANGES = 50
_INDENTED = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]")  # of the first line with code

# A bad escape in the reviewed code is not ours to warn of.
warnings.filterwarnings("ignore", module=_NAME)


class _Error(NamedTuple):
    line: int
    message: str
    is_indentation: bool


def broken_since(
    old: Structure, new: Structure, changed: Sequence[Range], *, suspected: bool
) -> Fault | None:
    """Raises `PastLimitError` if Python cannot tell."""
    if not suspected and _surroundings_compile(new, changed):
        return None
    error = _error(new.source.content)
    # Other errors may only mean that the code is newer than this interpreter.
    if error is None or not (suspected or error.is_indentation):
        return None
    if _error(old.source.content):
        return None
    return Fault(new.source.of_lines(error.line, error.line).start, error.message)


def _surroundings_compile(new: Structure, changed: Sequence[Range]) -> bool:
    """A cheap first look, which spares compiling a large file for a small edit."""
    if len(changed) > _MAX_CHANGES:
        return False
    texts = dict.fromkeys(_surroundings(new, where) for where in changed)
    return not any(_error(f"if 1:\n{text}" if _INDENTED.match(text) else text) for text in texts)


def _surroundings(new: Structure, where: Range) -> str:
    """The function around a change. Or else from the code before it to a stand-in for the next."""
    source = new.source
    function = _function_at(new, where.start)
    if function and function.start < where.start and where.end < function.end:
        return source[source.whole_lines(function)]
    lines = source.line_span(where)
    above = _code_line(source, range(lines.start - 1, -1, -1))
    start = 0
    if above is not None:
        inside = source.starts[above] + len(indent_of(source.lines[above]))
        quoted = (region.range for region in new.regions(Range(inside, inside + 1)))
        start = (_function_at(new, inside) or next(quoted, Range(inside, inside))).start
    last = _function_at(new, source.of_lines(lines.start, lines.stop).end - 1)
    stop = max(source.line_span(last).stop, lines.stop) if last else lines.stop
    below = _code_line(source, range(stop, len(source.lines)))
    stand_in = "" if below is None else f"{indent_of(source.lines[below])}pass\n"
    return source[source.of_lines(source.line_at(start), stop)] + stand_in


def _function_at(structure: Structure, offset: int) -> Range | None:
    return next((unit.range for unit in structure.units_at(offset) if unit.kind != "class"), None)


def _code_line(source: Source, lines: range) -> int | None:
    return next((n for n in lines if source.keys[n][:1] not in ("", "#")), None)


@recent
def _error(content: str) -> _Error | None:
    need = _STACK_PER_CHARACTER * len(content) + _STACK_PER_BRACKET * sum(map(content.count, "([{"))
    return on_deep_stack(partial(_compile, content), min(need, ANY_DEPTH))


def _compile(content: str) -> _Error | None:
    try:
        symtable.symtable(content, _NAME, "exec")  # It parses, but makes no objects of the tree.
    except SyntaxError as error:
        line = max((error.lineno or 1) - 1, 0)
        return _Error(line, error.msg, isinstance(error, IndentationError))
    except (RecursionError, MemoryError):
        raise PastLimitError(TOO_DEEP) from None
    except ValueError:
        return None
    return None
