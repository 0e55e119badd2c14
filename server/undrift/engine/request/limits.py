"""Reads "don't touch X" and "only change X", in a request and in a project's written rules."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from undrift.engine.request import vocabulary
from undrift.engine.request.model import Limit
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Category, search
from undrift.engine.text.words import fold

# The files in which projects instruct assistants. Each governs its own folder.
RULE_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
ROOT_RULE_FILES = (".github/copilot-instructions.md", ".cursorrules", ".clinerules")

NAME_OR_PATH = re.compile(r"(?<![\w/.-])(?:[\w/-]+\.[a-z]{1,5}\b|[a-z]+(?:_\w+|[A-Z]\w*))")
_MAX_RULE_LINE = 400
_MAX_FOLDERS = 30
_FORBIDS = re.compile(r"(?i)\b(?:never|do not|don.t|must not|avoid|forbidden)\b")
_DEMANDS = re.compile(r"(?i)\b(?:always|must)\b")
_REMOVING_VERBS = ("remov", "delet", "drop")


def prohibitions(text: str) -> Iterator[tuple[slice, Limit]]:
    """Each with the part of the text that states it."""
    return _limits(text, vocabulary.PROHIBITIONS)


def restrictions(text: str) -> Iterator[Limit]:
    """One with a condition describes the program: "only change X when it is stale"."""
    for _, limit in _limits(text, vocabulary.RESTRICTIONS):
        if not re.search(r"(?i)\b(?:when|whenever|if)\b", limit.clause):
            yield replace(limit, bars="the rest")


def rule_files(paths: Iterable[str]) -> list[str]:
    """Where written rules for these files may be: at the root, and in their folders."""
    folders = {path[: slash.end()] for path in paths for slash in re.finditer("/", path)}
    nearest_the_root = sorted({"", *folders}, key=lambda f: (f.count("/"), f))[:_MAX_FOLDERS]
    return [
        *(folder + name for folder in nearest_the_root for name in RULE_FILES),
        *ROOT_RULE_FILES,
    ]


def binding_lines(text: str) -> list[str]:
    """The lines of such a file that forbid something, and then those that demand something."""
    lines = [line.strip() for line in text.splitlines() if len(line) <= _MAX_RULE_LINE]
    return [*filter(_FORBIDS.search, lines), *filter(_DEMANDS.search, lines)]


def written_rules(text: str) -> Iterator[Limit]:
    """The plain prohibitions in a file such as AGENTS.md: those without a condition."""
    for line in text.splitlines():
        plain = line.replace("**", "")
        if len(plain) <= _MAX_RULE_LINE and not search(vocabulary.CONDITIONAL, fold(plain)):
            found = (limit for _, limit in _limits(plain, vocabulary.PROHIBITIONS[:3]))
            yield from (replace(limit, category=None) for limit in found if limit.bars != "adding")


def _limits(text: str, patterns: Sequence[str]) -> Iterator[tuple[slice, Limit]]:
    # Folded letter by letter, so that offsets hold for the text as it was typed.
    letters = text.lower() if text.isascii() else "".join((fold(char) or " ")[0] for char in text)
    folded = letters.replace("\u2019", "'")
    for pattern in patterns:
        for found in re.finditer(pattern, folded):
            thing = re.split(vocabulary.OBJECT_END, text[slice(*found.span("thing"))])[0]
            if re.match(vocabulary.PRONOUN, fold(thing)):
                thing = _last_name(text, found.start())
            where = slice(*found.span())
            limit = Limit(text[where].strip(), Phrase(thing), category=_category(thing))
            verb = found.groupdict().get("verb")
            if verb in _REMOVING_VERBS or found.groupdict().get("exception"):
                # "Add it to all except X" may still write something in X's row.
                limit = replace(limit, bars="removing" if verb else "altering")
            yield where, replace(limit, bars="adding") if verb == "add" else limit


def _last_name(text: str, offset: int) -> str:
    names = list(NAME_OR_PATH.finditer(text))
    last = bisect_right(names, offset, key=re.Match.end)
    return names[last - 1][0] if last else ""


def _category(thing: str) -> Category | None:
    return next(
        (
            category
            for category in Category
            if re.fullmatch(rf"{vocabulary.CATEGORY_LEAD}{category.value}(?: \w+)?\W*", fold(thing))
        ),
        None,
    )
