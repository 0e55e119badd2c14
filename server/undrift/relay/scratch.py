"""One interaction: a fresh folder, one run of the command, and the files that it leaves."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from undrift.relay.command import REQUEST_VARIABLE, with_request
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location
from undrift.workspace.workspace import Disk, links, processes

# Far more than any edit of documents gives. Every interaction's files are stored.
MAX_FILES = 5_000
MAX_BYTES = 100_000_000

_CACHES = frozenset(("__pycache__", "node_modules", "venv"))
_BACKUP_SUFFIXES = ("~", ".bak", ".orig", ".swp", ".pyc")
# These would lead the command back to the user's project.
_PROJECT_VARIABLES = frozenset(
    """OLDPWD INIT_CWD CLAUDE_PROJECT_DIR GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR
    GIT_OBJECT_DIRECTORY GIT_PREFIX""".split()
)

Files = Mapping[str, bytes]


class Failed(Exception):
    """The interaction has no result. The message goes on from "the command"."""


@dataclass(frozen=True)
class Assistant:
    command: Sequence[str]
    seconds: float
    distractors: Files

    def interact(self, request: str, files: Files, scratch: Path, log: Path) -> dict[str, bytes]:
        """The files after the request. `scratch` must not exist, and is gone again afterwards."""
        scratch.mkdir(mode=0o700)
        try:
            folder = scratch / "work"
            folder.mkdir()
            write_files(folder, {**files, **self.distractors})
            self._run(request, folder, log)
            return _without_copies(_collect(folder, self.distractors), files)
        finally:
            remove(scratch)

    def _run(self, request: str, folder: Path, log: Path) -> None:
        arguments, stdin = with_request(self.command, request)
        environment = {
            **{name: value for name, value in os.environ.items() if name not in _PROJECT_VARIABLES},
            "PWD": str(folder),
            "UNDRIFT_STATE_DIR": str(folder.with_name("state")),  # for the assistant's hooks
            REQUEST_VARIABLE: request,
        }
        with open(log, "wb") as output:
            try:
                end = processes.run_limited(
                    arguments, folder, self.seconds, output, environment, stdin
                )
            except OSError as error:
                raise Failed(f"could not be started: {error.strerror}") from None
        if end is processes.Overrun.TIME:
            raise Failed(f"was stopped at the time limit of {self.seconds:g} s")
        if end is processes.Overrun.OUTPUT:
            raise Failed(
                f"was stopped after {processes.MAX_OUTPUT_BYTES // 1_000_000} MB of output"
            )
        if end:
            raise Failed(f"exited with {end}" if end > 0 else f"was killed by signal {-end}")


def scratch_parent() -> Path:
    """A temporary folder outside any repository, whose history and hooks an assistant would use."""
    for name in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        folder = Path(os.path.realpath(name))
        if os.access(folder, os.W_OK) and not any(
            map(location.is_repository, (folder, *folder.parents))
        ):
            return folder
    raise WorkspaceError("the temporary folder is inside a git repository: set TMPDIR to another")


def is_litter(name: str) -> bool:
    """Chat histories, caches and backups would carry one interaction's memory into the next."""
    return name.startswith(".") or name in _CACHES or name.endswith(_BACKUP_SUFFIXES)


def write_files(folder: Path, files: Files) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def remove(folder: Path) -> None:
    with suppress(OSError):
        links.remove_folder(folder)


def _collect(folder: Path, distractors: Files) -> dict[str, bytes]:
    if folder.is_symlink() or not folder.is_dir():
        raise Failed("removed its own folder")
    disk, files, room = Disk(folder), dict[str, bytes](), MAX_BYTES
    for path in _walk(folder, distractors):
        data = disk.content(path, room)
        if data is None or len(files) == MAX_FILES:
            raise Failed(
                f"left {path}, which is unreadable or past the limit of {MAX_FILES:,} files "
                f"and {MAX_BYTES // 1_000_000} MB"
            )
        files[path] = data
        room -= len(data)
    return files


def _walk(root: Path, distractors: Files) -> Iterator[str]:
    """Regular files only. A link or a pipe counts as absent."""
    in_the_way = {above.as_posix() for path in distractors for above in Path(path).parents}
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError as error:
            raise Failed(f"left a folder that cannot be read: {error.strerror}") from None
        for child in children:
            path = folder + child.name
            if is_litter(child.name) or path in distractors:
                continue
            if child.is_dir(follow_symlinks=False):
                folders.append(f"{path}/")
            elif child.is_file(follow_symlinks=False) and path not in in_the_way:
                yield path


def _without_copies(left: Files, given: Files) -> dict[str, bytes]:
    """A copy of a file that was then edited is a backup, which the inverse could just put back."""
    edited = {data for path, data in given.items() if left.get(path, data) != data}
    return {path: data for path, data in left.items() if path in given or data not in edited}
