"""Keeps that can be taken back, and what an editor asks of the workspace."""

import pytest

from tests.workspace.project import DRIFT, FIX, MORE_DRIFT
from tests.workspace.turns import finding, revert, turn
from undrift.engine.report.integrity import Tally
from undrift.workspace.errors import Refused
from undrift.workspace.views import Author


def test_the_last_decision_is_stored_whatever_its_kind(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT, MORE_DRIFT)
    cost, rate = finding(workspace, "5.40"), finding(workspace, "0.25")
    revert(workspace, cost)
    assert workspace.keep([rate.id]) == [rate.id]
    assert workspace.keep([rate.id]) == []

    view, last = workspace.view(), opened(repository).last_decision()
    assert (last.kind, last.ids) == ("keep", (rate.id,))
    assert (view.findings, [entry.id for entry in view.turns[0].kept]) == ((), [rate.id])

    workspace.undo_keeping(last)
    view, last = workspace.view(), workspace.last_decision()
    assert [entry.id for entry in view.findings] == [rate.id]
    assert (last.kind, last.ids) == ("revert", (cost.id,))
    with pytest.raises(Refused, match="was kept"):
        workspace.reopen([rate.id])


def test_reopen_and_check_last_on_the_command_line(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    cost = finding(workspace, "5.40")
    workspace.keep([cost.id])
    assert "5.40" in repository.undrift("reopen", cost.id).stdout
    assert finding(workspace, "5.40").id == cost.id

    with turn(workspace, "Add Saturday to docs/notes.txt"):
        repository.write("docs/notes.txt", repository.read("docs/notes.txt") + "Saturday\n")
    last = repository.check("--last", code=0)
    assert cost.id not in [entry["id"] for entry in last["findings"]]
    assert [each["request"] for each in last["turns"]] == ["Add Saturday to docs/notes.txt"]


def test_changes_are_located_word_by_word_in_the_current_text(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    ids, typed = [finding(workspace, "5.40").id], "# note\n" + repository.read()
    [located] = workspace.locate(ids, ["pricing.py"], {"pricing.py": typed})
    [piece] = located.replacements
    line = typed.splitlines()[piece.span.first_line - 1]
    assert (piece.old, line[piece.span.start_column : piece.span.end_column]) == DRIFT

    repository.edit(DRIFT[::-1])
    assert workspace.locate(ids, ["pricing.py"], {}) == []


@pytest.mark.parametrize("is_seen_first", [False, True])
def test_what_the_user_does_in_a_file_tree_is_no_part_of_a_turn(repository, opened, is_seen_first):
    workspace = opened(repository)
    with turn(workspace):
        (repository.root / "docs").rename(repository.root / "manual")
        repository.write("docs.txt", "By the assistant\n")
        if is_seen_first:
            opened(repository).refresh()
        workspace.user_managed_files(["docs", "manual"])
    assert workspace.view().turns[0].paths == ("docs.txt",)


def test_a_value_that_the_user_only_put_back_is_not_their_edit(repository, opened):
    workspace = opened(repository)
    with turn(workspace):
        repository.edit(FIX, DRIFT)
    restored = repository.read().replace(*DRIFT[::-1])
    workspace.buffer_changed("pricing.py", restored, Author.USER)
    repository.write("pricing.py", restored)
    workspace.buffer_saved("pricing.py", restored)
    with turn(workspace):
        repository.edit(("4.50", "6.10"))
    assert "your" not in finding(workspace, "6.10").reason


@pytest.mark.parametrize(
    ("size", "lost", "is_critical"),
    [(90, 60, False), (500, 120, False), (300, 200, True), (2500, 300, True), (9000, 400, False)],
)
def test_critical_takes_more_than_a_line_of_a_small_file(size, lost, is_critical):
    assert Tally(size, deleted=lost).is_critical == is_critical
