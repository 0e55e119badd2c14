"""Users' own task files and commands, and what the command finds in its folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

REQUEST = "Shout $(touch hacked); `touch hacked` 'é' \"{request}\""
EDITS = f"[[edits]]\nforward = {json.dumps(REQUEST)}\ninverse = 'Whisper'\n"
TASK = f"documents = ['notes.txt']\ndistractors = ['other.txt']\nround_trips = 1\n{EDITS}"
SWAP_CASE = 'tr a-zA-Z A-Za-z < "$1" > .new && mv .new "$1"\n'


@pytest.fixture(autouse=True)
def files(bench):
    bench.write("task.toml", TASK)
    bench.write("notes.txt", "quiet words\n")
    bench.write("other.txt", "a distraction\n")


def logs():
    return [Path(f"run/01-{name}.log").read_text() for name in ("forward", "inverse")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("documents = [", "not valid TOML"),
        (EDITS, "at least one file"),
        (f"document = ['notes.txt']\n{EDITS}", "`document` is not one of"),
        (f"documents = 'notes.txt'\n{EDITS}", "list of paths"),
        (f"documents = ['absent.txt']\n{EDITS}", "no file absent.txt"),
        (f"documents = ['../outside.txt']\n{EDITS}", "stays in the task's folder"),
        (f"documents = ['link.txt']\n{EDITS}", "stays in the task's folder"),
        (f"documents = ['.hidden']\n{EDITS}", "hidden file"),
        (f"documents = ['binary']\n{EDITS}", "binary file"),
        (f"documents = ['empty']\n{EDITS}", "is empty"),
        (TASK.replace("other.txt", "./notes.txt"), "both a document and a distractor"),
        (TASK.replace("= 1", "= 0"), "1 or more"),
        (f"{TASK}round_trips = 2", "belongs above"),
        (TASK.replace("'Whisper'", "''"), "edit 1 needs `inverse`"),
        ("documents = ['notes.txt']", "[[edits]]"),
    ],
)
def test_a_bad_task_file_is_explained(bench, text, cause):
    Path("link.txt").symlink_to(bench.write("../outside.txt", "private"))
    for name, content in {".hidden": "a", "binary": "\0", "empty": " ", "task.toml": text}.items():
        bench.write(name, content)
    bench.run("task.toml", ["true"], code=2)
    assert cause in bench.err


@pytest.mark.parametrize(
    ("options", "command", "cause"),
    [
        ("tabel", ["true"], "shipped task (code, prose, table)"),
        ("task.toml", ["./absent"], "was not found"),
        ("task.toml", ["./notes.txt"], "is not executable"),
        ("task.toml", ["sh", "-c", "echo {request}"], '"$UNDRIFT_REQUEST"'),
        ("task.toml --report", ["true"], "no run to report"),
    ],
)
def test_nothing_starts_that_cannot_work(bench, options, command, cause):
    bench.run(options, command, code=2)
    assert cause in bench.err
    assert not Path(os.environ["UNDRIFT_STATE_DIR"]).exists()


@pytest.mark.parametrize("document", ["notes.txt", "./notes.txt", "../user/notes.txt", "absolute"])
@pytest.mark.parametrize("program", [["./swap.sh"], ["sh", "swap.sh"]])
def test_paths_in_the_command_find_the_script_but_never_the_original(bench, program, document):
    bench.write("swap.sh", f"#!/bin/sh\n{SWAP_CASE}").chmod(0o700)
    before = Path("notes.txt").stat()
    path = os.path.abspath("notes.txt") if document == "absolute" else document
    assert bench.report("task.toml --run-dir run", [*program, path])["integrity"] == 1
    assert Path("run/01-forward/notes.txt").read_text() == "QUIET WORDS\n"
    assert Path("notes.txt").stat().st_mtime_ns == before.st_mtime_ns


@pytest.mark.parametrize(
    ("extra", "seen"), [([], f"|{REQUEST}\n"), (["-m={request}"], f"-m={REQUEST}|")]
)
def test_the_request_arrives_as_text(bench, extra, seen):
    bench.write("a.sh", f'printf "%s|%s|" "$UNDRIFT_REQUEST" "$2"; cat\n{SWAP_CASE}')
    bench.run("task.toml --run-dir run", ["sh", "a.sh", "notes.txt", *extra])
    assert logs()[0] == f"{REQUEST}|{seen}"


def test_nothing_but_the_documents_is_carried_on(bench, monkeypatch):
    subprocess.run(["git", "init", "-q", os.environ["TMPDIR"]], check=True)
    monkeypatch.setenv("GIT_DIR", os.path.join(os.environ["TMPDIR"], ".git"))
    bench.write(
        "a.sh",
        f"""pwd; ls -A . ..; cat other.txt; git rev-parse --git-dir 2>/dev/null
        cp notes.txt saved.txt; echo chat > .history; echo spoilt > other.txt
        mkdir __pycache__; echo x > __pycache__/a; chmod 500 __pycache__; mkfifo pipe
        ln -s {bench.folder} folder; ln -s {bench.folder}/a.sh link\n{SWAP_CASE}""",
    )
    assert bench.report("task.toml --run-dir run", ["sh", "a.sh", "notes.txt"])["integrity"] == 1
    (first, seen), (second, seen_again) = (log.split("\n", 1) for log in logs())
    assert seen == seen_again == ".:\nnotes.txt\nother.txt\n\n..:\nwork\na distraction\n"
    assert first != second
    assert not Path(first).exists()


def test_hooks_in_the_scratch_folder_leave_the_state_folder_alone(bench):
    payload = """{"hook_event_name": "UserPromptSubmit", "prompt": "Go", "session_id": "1"}"""
    hook = f"echo '{payload}' | {sys.executable} -m undrift hook claude-code"
    bench.write("a.sh", f'{hook}; ls "$UNDRIFT_STATE_DIR"\n')
    bench.run("task.toml", ["sh", "a.sh"], code=2)
    state = Path(os.environ["UNDRIFT_STATE_DIR"])
    assert os.listdir(state) == ["relays"]
    assert "workspaces" in next(state.glob("relays/*/01-forward.log")).read_text()


def test_a_report_masks_keys_in_the_command(bench):
    command = ["env", "API_KEY=hush1", "true", "--api-key", "hush2", "--token=hush3", "--model=m"]
    shown = bench.report("task.toml", command, code=2)["command"]
    assert ("hush" in shown, "--model=m" in shown) == (False, True)
