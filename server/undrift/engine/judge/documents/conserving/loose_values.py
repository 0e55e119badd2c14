"""Data whose shape changed so much that no records line up, as in a pivot: its values must stay."""

from __future__ import annotations

from collections.abc import Sequence

from undrift.engine.diff.model import Place
from undrift.engine.judge.documents.conserving import asking
from undrift.engine.judge.documents.conserving.model import Rewrite, fault, point
from undrift.engine.judge.documents.conserving.records import cuts_of, read_records
from undrift.engine.judge.documents.conserving.spelling import is_numeric, keys_in, terms_in
from undrift.engine.judge.items import Item
from undrift.engine.judge.phrases import code, count, listing
from undrift.engine.report.kinds import Kind
from undrift.engine.request.reader import Request

_MIN_VALUES = 8
_MIN_SHARED = 0.8


def check_values(request: Request, source: Place, target: Place) -> list[Item] | None:
    """None if the two do not hold much the same values."""
    olds, news = _values(source), _values(target)
    old_words, new_words = keys_in([source.text]), keys_in([target.text])
    missing = [place for key, place in olds if key not in new_words]
    fresh = [place for key, place in news if key not in old_words and is_numeric(key)]
    if len(olds) < _MIN_VALUES or max(len(missing), len(fresh)) > (1 - _MIN_SHARED) * len(olds):
        return None
    missing = [place for place in missing if not asking.names(request, place.text)]
    if not missing or asking.selects(request):
        return []
    if len(missing) == len(fresh) == 1 and is_numeric(missing[0].text):
        message = f"{target.path}: {missing[0].text} became {fresh[0].text}"
        rewrites = [Rewrite(fresh[0], missing[0].text)]
        return [fault(Kind.VALUE_CHANGED, message, missing, fresh, rewrites)]
    names = listing([code(place.text) for place in missing])
    message = f"{count(len(missing), 'value')} arrived nowhere: {names}"
    return [
        fault(Kind.RECORD_LOST, message, missing, fresh or [point(target, target.range.start)], [])
    ]


def _values(home: Place) -> Sequence[tuple[str, Place]]:
    cuts = cuts_of(home)
    finest = next((cut for cut in cuts if cut.is_table), None) or max(
        cuts, key=lambda cut: len(cut.starts), default=None
    )
    cells = (cell for record in (read_records(finest) if finest else ()) for cell in record.cells)
    return [
        (t.key, home.at(t.range))
        for cell in cells
        if cell.keys
        for t in terms_in(cell.text, cell.range.start)
    ]
