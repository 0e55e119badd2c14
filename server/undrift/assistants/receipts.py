"""What `install` found before it wrote a file, so that `uninstall` can put exactly that back."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.hooks import location


class Receipt(NamedTuple):
    original: str | None  # None if there was no file
    stripped: (
        str  # the new text with the hooks taken out: if that still holds, nothing else changed
    )
    folders: list[str]  # those made for it, innermost first


def load(file: Path) -> Receipt | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        fields = json.loads(_place(file).read_bytes())
        return Receipt(*(fields[name] for name in Receipt._fields))
    return None


def save(file: Path, receipt: Receipt) -> None:
    place = _place(file)
    for private in (place.parent.parent, place.parent):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    place.touch(0o600)  # Settings can hold keys.
    place.write_text(json.dumps(receipt._asdict()), "ascii")


def discard(file: Path) -> None:
    _place(file).unlink(missing_ok=True)


def _place(file: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(file)).hexdigest()
    return location.state_folder() / "installs" / f"{digest[:20]}.json"
