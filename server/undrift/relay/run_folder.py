"""A run on disk: its state, and each interaction's files and log."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path

from undrift.relay.scratch import Files, remove, write_files
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location

FORMAT = 1
ORIGINAL = "original"

_STATE, _UNSAVED, _LOCK = "run.json", "run.json.new", "run.lock"
_RESULT = re.compile(rf"{ORIGINAL}|\d+-(forward|inverse)(\.log)?")
_SCRATCH = re.compile(r"scratch-[0-9a-f]{16}")


class Outcome(StrEnum):
    HALFWAY = "halfway"  # the inverse is still to run
    SCORED = "scored"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted"


@dataclass
class Trip:
    forward: str
    inverse: str
    outcome: Outcome
    note: str = ""


@dataclass
class Run:
    task: str
    digest: str
    command: list[str]  # with its paths anchored
    shown_command: str
    round_trips: int
    task_round_trips: int  # to notice when the task file asks for another number
    trips: list[Trip] = field(default_factory=list)
    results: dict[str, list[str]] = field(default_factory=dict)  # the paths in each stored folder
    scratch: str = ""  # where the command runs, so that what a killed relay left can be removed

    @property
    def scored(self) -> list[int]:
        """The numbers of the round trips that were completed."""
        return [n for n, trip in enumerate(self.trips, 1) if trip.outcome is Outcome.SCORED]


def result_name(number: int, direction: str) -> str:
    return f"{number:02}-{direction}"


def default_folder(task_identity: str, command: Sequence[str]) -> Path:
    digest = hashlib.sha256(json.dumps([task_identity, *command]).encode()).hexdigest()
    return location.state_folder() / "relays" / digest[:20]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """SQLite has a lock that works on every system and ends with its process."""
        names = os.listdir(self.path) if self.path.exists() else []
        if names and _LOCK not in names:
            raise WorkspaceError(f"{self.path} is neither empty nor a relay's run folder")
        if self.path.is_relative_to(location.state_folder()):
            location.make_private(self.path)
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.chmod(0o700)
        with closing(sqlite3.connect(self.path / _LOCK, timeout=0, isolation_level=None)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.Error as cause:
                is_busy = cause.sqlite_errorcode == sqlite3.SQLITE_BUSY
                why = "another relay is running there" if is_busy else cause
                raise WorkspaceError(f"{self.path} cannot be used: {why}") from None
            try:
                yield
            finally:
                if self.path.is_relative_to(location.state_folder()):
                    for entry in (e for e in self.path.rglob("*") if not e.is_symlink()):
                        entry.chmod(entry.stat().st_mode & 0o700)

    def load(self) -> Run | None:
        try:
            fields = json.loads((self.path / _STATE).read_bytes())
            if fields.pop("format") > FORMAT:
                raise WorkspaceError(f"the run in {self.path} is from a newer undrift")
            trips = [Trip(**{**t, "outcome": Outcome(t["outcome"])}) for t in fields.pop("trips")]
            return Run(**fields, trips=trips)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise WorkspaceError(
                f"{self.path / _STATE} is damaged: `--restart` starts afresh"
            ) from None

    def save(self, run: Run) -> None:
        with open(self.path / _UNSAVED, "w", encoding="ascii") as file:
            json.dump({"format": FORMAT, **asdict(run)}, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        os.replace(self.path / _UNSAVED, self.path / _STATE)

    def clear(self) -> None:
        """Only what a relay wrote goes. A report that the user has put here stays."""
        (self.path / _STATE).unlink(missing_ok=True)
        for entry in self.path.iterdir():
            if _RESULT.fullmatch(entry.name) and entry.is_dir():
                remove(entry)
            elif _RESULT.fullmatch(entry.name):
                entry.unlink()

    def store(self, run: Run, name: str, files: Files) -> None:
        """They are part of the run from its next `save`."""
        remove(self.path / name)  # A killed relay may have written some of it.
        write_files(self.path / name, files)
        run.results[name] = sorted(files)

    def read(self, run: Run, name: str) -> dict[str, bytes]:
        return {path: (self.path / name / path).read_bytes() for path in run.results[name]}

    def log(self, name: str) -> Path:
        return self.path / f"{name}.log"

    def next_scratch(self, run: Run, parent: Path) -> Path:
        """A path that no interaction has had, since assistants keep their memory by folder."""
        if _SCRATCH.fullmatch(Path(run.scratch).name):
            remove(Path(run.scratch))
        run.scratch = str(parent / f"scratch-{secrets.token_hex(8)}")
        self.save(run)
        return Path(run.scratch)
