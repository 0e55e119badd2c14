"""The commands of docs/lsp.md, and the requests for a snapshot's text and for the report."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from undrift.engine.context import Selection
from undrift.engine.text.decoding import printable
from undrift.lsp import approvals, reports
from undrift.lsp.arguments import Arguments
from undrift.lsp.folder import Folder, cause_of
from undrift.lsp.hub import Hub
from undrift.lsp.protocol import Command, Message
from undrift.lsp.reverting import carry_out
from undrift.lsp.wording import counted, one_line, visible
from undrift.workspace.errors import Conflict, Refused
from undrift.workspace.views import NoText, Origin, Plan, TurnView

# A handler gives the result's message, or all of its fields.
Handler = Callable[[Hub, Arguments], Awaitable[str | dict[str, Any]]]


def register(hub: Hub) -> None:
    handlers: dict[Command, Handler] = {
        Command.START_TURN: _start_turn,
        Command.END_TURN: _end_turn,
        Command.SET_REQUEST: _set_request,
        Command.REVERT: _revert,
        Command.KEEP: _keep,
        Command.REVERT_ALL: _revert_all,
        Command.UNDO: _undo,
        Command.NEW_SESSION: _new_session,
        Command.REWIND: _rewind,
        Command.SHOW_REPORT: _show_report,
        Command.APPROVE_CHECKS: _approve_checks,
    }
    for command, handler in handlers.items():
        hub.server.command(command)(_answering(hub, handler))

    @hub.server.feature(Message.SNAPSHOT_TEXT)
    async def snapshot_text(params: Any) -> dict[str, Any]:
        with _failing_readably():
            folder, path = _file(hub, params.uri, getattr(params, "folder", None))
            turn = getattr(params, "turn", None) or _latest_turn(folder)
            text = await asyncio.to_thread(folder.workspace.text_before, turn, path)
        if isinstance(text, NoText):
            return {"turn": turn, "content": text.value, "text": None}
        return {"turn": turn, "content": "text", "text": printable(text)}

    @hub.server.feature(Message.REPORT)
    async def report(params: Any) -> dict[str, str]:
        with _failing_readably():
            arguments = Arguments.of([{"folder": getattr(params, "folder", None)}])
            return {"html": await reports.page_of(_last_active(hub, arguments))}


@contextmanager
def _failing_readably() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failed = types.LSPErrorCodes.RequestFailed.value
        raise JsonRpcException(visible(cause_of(error)), code=failed) from error


def _answering(hub: Hub, handler: Handler) -> Callable[..., Awaitable[dict[str, Any]]]:
    async def answer(*given: Any) -> dict[str, Any]:
        try:
            arguments = Arguments.of(given)
            await hub.open_folders()
            outcome = await handler(hub, arguments)
            fields = {"message": outcome} if isinstance(outcome, str) else outcome
            return {**fields, "ok": True, "message": visible(fields["message"])}
        except Exception as error:
            cause = visible(cause_of(error))
            is_refusal = isinstance(error, Refused)
            hub.show(types.MessageType.Warning if is_refusal else types.MessageType.Error, cause)
            return {"ok": False, "message": cause}

    return answer


async def _start_turn(hub: Hub, arguments: Arguments) -> str:
    if lines := arguments.selection:
        folder, path = _file(hub, lines.uri, arguments.folder)
        folders, selection = [folder], Selection(path, lines.first, lines.last)
    else:
        folders, selection = _folders(hub, arguments), None
    for folder in folders:
        async with _up_to_date(folder):
            start = folder.workspace.start_turn
            await asyncio.to_thread(start, arguments.request, Origin.EDITOR, selection=selection)
    return "Started a turn"


async def _end_turn(hub: Hub, arguments: Arguments) -> str:
    ended = []
    for folder in _folders(hub, arguments):
        async with _up_to_date(folder):
            ended.append(await asyncio.to_thread(folder.workspace.stop_turn))
    return "Ended the turn" if any(ended) else "No turn was open"


async def _set_request(hub: Hub, arguments: Arguments) -> str:
    if not (arguments.request or "").strip():
        raise Refused("`request` must say what the assistant was asked")
    found = await _turns(hub, arguments)
    folder, turn = max(found, key=lambda pair: (pair[1].request is None, pair[1].started_at))
    async with _up_to_date(folder):
        await asyncio.to_thread(folder.workspace.set_request, turn.id, arguments.request or "")
    return "Judged the turn again"


async def _new_session(hub: Hub, arguments: Arguments) -> str:
    for folder in _folders(hub, arguments):
        async with _up_to_date(folder):
            await asyncio.to_thread(folder.workspace.new_session)
    return "Started a new session"


async def _keep(hub: Hub, arguments: Arguments) -> str:
    for folder, ids in _owners(hub, arguments).items():
        async with _up_to_date(folder):
            await asyncio.to_thread(folder.workspace.keep, ids)
    return f"Kept {counted(len(set(arguments.ids)), 'change')}"


async def _revert(hub: Hub, arguments: Arguments) -> str:
    for folder, ids in _owners(hub, arguments).items():
        await _carry_out(hub, folder, partial(folder.workspace.plan_revert, ids))
    return f"Reverted {counted(len(set(arguments.ids)), 'change')}"


async def _revert_all(hub: Hub, arguments: Arguments) -> str:
    scopes: list[tuple[Folder, str | None]] = (
        [_file(hub, arguments.uri, arguments.folder)]
        if arguments.uri
        else [(folder, None) for folder in _folders(hub, arguments)]
    )
    plans = [
        await _carry_out(hub, folder, partial(folder.workspace.plan_revert_all, path=path))
        for folder, path in scopes
    ]
    done = f"Reverted {counted(sum(len(plan.ids) for plan in plans), 'change')}"
    if reasons := [reason for plan in plans for reason in plan.skipped.values()]:
        raise Refused(f"{done} and left {len(reasons)}: {'; '.join(dict.fromkeys(reasons))}")
    return done


async def _undo(hub: Hub, arguments: Arguments) -> str:
    folders = _folders(hub, arguments)
    able = [folder for folder in folders if folder.picture and folder.picture.view.can_undo]
    folder = hub.last_reverted if hub.last_reverted in able else next(iter(able), folders[0])
    plan = await _carry_out(hub, folder, folder.workspace.plan_undo)
    return f"Brought back {counted(len(plan.ids), 'change')}"


async def _rewind(hub: Hub, arguments: Arguments) -> dict[str, Any]:
    found = await _turns(hub, arguments)
    standing = [(folder, turn) for folder, turn in found if turn.paths and not turn.is_rewound]
    folder, turn = max(standing or found, key=lambda pair: pair[1].started_at)
    make_plan = partial(folder.workspace.plan_rewind, turn.id, force=arguments.force)
    conflict = None
    if arguments.dry_run:
        async with _up_to_date(folder):
            buffers = folder.unsaved().current
            try:
                plan = await asyncio.to_thread(make_plan, buffers)
            except Conflict as error:
                conflict = visible(str(error))
                plan = await asyncio.to_thread(make_plan, buffers, force=True)
    else:
        plan = await _carry_out(hub, folder, make_plan)
        if left := "; ".join(f"{path}: {reason}" for path, reason in plan.skipped.items()):
            hub.show(types.MessageType.Warning, visible(f"these did not go back: {left}"))
    deleted = {write.path for write in plan.writes if write.new is None}
    verb = "Would go" if arguments.dry_run else "Went"
    return {
        "message": f"{verb} back to before turn {turn.number}",
        "files": [{"path": one_line(path), "deleted": path in deleted} for path in plan.paths],
        "skipped": [
            {"path": one_line(path), "reason": visible(reason)}
            for path, reason in plan.skipped.items()
        ],
        "conflict": conflict,
    }


async def _show_report(hub: Hub, arguments: Arguments) -> str:
    folder = _last_active(hub, arguments)
    async with _up_to_date(folder):
        pass
    return await reports.show(hub, folder)


async def _approve_checks(hub: Hub, arguments: Arguments) -> str:
    answers = []
    for folder in _folders(hub, arguments):
        answers += await approvals.ask_again(hub, folder)
    if not answers:
        hub.show(types.MessageType.Info, "no check is waiting for approval")
    return f"Approved {counted(sum(answers), 'check')}"


async def _carry_out(
    hub: Hub, folder: Folder, make_plan: Callable[[Mapping[str, str]], Plan]
) -> Plan:
    async with _up_to_date(folder):
        return await carry_out(hub, folder, make_plan)


@asynccontextmanager
async def _up_to_date(folder: Folder) -> AsyncIterator[None]:
    """Act on a workspace that knows all that has happened, and publish the outcome."""
    try:
        async with folder.lock:
            await folder.catch_up()
            await asyncio.to_thread(folder.workspace.refresh)
            yield
    finally:
        await folder.redraw()


def _folders(hub: Hub, arguments: Arguments) -> list[Folder]:
    named = arguments.folder and hub.folder_at(arguments.folder)
    if named or (hub.folders and not arguments.folder):
        return [named] if named else list(hub.folders)
    causes = (cause for folder, cause in hub.unopened if arguments.folder in (None, folder.uri))
    missing = f"{arguments.folder} is not open" if arguments.folder else "no folder is open"
    raise Refused(next(causes, missing))


async def _turns(hub: Hub, arguments: Arguments) -> list[tuple[Folder, TurnView]]:
    """The turn that is named, or else all of them."""
    found = []
    for folder in _folders(hub, arguments):
        async with _up_to_date(folder):
            view = await asyncio.to_thread(folder.workspace.view)
        found += [(folder, turn) for turn in view.turns if arguments.turn in (None, turn.id)]
    if not found:
        raise Refused(f"this session has no turn {arguments.turn or 'yet'}")
    if arguments.turn is not None and len(found) > 1:
        raise Refused(f"several folders have a turn {arguments.turn}; name the `folder`")
    return found


def _last_active(hub: Hub, arguments: Arguments) -> Folder:
    def latest_start(folder: Folder) -> float:
        turns = folder.picture.view.turns if folder.picture else ()
        return turns[-1].started_at if turns else 0

    return max(_folders(hub, arguments), key=latest_start)


def _file(hub: Hub, uri: str, folder_uri: str | None) -> tuple[Folder, str]:
    if located := hub.locate(uri, folder_uri):
        return located
    raise Refused(f"{uri} is not in a watched folder")


def _latest_turn(folder: Folder) -> int:
    if folder.picture and folder.picture.view.turns:
        return folder.picture.view.turns[-1].id
    raise Refused("there is no snapshot to compare with until a turn has started")


def _owners(hub: Hub, arguments: Arguments) -> dict[Folder, list[str]]:
    """The ids by folder. The first folder gets those that none shows, and refuses them."""
    if not arguments.ids:
        raise Refused("`ids` must name at least one finding")
    folders = _folders(hub, arguments)
    owners: dict[Folder, list[str]] = {}
    shown = {
        f: {e.id for e in (*f.picture.view.findings, *f.picture.view.archived)}
        for f in folders
        if f.picture
    }
    for id in arguments.ids:
        holders = [folder for folder, ids in shown.items() if id in ids] or folders[:1]
        if len(holders) > 1:
            raise Refused(f"several folders have a finding {id}; name the `folder`")
        owners.setdefault(holders[0], []).append(id)
    return owners
