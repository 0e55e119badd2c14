"""Every kind of finding. The codes are public and stable; docs/findings.md is made from this."""

from __future__ import annotations

from enum import Enum


class Kind(Enum):
    VALUE_CHANGED = (
        "value-changed",
        "A number, string, regular expression, default or table cell has another value.",
    )
    LOGIC_CHANGED = (
        "logic-changed",
        "An operator, negation, bound, argument order, `await` or block membership changed.",
    )
    CODE_CHANGED = ("code-changed", "Code was rewritten where the request gives no reason to.")
    CODE_LOST = ("code-lost", "A definition, guard, error handler, decorator or statement is gone.")
    OVERWRITTEN = (
        "overwritten",
        "The requested addition took a neighbour's place. The revert restores the old and keeps"
        " the new.",
    )
    COMMENT_LOST = ("comment-lost", "A comment, docstring or licence header is gone.")
    COMMENT_CHANGED = ("comment-changed", "A comment, docstring or licence header was reworded.")
    PLACEHOLDER = (
        "placeholder",
        "A note such as `... rest unchanged ...` stands for real content.",
    )
    TRUNCATED = ("truncated", "The end of the file is missing.")
    CONTENT_LOST = (
        "content-lost",
        "Most of a file arrived nowhere, or unrelated text replaced it.",
    )
    DUPLICATED = ("duplicated", "A definition, block or record now stands twice.")
    CHAT_TEXT = (
        "chat-text",
        "A code fence, edit marker or piece of the chat reply is in the file.",
    )
    SYNTAX_BROKEN = ("syntax-broken", "The file parsed before and does not now.")
    TEST_WEAKENED = (
        "test-weakened",
        "A test or assertion was removed, skipped, deselected"
        " or loosened, or expects another result.",
    )
    SUPPRESSION_ADDED = ("suppression-added", "A lint or type check was silenced on existing code.")
    ERROR_SWALLOWED = (
        "error-swallowed",
        "New code drops an error, or puts a default in its place.",
    )
    RENAMED = ("renamed", "A name was changed. All its places are one finding.")
    DANGLING_REFERENCE = (
        "dangling-reference",
        "A name was renamed or deleted and is still in use,"
        " perhaps in a file that was not touched.",
    )
    ADDED = ("added", "Code or content was added that the requested work does not need.")
    MOVED = ("moved", "Code or content was moved or reordered.")
    FILE_ADDED = ("file-added", "A file was created that the requested work does not need.")
    FILE_DELETED = ("file-deleted", "A file was deleted, and its content arrived nowhere.")
    FILE_CHANGED = ("file-changed", "A binary or unchecked file changed. It reverts whole.")
    DEPENDENCY_CHANGED = (
        "dependency-changed",
        "A dependency or version was added, removed or changed.",
    )
    FORMATTING = ("formatting", "Indentation, spacing, wrapping or optional punctuation changed.")
    QUOTE_STYLE = ("quote-style", "Strings have other quotation marks.")
    LOOK_ALIKE = (
        "look-alike",
        "Characters were swapped for ones that look the same or are invisible.",
    )
    LINE_ENDS = ("line-ends", "Line ends were converted or mixed.")
    ENCODING = ("encoding", "The encoding or byte order mark changed, or characters were garbled.")
    FILE_MODE = ("file-mode", "A file's permissions changed, such as its executable bit.")
    RECORD_LOST = ("record-lost", "A row, record, key or line of data is gone, or arrived nowhere.")
    TEXT_LOST = ("text-lost", "A sentence, or some of its words, is gone.")
    TEXT_CHANGED = ("text-changed", "Text was reworded where the request gives no reason to.")
    FACT_CHANGED = (
        "fact-changed",
        "A rewording changed or lost a number, unit, date, name,"
        " link, citation, negation or obligation.",
    )
    PATTERN_BROKEN = (
        "pattern-broken",
        "A value deviates from the factor, offset, format or"
        " mapping of the rest, or was left behind.",
    )
    TOTAL_BROKEN = ("total-broken", "A total added up before and does not now.")
    FORMULA_LOST = ("formula-lost", "A workbook's formula became a fixed value, or was emptied.")
    FORMULA_CHANGED = (
        "formula-changed",
        "A workbook's formula was not shifted, was cut short, or no longer matches its neighbours.",
    )
    PART_LOST = (
        "part-lost",
        "An Office file lost a sheet, chart, image, macro, validation, note, header or the like.",
    )
    TRACKING_LOST = ("tracking-lost", "A document's tracked changes were accepted or rejected.")
    BLEED = ("bleed", "Unrequested text comes from another file of the workspace.")
    LIMIT_CROSSED = (
        "limit-crossed",
        "The change is outside an `only`, a `don't touch` or the selection, is in a protected path"
        " or locked region, or answers a mere question.",
    )
    SETTINGS_CHANGED = ("settings-changed", "undrift's own settings were edited.")

    def __init__(self, code: str, explanation: str) -> None:
        self.code, self.explanation = code, explanation
