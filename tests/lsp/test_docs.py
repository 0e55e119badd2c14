"""docs/lsp.md names every custom message and command that the server has, and no other."""

import re

from lsprotocol import types

from tests.run import ROOT
from undrift.lsp.protocol import Cause, Message, State
from undrift.lsp.server import build

DOC = (ROOT / "docs" / "lsp.md").read_text(encoding="utf-8")


def test_every_command_is_documented():
    documented = re.findall(r"^\| `(undrift\.[\w.]+)` \|", DOC, re.MULTILINE)
    assert set(documented) == set(build().server.protocol.fm.commands)


def test_every_custom_message_is_documented():
    handled = set(build().server.protocol.fm.features) - set(types.METHOD_TO_TYPES)
    documented = re.findall(r"^## `(undrift/\w+)`$", DOC, re.MULTILINE)
    assert set(documented) == handled | set(Message)


def test_every_state_and_cause_is_documented():
    assert re.findall(r'^  \| "(\w+)"', DOC, re.MULTILINE) == list(State)
    assert [cause for cause in Cause if f"| `{cause}` |" not in DOC] == []
