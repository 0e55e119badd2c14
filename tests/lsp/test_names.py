"""Paths, URIs and names that are not plain."""

import logging
import os
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from pygls import uris

from tests.lsp.sample import BEFORE, DRIFTED, REQUEST, start_turn, stop_turn, write
from undrift.lsp import files, server
from undrift.lsp.wording import one_line, visible


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(uris, "IS_WIN", True)
    monkeypatch.setattr(files, "Path", PureWindowsPath)


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/the%20shop/a.py", r"C:\the shop\a.py"),
        ("file:///C%3a/the%20shop/a.py", r"c:\the shop\a.py"),
        ("file:///C:/Shop/a.py", r"c:\shop\a.py"),
        ("file:///c:%5Cshop%5Ca.py", r"C:\shop\a.py"),
        ("file:///c:\\shop\\a.py", r"C:\shop\a.py"),
        ("file://server/share/%E5%BA%97/a%23b.py", r"\\server\share\店\a#b.py"),
        ("file:////server/share/a.py", r"\\server\share\a.py"),
        ("file://localhost/c:/shop/a.py", r"C:\shop\a.py"),
    ],
)
def test_each_spelling_of_a_windows_uri_names_the_same_file(windows, uri, path):
    assert files.path_of(uri) == PureWindowsPath(path)
    assert str(files.path_of(PureWindowsPath(path).as_uri())) == path


@pytest.mark.parametrize(
    ("file", "real", "spelled", "uri"),
    [
        (r"C:\Shop\src\a b.py", r"C:\Shop", r"c:\shop", "file:///c:/shop/src/a%20b.py"),
        (r"\\server\share\a.py", r"\\server\share", "z:\\", "file:///z:/a.py"),
        (r"\\server\share\a.py", r"\\server\share\src", r"z:\src", "file://server/share/a.py"),
    ],
)
def test_a_windows_file_is_named_by_way_of_the_clients_folder(file, real, spelled, uri):
    assert files.uri_of(*map(PureWindowsPath, (file, real, spelled))) == uri


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
@pytest.mark.parametrize("name", [b"a\\b.py", b"a\nb?#;%41.py", b"caf\xe9.py"])
def test_any_posix_name_comes_back_from_its_uri(name):
    path = PurePosixPath("/shop", os.fsdecode(name))
    assert files.path_of(path.as_uri()) == path


def test_control_characters_are_spelled_out():
    text = "a\x1b[2J\x9b\u202e\udce9\r\n\tक्\u200dष"
    assert visible(text) == "a\\x1b[2J\\x9b\\u202e\\xe9\n\tक्\u200dष"
    assert one_line("a\r\nb\x07") == r"a\r\nb\x07"
    record = logging.makeLogRecord({"msg": "%s", "args": ("\x1b]0;title\x07",)})
    assert server._VisibleFormatter().format(record) == r"\x1b]0;title\x07"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
@pytest.mark.asyncio
async def test_a_file_of_any_name_is_marked_and_reverted(launch, tmp_path):
    file = tmp_path / "магазин \x1b[2J" / "価格 a\nb.py"
    write(file, BEFORE)
    editor = await launch(file.parent)
    start_turn(file.parent, f"{REQUEST}\x1b[31m")
    write(file, DRIFTED.replace("5.75", "5.75  # \x1b[2J"))
    stop_turn(file.parent)
    await editor.until(lambda: editor.status.state == "drift")
    [turn] = editor.status.folders[0].turns
    assert (turn.files[0].uri, turn.files[0].path) == (file.as_uri(), r"価格 a\nb.py")
    marks = editor.diagnostics(file)
    hover = await editor.hover(file, marks[0].range.start)
    refusal = await editor.run("revert", ids=["\x1b[2J"])
    texts = [turn.request, editor.status.folders[0].name, hover.contents.value, refusal.message]
    assert "\x1b" not in "".join([*texts, *editor.messages, *(mark.message for mark in marks)])
    assert (await editor.run("revertAll")).ok
    assert "4.50" in file.read_text()
