"""Cases so plain that no weighing may decide them otherwise."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.diff.model import Op
from undrift.engine.judge.items import Verdict, explained
from undrift.engine.judge.kinds import Kind
from undrift.engine.judge.phrases import code
from undrift.engine.judge.request import Request
from undrift.engine.judge.vocabulary import Intent
from undrift.engine.judge.weighing.signals import Reading
from undrift.engine.structure.tokens import has_substance

_LINKS = ("shares a new name", "uses or is used", "same edit elsewhere")
_EXCUSES = ("has a replacement", "only change to the source", "an import", "its users went too")
_NEEDS_A_REASON = (Kind.COMMENT_LOST, Kind.DEPENDENCY_CHANGED, Kind.TEST_WEAKENED, Kind.FILE_ADDED)
_COMMENTS = frozenset({"comments", "docstrings"})
_SMALL_TURN = 3


class Principles:
    def __init__(self, readings: Sequence[Reading], request: Request) -> None:
        self._request = request
        # Even a commit message says all there is to say about a small turn.
        self._is_complete = request.firmness == 1 or len(readings) <= _SMALL_TURN
        self._sets_a_value = any(
            r.item.kind is Kind.VALUE_CHANGED and request.asked.quotes(r.item.substance[0].new.text)
            for r in readings
        )

    def explain(self, reading: Reading) -> Verdict | None:
        item, last, request = reading.item, reading.item.substance[-1], self._request
        removes = request.main_intent is Intent.REMOVE
        unit = last.whole_unit if removes and last.op is Op.DELETE else None
        if unit and len(unit.name) > 2 and request.asked.quotes(unit.name):
            return explained(f"The request asks to remove {code(unit.name)}")
        if removes and item.kind is Kind.COMMENT_LOST and request.asked.words & _COMMENTS:
            return explained("The request asks to remove comments")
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
        """Nothing follows from a change to a document the way a caller follows from a signature."""
        signals, changes = reading.signals, reading.item.substance
        if (
            not any(has_substance(change.old.text) for change in changes)
            or changes[0].op is Op.MOVE
        ):
            return False
        is_loss = all(change.op is Op.DELETE for change in changes)
        if is_loss:
            is_asked = self._request.wants(Intent.REMOVE, Intent.REWORK) and (
                signals["old value asked"] > 0.3 or not signals["a pattern is the work"]
            )
            is_replaced = (
                signals["has a replacement"]
                or signals["its words survive"] >= 0.7
                or signals["line rewritten"]
            )
            is_replaced = is_replaced or (
                signals["hunk gains text"] and not signals["a pattern is the work"]
            )
            return not is_asked and not is_replaced and not signals["the turn only removes"]
        is_asked = (
            min(
                signals["new value asked"],
                max(
                    signals["old value asked"],
                    signals["its record asked"],
                    signals["its key or column asked"],
                ),
            )
            > 0.3
        )
        is_lone = signals["others of its kind"] < 0.5 and signals["same edit elsewhere"] < 0.9
        return bool(signals["a pattern is the work"]) and is_lone and not is_asked
