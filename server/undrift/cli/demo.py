"""`undrift demo`: a scripted edit, put through the same steps as a real one."""

from __future__ import annotations

import shlex
import shutil
import sys
import tempfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from undrift.cli.render import show_session
from undrift.cli.terminal import Style, Terminal
from undrift.workspace import git
from undrift.workspace.location import find_root
from undrift.workspace.terms import Origin, WorkspaceError
from undrift.workspace.workspace import Workspace

REQUEST = "Fix apply_discount: it subtracts the percentage as if it were an amount"

FILES = {
    "pricing.py": '''\
"""Prices for a small shop."""


def apply_discount(price, percent):
    return price - percent


def shipping_cost(weight_kg):
    if weight_kg <= 2:
        return 4.50
    return 9.00


def add_tax(price, rate):
    # The tax office wants each line rounded, not the total.
    return round(price * (1 + rate), 2)
''',
    "test_pricing.py": """\
from pricing import add_tax, apply_discount, shipping_cost


def test_discount():
    assert apply_discount(200, 10) == 180


def test_light_parcel():
    assert shipping_cost(1) == 4.50


def test_tax():
    assert add_tax(10, 0.2) == 12
""",
}

EDITS = (
    ("pricing.py", "price - percent", "price * (1 - percent / 100)"),
    ("pricing.py", "4.50", "5.40"),
    ("pricing.py", "    # The tax office wants each line rounded, not the total.\n", ""),
    ("test_pricing.py", "def test_light_parcel():\n    assert shipping_cost(1) == 4.50\n\n\n", ""),
)


def demo(options: Namespace) -> int:
    folder = _make_workspace(options.folder)
    with Workspace(folder) as workspace:
        workspace.new_session()  # An earlier demo may have been in this place.
        workspace.start_turn(REQUEST, Origin.RUN)
        for name, old, new in EDITS:
            text = (folder / name).read_text("utf-8")
            (folder / name).write_text(text.replace(old, new), "utf-8")
        workspace.stop_turn()
        view = workspace.view()
    terminal, quoted = Terminal(sys.stdout), shlex.quote(str(folder))
    terminal.line(f"A scripted assistant was asked for one fix in {folder}. undrift found:")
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
    folder = Path(chosen or tempfile.mkdtemp(prefix="undrift-demo-")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise WorkspaceError(f"{folder} is not empty: the demo needs a folder of its own")
    if find_root(folder) != folder:
        with suppress(git.GitError):
            git.run(folder, "init", "--quiet")
        if (root := find_root(folder)) != folder:
            raise WorkspaceError(f"{folder} is part of the workspace {root}: choose another")
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def _program() -> str:
    """The demo is often run from an environment that is not on the PATH."""
    return "undrift" if shutil.which("undrift") else shlex.join([sys.executable, "-m", "undrift"])
