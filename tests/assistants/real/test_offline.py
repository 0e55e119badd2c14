"""The guard around the real assistants, tried with harmless commands."""

import json

import pytest

from tests.assistants.real import offline
from tests.packaging import needs


def test_nothing_runs_where_there_can_be_no_namespace(tmp_path, monkeypatch):
    touch = needs.program("touch")
    (tmp_path / "unshare").symlink_to(needs.program("false"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(offline.NotIsolatedError):
        offline.run([touch, "ran"], [], tmp_path, {})
    assert not (tmp_path / "ran").exists()


def test_a_command_gets_only_loopback_and_the_given_variables(tmp_path):
    environment = {"LANG": "C.UTF-8"}
    try:
        links = offline.run([needs.program("ip"), "-j", "link", "show", "up"], [], tmp_path, {})
    except offline.NotIsolatedError as error:
        needs.missing(str(error))
    assert [link["ifname"] for link in json.loads(links.output) if link] == ["lo"]
    assert offline.run([needs.program("env")], [], tmp_path, environment).output == "LANG=C.UTF-8\n"
