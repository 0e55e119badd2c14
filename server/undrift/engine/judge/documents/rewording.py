"""A requested rewording may change the words, but not the facts."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Indel

from undrift.engine.diff.model import Change, FilePair, Op
from undrift.engine.formats.base import Family, Range
from undrift.engine.judge.describe import qualified
from undrift.engine.judge.documents.fact_check import FactCheck
from undrift.engine.judge.documents.lexicon import UNKNOWN, Lexicon, lexicon_for
from undrift.engine.judge.documents.rewording_task import REMOVAL, Task, task_of, within_scope
from undrift.engine.judge.documents.sentences import (
    Pair,
    Sentence,
    likeness,
    pair_sentences,
    pair_strays,
    sentences_of,
)
from undrift.engine.judge.documents.slips import Slip, rewrapped
from undrift.engine.judge.documents.text_fields import rewrites_in
from undrift.engine.judge.documents.verbatim import word_slips
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped
from undrift.engine.judge.phrases import code, count
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Edit
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent

_PAGES = (".html", ".htm")
_MIN_REWORDED = 3
_SHORT_WORD = 5
# Checking the facts takes about five seconds for a million characters, which is a long novel.
MAX_REWORDED_CHARACTERS = 1_000_000
# The facts of a sentence are compared each with each. A longer one is text without punctuation.
MAX_SENTENCE_CHARACTERS = 5_000
_KEEP_FACTS = "A rewording must keep the facts"
_DISPLAY = re.compile(
    r"^```.*?^```|^\$\$.*?\$\$|\\begin\{(equation|align|gather|verbatim"
    r"|lstlisting)\*?\}(?:(?!\\begin\{\1).)*?\\end\{\1",
    re.MULTILINE | re.DOTALL,
)


def claim_rewording(case: Case) -> None:
    """Take the changes of a rewording as explained, and flag the facts that did not survive."""
    request = case.request
    if request is None or not all(map(_is_document, case.diff.files)):
        return
    task = task_of(request)
    by_file = grouped(
        (c for c in case.open_changes if c.old.file is c.new.file), lambda c: c.new.file
    )
    named = [file for file in by_file if request.asked.names_path(file.path)]
    near = _changes_by_file(case) if by_file else {}
    for file in named or by_file:
        if file.created or file.deleted:
            continue
        changes = within_scope(request.asked, by_file[file]) if task else by_file[file]
        if file.family is Family.PROSE:
            _claim_prose(case, request, task, changes, near[file])
        elif task not in (None, Task.LAYOUT):
            _claim_fields(case, request, task, changes)


def _is_document(file: FilePair) -> bool:
    return file.family is not Family.CODE or file.path.endswith(_PAGES)


def _claim_prose(
    case: Case, request: Request, task: Task | None, changes: list[Change], near: Sequence[Change]
) -> None:
    file = changes[0].new.file
    if task is Task.LAYOUT:
        slips = _own(near, changes, list(word_slips(file)))
        rewrapped(slips, sorted(map(int, request.asked.numbers)))
        _claim(case, task, changes, slips)
        return
    if task is None and not _may_be_reworded(request, changes):
        return
    was, now = _lexicons(file.old.source.content, file.new.source.content)
    olds = sentences_of(file, file.old, was)
    pairs, gaps = _within_limits(pair_sentences(olds, sentences_of(file, file.new, now)))
    pairs = pair_strays(pairs)
    if task is None and not _is_reworded_throughout(pairs, len(pairs if gaps else olds)):
        return
    lost = sum(pair.new is None for pair in pairs)
    if REMOVAL.search(request.asked.folded) and lost > 2 * (len(pairs) - lost):
        return
    if task and not (changes := _without_displays(case, request, changes)):
        return
    guess = Task.STYLE if was is now else Task.FAITHFUL
    slips = _own(near, changes, list(FactCheck(file, pairs, task or guess, request).slips()))
    # So many other facts are new content, whatever else happened to the words.
    if task is None and len(slips) > max(len(pairs) / 4, 2):
        return
    if task is Task.SPELLING:
        marks = [slip.new.range for slip in slips]
        changes = [
            c for c in changes if _is_correction(c) or any(_meet(c.new.range, m) for m in marks)
        ]
    _claim(case, task, changes, slips)
    for gap in gaps:
        case.cut_short(file.path, gap)


def _within_limits(pairs: Iterable[Pair]) -> tuple[list[Pair], list[str]]:
    """Those that can be checked, and what that leaves unchecked."""
    kept, gaps, size = list[Pair](), list[str](), 0
    for pair in pairs:
        longest = max(len(sentence.text) for sentence in (pair.old, pair.new) if sentence)
        if (size := size + longest) > MAX_REWORDED_CHARACTERS:
            limit = f"{MAX_REWORDED_CHARACTERS:,} reworded characters"
            return kept, [*gaps, f"facts past the first {limit} were not checked"]
        if longest <= MAX_SENTENCE_CHARACTERS:
            kept.append(pair)
        else:
            limit = f"{MAX_SENTENCE_CHARACTERS:,} characters"
            gaps = [f"facts in sentences of over {limit} were not checked"]
    return kept, gaps


def _without_displays(case: Case, request: Request, changes: list[Change]) -> list[Change]:
    """Code blocks and equations are not wording. Their words may be, but not their symbols."""
    content = changes[0].old.source.content
    displays = [Range(*found.span()) for found in _DISPLAY.finditer(content)]
    altered = [
        change
        for change in changes
        if change.op in (Op.UPDATE, Op.DELETE, Op.INSERT)
        and change.site
        and _hits(displays, Range(change.old.range.start, change.old.range.end + 1))
        and re.search(r"[^\w\s.,'’]|\d", change.old.text + change.new.text)
        and not re.search(
            r"(?:#|//) ", change.old.source[change.old.source.whole_lines(change.old.range)]
        )
        and not request.asked.quotes(change.new.text if len(change.new.text) > 1 else "")
    ]
    for group in grouped(altered, lambda change: change.site).values():
        case.add(Item(Kind.FACT_CHANGED, group, Verdict(Severity.WARNING, _KEEP_FACTS)))
    return [change for change in changes if case.is_open(change)]


def _claim_fields(case: Case, request: Request, task: Task, changes: list[Change]) -> None:
    rewrites = list(rewrites_in(changes))
    texts = [text for rewrite in rewrites for text in rewrite.texts]
    was, now = _lexicons(*(" ".join(text[side].text for text in texts[:200]) for side in (0, 1)))
    file = changes[0].new.file
    pairs, gaps = _within_limits(
        Pair(Sentence(old, was), Sentence(new, now)) for old, new in texts if old.text
    )
    for gap in gaps:
        case.cut_short(file.path, gap)
    slips = list(FactCheck(file, pairs, task, request).slips())
    if any(rewrite.fills_blanks for rewrite in rewrites):
        # Filling the gaps of a translation is no reason to touch what was there.
        marks = {slip.new.lines.start for slip in slips}
        rewrites = [r for r in rewrites if r.fills_blanks or r.texts[0][1].lines.start in marks]
    _claim(case, task, [change for rewrite in rewrites for change in rewrite.changes], slips)


def _lexicons(old: str, new: str) -> tuple[Lexicon, Lexicon]:
    """A terse new style has few function words, but is still in the old language."""
    was, now = lexicon_for(old), lexicon_for(new)
    words = [frozenset[object](text[:4000].lower().split()) for text in (old, new)]
    return (was, was) if likeness(*words) > 0.3 and now is UNKNOWN else (was, now)


def _may_be_reworded(request: Request, changes: Sequence[Change]) -> bool:
    """Many different words were changed, which a rename or a change of units does not do."""
    swaps = {
        (c.old.text, c.new.text)
        for c in changes
        if c.op is not Op.MOVE and any(map(str.isalpha, c.old.text))
    }
    is_other_work = request.main_intent in (Intent.ADD, Intent.RENAME, Intent.MOVE)
    is_other_work = is_other_work or all(
        change.op is Op.DELETE for change in changes if any(map(str.isalpha, change.old.text))
    )
    return len(swaps) > _MIN_REWORDED and request.firmness == 1 and not is_other_work


def _is_reworded_throughout(pairs: Sequence[Pair], sentences: int) -> bool:
    def words(sentence: Sentence) -> list[str]:
        return [token for token in sentence.place.tokens if token.isalpha()]

    reworded = [p for p in pairs if p.old and p.new and words(p.old) != words(p.new)]
    share = sum(len(pair.parts) for pair in reworded) / (sentences or 1)
    return len(reworded) >= _MIN_REWORDED and share >= 0.4


def _is_correction(change: Change) -> bool:
    old, new = change.old, change.new
    is_slight = all(len(p.tokens) <= 2 and len(p.text.strip()) <= _SHORT_WORD for p in (old, new))
    return is_slight or Indel.normalized_similarity(old.text.lower(), new.text.lower()) >= 0.5


def _changes_by_file(case: Case) -> dict[FilePair, list[Change]]:
    """Without those that leave the words alone."""
    quiet = (item for item in case.items if item.kind in (Kind.FORMATTING, Kind.LOOK_ALIKE))
    skipped = {change for item in quiet for change in item.changes}
    by_file: dict[FilePair, list[Change]] = {file: [] for file in case.diff.files}
    for change in case.diff.changes:
        if change not in skipped and change.op is not Op.LAYOUT:
            for file in {change.old.file, change.new.file}:
                by_file[file].append(change)
    return by_file


def _own(near: Sequence[Change], changes: Sequence[Change], slips: list[Slip]) -> list[Slip]:
    """Without the slips in those changes of the file that are judged elsewhere."""
    mine, file = set(changes), changes[0].new.file
    others = [change for change in near if change not in mine]
    olds = sorted(c.old.core for c in others if c.old.file is file and c.old.text)
    news = sorted(c.new.core for c in others if c.new.file is file and c.new.text)
    return [
        s
        for s in slips
        if not (s.old and _hits(olds, s.old.range)) and not _hits(news, s.new.range)
    ]


def _hits(ranges: Sequence[Range], where: Range) -> bool:
    index = bisect_right(ranges, (where.end, 0))
    return index > 0 and ranges[index - 1].overlaps(where)


def _meet(one: Range, other: Range) -> bool:
    return one.start <= other.end and other.start <= one.end


def _claim(case: Case, task: Task | None, changes: list[Change], slips: Sequence[Slip]) -> None:
    if not changes:
        return
    is_layout, path = task is Task.LAYOUT, changes[0].new.path
    lines = count(len({line for change in changes for line in change.new.lines}), "line")
    asked = f"The request asks for {'another layout' if is_layout else 'a rewording'}"
    work = Item(
        Kind.FORMATTING if is_layout else Kind.TEXT_CHANGED,
        changes,
        explained(asked if task else "Rewording is the only work of the turn"),
        f"{path}: {lines} {'laid out anew' if is_layout else 'reworded'}",
    )
    case.add(work)
    blocks = [(n, Range(b.start, b.end)) for n, b in enumerate(case.diff.blocks) if b.path == path]
    for slip in slips:
        reason = f"{asked}, not for other words" if is_layout else _KEEP_FACTS
        units = (slip.old or slip.new).units
        label = code(qualified(units)) if units else path
        item = Item(slip.kind, message=f"{label}: {slip.message}", new_marks=[slip.new])
        item.old_marks += filter(None, [slip.old])
        if slip.mend:
            place, text = slip.mend
            inside = next(
                (n for n, b in blocks if b.covers(place.range) and place.range.start < b.end), None
            )
            item.repairs.append(
                Edit(path, *place.range, text, slip.old.range.start if slip.old else 0, inside)
            )
            item.undone_with.append(work)
        else:
            reason += ", and this one could not be put back safely"
        item.verdict = Verdict(Severity.WARNING, reason)
        case.add(item)
