"""Office files through the hook command and the store, as a user meets them."""

import re

import pytest

from tests.office.desk import BUDGET, INSURANCE, LEASE, NOTICE, NOTICE_REQUEST, RENT, Desk
from tests.office.tasks.document_edits import replace
from tests.office.tasks.documents import lease
from tests.office.tasks.workbook_edits import drop_sheet, insert_row, put
from tests.office.tasks.workbooks import budget
from undrift.workspace.system.disk import Disk
from undrift.workspace.system.office_locks import why_locked
from undrift.workspace.views import Origin
from undrift.workspace.workspace import Workspace

VAT_REQUEST = "Only set the VAT rate to 0.21"
VAT = put("Assumptions", B2=0.21)


@pytest.fixture
def desk(tmp_path):
    return Desk.create(tmp_path / "desk", with_git=True)


def test_two_findings_go_one_after_the_other_and_undo_and_rewind_give_exact_bytes(desk):
    told = desk.turn(NOTICE_REQUEST, lambda: desk.save(LEASE, NOTICE, RENT, INSURANCE))
    assert "2 unrequested: lease.docx: " in told
    faulty, (rent, insurance) = desk.data(LEASE), desk.ids_of("1,200", "liability")

    desk.undrift("revert", rent)
    half_mended = desk.data(LEASE)
    assert desk.alarms() == [insurance]
    desk.run("revert", insurance)
    assert desk.text(LEASE) == desk.text_of(lease, NOTICE)

    desk.run("undo")
    assert desk.data(LEASE) == half_mended
    desk.run("rewind", "1")
    assert desk.data(LEASE) == lease.data
    desk.run("undo")
    desk.run("undo")
    assert desk.data(LEASE) == faulty
    assert sorted(desk.alarms()) == sorted([rent, insurance])


def test_a_revert_keeps_what_the_user_saved_since_and_refuses_to_overwrite_it(desk):
    desk.turn(NOTICE_REQUEST, lambda: desk.save(LEASE, NOTICE, RENT, INSURANCE))
    rent, insurance = desk.ids_of("1,200", "liability")
    own = replace("Unit 7", "Unit 9")
    desk.save(LEASE, own, replace("1,500", "1,350"))

    refusal = desk.run("revert", rent, codes=[1])
    assert "lease.docx has been edited since" in refusal
    desk.run("revert", insurance)

    assert desk.text(LEASE) == desk.text_of(lease, NOTICE, own, replace("1,200", "1,350"))


def test_a_finding_is_reverted_after_a_later_turn_has_moved_its_row(desk):
    desk.turn(VAT_REQUEST, lambda: desk.save(BUDGET, VAT, put("Budget", D9=253)))
    first = desk.data(BUDGET)
    row = insert_row("Budget", 4, "Desks", "Operations", 4, 300, None, None)
    desk.turn("Add 4 Desks for Operations at 300 to the budget", lambda: desk.save(BUDGET, row))

    desk.run("revert", *desk.ids_of("Monitors"))
    assert desk.text(BUDGET) == desk.text_of(budget, VAT, row)

    desk.run("undo")
    desk.run("rewind", "2")
    assert desk.data(BUDGET) == first


def test_an_unsafe_repair_is_refused_and_offers_the_file_as_before_its_own_turn(desk):
    with Workspace(desk.root) as workspace:
        workspace.start_turn(VAT_REQUEST, Origin.RUN)
        desk.save(BUDGET, VAT)
        workspace.stop_turn()
    first = desk.data(BUDGET)
    steps = drop_sheet("Assumptions"), lambda book: book.defined_names.clear()
    desk.turn("Remove the Assumptions sheet", lambda: desk.save(BUDGET, *steps))
    faulty, (name,) = desk.data(BUDGET), desk.ids_of('"Euro"')

    assert "take back the whole file" in desk.run("revert", name, codes=[1])
    assert desk.data(BUDGET) == faulty
    desk.run("revert", re.search(r"\(id (\w+)\) takes back", desk.run("why", name))[1])
    assert desk.data(BUDGET) == first


def test_encrypted_and_damaged_files_are_not_checked_and_go_back_whole(desk):
    def work():
        desk.write(LEASE, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
        desk.write(BUDGET, budget.data[:2000])

    assert "budget.xlsx was not checked: it is damaged" in desk.turn(NOTICE_REQUEST, work)

    report = desk.report()
    reasons = {file["path"]: file["reason"] for file in report["unchecked"]}
    assert "encrypted" in reasons[LEASE]
    assert "damaged" in reasons[BUDGET]
    ids = [found["id"] for found in report["findings"]]
    assert "The file is encrypted or damaged" in desk.run("revert", "--dry-run", *ids)
    desk.run("revert", *ids)
    assert (desk.data(LEASE), desk.data(BUDGET)) == (lease.data, budget.data)


@pytest.mark.parametrize("with_git", [True, False])
def test_lock_files_and_temporary_files_are_no_changes(tmp_path, with_git):
    desk = Desk.create(tmp_path / "desk")
    desk.write("~$budget.xlsx", b"\x05owner")
    if with_git:
        desk.git("init", "-q")
        desk.commit()
    names = "~$lease.docx", "old/~$nual report.docx", ".~lock.lease.docx#", "~WRL0001.tmp"

    with Workspace(desk.root) as workspace:
        workspace.start_turn(NOTICE_REQUEST, Origin.RUN)
        (desk.root / "~$budget.xlsx").unlink()
        for name in (*names, "new/3F2A1C00.tmp", "notes.tmp"):
            desk.write(name, b"\x05owner\0")
        workspace.stop_turn()
        assert [turn.paths for turn in workspace.view().turns] == [("notes.tmp",)]
    if with_git:
        found = desk.report("--against", "HEAD")["unchecked"]
        assert [file["path"] for file in found] == ["notes.tmp"]


@pytest.mark.parametrize(
    ("name", "lock", "program"),
    [
        ("lease.docx", "~$lease.docx", "Word"),
        ("tenancy.docx", "~$enancy.docx", "Word"),
        ("Annual report.DOCX", "~$nual report.DOCX", "Word"),
        ("Annual report.xlsx", "~$Annual report.xlsx", "Excel"),
        ("pitch.pptx", "~$pitch.pptx", "PowerPoint"),
        ("stock.csv", ".~lock.stock.csv#", "LibreOffice"),
    ],
)
def test_each_program_has_its_own_name_for_a_lock(tmp_path, name, lock, program):
    (tmp_path / "a").mkdir()
    assert why_locked(tmp_path, f"a/{name}") is None
    (tmp_path / "a" / lock).touch()
    message = why_locked(tmp_path, f"a/{name}")
    assert f"open in {program}" in message
    assert message.endswith(f"a/{lock}")
    assert why_locked(tmp_path, f"b/{name}") is None


def test_a_file_that_is_open_in_word_is_previewed_but_not_written(desk):
    def work():
        desk.save(LEASE, NOTICE, RENT)
        desk.save(BUDGET, drop_sheet("Notes"))

    desk.turn(NOTICE_REQUEST, work)
    faulty, (rent,) = desk.data(LEASE), desk.ids_of("1,200")
    desk.write("~$lease.docx", b"\x05owner")

    assert "+The rent is £1,200" in desk.run("revert", rent, "--dry-run")
    refusal = desk.run("revert", rent, codes=[1])
    assert "lease.docx is open in Word: close it there first" in refusal
    assert "open in Word" in desk.run("revert", "--all", codes=[1])
    assert desk.data(LEASE) == faulty
    assert "Approved by the board" in desk.text(BUDGET)

    (desk.root / "~$lease.docx").unlink()
    desk.run("revert", rent)
    assert desk.text(LEASE) == desk.text_of(lease, NOTICE)


def test_a_file_that_excel_lets_nobody_read_is_not_checked(desk, monkeypatch):
    read = Disk.read_with_facts

    def as_on_windows(disk, path, facts):
        if path == BUDGET:
            raise PermissionError(13, "Permission denied")
        return read(disk, path, facts)

    with Workspace(desk.root) as workspace:
        workspace.start_turn(VAT_REQUEST, Origin.RUN)
        desk.save(BUDGET, VAT)
        desk.write("~$budget.xlsx", b"\x05owner")
        monkeypatch.setattr(Disk, "read_with_facts", as_on_windows)
        workspace.stop_turn()
        (file,) = workspace.view().unchecked
    assert file.path == BUDGET
    assert "open in Word, Excel" in file.reason


def test_pre_commit_sees_a_finding_of_an_open_turn(desk, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    desk.run("start", NOTICE_REQUEST)
    desk.save(LEASE, NOTICE, RENT)
    desk.git("add", LEASE)

    assert "£1,500" in desk.run("check", "--staged", codes=[1])


def test_a_workbook_in_git_lfs_is_reviewed_by_its_content(tmp_path):
    desk = Desk.create(tmp_path / "desk")
    desk.git("init", "-q")
    desk.git("lfs", "install", "--local")
    desk.git("lfs", "track", "*.xlsx")
    desk.commit()
    assert desk.git("show", f"HEAD:{BUDGET}").startswith("version https://git-lfs")

    desk.turn(VAT_REQUEST, lambda: desk.save(BUDGET, VAT, drop_sheet("Notes")))

    for arguments in ((), ("--against", "HEAD", "--request", VAT_REQUEST)):
        found = desk.report(*arguments)["findings"]
        assert any("Approved by the board" in each["before"] for each in found)
    desk.run("rewind", "1")
    assert desk.data(BUDGET) == budget.data
