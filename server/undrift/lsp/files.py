"""URIs, and files as an editor shows them."""

from __future__ import annotations

import re
import stat
from functools import lru_cache
from pathlib import Path, PurePath
from urllib.parse import unquote

from pygls.uris import to_fs_path

from undrift.engine.formats.paths import is_office
from undrift.engine.office import texts
from undrift.lsp.positions import with_line_feeds
from undrift.workspace.hooks import location

_HIGH_BYTES = re.compile(r"(?i)(?:%[89a-f][0-9a-f])+")


def path_of(uri: str) -> Path | None:
    """The path as the client spells it, or None if the URI does not name a file."""
    # pygls takes this host for a share, and replaces the bytes of a name that is not UTF-8.
    uri = re.sub(r"(?i)^file://localhost/", "file:///", uri)
    uri = _HIGH_BYTES.sub(lambda found: unquote(found[0], errors="surrogateescape"), uri)
    path = to_fs_path(uri)
    # It also puts a drive's letter in lower case, and a client may compare URIs as text.
    if path and (drive := re.match(r"file:///([A-Z])(?::|%3[Aa])", uri)):
        path = drive[1] + path[1:]
    return Path(path) if path else None


def real_path_of(uri: str) -> Path | None:
    path = path_of(uri)
    return path and location.real_path(path)


def uri_of(file: PurePath, real_folder: PurePath, spelled_folder: PurePath) -> str:
    """A file's URI by way of the client's name for its folder, which may be a link."""
    if file.is_relative_to(real_folder):
        file = spelled_folder / file.relative_to(real_folder)
    return file.as_uri()


def read(path: Path) -> bytes | None:
    """A regular file's bytes. Links are not followed, and a pipe would block."""
    try:
        return path.read_bytes() if stat.S_ISREG(path.lstat().st_mode) else None
    except OSError:
        return None


def text_of(data: bytes | None, path: str = "", *, like: bytes | None = None) -> str:
    """The text that the engine's spans count in. An absent or binary file has none."""
    return (_remembered_content if is_office(path) else _content)(path, data or b"", like)


def _content(path: str, data: bytes, like: bytes | None) -> str:
    text = texts.text_of(path, data, like=like)
    return text.content if text else ""


# Each picture asks for every file with a finding, and a large workbook takes seconds to read.
_remembered_content = lru_cache(32)(_content)


def shows(text: str, data: bytes | None) -> bool:
    """Whether an editor that loaded `data` could be holding `text`."""
    text = with_line_feeds(text.removeprefix("\ufeff"))
    if not data:
        return text in ("", "\n")  # Neovim's empty buffer is one empty line
    if data.isascii() and b"\0" not in data:  # This is asked at each key.
        return text == with_line_feeds(data.decode())
    # For invalid UTF-8, VS Code shows replacement characters and Neovim reads Latin-1.
    return any(
        text == with_line_feeds(reading)
        for reading in (text_of(data), data.decode("utf-8-sig", "replace"), data.decode("latin-1"))
    )
