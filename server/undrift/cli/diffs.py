"""Shows what a revert would write, as a unified diff."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from undrift.cli.terminal import Style, Terminal
from undrift.engine.formats.paths import is_office, is_secret
from undrift.engine.office.texts import text_of
from undrift.engine.text.secrets import masked
from undrift.workspace.views import DiskWrite

_STYLES = {"-": Style.RED, "+": Style.GREEN, "@": Style.BLUE}


def show_writes(terminal: Terminal, writes: Iterable[DiskWrite]) -> None:
    for write in writes:
        terminal.line()
        terminal.line((f"--- {f'a/{write.path}' if write.old else '/dev/null'}", Style.BOLD))
        terminal.line((f"+++ {f'b/{write.path}' if write.new else '/dev/null'}", Style.BOLD))
        for line in _lines(write):
            terminal.line((line, _STYLES[line[0]]) if line[0] in _STYLES else line)


def _lines(write: DiskWrite) -> Iterator[str]:
    if write.old and write.new and write.old.mode != write.new.mode:
        yield f"The mode goes from {write.old.mode:o} to {write.new.mode:o}"
    was, now = (state.data if state else b"" for state in (write.old, write.new))
    old, new = text_of(write.path, was, like=now), text_of(write.path, now)
    if old is None or new is None:
        yield "The file is encrypted or damaged" if is_office(write.path) else "The file is binary"
    elif is_secret(write.path):
        yield "The file holds secrets, so its lines are not shown"
    elif is_office(write.path) and old.content == new.content:
        yield "The text stays as it is"
    else:
        if write.old and write.new and old.codec != new.codec:
            yield "The encoding or the line ends change"
        yield from _hunks(write.path, old.content, new.content)


def _hunks(path: str, old: str, new: str) -> Iterator[str]:
    """The real lines are compared, so that a changed secret shows as a changed line."""
    matcher = SequenceMatcher(None, _split(old), _split(new))
    were, are = _split(masked(old)), _split(masked(new))
    for group in matcher.get_grouped_opcodes():
        (_, start, _, new_start, _), (_, _, end, _, new_end) = group[0], group[-1]
        if is_office(path):
            first_change = next(i for tag, i, *_ in group if tag != "equal")
            yield f"@@ {_heading(were[:first_change]) or path} @@"
        else:
            yield f"@@ -{_place(start, end)} +{_place(new_start, new_end)} @@"
        for tag, i, stop, j, new_stop in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in were[i:stop])
            yield from (f"+{line}" for line in are[j:new_stop] if tag != "equal")


def _heading(lines: list[str]) -> str:
    """The sheet or the section that these lines of an Office file's text end in."""
    return next((line.lstrip("# ") for line in reversed(lines) if line.startswith("#")), "")


def _split(content: str) -> list[str]:
    return content.removesuffix("\n").split("\n") if content else []


def _place(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
