"""The commands that revert, keep and undo. Each says what it did."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from lsprotocol import types

from undrift.engine.formats.paths import is_office
from undrift.engine.report.model import Entry
from undrift.engine.text.decoding import printable
from undrift.lsp import files, targets
from undrift.lsp.arguments import Arguments
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.reverting import carry_out
from undrift.lsp.reviewer import confirm_suggestions
from undrift.lsp.wording import counted, one_line, title_of, unquoted, visible
from undrift.workspace.errors import Conflict, Refused
from undrift.workspace.views import Decision, DecisionKind, Plan

Outcome = dict[str, Any]

_UNDONE = {
    DecisionKind.REVERT: "Undid the revert of",
    DecisionKind.REWIND: "Undid going back, and brought back",
    DecisionKind.KEEP: "Undid the keep of",
    DecisionKind.REOPEN: "Undid the reopening of",
}


async def keep(hub: Hub, arguments: Arguments) -> Outcome:
    owners = await targets.owners(hub, arguments)
    return await _outcome("Kept", {f: await _keep(f, ids) for f, ids in owners.items()})


async def reopen(hub: Hub, arguments: Arguments) -> Outcome:
    owners = await targets.owners(hub, arguments)
    for folder, ids in owners.items():
        async with targets.up_to_date(folder):
            await asyncio.to_thread(folder.workspace.reopen, ids)
    return await _outcome("Reopened", owners)


async def mark_reviewed(hub: Hub, arguments: Arguments) -> Outcome:
    folder, turn = targets.latest_work(await targets.turns(hub, arguments))
    folder.saved_over.clear()
    kept = await _keep(folder, [entry.id for entry in turn.findings])
    return await _outcome(f"Marked turn {turn.number} as reviewed, and kept", {folder: kept})


async def revert(hub: Hub, arguments: Arguments) -> Outcome:
    done, previews, along = {}, [], list[str]()
    for folder, ids in (await targets.owners(hub, arguments)).items():
        make_plan = partial(folder.workspace.plan_revert, ids)
        try:
            if arguments.dry_run:
                async with targets.up_to_date(folder):
                    plan = await asyncio.to_thread(make_plan, folder.unsaved().current)
                previews += await asyncio.to_thread(_previews, folder, plan)
            else:
                await confirm_suggestions(hub, folder, ids)
                plan = await _carry_out(hub, folder, make_plan)
        except Refused as refusal:
            raise Refused(await _without_ids(folder, ids, str(refusal))) from refusal
        done[folder] = plan.ids
        along += plan.taken_along
    if arguments.dry_run:
        return {"message": f"Would revert {await _described(done)}", "files": previews}
    outcome = await _outcome("Reverted", done)
    if along:
        also = await _without_ids(folder, plan.ids, ", ".join(along))
        hub.show(types.MessageType.Info, f"the revert had to take along {also}")
    return outcome


async def revert_all(hub: Hub, arguments: Arguments) -> Outcome:
    scopes: list[tuple[Folder, str | None]] = (
        [targets.file(hub, arguments.uri, arguments.folder)]
        if arguments.uri
        else [(folder, None) for folder in targets.folders(hub, arguments)]
    )
    if arguments.ids and len(scopes) > 1:
        raise Refused("name the `folder` of these `ids`")
    done, reasons = {}, []
    for folder, path in scopes:
        make_plan = partial(folder.workspace.plan_revert_all, path=path, among=arguments.ids)
        plan = await _carry_out(hub, folder, make_plan)
        done[folder] = plan.ids
        reasons += [await _without_ids(folder, [id], why) for id, why in plan.skipped.items()]
    if reasons:
        reverted = counted(sum(map(len, done.values())), "change")
        why = "; ".join(dict.fromkeys(reasons))
        raise Refused(f"Reverted {reverted} and left {len(reasons)}: {why}")
    if not any(done.values()):
        return {"message": "There is no unrequested change to revert", "decision": None}
    return await _outcome("Reverted", done)


async def undo(hub: Hub, arguments: Arguments) -> str:
    decided_at = {}
    for folder in targets.folders(hub, arguments):
        last = await asyncio.to_thread(folder.workspace.last_decision)
        decided_at[folder] = last.made_at if last else 0
    folder = max(decided_at, key=decided_at.__getitem__)
    workspace = folder.workspace
    async with targets.up_to_date(folder):
        last = await asyncio.to_thread(workspace.last_decision)
        if last is None:
            raise Refused("there is no decision to undo")
        if arguments.decision not in (None, _name_of(last)):
            raise Refused("nothing was undone, since that is no longer the last decision")
        if last.kind in (DecisionKind.KEEP, DecisionKind.REOPEN):
            await asyncio.to_thread(workspace.undo_keeping, last)
        else:
            await carry_out(hub, folder, workspace.plan_undo)
    where = f"{folder.name}: " if len(hub.folders) > 1 else ""
    return f"{where}{_UNDONE[last.kind]} {await _described({folder: last.ids})}"


async def rewind(hub: Hub, arguments: Arguments) -> Outcome:
    folder, turn = targets.latest_work(await targets.turns(hub, arguments))
    make_plan = partial(folder.workspace.plan_rewind, turn.id, force=arguments.force)
    conflict = None
    if arguments.dry_run:
        async with targets.up_to_date(folder):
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
        "decision": None if arguments.dry_run else await _last_decision(folder),
        "files": [{"path": one_line(path), "deleted": path in deleted} for path in plan.paths],
        "skipped": [
            {"path": one_line(path), "reason": visible(reason)}
            for path, reason in plan.skipped.items()
        ],
        "conflict": conflict,
    }


async def _keep(folder: Folder, ids: Sequence[str]) -> list[str]:
    async with targets.up_to_date(folder):
        return await asyncio.to_thread(folder.workspace.keep, ids)


async def _carry_out(
    hub: Hub, folder: Folder, make_plan: Callable[[Mapping[str, str]], Plan]
) -> Plan:
    async with targets.up_to_date(folder):
        return await carry_out(hub, folder, make_plan)


async def _outcome(verb: str, done: Mapping[Folder, Sequence[str]]) -> Outcome:
    """It names the decision, for an Undo button, if there was exactly one."""
    acted = [folder for folder, ids in done.items() if ids]
    decision = await _last_decision(acted[0]) if len(acted) == 1 else None
    return {"message": f"{verb} {await _described(done)}", "decision": decision}


async def _last_decision(folder: Folder) -> str | None:
    last = await asyncio.to_thread(folder.workspace.last_decision)
    return _name_of(last) if last else None


def _name_of(decision: Decision) -> str:
    return f"{decision.kind}-{decision.number}-{decision.made_at}"


async def _described(done: Mapping[Folder, Sequence[str]]) -> str:
    entries, paths = list[Entry](), set()
    for folder, ids in done.items():
        own = (await asyncio.to_thread(folder.workspace.entries, ids)).values()
        entries += own
        paths |= {(folder, path) for entry in own for path in entry.patch.paths}
    changes = counted(sum(map(len, done.values())), "change")
    where = f" in {len(paths)} files" if len(paths) > 1 else ""
    return f"{changes}{where}" + (f": {title_of(entries[0])}" if len(entries) == 1 else "")


async def _without_ids(folder: Folder, ids: Sequence[str], refusal: str) -> str:
    """An editor's user has never seen an id."""
    for name, entry in (await asyncio.to_thread(folder.workspace.entries, ids)).items():
        refusal = refusal.replace(name, title_of(entry))
    return unquoted(refusal)


def _previews(folder: Folder, plan: Plan) -> list[Outcome]:
    texts = {}
    for write in plan.writes:
        old, new = (state.data if state else None for state in (write.old, write.new))
        texts[write.path] = [files.text_of(data, write.path, like=new) for data in (old, new)]
    texts |= {edit.path: [edit.old, edit.new] for edit in plan.buffer_edits}
    return [
        {
            "uri": folder.uri_of(path),
            "office": is_office(path),
            "now": printable(now),
            "reverted": printable(reverted),
        }
        for path, (now, reverted) in sorted(texts.items())
    ]
