"""Reads a command's argument, which comes from any client and so may be anything."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from undrift.workspace.errors import Refused

T = TypeVar("T")


@dataclass(frozen=True)
class Lines:
    """1-based and inclusive."""

    uri: str
    first: int
    last: int


@dataclass(frozen=True)
class Arguments:
    folder: str | None
    uri: str | None
    request: str | None
    turn: int | None
    ids: tuple[str, ...]
    selection: Lines | None
    decision: str | None
    check: str | None
    reviewer: str | None
    force: bool
    dry_run: bool
    quiet: bool

    @classmethod
    def of(cls, given: Sequence[Any]) -> Arguments:
        # Lua has one kind of table, so Neovim sends an empty object as an empty list.
        fields = given[0] if given and given[0] not in (None, []) else {}
        if len(given) > 1 or not isinstance(fields, dict):
            raise Refused("a command takes one object as its argument")
        ids = _field(fields, "ids", list, "a list") or []
        if not all(isinstance(id, str) for id in ids):
            raise Refused("`ids` must be a list of strings")
        selection = _field(fields, "selection", dict, "a location")
        return cls(
            folder=_field(fields, "folder", str, "a URI"),
            uri=_field(fields, "uri", str, "a URI"),
            request=_field(fields, "request", str, "a string"),
            turn=_field(fields, "turn", int, "a turn's id"),
            ids=tuple(ids),
            selection=None if selection is None else _lines(selection),
            decision=_field(fields, "decision", str, "a string"),
            check=_field(fields, "check", str, "a check's name"),
            reviewer=_field(fields, "reviewer", str, "a reviewer's name"),
            quiet=bool(_field(fields, "quiet", bool, "true or false")),
            force=bool(_field(fields, "force", bool, "true or false")),
            dry_run=bool(_field(fields, "dryRun", bool, "true or false")),
        )


def _field(fields: dict[str, Any], name: str, kind: type[T], description: str) -> T | None:
    value = fields.get(name)
    if value is None or isinstance(value, kind):
        return value
    raise Refused(f"`{name}` must be {description}")


def _lines(location: dict[str, Any]) -> Lines:
    match location:
        case {
            "uri": str(uri),
            "range": {
                "start": {"line": int(first)},
                "end": {"line": int(last), "character": int(column)},
            },
        } if 0 <= first <= last:
            # A selection of whole lines ends at the start of the next one.
            return Lines(uri, first + 1, max(first + 1, last + (column > 0)))
    raise Refused("`selection` must be a location, with a `uri` and a `range`")
