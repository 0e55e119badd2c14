"""Which assistants are connected to a workspace, and what stands in the way."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from undrift.assistants import commands, install, settings
from undrift.assistants.adapter import Adapter, Event
from undrift.assistants.adapters import ADAPTERS
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import health, location
from undrift.workspace.workspace import Workspace


class Problem(NamedTuple):
    assistant: str | None
    message: str
    remedy: str


class Connection(NamedTuple):
    adapter: Adapter
    found: str | None  # what shows that it is in use
    files: list[Path]  # those that hold undrift's hooks
    has_feedback: bool
    last_fired: dict[str, float | None]  # by event


class Checkup(NamedTuple):
    connections: list[Connection]
    problems: list[Problem]


def examine(root: Path) -> Checkup:
    checkup = Checkup([], list(_store_problems(root)))
    firings = health.firings(root)
    for adapter in ADAPTERS.values():
        times = {firing.event: firing.at for firing in firings if firing.assistant == adapter.name}
        files, hooks, problems = [], [], []
        for scope in (root, None):
            present, faults = _examine_file(adapter, scope)
            files += [install.settings_file(adapter, scope)] if present else []
            hooks += present
            problems += faults
        connection = Connection(
            adapter,
            install.sign_of_use(adapter, root),
            files,
            settings.has_feedback(hooks),
            {event: times.get(event) for event in adapter.events},
        )
        checkup.connections.append(connection)
        checkup.problems.extend(problems or _silence(connection, root))
    for firing in health.faults(root):
        hook = " ".join(filter(None, (firing.assistant, firing.event, "hook")))
        remedy = "Mend the cause that it names. This clears when the hook next succeeds."
        message = f"The {hook} failed: {firing.fault}"
        checkup.problems.append(Problem(firing.assistant or None, message, remedy))
    return checkup


def _examine_file(adapter: Adapter, root: Path | None) -> tuple[list[settings.Hook], list[Problem]]:
    path, problems = install.settings_file(adapter, root), []
    again = f"`undrift install {adapter.name}{'' if root else ' --user'}`"
    try:
        with install.understanding(adapter, path):
            text = install.as_settings(install.read(path))
            hooks = settings.hooks_in(text, adapter)
    except WorkspaceError as error:
        return [], [Problem(adapter.name, str(error), f"Mend that file, then run {again}.")]
    if not hooks:
        return [], []
    if switch := settings.switched_off_by(text, adapter):
        problems.append((f"`{switch}` in {path} switches hooks off", "Remove that setting."))
    needed = (event for event in adapter.events if event not in adapter.optional_events)
    if lacking := [event for event in needed if all(h.event != event for h in hooks)]:
        problems.append((f"{path} has no hook for {', '.join(lacking)}", f"Run {again}."))
    for program in dict.fromkeys(commands.missing_program(hook.command) for hook in hooks):
        if program:
            message = f"The hooks in {path} run {program}, which cannot be found"
            problems.append((message, f"Run {again}."))
    return hooks, [Problem(adapter.name, *problem) for problem in problems]


def _silence(connection: Connection, root: Path) -> Iterator[Problem]:
    adapter = connection.adapter
    prompt = next(name for name, event in adapter.events.items() if event == Event.PROMPT)
    if connection.last_fired[prompt] is not None and connection.files:
        return
    if connection.files:
        is_local = install.settings_file(adapter, root) in connection.files
        steps = [*install.next_steps(adapter, root if is_local else None), "Then send a prompt."]
        message = f"{adapter.title} is connected, but no prompt of its has arrived here yet"
        yield Problem(adapter.name, message, " ".join(steps))
    elif connection.found:
        message = f"{adapter.title} seems to be in use ({connection.found}), but is not connected"
        yield Problem(adapter.name, message, f"Run `undrift install {adapter.name}`.")


def _store_problems(root: Path) -> Iterator[Problem]:
    folder = location.store_folder(root)
    try:
        with Workspace(root) as workspace:
            workspace.revision()
    except WorkspaceError as error:
        remedy = f"Mend that cause, or move {folder} away to start without the earlier turns."
        yield Problem(None, str(error), remedy)
