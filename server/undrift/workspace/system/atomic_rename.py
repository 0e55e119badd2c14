"""Renames that destroy nothing, where the system has them. Python's own replace their target."""

from __future__ import annotations

import ctypes
import errno
import os
import sys
from collections.abc import Callable
from functools import cache

_FUNCTION, _EXCLUSIVE = ("renameatx_np", 4) if sys.platform == "darwin" else ("renameat2", 1)
_SWAP = 2
_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM)


def swap(folder: int | None, target: str, other: str) -> bool:
    """Exchange two names in one step. False if this system or disk cannot."""
    # In this order, watchers hear last that `target` has come, and not that it has gone.
    return _rename(folder, target, other, _SWAP)


def move_to_free_name(folder: int | None, source: str, target: str) -> None:
    """Raises `FileExistsError` if the name is taken."""
    if _rename(folder, source, target, _EXCLUSIVE):
        return
    try:
        os.stat(target, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        os.rename(source, target, src_dir_fd=folder, dst_dir_fd=folder)
    else:
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)


def _rename(folder: int | None, one: str, other: str, flag: int) -> bool:
    if folder is None or (call := system_call()) is None:
        return False
    if call(folder, os.fsencode(one), folder, os.fsencode(other), flag) == 0:
        return True
    if (code := ctypes.get_errno()) in _UNSUPPORTED:
        return False
    raise OSError(code, os.strerror(code), one)


@cache
def system_call() -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None, use_errno=True), _FUNCTION, None)
