"""Reviews by a model: starts those that are due or asked for, and reaches the editor's model."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from undrift.lsp import targets
from undrift.lsp.arguments import Arguments
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.protocol import Message
from undrift.lsp.wording import visible
from undrift.reporting.wording import SUGGESTION, review_status
from undrift.reviewers import background, catalog, settings
from undrift.reviewers.failures import timed_out
from undrift.reviewers.settings import EDITOR, Choice
from undrift.workspace.errors import Refused, ReviewerError, WorkspaceError
from undrift.workspace.views import ReviewState, SessionView, TurnView
from undrift.workspace.workspace import Workspace

_SUMMARIES = {
    ReviewState.RUNNING: "reviewing",
    ReviewState.FAILED: "review failed",
    ReviewState.DONE: "reviewed",
}
_REVERT = "Revert"


def register(hub: Hub) -> None:
    considered: dict[str, int] = {}  # each folder's revision
    failed: dict[str, set[int]] = {}  # each folder's turns whose review has failed

    def consider() -> None:
        choice = background.agreed()
        for folder in hub.folders:
            view = folder.picture and folder.picture.view
            if not view or considered.get(folder.uri) == view.revision:
                continue
            considered[folder.uri] = view.revision
            if choice:
                folder.in_background(_start_due(hub, folder, choice))
            # A review can fail before it is ever seen running. Those from before the start are old.
            told, failed[folder.uri] = failed.get(folder.uri), set()
            for turn in view.turns:
                if turn.review and turn.review.state is ReviewState.FAILED:
                    failed[folder.uri].add(turn.id)
                    if told is not None and turn.id not in told:
                        hub.show(types.MessageType.Warning, review_status(turn.number, turn.review))

    hub.listeners.append(consider)


async def review(hub: Hub, arguments: Arguments) -> str | dict[str, Any]:
    """Running the command is consent for this one turn."""
    folder, turn = targets.latest_work(await targets.turns(hub, arguments))
    workspace = folder.workspace
    texts, why_none = await asyncio.to_thread(workspace.reviewing().questions, turn.id)
    if not texts:
        raise Refused(f"there is nothing to ask: {why_none}")
    if arguments.dry_run:
        return {"message": f"The questions about turn {turn.number}", "questions": texts}
    own = turn.assistant if turn.assistant in catalog.installed() else None
    if not (use := arguments.reviewer or settings.load().use or own):
        raise Refused("no reviewer is chosen: see `undrift reviewer on`")
    choice = catalog.checked(settings.choice_of(use))
    if use == EDITOR and not hub.abilities.has_model:
        raise Refused("this editor has no language model to ask")
    if await asyncio.to_thread(workspace.reviews.begin, turn.id, settings.title(choice)):
        if use == EDITOR:
            _ask_editor(hub, folder, turn.id, choice)
        else:
            background.start_once(workspace, turn.id, use)
    await folder.redraw()
    return f"Reviewing turn {turn.number} with {settings.title(choice)}"


async def confirm_suggestions(hub: Hub, folder: Folder, ids: Iterable[str]) -> None:
    """A revert that writes a model's own words is shown first."""
    entries = await asyncio.to_thread(folder.workspace.entries, ids)
    for name, entry in entries.items():
        if entry.suggestion:
            question, advice = f"{SUGGESTION} {entry.suggestion}", f"(Use `undrift revert {name}`.)"
            if await hub.ask(folder, question, [_REVERT], advice) != _REVERT:
                raise Refused("nothing was reverted")


def summary(views: Iterable[SessionView]) -> str:
    """Of any turn that is being reviewed, and else of the latest work."""
    states = {
        turn.review.state
        for view in views
        for turn in view.turns
        if turn.review and (turn.review.state is ReviewState.RUNNING or turn is view.latest_work)
    }
    return next((text for state, text in _SUMMARIES.items() if state in states), "")


def described(turn: TurnView) -> dict[str, str] | None:
    if turn.review is None:
        return None
    return {"state": turn.review.state, "message": visible(review_status(turn.number, turn.review))}


async def _start_due(hub: Hub, folder: Folder, choice: Choice) -> None:
    with suppress(WorkspaceError):  # The folder's own status tells of a store that fails.
        if choice.use != EDITOR:
            await asyncio.to_thread(background.start, folder.workspace)
        elif hub.abilities.has_model:
            for turn in await asyncio.to_thread(background.begin_due, folder.workspace, choice):
                _ask_editor(hub, folder, turn, choice)


def _ask_editor(hub: Hub, folder: Folder, turn: int, choice: Choice) -> None:
    """In a thread that holds up neither the folder's work nor the server's end."""
    loop = asyncio.get_running_loop()

    def ask(question: str) -> str:
        return asyncio.run_coroutine_threadsafe(_request(hub, question, choice), loop).result()

    def work() -> None:
        with suppress(WorkspaceError), Workspace(folder.workspace.root) as workspace:
            workspace.reviewing().run(turn, ask, choice.timeout)

    threading.Thread(target=work, daemon=True).start()


async def _request(hub: Hub, question: str, choice: Choice) -> str:
    params = {"question": question, "model": choice.model, "seconds": choice.timeout}
    try:
        async with asyncio.timeout(choice.timeout):
            reply = await hub.server.protocol.send_request_async(Message.ASK_MODEL, params)
    except TimeoutError as error:
        raise timed_out(choice.timeout) from error
    except JsonRpcException as error:
        raise ReviewerError(f"the editor failed ({error})", "See the editor's log.") from error
    if isinstance(text := getattr(reply, "text", None), str):
        return text
    cause = getattr(reply, "cause", "it gave no answer")
    raise ReviewerError(str(cause), str(getattr(reply, "remedy", "")))
