import errno
import shutil
from dataclasses import replace

import pytest

from tests.workspace.project import DRIFT, FIX, FIXED, MORE_DRIFT, PRICING, REQUEST
from tests.workspace.turns import after_span, alarms, finding, revert, revert_everything, turn
from undrift.engine.judge.history import turn_diff
from undrift.engine.report.patch import Patch
from undrift.workspace.enums import Author, Origin
from undrift.workspace.errors import Refused
from undrift.workspace.system import atomic_rename

DRIFTED = FIXED.replace(*DRIFT).replace(*MORE_DRIFT)


@pytest.fixture
def drifted(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT, MORE_DRIFT)
    return workspace


@pytest.mark.parametrize("order", [("5.40", "0.25"), ("0.25", "5.40")])
def test_reverts_leave_the_fix_in_any_order_and_can_be_undone(project, drifted, order):
    for value in order:
        revert(drifted, finding(drifted, value))
    assert (project.read(), alarms(drifted)) == (FIXED, [])
    for _ in order:
        drifted.commit(drifted.plan_undo())
    assert (project.read(), len(alarms(drifted))) == (DRIFTED, 2)
    with pytest.raises(Refused, match="no revert"):
        drifted.plan_undo()


def test_later_edits_survive_a_revert_and_its_undo(project, drifted):
    project.edit(("base = 5.40", "flat = 5.40  # per kg"), ("def apply", "import os\n\ndef apply"))
    entry = finding(drifted, "5.40")
    assert after_span(entry).first_line == 8
    revert(drifted, entry)
    assert "import os" in project.read()
    assert "flat = 4.50  # per kg" in project.read()
    project.edit(("per kg", "per parcel"))
    drifted.commit(drifted.plan_undo())
    assert "flat = 5.40  # per parcel" in project.read()


def test_a_conflict_is_refused_with_its_line(project, drifted):
    entries = alarms(drifted)
    project.edit(("5.40", "6.00"))
    with pytest.raises(Refused, match=r"pricing\.py:6 has been edited"):
        revert(drifted, *entries)
    assert project.read() == DRIFTED.replace("5.40", "6.00")


def test_a_finding_goes_and_comes_back_with_its_change(project, drifted):
    entry = finding(drifted, "5.40")
    project.edit(DRIFT[::-1])
    assert entry.id not in [other.id for other in alarms(drifted)]
    project.edit(DRIFT)
    revert(drifted, entry)
    project.write("pricing.py", f"{DRIFTED}# an editor's undo, then typing\n")
    assert finding(drifted, "5.40").id == entry.id
    revert(drifted, entry)
    assert "4.50" in project.read()


def test_verdicts_survive_a_restart_without_a_new_review(project, drifted, opened, monkeypatch):
    drifted.keep([finding(drifted, "0.25").id])
    before = drifted.view()
    monkeypatch.setattr(turn_diff, "review", None)
    assert opened(project).view() == before
    assert len(before.findings) == 1


def test_a_revert_in_an_open_turn_is_not_judged(project, workspace, monkeypatch):
    workspace.start_turn("Fix apply_discount to use percent", Origin.CLI)
    project.edit(FIX, DRIFT, MORE_DRIFT)
    workspace.refresh()
    other = finding(workspace, "0.25")
    monkeypatch.setattr(turn_diff, "review", None)
    revert(workspace, finding(workspace, "5.40"))
    workspace.files_changed(["pricing.py"])
    workspace.stop_turn()
    assert alarms(workspace) == [other]


@pytest.mark.parametrize("is_open", [True, False])
def test_an_undo_brings_back_a_finding_after_the_turn_was_judged_again(project, workspace, is_open):
    workspace.start_turn(REQUEST, Origin.CLI)
    project.edit(FIX, DRIFT)
    workspace.refresh()
    entry = finding(workspace, "5.40")
    revert(workspace, entry)
    project.edit(MORE_DRIFT)
    workspace.refresh() if is_open else workspace.stop_turn()
    workspace.commit(workspace.plan_undo())
    assert project.read() == DRIFTED
    assert (finding(workspace, "5.40").id, len(alarms(workspace))) == (entry.id, 2)
    workspace.commit(workspace.plan_revert_all())
    assert project.read() == FIXED


def test_an_undo_in_a_buffer_brings_back_such_a_finding_too(project, workspace):
    workspace.start_turn(REQUEST, Origin.CLI)
    project.edit(FIX, DRIFT)
    workspace.refresh()
    revert(workspace, finding(workspace, "5.40"))
    project.edit(MORE_DRIFT)
    workspace.stop_turn()
    plan = workspace.plan_undo({"pricing.py": f"# mine\n{project.read()}"})
    workspace.commit(plan)
    buffers = {"pricing.py": plan.buffer_edits[0].new}
    assert workspace.plan_revert_all(buffers).buffer_edits[0].new == f"# mine\n{FIXED}"


def test_a_change_made_again_gets_a_new_id(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    first = finding(workspace, "5.40")
    project.write("pricing.py", PRICING)
    with turn(workspace):
        project.edit(FIX, DRIFT)
    assert finding(workspace, "5.40").id != first.id


def test_findings_of_several_turns_revert_together(project, workspace):
    with turn(workspace):
        project.edit(FIX, DRIFT)
    with turn(workspace, "In apply_discount, round the result"):
        project.edit(
            ("price * (1 - percent / 100)", "round(price * (1 - percent / 100))"), MORE_DRIFT
        )
    workspace.commit(workspace.plan_revert_all())
    assert project.read() == PRICING.replace(FIX[0], f"round({FIX[1]})")


def test_created_and_deleted_files_and_modes_revert(project, workspace):
    project.write("empty.txt", "")
    for path in ("docs/notes.txt", "pricing.py"):
        (project.root / path).chmod(0o755)
    with turn(workspace):
        shutil.rmtree(project.root / "docs")
        (project.root / "empty.txt").unlink()
        (project.root / "pricing.py").chmod(0o644)
        project.write("blank.txt", "")
        project.write("logo.png", b"\x89PNG\0")
    assert "docs/notes.txt" in workspace.view().absent
    revert_everything(workspace)
    assert {path.name for path in project.root.iterdir()} - {".git"} == {
        *("docs", "empty.txt", "pricing.py")
    }
    for path in ("docs/notes.txt", "pricing.py"):
        assert (project.root / path).stat().st_mode & 0o777 == 0o755
    assert not workspace.view().findings
    workspace.commit(workspace.plan_undo())
    assert (project.root / "logo.png").read_bytes() == b"\x89PNG\0"
    assert not (project.root / "empty.txt").exists()


def test_all_skips_what_it_cannot_revert(project, workspace):
    project.write("copy.py", PRICING.replace("apply_discount", "lower"))
    with turn(workspace):
        project.edit(FIX, DRIFT)
        project.edit(MORE_DRIFT, path="copy.py")
    (project.root / "copy.py").unlink()
    (project.root / "copy.py").symlink_to("pricing.py")
    plan = workspace.plan_revert_all()
    workspace.commit(plan)
    assert project.read() == FIXED
    assert ["symbolic link" in reason for reason in plan.skipped.values()] == [True]


def test_a_read_only_file_is_skipped(project, drifted):
    (project.root / "pricing.py").chmod(0o444)
    assert set(drifted.plan_revert_all().skipped.values()) == {"pricing.py is read-only"}


def test_nothing_is_written_through_a_linked_folder(project, workspace, tmp_path):
    (tmp_path / "outside").mkdir()
    with turn(workspace):
        shutil.rmtree(project.root / "docs")
    (project.root / "docs").symlink_to(tmp_path / "outside")
    with pytest.raises(Refused, match="link"):
        revert_everything(workspace)
    assert not list((tmp_path / "outside").iterdir())


def test_a_stale_plan_is_refused(project, drifted):
    plan = drifted.plan_revert_all()
    project.write("pricing.py", "newer\n")
    with pytest.raises(Refused, match="changed while"):
        drifted.commit(plan)
    assert (project.read(), drifted.view().can_undo) == ("newer\n", False)


def test_a_failed_write_puts_back_the_files_before_it(project, workspace, monkeypatch):
    with turn(workspace):
        project.write("docs/notes.txt", "Closed\n")
        project.edit(DRIFT)
    swap = atomic_rename.swap

    def full_disk(folder, target, other):
        if target == "pricing.py":
            raise OSError(errno.ENOSPC, "No space left on device")
        return swap(folder, target, other)

    monkeypatch.setattr(atomic_rename, "swap", full_disk)
    with pytest.raises(Refused, match="No space"):
        revert_everything(workspace)
    assert project.read("docs/notes.txt") == "Closed\n"
    assert not list(project.root.glob("*-tmp"))


def test_an_unsaved_buffer_is_edited_and_the_disk_is_not(project, drifted):
    buffers = {"pricing.py": f"# mine\n{DRIFTED}".replace("\n", "\r\n")}
    entry = finding(drifted, "5.40", buffers)
    assert after_span(entry).first_line == 7
    plan = drifted.plan_revert([entry.id], buffers)
    (edit,) = plan.buffer_edits
    assert (edit.new, plan.writes) == (edit.old.replace("5.40", "4.50"), ())
    drifted.buffer_changed("pricing.py", edit.new, Author.UNKNOWN)
    drifted.commit(plan)
    assert project.read() == DRIFTED
    assert len(alarms(drifted, {"pricing.py": edit.new})) == 1
    assert len(alarms(drifted)) == 2  # as after closing the buffer without saving
    assert drifted.plan_undo({"pricing.py": edit.new}).buffer_edits[0].new == edit.old


def test_a_file_with_an_unsaved_buffer_is_not_deleted(project, workspace):
    with turn(workspace, request=None):
        project.write("extra.txt", "new\n")
    entry = finding(workspace, "")
    with pytest.raises(Refused, match="save it first"):
        workspace.plan_revert([entry.id], {"extra.txt": "new\n"})


def test_a_finding_with_no_revert_is_skipped_and_goes_once_mended(project, workspace, monkeypatch):
    review = turn_diff.review

    def without_patches(*arguments, context):
        report = review(*arguments, context=context)
        return replace(report, findings=tuple(replace(e, patch=Patch()) for e in report.findings))

    monkeypatch.setattr(turn_diff, "review", without_patches)
    with turn(workspace):
        project.edit(FIX, DRIFT)
    project.edit(("tax", "levy"))
    plan = workspace.plan_revert_all()
    assert (plan.ids, list(plan.skipped)) == ((), [finding(workspace, "5.40").id])
    project.edit(DRIFT[::-1])
    assert not alarms(workspace)


def test_a_file_and_a_folder_that_swapped_places_revert(project, workspace):
    with turn(workspace):
        (project.root / "pricing.py").unlink()
        project.write("pricing.py/part.txt", "part\n")
        shutil.rmtree(project.root / "docs")
        project.write("docs", "flat\n")
    revert_everything(workspace)
    assert project.read() == PRICING
    assert project.read("docs/notes.txt").startswith("Opening")
