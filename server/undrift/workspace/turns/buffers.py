"""What editors' unsaved buffers hold, so that any process can tell a save from an outside write."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.store import unsaved
from undrift.workspace.store.database import Store
from undrift.workspace.store.version import MAX_COPY_BYTES, Version
from undrift.workspace.system.disk import Disk


class Buffers:
    """Texts stay in this process. Only their digests go to the store."""

    def __init__(self, root: Path, store: Store) -> None:
        self._root, self._store = root, store
        self._editor = os.urandom(8).hex()
        self._texts: dict[str, str] = {}
        self._planned: dict[str, str] = {}
        self._has_reported = False

    def remember(self, path: str, text: str) -> str | None:
        """Note a buffer's text, and return the one before it."""
        previous = self._texts.get(path)
        self._texts[path] = text
        self.share(path, text)
        return previous

    def share(self, path: str, text: str) -> None:
        """Let every process know this text for an editor's."""
        store, self._has_reported = self._store, True
        with store.writing():
            unsaved.add(store, self._editor, path, _digest(text))

    def forget(self, path: str) -> None:
        with self._store.writing():
            self._texts.pop(path, None)
            unsaved.remove(self._store, self._editor, path)

    def forget_all(self) -> None:
        if self._has_reported:
            with suppress(WorkspaceError), self._store.writing():  # The store must still be closed.
                unsaved.remove(self._store, self._editor)
            self._has_reported = False

    def unsaved_since(self, path: str) -> int | None:
        """The last edit recorded before this editor's buffer had unsaved text, if it has any."""
        return unsaved.since(self._store, self._editor, path)

    def held(self, path: str, content_hash: str) -> bool:
        """Whether stored content is a text that some editor's unsaved buffer has held."""
        digests = unsaved.digests(self._store, path)
        return bool(digests) and self._digest_of(content_hash) in digests

    def reads_as(self, version: Version, text: str) -> bool:
        """Whether an editor would show this version of a file as `text`."""
        if version.obstacle:
            return False
        return _digest(text) == (self._digest_of(version.hash) if version.hash else _digest(""))

    def expect(self, path: str, text: str) -> None:
        """undrift itself is about to have this text put in a buffer."""
        self._planned[path] = _digest(text)

    def was_expected(self, path: str, text: str) -> bool:
        is_ours = self._planned.get(path) == _digest(text)
        if is_ours:
            del self._planned[path]
        return is_ours

    def as_bytes(self, path: str, text: str) -> bytes:
        """What saving the text would write: the file keeps its encoding and byte order mark."""
        from undrift.engine.text.decoding import Codec, decode

        on_disk = decode(Disk(self._root).content(path, MAX_COPY_BYTES) or b"")
        codec = on_disk.codec if on_disk else Codec()
        # Editors show a file with bare carriage returns as one with ordinary line ends.
        if codec.newline == "\r":
            return codec.encode(text.replace("\r\n", "\n"))
        return Codec(codec.encoding, codec.bom).encode(text)

    def _digest_of(self, content_hash: str) -> str | None:
        from undrift.engine.text.decoding import decode

        text = decode(self._store.load(content_hash))
        return _digest(text.content) if text else None


def _digest(text: str) -> str:
    """Editors may change line ends and the final line break as they save."""
    plain = text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff").rstrip("\n")
    return hashlib.sha256(plain.encode("utf-8", "surrogatepass")).hexdigest()
