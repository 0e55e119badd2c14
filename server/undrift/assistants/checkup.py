"""Which assistants are connected to a workspace, and what stands in the way."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from undrift.assistants import commands, install, settings, switches, trial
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
    is_connected: bool  # their command has answered
    has_feedback: bool
    last_fired: dict[str, float | None]  # by event


class Checkup(NamedTuple):
    connections: list[Connection]
    problems: list[Problem]


class _File(NamedTuple):
    path: Path
    hooks: list[settings.Hook]
    problems: list[Problem]
    has_answered: bool | None = False  # None if it is not for undrift to try its commands


def examine(root: Path) -> Checkup:
    checkup = Checkup([], list(_store_problems(root)))
    firings = health.firings(root)
    for adapter in ADAPTERS.values():
        own = [firing for firing in firings if firing.assistant == adapter.name]
        times = {firing.event: firing.at for firing in own}
        files = [_examine_file(adapter, scope, root) for scope in (root, None)]
        # A command that undrift may not try has answered if the assistant has run it.
        has_run = any(firing.fault is None for firing in own)
        connection = Connection(
            adapter,
            install.sign_of_use(adapter, root),
            [file.path for file in files if file.hooks],
            any(has_run if file.has_answered is None else file.has_answered for file in files),
            any(settings.has_feedback(file.hooks) for file in files),
            {event: times.get(event) for event in adapter.events},
        )
        checkup.connections.append(connection)
        problems = [problem for file in files for problem in file.problems]
        checkup.problems.extend(problems or _silence(connection, root))
    for firing in health.faults(root):
        hook = " ".join(filter(None, (firing.assistant, firing.event, "hook")))
        remedy = "Mend the cause that it names. This clears when the hook next succeeds."
        message = f"The {hook} failed: {firing.fault}"
        checkup.problems.append(Problem(firing.assistant or None, message, remedy))
    return checkup


def _examine_file(adapter: Adapter, scope: Path | None, root: Path) -> _File:
    path, problems = install.settings_file(adapter, scope), []
    again = f"`undrift install {adapter.name}{'' if scope else ' --user'}`"
    try:
        with install.understanding(adapter, path):
            hooks = install.hooks_in(install.read(path), adapter)
    except WorkspaceError as error:
        remedy = f"Mend that file, then run {again}."
        return _File(path, [], [Problem(adapter.name, str(error), remedy)])
    if not hooks:
        return _File(path, [], [])
    if switch := switches.switched_off_by(adapter, path, root):
        problems.append((f"{switch} switches hooks off", "Remove that setting."))
    needed = (event for event in adapter.events if event not in adapter.optional_events)
    if lacking := [event for event in needed if all(h.event != event for h in hooks)]:
        problems.append((f"{path} has no hook for {', '.join(lacking)}", f"Run {again}."))
    has_answered: bool | None = True
    for command, hook in {commands.in_effect(h.fields, adapter): h for h in hooks}.items():
        if program := commands.missing_program(hook.command):
            message = f"The hooks in {path} run {program}, which cannot be found"
        elif not commands.is_own(command, adapter):  # The file may be anyone's.
            has_answered = None if has_answered else has_answered
            continue
        elif fault := trial.fault(command, adapter, root):
            message = f"The command of the hooks in {path} {fault}"
        else:
            continue
        has_answered = False
        problems.append((message, f"Run {again}."))
    return _File(path, hooks, [Problem(adapter.name, *each) for each in problems], has_answered)


def _silence(connection: Connection, root: Path) -> Iterator[Problem]:
    adapter = connection.adapter
    prompt = next(name for name, event in adapter.events.items() if event == Event.PROMPT)
    if connection.last_fired[prompt] is not None and connection.files:
        return
    if connection.files:
        is_local = install.settings_file(adapter, root) in connection.files
        steps = [*install.next_steps(adapter, root if is_local else None), "Then send a prompt."]
        message = f"{adapter.title} is connected, but no prompt of its has arrived here yet"
        if not connection.is_connected:
            message = f"{adapter.title} has hooks that this undrift did not write, so it ran none"
            steps.insert(0, f"Run `undrift install {adapter.name}{'' if is_local else ' --user'}`.")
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
