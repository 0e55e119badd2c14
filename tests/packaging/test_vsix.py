"""The packaged extension's contents. tests/editors/test_vscode.py runs it."""

import json
import zipfile

import pytest

import undrift
from tests.packaging import needs
from tests.run import EXTENSION, VSIX


@pytest.fixture
def vsix():
    with zipfile.ZipFile(needs.prepared(VSIX)) as archive:
        yield archive


def test_the_extension_and_its_wheel_have_the_package_version(vsix):
    assert json.loads(vsix.read("extension/package.json"))["version"] == undrift.__version__
    wheels = [name for name in vsix.namelist() if name.endswith(".whl")]
    assert wheels == [f"extension/dist/undrift-{undrift.__version__}-py3-none-any.whl"]


def test_it_stays_off_in_an_untrusted_workspace(vsix):
    manifest = json.loads(vsix.read("extension/package.json"))
    assert manifest["capabilities"]["untrustedWorkspaces"]["supported"] is False


def test_it_is_type_checked_against_the_oldest_editor_that_it_allows(vsix):
    manifest = json.loads(vsix.read("extension/package.json"))
    assert manifest["engines"]["vscode"] == "^" + manifest["devDependencies"]["@types/vscode"]


def test_the_lock_file_names_no_registry():
    packages = json.loads((EXTENSION / "package-lock.json").read_bytes())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
