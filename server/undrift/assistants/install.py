"""Finds the assistants in use, and plans and makes the changes that connect or disconnect them.

Where a function takes `root`, None stands for the user's settings, which apply to all projects.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from undrift.assistants import commands, launchers, plugin, receipts, settings
from undrift.assistants.adapter import Adapter
from undrift.assistants.receipts import Receipt
from undrift.executables import find_program
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location
from undrift.workspace.workspace import git


class Change(NamedTuple):
    path: Path
    old: str | None  # None for no file
    new: str | None
    adds: str = ""  # undrift's part, to show: the rest may hold keys
    gist: tuple[str, ...] = ()  # the same in a few lines
    mode: int = 0o666  # of a new file, before the umask
    receipt: Receipt | None = None
    command: str = ""  # what the hooks in the new text run on this system

    @property
    def action(self) -> str:
        if self.old == self.new:
            return "unchanged"
        return "create" if self.old is None else "delete" if self.new is None else "update"


def sign_of_use(adapter: Adapter, root: Path | None) -> str | None:
    for program in adapter.setup.programs:
        if find_program(program):
            return f"`{program}` is on PATH"
    folders = [folder for folder in (root, Path.home()) if folder]
    traces = (path for f in folders for trace in adapter.setup.traces for path in f.glob(trace))
    return next((f"{path} exists" for path in traces), None)


def settings_file(adapter: Adapter, root: Path | None) -> Path:
    variable, inside = adapter.setup.moved_user_file
    if root:
        return root / adapter.setup.project_file
    moved = os.environ.get(variable)
    return Path(moved, inside) if moved else Path.home() / adapter.setup.user_file


def read(path: Path) -> str | None:
    return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else None


def hooks_in(text: str | None, adapter: Adapter) -> list[settings.Hook]:
    return _editor(adapter).hooks_in(_as_settings(text), adapter)


def plan_install(adapter: Adapter, root: Path | None, feedback: bool | None) -> list[Change]:
    """With `feedback` None, it stays as it is. The first change is to the hooks' file."""
    path, editor = settings_file(adapter, root), _editor(adapter)
    is_shared = root is not None and (not adapter.setup.is_personal or _is_tracked(root, path))
    with understanding(adapter, path):
        old = read(path)
        present = hooks_in(old, adapter)
        wants_feedback = settings.has_feedback(present) if feedback is None else feedback
        program = None if is_shared else launchers.programs()[0]
        runs = commands.for_hook(adapter, program, feedback=wants_feedback)
        new = editor.with_hooks(_as_settings(old), adapter, runs)
        receipt = None if present else _receipt(path, old, editor.without_hooks(new, adapter))
    if not present:
        _refuse_to_hide_hooks(adapter, path)
    command = commands.in_effect(runs, adapter)
    gist: tuple[str, ...] = (
        f"hooks for {', '.join(adapter.events)}, which run:",
        *"\n".join(runs.values()).splitlines(),
    )
    changes = [Change(path, old, new, editor.preview(adapter, runs), gist, 0o666, receipt, command)]
    if is_shared:
        gist = ("a launcher, so that the shared file needs no path of this machine",)
        for launcher, script in launchers.scripts().items():
            changes.append(Change(launcher, read(launcher), script, script, gist, 0o777))
    elif root and git.is_usable(root):
        rules, rule = _exclusion(adapter, root)
        query = ("--no-literal-pathspecs", "check-ignore", "--", adapter.setup.project_file)
        if not git.run(root, *query, allow=1):
            listed, gist = read(rules), ("a rule that keeps that personal file out of git",)
            changes.append(Change(rules, listed, (listed or "") + rule, rule.lstrip(), gist))
    return changes


def plan_uninstall(adapter: Adapter, root: Path | None) -> list[Change]:
    path = settings_file(adapter, root)
    with understanding(adapter, path):
        old = read(path)
        if old is None or not hooks_in(old, adapter):
            return []
        rest, receipt = _editor(adapter).without_hooks(old, adapter), receipts.load(path)
        if receipt and receipt.stripped == rest:
            new = receipt.original
        else:
            new = None if settings.is_blank(rest, adapter) and not path.is_symlink() else rest
    changes = [Change(path, old, new)]
    if root and location.is_repository(root):
        rules, rule = _exclusion(adapter, root)
        # A file that has gained personal settings since must stay out of git.
        is_restored = new is None or (receipt is not None and new == receipt.original)
        if is_restored and rule in (listed := read(rules) or ""):
            changes.append(Change(rules, listed, listed.replace(rule, "")))
    return changes


def connect(changes: list[Change]) -> None:
    for change in changes:
        if change.receipt:
            receipts.save(change.path, change.receipt)
        _write(change)


def disconnect(changes: list[Change]) -> None:
    for change in changes:
        _write(change)
        receipt = receipts.load(change.path)
        with suppress(OSError):  # A folder with anything else in it stays.
            for folder in receipt.folders if receipt else ():
                os.rmdir(folder)
        receipts.discard(change.path)


def next_steps(adapter: Adapter, root: Path | None) -> list[str]:
    return [*adapter.setup.steps, *(adapter.setup.project_steps if root else ())]


@contextmanager
def understanding(adapter: Adapter, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(f"{path} cannot be read: {error.strerror}") from error
    except ValueError as error:
        is_syntax = isinstance(error, json.JSONDecodeError)
        fault = "valid JSON" if is_syntax else f"laid out as {adapter.title} expects"
        raise WorkspaceError(f"{path} is not {fault}, and was left alone: {error}") from error


class _Editor(Protocol):
    def hooks_in(self, text: str, adapter: Adapter) -> list[settings.Hook]: ...
    def with_hooks(self, text: str, adapter: Adapter, runs: commands.Runs) -> str: ...
    def without_hooks(self, text: str, adapter: Adapter) -> str: ...
    def preview(self, adapter: Adapter, runs: commands.Runs) -> str: ...


def _editor(adapter: Adapter) -> _Editor:
    if adapter.setup.plugin:
        return plugin
    return settings


def _as_settings(text: str | None) -> str:
    return text if text and text.lstrip("\ufeff").strip() else settings.EMPTY


def _refuse_to_hide_hooks(adapter: Adapter, path: Path) -> None:
    for other in (path.parent / name for name in adapter.setup.overrides):
        with understanding(adapter, other):
            has_hooks = re.search(r'"hooks"\s*:\s*\[', read(other) or "")
        if has_hooks:
            raise WorkspaceError(
                f"hooks in {path} could hide those in {other}, so nothing was written: "
                f"move them to {path.name} first"
            )


def _receipt(path: Path, original: str | None, stripped: str) -> Receipt:
    return Receipt(original, stripped, [str(f) for f in path.parents if not f.exists()])


def _is_tracked(root: Path, path: Path) -> bool:
    name = path.relative_to(root).as_posix()
    return git.is_usable(root) and bool(git.run(root, "ls-files", "--", name))


def _exclusion(adapter: Adapter, root: Path) -> tuple[Path, str]:
    """The repository's personal ignore rules, and the lines that undrift adds to them."""
    return git.exclude_file(root), f"\n# Added by undrift\n/{adapter.setup.project_file}\n"


def _write(change: Change) -> None:
    path = Path(os.path.realpath(change.path))
    if (now := read(path)) == change.new:
        return
    if now != change.old:
        raise WorkspaceError(f"{change.path} has just changed, and was left alone: try again")
    if change.new is None:
        path.unlink()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        temporary.touch(change.mode if now is None else 0o600)
        temporary.write_bytes(change.new.encode("utf-8", "surrogateescape"))
        if now is not None:
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
