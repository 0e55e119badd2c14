"""`undrift server`."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace

from undrift.assistants.aider import find_request
from undrift.lsp import main


def server_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)


def server(_: Namespace) -> int:
    return main(find_request=find_request)
