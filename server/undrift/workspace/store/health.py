"""When each hook last ran, and how it went. Plain files, since the fault may be the store's."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.errors import WorkspaceError
from undrift.workspace.system import location

MAX_FAULT_LENGTH = 500
# The store's faults go under this name and no assistant's, so that no hook's success clears them.
OWN_FAULTS = "undrift"

_PREFIX = "hook-"
_MISSED, _TOLD = "missed-", "-told"


class Firing(NamedTuple):
    assistant: str
    event: str  # empty if the payload could not be read
    at: float
    fault: str | None


def record(folder: Path | None, assistant: str, event: str, fault: str | None = None) -> None:
    """Note a hook's run in `folder`, or else in the current one. This never raises."""
    with suppress(OSError, ValueError):
        place, common = _place(folder), _common_place()
        summary = None if fault is None else " ".join(fault.split())[:MAX_FAULT_LENGTH]
        firing = Firing(assistant, event, time.time(), summary)
        location.write_private(
            _file(place, assistant, event), json.dumps(firing._asdict()).encode()
        )
        if fault is None and event:
            for each in (place, common):
                _file(each, assistant, "").unlink(missing_ok=True)
            if place != common:
                _file(common, assistant, event).unlink(missing_ok=True)


def firings(folder: Path) -> list[Firing]:
    """Each hook's last run in this workspace, or in none that could be told. Newest first."""
    found = []
    for place in {_place(folder), _common_place()}:
        for file in place.glob(f"{_PREFIX}*.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                fields = json.loads(file.read_bytes())
                found.append(Firing(*(fields[name] for name in Firing._fields)))
    return sorted(found, key=lambda firing: -firing.at)


def faults(folder: Path) -> list[Firing]:
    """The hooks whose last run failed, newest first."""
    return [firing for firing in firings(folder) if firing.fault is not None]


def forget(folder: Path, assistant: str) -> None:
    """Drop the records of an assistant that is no longer connected."""
    for firing in firings(folder):
        if firing.assistant == assistant:
            for place in (_place(folder), _common_place()):
                _file(place, assistant, firing.event).unlink(missing_ok=True)


def note_miss(folder: Path | None) -> None:
    """A hook that starts or ends a turn has failed. Even a full disk takes an empty file."""
    with suppress(OSError):
        if (place := _place(folder)) != _common_place():
            location.make_private(place)
            (place / f"{_MISSED}{time.time():.0f}").touch(0o600)


def misses(store_folder: Path) -> list[float]:
    """When such hooks failed, oldest first."""
    times = (file.name.split("-")[1] for file in store_folder.glob(f"{_MISSED}*"))
    return sorted(float(moment) for moment in times if moment.isdecimal())


def take_new_miss(store_folder: Path) -> bool:
    """True once after each."""
    untold = [file for file in store_folder.glob(f"{_MISSED}*") if not file.name.endswith(_TOLD)]
    for file in untold:
        with suppress(OSError):
            file.replace(f"{file}{_TOLD}")
    return bool(untold)


def forget_misses(store_folder: Path) -> None:
    for file in store_folder.glob(f"{_MISSED}*"):
        file.unlink(missing_ok=True)


def is_record(file: Path) -> bool:
    """Whether a change to this file calls for reading the records again."""
    return file.name.startswith(_PREFIX) and file.suffix == ".json"


def _place(folder: Path | None) -> Path:
    try:
        return location.store_folder(location.find_root(folder or Path.cwd()))
    except (WorkspaceError, OSError, ValueError):
        return _common_place()


def _common_place() -> Path:
    return location.state_folder() / "hooks"


def _file(place: Path, assistant: str, event: str) -> Path:
    digest = sha256(json.dumps([assistant, event]).encode()).hexdigest()
    return place / f"{_PREFIX}{digest[:12]}.json"
