"""`undrift server`."""

from __future__ import annotations

from argparse import Namespace

from undrift.lsp import main


def server(_: Namespace) -> int:
    return main()
