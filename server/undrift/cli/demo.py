"""`undrift demo`: scripted edits, put through the same steps as real ones."""

from __future__ import annotations

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from undrift.cli.demo_script import FILES, TURNS
from undrift.cli.demo_workbook import write_workbook
from undrift.cli.quoting import for_shell
from undrift.cli.render import show_session
from undrift.cli.terminal import Style, Terminal
from undrift.engine.formats.paths import is_workbook
from undrift.executables import find_program
from undrift.workspace.errors import WorkspaceError
from undrift.workspace.hooks import location
from undrift.workspace.views import Origin
from undrift.workspace.workspace import Workspace, git


def demo_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="default: a new temporary one")


def demo(options: Namespace) -> int:
    folder, texts = _make_workspace(options.folder), dict(FILES)
    with Workspace(folder) as workspace:
        workspace.new_session()  # An earlier demo may have been in this place.
        for request, edits in TURNS.items():
            workspace.start_turn(request, Origin.RUN)
            for name, old, new in edits:
                texts[name] = texts[name].replace(old, new)
                _write(folder / name, texts[name])
            workspace.stop_turn()
        view = workspace.view()
    terminal, quoted = Terminal(sys.stdout), for_shell(str(folder))
    terminal.line(f"A scripted assistant edited code, a table, prose and a workbook in {folder}.")
    terminal.line()
    show_session(terminal, view)
    for heading, commands in (
        ("Open it in VS Code, with the undrift extension installed:", [f"code {quoted}"]),
        ("Or stay in the terminal:", [f"cd {quoted}", f"{_program()} revert --all"]),
    ):
        terminal.line()
        terminal.line(heading)
        for command in commands:
            terminal.line((f"  {command}", Style.BOLD))
    return 0


def _make_workspace(chosen: str | None) -> Path:
    folder = location.real_path(chosen or tempfile.mkdtemp(prefix="undrift-demo-"))
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise WorkspaceError(f"{folder} is not empty: the demo needs a folder of its own")
    if location.find_root(folder) != folder:
        with suppress(git.GitError):
            git.run(folder, "init", "--quiet")
        if (root := location.find_root(folder)) != folder:
            raise WorkspaceError(f"{folder} is part of the workspace {root}: choose another")
    for name, text in FILES.items():
        _write(folder / name, text)
    return folder


def _write(file: Path, text: str) -> None:
    if is_workbook(file.name):
        write_workbook(file, text)
    else:
        file.write_text(text, "utf-8")


def _program() -> str:
    """The demo is often run from an environment that is not on the PATH."""
    return "undrift" if find_program("undrift") else for_shell(sys.executable, "-m", "undrift")
