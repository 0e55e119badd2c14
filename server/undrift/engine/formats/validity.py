"""Whether a data file parses, by the format's own parser."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from xml.parsers import expat

from undrift.engine.formats.base import Fault, Source
from undrift.engine.formats.outline import OutlineStructure
from undrift.engine.formats.stack import ANY_DEPTH, on_deep_stack

Check = Callable[[Source], Fault | None]

# A megabyte of TOML takes about two seconds. One of YAML takes ten, or half a second in C.
MAX_TOML_CHARACTERS = 500_000
MAX_YAML_CHARACTERS = 2_000_000
_MAX_SLOW_YAML_CHARACTERS, _MAX_YAML_WITHOUT_C = 10_000, 100_000
# The time for YAML's brackets and TOML's dotted keys is quadratic in their depth. Entities that
# refer to each other overflow the stack in expat before 2.7.
MAX_DEPTH = 200

TOO_DEEP = "it is nested too deeply"

_JSON = json.JSONDecoder(parse_int=str)
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*){{{MAX_DEPTH}}}""")


class PastLimitError(Exception):
    """A parser cannot say whether the text is valid. The message says why."""


def _require_size(content: str, limit: int) -> None:
    if len(content) > limit:
        raise PastLimitError(f"it has over {limit:,} characters")


class ValidatedOutline(OutlineStructure):
    syntax_gap: str | None = None  # why `faults` is empty although nobody knows

    @cached_property
    def faults(self) -> Sequence[Fault]:
        fault = None
        try:
            if self._check:
                fault = on_deep_stack(partial(self._check, self.source), ANY_DEPTH)
        except PastLimitError as cause:
            self.syntax_gap = str(cause)
        except RecursionError:
            self.syntax_gap = TOO_DEEP
        return [fault] if fault else []


def check_for(suffix: str, content: str) -> Check | None:
    head = content.lstrip()[:200]
    if suffix in (".jsonl", ".ndjson"):
        return _json_lines
    if suffix in (".yaml", ".yml"):
        return _yaml
    if suffix == ".toml":
        return _toml
    if suffix.endswith("json") or suffix == ".ipynb" or re.match(r'[\[{]\s*[{"]', head):
        return _json
    return _xml if re.match(r"<[?!\w]", head) else None


def _json(source: Source) -> Fault | None:
    return _json_text(source.content)


def _json_lines(source: Source) -> Fault | None:
    for start, line in zip(source.starts, source.lines, strict=False):
        if line.strip() and (fault := _json_text(line)):
            return Fault(start, fault.description)
    return None


def _json_text(text: str) -> Fault | None:
    try:
        _JSON.decode(text)
    except json.JSONDecodeError as error:
        return Fault(error.pos, error.msg)
    return None


def _toml(source: Source) -> Fault | None:
    _require_size(source.content, MAX_TOML_CHARACTERS)
    if _DEEP_KEY.search(source.content):
        raise PastLimitError(TOO_DEEP)
    try:
        tomllib.loads(source.content)
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        return _on_line(
            source, int(line[1]) if line else len(source.lines), str(error).partition(" (")[0]
        )
    return None


def _xml(source: Source) -> Fault | None:
    referring = []

    def declare(name: str, _is_parameter: bool, value: str | None, *_origin: object) -> None:
        if value and re.search(r"[&%][^\s#]", value):
            referring.append(name)
        if len(referring) > MAX_DEPTH:
            raise PastLimitError(f"over {MAX_DEPTH} of its entities refer to others")

    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(source.content.encode("utf-8", "replace"), True)
    except expat.ExpatError as error:
        return _on_line(source, error.lineno, expat.ErrorString(error.code))
    return None


def _yaml(source: Source) -> Fault | None:
    import yaml  # slow to import, and most turns touch no YAML

    # The parser in Python words its errors better.
    in_c = yaml.__with_libyaml__ and len(source.content) > _MAX_SLOW_YAML_CHARACTERS
    _require_size(source.content, MAX_YAML_CHARACTERS if in_c else _MAX_YAML_WITHOUT_C)
    depth = 0
    try:
        # Events only: nothing is built, aliases are not followed, and nesting costs no stack.
        for event in yaml.parse(source.content, yaml.CBaseLoader if in_c else yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise PastLimitError(TOO_DEEP)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):
            raise PastLimitError(TOO_DEEP) from None
        return Fault(
            error.problem_mark.index if error.problem_mark else 0, error.problem or "bad YAML"
        )
    except (yaml.YAMLError, UnicodeEncodeError):
        return Fault(0, "a character that YAML does not allow")
    return None


def _on_line(source: Source, number: int, description: str) -> Fault:
    return Fault(source.of_lines(max(number - 1, 0), number).start, description)
