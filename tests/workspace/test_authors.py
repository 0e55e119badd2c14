import time
from concurrent.futures import ThreadPoolExecutor

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST
from tests.workspace.turns import alarms, finding, revert_everything, turn
from undrift.engine.context import Selection
from undrift.engine.judge.history import turn_diff
from undrift.engine.report.model import Severity
from undrift.workspace.enums import Author, Origin
from undrift.workspace.store.turns import QUIET_SECONDS


def type_and_save(project, editor, *replacement):
    text = project.read().replace(*replacement)
    editor.buffer_changed("pricing.py", text, Author.USER)
    project.write("pricing.py", text)
    editor.buffer_saved("pricing.py", text)


def test_typing_between_the_assistants_edits_is_not_drift(project, workspace):
    with turn(workspace):
        project.edit(FIX)
        workspace.files_changed(["pricing.py"])
        type_and_save(project, workspace, *MORE_DRIFT)
        project.edit(DRIFT)
    assert alarms(workspace) == [finding(workspace, "5.40")]
    revert_everything(workspace)
    assert project.read() == PRICING.replace(*MORE_DRIFT)


def test_typing_does_not_cover_a_write_that_no_watcher_has_reported(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
        type_and_save(project, workspace, *MORE_DRIFT)
    assert alarms(workspace) == [finding(workspace, "5.40")]


def test_a_hook_that_sees_a_save_first_knows_it(project, workspace, opened):
    with turn(opened(project)):
        workspace.buffer_changed("pricing.py", PRICING.replace(*DRIFT), Author.USER)
        project.edit(DRIFT)
    assert workspace.view().turns[0].paths == ()


def test_blame_is_taken_back_when_the_last_keystroke_is_reported_late(project, workspace, opened):
    with turn(opened(project)):
        workspace.buffer_changed("pricing.py", PRICING.replace("4.50", "5."), Author.USER)
        project.edit(DRIFT)
    assert workspace.view().turns[0].paths == ("pricing.py",)
    workspace.buffer_saved("pricing.py", project.read())
    assert workspace.view().turns[0].paths == ()


def test_saving_a_reloaded_file_does_not_excuse_the_assistant(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
        workspace.files_changed(["pricing.py"])
        workspace.buffer_changed("pricing.py", project.read() + "x", Author.USER)
        workspace.buffer_saved("pricing.py", project.read())
    assert len(alarms(workspace)) == 1


def test_edits_between_turns_are_the_users(project, workspace):
    with turn(workspace):
        project.edit(FIX)
    project.edit(DRIFT)
    workspace.refresh()
    with turn(workspace):
        pass
    type_and_save(project, workspace, *MORE_DRIFT)
    view = workspace.view()
    assert (len(view.turns), view.findings) == (2, ())


def test_an_unknown_edit_is_info_beside_the_assistants_warning(project, workspace):
    by_assistant = FIXED.replace(*DRIFT)
    buffers = {"pricing.py": by_assistant.replace(*MORE_DRIFT)}
    with turn(workspace, origin=Origin.EDITOR):
        workspace.buffer_changed("pricing.py", by_assistant, Author.ASSISTANT)
        workspace.buffer_changed("pricing.py", buffers["pricing.py"], Author.UNKNOWN)
    assert finding(workspace, "5.40", buffers).severity == Severity.WARNING
    assert finding(workspace, "0.25", buffers).severity == Severity.INFO
    project.write("pricing.py", buffers["pricing.py"])
    workspace.buffer_saved("pricing.py", buffers["pricing.py"])
    assert (len(workspace.view().turns), len(alarms(workspace))) == (1, 1)


def test_an_unknown_edit_that_is_suspect_in_itself_is_an_alarm(workspace):
    text = FIXED[: FIXED.index("def shipping")] + "# ... rest of the code unchanged ...\n"
    with turn(workspace, origin=Origin.EDITOR):
        workspace.buffer_changed("pricing.py", text, Author.UNKNOWN)
    assert alarms(workspace, {"pricing.py": text})


def test_an_outside_write_starts_a_turn_that_ends_by_itself(project, workspace, monkeypatch):
    workspace.snapshot()
    project.edit(FIX, DRIFT)
    workspace.files_changed(["pricing.py"])
    started = workspace.view().open_turn
    assert (started.request, started.origin) == (None, Origin.WRITE)
    assert started.ends_at <= time.time() + QUIET_SECONDS
    monkeypatch.setattr(time, "time", lambda: started.ends_at + 1)
    assert workspace.view().open_turn is None
    workspace.set_request(started.id, REQUEST)
    assert alarms(workspace) == [finding(workspace, "5.40")]


def test_an_outside_write_gives_info_only_where_hooks_are_connected(project, workspace):
    with turn(workspace, origin=Origin.HOOK):
        pass
    project.write("pricing.py", "# ... rest of the code unchanged ...\n")
    workspace.files_changed(["pricing.py"])
    assert {entry.severity for entry in workspace.view().findings} == {Severity.INFO}


def test_a_branch_switch_starts_no_turn(repository, opened):
    repository.git("switch", "-qc", "other")
    repository.edit(DRIFT)
    repository.commit()
    workspace = opened(repository)
    workspace.snapshot()
    repository.git("switch", "-q", "main")
    workspace.files_changed(["pricing.py"])
    assert workspace.view().turns == ()


def test_a_new_session_leaves_findings_behind(project, workspace):
    workspace.start_turn(REQUEST, Origin.CLI)
    project.edit(FIX, DRIFT)
    workspace.new_session()
    assert (workspace.view().turns, workspace.stop_turn()) == ((), None)


def test_the_engine_gets_the_turns_context(project, workspace, monkeypatch):
    contexts, review = [], turn_diff.review

    def spy(*arguments, context):
        contexts.append(context)
        return review(*arguments, context=context)

    monkeypatch.setattr(turn_diff, "review", spy)
    with turn(workspace, "First"):
        pass
    second = workspace.start_turn(REQUEST, Origin.EDITOR, selection=Selection("pricing.py", 1, 2))
    project.edit(FIX)
    with turn(workspace, "Third"):
        project.write("docs/notes.txt", "Monday only\n")
    workspace.view()
    (context,) = (context for context in contexts if context.selection)
    assert (context.selection.last_line, context.earlier_prompts) == (2, ["First"])
    assert context.files.read("docs/notes.txt") == b"Opening hours\nMonday to Friday\n"
    assert context.files.read("../outside") is None
    assert list(context.files.search("Monday", 5)) == ["docs/notes.txt"]
    assert workspace.text_before(second, "pricing.py") == PRICING


def test_threads_and_processes_share_one_store(project, workspace, opened):
    workspace.start_turn(REQUEST, Origin.CLI)
    project.edit(FIX, DRIFT)

    def look(other):
        other.files_changed(["pricing.py"])
        return tuple(entry.id for entry in alarms(other))

    with ThreadPoolExecutor(6) as pool:
        (ids,) = set(pool.map(look, [workspace, opened(project), opened(project)] * 2))
    assert len(ids) == 1
