"""Whether a data file parses, by the format's own parser."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from xml.parsers import expat

from undrift.engine.structure.base import Fault, Source

Check = Callable[[Source], Fault | None]

# The YAML parser reads about a megabyte in ten seconds without its C extension.
_MAX_YAML_CHARACTERS = 300_000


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
    try:
        with suppress(RecursionError):
            json.loads(source.content, parse_int=str)
    except json.JSONDecodeError as error:
        return Fault(error.pos, error.msg)
    return None


def _json_lines(source: Source) -> Fault | None:
    for start, line in zip(source.starts, source.lines, strict=False):
        if line.strip() and (fault := _json(Source(line))):
            return Fault(start, fault.description)
    return None


def _toml(source: Source) -> Fault | None:
    try:
        with suppress(RecursionError):
            tomllib.loads(source.content)
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        return _on_line(
            source, int(line[1]) if line else len(source.lines), str(error).partition(" (")[0]
        )
    return None


def _xml(source: Source) -> Fault | None:
    try:
        expat.ParserCreate("utf-8").Parse(source.content.encode("utf-8", "replace"), True)
    except expat.ExpatError as error:
        return _on_line(source, error.lineno, expat.ErrorString(error.code))
    return None


def _yaml(source: Source) -> Fault | None:
    import yaml  # slow to import, and most turns touch no YAML

    if len(source.content) > _MAX_YAML_CHARACTERS:
        return None
    try:
        # Events only: nothing is built, and nesting costs no stack.
        for _ in yaml.parse(source.content, yaml.BaseLoader):
            pass
    except yaml.MarkedYAMLError as error:
        return Fault(
            error.problem_mark.index if error.problem_mark else 0, error.problem or "bad YAML"
        )
    except yaml.YAMLError:
        return Fault(0, "a character that YAML does not allow")
    return None


def _on_line(source: Source, number: int, description: str) -> Fault:
    return Fault(source.of_lines(max(number - 1, 0), number).start, description)
