"""Names on a disk that ignores case and how accents are encoded, as a Mac's does."""

from __future__ import annotations

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def real_path(path: Path | str) -> Path:
    """With its links resolved, and each name as the disk spells it."""
    real = Path(os.path.realpath(path))
    if os.name == "nt":  # Only there has `realpath` done both.
        return real
    spelled = real.anchor
    for name in real.parts[1:]:
        spelled = os.path.join(spelled, _as_listed(spelled, name))
    return Path(spelled)


def has_other_spellings(path: Path) -> bool:
    return any(_is_loose(str(step.parent), step.name) for step in (path, *path.parents))


def folded(path: str) -> str:
    """What all spellings of a name have in common."""
    return unicodedata.normalize("NFD", path).casefold()


def is_same_file(root: Path, one: str, other: str) -> bool:
    """Whether two spellings of a name lead to one file."""
    with suppress(OSError):
        return folded(one) == folded(other) and os.path.samefile(root / one, root / other)
    return False


def _as_listed(folder: str, name: str) -> str:
    with suppress(OSError):
        if _is_loose(folder, name) and name not in (names := os.listdir(folder)):
            # It is there, but not listed. Some disks give each spelling an inode of its own.
            os.lstat(os.path.join(folder, name))
            return next((each for each in names if folded(each) == folded(name)), name)
    return name


def _is_loose(folder: str, name: str) -> bool:
    """Whether another spelling is found too. That is far quicker to ask than a listing."""
    others = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    return any(os.path.lexists(os.path.join(folder, other)) for other in others - {name})
