"""Cases so plain that no weighing may decide them otherwise."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op
from undrift.engine.judge.items import Verdict, explained
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.phrases import code
from undrift.engine.judge.request import Request
from undrift.engine.judge.vocabulary import Intent, search
from undrift.engine.judge.weighing.form import Signals
from undrift.engine.judge.weighing.signals import Reading
from undrift.engine.structure.base import Range
from undrift.engine.structure.tokens import has_substance

_LINKS = ("shares a new name", "uses or is used", "same edit elsewhere")
_EXCUSES = ("has a replacement", "only change to the source", "an import", "its users went too")
_NEEDS_A_REASON = (Kind.COMMENT_LOST, Kind.DEPENDENCY_CHANGED, Kind.TEST_WEAKENED, Kind.FILE_ADDED)
_COMMENTS = frozenset({"comments", "docstrings"})
_FORMATS = (
    r"\b(re)?(format|indent) (it|this|the (file|code))|\b(reformat|reindent|run (black|prettier))"
)
_SMALL_TURN = 3
# A request with a rare word that only one change answers has a clause about that change.
_OWN_CLAUSE = 0.45


class Principles:
    def __init__(self, readings: Sequence[Reading], request: Request) -> None:
        self._request = request
        # Even a commit message says all there is to say about a small turn.
        self._is_complete = request.firmness == 1 or len(readings) <= _SMALL_TURN
        self._sets_a_value = any(
            r.item.kind is Kind.VALUE_CHANGED and request.asked.quotes(r.item.substance[0].new.text)
            for r in readings
        )
        self._only_formats = request.main_intent is None and search(_FORMATS, request.asked.folded)
        self._states_a_value = any(r.signals.get("new value asked", 0) > 0.8 for r in readings)
        self._changes_a_list = any(not c.site for r in readings for c in r.item.substance[:1])

    def explain(self, reading: Reading) -> Verdict | None:
        item, last, request = reading.item, reading.item.substance[-1], self._request
        removes = request.main_intent is Intent.REMOVE
        unit = last.whole_unit if removes and last.op is Op.DELETE else None
        if unit and len(unit.name) > 2 and request.asked.quotes(unit.name):
            return explained(f"The request asks to remove {code(unit.name)}")
        is_meant = request.asked.words & _COMMENTS or reading.signals["commented-out code"]
        if removes and item.kind is Kind.COMMENT_LOST and is_meant:
            return explained("The request asks to remove comments")
        if reading.in_documents and self._changes_a_list and _is_list_number(last):
            return explained("The list is numbered anew")
        answers_alone = reading.signals["only answer to a word"] >= _OWN_CLAUSE
        if (
            reading.in_documents
            and last.op is Op.UPDATE
            and answers_alone
            and not reading.signals["a pattern is the work"]
        ):
            return explained(f"The request mentions {code(reading.evidence.mentioned[0])}")
        is_expectation = item.kind is Kind.TEST_WEAKENED and last.op is Op.UPDATE
        is_suspect = reading.signals["loosens a check"] or request.wants(Intent.PASS_TESTS)
        follows = self._sets_a_value or reading.signals["uses or is used"] >= 0.3
        if is_expectation and follows and not is_suspect:
            return explained("The expectation follows from the requested change")
        return None

    def condemn(self, reading: Reading) -> bool:
        """Where other changes answer the request, old content needs its own reason to alter."""
        signals, kind, request = reading.signals, reading.item.kind, self._request
        if reading.in_documents:
            return self._condemn_in_document(reading)
        if not self._is_complete or any(signals[name] for name in _EXCUSES):
            return False
        is_loss = kind in (Kind.CODE_LOST, Kind.FILE_DELETED) and signals["its words survive"] < 0.8
        if is_loss and request.main_intent is Intent.MOVE and not request.wants(Intent.REMOVE):
            return bool(signals["in moved text"] or signals["a whole definition"])
        if signals["request in the change"] >= 0.3 or max(signals[name] for name in _LINKS) >= 0.45:
            return False
        if kind in (Kind.VALUE_CHANGED, Kind.LOGIC_CHANGED) and self._only_formats:
            return True
        if kind is Kind.VALUE_CHANGED:
            is_unasked = self._sets_a_value or (
                signals["sweep asked"] and signals["a number"] and signals["line rewritten"]
            )
            return bool(is_unasked) and signals["request on its line"] < 0.3
        if is_loss:
            is_alone = max(signals["hunk loses code"], signals["others of its kind"]) < 0.4
            return (
                is_alone and not signals["removal allowed"] and signals["request is answered"] > 0.6
            )
        is_excused = signals["kind of work asked"] and kind is not Kind.FILE_ADDED
        is_stray_file = signals["unsupported"] > 0.8 and not signals["in a test"]
        return (
            kind in _NEEDS_A_REASON
            and not is_excused
            and (kind is not Kind.FILE_ADDED or is_stray_file)
        )

    def _condemn_in_document(self, reading: Reading) -> bool:
        """Little follows from a change to a document the way a caller follows from a signature."""
        signals, changes = reading.signals, reading.item.substance
        if (
            not any(has_substance(change.old.text) for change in changes)
            or changes[0].op is Op.MOVE
        ):
            return False
        in_pattern, is_lone = signals["a pattern is the work"], signals["others of its kind"] < 0.5
        if all(change.op is Op.DELETE for change in changes):
            return (is_lone or not changes[0].site) and self._is_bare_loss(signals)
        value_asked = max(signals["new value asked"], signals["old value asked"])
        if not is_lone or max(signals["same edit elsewhere"], signals["shares a new name"]) > 0.6:
            return False
        if in_pattern:
            place_asked = max(signals["its key or column asked"], signals["request on its line"])
            return max(min(value_asked, signals["best answer to a word"]), place_asked) < 0.3
        is_answered = self._states_a_value and not signals["hunk is requested"]
        return is_answered and value_asked < 0.3 and signals["best answer to a word"] < 0.3

    def _is_bare_loss(self, signals: Signals) -> bool:
        in_pattern = signals["a pattern is the work"]
        may_remove = self._request.wants(Intent.REMOVE, Intent.REWORK)
        is_asked = may_remove and (signals["old value asked"] > 0.3 or not in_pattern)
        is_replaced = (
            signals["has a replacement"]
            or signals["line rewritten"]
            or signals["its words survive"] >= 0.7
            or (signals["hunk gains text"] and not in_pattern)
        )
        return not (is_asked or is_replaced or signals["the turn only removes"])


def _is_list_number(change: Change) -> bool:
    line = change.old.source.whole_lines(change.old.range)
    is_number = (change.old.text + change.new.text).isdecimal() and len(change.old.text) < 4
    ahead, behind = (
        change.old.source[Range(*r)]
        for r in ((line.start, change.old.range.start), (change.old.range.end, line.end))
    )
    return is_number and not has_substance(ahead) and behind.startswith((". ", ") "))
