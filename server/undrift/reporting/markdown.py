"""A history as GitHub's Markdown, for a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from undrift.engine.report.integrity import percent
from undrift.engine.report.model import Entry
from undrift.reporting import wording
from undrift.reporting.model import History, Step
from undrift.reporting.plain import count, safe
from undrift.reporting.wording import Status, Tone

# GitHub refuses a comment of over 65,536 characters. This is in bytes, and leaves room for the
# note on what was cut and for some words of the user's own.
SIZE_LIMIT = 60_000
# No table may crowd out the findings.
TABLE_LIMIT = SIZE_LIMIT // 5
GIST_LENGTH = 80  # about two lines of a table cell
TEXT_LENGTH = 500  # a paragraph

# GitHub finds mentions, issues, commits and emoji after it has parsed the Markdown, so a backslash
# does not stop it. Only code does. So a word is prose only if it cannot mean anything else.
_PROSE = re.compile(
    r"""(?!.*[0-9a-fA-F]{7}) [("']*
    (?: \d+(?:[.,]\d+)*%? | [^\W_]+(?:['’-][^\W\d_]+)* ) [)"',.:;?!]*""",
    re.VERBOSE,
)
# The punctuation that ties a message's words to the code on either side of them.
_AROUND_CODE = re.compile(r"\A([:,.;)]*(?: |\Z))?(.*?)( \(?)?\Z", re.DOTALL)


class _Block(NamedTuple):
    text: str
    noun: str  # what to call it if it is cut
    rank: int  # the highest is cut first
    heading: str = ""


def to_markdown(history: History) -> str:
    name = f"{history.title}: {history.subject}" if history.subject else history.title
    parts = [f"## {_text(name)}"]
    if not history.steps:
        return f"{parts[0]}\n\n{wording.nothing_yet(history)}\n"
    score, words = wording.headline(history)
    parts.append(f"**{score}** {words}: {_statuses(wording.overview(history))}.")
    parts += (f"{_text(label)}: {_code(value)}" for label, value in history.facts)
    parts += _step_table(history)
    parts += _file_table(history)
    blocks = [block for step in history.steps for block in _blocks(history, step)]
    parts += _fitted(blocks, SIZE_LIMIT - sum(map(_size, parts)))
    return "\n\n".join(parts) + "\n"


def _step_table(history: History) -> list[str]:
    noun, names = history.terms.step, wording.figure_names(history)
    rows = [
        [
            str(step.number),
            _text(wording.gist(step.requests, GIST_LENGTH)),
            *wording.figures(history, step),
            _statuses(wording.statuses(step)),
        ]
        for step in history.steps
    ]
    head = [noun.capitalize(), "Request", *map(_text, names), "Status"]
    return _table([head, ["--:", "---", *["--:"] * len(names), "---"]], rows, f"later {noun}")


def _file_table(history: History) -> list[str]:
    rows = [
        [_code(path), percent(tally.integrity), *wording.shares(tally)]
        for path, tally in wording.damaged_files(history)
    ]
    head = [["File", "Intact", "Deleted", "Corrupted"], ["---", "--:", "--:", "--:"]]
    return _table(head, rows, "more file") if rows else []


def _table(head: list[list[str]], rows: list[list[str]], noun: str) -> list[str]:
    cells = ([cell.replace("|", r"\|") for cell in row] for row in (*head, *rows))
    lines = [f"| {' | '.join(row)} |" for row in cells]
    kept = sum(size <= TABLE_LIMIT for size in accumulate(map(_size, lines)))
    return ["\n".join(lines[:kept]), *_cut_note([noun] * (len(lines) - kept))]


def _blocks(history: History, step: Step) -> Iterator[_Block]:
    heading = f"### {wording.title(history, step)}{' (critical)' * step.is_critical}"
    for request in step.requests:
        text = _text(wording.gist([request], TEXT_LENGTH))
        heading += f"\n\n> **{_text(request.label)}:** {text}"
    for note in step.notes:
        yield _Block(f"**Note:** {_text(note)}", "note", 0, heading)
    for check in wording.unsettled_checks(step):
        outcome = _message(wording.check_status(check).text)
        yield _Block(f"**Check** {_code(check.name)}: {outcome}", "check", 0, heading)
        for failure in check.failures:
            where = wording.failure_place(failure)
            line = f"- {_code(f'{where}: {failure.message}' if where else failure.message)}"
            yield _Block(line, "check failure", 2, heading)
    for entry in step.findings:
        text = _entry(history, entry, wording.label(entry))
        yield _Block(text, "finding", 1 if entry.is_alarm else 4, heading)
    for entry in step.archived:
        yield _Block(_entry(history, entry, "archived"), "archived finding", 3, heading)
    for file in step.unchecked:
        text = f"**Not checked:** {_code(file.path)}: {_text(file.reason)}"
        yield _Block(text, "unchecked file", 2, heading)


def _entry(history: History, entry: Entry, label: str) -> str:
    where = wording.place(entry)
    parts = [f"**{label.capitalize()}**{f' in {_code(where)}' if where else ''}: "]
    parts[0] += _message(entry.message)
    sides = ("-", entry.old), ("+", entry.new)
    if lines := [f"{sign} {safe(line)}" for sign, text in sides for line in wording.lines_of(text)]:
        fence = _fence("\n".join(lines), 3)
        parts.append("\n".join([f"{fence}diff", *lines, fence]))
    remedy = ""
    if history.can_revert:
        command = f"To take it back: {_code(f'undrift revert {entry.id}')}"
        remedy = command if entry.revertible else "It cannot be reverted automatically."
    parts.append(f"*Why:* {_message(entry.reason.rstrip('.'))}. {remedy}".rstrip())
    return "\n\n".join(parts)


def _fitted(blocks: Sequence[_Block], room: int) -> list[str]:
    """The weightiest blocks that fit, in their order and under their headings."""
    kept, headings = set[int](), set[str]()
    for index, block in sorted(enumerate(blocks), key=lambda pair: pair[1].rank):
        cost = _size(block.text) + (0 if block.heading in headings else _size(block.heading))
        if cost <= room:
            room -= cost
            kept.add(index)
            headings.add(block.heading)
    parts = []
    for heading, group in groupby((blocks[i] for i in sorted(kept)), lambda block: block.heading):
        parts += [heading, *(block.text for block in group)]
    return parts + _cut_note([block.noun for i, block in enumerate(blocks) if i not in kept])


def _cut_note(nouns: list[str]) -> list[str]:
    cut = ", ".join(count(nouns.count(noun), noun) for noun in dict.fromkeys(nouns))
    return [f"*Cut to fit a GitHub comment: {cut}. The HTML report has it all.*"] if cut else []


def _size(part: str) -> int:
    return len(part.encode()) + len("\n\n")


def _statuses(statuses: Iterable[Status]) -> str:
    return ", ".join(f"**{text}**" if tone == Tone.BAD else text for text, tone in statuses)


def _message(message: str) -> str:
    """Like `_text`, but what undrift put in backticks is code."""
    written = ""
    for part, is_quoted in wording.quoted_parts(wording.shortened(message, TEXT_LENGTH)):
        lead, core, trail = _AROUND_CODE.findall(part)[0]
        piece = _code(part) if is_quoted else f"{lead}{_text(core)}{trail}"
        # Two code spans that touch would be read as one.
        written += " " * (written.endswith("`") and piece.startswith("`")) + piece
    return written


def _text(text: str) -> str:
    """`text` for the middle of a line, as prose and code spans that render as itself."""
    words = safe(wording.shortened(" ".join(text.split()), TEXT_LENGTH + len("..."))).split()
    runs = groupby(words, lambda word: bool(_PROSE.fullmatch(word)))
    return " ".join(" ".join(run) if is_prose else _code(" ".join(run)) for is_prose, run in runs)


def _code(text: str) -> str:
    line = safe(wording.shortened(text, TEXT_LENGTH + len("..."))) or " "
    fence, gap = _fence(line, 1), " " * (line != line.strip("` ") and not line.isspace())
    return f"{fence}{gap}{line}{gap}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
