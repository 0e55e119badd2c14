"""Which failures one run has that an earlier one did not."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

from undrift.workspace.checks.output import Item, Run

# How pytest, unittest and Go, TAP, Jest and Rust name a test that failed.
_TEST = re.compile(
    r"""(?x) (?:FAILED|ERROR)\ (\S+::.+?)(?:\ -\ |$)
    | (?:---\ )?(?:FAIL|ERROR):\ (test.+?|Test\S+)(?:\ \([\d.]+s\))?$
    | not\ ok\ \d+\ (.+) | [✕×●]\ (.+?)(?:\ \(\d+\ m?s\))?$ | test\ (\S+)\ \.\.\."""
)


class Failure(NamedTuple):
    message: str
    path: str | None = None
    line: int | None = None
    item: int | None = None  # its index in the run's items, or None for the run as a whole


def new_failures(before: Run, after: Run, moved: Collection[str] = ()) -> list[Failure]:
    """`moved` are the files that only one side has, between which a failure may have moved."""
    if not after.has_failed:
        return []
    old = set(pairs(before.items, after.items, moved).values())
    said_before, new = Counter(before.other_keys), []
    for index, item in enumerate(after.items):
        if index in old:
            continue
        # A line that was no failure then, such as one that a passing run printed, is none now.
        if said_before[item.key] and (after.is_plain or not before.has_failed):
            said_before[item.key] -= 1
        else:
            new.append(Failure(item.message, item.path, item.line, index))
    # Where only tests that failed before fail, the lines that differ are their new details.
    is_by_test = any(map(_test_of, after.items)) and len(after.items) <= len(before.items)
    if is_by_test and not any(_test_of(after.items[f.item]) for f in new if f.item is not None):
        new = []
    if new and (before.has_failed or not after.is_plain):
        return _joined(new)
    return [Failure(after.tail)] if not before.has_failed or after.tally > before.tally else []


def pairs(old: Sequence[Item], new: Sequence[Item], moved: Collection[str] = ()) -> dict[int, int]:
    """The index in `new` of each item of `old` that is still there. The surest pairs go first."""
    likenesses: list[Callable[[Item], Hashable]] = [
        lambda item: (item.key, item.path, item.context),
        lambda item: (item.key, item.path, item.source),
        lambda item: (item.key, item.path),
        lambda item: (item.key, item.source, item.path in moved or item.path),
        lambda item: _test_of(item) or object(),
    ]
    found: dict[int, int] = {}
    for likeness in likenesses:
        taken, free = set(found.values()), defaultdict[Hashable, deque[int]](deque)
        for index, item in enumerate(new):
            if index not in taken:
                free[likeness(item)].append(index)
        for index, item in enumerate(old):
            if index not in found and (twins := free.get(likeness(item))):
                found[index] = twins.popleft()
    return found


def _test_of(item: Item) -> str | None:
    found = _TEST.match(item.message)
    return found and next(filter(None, found.groups()))


def _joined(failures: list[Failure]) -> list[Failure]:
    """Test runners tell of a failure more than once: where it happened, and again in a summary."""
    by_path = defaultdict(list)
    for failure in failures:
        by_path[failure.path].append(failure)
    pathless, joined = by_path.pop(None, []), []
    for group in by_path.values():
        placed, named = [f for f in group if f.line], [f for f in group if not f.line]
        if len(placed) == len(named):
            group = [
                summary._replace(line=detail.line)
                for summary, detail in zip(named, placed, strict=True)
            ]
        joined += group
    # Where others name a file, a line that shares its kind of error only repeats one of them.
    told = "\n".join(failure.message for failure in failures if failure.path)
    return joined + [f for f in pathless if _kind(f.message) not in told]


def _kind(message: str) -> str:
    label = message.partition(":")[0].split()
    return label[-1] if label and label[-1].endswith(("Error", "Exception")) else message
