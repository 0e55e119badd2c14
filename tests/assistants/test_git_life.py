"""Whole turns through the hook command, among worktrees, ignored files, secrets and full disks."""

import json
import subprocess
import sys

import pytest

from tests.assistants.playing import CLAUDE, Player
from tests.faults.harness import command, succeed, view
from tests.platforms.abilities import needs_posix
from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST, Project
from undrift.assistants.adapters import CLAUDE_CODE
from undrift.assistants.hook import Call, handle
from undrift.workspace import workspace
from undrift.workspace.findings import deferring

pytestmark = needs_posix  # Its assistant runs `sh`.


class Claude:
    """Its hooks run in this process. `cwd` follows its shell."""

    def __init__(self, project, session="one"):
        self.cwd, self._session = project.root, session

    def fire(self, event, **fields):
        payload = {"session_id": self._session, "cwd": str(self.cwd), **fields}
        return handle(Call(CLAUDE_CODE, event, payload, wants_feedback=False))

    def prompt(self, text=REQUEST):
        self.fire("UserPromptSubmit", prompt=text)

    def edit(self, project, *replacements):
        tool = {"tool_name": "Edit", "tool_input": {"file_path": str(project.root / "pricing.py")}}
        self.fire("PreToolUse", **tool)
        project.edit(*replacements)
        self.fire("PostToolUse", **tool)

    def shell(self, script, *, then_in=None, event="PostToolUse"):
        self.fire("PreToolUse", tool_name="Bash")
        subprocess.run(["sh", "-ec", script], cwd=self.cwd, check=True, capture_output=True)
        self.cwd = then_in or self.cwd
        self.fire(event, tool_name="Bash")

    def stop(self, **fields):
        return (self.fire("Stop", **fields) or {}).get("systemMessage", "")


@pytest.fixture
def claude(repository):
    return Claude(repository)


def drift(project):
    return [entry.new.strip() for entry in view(project).findings if entry.is_alarm]


def unchecked(project):
    return [file.path for file in view(project).unchecked]


def test_another_sessions_worktree_is_left_alone(repository, claude):
    claude.prompt()
    claude.edit(repository, FIX)
    repository.git("worktree", "add", "-q", ".claude/worktrees/b", "-b", "b")
    other = Claude(tree := Project(repository.root / ".claude/worktrees/b"), "two")
    other.prompt()
    other.edit(tree, FIX, DRIFT)
    other.stop()
    claude.shell("true")
    claude.stop()

    succeed(repository, "rewind", "1")

    assert (repository.read(), drift(tree)) == (PRICING, ["base = 5.40"])


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "../fix"])
@pytest.mark.parametrize("merged", ["in the turn", "in the next turn", "by the user"])
def test_drift_in_a_worktree_is_told_and_follows_the_merge(repository, claude, place, merged):
    merge = f"git merge -q fix; git worktree remove {place}"
    claude.prompt()
    claude.shell(f"git worktree add -q {place} -b fix")
    claude.edit(Project(repository.root / place), FIX, DRIFT)
    claude.shell(f"git -C {place} commit -qam Fix")
    if merged == "in the turn":
        claude.shell(merge)
    assert "5.40" in claude.stop()
    if merged != "in the turn":
        assert unchecked(repository) == ["pricing.py"]
    if merged == "in the next turn":
        claude.prompt("Merge it")
        claude.shell(merge)
        claude.stop()
    elif merged == "by the user":
        repository.git("merge", "-q", "fix")

    succeed(repository, "revert", "--all")

    assert (repository.read(), unchecked(repository)) == (FIXED, [])


def test_a_turn_follows_cd_into_a_nested_repository(repository, claude):
    inner = Project.create(repository.root / "vendor", with_git=True)
    for replacements in ([FIX], [DRIFT]):
        claude.prompt()
        claude.shell("true", then_in=inner.root)
        claude.edit(repository, *replacements)
        claude.stop()
    inner.edit(("0.20", "0.25"))

    turns = view(repository).turns
    assert [(turn.is_open, turn.paths) for turn in turns] == [(False, ("pricing.py",))] * 2


def test_a_turn_follows_cd_into_another_repository(repository, claude, tmp_path):
    other = Project.create(tmp_path / "other", with_git=True)
    claude.prompt()
    claude.shell("echo more >> ../other/docs/notes.txt", then_in=other.root)
    claude.shell("sed -i 's/- percent/- percent \\/ 100/;s/4.50/5.40/' pricing.py")

    assert str(other.root) in claude.stop()
    assert (drift(other), unchecked(other)) == (["base = 5.40"], ["docs/notes.txt"])
    assert view(repository).open_turn is None


@pytest.mark.parametrize("task", ["subagent", "workflow", "teammate"])
def test_a_background_task_keeps_the_turn_at_work(repository, claude, task):
    claude.prompt()
    claude.edit(repository, FIX)
    claude.stop(background_tasks=[{"type": task, "status": "running"}])
    repository.edit(DRIFT)
    succeed(repository, "revert", "--all")
    assert repository.read() == FIXED


def test_a_failed_tool_has_ended(repository, claude):
    claude.prompt()
    claude.shell("true", event="PostToolUseFailure")
    repository.write("mine.txt", "mine\n")
    claude.stop()
    assert len(view(repository).turns[0].unsure) == 1


@pytest.mark.parametrize(
    ("script", "listed"),
    [
        ("git clean -qfdx", ["app.db", "data/"]),
        ("rm data/old/a.csv", ["data/old/a.csv"]),
        ("rm -r data/old; mkdir data/new", []),
        ("rm -r __pycache__; touch made.db", []),
    ],
)
def test_ignored_files_that_a_turn_deletes_are_not_clean(repository, claude, script, listed):
    repository.write(".gitignore", "data/\n*.db\n__pycache__/\n")
    repository.commit()
    for path in ("app.db", "data/old/a.csv", "__pycache__/a.pyc"):
        repository.write(path, "rows\n")
    claude.prompt()
    claude.shell(script)
    claude.shell("rm -f made.db")

    assert ("ignored" in claude.stop()) == bool(listed)
    assert unchecked(repository) == listed


@pytest.mark.parametrize("mark", ["pyvenv.cfg", "CACHEDIR.TAG"])
def test_environments_are_known_by_their_marks(project, mark):
    (claude := Claude(project)).prompt()
    claude.shell(f"mkdir -p env/lib venv; touch env/{mark}; echo 1 | tee env/lib/a.py venv/own.py")
    claude.stop()
    assert view(project).turns[0].paths == ("venv/own.py",)


@pytest.mark.parametrize("limit", ["size", "time"])
def test_a_large_turn_goes_on_in_the_background(repository, claude, monkeypatch, limit):
    claude.prompt()
    claude.edit(repository, FIX, DRIFT)
    with monkeypatch.context() as patch:
        patch.setattr(
            *(deferring, "MAX_EDITS") if limit == "size" else (workspace, "PATIENCE_SECONDS"), 0
        )
        assert "in the background" in claude.stop()
    claude.prompt("Fix apply_discount to round its result")
    claude.edit(repository, (FIX[1], f"round({FIX[1]})"), ("0.20", "0.25"))

    assert "0.25" in claude.stop()
    assert (drift(repository), unchecked(repository)) == (["base = 5.40", "rate = 0.25"], [])


def test_a_turn_whose_hooks_could_not_write_is_not_clean(repository):
    player = Player(repository, CLAUDE)
    player.prompt("Hello")
    player.stop()
    hook = f"ulimit -f 0; exec '{sys.executable}' -P -m undrift hook claude-code"
    payload = player.payload("UserPromptSubmit", prompt=REQUEST, prompt_id="next")
    subprocess.run(["sh", "-c", hook], input=payload.encode(), capture_output=True, check=True)
    repository.edit(FIX, DRIFT)

    assert "a hook failed" in player.stop()["systemMessage"]
    assert "a hook failed" in succeed(repository, "check")
    succeed(repository, "clean", "--damaged")
    assert unchecked(repository) == []


def test_no_secret_leaves_undrift(repository):
    token, password = "ghp_" + "A1b2C3" * 6, "hunter2Blue"
    repository.write(".gitignore", "database.yml\n")
    repository.write("database.yml", f"production:\n  user: app\n  pass: {password}\n  pool: 5\n")
    player = Player(repository, CLAUDE, "--feedback")
    player.prompt(f"{REQUEST}. Push with {token}")
    repository.edit(FIX)
    repository.edit((password, "test"), path="database.yml")

    said = [json.dumps(player.stop()), command(repository, "revert", "--all", "--dry-run").text]
    said += [
        command(repository, "check", "--format", f).text
        for f in ("text", "json", "sarif", "github")
    ]
    said += [
        command(repository, "report", "--format", f).text for f in ("text", "json", "markdown")
    ]
    said += [command(repository, "why", entry.id).text for entry in view(repository).findings]

    assert "database.yml" in said[2]
    assert [text for text in said if token in text or password in text] == []


def test_without_git_on_path_a_revert_works_and_doctor_says_so(repository, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    succeed(repository, "start", REQUEST)
    repository.edit(FIX, DRIFT)
    succeed(repository, "stop")
    succeed(repository, "revert", "--all")
    succeed(repository, "install", "claude-code")

    assert repository.read() == FIXED
    assert "cannot ask git" in command(repository, "doctor").text


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_is_named_as_the_cause(repository, tmp_path, lacking):
    repository.edit(DRIFT)
    repository.commit()
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "-q", f"--filter={lacking}", repository.root.as_uri(), "../clone")
    clone = Project(tmp_path / "clone")

    done = command(clone, "check", "--against", "HEAD~1")

    assert done.code == 2 and "clone is partial" in done.text
    clone.git("fetch", "-q", "--refetch", "--no-filter")
    assert "5.40" in command(clone, "check", "--against", "HEAD~1").text
