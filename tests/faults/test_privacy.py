"""The state folder is its owner's alone, and no text takes control of a terminal."""

import json
import os
import stat
import sys
import unicodedata

import pytest

from tests.checks.checking import BAD, Checked
from tests.faults.harness import command, drift, succeed
from tests.workspace.project import FIX, REQUEST
from undrift.workspace.revert import intents
from undrift.workspace.store import health
from undrift.workspace.system.location import state_folder, store_folder

# An escape sequence, a bell, a return, a backspace, DEL, C1 controls and bidi marks.
NOISE = "\x1b[2J\x07\r\x08\x7f\x85\x9b31m\u202e\u2066\u200f\u061c"


@pytest.fixture
def no_umask():
    old = os.umask(0)
    yield
    os.umask(old)


def open_to_others():
    paths = (state_folder(), *state_folder().rglob("*"))
    modes = {path: stat.S_IMODE(path.lstat().st_mode) for path in paths}
    return {
        str(path.relative_to(state_folder())): oct(mode)
        for path, mode in modes.items()
        if mode & 0o077
    }


@pytest.mark.usefixtures("no_umask")
def test_the_store_and_all_beside_it_are_private(repository, monkeypatch):
    record, seen = intents.record, []
    monkeypatch.setattr(
        intents, "record", lambda *parts: seen.append(open_to_others()) or record(*parts)
    )
    succeed(repository, "revert", drift(repository))
    (store_folder(repository.root) / "store.sqlite").write_bytes(b"")
    succeed(repository, "start")
    succeed(repository, "install", "claude-code")
    succeed(repository, "clean")
    assert (seen, open_to_others()) == ([{}], {})


@pytest.mark.usefixtures("no_umask")
@pytest.mark.parametrize("first", ["install", "hook", "check", "relay"])
def test_whatever_comes_first_makes_private_files(repository, first):
    if first == "hook":
        health.record(repository.root, "codex", "Stop")
    elif first == "install":
        succeed(repository, "install", "claude-code")
    elif first == "check":
        with Checked(repository) as checked:
            checked.approve()
            checked.play(BAD)
    else:
        command(
            repository, "relay", "code", "--round-trips", "1", "--", sys.executable, "-S", "-c", ""
        )
    assert open_to_others() == {}


def raw(text):
    return {char for char in text if unicodedata.category(char) in ("Cc", "Cf") and char != "\n"}


@pytest.fixture
def noisy(repository, tmp_path):
    repository.root = repository.root.rename(tmp_path / f"shop{NOISE}")
    repository.write(f"old{NOISE}.py", f"LIMIT = 5  # {NOISE}\n")
    repository.write(
        ".undrift.toml", f"[checks]\n{json.dumps(NOISE)} = {json.dumps(f'true {NOISE}')}\n"
    )
    repository.commit()
    succeed(repository, "start", f"{REQUEST} {NOISE}")
    repository.edit(FIX, ("4.50", f"'{NOISE.replace(chr(13), '')}'"))
    repository.edit(("5", "6"), path=f"old{NOISE}.py")
    repository.write(f"new{NOISE}/x{NOISE}.txt", f"{NOISE}\n")
    (repository.root / f"link{NOISE}").symlink_to(NOISE)
    repository.git("add", "-A")
    repository.git("commit", "-qm", f"Fix {NOISE}")
    return repository


def test_no_command_prints_a_control_character(noisy, tmp_path):
    (tmp_path / "empty").mkdir()
    health.record(noisy.root, "codex", NOISE, NOISE)
    reviews = [
        ["check"],
        ["check", "--against", "HEAD~"],
        ["compare", "../empty", f"new{NOISE}", "--request", NOISE],
    ]
    commands = [
        ["stop"],
        *([*review, "--explained"] for review in reviews),
        *([*review, "--format", kind] for review in reviews for kind in ("json", "sarif")),
        *(["report", "--format", kind] for kind in ("text", "json", "markdown", "html")),
        *([name, "--format", kind] for name in ("doctor", "checks") for kind in ("text", "json")),
        *(["revert", "--all"], ["undo"], ["rewind", "1", "--dry-run"], ["keep", "--all"]),
        *(["clean"], ["install", "claude-code"], ["uninstall", "claude-code"]),
        *([name, NOISE] for name in ("revert", "keep", "rewind", "install", "relay", "start")),
        *(["check", "--against", NOISE], ["compare", NOISE, NOISE], ["run", "--", NOISE], [NOISE]),
        *(["check", "--staged", "--message-file", NOISE], ["report", f"--{NOISE}"]),
        ["clean", "--everything"],
    ]
    printed = {ascii(arguments): command(noisy, *arguments).text for arguments in commands}
    assert {name: raw(text) for name, text in printed.items() if raw(text)} == {}
    assert "".join(text for text in printed.values() if "bug in undrift" in text) == ""
    assert sum("2J" in text for text in printed.values()) > 0.8 * len(printed)  # It is spelled out.


def test_no_annotation_has_a_control_character(noisy):
    text = command(noisy, "check", "--against", "HEAD~", "--format", "github").text
    assert ("2J" in text, raw(text)) == (True, set())


def test_a_hook_prints_no_control_character(noisy):
    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": NOISE, "cwd": str(noisy.root), **fields}
        done = noisy.undrift("hook", "claude-code", input=json.dumps(payload))
        return done.stdout, done.stderr

    fire("UserPromptSubmit", prompt=f"{REQUEST}. Change only pricing.py. {NOISE}")
    noisy.edit(("percent / 100", "percent / 100.0"))
    noisy.edit(("6", "7"), path=f"old{NOISE}.py")
    # The assistant shows the reply's text in its own terminal.
    shown = json.loads(fire("Stop")[0])["systemMessage"] + fire("Stop", cwd=NOISE)[1]
    assert ("2J" in shown, raw(shown)) == (True, set())
