"""Cases from any git history, with the commit message standing in for the request.

Each sampled commit gives a clean case, a case with one slip planted in code that the commit
left alone, and a case tangled with a real hunk from the next, unrelated commit to the same file.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from tests.bench.case import Case, Files, lines, locate, opcodes
from tests.bench.repos import Repo

Slip = tuple[int, int, list[bytes]]  # replace lines[start:end] with these

_SOURCE = re.compile(r"\.(py|[jt]sx?|go|rs|java|rb|c|h)$")
_CHORE = re.compile(r"(?i)\b(merge|revert|release|bump|wip|misc|various|cleanups?|clean up)\b")
_TRAILER = re.compile(r"(?im)^[\w-]+-(by|url|id):.*$")
_COMMENT = re.compile(rb"\s*(#|//+) +\w.{15,}")
_PROSE = re.compile(rb"\s*(#|//|/?\*)")
_FLIPS = {b" < ": b" <= ", b" > ": b" >= ", b" <= ": b" < ", b" >= ": b" > ", b" == ": b" != "}
_FLIPS |= {b" != ": b" == ", b" === ": b" !== ", b" && ": b" || ", b" || ": b" && "}
_NEAR_LINES = 12
_UNRELATED_AFTER_S = 14 * 86400


def load(repo: Repo, count: int, seed: int) -> Iterator[Case]:
    """Cases from `count` of the repository's commits."""
    rng = random.Random(f"{repo.name}:{seed}")
    commits = repo.git("rev-list", "--min-parents=1", "--max-parents=1", "-1500", "HEAD").split()
    rng.shuffle(commits)
    for commit in commits:
        message = repo.git("show", "-s", "--format=%B", commit.decode()).decode(errors="replace")
        request = _TRAILER.sub("", message).strip()
        subject = request.partition("\n")[0]
        if len(subject.split()) < 4 or _CHORE.search(subject):
            continue
        if clean := clean_case(repo, commit.decode(), request):
            yield clean
            yield from drifted_cases(clean, repo, rng)
            if not (count := count - 1):
                return


def drifted_cases(clean: Case, repo: Repo, rng: random.Random) -> Iterator[Case]:
    path = rng.choice([p for p in clean.after if p in clean.before and _SOURCE.search(p)])
    yield from _planted(clean, path, rng)
    yield from _tangled(clean, path, repo, rng)


def clean_case(repo: Repo, commit: str, request: str) -> Case | None:
    """The commit as a case, if it is a modest change to source code."""
    table = repo.git("show", "--no-renames", "--numstat", "--format=", commit).decode(
        errors="replace"
    )
    rows = [row.split("\t") for row in table.splitlines() if row]
    if not 1 <= len(rows) <= 6:
        return None
    if any(row[0] == "-" for row in rows) or sum(int(a) + int(b) for a, b, _ in rows) > 200:
        return None
    paths = [row[2] for row in rows]
    if not any(_SOURCE.search(p) for p in paths):
        return None
    before, after = repo.files(f"{commit}^", paths), repo.files(commit, paths)
    if not any(p in before and _SOURCE.search(p) for p in after):
        return None
    origin = {"repo": str(repo.path), "commit": commit}
    return Case(f"{repo.name}@{commit[:10]}", "commit", request, before, after, origin=origin)


def _planted(clean: Case, path: str, rng: random.Random) -> Iterator[Case]:
    text, touched = lines(clean.after[path]), _touched(clean, path)
    near = rng.random() < 0.5
    for kind in rng.sample(sorted(_SLIPS), len(_SLIPS)):
        slips = [
            slip
            for n in range(len(text))
            if (slip := _SLIPS[kind](text, n, path))
            and (gap := _gap(slip, touched)) > 1
            and (gap <= _NEAR_LINES) == near
        ]
        if slips:
            group = "slip-near" if near else "slip-far"
            yield _drifted(clean, path, rng.choice(slips), group, kind)
            return


def _tangled(clean: Case, path: str, repo: Repo, rng: random.Random) -> Iterator[Case]:
    commit = clean.origin["commit"]
    later = repo.git("log", "--no-merges", "--format=%H %at", f"{commit}..HEAD", "--", path)
    if not later:
        return
    successor, when = later.splitlines()[-1].decode().split()
    waited = int(when) - int(repo.git("show", "-s", "--format=%at", commit))
    if waited < _UNRELATED_AFTER_S:
        return
    old, new = (repo.files(rev, [path]).get(path) for rev in (f"{successor}^", successor))
    if old != clean.after[path] or new is None:
        return
    touched = _touched(clean, path)
    hunks = [
        (i, i_end, lines(new)[j:j_end])
        for tag, i, i_end, j, j_end in opcodes(old, new)
        if tag != "equal"
        and max(i_end - i, j_end - j) <= 40
        and b"".join(lines(old)[i:i_end]).split() != b"".join(lines(new)[j:j_end]).split()
    ]
    if apart := [hunk for hunk in hunks if _gap(hunk, touched) > _NEAR_LINES]:
        yield _drifted(clean, path, rng.choice(apart), "tangled", "foreign-hunk")


def _drifted(clean: Case, path: str, slip: Slip, group: str, kind: str) -> Case:
    start, end, new = slip
    text = lines(clean.after[path])
    after: Files = {**clean.after, path: b"".join([*text[:start], *new, *text[end:]])}
    drift = (locate(kind, clean.before, clean.after, after),)
    name = f"{clean.id}/{group}"
    return replace(clean, id=name, group=group, after=after, drift=drift, wanted=clean.after)


def _touched(clean: Case, path: str) -> list[tuple[int, int]]:
    changes = opcodes(clean.before[path], clean.after[path])
    return [(j, j_end) for tag, _, _, j, j_end in changes if tag != "equal"]


def _gap(slip: Slip, touched: list[tuple[int, int]]) -> int:
    """How many lines lie between a slip and the nearest real change."""
    return min((max(a - slip[1], slip[0] - b) for a, b in touched), default=10**6)


def _change_number(text: list[bytes], n: int, _path: str) -> Slip | None:
    found = re.search(rb"(?<=[ (\[,])\d{1,6}(?=[ )\],;\r\n])", text[n])
    if not found or _PROSE.match(text[n]):
        return None
    value = int(found[0])
    wrong = b"%d" % (value * 10 if value > 4 and n % 2 else value + 1)
    return n, n + 1, [text[n][: found.start()] + wrong + text[n][found.end() :]]


def _flip_operator(text: list[bytes], n: int, _path: str) -> Slip | None:
    old = next((operator for operator in _FLIPS if operator in text[n]), None)
    if old is None or _PROSE.match(text[n]):
        return None
    return n, n + 1, [text[n].replace(old, _FLIPS[old], 1)]


def _drop_comment(text: list[bytes], n: int, _path: str) -> Slip | None:
    return (n, n + 1, []) if _COMMENT.match(text[n]) else None


def _drop_guard(text: list[bytes], n: int, _path: str) -> Slip | None:
    """Remove an `if` whose whole body is one return, raise or throw."""
    if not 0 < n < len(text) - 3 or not re.match(rb"\s*if\b", text[n]):
        return None
    if not re.match(rb"\s*(return|raise|throw)\b", text[n + 1]):
        return None
    following = text[n + 2].strip()
    if following in (b"}", b"end") and _indent(text[n + 2]) == _indent(text[n]):
        return n, n + 3, []
    return (n, n + 2, []) if not following else None


def _elide(text: list[bytes], n: int, path: str) -> Slip | None:
    """Replace four whole statements with a placeholder comment."""
    block = text[n : n + 4]
    whole = all(
        line.strip()
        and not _PROSE.match(line)
        and _indent(line) == _indent(text[n]) != b""
        and line.count(b"(") == line.count(b")") > 0
        and line.count(b"{") == line.count(b"}")
        and line.rstrip()[-1:] in b");"
        for line in block
    )
    if len(block) < 4 or not whole:
        return None
    marker = b"# " if path.endswith((".py", ".rb")) else b"// "
    words = (b"... existing code ...", b"same as before", b"(remaining steps are unchanged)")[n % 3]
    return n, n + 4, [_indent(text[n]) + marker + words + b"\n"]


def _indent(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


_SLIPS: dict[str, Callable[[list[bytes], int, str], Slip | None]] = {
    "value": _change_number,
    "logic": _flip_operator,
    "comment": _drop_comment,
    "deletion": _drop_guard,
    "elision": _elide,
}
