"""What a request says about a conversion: that it wants one, and what it leaves out on purpose."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.judge.documents.conserving.model import Record, starting_like, texts_of
from undrift.engine.judge.documents.conserving.pairing import Matching
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent, search
from undrift.engine.text.words import stems_of, words_of

_RESHAPE = (
    r"\b(?:conver|konvert|umwand|wandl|export|migrat|transform|regroup|group|grupp|agrup|keyed"
    r"|tab(?:le|el|la|ul)|lists?\b|liste|column|colon|colum|colun|spalte|delimit|separat|semicolon"
    r"|trennz|csv|tsv|json|ya?ml|toml|xml|html|markdown|rst\b|attribut|преобраз|конверт|таблиц)"
    r"|->|→|转换|转成|表格|変換|변환"
)
_REORDER = r"\b(?:swap|reorder|rearrang|first|last|front|before|after|order|tabs?|commas?|pipes?)\b"
_PIVOT = r"\b(?:transpo|(?:un)?pivot|melt|(?:long|wide|tidy) form|flatten|nest|reshap|restructur)"
_COPY = r"\b(?:stack|concat|join|union|append|one file|per\b|sorted|zusammen|fusion|junt)"
_NEW_CONTENT = (
    r"\b(?:summar|overview|translat(?!ions)|tradu|ubersetz|an example|a sample|templat|similar"
    r"|same as|based on|like (?:the|this|that|our)|fixture file|mock|anonymi|redact|resumen|resumo"
    r"|zusammenfass|переведи)|翻译|翻訳|要約"
)
_SELECTS = (
    r"\b(?:(?:only|just) (?:the|those|keep|include|want|need|rows|records|entries|\w+ ones)"
    r"|keep only|\w+ only(?=[.,]|$)|where|whose|that (?:are|have|is|has)|who (?:are|have)|still"
    r"|(?:over|under|above|below|before|after|since|from|than|least|top|first|last) \W?\d+|latest"
    r"|except|exclud\w+|skip\w*|without|omit\w*|(?:leave|leaving) out|filter\w*|dedup\w*"
    r"|duplicates?|unique"
    r"|(?:drop|remov|delet)\w* (?:the |any |all )?(?:\w+ )?(?:rows|records|entries|ones|items)"
    r"|nur|ohne|solo|sin|seulement|uniquement|sans|apenas|только|без)\b|只|だけ|のみ"
)
_MAX_CATEGORIES = 30


def may_convert(request: Request) -> bool:
    """A conversion is often asked for by its purpose alone, so only its opposites rule it out."""
    return not request.is_question and not search(_NEW_CONTENT, request.asked.folded)


def asks_to_reshape(request: Request) -> bool:
    return search(_RESHAPE, request.asked.folded) or asks_to_pivot(request)


def asks_to_reorder(request: Request) -> bool:
    return search(_REORDER, request.asked.folded)


def asks_to_pivot(request: Request) -> bool:
    return search(_PIVOT, request.asked.folded)


def asks_to_redistribute(request: Request) -> bool:
    return request.wants(Intent.MOVE) or search(_COPY, request.asked.folded)


def selects(request: Request) -> bool:
    return search(_SELECTS, request.asked.folded)


def names(request: Request, text: str) -> bool:
    own = stems_of(words_of(text))
    return request.asked.quotes(text) or (bool(own) and own <= request.asked.stems)


def mentions(request: Request, text: str) -> bool:
    return request.asked.quotes(text) or not request.asked.stems.isdisjoint(
        stems_of(words_of(text))
    )


def unasked_losses(request: Request, matching: Matching) -> list[Record]:
    """The lost records that are neither repeats nor outside a selection that the request makes."""
    kept, lost = [pair.old for pair in matching.pairs], matching.vanished
    if lost and search(r"dup|uniq|twice|once|doppel|doubl|repeat", request.asked.folded):
        arrived = {tuple(record.keys()) for record in starting_like(lost, kept)}
        lost = [record for record in lost if tuple(record.keys()) not in arrived]
    if not lost:
        return []
    for column in matching.olds[0].columns:
        if (left := _beside_selection(request, column, kept, lost)) is not None:
            return left
    if not selects(request):
        return lost
    is_hinted = any(
        mentions(request, name) or mentions(request, lost[0].text(name)) for name in lost[0].columns
    )
    return [] if len(lost) > 1 or is_hinted or request.asked.numbers else lost


def _beside_selection(
    request: Request, column: str, kept: Sequence[Record], lost: Sequence[Record]
) -> list[Record] | None:
    """If the request selects by this column, the lost records that it wanted. Else None."""
    stayed, went = (set(texts_of(side, [column])) for side in (kept, lost))
    if len(stayed) > _MAX_CATEGORIES:
        return None
    if selects(request) or request.wants(Intent.REMOVE):
        unwanted = {v for v in sorted(went - stayed)[:_MAX_CATEGORIES] if names(request, v)}
        if unwanted:
            return [record for record in lost if record.text(column) not in unwanted]
    is_one_kind = len(stayed) == 1 and names(request, column) and selects(request)
    if went - stayed and (is_one_kind or all(names(request, value) for value in stayed)):
        return [record for record in lost if record.text(column) in stayed]
    return None
