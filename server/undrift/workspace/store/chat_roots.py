"""The workspaces in which each conversation's turn is at work.

They lie beside the stores, in a file for each conversation.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from undrift.workspace.store.turns import Chat
from undrift.workspace.system import location

# A prompt writes the file anew if it has gone.
KEEP_SECONDS = 7 * 24 * 3600


def load(chat: Chat) -> list[Path]:
    """The first is where the prompt arrived."""
    with suppress(OSError, ValueError, TypeError):
        return list(map(Path, json.loads(_file(chat).read_bytes())))
    return []


def save(chat: Chat, roots: Sequence[Path]) -> None:
    if chat.session:
        location.write_private(_file(chat), json.dumps(list(map(str, roots))).encode())


def drop_old() -> None:
    for file in _folder().glob("*"):
        with suppress(OSError):
            if time.time() > os.stat(file).st_mtime + KEEP_SECONDS:
                file.unlink()


def _folder() -> Path:
    return location.state_folder() / "chats"


def _file(chat: Chat) -> Path:
    return _folder() / sha256(json.dumps(chat).encode()).hexdigest()[:20]
