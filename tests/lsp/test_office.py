"""Office files in the language server: as text for a client that asks, and harmless to the rest."""

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.office.desk import BUDGET, LEASE, NOTICE, NOTICE_REQUEST, RENT, Desk
from tests.office.tasks.documents import lease
from tests.office.tasks.workbook_edits import delete_rows

pytestmark = pytest.mark.asyncio

TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


@pytest.fixture
def desk(tmp_path):
    return Desk.create(tmp_path / "desk")


async def test_a_client_gets_both_versions_as_text_with_the_places_in_it(launch, desk):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.experimental = {"undriftMarks": True}
    editor = await launch(desk.root, capabilities=capabilities)

    def ask(message, path):
        uri = (desk.root / path).as_uri()
        return editor.client.protocol.send_request_async(f"undrift/{message}", {"uri": uri})

    await editor.run("startTurn", request=NOTICE_REQUEST)
    desk.save(LEASE, NOTICE, RENT)
    desk.save(BUDGET, delete_rows("Budget", "Cleaning"))
    await editor.run("endTurn")

    files = {file.path: file for file in editor.status.folders[0].turns[0].files}
    assert [file.office for file in files.values()] == [True, True]
    (rent,), now = files[LEASE].findings, await ask("officeText", LEASE)
    assert now.text.split("\n")[rent.range.start.line].startswith("The rent is £1,500")
    assert sorted(mark.verdict for mark in now.changes) == ["requested", "unrequested"]
    assert [each.data for each in editor.diagnostics(desk.root / LEASE)] == [
        {"id": rent.id, "office": True}
    ]
    old, new = [(await ask(m, BUDGET)).text.split("\n") for m in ("snapshotText", "officeText")]
    assert [line.split()[1] for line in {*old} ^ {*new}] == ["Cleaning"]

    (preview,) = (await editor.run("revert", ids=[rent.id], dryRun=True)).files
    assert preview["now"] == now.text
    assert preview["reverted"] == desk.text_of(lease, NOTICE)

    desk.write(LEASE, lease.data[:500])
    assert (await ask("officeText", LEASE)).text is None


async def test_a_plain_editor_that_lists_the_zip_reverts_on_disk(launch, desk):
    editor, file = await launch(desk.root), desk.root / LEASE
    await editor.open(file, text='" zip.vim\nword/document.xml\n')
    editor.replace(file, "zip.vim", "zip.vim, browsing")

    await editor.run("startTurn", request=NOTICE_REQUEST)
    desk.save(LEASE, NOTICE, RENT)
    await editor.run("endTurn")

    (diagnostic,) = editor.diagnostics(file)
    assert diagnostic.range == TOP
    assert (await editor.quick_fix(file, diagnostic)).ok
    assert desk.text(LEASE) == desk.text_of(lease, NOTICE)
    assert (editor.edits, editor.status.count, editor.status.folders[0].notes) == ([], 0, [])
