"""What lies in the state folder beside the stores in use."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store import chat_roots, store_files
from undrift.workspace.store.database import Store
from undrift.workspace.system import links, location

# No process takes this long over a temporary file, so its maker is gone.
ABANDONED_SECONDS = 3600

_TEMPORARY_PREFIXES = (store_files.DRAFT_PREFIX, "writing-")
_DELETED_PREFIX = "deleted-"


def size_of(paths: Iterable[Path]) -> int:
    """In bytes. Links are not followed."""
    total = 0
    for path in paths:
        inner = () if path.is_symlink() else os.walk(path)
        for file in [Path(at, name) for at, _, names in inner for name in names] or [path]:
            with suppress(OSError):
                total += os.lstat(file).st_size
    return total


def abandoned(folder: Path) -> list[Path]:
    """What killed processes left in a store's folder, or beside it, if no check is running."""
    found = [*folder.glob("scratch"), *folder.parent.glob(f"{_DELETED_PREFIX}*")]
    for file in folder.iterdir():
        with suppress(OSError):
            is_old = time.time() > file.stat().st_mtime + ABANDONED_SECONDS
            found += [file] * (is_old and file.name.startswith(_TEMPORARY_PREFIXES))
    return found


def sweep(root: Path, store: Store) -> None:
    """Call it within a transaction in which no check is running, so that none can start."""
    chat_roots.drop_old()
    for path in abandoned(store.folder):
        if path.name == "scratch":
            from undrift.workspace.checks.scratch import Scratch

            Scratch(root, store).remove()
        elif path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def set_aside(folder: Path) -> dict[Path, list[Path]]:
    """Each damaged store in a store's folder, and its files. None is from a newer undrift."""
    names, found = sorted(os.listdir(folder)), dict[Path, list[Path]]()
    for name in names:
        if 0 < (generation := store_files.generation_of(name)) < store_files.latest(names):
            found.setdefault(store_files.file_of(folder, generation), []).append(folder / name)
    return {store: files for store, files in found.items() if not store_files.is_newer(store)}


def in_use(folder: Path) -> Path | None:
    generation = store_files.latest(os.listdir(folder)) if folder.is_dir() else 0
    return store_files.file_of(folder, generation) if generation else None


def without_workspace() -> Iterator[tuple[Path, Path]]:
    """Each store's folder whose workspace cannot be found now, with that workspace."""
    for folder in sorted(location.state_folder().glob("workspaces/*")):
        file = in_use(folder)
        if file is None or store_files.is_newer(file):
            continue
        root = store_files.root_of(file)
        if isinstance(root, bytes):
            try:
                os.stat(root)
            except (FileNotFoundError, NotADirectoryError):
                yield folder, Path(os.fsdecode(root))
            except OSError:
                continue  # Out of reach is not gone.


def require_not_newer(folder: Path) -> None:
    if (file := in_use(folder)) and store_files.is_newer(file):
        raise WorkspaceError(
            f"the store {file} is from a newer undrift and has been left untouched"
        )


def delete_store(folder: Path) -> None:
    """It goes in one step, so that no running server finds half a store."""
    doomed = folder.with_name(f"{_DELETED_PREFIX}{os.urandom(8).hex()}")
    try:
        folder.rename(doomed)
    except PermissionError as error:  # Windows moves no folder that has an open file.
        hint = "Close any editor that has this workspace open"
        raise WorkspaceError(f"cannot delete {folder}: {error.strerror}. {hint}") from error
    links.remove_folder(doomed)
