"""The `undrift/status` notification: all that a status bar and a side view need."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from types import SimpleNamespace

from lsprotocol import types

from undrift.engine.report.integrity import percent, rounded, total
from undrift.lsp import reviewer
from undrift.lsp.changes import Json, by_file, described, named
from undrift.lsp.folder import Folder
from undrift.lsp.hub import Hub
from undrift.lsp.notes import notes_of
from undrift.lsp.picture import Picture
from undrift.lsp.placing import Placed
from undrift.lsp.protocol import Message, State
from undrift.lsp.wording import counted, one_line, visible
from undrift.reporting import wording
from undrift.workspace.hooks import health
from undrift.workspace.views import (
    WHOLE_WORKSPACE,
    CheckFailure,
    CheckState,
    CheckView,
    SessionView,
    TurnView,
)


def register(hub: Hub) -> None:
    sent: Json = {"folders": []}

    def publish() -> None:
        nonlocal sent
        status = _status(hub)
        if status is None or status == sent:
            return
        # Most clients ignore the status, and a failure must not pass for a clean workspace.
        for cause in sorted(_failures(status) - _failures(sent)):
            hub.show(types.MessageType.Error, f"not working in {cause}")
        for notice in sorted(_notices(status) - _notices(sent)):
            hub.show(types.MessageType.Warning, notice)
        sent = status
        # pygls would walk through a dict in Python, but hands an object straight to `json`.
        hub.server.protocol.notify(Message.STATUS, SimpleNamespace(**status))

    hub.listeners.append(publish)


def _status(hub: Hub) -> Json | None:
    """None while the only folders are still taking their first snapshot."""
    folders = [_folder(folder) for folder in hub.folders if folder.picture or folder.failure]
    folders += [_failed(folder.uri, folder.name, cause) for folder, cause in hub.unopened]
    if not folders and hub.folders:
        return None
    states = {folder["state"] for folder in folders}
    state = next((state for state in State if state in states), State.FAILED)
    count = sum(folder["count"] for folder in folders)
    faults = {tuple(fault.values()): fault for f in folders for fault in f["hookFaults"]}
    views = [folder.picture.view for folder in hub.folders if folder.picture]
    status = {
        "state": state,
        "count": count,
        "toReview": sum(folder["toReview"] for folder in folders),
        **_session(views),
        "requestUnknown": any(folder["requestUnknown"] for folder in folders),
        "hookFaults": list(faults.values()),
        "folders": folders,
    }
    if state is State.FAILED:
        causes = (folder["message"] for folder in folders if folder["state"] is State.FAILED)
        return {**status, "message": next(causes, "no folder is open")}
    return {**status, "message": _message(status, folders)}


def _session(views: list[SessionView]) -> Json:
    checks = [check for view in views for check in _pressing_checks(view)]
    return {
        **_integrity(total([view.summary.tally for view in views]).integrity),
        "checkSummary": ", ".join(status.text for status in wording.check_counts(checks)),
        "reviewSummary": reviewer.summary(views),
    }


def _pressing_checks(view: SessionView) -> list[CheckView]:
    """Each check once: as failed if it is in any turn, or else as it last was."""
    checks = [check for turn in view.turns if not turn.is_rewound for check in turn.checks]
    checks.sort(key=lambda check: check.state is CheckState.FAILED)
    latest = {check.name: check for check in checks}
    # To show an unapproved one would be to ask again.
    return [check for check in latest.values() if check.state is not CheckState.UNAPPROVED]


def _integrity(integrity: float) -> Json:
    return {"integrity": rounded(integrity), "intact": percent(integrity)}


def _failures(status: Json) -> set[str]:
    return {f"{f['name']}: {f['message']}" for f in status["folders"] if f["state"] is State.FAILED}


def _notices(status: Json) -> set[str]:
    """What keeps a whole workspace from being checked."""
    return {
        f"{folder['name']}: {file['reason']}"
        for folder in status["folders"]
        for file in folder["unchecked"]
        if file["path"] == WHOLE_WORKSPACE
    }


def _message(status: Json, folders: list[Json]) -> str:
    state, count, to_review = status["state"], status["count"], status["toReview"]
    unchecked, differing = (sum(len(f[name]) for f in folders) for name in ("unchecked", "notes"))
    parts = [
        "assistant working" if state is State.WORKING else "",
        counted(count, "unrequested change") if count else "",
        f"{to_review} to review" if to_review else "",
        "earlier turns to review" if state is State.REVIEW and not to_review + differing else "",
        f"{counted(differing, 'file')} to look at" if differing else "",
        counted(unchecked, "unchecked file") if unchecked else "",
        status["checkSummary"],
        status["reviewSummary"],
    ]
    notes = [
        ", ".join(filter(None, parts)) or state.value,
        "request unknown" if status["requestUnknown"] else "",
        "a hook failed" if status["hookFaults"] else "",
    ]
    return ", ".join(filter(None, notes))


def _failed(uri: str, name: str, cause: str) -> Json:
    return {
        "uri": uri,
        "name": one_line(name),
        "state": State.FAILED,
        "message": visible(" ".join(cause.split())),
        "count": 0,
        "toReview": 0,
        **_session([]),
        "requestUnknown": False,
        "hookFaults": [],
        "turns": [],
        "unchecked": [],
        "notes": [],
    }


def _folder(folder: Folder) -> Json:
    failed = _failed(folder.uri, folder.name, folder.failure or "")
    failed["hookFaults"] = [_fault(firing) for firing in folder.hook_faults]
    if folder.picture is None:
        return failed
    view, unchecked = folder.picture.view, folder.unchecked()
    count = sum(entry.is_alarm for entry in view.findings)
    latest, notes = view.latest_work, notes_of(folder)
    signs = (
        (view.open_turn, State.WORKING),
        (count, State.DRIFT),
        (unchecked, State.UNCHECKED),
        (view.findings or notes, State.REVIEW),
        (view.turns, State.CLEAN),
    )
    state = next((state for sign, state in signs if sign), State.WATCHING)
    status = {
        **failed,
        "count": count,
        "toReview": sum(not entry.is_alarm for entry in latest.findings) if latest else 0,
        **_session([view]),
        "requestUnknown": view.is_request_unknown,
        "turns": _turns(folder, folder.picture),
        "unchecked": [
            {**named(folder, file.path), "reason": visible(file.reason)} for file in unchecked
        ],
        "notes": [{**named(folder, path), "message": notes[path]} for path in sorted(notes)],
    }
    if not folder.failure:
        status["state"] = state
        status["message"] = _message(status, [status])
    return status


def _fault(firing: health.Firing) -> Json:
    texts = {"assistant": firing.assistant, "event": firing.event, "message": firing.fault or ""}
    return {**{name: visible(text) for name, text in texts.items()}, "at": firing.at}


def _turns(folder: Folder, picture: Picture) -> list[Json]:
    """A turn is described again only when it or its findings' places have changed."""
    findings: dict[int, dict[str, Placed]] = defaultdict(dict)
    for placed in chain.from_iterable(picture.by_path.values()):
        findings[placed.turn][placed.entry.id] = placed
    known, folder.described = folder.described, {}
    for turn in picture.view.turns:
        last = known.get(turn.id)
        if last and last[0] is turn and not (turn.findings or turn.checks):
            folder.described[turn.id] = last
            continue
        own = list(findings.get(turn.id, {}).values())
        facts = (
            *(turn.number, turn.request, turn.selection, turn.is_open, turn.is_rewound, turn.paths),
            *(turn.review, turn.assistant, turn.archived, turn.kept, len(turn.explained), own),
            [path in picture.view.absent for placed in own for path in placed.by_path],
        )
        _, was, json = last or (None, None, {})
        if turn.checks or was != facts:
            json = _turn(folder, picture, turn, own)
        folder.described[turn.id] = turn, None if turn.checks else facts, json
    return [json for _, _, json in folder.described.values()]


def _turn(folder: Folder, picture: Picture, turn: TurnView, findings: list[Placed]) -> Json:
    kept, lines = {entry.id for entry in turn.kept}, turn.selection
    return {
        "id": turn.id,
        "number": turn.number,
        "request": turn.request and visible(turn.request),
        "open": turn.is_open,
        "assistant": turn.assistant and visible(turn.assistant),
        **_integrity(turn.integrity),
        "critical": turn.is_critical,
        "rewound": turn.is_rewound,
        "changed": len(turn.paths),
        "checks": [_check(folder, picture, check) for check in turn.checks],
        "review": reviewer.described(turn),
        "archived": [
            {**described(entry), **named(folder, entry.spans[-1].path)} for entry in turn.archived
        ],
        "files": by_file(folder, findings),
        "requested": sum(entry.id not in kept for entry in turn.explained),
        "kept": len(kept),
        "selection": lines and one_line(f"{lines.path}:{lines.first_line}-{lines.last_line}"),
    }


def _check(folder: Folder, picture: Picture, check: CheckView) -> Json:
    def as_json(failure: CheckFailure) -> Json:
        place = picture.failures.get(failure)
        where = place and {**named(folder, place.path), "range": place.range}
        return {"message": visible(failure.message), "place": where}

    return {
        "name": visible(check.name),
        "command": visible(check.command),
        "state": check.state,
        "message": visible(wording.check_status(check).text),
        "failures": [as_json(failure) for failure in check.failures],
    }
