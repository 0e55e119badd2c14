"""A request as the judge sees it. Rules ask it questions, and never search its text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from undrift.engine.request import vocabulary
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import Category, Intent, search

_LOCATION = re.compile(
    r"""(?P<path>[\w./\\-]{1,200}\.[A-Za-z]{1,8})(?:(?:", line |:|\(|:? line )(?P<line>\d{1,7}))?"""
    r"|(?:^ *(?=\d+:\d)|\b[Ll]ine )(?P<bare>\d{1,7})",
    re.MULTILINE,
)
_PARAGRAPHS = 1500  # characters
_KINDS_OF_EDIT = (
    Intent.ADD,
    Intent.REMOVE,
    Intent.REPLACE,
    Intent.RENAME,
    Intent.MOVE,
    Intent.REWORK,
)


@dataclass(frozen=True)
class Limit:
    """A "don't touch X", or an "only X"."""

    clause: str  # as it was written
    thing: Phrase
    bars: Literal["any", "removing", "altering", "adding", "the rest"] = "any"
    category: Category | None = None


@dataclass(frozen=True)
class Request:
    whole: Phrase  # the prompt, after those earlier ones without which it has no meaning
    asked: Phrase  # the same without what it rules out, since that is never a permission
    earlier: Phrase  # the rest of the conversation, which can raise doubt but proves nothing
    declined: Phrase  # the items of a proposal that the reply turns down
    limits: tuple[Limit, ...]
    only_lines: tuple[int, int] | None  # 1-based and inclusive
    is_self_contained: bool  # it is short, and all that is wanted stands in it
    is_summary: bool  # it is plainly a commit message, which leaves details out
    is_order: bool  # it is plainly none. A line such as "Fix the total" may be either
    forbids_edits: bool  # it only asks to be told something
    may_hide_limits: bool  # in the middle of a very long text, which was not read

    @property
    def is_short_order(self) -> bool:
        """Whether it can be held to its word."""
        return self.is_self_contained and not self.is_summary

    def wants(self, *intents: Intent) -> bool:
        return not self._intents.isdisjoint(intents)

    @cached_property
    def clauses(self) -> tuple[Phrase, ...]:
        parts = map(Phrase, re.split(vocabulary.CLAUSE_END, self.asked.text))
        return tuple(clause for clause in parts if clause.stems)

    def clauses_that(self, intent: Intent) -> list[Phrase]:
        return [clause for clause in self.clauses if search(intent.pattern, clause.folded)]

    @cached_property
    def locations(self) -> list[tuple[str, int]]:
        """Files and lines from a traceback or a linter, which may name the file only once."""
        found, path = [], ""
        for place in _LOCATION.finditer(self.asked.text):
            path = (place["path"] or path).replace("\\", "/")
            if line := place["line"] or place["bare"]:
                found.append((path, int(line)))
        return found

    @property
    def opens_the_work(self) -> bool:
        """It is an order of a paragraph or two, and nothing was agreed on before or elsewhere."""
        is_all = len(self.whole.text) <= _PARAGRAPHS and "://" not in self.whole.text
        return (self.is_order or self.is_short_order) and is_all and not self.earlier.text

    @cached_property
    def paths(self) -> list[str]:
        """What it spells like a file of the workspace."""
        found = (place["path"] or "" for place in _LOCATION.finditer(self.whole.text))
        paths = dict.fromkeys(path.replace("\\", "/").removeprefix("./") for path in found)
        return [path for path in paths if path and path[0] != "/" and ".." not in path]

    @cached_property
    def asks_for_rewording(self) -> bool:
        """In "add an hour of proofreading", the word names what is added."""
        kinds = Intent.REWORD, Intent.SHORTEN, Intent.TRANSLATE
        if search(vocabulary.SAME_WORDS, self.whole.folded):
            return False
        clauses = (clause for kind in kinds for clause in self.clauses_that(kind))
        return any(
            not search(vocabulary.ADDS, clause.folded)
            or search(vocabulary.ADDS_VERSION, clause.folded)
            for clause in clauses
        )

    @cached_property
    def may_remove_content(self) -> bool:
        """To delete a file once its content is elsewhere removes none."""
        removals = self.clauses_that(Intent.REMOVE)
        is_partial = any(not search(vocabulary.OLD_FILE, clause.folded) for clause in removals)
        return is_partial or self.wants(Intent.SHORTEN, Intent.DEDUPLICATE, Intent.SELECT)

    def names_section(self, title: str) -> bool:
        """By its words, or by its number as in "section 2"."""
        number, words = re.match(r"(?:\w+ )?(\d+(?:\.\d+)*)\b", title), Phrase(title).stems
        numbered = rf"{vocabulary.SECTION} ?{re.escape(number[1])}(?!\.?\d)" if number else "(?!)"
        return search(numbered, self.asked.folded) or (bool(words) and words <= self.asked.stems)

    @cached_property
    def main_intent(self) -> Intent | None:
        """The first kind of edit that it names."""
        found = ((re.search(kind.pattern, self.asked.folded), kind) for kind in _KINDS_OF_EDIT)
        starts = {intent: match.start() for match, intent in found if match}
        return min(starts, key=starts.__getitem__, default=None)

    @cached_property
    def keeps_behaviour(self) -> bool:
        """Whether it asks for a refactoring, a move or a reformatting, and for nothing else."""
        if search(Intent.SAME_BEHAVIOUR.pattern, self.whole.folded):
            return True
        is_other_work = self.main_intent is Intent.ADD or self.wants(Intent.NEW_BEHAVIOUR)
        return self.wants(Intent.RESTRUCTURE, Intent.FORMAT) and not is_other_work

    @property
    def only_documents(self) -> bool:
        """Whether it is a short order for docs or comments, with no clause that may be for more."""
        is_plain = self.is_short_order and not self.earlier.text
        has_other_work = self.wants(Intent.NEW_BEHAVIOUR, Intent.RESTRUCTURE, Intent.REMOVE)
        is_first = bool(self.clauses) and self.clauses[0] in self.clauses_that(Intent.DOCUMENT)
        return is_plain and is_first and not has_other_work

    @property
    def is_about_tests_or_docs(self) -> bool:
        """Whether its first line speaks of those, and not of making tests pass."""
        head = Phrase(self.asked.text.strip().partition("\n")[0])
        is_named = head.names_category(Category.TESTS) or search(
            Intent.COMMENTS.pattern, head.folded
        )
        return is_named and not self.wants(Intent.PASS_TESTS)

    def reading(self) -> list[str]:
        """How it was read, in sentences for people."""
        if self.forbids_edits:
            sort = "It only asks to be told something, so it permits no edit"
        elif self.is_self_contained:
            sort = "It is short and self-contained, so a change unconnected to it can be a warning"
        else:
            sort = "It is long or leans on something else, so doubtful changes are only to review"
        kinds = sorted(intent.name.lower().replace("_", " ") for intent in self._intents)
        facts = {
            "Kinds of work": kinds,
            "Names": sorted(self.asked.names)[:20],
            "Limits": [f'"{limit.clause}"' for limit in self.limits],
        }
        return [sort, *(f"{title}: {', '.join(found)}" for title, found in facts.items() if found)]

    @cached_property
    def _intents(self) -> frozenset[Intent]:
        return frozenset(intent for intent in Intent if search(intent.pattern, self.asked.folded))
