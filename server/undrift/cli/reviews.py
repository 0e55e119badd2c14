"""`undrift check` and `compare`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Set
from functools import partial
from pathlib import Path, PurePosixPath

from undrift.cli import render, reviewer
from undrift.cli.quoting import for_shell
from undrift.cli.terminal import Style, Terminal, count
from undrift.engine.report.model import Report
from undrift.engine.text.secrets import masked
from undrift.reporting import sarif
from undrift.reporting.annotations import workflow_commands
from undrift.reporting.data import session_data
from undrift.reviewers import background
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location
from undrift.workspace.workspace import Workspace, comparing, git, questions_of, staged

_TOP = PurePosixPath()


def compare_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE")
    parser.add_argument("after", metavar="AFTER")
    parser.add_argument("--request", metavar="TEXT", help="what was asked for")
    reviewer.comparison_arguments(parser)
    _output_arguments(parser)


def compare(options: Namespace) -> int:
    after = Path(options.after)
    judge = partial(comparing.compare, Path(options.before), after, options.request)
    if options.show_question:
        return reviewer.show_questions(questions_of(judge))
    ask = reviewer.Asker(options) if reviewer.is_wanted(options) else None
    report = judge(ask)
    code = _show_report(report, options.request, options, _from_top(after))
    if ask:
        ask.require_answers()
    return code


def check_arguments(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    since = "review all changes since a git revision; REV... is where HEAD branched off from it"
    scope.add_argument("--against", metavar="REV", help=since)
    staged = "for a git hook: only the findings in staged files"
    scope.add_argument("--staged", action="store_true", help=staged)
    scope.add_argument("--last", action="store_true", help="only the latest turn")
    archived = "list the findings that you committed or left for a week too"
    parser.add_argument("--archived", action="store_true", help=archived)
    request = parser.add_mutually_exclusive_group()
    asked = (
        "what was asked for; with --against the commit messages are the default, "
        "and without it this replaces the last turn's request"
    )
    request.add_argument("--request", metavar="TEXT", help=asked)
    message = "with --staged: review the staged changes against this commit message"
    request.add_argument("--message-file", metavar="FILE", type=Path, help=message)
    parser.add_argument("--wait", action="store_true", help="wait for the reviewer's findings")
    reviewer.comparison_arguments(parser)
    _output_arguments(parser)


def check(options: Namespace) -> int:
    if options.message_file and not options.staged:
        options.usage_error("--message-file goes only with --staged")
    if options.archived and (options.staged or options.against is not None):
        other = "--staged" if options.staged else "--against"
        options.usage_error(
            f"--archived lists a session's findings, so it does not go with {other}"
        )
    if options.against is not None:
        return _check_against(options)
    if reviewer.is_wanted(options):
        options.usage_error(
            "a reviewer's options go with --against; for a turn, see `undrift review`"
        )
    return _check_message(options) if options.message_file else _check_session(options)


def _output_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")
    parser.add_argument("--explained", action="store_true", help="list requested changes too")


def _check_session(options: Namespace) -> int:
    with Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        if options.request is not None:
            _give_request(workspace, options.request)
        _catch_up_with_reviews(workspace, options)
        view, has_snapshot = workspace.view(), workspace.has_snapshot()
        if has_snapshot and not options.staged:
            workspace.note_review()
    if options.last:
        view = view.last_turn_alone()
    if options.staged:
        view = staged.part_of(view, comparing.repository_root(workspace.root))
        if not view.turns:
            return _pass_unchecked("no assistant's turn is recorded here")
    if options.format == "json":
        print(json.dumps(session_data(view), indent=2))
    elif has_snapshot and options.format == "text":
        render.show_session(
            Terminal(sys.stdout),
            view,
            with_explained=options.explained,
            with_archived=options.archived,
        )
    elif has_snapshot:
        _show_to_pipeline(view.summary, view.absent, options.format, _TOP)
    if not has_snapshot:
        raise WorkspaceError(
            f"nothing was checked, since there is no snapshot of {workspace.root}: "
            "see `undrift start`, `undrift install` and `check --against`"
        )
    if view.unchecked and not view.turns:
        raise WorkspaceError(f"nothing was checked: {view.unchecked[0].reason}")
    return _exit_code(view.summary)


def _catch_up_with_reviews(workspace: Workspace, options: Namespace) -> None:
    background.start(workspace)
    if options.wait:
        workspace.reviews.wait()
    if options.format == "text" and not options.staged:
        workspace.reviews.take_news()  # They are about to be shown, so no hook need tell of them.


def _check_against(options: Namespace) -> int:
    base = comparing.find_base(Path.cwd(), options.against, options.request)
    is_text = options.format == "text" and not options.show_question
    notes = Terminal(sys.stdout if is_text else sys.stderr)
    # These notes quote no message, since a CI runner would look for commands in it.
    if options.request is not None:
        source = "from --request"
    elif base.messages:
        source = f"from {count(base.messages, 'commit message')} since {options.against}"
    else:
        source = f"unknown, since no commit message follows {options.against}"
    notes.line((f"The request is {source}.", Style.DIM))
    if base.has_moved_on:
        moved = f"{options.against} has commits that HEAD lacks, and they count as undone."
        notes.line((f"{moved} `--against {options.against}...` leaves them out.", Style.YELLOW))
    if options.show_question:
        return reviewer.show_questions(questions_of(partial(comparing.since, base)))
    ask = reviewer.Asker(options) if reviewer.is_wanted(options) else None
    if ask:
        with Workspace(base.root) as workspace:  # so that `revert --against` has the answers
            report = comparing.since(base, workspace.reviewing().remembering(ask))
    else:
        report = comparing.since(base)
    code = _show_report(report, base.request, options)
    if report.findings and options.format == "text":
        request = [] if options.request is None else [f"--request={options.request}"]
        flags = for_shell(f"--against={options.against}", *request, *["--review"] * bool(ask))
        notes.line((f"Next: undrift revert {flags} ID", Style.DIM))
    if ask:
        ask.require_answers()
    return code


def _check_message(options: Namespace) -> int:
    root = comparing.repository_root(Path.cwd())
    message = git.drafted_message(root, options.message_file.read_bytes())
    report = comparing.staged(root, message)
    if report is None:
        return _pass_unchecked("a first commit or a merge has no one version to compare with")
    code = _show_report(report, message, options)
    if code and options.format == "text":
        advice = "Next: take these out of the commit, or say in its message that you meant them."
        Terminal(sys.stdout).line((advice, Style.DIM))
    return code


def _pass_unchecked(reason: str) -> int:
    """A git hook must not stop a commit because there is nothing to judge it by."""
    Terminal(sys.stderr).line(f"Nothing was checked: {reason}.")
    return 0


def _give_request(workspace: Workspace, request: str) -> None:
    """The request is stored, so that the ids shown now can be reverted or kept."""
    turns = workspace.view().turns
    if not turns:
        raise WorkspaceError("there is no turn to judge: use --against REV with --request")
    turn = turns[-1]
    if masked(request.strip()) != (turn.request or "").strip():
        workspace.set_request(turn.id, request)
        was = f" It was: {turn.request}" if turn.request else ""
        Terminal(sys.stderr).line(f"The last turn has this request from now on.{was}")


def _show_report(
    report: Report, request: str | None, options: Namespace, folder: PurePosixPath = _TOP
) -> int:
    if options.format == "json":
        print(json.dumps(report.to_dict(), indent=2))
    elif options.format == "text":
        render.show_report(Terminal(sys.stdout), report, request, with_explained=options.explained)
    else:
        _show_to_pipeline(report, report.before.keys() - report.after, options.format, folder)
    return _exit_code(report)


def _show_to_pipeline(report: Report, absent: Set[str], form: str, folder: PurePosixPath) -> None:
    if form == "sarif":
        print(json.dumps(sarif.log(report, absent, folder), indent=2))
    else:
        print(*workflow_commands(report, absent, folder), sep="\n")


def _from_top(compared: Path) -> PurePosixPath:
    """Where a comparison's paths start, as seen from the repository or else the current folder."""
    folder = location.real_path(compared if compared.is_dir() else compared.parent)
    here = Path.cwd()
    top = next(filter(location.is_repository, (here, *here.parents)), here)
    return PurePosixPath(*folder.relative_to(top).parts) if folder.is_relative_to(top) else _TOP


def _exit_code(report: Report) -> int:
    return int(any(entry.is_alarm for entry in report.findings))
