"""Every recorded payload, read and then played."""

import io
import json
import sys
from pathlib import Path

import pytest

from tests.assistants.playing import CLAUDE, PAYLOADS, RECORDED, VS_CODE, Player
from undrift.assistants import payloads
from undrift.assistants.adapters import ADAPTERS, caller
from undrift.cli import main
from undrift.workspace.store import health

RECORDINGS = [
    pytest.param(dialect, file.stem, id=f"{dialect.folder}/{file.stem}")
    for dialect in RECORDED
    for file in sorted((PAYLOADS / dialect.folder).iterdir())
]


def read(dialect, name):
    return payloads.parse((PAYLOADS / dialect.folder / f"{name}.json").read_bytes())


@pytest.mark.parametrize(("dialect", "name"), RECORDINGS)
def test_a_recording_is_understood_and_only_a_users_prompt_starts_a_turn(
    repository, monkeypatch, capfd, dialect, name
):
    payload = Player(repository, dialect).payload(name)
    monkeypatch.chdir(repository.root)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
    assert main(["hook", dialect.assistant]) == 0
    assert capfd.readouterr() == ("", "")

    adapter, event = ADAPTERS[dialect.assistant], name.split(".")[0]
    event = adapter.aliases.get(event, event)
    expected = [(adapter.name, event, None)] if event in adapter.events else []
    assert [(f.assistant, f.event, f.fault) for f in health.firings(repository.root)] == expected

    main(["check", "--format", "json"])
    turns = json.loads(capfd.readouterr().out or "{}").get("turns", [])
    requests = [turn["request"] for turn in turns if turn["request"]]
    fields = json.loads(payload)
    typed = fields.get("submitted_prompt") or fields.get("prompt")
    assert requests == ([typed] if name == dialect.prompt else [])


@pytest.mark.parametrize("dialect", RECORDED)
def test_the_caller_is_told_from_the_payload(dialect):
    for name in (dialect.prompt, dialect.after_tool, dialect.stop):
        named = dialect.assistant if not ADAPTERS[dialect.assistant].is_caller else "cursor"
        assert caller(read(dialect, name), ADAPTERS[named]).name == dialect.assistant


@pytest.mark.parametrize(
    ("folder", "name", "files"),
    [
        ("claude-code", "PreToolUse", ["app.py"]),
        ("claude-code", "PreToolUse.Bash", []),
        ("codex", "PreToolUse", ["app.py", "util.py"]),
        ("codex", "PreToolUse.via-shell", ["viashell.py"]),
        ("gemini-cli", "BeforeTool", ["app.py"]),
        ("opencode", "PreToolUse", ["pricing.py"]),
        ("qwen-code", "PreToolUse", ["pricing.py"]),
        ("copilot-cli", "preToolUse.create", ["util.py"]),
        ("copilot-cli", "preToolUse.apply_patch", ["app.py", "util.py"]),
        ("copilot-cli-pascal", "PreToolUse", ["app.py"]),
        ("copilot-cli-pascal", "PreToolUse.apply_patch", ["app.py", "util.py"]),
    ],
)
def test_the_files_that_a_tool_names(folder, name, files):
    found = payloads.paths(read(CLAUDE._replace(folder=folder), name))
    assert list(found) == [Path("/home/user/project", file).absolute() for file in files]


def test_several_edits_in_one_call_and_byte_order_marks(repository):
    edits = {"replacements": [{"filePath": "a.py"}, {"filePath": "b.py"}]}
    text = "\ufeff\ufeff" + Player(repository, VS_CODE).payload("PostToolUse", tool_input=edits)
    assert [path.name for path in payloads.paths(payloads.parse(text.encode()))] == ["a.py", "b.py"]
