"""Whose edit it is, as told by assistants' hooks."""

import time

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST
from tests.workspace.turns import alarms, finding, revert, revert_everything, turn
from undrift.engine.report.model import Severity
from undrift.workspace.enums import Author, Origin
from undrift.workspace.store import health
from undrift.workspace.system import location
from undrift.workspace.workspace import Workspace

TAX_REQUEST = "In tax, set the rate to 0.25"
ELIDED = "# ... rest of the code unchanged ...\n"


@pytest.fixture
def one(project, opened):
    return opened(project).conversation("claude-code", "one")


@pytest.fixture
def two(project, opened):
    return opened(project).conversation("codex", "two")


def use_tool(chat, project, *edits):
    chat.before_tool([project.root / "pricing.py"])
    project.edit(*edits)
    chat.after_tool([project.root / "pricing.py"])


def blame(workspace):
    turns = workspace.view().turns
    return [(t.assistant, e.new.split()[-1]) for t in turns for e in t.findings if e.is_alarm]


def test_two_assistants_answer_for_their_own_edits(project, workspace, one, two):
    one.prompt(REQUEST)
    two.prompt("In shipping_cost, set the base to 5.40 and in tax the rate to 0.25")
    use_tool(two, project, DRIFT)
    use_tool(one, project, FIX, MORE_DRIFT)
    two.stop()
    assert workspace.view().open_turn.assistant == "claude-code"
    one.stop()
    assert blame(workspace) == [("claude-code", "0.25")]


@pytest.mark.parametrize("is_watched", [False, True])
def test_both_requests_count_for_what_no_hook_claims(project, workspace, one, two, is_watched):
    project.write("limits.py", "RETRIES = 3\n")
    one.prompt("In shipping_cost, set the base to 5.40")
    two.prompt(TAX_REQUEST)
    project.edit(MORE_DRIFT, DRIFT)
    project.write("limits.py", "RETRIES = 9\n")
    if is_watched:
        workspace.files_changed(["pricing.py"])
        assert len(alarms(workspace)) == 2
    two.stop()
    one.stop()
    assert alarms(workspace) == [finding(workspace, "RETRIES")]


def test_a_cancelled_turn_neither_stays_open_nor_excuses(project, workspace, one, two):
    one.prompt(TAX_REQUEST)
    two.prompt(REQUEST)
    project.edit(FIX, MORE_DRIFT)
    two.stop()
    assert (blame(workspace), workspace.view().open_turn) == ([("codex", "0.25")], None)


def test_an_assistant_that_outlasts_another_gets_its_writes(project, workspace, one, two):
    one.prompt(REQUEST)
    two.prompt("Explain the tax")
    two.stop()
    project.edit(FIX, DRIFT)
    workspace.files_changed(["pricing.py"])
    one.stop()
    assert (blame(workspace), len(workspace.view().turns)) == ([("claude-code", "5.40")], 2)


def test_a_hook_after_the_tool_alone_claims_what_a_server_saw(project, workspace, one, two):
    one.prompt(REQUEST)
    two.prompt("In shipping_cost, set the base to 5.40")
    project.edit(FIX, DRIFT)
    workspace.files_changed(["pricing.py"])
    one.after_tool([project.root / "pricing.py"])
    assert blame(workspace) == [("claude-code", "5.40")]


@pytest.mark.parametrize("paths", [[], ["pricing.py"]])
def test_a_tool_after_the_stop_event_is_the_turns(project, workspace, one, paths):
    one.prompt(REQUEST)
    one.stop()
    project.edit(MORE_DRIFT)
    one.before_tool([project.root / path for path in paths])
    project.edit(FIX, DRIFT)
    one.after_tool([project.root / path for path in paths])
    assert (blame(workspace), workspace.view().open_turn) == ([("claude-code", "5.40")], None)


@pytest.mark.parametrize("is_watched", [False, True])
def test_writes_are_the_turns_while_a_task_is_pending(project, workspace, one, is_watched):
    one.prompt(REQUEST)
    one.stop(pending=True)
    project.edit(FIX, DRIFT)
    workspace.files_changed(["pricing.py"]) if is_watched else one.resume()
    assert blame(workspace) == [("claude-code", "5.40")]
    assert one.stop()
    project.write("docs/notes.txt", ELIDED)
    workspace.files_changed(["docs/notes.txt"])
    assert {entry.severity for entry in workspace.view().turns[-1].findings} == {Severity.INFO}


def test_with_no_hooks_what_is_suspect_is_flagged(project, workspace):
    workspace.snapshot()
    project.write("pricing.py", FIXED[: FIXED.index("def shipping")] + ELIDED)
    workspace.files_changed(["pricing.py"])
    assert alarms(workspace) and workspace.view().is_request_unknown


def test_a_write_gets_the_request_from_an_assistants_history(project):
    history = [(time.time(), REQUEST)]

    def find_request(_, since):
        return next((text for at, text in reversed(history) if at > since), None)

    with Workspace(project.root, find_request=find_request) as workspace:
        workspace.snapshot()
        for edit in (FIX, DRIFT):
            project.edit(edit)
            workspace.files_changed(["pricing.py"])
        history.append((time.time(), TAX_REQUEST))
        project.edit(MORE_DRIFT)
        workspace.files_changed(["pricing.py"])
        assert [turn.request for turn in workspace.view().turns] == [REQUEST, TAX_REQUEST]
        assert alarms(workspace) == [finding(workspace, "5.40")]


@pytest.mark.parametrize("hook_is_first", [False, True])
def test_a_tool_claims_its_edit_to_a_buffer_but_no_typing(project, workspace, one, hook_is_first):
    typed = PRICING.replace(*MORE_DRIFT)
    edited = typed.replace(*FIX).replace(*DRIFT)
    one.prompt(REQUEST)
    workspace.buffer_changed("pricing.py", typed, Author.USER, made_at=time.time())
    one.before_tool([project.root / "pricing.py"], in_buffer=True)
    made_at = time.time()
    if hook_is_first:
        project.write("pricing.py", edited)
    one.after_tool([project.root / "pricing.py"], in_buffer=True)
    one.stop()
    workspace.buffer_changed("pricing.py", edited, Author.USER, made_at=made_at)
    project.write("pricing.py", edited)
    workspace.buffer_saved("pricing.py", edited)
    assert blame(workspace) == [("claude-code", "5.40")]
    revert_everything(workspace)
    assert project.read() == typed


def test_overwriting_what_the_user_typed_during_the_turn_is_named(project, workspace):
    with turn(workspace):
        workspace.buffer_changed("pricing.py", PRICING.replace(*DRIFT), Author.USER)
        project.edit(DRIFT)
        workspace.buffer_saved("pricing.py", project.read())
        project.write("pricing.py", FIXED.replace(*MORE_DRIFT))
    assert "undoes your recent edit" in finding(workspace, "4.50").reason
    assert "your" not in finding(workspace, "0.25").reason
    workspace.commit(workspace.plan_revert_all())
    assert project.read() == FIXED.replace(*DRIFT)


@pytest.mark.parametrize("edit", [DRIFT, ("    rate =", "    assert amount >= 0\n    rate =")])
def test_git_restore_of_uncommitted_work_is_named(repository, opened, edit):
    repository.edit(edit)
    workspace = opened(repository)
    with turn(workspace):
        repository.git("restore", "pricing.py")
    (entry,) = alarms(workspace)
    assert "your uncommitted edit" in entry.reason
    revert(workspace, entry)
    assert repository.read() == PRICING.replace(*edit)


def test_the_user_can_ask_for_their_edit_to_be_undone(project, workspace):
    workspace.snapshot()
    project.edit(DRIFT)
    with turn(workspace, "Undo what I did to the pricing module"):
        project.write("pricing.py", PRICING)
    assert alarms(workspace) == []


def test_an_assistants_uncommitted_work_is_not_called_the_users(project, workspace):
    with turn(workspace, TAX_REQUEST):
        project.edit(MORE_DRIFT)
    with turn(workspace):
        project.write("pricing.py", FIXED)
    assert "your" not in finding(workspace, "0.20").reason


@pytest.mark.parametrize("origin", [None, Origin.HOOK])
def test_a_formatter_that_runs_after_a_save_raises_nothing(project, workspace, origin):
    workspace.start_turn(REQUEST, origin) if origin else workspace.snapshot()
    typed = PRICING.replace("base = 4.50", "base=( 5.40 )")
    workspace.buffer_changed("pricing.py", typed, Author.USER)
    project.write("pricing.py", typed)
    workspace.buffer_saved("pricing.py", typed)
    project.write("pricing.py", PRICING.replace(*DRIFT))
    workspace.files_changed(["pricing.py"])
    assert [turn.paths for turn in workspace.view().turns] == ([()] if origin else [])


def test_hook_faults_stand_until_that_hook_succeeds_and_need_no_store(project):
    location.store_folder(project.root).mkdir(parents=True)
    (location.store_folder(project.root) / "store.sqlite").write_text("damaged")
    health.record(project.root, "codex", "prompt", "locked\nstore")
    health.record(project.root / "gone", "codex", "", "no JSON")
    assert [fault.fault for fault in health.faults(project.root)] == ["no JSON", "locked store"]
    health.record(project.root, "codex", "stop")
    assert [fault.event for fault in health.faults(project.root)] == ["prompt"]
    health.record(project.root, "codex", "prompt")
    assert (health.faults(project.root), len(health.firings(project.root))) == ([], 2)
    health.forget(project.root, "codex")
    assert health.firings(project.root) == []
