"""All text for people goes through here, so that no control character reaches a terminal."""

from __future__ import annotations

import os
import sys
from enum import Enum
from typing import TYPE_CHECKING

from undrift.reporting.plain import count, safe

if TYPE_CHECKING:
    from typing import TextIO

__all__ = ["Piece", "Style", "Terminal", "count", "safe"]


class Style(Enum):
    BOLD = "1"
    DIM = "2"
    RED = "31"
    GREEN = "32"
    YELLOW = "33"
    BLUE = "34"
    REMOVED = "1;4;31"
    ADDED = "1;4;32"


Piece = str | tuple[str, Style]

_VIRTUAL_TERMINAL_PROCESSING = 4


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._status = stream, ""
        self._is_screen = stream.isatty() and os.environ.get("TERM") != "dumb"
        is_forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
        wants_colour = (self._is_screen and _switch_on_escapes(stream)) or is_forced
        self._has_colour = wants_colour and not os.environ.get("NO_COLOR")

    def line(self, *pieces: Piece) -> None:
        print("".join(map(self._painted, pieces)), file=self._stream)

    def status(self, text: str) -> None:
        """On a screen, a line that the next one replaces. Empty text clears it."""
        if self._is_screen and (text or self._status):
            print(f"\r{safe(text):{len(self._status)}}", end="\r", file=self._stream, flush=True)
            self._status = safe(text)

    def _painted(self, piece: Piece) -> str:
        if isinstance(piece, str):
            return safe(piece)
        text, style = piece
        return (
            f"\x1b[{style.value}m{safe(text)}\x1b[0m" if self._has_colour and text else safe(text)
        )


def _switch_on_escapes(stream: TextIO) -> bool:
    """Whether the screen now obeys escape codes. Until told, Windows' console prints them."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        system, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(
            system.GetConsoleMode(console, ctypes.byref(mode))
            and system.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        )
    return True
