"""Drift over many turns: integrity, going back, and the suggestion to review."""

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, PRICING, REQUEST
from tests.workspace.turns import after_span, alarms, finding, revert, turn
from undrift.workspace.enums import Origin
from undrift.workspace.errors import Conflict, Refused
from undrift.workspace.findings.reminders import LONG_CHAIN

TAX = PRICING[PRICING.index("\n\ndef tax") :]
HEADER = '"""Prices."""\n\n\n'


def add_header(project, workspace):
    with turn(workspace, "Add a module docstring to pricing.py") as started:
        project.write("pricing.py", HEADER + project.read())
    return started


def add_note(project, workspace, number):
    with turn(workspace, f"Add note {number} to docs/notes.txt"):
        project.write("docs/notes.txt", f"{project.read('docs/notes.txt')}Note {number}\n")


def rewind(workspace, turn_id, **options):
    workspace.commit(workspace.plan_rewind(turn_id, **options))


def test_an_early_finding_follows_the_text_through_later_turns(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    add_header(project, workspace)
    with turn(workspace, "Rename base to fee in shipping_cost"):
        project.edit(("base", "fee"))
    entry = finding(workspace, "5.40")
    assert project.read().split("\n")[after_span(entry).first_line - 1] == "    fee = 5.40"
    revert(workspace, entry)
    assert project.read() == HEADER + FIXED.replace("base", "fee")


def test_loss_is_split_by_turn_file_and_kind(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    add_note(project, workspace, 1)
    with turn(workspace, "Add a module docstring to pricing.py. Do not touch `tax`."):
        project.write("pricing.py", HEADER + project.read().replace(TAX, ""))
    view = workspace.view()
    slip, clean, loss = view.turns
    assert (slip.files["pricing.py"].deleted, slip.files["pricing.py"].corrupted) == (0, 4)
    assert clean.integrity == 1
    assert loss.tally.corrupted == 0
    assert loss.tally.deleted == pytest.approx(len(TAX), abs=3)
    running = [view.running_integrity[each.id] for each in view.turns]
    assert 1 > running[0] == running[1] > running[2] == view.integrity
    assert view.summary.files["docs/notes.txt"].integrity == 1
    workspace.keep(entry.id for entry in loss.findings)
    assert workspace.view().turns[2].integrity == 1


def test_going_back_takes_whole_turns_and_can_be_undone(project, workspace):
    add_note(project, workspace, 1)
    with turn(workspace) as second:
        project.edit(FIX, DRIFT)
        project.write("new/helper.py", "x = 1\n")
        (project.root / "docs/notes.txt").unlink()
    add_header(project, workspace)
    flagged, text = alarms(workspace), project.read()
    rewind(workspace, second)
    assert project.read() == PRICING
    assert project.read("docs/notes.txt").endswith("Note 1\n")
    assert not (project.root / "new/helper.py").exists()
    view = workspace.view()
    assert [each.is_rewound for each in view.turns] == [False, True, True]
    assert (view.findings, view.turns[1].explained, view.integrity) == ((), (), 1)
    workspace.commit(workspace.plan_undo())
    assert (project.read(), project.read("new/helper.py")) == (text, "x = 1\n")
    assert not (project.root / "docs/notes.txt").exists()
    assert alarms(workspace) == flagged
    assert not any(each.is_rewound for each in workspace.view().turns)


def test_going_back_keeps_the_users_edits_and_earlier_reverts(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    second = add_header(project, workspace)
    revert(workspace, finding(workspace, "5.40"))
    project.edit(("0.20", "0.21"))
    rewind(workspace, second)
    assert project.read() == FIXED.replace("0.20", "0.21")


def test_an_edit_in_the_way_is_dropped_only_by_force_and_undo_returns_it(project, workspace):
    with turn(workspace) as first:
        project.edit(FIX, DRIFT)
    project.edit(("5.40", "6.00"))
    mine = project.read()
    with pytest.raises(Conflict, match=r"pricing\.py:6"):
        workspace.plan_rewind(first)
    rewind(workspace, first, force=True)
    assert project.read() == PRICING
    workspace.commit(workspace.plan_undo())
    assert project.read() == mine


def test_asking_again_after_going_back_flags_only_the_drift(project, workspace):
    for _ in range(2):
        with turn(workspace) as started:
            project.edit(FIX, DRIFT)
        assert [entry.new.strip() for entry in alarms(workspace)] == ["base = 5.40"]
        rewind(workspace, started)
    with turn(workspace, "Try again"):
        project.edit(FIX)
    assert alarms(workspace) == []
    rewind(workspace, workspace.view().turns[0].id)
    assert project.read() == PRICING


def test_going_back_ends_the_open_turn_and_takes_kept_findings(project, workspace):
    started = workspace.start_turn(REQUEST, Origin.CLI)
    project.edit(FIX, DRIFT)
    workspace.refresh()
    workspace.keep([finding(workspace, "5.40").id])
    rewind(workspace, started)
    assert (project.read(), workspace.view().open_turn) == (PRICING, None)
    with pytest.raises(Refused, match="no change"):
        workspace.plan_rewind(started)


def test_the_command_names_turns_by_number_and_says_what_it_cannot_restore(repository):
    repository.undrift("start", REQUEST)
    repository.edit(FIX)
    (repository.root / "link").symlink_to("pricing.py")
    assert "has 1 turn" in repository.undrift("rewind", "2", code=1).stderr
    assert (
        "Would restore pricing.py" in repository.undrift("rewind", "1", "--dry-run", code=1).stdout
    )
    assert repository.read() == FIXED
    assert "Skipped link: a symbolic link" in repository.undrift("rewind", "1", code=1).stdout
    assert repository.read() == PRICING
    repository.undrift("undo")
    assert repository.read() == FIXED


def test_a_critical_turn_suggests_a_review_once_until_there_has_been_one(repository, opened):
    workspace, other = opened(repository), opened(repository)

    def lose(path):
        repository.write(path, "".join(f"Shelf {n} holds the spare parts\n" for n in range(20)))
        with turn(workspace, "Add a line to docs/notes.txt"):
            repository.write(path, "")
            repository.write("docs/notes.txt", repository.read("docs/notes.txt") + "More\n")
        return workspace.suggest_review(workspace.view())

    assert lose("attic.txt").startswith("Turn 1 left only")
    assert other.suggest_review(other.view()) is None
    assert lose("cellar.txt") is None
    other.note_review()
    assert workspace.suggest_review(workspace.view()) is None
    assert lose("shed.txt").startswith("Turn 3 left only")


def test_a_long_chain_suggests_a_review_once(repository, opened):
    workspace, told = opened(repository), []
    for number in range(1, LONG_CHAIN + 3):
        with turn(workspace, "What does this do?"):
            pass
        add_note(repository, workspace, number)
        told += [number] * bool(workspace.suggest_review(workspace.view()))
    assert told == [LONG_CHAIN]
