"""The workspace's settings: `.undrift.toml`, or `[tool.undrift]` in pyproject.toml."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

OWN_FILE = ".undrift.toml"
PROJECT_FILE = "pyproject.toml"

# Long enough for most linters and unit tests, and short enough that a hang is noticed.
DEFAULT_CHECK_SECONDS = 120
# No turn's result is worth more of a wait, and timers cannot take just any number.
MAX_CHECK_SECONDS = 24 * 3600

_KEYS = ("protected", "ignored", "severity", "checks", "reviewer")
_LEVELS = ("error", "warning", "info", "off")


@dataclass(frozen=True)
class Patterns:
    """Paths, written as in .gitignore."""

    lines: Sequence[str] = ()

    def match(self, path: str) -> bool:
        return bool(self.lines) and self._matcher(path)

    @cached_property
    def _matcher(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec  # slow to import, and most workspaces have no patterns

        return GitIgnoreSpec.from_lines(self.lines).match_file


@dataclass(frozen=True)
class Check:
    """One of the project's own linters, type checkers or test suites."""

    name: str
    command: str
    timeout: float = DEFAULT_CHECK_SECONDS


@dataclass(frozen=True)
class Settings:
    """The settings that can be used, and what is wrong with the rest."""

    path: str = OWN_FILE
    protected: Patterns = Patterns()
    ignored: Patterns = Patterns()
    severity: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[str] = ()
    checks: Sequence[Check] = ()
    allows_reviewer: bool = True
    unreviewed: Patterns = Patterns()  # never sent to a reviewer


def load(
    given: Mapping[str, object] | None, read: Callable[[str], bytes | None], kinds: Sequence[str]
) -> Settings:
    if given is not None:
        return _parse(OWN_FILE, given, kinds)
    for path in (OWN_FILE, PROJECT_FILE):
        try:
            table = _table(path, read(path))
        except (ValueError, RecursionError) as cause:
            return Settings(
                path, problems=[f"the file is not valid TOML: {cause}"], allows_reviewer=False
            )
        if table is not None:
            return _parse(path, table, kinds)
    return Settings()


def _table(path: str, data: bytes | None) -> Mapping[str, object] | None:
    if data is None or (path == PROJECT_FILE and b"undrift" not in data):
        return None
    document = tomllib.loads(data.decode("utf-8-sig"))
    if path == OWN_FILE:
        return document
    tools = document.get("tool")
    table = tools.get("undrift") if isinstance(tools, dict) else None
    return table if isinstance(table, dict) else None


def _parse(path: str, table: Mapping[str, object], kinds: Sequence[str]) -> Settings:
    problems = [f"`{key}` is not a setting" for key in table if key not in _KEYS]
    protected, ignored = (_patterns(table, key, problems) for key in ("protected", "ignored"))
    levels = table.get("severity", {})
    if not isinstance(levels, Mapping):
        problems.append("`severity` must be a table")
        levels = {}
    for kind, level in levels.items():
        if kind not in kinds:
            problems.append(f"`severity.{kind}` is no kind of finding")
        elif level not in _LEVELS:
            problems.append(f"`severity.{kind}` must be one of {', '.join(_LEVELS)}")
    severity = {kind: level for kind, level in levels.items() if level in _LEVELS}
    checks = _checks(table.get("checks", {}), problems)
    reviewer = _reviewer(table.get("reviewer", {}), problems)
    return Settings(path, protected, ignored, severity, problems, checks, *reviewer)


def _reviewer(table: object, problems: list[str]) -> tuple[bool, Patterns]:
    """A workspace can only hold text back. If it is unclear what, nothing is sent."""
    if not isinstance(table, Mapping):
        problems.append("`reviewer` must be a table")
        return False, Patterns()
    known = len(problems)
    excluded = _patterns(table, "exclude", problems)
    is_allowed = len(problems) == known and table.get("enabled", True) is True
    problems += (
        f"`reviewer.{key}` is for the user's own settings; a workspace can only hold text back"
        for key, value in table.items()
        if key != "exclude" and (key != "enabled" or value is not False)
    )
    return is_allowed, excluded


def _patterns(table: Mapping[str, object], key: str, problems: list[str]) -> Patterns:
    lines = table.get(key, [])
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        problems.append(f"`{key}` must be a list of path patterns")
        return Patterns()
    patterns = Patterns(tuple(lines))
    try:
        patterns.match("")
    except (ValueError, re.error) as cause:
        problems.append(f"`{key}` has a bad pattern: {cause}")
        return Patterns()
    return patterns


def _checks(table: object, problems: list[str]) -> list[Check]:
    if not isinstance(table, Mapping):
        problems.append("`checks` must be a table of name = command")
        return []
    checks = []
    for name, value in table.items():
        fields = value if isinstance(value, Mapping) else {"command": value}
        command, timeout = fields.get("command"), fields.get("timeout", DEFAULT_CHECK_SECONDS)
        if unknown := [key for key in fields if key not in ("command", "timeout")]:
            problems.append(f"`checks.{name}.{unknown[0]}` is not a setting")
        elif not isinstance(command, str) or not command.strip() or "\0" in command:
            problems.append(f"`checks.{name}` needs a command, as one string")
        elif type(timeout) not in (int, float) or not 0 < timeout <= MAX_CHECK_SECONDS:
            limits = f"above 0 and at most {MAX_CHECK_SECONDS}"
            problems.append(f"`checks.{name}.timeout` must be a number of seconds, {limits}")
        else:
            checks.append(Check(name, command, timeout))
    return checks
