"""Code actions and code lenses.

They carry commands, never edits: an editor applies an action's edit even to a newer text.
"""

from __future__ import annotations

from lsprotocol import types

from undrift.lsp.diagnostics import diagnostic
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.picture import Placed
from undrift.lsp.protocol import Command
from undrift.lsp.wording import inert, shortened

_TITLE_LENGTH = 80
_KIND = types.CodeActionKind.QuickFix


def register(hub: Hub) -> None:
    server = hub.server
    shown: object = {}

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_KIND]))
    def code_actions(params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
        found, only = hub.findings_in(params.text_document.uri), params.context.only
        if found is None or (only and _KIND not in only and "" not in only):
            return []
        actions = _actions(*found, params.range)
        if hub.abilities.action_literals:
            return [*actions]
        return [action.command for action in actions if action.command]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        found = hub.findings_in(params.text_document.uri)
        return _lenses(*found) if found else []

    def refresh_lenses() -> None:
        nonlocal shown
        current = {f.uri: f.picture.by_path for f in hub.folders if f.picture and f.picture.by_path}
        if hub.abilities.lens_refresh and current != shown:
            server.workspace_code_lens_refresh(None)
        shown = current

    hub.listeners.append(refresh_lenses)


def _actions(
    folder: Folder, path: str, findings: list[Placed], at: types.Range
) -> list[types.CodeAction]:
    chosen = _chosen(path, findings, at)
    reverts, keeps = [], []
    for placed in chosen:
        what = shortened(placed.entry.message, _TITLE_LENGTH)
        about = [diagnostic(folder, path, placed)]
        if placed.entry.revertible:
            revert = _command(f"Revert: {what}", Command.REVERT, folder, placed)
            reverts.append(_action(revert, about, is_preferred=True))
        keeps.append(_action(_command(f"Keep: {what}", Command.KEEP, folder, placed), about))
    everything = _revert_all(folder, path, findings) if chosen else None
    return [*reverts, *keeps, *([_action(everything, None)] if everything else [])]


def _chosen(path: str, findings: list[Placed], at: types.Range) -> list[Placed]:
    """The findings under the cursor, or else those on its line."""
    lines = types.Range(
        start=types.Position(line=at.start.line, character=0),
        end=types.Position(line=at.end.line, character=2**31 - 1),
    )
    under_cursor = [placed for placed in findings if placed.touches(path, at)]
    return under_cursor or [placed for placed in findings if placed.touches(path, lines)]


def _lenses(folder: Folder, path: str, findings: list[Placed]) -> list[types.CodeLens]:
    alarms = [placed for placed in findings if placed.entry.is_alarm]
    alarms.sort(key=lambda placed: placed.first_in(path).range.start)
    everything = _revert_all(folder, path, findings)
    lenses = []
    for placed in alarms:
        what = shortened(placed.entry.message, _TITLE_LENGTH)
        if placed.entry.revertible:
            commands = [
                _command(f"Revert: {what}", Command.REVERT, folder, placed),
                _command("Keep", Command.KEEP, folder, placed),
            ]
        else:
            commands = [_command(f"Keep: {what}", Command.KEEP, folder, placed)]
        if everything and placed is alarms[0]:
            commands.append(everything)
        start = placed.first_in(path).range.start
        at = types.Range(start=start, end=start)
        lenses += [types.CodeLens(range=at, command=command) for command in commands]
    return lenses


def _revert_all(folder: Folder, path: str, findings: list[Placed]) -> types.Command | None:
    count = sum(placed.entry.is_alarm and placed.entry.revertible for placed in findings)
    if count < 2:
        return None
    return types.Command(
        title=f"Revert all {count} unrequested changes in this file",
        command=Command.REVERT_ALL,
        arguments=[{"uri": folder.uri_of(path)}],
    )


def _command(title: str, command: Command, folder: Folder, placed: Placed) -> types.Command:
    argument = {"folder": folder.uri, "ids": [placed.entry.id]}
    return types.Command(title=inert(title), command=command, arguments=[argument])


def _action(
    command: types.Command, about: list[types.Diagnostic] | None, *, is_preferred: bool = False
) -> types.CodeAction:
    return types.CodeAction(
        title=command.title,
        kind=_KIND,
        diagnostics=about,
        is_preferred=is_preferred,
        command=command,
    )
