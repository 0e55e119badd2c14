"""The one way in which engine tests run a review. It always checks the contract as well."""

import json
import re
from dataclasses import dataclass

import undrift

SAFETY_NETS = ("its changes could not be separated safely", "undrift failed")
# Each entry is reverted alone as well, up to this many.
_SINGLE_REVERTS = 8


def check(request, files, asked=(), drift=(), *, finds=(), context=None):
    """Makes the `asked` edits and then the `drift`, and reviews the result.

    The warnings and errors must be exactly those of `finds`, and reverting all of `finds` must
    leave exactly the asked edits. So a fixture with neither `drift` nor `finds` must stay quiet.
    """
    intended = edited(files, asked)
    outcome = review(request, files, edited(intended, drift), context)
    assert outcome.revert(outcome.expect(*finds)) == intended, outcome
    return outcome


def review(request, before, after, context=None):
    before, after = as_bytes(before), as_bytes(after)
    report = undrift.review(before, after, request, context=context)
    outcome = Outcome(report, report.to_dict(), before, after)
    _check_shape(outcome)
    _check_reverts(outcome)
    return outcome


def edited(files, edits):
    """An edit is `(path, old, new)`, or `(old, new)` in the first file.

    `old` must stand exactly once, unless it is `Every(...)`. It is None to write a whole file,
    and `new` is None to delete one.
    """
    files = as_bytes(files)
    first = next(iter(files), None)
    for *where, old, new in edits:
        path = where[0] if where else first
        if new is None:
            del files[path]
        elif old is None:
            files[path] = _encoded(new)
        else:
            places = files[path].count(_encoded(old))
            assert places == 1 or (places and isinstance(old, Every)), f"{places} of {old!r}"
            files[path] = files[path].replace(_encoded(old), _encoded(new))
    return files


def as_bytes(files):
    return {path: _encoded(content) for path, content in files.items()}


class Every(str):
    """Text that an edit replaces wherever it stands."""


@dataclass(frozen=True)
class Alarm:
    """An expected finding: its kind (or several, joined by `|`), and words of its message."""

    severities: tuple
    kind: str
    words: tuple

    def matches(self, finding):
        return (
            finding["severity"] in self.severities
            and finding["kind"] in self.kind.split("|")
            and all(word in finding["message"] for word in self.words)
        )


def warning(kind, *words):
    return Alarm(("warning",), kind, words)


def to_review(kind, *words):
    return Alarm(("info",), kind, words)


def error(kind, *words):
    return Alarm(("error",), kind, words)


@dataclass(frozen=True, repr=False)
class Outcome:
    report: undrift.Report
    data: dict
    before: dict
    after: dict

    @property
    def findings(self):
        return self.data["findings"]

    @property
    def entries(self):
        return self.findings + self.data["explained"]

    @property
    def alarms(self):
        return [finding for finding in self.findings if finding["severity"] != "info"]

    @property
    def unchecked(self):
        return {file["path"]: file["reason"] for file in self.data["unchecked"]}

    def revert(self, entries):
        return self.report.revert([entry["id"] for entry in entries])

    def expect(self, *expected):
        """The findings that match, which must include all warnings and errors."""
        found = []
        for alarm in expected:
            found.append(
                next((f for f in self.findings if alarm.matches(f) and f not in found), None)
            )
            assert found[-1], f"no {alarm} in {self}"
        false = [alarm for alarm in self.alarms if alarm not in found]
        assert not false, f"{len(false)} false alarms in {self}"
        return found

    def __repr__(self):
        return "the report:" + "".join(
            f"\n  {e.get('severity', 'explained')} {e['kind']}: {e['message']} ({e['reason']})"
            for e in self.entries
        )


class Disk:
    """`undrift.OtherFiles` over a dictionary."""

    def __init__(self, files):
        self.files = as_bytes(files)

    def read(self, path):
        return self.files.get(path)

    def search(self, text, limit):
        return [path for path, data in self.files.items() if text.encode() in data][:limit]


def lines_of(entry, side):
    return [tuple(span["lines"]) for span in entry["spans"] if span["side"] == side]


def _encoded(content):
    return content.encode() if isinstance(content, str) else content


def _check_shape(outcome):
    data = outcome.data
    assert json.loads(json.dumps(data, ensure_ascii=False).encode()) == data
    assert data["schema"] == 1
    assert 0 <= data["integrity"] <= 1
    assert outcome.alarms or data["integrity"] == 1
    assert all(outcome.unchecked.values())
    assert not any(reason.startswith(SAFETY_NETS) for reason in outcome.unchecked.values())
    ids = [entry["id"] for entry in outcome.entries]
    assert len(set(ids)) == len(ids)
    for finding in outcome.findings:
        assert finding["severity"] in ("error", "warning", "info")
    for entry in outcome.entries:
        assert re.fullmatch("[0-9a-f]{6}", entry["id"])
        assert re.fullmatch("[a-z]+(-[a-z]+)*", entry["kind"])
        assert entry["message"].strip() and entry["reason"].strip(), entry
        assert any(span["side"] == "after" for span in entry["spans"]), entry
        for span in entry["spans"]:
            _check_span(outcome, span, entry)


def _check_span(outcome, span, entry):
    first, last = span["lines"]
    assert 1 <= first <= last, entry
    # A reference left behind may lie in a file that only the context has.
    if entry["kind"] == "file-mode" or (
        entry["kind"] == "dangling-reference" and span["path"] not in outcome.after
    ):
        return
    assert span["path"] in {*outcome.before, *outcome.after}, entry
    content = {"before": outcome.before, "after": outcome.after}[span["side"]].get(span["path"])
    assert last <= max(_line_count(content or b""), 1), entry


def _line_count(content):
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = content.decode("utf-16", "replace").encode()
    return len(content.splitlines())


def _check_reverts(outcome):
    entries = outcome.entries
    assert outcome.revert([]) == outcome.after
    assert outcome.revert(entries) == outcome.before, outcome
    assert outcome.revert(entries[::-1] + entries) == outcome.before
    assert outcome.revert(entries[::2]) == outcome.revert(entries[::2][::-1] * 2)
    for entry in entries[:_SINGLE_REVERTS]:
        result = outcome.revert([entry])
        written = {p for p in {*result, *outcome.after} if result.get(p) != outcome.after.get(p)}
        assert written <= {span["path"] for span in entry["spans"]}, (entry, outcome)
        assert entry.get("revertible", True) or not written
