"""`undrift install` and `server`: the commands that connect undrift to other programs."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from undrift.assistants import ADAPTERS
from undrift.assistants import install as hooks
from undrift.cli.terminal import Style, Terminal
from undrift.workspace.location import find_root


def install(options: Namespace) -> int:
    adapter, terminal = ADAPTERS[options.assistant], Terminal(sys.stdout)
    root = None if options.user else find_root(Path.cwd())
    path = root / adapter.project_settings if root else hooks.user_settings(adapter)
    verb = "Added" if hooks.install(adapter, path) else "Already there:"
    terminal.line(f"{verb} the {' and '.join(adapter.events)} hooks in {path}")
    terminal.line((f"  {hooks.hook_command(adapter)}", Style.DIM))
    if root and (rules := hooks.keep_out_of_git(root, adapter.project_settings)):
        terminal.line(f"Listed that file in {rules}, since it is for this machine only.")
    terminal.line(f"From {adapter.title}'s next start, each prompt begins a turn.")
    return 0


def server(_: Namespace) -> int:
    from undrift.lsp import main

    return main()
