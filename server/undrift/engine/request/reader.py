"""Reads a prompt within its conversation, and tells what sort of request it is."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.context import Context
from undrift.engine.request import limits, vocabulary
from undrift.engine.request.model import Request
from undrift.engine.request.phrase import Phrase
from undrift.engine.request.vocabulary import search

# A pasted log can be any size. Its start and end hold what matters.
MAX_LENGTH = 20_000
# Up to this length, the rest is searched for limits that would go unheeded.
_MAX_SEARCHED = 100_000
# Characters in an order of a few sentences, and in a commit message with a body.
_SHORT_ORDER, _SHORT_SUMMARY = 400, 1500
# With fewer telling words than this, a prompt takes its meaning from the one before.
_OWN_MEANING = 3
_MAX_QUESTION = 300

# The patterns for limits take quadratic time on white space.
_LONG_BLANK = re.compile(r"(\s{20})\s+(\s{20})")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。？！])|\n+")
_NUMBERED_ITEM = re.compile(r"^\W{0,4}(\d)[.)].*(?:\n(?!\W{0,4}\d[.)]).+)*", re.MULTILINE)
# Lines that a tool printed: they say where the trouble is, and add no wishes.
_TOOL_OUTPUT = re.compile(r"^(?:[ \t]{2,}\S|E {2,}|Traceback|\S+:\d+).*\n?", re.MULTILINE)


def read_request(text: str | None, context: Context) -> Request | None:
    if text is None or not text.strip():
        return None
    prompt = Phrase(_bounded(text))
    full, unused = _with_earlier_prompts(text, context.earlier_prompts)
    whole = Phrase(_bounded(full))
    declined = _declined_items(prompt, whole.text)
    is_summary = not context.is_prompt and search(vocabulary.SUMMARY, whole.text)
    # In a commit message, "don't" and "only" describe the program.
    barred = [] if is_summary else list(limits.prohibitions(whole.text))
    only = [] if is_summary else list(limits.restrictions(whole.text))
    lines = None if is_summary else re.search(vocabulary.ONLY_LINES, prompt.folded)
    asked = _without(whole.text, [*declined, *(where for where, _ in barred)])
    for _, limit in barred:
        if limit.thing.text not in limit.clause and "." in limit.thing.text:
            asked = asked.replace(limit.thing.text, " ")  # the file that "it" stood for
    is_short = len(whole.text) <= _SHORT_SUMMARY
    may_sum_up = is_summary or search(vocabulary.SUBJECT_LINE, whole.text.strip())
    return Request(
        whole=whole,
        asked=Phrase(asked),
        earlier=Phrase(_bounded("\n".join(unused))),
        declined=Phrase("\n".join(whole.text[where] for where in declined)),
        limits=(*(limit for _, limit in barred), *only),
        only_lines=(int(lines[1]), int(lines[2])) if lines else None,
        is_self_contained=is_short and not _leans_on_more(whole, unused, is_summary=is_summary),
        is_summary=is_summary,
        is_order=context.is_prompt or not may_sum_up,
        forbids_edits=not is_summary and _forbids_edits(prompt, context.earlier_prompts),
        may_hide_limits=_may_hide_limits(full),
    )


def _with_earlier_prompts(text: str, earlier: Sequence[str]) -> tuple[str, list[str]]:
    """A reply such as "yes, do it" after what it leans on, and the prompts before those."""
    unused = list(earlier)
    while unused and len(text) <= MAX_LENGTH and _leans_back(Phrase(text)):
        text = f"{unused.pop()}\n{text}"
    return text, unused


def _leans_back(prompt: Phrase) -> bool:
    refers_back = search(vocabulary.REFERS_BACK, prompt.folded)
    return len(prompt.stems) < _OWN_MEANING * (4 if refers_back else 1)


def _leans_on_more(whole: Phrase, earlier: Sequence[str], *, is_summary: bool) -> bool:
    """Whether it is long, or some of what is wanted stands elsewhere."""
    if is_summary:
        return False
    own = Phrase(_TOOL_OUTPUT.sub("", whole.text))
    if len(own.text) > _SHORT_ORDER or search(vocabulary.REFERS_OUTSIDE, own.folded):
        return True
    if whole.names or limits.NAME_OR_PATH.search(whole.text):
        return False
    is_reply = search(vocabulary.REFERS_BACK, own.folded) and len(own.subjects) <= _OWN_MEANING
    # Deep in a conversation, an order that names no code, file or value goes by what was said.
    is_deep = len(earlier) > 1 and not any(map(str.isdigit, own.words))
    return is_reply or is_deep or len(whole.words) < _OWN_MEANING


def _forbids_edits(prompt: Phrase, earlier: Sequence[str]) -> bool:
    """Within a conversation, a question mostly comments on the work, which then goes on."""
    text = prompt.folded.strip()
    if len(text) > _MAX_QUESTION:
        return False
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    questions = [sentence for sentence in sentences if re.match(vocabulary.QUESTION, sentence)]
    if search(vocabulary.NO_EDITS, text):
        return bool(questions)
    is_plain = len(questions) == len(sentences) and not search(vocabulary.WANTS_ACTION, text)
    return is_plain and not earlier and len(prompt.stems) > 1


def _declined_items(prompt: Phrase, whole: str) -> list[slice]:
    """Where the numbered items stand that a reply such as "1 and 3, skip 2" turns down."""
    numbers = "".join(re.findall(vocabulary.DECLINED_ITEMS, prompt.folded))
    proposal = whole[: len(whole) - len(prompt.text)] if numbers else ""
    last = {item[1]: slice(*item.span()) for item in _NUMBERED_ITEM.finditer(proposal)}
    return [where for number, where in last.items() if number in numbers]


def _without(text: str, parts: Sequence[slice]) -> str:
    for part in parts:
        text = text[: part.start] + " " * (part.stop - part.start) + text[part.stop :]
    return text


def _bounded(text: str) -> str:
    half = MAX_LENGTH // 2
    ends = text if len(text) <= MAX_LENGTH else f"{text[:half]}\n{text[-half:]}"
    return _LONG_BLANK.sub(r"\1\2", ends)


def _may_hide_limits(text: str) -> bool:
    if not MAX_LENGTH < len(text) <= _MAX_SEARCHED:
        return len(text) > _MAX_SEARCHED
    middle = re.sub(r"\s{2,}", "\n", text[MAX_LENGTH // 2 : -MAX_LENGTH // 2])
    return any(limits.prohibitions(middle)) or any(limits.restrictions(middle))
