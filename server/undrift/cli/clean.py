"""`undrift clean`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from undrift.cli.terminal import Style, Terminal, count
from undrift.relay.run_folder import RunFolder
from undrift.relay.scratch import remove
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location
from undrift.workspace.workspace import Workspace, leftovers, limits


class _Extra(NamedTuple):
    """Something that may still be wanted, and so goes only with its flag."""

    flag: str
    name: str
    size: int
    delete: Callable[[], None]


def clean_arguments(parser: ArgumentParser) -> None:
    for flag, meaning in {
        "--dry-run": "say what would be freed, and delete nothing",
        "--damaged": "delete this workspace's stores that were set aside too",
        "--gone": "delete the stores of workspaces that cannot be found; mount your disks first",
        "--relays": "delete finished relay runs too",
        "--everything": "delete all that is stored for this workspace, open findings and undo too",
    }.items():
        parser.add_argument(flag, action="store_true", help=meaning)


def clean(options: Namespace) -> int:
    terminal, extras = Terminal(sys.stdout), [*_without_workspace(), *_finished_relays()]
    try:
        root = location.find_root(Path.cwd())
    except WorkspaceError:
        if options.everything or options.damaged:
            raise
        root = None  # The rest belongs to no workspace.
    if root is None or not location.store_folder(root).is_dir():
        terminal.line(f"Nothing is stored for {root or Path.cwd()}.")
    elif options.everything:
        _delete_everything(terminal, root, options)
    else:
        _clean_workspace(terminal, root, options)
        extras[:0] = _set_aside(root)
    for extra in extras:
        about = f" {extra.name}, {limits.in_units(extra.size)}"
        if not getattr(options, extra.flag):
            terminal.line(
                ("Left", Style.YELLOW), about, (f"  --{extra.flag} deletes it", Style.DIM)
            )
            continue
        if not options.dry_run:
            extra.delete()
        terminal.line(("Would delete" if options.dry_run else "Deleted", Style.GREEN), about)
    return 0


def _clean_workspace(terminal: Terminal, root: Path, options: Namespace) -> None:
    with Workspace(root) as workspace:
        retention = workspace.retention()
        cleaned = retention.clean(is_dry_run=options.dry_run)
        if options.damaged and not options.dry_run:
            retention.dismiss_damage()
        is_over = cleaned.left > (cap := limits.of_user().size)
    freed, dropped = ("Would free", "drop") if options.dry_run else ("Freed", "dropped")
    turns = f" and {dropped} {count(cleaned.turns, 'turn')}" if cleaned.turns else ""
    terminal.line((f"{freed} {limits.in_units(cleaned.freed)}", Style.GREEN), f"{turns} in {root}.")
    needed = f", for {count(cleaned.turns_left, 'turn')} still at issue," * bool(cleaned.turns_left)
    terminal.line(
        f"That leaves {limits.in_units(cleaned.left)}, for the snapshot{needed} and for undo."
    )
    if is_over:
        terminal.line(
            (f"This is over the cap of {limits.in_units(cap)}, but all is needed.", Style.YELLOW)
        )


def _delete_everything(terminal: Terminal, root: Path, options: Namespace) -> None:
    folder = location.store_folder(root)
    leftovers.require_not_newer(folder)
    size = leftovers.size_of([folder])
    if not options.dry_run:
        # Only the store knows where a killed revert left its temporary file.
        with suppress(WorkspaceError), Workspace(root) as workspace:
            workspace.retention().notices()
        leftovers.delete_store(folder)
    verb = "Would delete" if options.dry_run else "Deleted"
    terminal.line((verb, Style.GREEN), f" all that is stored for {root}, {limits.in_units(size)}")


def _set_aside(root: Path) -> Iterator[_Extra]:
    for store, files in leftovers.set_aside(location.store_folder(root)).items():
        name = f"the damaged store {store}"
        yield _Extra("damaged", name, leftovers.size_of(files), partial(_unlink, files))


def _unlink(files: list[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def _without_workspace() -> Iterator[_Extra]:
    for folder, root in leftovers.without_workspace():
        name, size = f"the store of {root}, which cannot be found", leftovers.size_of([folder])
        yield _Extra("gone", name, size, partial(leftovers.delete_store, folder))


def _finished_relays() -> Iterator[_Extra]:
    for path in sorted(location.state_folder().glob("relays/*")):
        with suppress(WorkspaceError, OSError):
            run = RunFolder(path).load()
            if run and len(run.scored) >= run.round_trips:
                name = f"the finished relay run of {run.task} in {path}"
                yield _Extra("relays", name, leftovers.size_of([path]), partial(_delete_run, path))


def _delete_run(path: Path) -> None:
    folder = RunFolder(path)
    with folder.locked():
        folder.clear()
    if [entry.name for entry in path.iterdir()] == ["run.lock"]:
        remove(path)
