"""Reads the failures out of any tool's output, in a form that two runs can be compared by."""

from __future__ import annotations

import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from undrift.engine.formats.paths import is_secret
from undrift.engine.text.secrets import masked
from undrift.workspace.checks.execution import Finished
from undrift.workspace.snapshot.ignore import IgnoreRules
from undrift.workspace.store.version import MAX_COPY_BYTES
from undrift.workspace.system.disk import Disk

# Longer lines are data, such as minified code, and would only slow the patterns down.
MAX_LINE_LENGTH = 400
TAIL_LINES = 5

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_PATH = r"(?P<path>[^\s:()\"'][^:()\"']*?)"
_PLACE = _PATH + r"(?::|\((?=\d+(?:,\d+)?\)))(?P<line>\d+)(?:[:,]\d+)*\)?"
_LOCATED = re.compile(r"(?:\[\w+\] |\w+: )?" + _PLACE + r"(?::| -| |$)\s*(?P<message>.*)")
_UNDER_HEADING = re.compile(r"(?P<line>\d+):\d+:?\s+(?P<message>\S.*)")
_POINTER = re.compile(r"(?:-->|[┌╭]─+\[?) ?" + _PLACE)  # the place of the line above
_FRAME_BELOW = re.compile(r"(?:at|❯) (?:.*[( ])?(?:file://)?" + _PLACE + "$")
_FRAME_ABOVE = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d+)')
_NO_MESSAGE = re.compile(r"(?:in \S+)?")
_QUOTED_CODE = re.compile(r">?\s*\d*\s*[|│]")
_FAILURE = re.compile(
    r"""(?x) (?:E\s+|---\ |[\w./-]+:\ |\[)?
    (?: (?:FAIL(?:ED|URE)?|ERROR|FATAL|not\ ok)\b(?!\ \()
      | (?i:error|fatal|panic)(?:\[\w+\]|\ \w+)?:
      | [\w.]*(?:Error|Exception)(?:\ \[\w+\])?(?::|$) | [✕✖✗×●]\  )
    | .*\.\.\.\ ?(?:FAILED|FAIL|ERROR)$"""
)
_REMARK = re.compile(r"(?i)(?:\w*warning|note|hint|info|help)\b")
_SUCCESS = re.compile(r"(?i)\W*(?:ok|pass(?:ed)?)\b|[✓✔]|.*\b(?:ok|passed)\W*$")
_TALLY = re.compile(
    r"(?i)\b(\d+) (?:fail(?:ed|ing|ures?)|errors?|problems?|issues?|offenses?)\b"
    r"|\b(?:fail|failures|errors)[=: ] ?(\d+)\b"
)
# What differs between two runs with the same failure. A number in a name or in brackets stays.
_VOLATILE = re.compile(
    r"""(?x) \b0x[\da-fA-F]+ | \b[\da-f]{8}(?:-?[\da-f]{4,})*\b | /(?:tmp|var/folders)/\S+
    | (?<![\w\[]) \d+(?:[.,:T-]\d+)* (?:\ ?(?:[mµn]?s|m|min|sec|seconds?)\b)?"""
)


class Item(NamedTuple):
    """One failure. The digests tell it from its twins when lines have shifted."""

    message: str
    path: str | None
    line: int | None
    key: str  # of the message, less its path and what is volatile
    source: str = ""  # of the line that it is on
    context: str = ""  # of that line and its neighbours


@dataclass(frozen=True)
class Run:
    """What is kept of one run. One that passed keeps only the keys of its lines."""

    has_failed: bool
    items: list[Item]
    other_keys: list[str]
    is_plain: bool  # no line looked like a failure, so every line is an item
    tally: int  # the tool's own count of failures
    tail: str
    is_cut: bool
    could_not_start: bool


class _Rank(IntEnum):
    NOISE = 0
    PLAIN = 1
    REMARK = 2
    FAILURE = 3


@dataclass
class _Line:
    rank: _Rank
    message: str
    path: str | None = None
    line: int | None = None


def read(finished: Finished, folder: Path, root: Path) -> Run:
    """`folder` is where it ran: the workspace's `root`, or a copy."""
    text = _ESCAPES.sub("", finished.output)
    for place in (folder, root):
        text = text.replace(f"{place}{os.sep}", "").replace(str(place), ".")
    # A carriage return starts a progress line anew.
    rows = (row.rstrip().rpartition("\r")[2].strip()[:MAX_LINE_LENGTH] for row in text.split("\n"))
    texts, files = list(filter(None, rows)), _Files(folder)
    lines = _Reader(files).read(texts)
    best = max([_Rank.PLAIN, *(line.rank for line in lines)])
    has_failed = finished.code != 0
    counts = (sum(int(a or b) for a, b in _TALLY.findall(text)[:1]) for text in texts)
    return Run(
        has_failed=has_failed,
        items=[files.item(line) for line in lines if has_failed and line.rank == best],
        other_keys=[_key(line) for line in lines if not has_failed or line.rank != best],
        is_plain=best == _Rank.PLAIN,
        tally=sum(counts),
        tail=_tail(texts, finished.code) if has_failed else "",
        is_cut=finished.is_cut,
        could_not_start=finished.could_not_start,
    )


class _Reader:
    def __init__(self, files: _Files) -> None:
        self._files, self._lines = files, list[_Line]()
        self._heading: str | None = None
        self._frame: tuple[str, int] | None = None

    def read(self, texts: list[str]) -> list[_Line]:
        for text in texts:
            if not _QUOTED_CODE.match(text) and not self._read_place(text):
                self._lines.append(self._line(text))
        return self._lines

    def _read_place(self, text: str) -> bool:
        """Whether this line only says where another line's failure is."""
        if found := _FRAME_ABOVE.match(text):
            self._frame = self._place(found) or self._frame
        elif (found := _POINTER.match(text)) and self._lines:
            above = self._lines[-1]
            above.rank = _rank(above.message)
            above.path, above.line = self._place(found) or (None, None)
        elif found := _FRAME_BELOW.match(text):
            last = next((n for n in reversed(self._lines) if n.rank == _Rank.FAILURE), None)
            if last and not last.line and (place := self._place(found)):
                last.path, last.line = place
        elif path := self._files.find(text.removesuffix(":")):
            self._heading = path
            self._lines.append(_Line(_Rank.PLAIN, text, path))
        else:
            return False
        return True

    def _line(self, text: str) -> _Line:
        if (found := _UNDER_HEADING.match(text)) and self._heading:
            message = found["message"]
            return _Line(_rank(message), message, self._heading, int(found["line"]))
        if (found := _LOCATED.match(text)) and (place := self._place(found)):
            if not _NO_MESSAGE.fullmatch(found["message"]):
                return _Line(_rank(found["message"]), found["message"], *place)
            self._frame = place
            return _Line(_Rank.PLAIN, text, *place)
        if _TALLY.search(text) and not self._files.named_in(text):
            return _Line(_Rank.NOISE, text)
        if _FAILURE.match(text):
            frame, self._frame = self._frame, None
            path = self._files.named_in(text)
            place_of = frame if frame and path in (None, frame[0]) else (path, None)
            return _Line(_Rank.FAILURE, text, *place_of)
        is_noise = _SUCCESS.match(text) or not re.search(r"[^\W\d]{2}", text)
        return _Line(_Rank.NOISE if is_noise else _Rank.PLAIN, text, self._files.named_in(text))

    def _place(self, found: re.Match[str]) -> tuple[str, int] | None:
        path = self._files.find(found["path"])
        return (path, max(1, int(found["line"]))) if path else None


class _Files:
    """The files that a run could have meant."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._texts = folder, dict[str, list[bytes]]()

    def find(self, name: str) -> str | None:
        """A tool that ran in a subfolder gives only the end of the path."""
        name = os.path.normpath(name).replace(os.sep, "/")
        alike = self._by_name.get(name.rpartition("/")[2], ())
        if name in alike:
            return name
        longer = [path for path in alike if path.endswith(f"/{name}")]
        return longer[0] if len(longer) == 1 else None

    def named_in(self, text: str) -> str | None:
        words = (word.rstrip(".") for word in re.findall(r"[\w@+./\\-]+", text))
        return next(filter(None, (self.find(word) for word in words if "." in word)), None)

    def item(self, line: _Line) -> Item:
        is_hidden = line.path and is_secret(line.path)
        message = "a failure (values hidden)" if is_hidden else masked(line.message)
        item = Item(" ".join(message.split()), line.path, line.line, _key(line))
        if not line.path or not line.line:
            return item
        if line.path not in self._texts:
            data = Disk(self._folder).content(line.path, MAX_COPY_BYTES) or b""
            self._texts[line.path] = [b"", *(row.strip() for row in data.split(b"\n"))]
        around = self._texts[line.path][line.line - 1 : line.line + 2]
        source, context = b"".join(around[1:2]), b"\n".join(around)
        return item._replace(source=_digest(source), context=_digest(context))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in IgnoreRules(self._folder).walk():
            paths[path.rpartition("/")[2]].append(path)
        return paths


def _rank(message: str) -> _Rank:
    return _Rank.REMARK if _REMARK.match(message) else _Rank.FAILURE


def _key(line: _Line) -> str:
    text = line.message.replace(line.path, "") if line.path else line.message
    return _digest(" ".join(_VOLATILE.sub("#", text).split()).encode(errors="replace"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _tail(texts: list[str], code: int) -> str:
    said = " ⏎ ".join(map(masked, texts[-TAIL_LINES:]))[-MAX_LINE_LENGTH:]
    ending = f"exit code {code}" if code > 0 else f"ended by signal {-code}"
    return f"{said} ({ending})" if said else f"{ending}, with no output"
