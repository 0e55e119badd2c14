"""Hooks outlast updates in real VS Code: from the universal package to two self-contained ones."""

import io
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

import undrift
from tests.editors.code_server import running_editor
from tests.editors.test_vscode import FIXED_WITH_NEW_COST, REQUEST, fire_hook, make_shop
from tests.editors.workbench import START_TIMEOUT_MS, Window
from tests.packaging import needs
from tests.run import IS_LINUX_X64, LINUX_VSIX, VSIX


@pytest.mark.skipif(not IS_LINUX_X64, reason="the package is for Linux x64")
def test_hooks_outlast_updates(tmp_path):
    home = tmp_path / "home"
    (home / ".claude").mkdir(parents=True)
    settings = home / ".claude/settings.json"
    with running_editor(home, with_version(VSIX, "0.0.1", tmp_path)) as editor:
        window = Window(editor, make_shop(tmp_path / "shop"))
        window.wait_until_watching()
        window.run("undrift: Connect Assistants")
        window.choose("For all my projects")
        window.choose("Tell only me")
        window.choose("Connect Claude Code")
        expect(window.notifications.filter(has_text="is connected to Claude Code")).to_be_visible()
        window.page.close()
        hooks = settings.read_bytes()

        for number, package in enumerate([with_version(LINUX_VSIX, "0.0.2", tmp_path), LINUX_VSIX]):
            old_extensions = [*home.glob("extensions/undrift.*")]
            old_environment = (editor.storage / "current").resolve()
            editor.install(package)
            for folder in old_extensions:
                shutil.rmtree(folder)  # as VS Code does at its next start

            # The turn starts before any window has run the update, and ends after.
            shop = make_shop(tmp_path / f"shop {number}")
            fire_hook(editor, settings, shop, "UserPromptSubmit", prompt=REQUEST)
            (shop / "pricing.py").write_bytes(FIXED_WITH_NEW_COST)
            window = Window(editor, shop)
            expect(window.status).to_contain_text("assistant working", timeout=START_TIMEOUT_MS)
            assert (editor.storage / "current").resolve() != old_environment
            shutil.rmtree(old_environment)  # as the extension does after two weeks
            fire_hook(editor, settings, shop, "Stop")
            window.expect_status("1 unrequested")
            window.page.close()
        assert settings.read_bytes() == hooks


def with_version(package, version, folder):
    """A copy of the package as an earlier release, whose wheel differs too."""
    copy = folder / f"{version}.vsix"
    with zipfile.ZipFile(needs.prepared(package)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(("package.json", ".vsixmanifest")):
                content = content.replace(
                    f'"{undrift.__version__}"'.encode(), f'"{version}"'.encode()
                )
            elif name.endswith(".whl"):
                with zipfile.ZipFile(wheel := io.BytesIO(content), "a") as archive:
                    archive.comment = version.encode()
                content = wheel.getvalue()
            target.writestr(name, content)
    return copy
