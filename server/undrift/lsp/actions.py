"""Code actions and code lenses.

They carry commands, never edits: an editor applies an action's edit even to a newer text.
"""

from __future__ import annotations

import asyncio

from lsprotocol import types

from undrift.lsp.diagnostics import diagnostic
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.notes import notes_of
from undrift.lsp.placing import Placed, Placer
from undrift.lsp.positions import END_OF_LINE
from undrift.lsp.protocol import OPEN_VERDICTS, Command, Verdict
from undrift.lsp.wording import inert, title_of

_KIND = types.CodeActionKind.QuickFix


def register(hub: Hub) -> None:
    server = hub.server
    shown: object = {}

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_KIND]))
    async def code_actions(
        params: types.CodeActionParams,
    ) -> list[types.CodeAction | types.Command]:
        found, only = hub.changes_in(params.text_document.uri), params.context.only
        if found is None or (only and _KIND not in only and "" not in only):
            return []
        folder, path, changes = found
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            # Settled changes light no bulb.
            changes = [placed for placed in changes if placed.verdict in OPEN_VERDICTS]
        elif not _chosen(path, changes, params.range):
            changes = await _of_earlier_turns(hub, folder, path)
        actions = _actions(folder, path, changes, params.range)
        if hub.abilities.action_literals:
            return [*actions]
        return [action.command for action in actions if action.command]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        found = hub.changes_in(params.text_document.uri)
        return _lenses(*found) if found and not hub.abilities.draws_marks else []

    def refresh_lenses() -> None:
        nonlocal shown
        if hub.abilities.draws_marks:
            return
        lensed = ((f.uri, f.picture.by_path, notes_of(f)) for f in hub.folders if f.picture)
        current = {uri: (found, notes) for uri, found, notes in lensed if found or notes}
        if hub.abilities.lens_refresh and current != shown:
            server.workspace_code_lens_refresh(None)
        shown = current

    hub.listeners.append(refresh_lenses)


async def _of_earlier_turns(hub: Hub, folder: Folder, path: str) -> list[Placed]:
    turns = folder.picture.view.turns if folder.picture else ()
    placer = Placer(folder.workspace, folder.unsaved(), hub.server.workspace.position_codec)
    found = await asyncio.to_thread(placer.settled, [t for t in turns if path in t.paths], [path])
    return [placed.for_any_editor() for placed in found]


def _actions(
    folder: Folder, path: str, findings: list[Placed], at: types.Range
) -> list[types.CodeAction]:
    chosen = _chosen(path, findings, at)
    reverts, keeps = [], []
    for placed in sorted(chosen, key=lambda placed: placed.verdict not in OPEN_VERDICTS):
        what, is_open = title_of(placed.entry), placed.verdict in OPEN_VERDICTS
        about = [diagnostic(folder, path, placed)] if is_open else None
        if placed.entry.revertible:
            verb = "Revert" if is_open else f"Revert {placed.verdict} change"
            revert = _command(f"{verb}: {what}", Command.REVERT, folder, placed)
            reverts.append(_action(revert, about, is_preferred=is_open))
        if placed.verdict is Verdict.KEPT:
            keeps.append(_action(_command(f"Reopen: {what}", Command.REOPEN, folder, placed), None))
        else:
            keeps.append(_action(_command(f"Keep: {what}", Command.KEEP, folder, placed), about))
        if not placed.entry.revertible:
            mend = _command(f"Get a prompt to mend: {what}", Command.MEND_PROMPT, folder, placed)
            keeps.append(_action(mend, about))
    everything = _revert_all(folder, path, findings) if chosen else None
    return [*reverts, *keeps, *([_action(everything, None)] if everything else [])]


def _chosen(path: str, findings: list[Placed], at: types.Range) -> list[Placed]:
    """The findings under the cursor, or else those on its line."""
    lines = types.Range(
        start=types.Position(line=at.start.line, character=0),
        end=types.Position(line=at.end.line, character=END_OF_LINE),
    )
    under_cursor = [placed for placed in findings if placed.touches(path, at)]
    return under_cursor or [placed for placed in findings if placed.touches(path, lines)]


def _lenses(folder: Folder, path: str, findings: list[Placed]) -> list[types.CodeLens]:
    lenses = []
    if note := notes_of(folder).get(path):
        top = types.Position(line=0, character=0)
        lenses.append(types.CodeLens(types.Range(top, top), types.Command(title=note, command="")))
    if folder.picture and path in folder.picture.stale:
        return lenses  # The buffer does not hold the text that the findings are about.
    alarms = [placed for placed in findings if placed.verdict is Verdict.UNREQUESTED]
    alarms.sort(key=lambda placed: placed.first_in(path).range.start)
    everything = _revert_all(folder, path, findings)
    for placed in alarms:
        what = title_of(placed.entry)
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
    count = sum(p.verdict is Verdict.UNREQUESTED and p.entry.revertible for p in findings)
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
