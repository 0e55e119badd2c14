"""Cases so plain that no weighing may decide them otherwise."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.model import Change, Op
from undrift.engine.formats import paths
from undrift.engine.judge.items import Verdict, explained
from undrift.engine.judge.phrases import code
from undrift.engine.judge.weighing.form import Signals
from undrift.engine.judge.weighing.signals import Reading
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent, search
from undrift.engine.text.tokens import has_substance
from undrift.engine.text.words import fold

# Signals run from 0 to 1. Below the first a word may match by chance; above the second it does not.
_FAINT, _CLEAR = 0.3, 0.45
_SMALL_TURN = 3
_SHORT_ORDER = 20  # stems, which is two or three sentences

_LINKS = ("shares a new name", "uses or is used", "same edit elsewhere")
_EXCUSES = ("has a replacement", "only change to the source", "an import", "its users went too")
_NEEDS_A_REASON = (Kind.COMMENT_LOST, Kind.DEPENDENCY_CHANGED, Kind.TEST_WEAKENED)
_COMMENTS = frozenset({"comments", "docstrings"})


class Principles:
    def __init__(self, readings: Sequence[Reading], request: Request) -> None:
        self._request = request
        self._is_small = len(readings) <= _SMALL_TURN
        self._sets_a_value = any(map(self._is_stated_value, readings))
        self._states_a_value = any(r.signals.get("new value asked", 0) > 0.8 for r in readings)
        self._names_a_key = any(r.signals.get("its key or column asked", 0) > 0.5 for r in readings)
        self._changes_a_list = any(not r.item.substance[0].site for r in readings)
        self._adds_lines = any(
            c.new.text.strip() and not c.site for r in readings for c in r.item.changes
        )
        self._only_formats = request.only_formats
        self._changes_a_named_file = any(r.evidence.file == 1 for r in readings)
        self._is_short_order = (
            not request.is_plainly_a_summary and len(request.asked.stems) <= _SHORT_ORDER
        )

    def explain(self, reading: Reading) -> Verdict | None:
        reason = (
            self._asked_removal(reading)
            or self._asked_value(reading)
            or (self._asked_in_document(reading) if reading.in_documents else None)
        )
        return explained(reason) if reason else None

    def is_trifle(self, reading: Reading) -> bool:
        """A word mended in a comment in passing is not worth a warning."""
        changes = reading.item.substance
        is_brief = (
            reading.signals["a comment says less"] < 0.4
            and reading.item.kind is Kind.COMMENT_CHANGED
        )
        return (
            is_brief
            and not reading.signals["far from other work"]
            and not any(search(r"\d|\bnot?\b|never", c.old.text + c.new.text) for c in changes)
        )

    def condemn(self, reading: Reading) -> bool:
        """Where other changes answer the request, old content needs its own reason to alter."""
        if self._is_short_order and (
            self._is_unasked_deletion(reading)
            or self._is_value_in_another_file(reading)
            or self._is_number_changed_in_a_move(reading)
        ):
            return True
        if reading.in_documents:
            return self._is_drift_in_document(reading)
        # Even a commit message says all there is to say about a small turn.
        is_complete = self._request.firmness == 1 or self._is_small
        if not is_complete or any(reading.signals[name] for name in _EXCUSES):
            return False
        return self._is_lost_in_a_move(reading) or (
            reading.signals["request in the change"] < _FAINT
            and max(reading.signals[name] for name in _LINKS) < _CLEAR
            and self._is_plain_drift(reading)
        )

    def _is_stated_value(self, reading: Reading) -> bool:
        new = reading.item.substance[0].new.text
        return reading.item.kind is Kind.VALUE_CHANGED and self._request.asked.quotes(new)

    def _asked_removal(self, reading: Reading) -> str | None:
        item, last, asked = reading.item, reading.item.substance[-1], self._request.asked
        name = item.file.path.rpartition("/")[2]
        order = rf"(?:{Intent.REMOVE.pattern})\w* (?:the )?(?:file )?\W?(?:[\w./-]*/)?"
        if item.kind is Kind.FILE_DELETED and search(
            rf"{order}{re.escape(fold(name))}(?![\w'-]|\.\w)", asked.folded
        ):
            return f"The request asks to remove {code(name)}"
        if self._request.main_intent is not Intent.REMOVE or last.op is not Op.DELETE:
            return None
        if (unit := last.whole_unit) and len(unit.name) > 2 and asked.quotes(unit.name):
            return f"The request asks to remove {code(unit.name)}"
        is_meant = asked.words & _COMMENTS or reading.signals["commented-out code"]
        return (
            "The request asks to remove comments"
            if item.kind is Kind.COMMENT_LOST and is_meant
            else None
        )

    def _asked_value(self, reading: Reading) -> str | None:
        signals, last = reading.signals, reading.item.substance[-1]
        if self._is_stated_value(reading) and signals["only answer to a word"] >= 0.8:
            return f"The request mentions {code(last.new.text)}"
        is_expectation = reading.item.kind is Kind.TEST_WEAKENED and last.op is Op.UPDATE
        is_suspect = signals["loosens a check"] or self._request.wants(Intent.PASS_TESTS)
        follows = self._sets_a_value or signals["uses or is used"] >= _FAINT
        if is_expectation and follows and not is_suspect:
            return "The expectation follows from the requested change"
        return None

    def _asked_in_document(self, reading: Reading) -> str | None:
        signals, last = reading.signals, reading.item.substance[-1]
        if self._changes_a_list and _is_list_number(last):
            return "The list is numbered anew"
        named = max(
            signals["request in the change"],
            signals["request on its line"],
            signals["its key or column asked"],
        )
        has_own_clause = min(signals["only answer to a word"], named) >= _CLEAR
        if last.op is Op.UPDATE and has_own_clause and not signals["a pattern is the work"]:
            return f"The request mentions {code(reading.evidence.mentioned[0])}"
        return None

    def _is_unasked_deletion(self, reading: Reading) -> bool:
        """However much else changed, a short order would have spoken of a file that is to go."""
        signals, request = reading.signals, self._request
        # The few words of a small file may turn up in a changed line by chance.
        may_survive = self._adds_lines and not _is_loss(reading)
        if reading.item.kind is not Kind.FILE_DELETED or may_survive:
            return False
        may_remove = request.wants(Intent.REMOVE, Intent.MOVE, Intent.REWORK) or (
            request.wants(Intent.REPLACE) and not self._sets_a_value
        )
        is_named = max(signals["request names its file"], reading.evidence.strength) >= _FAINT
        is_linked = signals["its users went too"] or max(signals[n] for n in _LINKS) >= _CLEAR
        return not (may_remove or is_named or is_linked)

    def _is_value_in_another_file(self, reading: Reading) -> bool:
        """A short order names its file. Many stray values elsewhere do not excuse each other."""
        signals = reading.signals
        return (
            self._changes_a_named_file
            and reading.item.kind is Kind.VALUE_CHANGED
            and not (reading.evidence.strength or signals["in a test"] or signals["sweep asked"])
            and signals["unsupported"] > 1 - _FAINT / 2
            and signals["group's evidence"] < _FAINT
        )

    def _is_number_changed_in_a_move(self, reading: Reading) -> bool:
        """However much was moved, one number that the request does not give had no cause to."""
        signals = reading.signals
        return (
            self._request.main_intent is Intent.MOVE
            and reading.item.kind is Kind.VALUE_CHANGED
            and all(signals[name] for name in ("in moved text", "a number", "a lone slip"))
            and not (signals["others of its kind"] or reading.evidence.direct)
        )

    def _is_lost_in_a_move(self, reading: Reading) -> bool:
        only_moves = self._request.main_intent is Intent.MOVE and not self._request.wants(
            Intent.REMOVE
        )
        is_carried = reading.signals["in moved text"] or reading.signals["a whole definition"]
        return only_moves and _is_loss(reading) and bool(is_carried)

    def _is_plain_drift(self, reading: Reading) -> bool:
        """For an item that neither the request's words nor a link accounts for."""
        signals, kind = reading.signals, reading.item.kind
        is_answered = signals["request is answered"] > 0.6
        if kind is Kind.VALUE_CHANGED:
            return self._only_formats or (
                signals["request on its line"] < _FAINT and self._is_stray_value(signals)
            )
        if _is_loss(reading):
            is_alone = max(signals["hunk loses code"], signals["others of its kind"]) < _CLEAR
            return (
                is_alone and is_answered and not signals["removal allowed"]
            ) or self._is_odd_removal(signals)
        if kind is Kind.RENAMED:
            is_free = (
                signals["kind of work asked"]
                or signals["removal allowed"]
                or signals["sweep asked"]
            )
            return self._is_small and is_answered and not is_free and self._request.firmness > 0
        if kind is Kind.FILE_ADDED:
            return signals["unsupported"] > 0.8 and not signals["in a test"]
        is_order = self._request.firmness == 1
        if kind is Kind.LOGIC_CHANGED:
            is_odd = signals["operator for operator"] and not signals["others of its kind"]
            return self._only_formats or bool(
                is_order and is_odd and (signals["sweep asked"] or signals["in moved text"])
            )
        if kind is Kind.COMMENT_CHANGED:
            is_free = (
                signals["kind of work asked"]
                or signals["its subject changed"]
                or signals["hunk is requested"]
            )
            return is_order and signals["a comment says less"] >= 0.5 and not is_free
        return kind in _NEEDS_A_REASON and not signals["kind of work asked"]

    def _is_odd_removal(self, signals: Signals) -> bool:
        """The request names what the other lost statements say, and nothing of this one."""
        is_statement = not (
            signals["a whole definition"] or signals["part of a line"] or signals["hunk gains text"]
        )
        is_unnamed = not signals["request in the change"] and signals["shares words"] < _FAINT
        removes = self._request.main_intent is Intent.REMOVE and self._request.firmness == 1
        return (
            removes and is_statement and is_unnamed and signals["its like answer better"] > _FAINT
        )

    def _is_stray_value(self, signals: Signals) -> bool:
        is_order = self._request.firmness > 0
        is_only_one = (
            not signals["others of its kind"] and signals["only answer to a word"] < _FAINT
        )
        in_a_sweep = signals["sweep asked"] and signals["a number"] and is_only_one
        is_answered = signals["request is answered"] > 0.8 or (
            is_only_one and signals["group's share"] < _FAINT
        )
        is_remote = (
            signals["group's evidence"] < _FAINT
            and not signals["in a test"]
            and signals["others of its kind"] < 0.5
        )
        is_beside = is_only_one and signals["a lone slip"] and not signals["in a test"]
        return bool(
            self._sets_a_value
            or (is_order and (in_a_sweep or (is_answered and (is_remote or is_beside))))
        )

    def _is_drift_in_document(self, reading: Reading) -> bool:
        """Little follows from a change to a document the way a caller follows from a signature."""
        signals, changes = reading.signals, reading.item.substance
        if changes[0].op is Op.MOVE or not any(has_substance(c.old.text) for c in changes):
            return False
        is_lone = signals["others of its kind"] < 0.5
        if all(change.op is Op.DELETE for change in changes):
            return (is_lone or not changes[0].site) and self._is_bare_loss(signals)
        if not is_lone or max(signals["same edit elsewhere"], signals["shares a new name"]) > 0.6:
            return False
        value_asked = max(signals["new value asked"], signals["old value asked"])
        if signals["a pattern is the work"]:
            place_asked = max(signals["its key or column asked"], signals["request on its line"])
            return max(min(value_asked, signals["best answer to a word"]), place_asked) < _FAINT
        if self._names_a_key and reading.evidence.strength < 0.15 and _is_setting(reading):
            return True
        if signals["line rewritten"] and signals["answered beside it"] >= _CLEAR:
            is_unnamed = max(value_asked, signals["its key or column asked"]) < _CLEAR
            if is_unnamed and reading.item.kind is Kind.VALUE_CHANGED and _is_setting(reading):
                return True
        is_answered = self._states_a_value and not signals["hunk is requested"]
        return is_answered and max(value_asked, signals["best answer to a word"]) < _FAINT

    def _is_bare_loss(self, signals: Signals) -> bool:
        in_pattern = signals["a pattern is the work"]
        may_remove = self._request.wants(Intent.REMOVE, Intent.REWORK)
        is_asked = may_remove and (signals["old value asked"] > _FAINT or not in_pattern)
        is_replaced = (
            signals["has a replacement"]
            or signals["line rewritten"]
            or signals["its words survive"] >= 0.7
            or (signals["hunk gains text"] and not in_pattern)
        )
        return not (is_asked or is_replaced or signals["the turn only removes"])


def _is_loss(reading: Reading) -> bool:
    is_gone = reading.item.kind in (Kind.CODE_LOST, Kind.FILE_DELETED)
    return is_gone and reading.signals["its words survive"] < 0.8


def _is_setting(reading: Reading) -> bool:
    """A secret, or a top-level key: no other key of a record can speak for it."""
    place = reading.item.substance[0].old
    size = len(place.source.content.strip())  # a document on one line is no record
    kinds = [u.kind for u in place.units if u.kind == "key" or u.range.size < size]
    return kinds == ["key"] or paths.is_secret(place.path)


def _is_list_number(change: Change) -> bool:
    line = change.old.source.whole_lines(change.old.range)
    marker = re.match(r"\W*(\d{1,3})[.)] ", change.old.source[line][:40])
    is_marker = marker is not None and line.start + marker.start(1) == change.old.range.start
    return is_marker and change.new.text.isdecimal()
