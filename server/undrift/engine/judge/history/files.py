"""Whole files with their modes: as a report has them, as they are now, and merged."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from undrift.engine.report.merge import merge, pick
from undrift.engine.report.model import Report

# For a file whose mode a report was not given.
USUAL_MODE = 0o644


class UnreadableError(Exception):
    """A file is there, but its content cannot be had."""


@dataclass(frozen=True)
class FileState:
    """A file's bytes and permission bits."""

    data: bytes = field(repr=False)
    mode: int


State = FileState | None
States = Mapping[str, State]


@dataclass(frozen=True)
class Carried:
    """See `report.merge.Merged`."""

    state: State
    conflict: int | None
    pending: bool


def carry(base: State, target: State, current: State) -> Carried:
    """Make the change from `base` to `target` in `current`. In a conflict, `current` wins."""
    merged = merge(*(state.data if state else None for state in (base, target, current)))
    if base and target and current:
        mode = pick(base.mode, target.mode, current.mode)
    else:
        mode = current.mode if current else target.mode if target else USUAL_MODE
    state = None if merged.data is None else FileState(merged.data, mode)
    return Carried(state, merged.conflict, merged.pending or state != current)


def reverted(report: Report, ids: Collection[str], paths: Iterable[str]) -> States:
    """These files of a report, with these entries undone."""
    files, modes = report.revert(ids), report.revert_modes(ids)
    return {path: side_of(files, modes, path) for path in paths}


def side_of(files: Mapping[str, bytes], modes: Mapping[str, int], path: str) -> State:
    """A file on one side of a report."""
    return FileState(files[path], modes.get(path, USUAL_MODE)) if path in files else None


class StoredFiles(Mapping[str, bytes]):
    """One side of a report, whose files are loaded by their hashes only when they are read."""

    def __init__(self, digests: Mapping[str, str], load: Callable[[str], bytes]) -> None:
        self.digests, self._load = digests, load

    def __getitem__(self, path: str) -> bytes:
        return self._load(self.digests[path])

    def __contains__(self, path: object) -> bool:
        return path in self.digests

    def __iter__(self) -> Iterator[str]:
        return iter(self.digests)

    def __len__(self) -> int:
        return len(self.digests)


def digest_in(files: Mapping[str, bytes], path: str) -> str:
    """A file's hash, without loading it if it is stored."""
    return files.digests[path] if isinstance(files, StoredFiles) else digest_of(files[path])


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def mark_of(*facts: object) -> int:
    """A number that stands for these facts in any process."""
    return int.from_bytes(hashlib.blake2b(ascii(facts).encode(), digest_size=8).digest())
