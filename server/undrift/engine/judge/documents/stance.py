"""Whether a reworded sentence still says yes where it said yes, and must where it said must."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.diff.model import Place
from undrift.engine.formats.base import Range
from undrift.engine.judge.documents.lexicon import ENGLISH, UNKNOWN, any_of, folded, ranks
from undrift.engine.judge.documents.sentences import Pair, Sentence, content_stems
from undrift.engine.judge.documents.slips import Mend, Slip, differences, old_sentence
from undrift.engine.judge.phrases import code
from undrift.engine.request.reader import Phrase

_CLAUSE_END = re.compile(r"[.,;:!?。，、；]|\b(?:and|but|because|so|if|when|which)\b|$")
_CLAUSE_START = re.compile(r".*[.,;:!?。，、；]", re.DOTALL)
# These negate nothing that a rewording has to keep.
_FIGURE_OF_SPEECH = re.compile(
    r"\s*(?:only|just|nur|seulement|solo|de (?:plus|moins)|(?:more|less|fewer|later"
    r"|earlier) than|matter|doubt"
    r"|hesitate|forget|worry|need|problem)\b|\.\s?\d|\s*[,?]"
)
_OPPOSITES = (
    "at_least/no_less_than/not_less_than/no_fewer_than/a_minimum_of/more_than/above/in_excess_of"
    " at_most/no_more_than/not_more_than/up_to/a_maximum_of/less_than/fewer_than/below",
    "before/prior_to after",
    "including excluding",
)
_AUXILIARY = r"\b(?:is|are|was|were|will|would|must|should|may|could|shall|can|has|have)"


def stance_slips(pair: Pair, near: Sequence[Pair], asked: Phrase) -> Iterator[Slip]:
    old, new = pair.old, pair.new
    assert old and new
    if UNKNOWN in (old.lexicon, new.lexicon) or len(asked.stems & (old.stems | new.stems)) > 2:
        return
    others = [p for p in near if p is not pair]
    if negation := _unanswered(
        old, new, [p.new for p in others if p.new and not (p.old and p.old.negations)]
    ):
        mend = _negated(pair, negation)
        message = f"negation lost from {code(_clause(old, negation))}"
        yield Slip(
            message, old.part(negation), mend[0] if mend else new.place, mend or old_sentence(pair)
        )
    elif negation := _unanswered(
        new, old, [p.old for p in others if p.old and not (p.new and p.new.negations)]
    ):
        mend = (
            _small_difference(pair, negation, 1) or _affirmed(new, negation) or old_sentence(pair)
        )
        yield Slip(
            f"negation added in {code(_clause(new, negation))}", old.place, new.part(negation), mend
        )
    else:
        yield from _obligations(pair)
        yield from _opposites(old, new)


def _denials(sentence: Sentence) -> set[str]:
    return set(any_of(sentence.lexicon.denials).findall(sentence.plain))


def _unanswered(one: Sentence, other: Sentence, beside: Sequence[Sentence]) -> Range | None:
    """A negation in `one` of something that `other` says plainly."""
    mine, theirs = one.negations, other.negations
    is_translated = one.lexicon is not other.lexicon
    if len(mine) <= len(theirs) or _denials(other) - (set() if is_translated else _denials(one)):
        return None
    answered = [_scope(other, negation) for negation in theirs]
    for negation in mine:
        is_figure = _FIGURE_OF_SPEECH.match(one.plain, negation.end)
        if is_figure or one.plain.endswith(" or ", 0, negation.start):
            continue
        if is_translated:
            is_plain = (
                one.lexicon is ENGLISH and not theirs and not any(s.negations for s in beside)
            )
            if is_plain and re.search(
                r"(?:\bdo not|n't|never|must not|(?:is|are) not)$", one.plain[: negation.end]
            ):
                return negation
            continue
        scope = _scope(one, negation)
        moved = (_scope(s, n) for s in beside for n in s.negations)
        if not scope or any(2 * len(scope & kept) >= len(scope) for kept in (*answered, *moved)):
            continue
        # A word that only the other has may be a "no" in disguise, as in "sailings are suspended".
        unshared, is_gained = (
            len(other.stems - one.stems),
            one.place.structure is one.place.file.new,
        )
        is_plain = not unshared or (len(scope) > 1 and (unshared == 1 or not is_gained))
        is_same = len(scope & other.stems) >= 0.66 * len(scope)
        if (is_plain and is_same) or _only_differs_there(one, other, negation):
            return negation
    return None


def _only_differs_there(one: Sentence, other: Sentence, negation: Range) -> bool:
    """The negation was dropped from between words that stayed."""
    return any(
        was.covers(negation)
        and not other.part(now).tokens
        and len(one.part(was).tokens) <= 3
        and was.end < len(one.text)
        for was, now in differences(one, other)
    )


def _scope(sentence: Sentence, word: Range) -> set[str]:
    """What a word bears on: the rest of its clause, or what it follows if it ends one."""
    end = _CLAUSE_END.search(sentence.plain, word.end)
    following = sentence.plain[word.end : end.start() if end else None]
    following = " ".join(following.split()[:6])[:40]
    start = _CLAUSE_START.match(sentence.plain, 0, word.start)
    preceding = sentence.plain[start.end() if start else 0 : word.start]
    return content_stems(following, sentence.lexicon) or content_stems(preceding, sentence.lexicon)


def _clause(sentence: Sentence, word: Range) -> str:
    start = _CLAUSE_START.match(sentence.plain, 0, word.start)
    return sentence.text[start.end() if start else 0 :]


def _small_difference(pair: Pair, negation: Range, side: int) -> Mend | None:
    """The old words, where little but the negation on that side differs."""
    old, new = pair.old, pair.new
    assert old and new
    for ranges in differences(old, new) if old.lexicon is new.lexicon else ():
        was, now = old.part(ranges[0]), new.part(ranges[1])
        negated = any_of(old.lexicon.negations).sub("", folded(f"{was.text} {now.text}"))
        is_bare = not content_stems(negated, old.lexicon) and len(negated.split()) <= 2
        if ranges[side].overlaps(negation) and is_bare and ranges[0].start and ranges[1].start:
            return now, was.text
    return None


def _affirmed(new: Sentence, negation: Range) -> Mend | None:
    words = re.compile(r"(?: do)? (?:not|never|nicht)$").search(new.plain, 0, negation.end)
    return (new.part(Range(*words.span())), "") if words else None


def _negated(pair: Pair, negation: Range) -> Mend | None:
    old, new = pair.old, pair.new
    assert old and new
    mend = _small_difference(pair, negation, 0)
    if mend or not (old.lexicon is new.lexicon is ENGLISH):
        return mend
    scope, word = _scope(old, negation), old.plain[negation.start : negation.end]
    heads = (w for w in re.finditer(r"\w+", new.plain) if content_stems(w[0], ENGLISH) & scope)
    first = re.match(r"(?:\W|\d)*(?:please )?(\w+)", new.plain)
    verb = re.compile(r"(?:\s+(?:to|be|been))*\s+(\w+)").match(old.plain, negation.end)
    if (
        first
        and verb
        and word != "no"
        and verb[1].startswith(first[1][:-1] or first[1])
        and first[1] not in ENGLISH.function_words
    ):
        place = new.part(Range(*first.span(1)))
        text = f"{'never' if word == 'never' else 'do not'} {place.text.lower()}"
        return place, text.capitalize() if place.text[0].isupper() else text
    head = next(heads, None)
    helper = re.search(rf"({_AUXILIARY})(?: be)?\s+$", new.plain[: head.start()]) if head else None
    subject = re.search(r"\b(?:i|we|you|they) $", new.plain[: head.start()] if head else "")
    if subject and re.search(r"\b(?:do|does|is|are) ?n", old.plain[: negation.end]):
        return new.part(Range(subject.end(), subject.end())), "do not "
    if helper and word != "no":
        text = " never" if word == "never" else "not" if helper[1] == "can" else " not"
        return new.part(Range(helper.end(1), helper.end(1))), text
    return None


def _obligations(pair: Pair) -> Iterator[Slip]:
    old, new = pair.old, pair.new
    assert old and new
    if not any((was := _modals(old)).values()):
        return
    now = _modals(new)
    for force, weaker in (("must", "may"), ("may", "must"), ("should", "may"), ("must", "should")):
        if len(was[force]) <= len(now[force]) or len(now[weaker]) <= len(was[weaker]):
            continue
        for a, b in ((a, b) for a in was[force] for b in now[weaker]):
            before, after = old.part(a), new.part(b)
            if _bears_on_same(old, a, new, b) and not re.search(r"\bonly\b", old.plain + new.plain):
                is_modal = new.lexicon is ENGLISH and not re.search(
                    "red|ed to|ged|ory|al$|lly", after.text.replace("need to", "")
                )
                mend = (after, force) if is_modal else _same_form(pair, before, after)
                yield Slip(f"{code(before.text)} became {code(after.text)}", before, after, mend)
                return


def _same_form(pair: Pair, before: Place, after: Place) -> Mend | None:
    """Where verbs are inflected, the old one fits only if it ends alike."""
    assert pair.old and pair.new
    fits = pair.old.lexicon is pair.new.lexicon is not ENGLISH and before.text[-1] == after.text[-1]
    return (after, before.text) if fits else old_sentence(pair)


def _opposites(old: Sentence, new: Sentence) -> Iterator[Slip]:
    """ "At least 5" that became "at most 5"."""
    for senses in _OPPOSITES if old.lexicon is new.lexicon is ENGLISH else ():
        was, now = (list(any_of(senses).finditer(s.plain)) for s in (old, new))
        if len(was) != 1 or len(now) != 1 or _is_turned(old, was[0]) or _is_turned(new, now[0]):
            continue
        a, b = Range(*was[0].span()), Range(*now[0].span())
        one, other = (ranks(senses)["_".join(found[0][0].split())] for found in (was, now))
        if one != other and _object(old, a) & _object(new, b):
            before, after = old.part(a), new.part(b)
            yield Slip(
                f"{code(before.text)} became {code(after.text)}",
                before,
                after,
                (after, before.text),
            )


def _is_turned(sentence: Sentence, word: re.Match[str]) -> bool:
    """Whether the rest of the sentence may turn the word's sense round."""
    rest = sentence.plain[: word.start()] + sentence.plain[word.end() :]
    return any_of(f"{ENGLISH.negations} only unless avoid* stop*").search(rest) is not None


def _object(sentence: Sentence, word: Range) -> set[object]:
    facts = (f for f in sentence.facts if 0 <= f.whole.start - word.end <= len(" the "))
    head = re.findall(r"\b(?!the\b|an?\b|your?\b)\w+", sentence.plain[word.end :])[:1]
    return {*(key for fact in facts for key in fact.keys), *content_stems("".join(head), ENGLISH)}


def _bears_on_same(old: Sentence, was: Range, new: Sentence, now: Range) -> bool:
    plain = {old.plain[was.start : was.end], new.plain[now.start : now.end]}
    if old.lexicon is not new.lexicon:
        return plain.isdisjoint(("should", "could", "might")) and not _modals(new)["should"]
    heads = [
        re.findall(r"\w+", re.sub(r"\b(?:be|to|also|always)\b", "", s.plain[r.end :]))[:1]
        for s, r in ((old, was), (new, now))
    ]
    stems = [content_stems(" ".join(head), old.lexicon) for head in heads]
    shares = bool(stems[0] & stems[1]) or (heads[0] == heads[1])
    # "Can" and "need to" are at home in any friendly sentence, but "may" is not.
    is_plain = "may" in plain and not plain.isdisjoint(("must", "shall"))
    is_alone = sum(len(found) for s in (old, new) for found in _modals(s).values()) == 2
    overlap = _scope(old, was) & _scope(new, now)
    return shares or (is_plain and (is_alone or bool(overlap))) or (is_alone and len(overlap) > 1)


def _modals(sentence: Sentence) -> dict[str, list[Range]]:
    """Those that are not negated: "must not" and "may not" say the same."""
    lexicon, negations = sentence.lexicon, sentence.negations
    reach = 8 if lexicon is ENGLISH else 60
    return {
        force: [
            Range(*word.span())
            for word in any_of(words).finditer(sentence.plain)
            if not any(-reach <= n.start - word.start() <= reach + len(word[0]) for n in negations)
            and sentence.text[word.start() : word.end()] != "May"
        ]
        for force, words in (
            ("must", lexicon.must),
            ("should", lexicon.should),
            ("may", lexicon.may),
        )
    }
