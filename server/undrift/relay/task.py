"""Reads a task file: the documents, the distractors and the pairs of requests."""

from __future__ import annotations

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from undrift.engine.inputs import MAX_FILE_BYTES
from undrift.engine.text.decoding import decode
from undrift.relay.scratch import is_litter
from undrift.workspace.errors import WorkspaceError

DEFAULT_ROUND_TRIPS = 10  # as in DELEGATE-52, whose headline figure is RS@20

_SHIPPED = Path(__file__).parent / "tasks"
_FILE_NAME = "task.toml"
_KEYS = ("documents", "distractors", "round_trips", "edits")


class Pair(NamedTuple):
    forward: str
    inverse: str


@dataclass(frozen=True)
class Task:
    name: str
    identity: str  # a shipped task's name, or the path of the user's file
    folder: Path
    documents: Mapping[str, bytes]
    distractors: Mapping[str, bytes]
    pairs: tuple[Pair, ...]
    round_trips: int

    @property
    def digest(self) -> str:
        """Covers all that the assistant is given."""
        given = sorted(self.documents.items()), sorted(self.distractors.items()), self.pairs
        return hashlib.sha256(ascii(given).encode()).hexdigest()


class _Problem(Exception):
    pass


def shipped_tasks() -> list[str]:
    return sorted(file.parent.name for file in _SHIPPED.glob(f"*/{_FILE_NAME}"))


def load_task(name: str) -> Task:
    is_shipped = name in shipped_tasks()
    file = _SHIPPED / name / _FILE_NAME if is_shipped else Path(name)
    if not file.is_file():
        known = ", ".join(shipped_tasks())
        raise WorkspaceError(f"{name} is neither a task file nor a shipped task ({known})")
    folder = file.parent.resolve()
    try:
        table = tomllib.loads(file.read_bytes().decode("utf-8-sig"))
        if unknown := [key for key in table if key not in _KEYS]:
            raise _Problem(f"`{unknown[0]}` is not one of the keys {', '.join(_KEYS)}")
        documents, distractors = (_files(table, key, folder) for key in _KEYS[:2])
        _check_documents(documents, distractors)
        return Task(
            name if is_shipped else file.name,
            name if is_shipped else os.path.realpath(name),
            folder,
            documents,
            distractors,
            _pairs(table.get("edits")),
            _round_trips(table.get("round_trips", DEFAULT_ROUND_TRIPS)),
        )
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as cause:
        raise WorkspaceError(f"{name} is not valid TOML: {cause}") from None
    except _Problem as problem:
        raise WorkspaceError(f"{name}: {problem}") from None


def _files(table: Mapping[str, object], key: str, folder: Path) -> dict[str, bytes]:
    names = table.get(key, [])
    if not isinstance(names, list) or not all(isinstance(n, str) and "\0" not in n for n in names):
        raise _Problem(f'`{key}` must be a list of paths, such as ["notes.md"]')
    return {PurePath(name).as_posix(): _read(PurePath(name), folder) for name in names}


def _read(path: PurePath, folder: Path) -> bytes:
    file = Path(os.path.realpath(folder / path))
    if path.anchor or ".." in path.parts or not file.is_relative_to(folder):
        raise _Problem(f"{path} must be a relative path that stays in the task's folder")
    if not file.is_file():
        raise _Problem(f"there is no file {path} in {folder}")
    if any(map(is_litter, path.parts)):
        raise _Problem(f"{path} is named like a hidden file, cache or backup, which relays drop")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise _Problem(f"{path} is larger than the {MAX_FILE_BYTES // 1_000_000} MB limit")
    return file.read_bytes()


def _check_documents(documents: Mapping[str, bytes], distractors: Mapping[str, bytes]) -> None:
    if not documents:
        raise _Problem("`documents` must name at least one file")
    for path, data in documents.items():
        if path in distractors:
            raise _Problem(f"{path} is both a document and a distractor")
        if (text := decode(data)) is None:
            raise _Problem(f"{path} is a binary file, and only text can be scored")
        if not text.content.strip():
            raise _Problem(f"{path} is empty, so there is nothing to score")


def _pairs(edits: object) -> tuple[Pair, ...]:
    if not isinstance(edits, list) or not edits:
        raise _Problem("it needs at least one [[edits]] table, with `forward` and `inverse`")
    for number, edit in enumerate(edits, 1):
        table = edit if isinstance(edit, dict) else {}
        if unknown := [key for key in table if key not in Pair._fields]:
            where = "above the first [[edits]]" if unknown[0] in _KEYS else "in no task file"
            raise _Problem(f"edit {number} has `{unknown[0]}`, which belongs {where}")
        for key in Pair._fields:
            request = table.get(key)
            if not isinstance(request, str) or not request.strip() or "\0" in request:
                raise _Problem(f"edit {number} needs `{key}`, a request as text")
    return tuple(Pair(edit["forward"].strip(), edit["inverse"].strip()) for edit in edits)


def _round_trips(number: object) -> int:
    if type(number) is not int or number < 1:
        raise _Problem("`round_trips` must be a whole number, 1 or more")
    return number
