"""Commands that undrift suggests, written for the user's shell."""

from __future__ import annotations

import re
import shlex
import sys


def for_shell(*words: str) -> str:
    if sys.platform == "win32":
        return " ".join(map(_for_windows, words))
    return shlex.join(words)


def _for_windows(word: str) -> str:
    """Double quotes are the only ones that both `cmd` and PowerShell take."""
    if re.fullmatch(r"[\w.:=~/\\-]+", word):
        return word
    return '"' + word.replace('"', '""') + '"'
