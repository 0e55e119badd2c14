"""`undrift revert`, `keep`, `reopen`, `rewind` and `undo`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from undrift.cli.diffs import show_writes
from undrift.cli.terminal import Style, Terminal, count
from undrift.engine.report.model import Report
from undrift.reporting.wording import place
from undrift.workspace.errors import Conflict, Refused, Unsafe
from undrift.workspace.views import DiskWrite, Plan, SessionView
from undrift.workspace.workspace import Workspace, comparing

MAX_NAMED_FILES = 5


def revert_arguments(parser: ArgumentParser) -> None:
    keep_arguments(parser)
    parser.add_argument("--against", metavar="REV", help="for ids from `check --against REV`")
    parser.add_argument("--request", metavar="TEXT", help="the request that was given with it")
    parser.add_argument("--review", action="store_true", help="if that was given with it too")
    parser.add_argument("--dry-run", action="store_true", help="show the diff, and write nothing")
    force = "with ids: revert even if the result would not parse, or would lack a name"
    parser.add_argument("--force", action="store_true", help=force)


def revert(options: Namespace) -> int:
    _require_choice(options)
    if options.against is None and options.request is not None:
        options.usage_error("revert takes --request only with --against")
    if options.against is not None and options.all:
        options.usage_error(
            "--against needs ids, since your own changes since REV are among its findings"
        )
    if options.force and options.all:
        options.usage_error("--force needs ids, since --all takes only what is safe")
    terminal = Terminal(sys.stdout)
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        try:
            report, plan = _plan_revert(workspace, options)
        except Unsafe as unsafe:
            raise Refused(f"{unsafe}. Mend it by hand, or revert with --force") from unsafe
        if not options.dry_run:
            workspace.commit(plan)
    _list(terminal, "Would revert" if options.dry_run else "Reverted", plan.ids, report)
    for phrase in plan.taken_along:
        verb = "Would take along" if options.dry_run else "Took along"
        terminal.line((verb, Style.GREEN), f" {phrase}")
    for name, reason in plan.skipped.items():
        terminal.line(("Skipped", Style.YELLOW), f" {name}  {reason}")
    if options.dry_run:
        show_writes(terminal, plan.writes)
    elif plan.ids:
        done = ", ".join(f"{_deed(write)} {write.path}" for write in plan.writes[:MAX_NAMED_FILES])
        more = len(plan.writes) - MAX_NAMED_FILES
        rest = f" and wrote {count(more, 'more file')}" if more > 0 else ""
        terminal.line((f"That {done}{rest}. `undrift undo` takes this back.", Style.DIM))
    if not plan.ids and not plan.skipped:
        terminal.line("There is no warning or error to revert.")
    return int(any(entry.revertible and entry.id in plan.skipped for entry in report.findings))


def _plan_revert(workspace: Workspace, options: Namespace) -> tuple[Report, Plan]:
    if options.against is not None:
        answers = workspace.reviewing().recalled if options.review else None
        report = comparing.against(workspace.root, options.against, options.request, answers)
        return report, workspace.plan_revert_in(report, options.ids, force=options.force)
    report = _with_archived(workspace.view())
    if options.all:
        return report, workspace.plan_revert_all()
    return report, workspace.plan_revert(options.ids, force=options.force)


def _deed(write: DiskWrite) -> str:
    return "deleted" if write.new is None else "changed" if write.old else "brought back"


def keep_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="as shown by `undrift check`")
    parser.add_argument("--all", action="store_true", help="every warning and error")


def keep(options: Namespace) -> int:
    _require_choice(options)
    terminal = Terminal(sys.stdout)
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        view = workspace.view()
        ids = options.ids or [entry.id for entry in view.findings if entry.is_alarm]
        workspace.keep(ids)
    _list(terminal, "Kept", ids, _with_archived(view))
    if not ids:
        terminal.line("There is no warning or error to keep.")
    return 0


def reopen_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as shown by `undrift keep`")


def reopen(options: Namespace) -> int:
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        workspace.reopen(options.ids)
        _list(Terminal(sys.stdout), "Reopened", options.ids, _with_archived(workspace.view()))
    return 0


def rewind_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("turn", type=int, metavar="TURN", help="its number in `undrift report`")
    force = "where an edit of yours is in the way, take that file back whole"
    parser.add_argument("--force", action="store_true", help=force)
    parser.add_argument("--dry-run", action="store_true", help="list the files, and write nothing")


def rewind(options: Namespace) -> int:
    terminal = Terminal(sys.stdout)
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        turns = {turn.number: turn.id for turn in workspace.view().turns}
        last = max(turns, default=0)
        if not 1 <= options.turn <= last:
            raise Refused(
                f"there is no turn {options.turn}: this session has {count(last, 'turn')}"
            )
        if options.turn not in turns:
            raise Refused(f"turn {options.turn} was dropped from the store to free space")
        try:
            plan = workspace.plan_rewind(turns[options.turn], force=options.force)
        except Unsafe as unsafe:
            raise Refused(f"{unsafe}. With --force, it goes back all the same") from unsafe
        except Conflict as conflict:
            raise Refused(f"{conflict}. With --force, that file goes back whole") from conflict
        if not options.dry_run:
            workspace.commit(plan)
    verbs = ("Would restore", "Would delete") if options.dry_run else ("Restored", "Deleted")
    for write in plan.writes:
        terminal.line((verbs[write.new is None], Style.GREEN), f" {write.path}")
    for path, reason in plan.skipped.items():
        terminal.line(("Skipped", Style.YELLOW), f" {path}: {reason}")
    if not options.dry_run:
        note = f"Went back to before turn {options.turn}. `undrift undo` takes this back."
        terminal.line((note, Style.DIM))
    return int(bool(plan.skipped))


def undo(_: Namespace) -> int:
    with Workspace(Path.cwd()) as workspace:
        plan = workspace.plan_undo()
        workspace.commit(plan)
        _list(Terminal(sys.stdout), "Brought back", plan.ids, _with_archived(workspace.view()))
    return 0


def _require_choice(options: Namespace) -> None:
    if bool(options.ids) == options.all:
        options.usage_error(f"{options.name} needs either ids or --all")


def _with_archived(view: SessionView) -> Report:
    return replace(view.summary, findings=(*view.findings, *view.archived))


def _list(terminal: Terminal, verb: str, ids: Iterable[str], report: Report) -> None:
    entries = {entry.id: entry for entry in (*report.findings, *report.explained)}
    for name in ids:
        entry = entries.get(name)
        about = f"  {place(entry)}  {entry.message}" if entry else ""
        terminal.line((verb, Style.GREEN), f" {name}{about}")
