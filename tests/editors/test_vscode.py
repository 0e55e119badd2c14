"""The packaged extension in real VS Code. All tests share one editor, and each opens a window.

With UNDRIFT_SCREENSHOT=docs/images/vscode.png, the first test saves the README's picture.
"""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.editors.code_server import running_editor
from tests.editors.workbench import START_TIMEOUT_MS, Window
from tests.office import desk as office
from tests.office.tasks.workbook_edits import put
from tests.workspace.project import Project

REQUEST = "In apply_discount, change 10 to 100"
STRICT_REQUEST = "Only change apply_discount: 10 must be 100"
PRICING = b'''\
"""Prices for the shop."""


def apply_discount(price, percent):
    return price - price * percent / 10


def shipping_cost(weight):
    if weight <= 2:
        return 4.50
    return 9.00


def total(prices):
    subtotal = sum(prices)
    # Round once, at the end, or the invoice is a cent off.
    return round(subtotal, 2)
'''
TESTS = b"""\
from pricing import shipping_cost, total


def test_heavy_parcel():
    assert shipping_cost(5) == 9.00


def test_light_parcel():
    assert shipping_cost(1) == 4.50


def test_total():
    assert total([1, 2]) == 3
"""
COMMENT = b"    # Round once, at the end, or the invoice is a cent off.\n"
LOST_TEST = b"def test_light_parcel():\n    assert shipping_cost(1) == 4.50\n\n\n"
FIXED = PRICING.replace(b"/ 10", b"/ 100")
FIXED_WITH_NEW_COST = FIXED.replace(b"4.50", b"5.40")


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    # Playwright's event loop must be gone before other modules' asyncio tests start.
    with running_editor(tmp_path_factory.mktemp("editor")) as editor:
        yield editor


@pytest.fixture
def open_window(editor, tmp_path):
    windows = []

    def open_window(target, **options):
        windows.append(Window(editor, target, **options))
        return windows[-1]

    yield open_window
    for window in windows:
        window.page.screenshot(path=tmp_path / "last.png")
        window.page.close()
    print(f"The window at the end: {tmp_path / 'last.png'}\n{log_of(editor)}")


def log_of(editor):
    """The log of the window that was opened last."""
    logs = editor.data.glob("logs/*/*/undrift.undrift/undrift.log")
    return max(logs, key=lambda log: log.parent.stat().st_mtime).read_text()


def make_shop(folder):
    folder.mkdir()
    (folder / "pricing.py").write_bytes(PRICING)
    (folder / "test_pricing.py").write_bytes(TESTS)
    return folder


def test_three_unrequested_changes_go_in_a_click_each_and_the_fix_stays(
    editor, open_window, tmp_path
):
    shop = make_shop(tmp_path / "shop")
    pricing, tests = shop / "pricing.py", shop / "test_pricing.py"
    is_first_start = not (editor.storage / "environments").exists()
    picture = os.environ.get("UNDRIFT_SCREENSHOT")
    window = open_window(shop, scale=2 if picture else 1)
    page = window.page
    if is_first_start:
        progress = window.notifications.filter(has_text="Setting up undrift")
        expect(progress).to_be_visible(timeout=START_TIMEOUT_MS)
    window.wait_until_watching()
    assert f"Using the undrift from the extension: {editor.data}" in log_of(editor)
    window.status.click()
    expect(window.sidebar).to_contain_text("undrift is watching")

    window.open("pricing.py")
    window.start_turn(REQUEST)
    pricing.write_bytes(FIXED_WITH_NEW_COST.replace(COMMENT, b""))
    tests.write_bytes(TESTS.replace(LOST_TEST, b""))
    window.expect_status("assistant working, 3 unrequested")
    window.run("undrift: End Turn")
    window.expect_status("3 unrequested")
    expect(window.squiggles).to_have_count(2)
    expect(page.locator('[id="status.problems"]')).to_have_attribute("aria-label", "Warnings: 3")
    for text in (REQUEST, "5.40", "Round once", "test_light_parcel"):
        expect(window.row(text)).to_be_visible()
    if picture:
        save_picture(window, picture)

    expect(window.lost_lines.locator("samp")).to_contain_text("# Round once")
    window.run("undrift: Open the Turn's Changes")
    diff = page.locator(".multiDiffEntry").first
    expect(diff.locator(".editor.original")).to_contain_text("4.50")
    expect(diff.locator(".editor.modified")).to_contain_text("5.40")

    window.choose_in_menu("5.40", "Preview the Revert")
    window.expect_tab("Preview")
    expect(page.locator(".editor-instance .editor.modified")).to_contain_text("4.50")
    window.choose_in_menu("5.40", "Show as a Redline")
    window.expect_tab("redline")
    expect(window.text.filter(has_text="4.505.40")).to_be_visible()

    window.row("5.40").click()
    expect(page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 10, Col 16")
    page.locator(".codelens-decoration a", has_text="Revert").click()
    window.expect_status("2 unrequested")
    window.expect_bytes(pricing, FIXED.replace(COMMENT, b""))

    window.expect_tab("test_pricing.py")  # A decision moves on.
    window.row("Round once").click()
    window.lost_lines.filter(has_text="Round once").get_by_text("Revert").click()
    window.expect_status("1 unrequested")
    window.expect_bytes(pricing, FIXED)

    window.expect_tab("test_pricing.py")
    window.press_in_row("test_light_parcel", "Keep")
    window.expect_status("clean")
    expect(window.notifications).to_have_count(0)

    # Undo takes back the keep, and not the revert before it.
    page.reload(timeout=START_TIMEOUT_MS)
    expect(window.status).to_have_text("undrift: clean", timeout=START_TIMEOUT_MS)
    window.run("undrift: Undo Last Decision")
    expect(window.notifications).to_contain_text("Undid the keep of 1 change: Lost test")
    window.expect_status("1 unrequested")
    assert pricing.read_bytes() == FIXED
    window.press_in_row("test_light_parcel", "Revert")
    window.expect_status("clean")
    window.expect_bytes(tests, TESTS)

    window.row(re.compile(r"^Requested")).click()
    window.press_in_row("Changed 10 to 100", "Revert")
    window.expect_bytes(pricing, PRICING)
    expect(page.locator(".tab.dirty")).to_have_count(0)


def save_picture(window, path):
    size = window.page.viewport_size
    window.page.set_viewport_size({"width": 1100, "height": 600})
    window.row(re.compile(r"^Requested")).click()
    expect(window.row("Changed 10 to")).to_be_visible()  # The list reuses rows as it unfolds.
    window.row("5.40").click()
    expect(window.page.locator(".codelens-decoration a").first).to_be_visible()
    expect(window.page.locator('[id="status.extensionMessage"]')).to_be_hidden()
    window.page.screenshot(path=path)
    window.row(re.compile(r"^Requested")).click()
    expect(window.row("Changed 10 to")).to_have_count(0)
    window.page.set_viewport_size(size)


TREES = "alder birch cedar elm fir hazel larch maple oak pine rowan spruce teak willow yew"


def sizes(tree, width, height):
    return (
        f"def {tree}_width():\n    return {width}\n\n\ndef {tree}_height():\n    return {height}\n"
    )


def test_twenty_changes_in_fifteen_files_by_keyboard(open_window, tmp_path):
    forest, trees = Project(tmp_path / "forest"), list(enumerate(TREES.split()))
    for n, tree in trees:
        forest.write(f"{tree}.py", sizes(tree, 11 + n, 41 + n))
    window = open_window(forest.root)
    keyboard = window.page.keyboard
    window.wait_until_watching()
    window.start_turn("The sizes look off to me, could you have a look?")
    for n, tree in trees:
        forest.write(f"{tree}.py", sizes(tree, 201 + 3 * n, 701 + 7 * n if n < 5 else 41 + n))
    window.run("undrift: End Turn")
    window.expect_status("20 to review")
    expect(window.notifications).to_have_count(0)

    window.run("undrift: Go to Next Change")
    rows = window.row(re.compile(r"^Changed"))
    expect(rows).to_have_count(20)
    order = [re.match(r"Changed (\d+) to (\d+)", row).groups() for row in rows.all_inner_texts()]
    expect(window.selected_row).to_contain_text(f"to {order[0][1]}")
    expect(window.text).to_contain_text(order[0][1])
    expect(window.squiggles).to_have_count(0)

    # In the code, with no wait between the keys. One keep is a slip, and is undone.
    for key in ["j", "k", "y", "u", *"ny" * 5]:
        keyboard.press(f"Alt+{key}")
    window.expect_status("10 to review")
    expect(window.selected_row).to_contain_text(f"to {order[10][1]}")
    expect(window.text).to_contain_text(order[10][1])

    # In the list, where an arrow key moves without selecting.
    window.run("undrift: Focus on Review View")
    expect(window.sidebar.locator(".monaco-list:focus-within")).to_have_count(1)
    for key in ("Home", "ArrowDown", "ArrowDown", "ArrowDown"):
        keyboard.press(key)
    for key in "yn" * 5:
        keyboard.press(f"Alt+{key}")
    window.expect_status("clean")
    expect(window.sidebar.locator(".monaco-list:focus-within")).to_have_count(1)
    values = re.findall(r"\d+", "".join(forest.read(f"{tree}.py") for _, tree in trees))
    assert {pair[n % 2] for n, pair in enumerate(order)} <= set(values)


def test_work_in_the_explorer_and_by_hand_is_the_users(open_window, tmp_path):
    shop = Project(make_shop(tmp_path / "shop"))
    shop.write("old.txt", "Opening hours\n")
    window = open_window(shop.root)
    page, keyboard = window.page, window.page.keyboard
    window.wait_until_watching()

    def name_it(name):
        window.sidebar.locator("input").fill(name)
        keyboard.press("Enter")
        expect(window.row(name)).to_be_visible()

    window.start_turn(REQUEST)
    shop.write("pricing.py", FIXED)
    window.row("old.txt").click()
    window.row("old.txt").press("F2")
    name_it("hours.txt")
    window.open("test_pricing.py")
    window.go_to_line(5)
    keyboard.press("Control+Shift+K")
    keyboard.press("Delete")
    keyboard.press("Control+h")
    page.get_by_role("textbox", name="Find", exact=True).fill("total")
    page.get_by_role("textbox", name="Replace", exact=True).fill("amount")
    expect(page.locator(".matchesCount")).to_contain_text("of 3")
    keyboard.press("Control+Alt+Enter")
    expect(window.text).to_contain_text("test_amount")
    keyboard.press("Control+s")
    expect(page.locator(".tab.dirty")).to_have_count(0)
    window.run("undrift: End Turn")
    window.expect_status("clean")
    by_hand = shop.read("test_pricing.py")

    window.sidebar.hover()
    window.sidebar.get_by_role("button", name="New File...").click()
    name_it("mine.txt")
    window.expect_tab("mine.txt")
    window.text.click()
    keyboard.type("Mine")
    keyboard.press("Control+s")
    window.expect_bytes(shop.root / "mine.txt", b"Mine")

    window.run("undrift: Go Back to Before a Turn")
    expect(page.locator(".quick-input-list .monaco-list-row")).to_have_count(1)
    window.choose("Turn 1")
    page.locator(".monaco-dialog-box").get_by_role("button", name="Go Back").click()
    window.expect_bytes(shop.root / "pricing.py", PRICING)
    kept = [shop.read(name) for name in ("mine.txt", "hours.txt", "test_pricing.py")]
    assert kept == ["Mine", "Opening hours\n", by_hand]

    window.run("Terminal: Create New Terminal")
    expect(page.locator(".terminal .xterm-helper-textarea")).to_be_focused()
    keyboard.type("undrift undo\n")
    window.expect_bytes(shop.root / "pricing.py", FIXED)


def test_a_second_root_with_a_deleted_file(open_window, tmp_path):
    first, second = make_shop(tmp_path / "first"), make_shop(tmp_path / "second root é")
    workspace = tmp_path / "both.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"path": first.name}, {"path": second.name}]}))
    window = open_window(workspace)
    window.wait_until_watching()
    window.status.click()

    window.start_turn(STRICT_REQUEST)
    (second / "pricing.py").write_bytes(FIXED_WITH_NEW_COST)
    (second / "test_pricing.py").unlink()
    window.run("undrift: End Turn")
    window.expect_status("2 unrequested")
    expect(window.row("in progress")).to_have_count(0)  # or the rows move under the mouse
    expect(window.row(second.name)).to_contain_text("2 unrequested changes")
    expect(window.row(first.name)).to_have_count(0)

    window.page.locator('[id="status.problems"]').click()
    window.page.locator(".markers-panel").get_by_text("Deleted test_pricing.py").click()
    expect(window.text).to_contain_text("test_light_parcel")

    window.press_in_row("5.40", "Keep")
    window.expect_status("1 unrequested")
    window.expect_tab("snapshot ↔ deleted")
    window.run("undrift: Revert All")
    expect(window.notifications.filter(has_text="Reverted 1 change: Deleted")).to_be_visible()
    window.expect_status("clean")
    window.expect_bytes(second / "test_pricing.py", TESTS)
    assert (second / "pricing.py").read_bytes() == FIXED_WITH_NEW_COST
    assert (first / "pricing.py").read_bytes() == PRICING

    window.answer("Undo")
    window.expect_status("1 unrequested")
    window.run("undrift: Mark the Turn Reviewed")
    window.expect_status("clean")

    window.run("undrift: New Session")
    window.expect_status("watching")


def test_two_roots_of_one_repository_count_once_and_share_a_snapshot(open_window, tmp_path):
    repository = Project(tmp_path / "repository")
    repository.write("docs/notes.txt", "Opening hours\n")
    repository.write("shop/logo.png", b"\x89PNG\0")
    repository.write("shop/pricing.py", PRICING)
    repository.git("init", "-q")
    repository.commit()
    workspace = tmp_path / "both.code-workspace"
    roots = [{"path": f"repository/{name}"} for name in ("docs", "shop")]
    workspace.write_text(json.dumps({"folders": roots}))
    window = open_window(workspace)
    window.wait_until_watching()
    window.status.click()

    window.start_turn(REQUEST)
    repository.write("shop/pricing.py", FIXED_WITH_NEW_COST)
    window.run("undrift: End Turn")
    window.expect_status("1 unrequested")
    window.open("pricing.py")
    expect(window.squiggles).to_have_count(1)
    window.press_in_row("5.40", "Revert")
    window.expect_status("clean")
    window.expect_bytes(repository.root / "shop/pricing.py", FIXED)
    window.run("undrift: Compare with Snapshot")
    window.expect_tab("pricing.py (snapshot ↔ now)")
    expect(window.page.locator(".editor.original")).to_contain_text("apply_discount")

    window.start_turn(REQUEST)
    repository.write("shop/extra.txt", "Something else\n")
    (repository.root / "shop/logo.png").unlink()
    window.row("Deleted shop/logo.png").click()
    expect(window.notifications).to_contain_text("logo.png was a binary file")
    window.open("extra.txt")
    window.run("undrift: Compare with Snapshot")
    window.expect_tab("extra.txt (absent ↔ now)")


def test_the_selection_is_the_scope_and_typing_is_not_drift(open_window, tmp_path):
    pricing = make_shop(tmp_path / "shop") / "pricing.py"
    window = open_window(pricing.parent)
    keyboard = window.page.keyboard
    window.wait_until_watching()
    window.status.click()
    window.open("pricing.py")

    window.go_to_line(10)
    keyboard.press("Shift+End")
    request = "Update this $(bug) [now](command:undrift.showLog)"
    window.start_turn(request, limit="Only line 10 of pricing.py")
    expect(window.row(request)).to_be_visible()
    pricing.write_bytes(FIXED_WITH_NEW_COST)
    expect(window.row("apply_discount").locator(".codicon-error")).to_be_visible()

    window.go_to_line(11)
    keyboard.press("End")
    keyboard.type("5")
    keyboard.press("Control+s")
    window.expect_bytes(pricing, FIXED_WITH_NEW_COST.replace(b"9.00", b"9.005"))
    window.run("undrift: End Turn")
    expect(window.row("in progress")).to_have_count(0)
    expect(window.row("9.005")).to_have_count(0)

    window.press_in_row("apply_discount", "Revert")
    expect(window.row("apply_discount")).to_have_count(0)
    window.expect_bytes(pricing, PRICING.replace(b"4.50", b"5.40").replace(b"9.00", b"9.005"))


def test_the_request_can_be_typed_afterwards(open_window, tmp_path):
    shop = Project(make_shop(tmp_path / "shop"))
    shop.git("init", "-q")
    shop.commit()
    window = open_window(shop.root)
    window.wait_until_watching()
    window.status.click()
    expect(window.request_unknown).to_be_hidden()

    shop.write("pricing.py", FIXED_WITH_NEW_COST)
    expect(window.request_unknown).to_have_text("request unknown")
    expect(window.status).not_to_contain_text("unrequested")
    window.request_unknown.click()
    window.page.get_by_placeholder("What did you ask").fill(REQUEST)
    window.page.keyboard.press("Enter")
    expect(window.status).to_contain_text("1 unrequested")
    expect(window.request_unknown).to_be_hidden()
    expect(window.row(REQUEST)).to_be_visible()

    # The user's own commit archives the finding.
    window.run("undrift: End Turn")
    window.expect_status("1 unrequested")
    shop.commit()
    window.expect_status("clean")
    window.run("undrift: Revert an Archived Finding")
    window.choose("5.40")
    window.expect_bytes(shop.root / "pricing.py", FIXED)


@pytest.fixture
def claude_settings(editor):
    """The settings of a user who has Claude Code, and has not had the offer yet."""
    settings = Path(editor.environment["HOME"], ".claude/settings.json")
    settings.parent.mkdir()
    settings.write_text('{"theme": "dark"}\n')
    (editor.storage / "offered").unlink()
    yield settings
    shutil.rmtree(settings.parent)
    (editor.storage / "offered").touch()


def fire_hook(editor, settings, folder, event, **fields):
    """Runs the installed command as Claude Code would."""
    (group,) = json.loads(settings.read_text())["hooks"][event]
    payload = {"session_id": "s", "prompt_id": "p", "cwd": str(folder), "hook_event_name": event}
    subprocess.run(
        ["sh", "-c", group["hooks"][0]["command"]],
        input=json.dumps(payload | fields).encode(),
        cwd=folder,
        env=editor.environment,
        check=True,
    )


def test_the_offer_connects_an_assistant_and_typing_in_its_turn_is_not_drift(
    editor, claude_settings, open_window, tmp_path
):
    pricing = make_shop(tmp_path / "shop") / "pricing.py"
    untouched = claude_settings.read_bytes()
    window = open_window(pricing.parent)
    keyboard = window.page.keyboard
    window.wait_until_watching()
    expect(window.notifications.filter(has_text="Connect undrift")).to_contain_text("Claude Code")
    window.answer("Review and Connect")
    expect(window.text).to_contain_text("UserPromptSubmit")
    assert claude_settings.read_bytes() == untouched
    window.choose("Connect Claude Code")
    expect(window.notifications.filter(has_text="is connected to Claude Code")).to_be_visible()
    assert str(editor.storage / "current") in claude_settings.read_text()

    window.open("pricing.py")
    fire_hook(editor, claude_settings, pricing.parent, "UserPromptSubmit", prompt=REQUEST)
    pricing.write_bytes(FIXED_WITH_NEW_COST)
    window.expect_status("assistant working, 1 unrequested")
    window.go_to_line(11)
    keyboard.press("End")
    keyboard.type("5")
    keyboard.press("Control+s")
    window.expect_bytes(pricing, FIXED_WITH_NEW_COST.replace(b"9.00", b"9.005"))
    fire_hook(editor, claude_settings, pricing.parent, "Stop")
    window.expect_status("1 unrequested")
    window.run("undrift: Revert All")
    window.expect_status("clean")
    window.expect_bytes(pricing, FIXED.replace(b"9.00", b"9.005"))

    fire_hook(editor, claude_settings, pricing.parent, "Stop", hook_event_name=None)
    window.hook_failed.click()
    window.expect_tab("undrift doctor")
    expect(window.text).to_contain_text("names no event")
    expect(window.notifications.filter(has_text="what to do")).to_be_visible()
    fire_hook(editor, claude_settings, pricing.parent, "UserPromptSubmit", prompt="Go on")
    expect(window.hook_failed).to_be_hidden()

    window.run("undrift: Disconnect Assistants")
    window.choose("For all my projects")
    window.expect_tab("undrift uninstall")
    assert claude_settings.read_bytes() == untouched


def test_the_offer_is_made_once_and_the_walkthrough_connects_later(
    claude_settings, open_window, tmp_path
):
    shop, untouched = make_shop(tmp_path / "shop"), claude_settings.read_bytes()
    window = open_window(shop)
    window.wait_until_watching()
    window.answer("Learn More")
    walkthrough = window.page.locator(".gettingStartedSlideDetails")
    expect(walkthrough).to_contain_text("Get started with undrift")
    walkthrough.get_by_role("button", name="Connect Assistants").click()
    window.choose("Only for shop")
    window.choose("Tell the assistant too")
    expect(window.text).to_contain_text("UserPromptSubmit")
    window.page.keyboard.press("Escape")

    # Claude Code is still not connected, so only the earlier offer keeps this window quiet.
    window = open_window(shop)
    window.wait_until_watching()
    window.run("undrift: Connect Assistants")
    window.choose("Only for shop")
    window.choose("Tell the assistant too")
    expect(window.text).to_contain_text("UserPromptSubmit")
    expect(window.notifications).to_have_count(0)
    assert not (shop / ".claude").exists()
    window.choose("Connect Claude Code")
    expect(window.notifications.filter(has_text="is connected to Claude Code")).to_be_visible()
    assert "--feedback" in (shop / ".claude/settings.local.json").read_text()
    assert claude_settings.read_bytes() == untouched


LINT = """\
import pathlib, sys
lines = pathlib.Path("pricing.py").read_text().splitlines()
found = [f"pricing.py:{n}: unknown price" for n, line in enumerate(lines, 1) if "5.40" in line]
sys.exit("\\n".join(found) or None)
"""


def test_a_session_from_the_status_bar_to_the_report_and_back(open_window, tmp_path):
    shop = Project(make_shop(tmp_path / "shop"))
    command = f"{shlex.quote(sys.executable)} lint.py # [a](command:undrift.showLog)"
    shop.write("lint.py", LINT)
    shop.write("stock.txt", "".join(f"Shelf {n} holds spare parts\n" for n in range(20)))
    shop.write(".undrift.toml", f'[checks]\nlint = "{command}"\n')
    window = open_window(shop.root)
    page, status = window.page, window.status
    window.wait_until_watching()
    status.click()

    window.start_turn(REQUEST)
    shop.write("pricing.py", FIXED_WITH_NEW_COST)
    window.run("undrift: End Turn")
    question = window.notifications.filter(has_text="with your rights")
    expect(question).to_contain_text(command)
    expect(question.locator("a")).to_have_count(0)
    window.answer("Approve")
    window.expect_status("1 unrequested, 1 check failed")
    window.row("unknown price").click()
    expect(page.locator('[id="status.editor.selection"]')).to_contain_text("Ln 10")

    request = "Rename test_total | [to](command:undrift.undo) <b>test_sum</b>"
    window.start_turn(request, limit="Anywhere")  # The click left its line selected.
    shop.write("test_pricing.py", TESTS.replace(b"t_total", b"t_sum"))
    shop.write("stock.txt", "")
    window.run("undrift: End Turn")
    window.answer("Open Report")
    report = page.frame_locator("iframe.webview").frame_locator("#active-frame").locator("body")
    expect(report).to_contain_text(request)
    expect(report).to_have_css("color-scheme", "dark")
    report.locator("table a").last.click()
    expect(report.locator("h3", has_text="Turn 2")).to_be_in_viewport()

    status.hover()
    tooltip = page.locator(".workbench-hover")
    expect(tooltip.locator("tr").last).to_have_text(re.compile(r"2.*<b>test.*%.*critical", re.S))
    expect(tooltip.locator("a")).to_have_count(3)
    report.get_by_text("Go back to before this turn").last.click()
    dialog = page.locator(".monaco-dialog-box")
    expect(dialog).to_contain_text("Restore test_pricing.py")
    dialog.get_by_role("button", name="Go Back").click()
    window.expect_bytes(shop.root / "test_pricing.py", TESTS)
    expect(report).to_contain_text("rewound")
    window.answer("Undo")
    expect(report).not_to_contain_text("rewound")
    assert "test_sum" in shop.read("test_pricing.py")

    window.reload_with_tab("undrift.report")
    cost = report.locator("article", has_text="5.40")
    cost.get_by_role("link", name="Keep").click(timeout=START_TIMEOUT_MS)
    expect(cost).to_have_count(0)
    window.answer("Undo")
    expect(cost).to_have_count(1)

    window.run("Preferences: Toggle between Light/Dark Themes")
    expect(report).to_have_css("color-scheme", "light")
    window.run("Preferences: Toggle between Light/Dark Themes")
    expect(report).to_have_css("color-scheme", "dark")

    cost.get_by_role("link", name="pricing.py:10").click()
    window.expect_tab("pricing.py")
    window.go_to_line(5)
    page.keyboard.press("End")
    page.keyboard.type("0")
    window.choose_in_menu(REQUEST, "Go Back to Before This Turn")
    expect(dialog).to_contain_text("pricing.py:5 has been edited since")
    dialog.get_by_role("button", name="Go Back Anyway").click()
    expect(window.text).not_to_contain_text("5.40")
    page.keyboard.press("Control+s")
    window.expect_bytes(shop.root / "pricing.py", PRICING)


def test_choosing_the_executable_and_losing_the_server(editor, open_window, tmp_path, request):
    on_path, pid_file = editor.bin / "undrift", tmp_path / "pid"
    installed = Path(sys.executable).with_name("undrift")
    # The extension runs other commands beside the server.
    note_pid = f'[ "$1" = server ] && echo $$ > "{pid_file}"'
    on_path.write_text(f'#!/bin/sh\n{note_pid}\nexec "{installed}" "$@"\n')
    on_path.chmod(0o755)
    request.addfinalizer(on_path.unlink)
    settings = make_shop(tmp_path / "shop") / ".vscode/settings.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"undrift.path": "no-[such](command:undrift.showLog)"}))

    window = open_window(tmp_path / "shop")
    expect(window.status).to_have_text("undrift: not working", timeout=START_TIMEOUT_MS)
    expect(window.notifications).to_contain_text("no-[such]")
    expect(window.notifications.locator("a")).to_have_count(0)
    window.status.click()
    expect(window.sidebar).to_contain_text("does not run")
    window.row("Show Log").click()
    expect(window.page.locator(".part.panel")).to_contain_text("ENOENT")

    settings.write_text("{}")
    window.expect_status("watching")
    expect(window.notifications).to_have_count(0)
    assert f"Using the undrift from PATH: {on_path}" in log_of(editor)

    os.kill(int(killed := pid_file.read_text()), signal.SIGKILL)
    # The status says "starting" too briefly to be seen every time.
    deadline = time.monotonic() + START_TIMEOUT_MS / 1000
    while pid_file.read_text() in (killed, ""):
        assert time.monotonic() < deadline, "the server was not started again"
        window.page.wait_for_timeout(100)
    window.expect_status("watching")
    os.kill(int(pid_file.read_text()), signal.SIGKILL)
    window.expect_status("not working")

    window.run("undrift: Restart Server")
    window.expect_status("watching")


def test_office_findings_show_in_a_text_diff_and_are_decided_by_keyboard(open_window, tmp_path):
    desk = office.Desk.create(tmp_path / "desk")
    window = open_window(desk.root)
    page, keys = window.page, window.page.keyboard
    new = page.locator(".editor-instance .editor.modified")
    window.wait_until_watching()
    window.start_turn(office.NOTICE_REQUEST)
    desk.save(office.LEASE, office.NOTICE, office.RENT)
    desk.save(office.BUDGET, put("Budget", D9=253))
    expect(window.status).to_contain_text("2 unrequested")
    window.run("undrift: End Turn")
    window.expect_status("2 unrequested")
    window.status.click()

    window.row("budget.xlsx").click()
    window.expect_tab("budget.xlsx (snapshot ↔ now)")
    expect(new).to_contain_text("| 253 |")
    keys.press("Alt+j")
    window.expect_tab("lease.docx (snapshot ↔ now)")
    expect(new).to_contain_text("The rent is £1,500")

    keys.press("Alt+n")
    window.expect_status("1 unrequested")
    assert "The rent is £1,200" in desk.text(office.LEASE)
    window.expect_tab("budget.xlsx")
    keys.press("Alt+u")
    window.expect_tab("lease.docx")
    expect(new).to_contain_text("The rent is £1,500")
    keys.press("Alt+k")
    window.expect_tab("budget.xlsx")
    keys.press("Alt+y")
    window.expect_status("1 unrequested")

    window.expect_tab("lease.docx")
    window.run("undrift: Preview the Revert")
    window.expect_tab("Preview")
    expect(new).to_contain_text("The rent is £1,200")
    window.run("undrift: Open the Turn's Changes")
    expect(page.locator(".multiDiffEditor")).to_contain_text("| 253 |")
    page.locator('[id="status.problems"]').click()
    page.locator(".markers-panel").get_by_text("Rent").click()
    window.expect_tab("lease.docx (as text)")
    expect(window.text).to_contain_text("500 per month")
