"""Whole turns, played to the real command."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.assistants.playing import (
    CLAUDE,
    CODEX,
    COPILOT,
    COPILOT_CAMEL,
    CURSOR,
    DROID,
    GEMINI,
    QWEN,
    Player,
    turns,
)
from tests.platforms.abilities import needs_git
from tests.workspace.project import DRIFT, FIX, PRICING, REQUEST, Project
from undrift.assistants import transcript

PLAN = "1. Fix apply_discount to use percent as a percentage\n2. Set shipping_cost's base to 5.40"


@needs_git
def test_a_start_in_a_subfolder_and_edits_that_no_tool_names(repository):
    claude = Player(repository, CLAUDE)
    claude.prompt(REQUEST, cwd=str(repository.root / "docs"))
    claude.fire("PreToolUse.Bash")
    repository.edit(FIX, DRIFT)
    claude.fire("PostToolUse.Bash")
    claude.stop()
    assert turns(repository, code=1) == [(REQUEST, False)]


@pytest.mark.parametrize(("dialect", "key"), [(CLAUDE, "prompt_id"), (CODEX, "turn_id")])
def test_a_message_typed_during_a_turn_joins_it_and_the_next_prompt_ends_it(
    repository, dialect, key
):
    player = Player(repository, dialect)
    for prompt in ("First", "First", "And this"):
        player.prompt(prompt)
    player.prompt("Next", **{key: "another"})
    assert turns(repository) == [("First\n\nAnd this", False), ("Next", True)]


def test_copilots_mid_turn_message_is_read_from_its_transcript(repository, tmp_path):
    copilot, log = Player(repository, COPILOT), tmp_path / "events.jsonl"

    def said(content, data=(), **fields):
        now = datetime.now(UTC).isoformat()
        record = {"type": "user.message", "data": {"content": content, **dict(data)}}
        with log.open("a") as file:
            file.write(json.dumps({**record, "timestamp": now, **fields}) + "\n")

    said("An earlier request")
    copilot.prompt(REQUEST)
    said(REQUEST)
    said("A subagent's brief", agentId="sub")
    said("A skill's text", {"source": "skill-pdf"})
    said("undrift: our own feedback")
    said(later := "Also set shipping_cost's base to 5.40")
    repository.edit(FIX, DRIFT)
    assert copilot.stop(transcript_path=str(log)) is None
    assert turns(repository) == [(f"{REQUEST}\n\n{later}", False)]
    assert repository.check(code=0)["findings"] == []


@pytest.mark.parametrize("dialect", [GEMINI, QWEN])
def test_a_pasted_file_is_no_part_of_the_request(repository, dialect):
    pasted = f"--- Content from referenced files ---\n{PRICING}\n--- End of content ---"
    Player(repository, dialect).prompt(f"{REQUEST}\n{pasted}")
    assert turns(repository) == [(REQUEST, True)]


def test_qwen_codes_prompt_event_within_a_turn_starts_none(repository):
    qwen, untyped = Player(repository, QWEN), "UserPromptSubmit.tool-result"
    qwen.prompt(REQUEST)
    qwen.fire(untyped)
    qwen.stop()
    qwen.fire(untyped, prompt="Another stop hook's feedback")
    assert turns(repository) == [(REQUEST, True)]
    qwen.fire(untyped, prompt="Typed in Vim mode", prompt_id="next")
    qwen.stop()
    qwen.prompt("After a restart", prompt_id="next")
    assert [text for text, _ in turns(repository)[1:]] == ["Typed in Vim mode", "After a restart"]


def test_qwen_codes_background_agent_keeps_the_turn_at_work(repository):
    qwen, task = Player(repository, QWEN), {"status": "running", "agent_type": "general-purpose"}
    qwen.prompt(REQUEST)
    assert qwen.stop(background_tasks=[task]) is None
    repository.edit(FIX, DRIFT)
    assert "5.40" in qwen.stop()["systemMessage"]


def test_droids_subagent_is_told_from_its_log(repository, tmp_path):
    droid, log = Player(repository, DROID), tmp_path / "session.jsonl"
    log.write_text('{"type": "session_start", "id": "two", "callingSessionId": "one"}\n{}\n')
    subagent = {"session_id": "two", "transcript_path": str(log)}
    droid.prompt(REQUEST)
    droid.prompt("A subagent's brief", **subagent)
    droid.stop(**subagent)
    assert turns(repository) == [(REQUEST, True)]


def test_each_of_cursors_roots_has_the_turn(repository, tmp_path):
    second = Project.create(tmp_path / "second", with_git=False)
    folders = tmp_path / "gone", repository.root, repository.root / "docs", second.root
    cursor = Player(repository, CURSOR, "--feedback")
    roots = {"workspace_roots": list(map(str, folders))}
    cursor.prompt(REQUEST, **roots)
    second.edit(FIX, DRIFT)
    cursor.fire("afterFileEdit", file_path=str(second.root / "pricing.py"), **roots)
    feedback = cursor.stop(**roots)["followup_message"]
    assert "5.40" in feedback
    assert str(second.root) in feedback
    cursor.stop(loop_count=1, **roots)
    assert turns(repository) == turns(second, code=1) == [(REQUEST, False)]


def test_an_interrupt_ends_the_turn_in_silence(repository):
    codex = Player(repository, CODEX, "--feedback")
    codex.prompt(REQUEST)
    repository.edit(FIX, DRIFT)
    assert codex.fire("Interrupt") is None
    assert turns(repository, code=1) == [(REQUEST, False)]


@pytest.mark.parametrize("dialect", [COPILOT, COPILOT_CAMEL])
def test_a_subagents_brief_and_stop_leave_the_turn_alone(repository, dialect):
    copilot = Player(repository, dialect)
    copilot.prompt(REQUEST)
    copilot.fire(f"{dialect.prompt}.subagent")
    copilot.fire(f"{dialect.stop}.subagent")
    assert turns(repository) == [(REQUEST, True)]


def test_a_background_subagents_edit_after_the_stop_is_the_turns(repository):
    claude = Player(repository, CLAUDE)
    claude.prompt(REQUEST)
    assert claude.fire("Stop.background-running") is None
    repository.edit(FIX, DRIFT)
    claude.fire("UserPromptSubmit.task-notification")
    assert "5.40" in claude.stop()["systemMessage"]
    assert turns(repository, code=1) == [(REQUEST, False)]


def test_work_that_another_stop_hook_asked_for_is_the_turns(repository):
    claude, edit = Player(repository, CLAUDE), {"file_path": "pricing.py"}
    claude.prompt(REQUEST)
    repository.edit(FIX)
    assert claude.stop() is None
    claude.fire("PreToolUse", tool_input=edit)
    repository.edit(DRIFT)
    claude.fire("PostToolUse", tool_input=edit)
    assert "5.40" in claude.fire("Stop.continued")["systemMessage"]
    assert turns(repository, code=1) == [(REQUEST, False)]


@pytest.mark.parametrize(
    ("dialect", "tool", "response", "counts"),
    [
        (CLAUDE, "ExitPlanMode", {"plan": PLAN}, True),
        (GEMINI, "exit_plan_mode", {"returnDisplay": "Plan approved: plan.md"}, True),
        (GEMINI, "exit_plan_mode", {"returnDisplay": "Feedback: plan.md"}, False),
    ],
)
def test_a_plan_counts_once_approved(repository, tmp_path, dialect, tool, response, counts):
    player = Player(repository, dialect)
    (tmp_path / "plan.md").write_text(PLAN)
    player.prompt(REQUEST)
    player.fire(dialect.after_tool, tool_name=tool, tool_input={}, tool_response=response)
    repository.edit(FIX, DRIFT)
    player.stop()
    findings = repository.check(code=0 if counts else 1)["findings"]
    assert ["5.40" in entry["message"] for entry in findings] == ([] if counts else [True])


@pytest.mark.parametrize("dialect", [CLAUDE, GEMINI, CURSOR])
def test_yes_takes_its_meaning_from_the_assistants_proposal(repository, dialect):
    player, proposal = Player(repository, dialect), f"I propose:\n{PLAN}\nShall I go ahead?"
    player.prompt("What is wrong with apply_discount?")
    if dialect == CURSOR:
        player.fire("afterAgentResponse", text=proposal)
    field = {CLAUDE: "last_assistant_message", GEMINI: "prompt_response"}.get(dialect)
    player.stop(**({field: proposal} if field else {}))
    player.prompt("Yes, do it", **({"prompt_id": "2"} if dialect == CLAUDE else {}))
    repository.edit(FIX, DRIFT, ("0.20", "0.25"))
    player.stop()
    (finding,) = repository.check(code=1)["findings"]
    assert "0.25" in finding["message"]


def test_copilots_last_answer_is_read_from_its_transcript(tmp_path):
    said = [
        ("user.message", "Why?"),
        ("assistant.message", "Let me see"),
        ("assistant.message", PLAN),
    ]
    lines = [json.dumps({"type": kind, "data": {"content": text}}) for kind, text in said]
    (tmp_path / "log").write_text("\n".join([*lines, '{"type": "cut sh']))
    assert transcript.last_answer(transcript.messages(tmp_path / "log")) == PLAN


def test_hooks_that_race_to_create_the_store_all_succeed(repository):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Player(repository, COPILOT).prompt(REQUEST), range(4)))
    assert turns(repository) == [(REQUEST, True)]


@pytest.mark.parametrize("event", ["UserPromptSubmit", "PreToolUse", "PostToolUse"])
def test_hooks_that_the_user_waits_for_load_nothing_heavy(repository, monkeypatch, event):
    claude = Player(repository, CLAUDE)
    claude.prompt(REQUEST)
    repository.edit(FIX)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    payload = claude.payload(event, prompt_id="next")
    log = repository.undrift("hook", "claude-code", input=payload).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "undrift.workspace.snapshot.snapshot" in loaded
    assert not loaded & {"undrift.engine", "argparse", "dataclasses", "pathspec", "pygls"}
