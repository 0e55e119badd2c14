"""`undrift install` and `uninstall`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any, NamedTuple

from undrift.assistants import install as hooks
from undrift.assistants import trial
from undrift.assistants.adapter import FEEDBACK_FLAG, FEEDBACK_HELP, Adapter
from undrift.assistants.adapters import ADAPTERS
from undrift.assistants.install import Change
from undrift.cli import reviewer
from undrift.cli.terminal import Style, Terminal
from undrift.workspace.errors import Refused, WorkspaceError
from undrift.workspace.hooks import health, location

_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


class _Offer(NamedTuple):
    adapter: Adapter
    found: str | None
    changes: list[Change]
    steps: list[str]
    error: str | None
    is_connected: bool = False  # the hooks are written, and their command has answered


def install_arguments(parser: ArgumentParser) -> None:
    _shared_arguments(parser, "those in use")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    parser.add_argument(FEEDBACK_FLAG, action=BooleanOptionalAction, help=FEEDBACK_HELP)
    parser.add_argument("--format", choices=("text", "json"), default="text")


def install(options: Namespace) -> int:
    terminal, root = Terminal(sys.stdout), _scope(options)
    adapters = options.adapters or [a for a in ADAPTERS.values() if hooks.sign_of_use(a, root)]
    offers = [_offer(adapter, root, options.feedback) for adapter in adapters]
    is_text = options.format == "text"
    is_due = not options.dry_run and any(_is_news(offer) for offer in offers)
    must_ask = is_due and not (options.adapters or options.yes)
    if is_text:
        _show_plan(terminal, offers, options)
    if must_ask:
        _ask(can_ask=is_text and sys.stdin is not None and sys.stdin.isatty())
    for offer in offers if is_due else ():
        hooks.connect(offer.changes)
    offers = [_tried(offer, root) if is_due or not _is_news(offer) else offer for offer in offers]
    if not is_text:
        assistants = [_as_json(offer) for offer in offers]
        print(json.dumps({"schema": 1, "written": is_due, "assistants": assistants}, indent=2))
    else:
        _show_outcome(terminal, offers, options)
    if is_text and not options.dry_run:
        can_ask = not options.yes and sys.stdin is not None and sys.stdin.isatty()
        reviewer.offer(terminal, [offer.adapter.name for offer in offers], can_ask=can_ask)
    _fail_on([offer.error for offer in offers if offer.error])
    return 0


def uninstall_arguments(parser: ArgumentParser) -> None:
    _shared_arguments(parser, "all")


def uninstall(options: Namespace) -> int:
    terminal, root = Terminal(sys.stdout), _scope(options)
    errors, is_any = [], False
    for adapter in options.adapters or ADAPTERS.values():
        try:
            changes = hooks.plan_uninstall(adapter, root)
        except WorkspaceError as error:
            errors.append(str(error))
            continue
        if not options.dry_run:
            hooks.disconnect(changes)
            health.forget(Path.cwd(), adapter.name)
        for change in changes:
            is_any = True
            verb = f"Would {change.action}" if options.dry_run else _DONE[change.action]
            terminal.line((f"{adapter.title}: ", Style.BOLD), f"{verb} {change.path}")
    _fail_on(errors)
    if not is_any:
        other = "this project's, leave out --user" if options.user else "all projects', add --user"
        terminal.line(f"No hooks to take out. For {other}.")
    return 0


def _shared_arguments(parser: ArgumentParser, default: str) -> None:
    names = f"{', '.join(ADAPTERS)}; default: {default}"
    parser.add_argument("adapters", nargs="*", type=_adapter, metavar="ASSISTANT", help=names)
    parser.add_argument("--user", action="store_true", help="for all projects, not this one")
    parser.add_argument("--dry-run", action="store_true", help="show it, and write nothing")


def _adapter(name: str) -> Adapter:
    if name not in ADAPTERS:
        raise ArgumentTypeError(f"{name} is not one of {', '.join(ADAPTERS)}")
    return ADAPTERS[name]


def _scope(options: Namespace) -> Path | None:
    return None if options.user else location.find_root(Path.cwd())


def _offer(adapter: Adapter, root: Path | None, feedback: bool | None) -> _Offer:
    found, steps = hooks.sign_of_use(adapter, root), hooks.next_steps(adapter, root)
    try:
        return _Offer(adapter, found, hooks.plan_install(adapter, root, feedback), steps, None)
    except WorkspaceError as error:
        return _Offer(adapter, found, [], [], str(error))


def _tried(offer: _Offer, root: Path | None) -> _Offer:
    if not offer.changes:
        return offer
    written = offer.changes[0]
    if fault := trial.fault(written.command, offer.adapter, root):
        return offer._replace(error=f"the hooks are in {written.path}, but their command {fault}")
    return offer._replace(is_connected=True)


def _is_news(offer: _Offer) -> bool:
    return any(change.action != "unchanged" for change in offer.changes)


def _ask(*, can_ask: bool) -> None:
    if not can_ask:
        raise WorkspaceError("nothing was written: add --yes, or name the assistants")
    print("Write this? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Refused("nothing was written")


def _fail_on(errors: list[str]) -> None:
    if errors:
        raise WorkspaceError("; ".join(errors))


def _show_plan(terminal: Terminal, offers: list[_Offer], options: Namespace) -> None:
    if not offers:
        terminal.line(f"Found no assistant in use. Name one: {', '.join(ADAPTERS)}.")
        terminal.line(("For any other, see `undrift run`.", Style.DIM))
    for offer in filter(_is_news, offers):
        found = f" ({offer.found})" if offer.found else ""
        terminal.line((offer.adapter.title, Style.BOLD), (found, Style.DIM))
        for change in (change for change in offer.changes if change.action != "unchanged"):
            terminal.line(f"  {change.action} {change.path}")
            for line in change.adds.splitlines() if options.dry_run else change.gist:
                terminal.line((f"    {line}", Style.DIM))
        terminal.line()


def _show_outcome(terminal: Terminal, offers: list[_Offer], options: Namespace) -> None:
    connected = [offer for offer in offers if offer.is_connected]
    for offer in connected:
        title = offer.adapter.title
        if _is_news(offer):
            terminal.line((f"Connected {title}. ", Style.GREEN), " ".join(offer.steps))
        else:
            terminal.line((title, Style.BOLD), f": Already connected, in {offer.changes[0].path}")
    if offers and options.dry_run:
        terminal.line("This was a dry run, and nothing was written.")
    elif any(map(_is_news, connected)):
        terminal.line("Each prompt will begin a turn. `undrift doctor` shows whether hooks fire.")


def _as_json(offer: _Offer) -> dict[str, Any]:
    return {
        "name": offer.adapter.name,
        "title": offer.adapter.title,
        "found": offer.found,
        "error": offer.error,
        "connected": offer.is_connected,
        "files": [
            {"path": str(change.path), "action": change.action, "adds": change.adds}
            for change in offer.changes
        ],
        "next_steps": offer.steps,
    }
