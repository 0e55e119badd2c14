"""Linux's inotify. Unlike watchfiles, it sleeps until there is news, and adds single folders."""

from __future__ import annotations

import ctypes
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# From <sys/inotify.h>.
MODIFY, ATTRIB, CLOSE_WRITE = 0x2, 0x4, 0x8
MOVED_FROM, MOVED_TO, CREATE, DELETE = 0x40, 0x80, 0x100, 0x200
DELETE_SELF, MOVE_SELF = 0x400, 0x800
Q_OVERFLOW, IGNORED = 0x4000, 0x8000
ONLYDIR, DONT_FOLLOW, EXCL_UNLINK, ISDIR = 0x1000000, 0x2000000, 0x4000000, 0x40000000

_HEADER = struct.Struct("iIII")
_READ_BYTES = 64 * 1024


class Event(NamedTuple):
    watch: int
    mask: int
    name: str  # empty for the watched folder itself


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))

    def fileno(self) -> int:
        return self._descriptor

    def add(self, folder: str, mask: int) -> int:
        """The folder's watch, which is the same one if it has one already."""
        flags = mask | ONLYDIR | EXCL_UNLINK
        return _checked(self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), flags))

    def remove(self, watch: int) -> None:
        self._libc.inotify_rm_watch(self._descriptor, watch)  # It may have gone with its folder.

    def read(self) -> Iterator[Event]:
        """Some of the events that are waiting."""
        data, at = b"", 0
        with suppress(BlockingIOError):
            data = os.read(self._descriptor, _READ_BYTES)
        while at < len(data):
            watch, mask, _, length = _HEADER.unpack_from(data, at)
            at += _HEADER.size + length
            yield Event(watch, mask, os.fsdecode(data[at - length : at].rstrip(b"\0")))

    def close(self) -> None:
        os.close(self._descriptor)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
