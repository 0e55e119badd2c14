"""Which folder is the workspace, and where its store lies."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.system.spelling import real_path as real_path


def find_root(folder: Path) -> Path:
    """The git top level, else the nearest known workspace above `folder`, else `folder`."""
    folder = real_path(folder)
    if not folder.is_dir():
        raise WorkspaceError(f"{folder} is not a folder")
    home = real_path(os.path.expanduser("~")).parts
    above, path = [], folder
    while path.name and not _is_same(path.parts, home[: len(path.parts)]):
        if is_repository(path):
            return path
        above.append(path)
        path = path.parent
    if not above:
        raise WorkspaceError(f"{folder} is too wide to be a workspace: use a project's folder")
    return next((path for path in above if _marker(path).exists()), folder)


def remember(root: Path) -> None:
    """Make `root` known. Having a store is not enough: a stray `undrift check` leaves one."""
    _marker(root).touch(0o600)


def is_repository(folder: Path) -> bool:
    # In a worktree or submodule, .git is a file.
    return os.path.isfile(f"{folder}/.git/HEAD") or os.path.isfile(f"{folder}/.git")


def state_folder() -> Path:
    moved = os.environ.get("UNDRIFT_STATE_DIR")
    return real_path(moved or os.path.join(_systems_state_folder(), "undrift"))


def store_folder(root: Path) -> Path:
    note = _pin_of(root)
    stores = note.parent.with_name("workspaces")
    with suppress(OSError, ValueError):
        return stores / (bytes.fromhex(note.read_text("ascii")).hex() or note.name)
    return stores / note.name


def pin(root: Path, store: Path) -> None:
    """Have `store_folder` give this one, which may be named after another spelling of `root`."""
    write_private(_pin_of(root), store.name.encode())


def is_pinned(root: Path) -> bool:
    return _pin_of(root).exists()


def make_private(folder: Path) -> None:
    """Make a folder, and those above it that are missing, for the owner alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_private(file: Path, data: bytes) -> None:
    """Replace a file in one step, with one that only the owner can read."""
    make_private(file.parent)
    temporary = file.with_name(f"writing-{os.getpid()}-{threading.get_ident()}")
    with open(os.open(temporary, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600), "wb") as stream:
        stream.write(data)
    os.replace(temporary, file)


def _is_same(parts: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return os.path.normcase("/".join(parts)) == os.path.normcase("/".join(others))


def _systems_state_folder() -> str:
    # The library for this takes a hook half a Python start to import.
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    if os.path.isabs(chosen := os.environ.get("XDG_STATE_HOME", "")):
        return chosen
    is_mac = sys.platform == "darwin"
    return os.path.expanduser("~/Library/Application Support" if is_mac else "~/.local/state")


def _pin_of(root: Path) -> Path:
    digest = sha256(os.fsencode(os.path.normcase(root))).hexdigest()
    return state_folder() / "spellings" / digest[:20]


def _marker(root: Path) -> Path:
    return store_folder(root) / "known"
