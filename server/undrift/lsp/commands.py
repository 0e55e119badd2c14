"""The commands of docs/lsp.md, and the requests for a file's text and for the report."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from undrift.engine.context import Selection
from undrift.engine.text.decoding import printable
from undrift.lsp import approvals, changes, decisions, office, reports, reviewer, targets
from undrift.lsp.arguments import Arguments
from undrift.lsp.folder import Folder, cause_of
from undrift.lsp.hub import Hub
from undrift.lsp.protocol import Command, Message
from undrift.lsp.wording import counted, visible
from undrift.workspace.errors import Refused
from undrift.workspace.views import NoText, Origin

# A handler gives the result's message, or all of its fields.
Handler = Callable[[Hub, Arguments], Awaitable[str | dict[str, Any]]]
# What these did cannot be seen in the text at hand, and a stock client shows no result.
_ANNOUNCED = (Command.UNDO, Command.REVERT_ALL, Command.MARK_REVIEWED, Command.MEND_PROMPT)


def register(hub: Hub) -> None:
    handlers: dict[Command, Handler] = {
        Command.START_TURN: _start_turn,
        Command.END_TURN: _end_turn,
        Command.SET_REQUEST: _set_request,
        Command.REVERT: decisions.revert,
        Command.KEEP: decisions.keep,
        Command.REVERT_ALL: decisions.revert_all,
        Command.REOPEN: decisions.reopen,
        Command.MARK_REVIEWED: decisions.mark_reviewed,
        Command.LIST_CHANGES: changes.list_changes,
        Command.MEND_PROMPT: changes.mend_prompt,
        Command.REVIEW: reviewer.review,
        Command.DROP_SELECTION: _drop_selection,
        Command.RUN_CHECKS: _run_checks,
        Command.DISMISS_CHECK: _dismiss_check,
        Command.UNDO: decisions.undo,
        Command.NEW_SESSION: _new_session,
        Command.REWIND: decisions.rewind,
        Command.SHOW_REPORT: _show_report,
        Command.APPROVE_CHECKS: _approve_checks,
    }
    for command, handler in handlers.items():
        hub.server.command(command)(_answering(hub, command, handler))

    @hub.server.feature(Message.SNAPSHOT_TEXT)
    async def snapshot_text(params: Any) -> dict[str, Any]:
        with _failing_readably():
            folder, path = targets.file(hub, params.uri, getattr(params, "folder", None))
            turn = getattr(params, "turn", None) or _latest_turn(folder)
            text = await asyncio.to_thread(folder.workspace.text_before, turn, path)
        if isinstance(text, NoText):
            return {"turn": turn, "content": text.value, "text": None}
        return {"turn": turn, "content": "text", "text": printable(text)}

    @hub.server.feature(Message.OFFICE_TEXT)
    async def office_text(params: Any) -> dict[str, Any]:
        with _failing_readably():
            return await office.office_text(hub, params)

    @hub.server.feature(Message.REPORT)
    async def report(params: Any) -> dict[str, str]:
        with _failing_readably():
            arguments = Arguments.of([{"folder": getattr(params, "folder", None)}])
            folder = targets.last_active(hub, arguments)
            return {"html": await reports.page_of(folder, getattr(params, "command", None))}


@contextmanager
def _failing_readably() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failed = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(visible(cause_of(error)), code=failed) from error


def _answering(
    hub: Hub, command: Command, handler: Handler
) -> Callable[..., Awaitable[dict[str, Any]]]:
    async def answer(*given: Any) -> dict[str, Any]:
        is_quiet = False
        try:
            arguments = Arguments.of(given)
            is_quiet = arguments.quiet
            await hub.open_folders()
            outcome = await handler(hub, arguments)
            fields = {"message": outcome} if isinstance(outcome, str) else outcome
            if command in _ANNOUNCED and not is_quiet:
                hub.show(types.MessageType.Info, " ".join(fields["message"].split()))
            return {**fields, "ok": True, "message": visible(fields["message"])}
        except Exception as error:
            cause = visible(cause_of(error))
            if not isinstance(error, Refused):
                hub.show(types.MessageType.Error, cause)
            elif not is_quiet:
                hub.show(types.MessageType.Warning, cause)
            return {"ok": False, "message": cause, "refused": isinstance(error, Refused)}

    return answer


async def _start_turn(hub: Hub, arguments: Arguments) -> str:
    if lines := arguments.selection:
        folder, path = targets.file(hub, lines.uri, arguments.folder)
        folders, selection = [folder], Selection(path, lines.first, lines.last)
    else:
        folders, selection = targets.folders(hub, arguments), None
    for folder in folders:
        async with targets.up_to_date(folder):
            start = folder.workspace.start_turn
            await asyncio.to_thread(start, arguments.request, Origin.EDITOR, selection=selection)
    return "Started a turn"


async def _end_turn(hub: Hub, arguments: Arguments) -> str:
    ended = []
    for folder in targets.folders(hub, arguments):
        async with targets.up_to_date(folder):
            ended.append(await asyncio.to_thread(folder.workspace.stop_turn))
    return "Ended the turn" if any(ended) else "No turn was open"


async def _set_request(hub: Hub, arguments: Arguments) -> str:
    if not (arguments.request or "").strip():
        raise Refused("`request` must say what the assistant was asked")
    found = await targets.turns(hub, arguments)
    folder, turn = max(found, key=lambda pair: (pair[1].request is None, pair[1].started_at))
    async with targets.up_to_date(folder):
        await asyncio.to_thread(folder.workspace.set_request, turn.id, arguments.request or "")
    return "Judged the turn again"


async def _new_session(hub: Hub, arguments: Arguments) -> str:
    for folder in targets.folders(hub, arguments):
        async with targets.up_to_date(folder):
            await asyncio.to_thread(folder.workspace.new_session)
    return "Started a new session"


async def _drop_selection(hub: Hub, arguments: Arguments) -> str:
    found = [(f, turn) for f, turn in await targets.turns(hub, arguments) if turn.selection]
    if not found:
        raise Refused("the request is not limited to a selection")
    folder, turn = targets.latest_work(found)
    async with targets.up_to_date(folder):
        await asyncio.to_thread(folder.workspace.drop_selection, turn.id)
    return f"Judged turn {turn.number} again, with no limit to its lines"


async def _run_checks(hub: Hub, arguments: Arguments) -> str:
    folder, turn = targets.latest_work(await targets.turns(hub, arguments))
    if not await asyncio.to_thread(folder.workspace.approved_commands):
        raise Refused("no check is approved")
    async with targets.up_to_date(folder):
        await asyncio.to_thread(folder.workspace.run_checks_again, turn.id)
    return "Running the checks again"


async def _dismiss_check(hub: Hub, arguments: Arguments) -> str:
    name = arguments.check or ""
    turns = await targets.turns(hub, arguments)
    found = [(folder, turn) for folder, turn in turns if any(c.name == name for c in turn.checks)]
    if not found:
        raise Refused("`check` must name a check that has a result")
    for folder, turn in found:
        async with targets.up_to_date(folder):
            await asyncio.to_thread(folder.workspace.dismiss_check, turn.id, name)
    return f"Dismissed {name}"


async def _show_report(hub: Hub, arguments: Arguments) -> str:
    folder = targets.last_active(hub, arguments)
    async with targets.up_to_date(folder):
        pass
    return await reports.show(hub, folder)


async def _approve_checks(hub: Hub, arguments: Arguments) -> str:
    answers = []
    for folder in targets.folders(hub, arguments):
        answers += await approvals.ask_again(hub, folder)
    if not answers:
        hub.show(types.MessageType.Info, "no check is waiting for approval")
    return f"Approved {counted(sum(answers), 'check')}"


def _latest_turn(folder: Folder) -> int:
    if folder.picture and folder.picture.view.turns:
        return folder.picture.view.turns[-1].id
    raise Refused("there is no snapshot to compare with until a turn has started")
