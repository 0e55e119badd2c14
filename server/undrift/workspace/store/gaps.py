"""A gap is a folder in which a snapshot may have missed something. These are the causes."""

from collections.abc import Mapping

CROWDED = "crowded"  # its files were more than there was room for
LATE = "late"  # the first snapshot had no time to list it


def outline(gaps: Mapping[str, str]) -> dict[str, str]:
    """Each gap by the top folder that it lies in, since there may be thousands."""
    return {folder.partition("/")[0] or ".": cause for folder, cause in sorted(gaps.items())}
