"""What git's logs say: how HEAD has moved, and where and when commits were made."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from undrift.workspace.system import git

MAX_COMMITS = 200

_LOG = ("log", "-z", f"-n{MAX_COMMITS}", "--no-show-signature", "--ignore-missing")
# A commit's id, or else one of its files.
_RAW_FIELD = r"(\w+)\0|:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0"
# These write what no commit had. A pick, a revert or a rebase only repeats other commits.
_AUTHORING = ("commit", "commit (amend)", "commit (initial)", "am")
_REPEATING = r"^revert|pick|\((continue|squash|fixup|reword|edit)\)"


class Move(NamedTuple):
    """One step of HEAD."""

    label: str  # what the reflog has before the colon, such as `commit (amend)`
    old: str | None
    new: str
    line: str  # all that tells it from other steps

    @property
    def action(self) -> str:
        return self.label.partition(" ")[0]

    @property
    def is_authored(self) -> bool:
        return self.label in _AUTHORING


class Write(NamedTuple):
    """A file's blobs before and after a commit. None is an absent file."""

    old: str | None
    new: str | None


def reflog(root: Path, *refs: str) -> list[Move]:
    """The last steps, newest first. Empty without a reflog."""
    arguments = (*_LOG, "-g", "--date=unix", "--format=%H %gd %gs", *refs, "--")
    lines = git.split_names(git.run(root, *arguments, allow=128))
    commits = [line.partition(" ")[0] for line in lines]
    return [
        Move(line.split(" ", 2)[-1].partition(":")[0], old, new, line)
        for line, new, old in zip(lines, commits, [*commits[1:], None], strict=False)
    ]


def made_at(root: Path, commit: str) -> float:
    """When a commit came into the repository. Its date has only seconds, so its file is asked."""
    loose = git.folders(root).shared / "objects" / commit[:2] / commit[2:]
    if written_at := git.written_at(loose):
        return written_at / 10**9
    return float(git.run(root, *_LOG, "-1", "--format=%ct", commit, "--").rstrip(b"\0") or 0)


def last_to_touch(root: Path, commit: str, paths: Collection[str]) -> str | None:
    return next(iter(_commits(root, "-1", commit, "--", *paths)), None)


def made_elsewhere(
    root: Path, known: str | None, since: float, own_log: Callable[[], list[Move]]
) -> list[str]:
    """Recent commits of other worktrees that `known` lacks, oldest first. No merges."""
    chosen = ["--no-merges", f"--since=@{int(since) - 1} +0000", "--branches", "HEAD", "--not"]
    chosen += [known] if known else []
    if not (recent := _commits(root, *chosen, "--")):
        return []
    # A branch takes its log with it when it is deleted. What no fetch brought was made nearby too.
    found = set(_commits(root, *chosen, "--remotes", "FETCH_HEAD", "--"))
    found -= {move.new for move in own_log() if re.search(_REPEATING, move.label)}
    found |= {move.new for move in reflog(root, "--branches") if move.is_authored}
    found -= {move.new for move in own_log() if move.is_authored}
    return [commit for commit in reversed(recent) if commit in found]


def unmerged_writes(
    root: Path, paths: Collection[str], stashes: Sequence[str], but: Collection[str]
) -> dict[str, list[Write]]:
    """What commits outside HEAD's history do to these files, newest first, `but` for some."""
    output = git.run(
        root,
        *(*_LOG, "--format=%H", "--raw", "--root", "--no-abbrev", "--no-renames", "-m"),
        *("--branches", "--remotes", "--tags", "FETCH_HEAD", *stashes, "--not", "HEAD", "--"),
        *(paths if len(paths) <= git.MAX_PATH_ARGUMENTS else ()),
        allow=128,
    )
    found, commit = defaultdict(list), ""
    for own, old, new, path in re.findall(_RAW_FIELD, os.fsdecode(output)):
        commit = own or commit
        if path and commit not in but:
            found[path].append(Write(*(blob if blob.strip("0") else None for blob in (old, new))))
    return found


def _commits(root: Path, *arguments: str) -> list[str]:
    return git.split_names(git.run(root, *_LOG, "--format=%H", *arguments, allow=128))
