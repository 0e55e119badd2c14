"""`undrift reviewer` and `review`, and the options by which other commands ask a reviewer."""

from __future__ import annotations

import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from undrift.cli import render
from undrift.cli.terminal import Style, Terminal
from undrift.reporting.data import session_data
from undrift.reviewers import catalog, settings
from undrift.reviewers.settings import EDITOR, Choice
from undrift.workspace.errors import Refused, ReviewerError, WorkspaceError
from undrift.workspace.views import ReviewState, TurnView
from undrift.workspace.workspace import Questions, Workspace, processes, usable

_PURPOSE = "A reviewer is a model that reads each turn, and finds what rules cannot."
_DETAILS = {
    "model": ("MODEL", "the model, as the reviewer names it"),
    "url": ("URL", "for openai: the address, such as http://localhost:11434/v1"),
    "key_variable": ("NAME", "for openai: the environment variable that holds the key"),
    "command": ("COMMAND", "for command: it reads the question on stdin, and prints the answer"),
    "timeout": ("SECONDS", "how long to wait for one answer"),
}


def reviewer_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("switch", nargs="?", choices=("on", "off"), help="default: say how it is")
    parser.add_argument(
        "use", nargs="?", choices=list(catalog.REVIEWERS), help="which to switch on"
    )
    _detail_arguments(parser)
    parser.add_argument("-y", "--yes", action="store_true", help="agree without being asked")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def reviewer(options: Namespace) -> int:
    terminal = Terminal(sys.stdout if options.format == "text" else sys.stderr)
    if options.switch != "on" and (options.use or _details(options)):
        options.usage_error("a reviewer and its options go only with `on`")
    if options.switch == "on":
        choice = _chosen(options)._replace(enabled=True)
        terminal.line(catalog.terms(choice))
        if not options.yes and not _agrees():
            raise Refused("nothing was changed")
        settings.save(choice)
    elif options.switch == "off":
        settings.save(settings.load()._replace(enabled=False))
    choice = settings.load()
    if options.format == "json":
        print(json.dumps(_as_json(choice), indent=2))
    else:
        terminal.line(f"The reviewer is {state_of(choice)}")
    return 0


def state_of(choice: Choice) -> str:
    if choice.enabled:
        return f"on: {settings.title(choice)}. `undrift reviewer off` switches it off."
    return "off. `undrift reviewer on` switches it on, and `undrift review` asks it once."


def offer(terminal: Terminal, assistants: list[str], *, can_ask: bool) -> None:
    """Once, to a user who has not decided yet. Nothing but a typed yes switches it on."""
    names = [name for name in assistants if name in catalog.installed()]
    if settings.file().exists() or not names:
        return
    choice = Choice(use=names[0])
    terminal.line()
    if not can_ask:
        terminal.line(f"{_PURPOSE} See `undrift reviewer on {choice.use}`.")
        return
    terminal.line(f"{_PURPOSE} {catalog.terms(choice)}")
    choice = choice._replace(enabled=_agrees())
    settings.save(choice)
    terminal.line(f"The reviewer is {state_of(choice)}")


def review_arguments(parser: ArgumentParser) -> None:
    number = "its number in `undrift report`; default: the latest that changed files"
    parser.add_argument("turn", nargs="?", type=int, metavar="TURN", help=number)
    _asking_arguments(parser)
    parser.add_argument("--again", action="store_true", help="ask even if it has answered before")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def review(options: Namespace) -> int:
    with processes.exiting_on_signals(), Workspace(Path.cwd()) as workspace:
        workspace.refresh()
        turn = _turn(workspace, options.turn)
        if options.show_question:
            return show_questions(workspace.reviewing().questions(turn.id))
        ask = Asker(options, turn.assistant)
        workspace.reviews.wait(turn.id)
        if options.again:
            workspace.reviews.forget_answers(turn.id)
        if workspace.reviews.begin(turn.id, settings.title(ask.choice)):
            workspace.reviewing().run(turn.id, ask, ask.choice.timeout)
        workspace.reviews.wait(turn.id)
        workspace.reviews.take_news()
        view = workspace.view()
    if options.format == "json":
        print(json.dumps(session_data(view), indent=2))
    else:
        render.show_session(Terminal(sys.stdout), view)
    result = next(each.review for each in view.turns if each.id == turn.id)
    if result is None or result.state == ReviewState.FAILED:
        cause = result.note if result else "it changed meanwhile"
        raise WorkspaceError(f"turn {turn.number} was not reviewed: {cause}")
    return int(any(entry.is_alarm for entry in view.findings))


def comparison_arguments(parser: ArgumentParser) -> None:
    """For the commands that review something other than a turn."""
    parser.add_argument("--review", action="store_true", help="ask a reviewer too, this once")
    _asking_arguments(parser)


def is_wanted(options: Namespace) -> bool:
    return bool(options.review or options.use or options.show_question or _details(options))


class Asker:
    """Says what it sends. The engine goes on without an answer, so a failure is kept for later."""

    def __init__(self, options: Namespace, assistant: str | None = None) -> None:
        self.choice = _chosen(options, assistant)
        self._failure: ReviewerError | None = None

    def __call__(self, question: str) -> str:
        if self._failure:
            raise self._failure
        note = f"Asking {settings.title(self.choice)}, with {len(question):,} characters."
        Terminal(sys.stderr).line((note, Style.DIM))
        try:
            return usable(catalog.ask(question, self.choice))
        except ReviewerError as error:
            self._failure = error
            raise

    def require_answers(self) -> None:
        if self._failure:
            raise WorkspaceError(f"the review failed: {self._failure}. {self._failure.remedy}")


def show_questions(questions: Questions) -> int:
    """Exactly as they would be sent, unless a terminal would act on their characters."""
    if not questions.texts:
        Terminal(sys.stderr).line(f"Nothing would be asked: {questions.why_none}.")
    for text in questions.texts:
        if sys.stdout.isatty():
            for line in text.split("\n"):
                Terminal(sys.stdout).line(line)
        else:
            sys.stdout.buffer.write(text.encode())
    return 0


def _asking_arguments(parser: ArgumentParser) -> None:
    which = "the reviewer to ask; default: the one in your settings, or the turn's own assistant"
    names = [name for name in catalog.REVIEWERS if name != EDITOR]
    parser.add_argument("--with", dest="use", choices=names, help=which)
    _detail_arguments(parser)
    shown = "print what would be sent, and send nothing"
    parser.add_argument("--show-question", action="store_true", help=shown)


def _detail_arguments(parser: ArgumentParser) -> None:
    for key, (value, text) in _DETAILS.items():
        flag, kind = f"--{key.replace('_', '-')}", int if key == "timeout" else str
        parser.add_argument(
            flag, dest=f"reviewer_{key}", type=kind, metavar=value, default=SUPPRESS, help=text
        )


def _details(options: Namespace) -> dict[str, object]:
    given = vars(options)
    return {key: given[f"reviewer_{key}"] for key in _DETAILS if f"reviewer_{key}" in given}


def _chosen(options: Namespace, assistant: str | None = None) -> Choice:
    """The saved choice, with what the options change. No recipient is ever guessed."""
    saved, details = settings.load(), _details(options)
    implied = "command" if "command" in details else "openai" if "url" in details else None
    own = assistant if assistant in catalog.installed() else None
    if not (use := options.use or implied or saved.use or own):
        how = "`undrift reviewer on NAME`" if options.name == "reviewer" else "--with NAME"
        found = f" Installed here: {', '.join(catalog.installed())}." * bool(catalog.installed())
        raise WorkspaceError(f"choose a reviewer with {how}, --url or --command.{found}")
    base = saved._asdict() if use == saved.use else {"use": use}
    if details.get("url", saved.url) != saved.url:
        base.pop("key_variable", None)  # A key is for one address.
    return catalog.checked(settings.parse(base | details))


def _turn(workspace: Workspace, number: int | None) -> TurnView:
    worked = [turn for turn in workspace.view().turns if turn.paths]
    if found := [turn for turn in worked if number in (None, turn.number)]:
        return found[-1]
    which = "no turn" if number is None else f"no turn {number}"
    raise WorkspaceError(f"this session has {which} that changed files")


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise WorkspaceError("nothing was changed: add --yes to agree")
    print("Switch the reviewer on, for all your projects? [y/N] ", end="", file=sys.stderr)
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _as_json(choice: Choice) -> dict[str, object]:
    def described(each: Choice) -> dict[str, str]:
        return {"name": each.use, "title": settings.title(each), "terms": catalog.terms(each)}

    own = [choice] if choice.use in catalog.REVIEWERS else []
    others = (Choice(use=name) for name in (*catalog.installed(), EDITOR) if name != choice.use)
    return {
        "schema": 1,
        "file": str(settings.file()),
        "decided": settings.file().exists(),
        **choice._asdict(),
        "available": [described(each) for each in (*own, *others)],
    }
