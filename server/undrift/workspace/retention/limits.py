"""The user's limits for each store. A workspace's settings have no say: an assistant edits them."""

from __future__ import annotations

import math
import os
from typing import NamedTuple

from undrift.workspace.errors import WorkspaceError

DAY_SECONDS = 24 * 3600
MEGABYTE = 1024 * 1024
# As much again as the largest snapshot: thirty of the largest files, or years of ordinary edits.
DEFAULT_MEGABYTES = 2048
# Some weeks beyond the seven days after which findings are archived.
DEFAULT_DAYS = 30

SIZE_VARIABLE, TIME_VARIABLE = "UNDRIFT_MAX_STORE_MB", "UNDRIFT_KEEP_DAYS"


class Limits(NamedTuple):
    size: float  # in bytes
    seconds: float


def of_user() -> Limits:
    megabytes, days = (
        _number(SIZE_VARIABLE, DEFAULT_MEGABYTES),
        _number(TIME_VARIABLE, DEFAULT_DAYS),
    )
    return Limits(megabytes * MEGABYTE, days * DAY_SECONDS)


def in_units(size: float) -> str:
    for unit, step in (("GB", 1024 * MEGABYTE), ("MB", MEGABYTE)):
        if size >= step:
            return f"{size / step:.1f} {unit}"
    return f"{math.ceil(size / 1024)} KB"


def _number(variable: str, default: int) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        number = float(text or default)
    except ValueError:
        number = math.nan
    if not number >= 0:
        raise WorkspaceError(f"{variable} must be a number, 0 or more, or `inf`, but is {text!r}")
    return number
