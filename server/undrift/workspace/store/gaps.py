"""A gap is a place in which a turn could not be checked. These are the causes."""

from collections.abc import Iterable, Mapping

CROWDED = "crowded"  # its files were more than there was room for
LATE = "late"  # the first snapshot had no time to list it
DELETED = "deleted"  # it was ignored, and the turn deleted it
DELETED_MORE = "deleted-more"
JOINED_LATE = "joined-late"  # the assistant had been at work there before it said so

MAX_NAMED = 20  # paths for one cause


def outline(gaps: Mapping[str, str]) -> dict[str, str]:
    """Each gap by the top folder that it lies in, since there may be thousands."""
    return {folder.partition("/")[0] or ".": cause for folder, cause in sorted(gaps.items())}


def of_deleted(paths: Iterable[str]) -> dict[str, str]:
    outermost_first = sorted(paths, key=lambda path: (path.rstrip("/").count("/"), path))
    more = {".": DELETED_MORE} if len(outermost_first) > MAX_NAMED else {}
    return dict.fromkeys(outermost_first[:MAX_NAMED], DELETED) | more
