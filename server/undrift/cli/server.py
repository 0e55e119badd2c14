"""`undrift server`."""

from __future__ import annotations

from argparse import Namespace

from undrift.assistants.aider import find_request
from undrift.lsp import main


def server(_: Namespace) -> int:
    return main(find_request=find_request)
