"""Reads from a request whether it asks for a rewording, how free a one, and of which part."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache

from undrift.engine.diff.model import Change, Place
from undrift.engine.formats.base import Range, Unit
from undrift.engine.judge.documents.lexicon import ENGLISH, any_of, ranks
from undrift.engine.request.reader import Phrase, Request
from undrift.engine.text.words import fold, stems_of, words_of


class Task(Enum):
    """Kinds of rewording. Where a request names several, the first here counts."""

    SUMMARY = (
        "summari* summary tl;dr abridg* one_page half_the half_its (to|under)_\\d+_words resumir"
        " resume* riassum*"
        " zusammenfass* samenvat* 总结 摘要 要約"
    )
    SHORTENING = (
        "tighten* tighter shorten* shorter concise* condens* trim* wordy verbose waffl*"
        " fluff padding"
        " succinct* brief briefer terse* punch* snapp* too_long long-winded hype* buzzword* rambl*"
        " tone_down tone_it_down cut_down cut_it_down kurze* straff* knapper acort* mas_corto"
        " raccourci* plus_court accorci* encurt* korter inkort* сократ* короче 精简 缩短 簡潔 短く"
    )
    STYLE = (
        "reword* rephras* rewrit* re-writ* paraphras* tone friendl* warmer formal*"
        " informal* casual*"
        " polite* professional* simplif* simpler plain_english plain_language plainer jargon"
        " readab* reading_age reading_level easier_to_(read|understand|follow) clearer polish*"
        " copy-?edit* flow* clunky awkward stiff stuffy harsh soften* gentler sound sounds natural*"
        " inclusive gender-neutral neutral wording phrasing prose bullets bullet_points"
        " umformul* umschreib* formulier* freundlicher formell* hoflicher einfache* vereinfach*"
        " verstandlicher lockerer reformul* reecri* reescri* riscriv* riformul* semplific* tono"
        " sencill* amable cercano chaleureu* soutenu herschrij* vriendelijker eenvoudiger перепи*"
        " перефраз* упрост* вежлив* 润色 改写 语气 口语 正式 通俗 書き直 言い換 丁寧 敬語 やさしい"
    )
    FAITHFUL = (
        "translat* locali[sz]* proof-?read* proof_(it|this) grammar grammatical punctuation tense"
        " (active|passive)_voice imperative (first|second|third|1st|2nd|3rd)[-\\s]person"
        " (british|american|uk|us)_(english|spelling*) contractions"
        " (in|into|to|auf|ins|en|al)_(english|spanish|french|german|italian|portuguese|dutch|polish"
        "|russian|chinese|japanese|swedish|englische?|deutsche?|anglais|francais|ingles|espanol)"
        " ubersetz* duzen siezen korrektur* grammati* traduc* tradui* traduz* tutoi* tutoy* vouvo*"
        " tute* vertaal* vertal* przetlumacz* переве* вычит* 翻译 译成 校对 翻訳 訳して 校正 번역"
    )
    SPELLING = (
        "typo typos spelling* misspel* spell-?check* tippfehler rechtschreib* erratas ortograf*"
        " orthograph* fautes coquilles refusi spelfout* опечат* 错别字 誤字"
    )
    LAYOUT = "wrap* re-?wrap* unwrap* reflow* re-flow* sentence_per_line line_length umbr[eu]ch*"


_SAME_WORDS = re.compile(
    r"\b(?:don'?t|do not|without|never|no) (?:\w+ ){0,3}?(?:word(?:s|ing)?|text"
    r"|reword\w*)\b(?! (?:in|of|about)\b)"
    r"|\b(?:word(?:s|ing)|text) (?:\w+ ){0,3}?(?:stays?|same|alone|unchanged|as[ -]is|untouched)\b"
    r"|\b(?:same|keep the|keep my) word(?:s|ing)|\b(?:markup|formatting) only|word for word"
)
_MARKUP = any_of("format* reformat* markup markdown heading* bold italic* bullet* list* indent*")
_ADDITION = re.compile(
    r"\b(?:add|insert|append)\b(?![^.;]{0,300}\btranslations?\b).{0,300}?(?=[.;]|\band\b|$)"
)
REMOVAL = any_of("remov* delet* drop* cut take_out get_rid lose strip* entfern* elimin* supprim*")
_PART = any_of(
    "section* chapter* part paragraph* para bit slide clause heading only just abschnitt* absatz*"
    " kapitel nur seccion parrafo apartado solo paragraphe partie seulement sezione paragrafo secao"
    " alinea раздел* абзац* 节 段 章 節"
)
_PARAGRAPH = re.compile(
    r"\b(?:(?P<which>\w+) (?:(?P<many>two|three) )?)?para(?:graphs?)?\b(?: (?P<number>\d+))?"
    r"|\bthe (?P<end>intro|introduction|opening|ending|conclusion)\b"
)
_TOPIC = re.compile(r"\b(?:paragraph|para|bit|part|sentence) (?:about|on) ([^.,;:]+)")
_FROM_THE_ENDS = {
    **dict.fromkeys(("opening", "intro", "introduction"), 0),
    **dict.fromkeys(("last", "final", "closing", "ending", "conclusion"), -1),
}
_BLOCK = re.compile(r"(?:^[ \t]*\S.*\n?)+", re.MULTILINE)
_MIN_PARAGRAPH_WORDS = 8


def task_of(request: Request) -> Task | None:
    asked = request.asked.folded
    if _SAME_WORDS.search(request.whole.folded):
        is_layout = _MARKUP.search(asked) or any_of(Task.LAYOUT.value).search(asked)
        return Task.LAYOUT if is_layout else None
    # In "add an hour of proofreading", the word names what is added.
    asked = _ADDITION.sub("", asked)
    return next((task for task in Task if any_of(task.value).search(asked)), None)


def within_scope(asked: Phrase, changes: Sequence[Change]) -> list[Change]:
    """Those of one file's changes that lie in the sections or paragraphs that the request names."""
    is_named = cache(lambda name: _names(asked, name))
    tests: tuple[Callable[[Change], bool], ...] = (
        lambda change: any(is_named(unit.name) for unit in _sections(change)),
        _in_ranges(_named_paragraphs(asked, changes[0].old)),
    )
    chosen = list(changes)
    for test in tests:
        inside = [change for change in chosen if test(change)]
        # Where a heading's word is in the request by chance, most of the work is elsewhere.
        if inside and (_PART.search(asked.folded) or 2 * len(inside) >= len(chosen)):
            chosen = inside
    return chosen


def _sections(change: Change) -> list[Unit]:
    place = change.old
    offset = place.core.start if place.text.strip() else max(place.range.start - 1, 0)
    units = place.structure.units_at(offset)
    return [unit for unit in units if unit.range.size < 0.9 * len(place.source.content)]


def _names(asked: Phrase, title: str) -> bool:
    number = re.match(r"(?:\w+ )?(\d+(?:\.\d+)*)\b", title)
    if number and re.search(
        rf"(?:{_PART.pattern}|§) ?{re.escape(number[1])}(?!\.?\d)", asked.folded
    ):
        return True
    stems = stems_of(words_of(title))
    return bool(stems) and (
        asked.quotes(title)
        or stems <= asked.stems
        or ("intro" in asked.words and fold(title).startswith("intro"))
        or any(
            not stems.isdisjoint(stems_of([word]))
            for word in re.findall(r"\b(\w++)\W++(?:section|chapter|part|clause)\b", asked.folded)
        )
    )


def _named_paragraphs(asked: Phrase, place: Place) -> list[Range]:
    named, topic = _PARAGRAPH.search(asked.folded), _TOPIC.search(asked.folded)
    if not named and not topic:
        return []
    blocks = [
        block
        for block in _BLOCK.finditer(place.source.content)
        if len(block[0].split()) >= _MIN_PARAGRAPH_WORDS and re.search(r"[.!?]", block[0])
    ]
    if topic:
        shared = [len(Phrase(topic[1]).stems & Phrase(block[0]).stems) for block in blocks]
        return [
            Range(*b.span()) for b, n in zip(blocks, shared, strict=True) if 0 < n == max(shared)
        ]
    assert named
    word = named["end"] or named["which"] or ""
    index = _FROM_THE_ENDS.get(word, ranks(ENGLISH.counts).get(word))
    if named["number"]:
        index = int(named["number"]) - 1
    if index is None:
        return []
    many = ENGLISH.numbers.get(named["many"], 1)
    return [
        Range(*b.span()) for b in (blocks[-many:] if index < 0 else blocks[index : index + many])
    ]


def _in_ranges(ranges: Sequence[Range]) -> Callable[[Change], bool]:
    return lambda change: any(r.start <= change.old.core.start <= r.end for r in ranges)
