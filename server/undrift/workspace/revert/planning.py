"""Works out a revert, a rewind or an undo against the current text. Nothing is written here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from undrift.engine.formats.paths import is_office
from undrift.engine.judge.history.presence import Presence
from undrift.engine.report.amending import paths_of
from undrift.engine.report.excerpts import Excerpts
from undrift.engine.report.model import Entry, Report, Side
from undrift.engine.report.revert_check import Problem
from undrift.workspace.enums import Origin
from undrift.workspace.errors import Refused, Unsafe
from undrift.workspace.findings.session import Session
from undrift.workspace.findings.verdicts import Verdict
from undrift.workspace.revert import intents
from undrift.workspace.revert.draft import Draft, ForcedDraft
from undrift.workspace.revert.intents import Unfinished
from undrift.workspace.revert.safety import Inspector
from undrift.workspace.store import dropping, reverts
from undrift.workspace.system.office_locks import why_locked
from undrift.workspace.turns.states import load, version_of
from undrift.workspace.views import Plan

# How many other findings are tried, for a revert that cannot stand alone.
MAX_COMPANIONS = 10

_MAY_BE_YOURS = "no tool of the assistant's was running, so it may be yours"
_Chosen = Mapping[str, tuple[Verdict, Entry]]


def plan_revert(
    session: Session, ids: Iterable[str], buffers: Mapping[str, str], *, force: bool
) -> Plan:
    chosen = session.find(ids)
    planner = _Planner(session, buffers, chosen)
    plan = planner.draft(chosen).plan(chosen) if force else planner.checked(chosen)
    if chosen and not plan.writes and not plan.buffer_edits:
        raise Refused(f"{', '.join(chosen)}: the change is no longer in the text")
    return _expected(session, plan)


def plan_revert_all(
    session: Session, buffers: Mapping[str, str], path: str | None, among: Sequence[str]
) -> Plan:
    wanted = session.find(
        among
        or (
            entry.id
            for entry in reversed(session.view(buffers).findings)
            if entry.is_alarm and (path is None or any(span.path == path for span in entry.spans))
        )
    )
    planner, plan = _Planner(session, buffers, wanted), Plan((), (), ())
    skipped = {name: why for name, found in wanted.items() if (why := _needs_naming(*found))}
    locked = cache(partial(why_locked, session.current(buffers).root))
    for name, (_, entry) in wanted.items():
        if why := next(filter(None, map(locked, sorted(entry.patch.paths))), None):
            skipped[name] = why

    def add(chosen: _Chosen, names: list[str]) -> _Chosen:
        """As many of `names` as can join `chosen`. Halving finds the few that cannot."""
        nonlocal plan
        more = {**chosen, **{name: wanted[name] for name in names}}
        try:
            plan = planner.checked(more)
        except Refused as refusal:
            if len(names) == 1:
                skipped[names[0]] = str(refusal)
                return chosen
            return add(add(chosen, names[: len(names) // 2]), names[len(names) // 2 :])
        return more

    add({}, [name for name in wanted if name not in skipped])
    left = {name: why for name, why in skipped.items() if name not in plan.ids}
    return _expected(session, replace(plan, ids=plan.ids[::-1], skipped=left))


def plan_revert_in(session: Session, report: Report, ids: Iterable[str], *, force: bool) -> Plan:
    entries = {entry.id: entry for entry in (*report.findings, *report.explained)}
    wanted = dict.fromkeys(ids)
    if unknown := [name for name in wanted if name not in entries]:
        raise Refused(f"this review has no finding {', '.join(unknown)}")
    for name in wanted:
        _require_revertible(name, entries[name])
    current = session.current({})
    draft = Draft(current)
    draft.revert(report, set(), [entries[name] for name in wanted])
    problems, imports = (
        ([], []) if force else Inspector(current, [report]).add_imports(draft.states)
    )
    _require_none(problems)
    return replace(draft.plan(wanted), taken_along=tuple(imports))


def plan_rewind(session: Session, turn: int, buffers: Mapping[str, str], *, force: bool) -> Plan:
    verdicts = [verdict for verdict in session.verdicts.all() if verdict.turn.id >= turn]
    if not verdicts or verdicts[0].turn.id != turn:
        raise Refused(f"this session has no turn {turn}")
    if any(dropped > turn for dropped in dropping.dropped_beside(session.store, turn)):
        raise Refused("the store no longer has all the turns after that one")
    unfinished = intents.unfinished(session.store)
    current = session.current(buffers)
    draft = (ForcedDraft if force else Draft)(current)
    ids: list[str] = []
    skipped: dict[str, str] = {}
    for verdict in reversed(verdicts):
        report = verdict.report
        undone = Presence(report, verdict.reverted, draft.state).undone
        entries = [
            e for e in (*report.findings, *report.explained) if e.revertible and e.id not in undone
        ]
        # Where turns are announced, a write between them is as likely the user's own.
        is_between = verdict.turn.origin == Origin.WRITE != verdicts[0].turn.origin
        unsure = verdict.names if is_between and not verdict.turn.request else verdict.unsure
        for entry in (entry for entry in entries if entry.id in unsure):
            advice = f"{_MAY_BE_YOURS}: `undrift revert {verdict.names[entry.id]}` takes it back"
            skipped |= dict.fromkeys(paths_of(entry), advice)
        entries = [entry for entry in entries if entry.id not in unsure]
        names = [verdict.names[entry.id] for entry in entries]
        draft.revert(report, undone, entries, _done_before(unfinished, names, draft))
        ids[:0] = names
        copied = {*report.before, *report.after}
        skipped |= {file.path: file.reason for file in report.unchecked if file.path not in copied}
    if not force:
        _require_none(Inspector(current, (v.report for v in verdicts)).problems(draft.states))
    plan = replace(draft.plan(dict.fromkeys(ids)), skipped=skipped, is_rewind=True)
    if not plan.paths:
        causes = "; ".join(f"{path}: {reason}" for path, reason in skipped.items())
        raise Refused(
            f"nothing can be taken back ({causes})"
            if causes
            else "no change of that turn or a later one is in the files"
        )
    return _expected(session, plan)


def plan_undo(session: Session, buffers: Mapping[str, str]) -> Plan:
    store = session.store
    with store.writing():  # which first records a revert that was killed
        revert = reverts.last(store)
    if revert is None:
        raise Refused("there is no revert to undo")
    draft = Draft(session.current(buffers))
    for path, old, new in revert.steps:
        draft.change(path, load(store, new), load(store, old))
    plan = draft.plan(revert.ids)
    turn = session.last_turn_to_lose(plan.ids)
    return _expected(session, replace(plan, undoes=revert.id, returns_to=turn))


class _Planner:
    """Drafts the revert of any of some entries, and sees that the result is sound."""

    def __init__(self, session: Session, buffers: Mapping[str, str], entries: _Chosen) -> None:
        self._current = session.current(buffers)
        self._unfinished = intents.unfinished(session.store)
        first = min((verdict.turn.id for verdict, _ in entries.values()), default=float("inf"))
        self._verdicts = [v for v in session.verdicts.all() if v.turn.id >= first]
        self._inspector = Inspector(self._current, (v.report for v in self._verdicts))

    def draft(self, chosen: _Chosen) -> Draft:
        by_turn: dict[int, list[tuple[Verdict, Entry]]] = defaultdict(list)
        for name, (verdict, entry) in chosen.items():
            _require_revertible(name, entry)
            by_turn[verdict.turn.id].append((verdict, entry))
        draft = Draft(self._current)
        # Newest first, since a later turn may have changed what an earlier one wrote.
        for _, pairs in sorted(by_turn.items(), reverse=True):
            verdict = pairs[0][0]
            undone = Presence(verdict.report, verdict.reverted, self._current).undone
            entries = [entry for _, entry in pairs]
            done = _done_before(self._unfinished, (verdict.names[e.id] for e in entries), draft)
            draft.revert(verdict.report, undone, entries, done)
        return draft

    def checked(self, chosen: _Chosen) -> Plan:
        """With the imports and other findings that it needs. May raise `Unsafe`."""
        draft, along = self.draft(chosen), list[str]()
        problems, imports = self._inspector.add_imports(draft.states)
        first_problems = problems
        for _ in range(MAX_COMPANIONS):
            if not problems or not (better := self._with_companion(chosen, problems)):
                break
            chosen, draft, problems, imports = better
            along.append(f"finding {list(chosen)[-1]}")
        _require_none(problems and first_problems)
        return replace(draft.plan(chosen), taken_along=(*along, *imports))

    def _with_companion(
        self, chosen: _Chosen, problems: list[Problem]
    ) -> tuple[_Chosen, Draft, list[Problem], list[str]] | None:
        """The same revert with one more finding, which mends the first problem."""
        for verdict, entry in islice(self._companions(chosen, problems[0]), MAX_COMPANIONS):
            more = {**chosen, verdict.names[entry.id]: (verdict, entry)}
            with suppress(Refused):
                draft = self.draft(more)
                left, imports = self._inspector.add_imports(draft.states)
                # What comes back may need a name in its turn, but must break nothing else.
                if problems[0] not in left and all(p.name or p in problems for p in left):
                    return more, draft, left, imports
        return None

    def _companions(self, chosen: _Chosen, problem: Problem) -> Iterator[tuple[Verdict, Entry]]:
        """Findings that may be the other half of the same change. Never what may be wanted work."""
        for verdict in self._verdicts:
            excerpts = Excerpts(verdict.report)
            for entry in verdict.contested:
                name, is_loss = verdict.names[entry.id], not excerpts.text(entry, Side.AFTER)
                if name in chosen or entry.id in verdict.asked or _needs_naming(verdict, entry):
                    continue
                if problem.name:
                    is_related = any(problem.name in excerpts.text(entry, side) for side in Side)
                else:
                    is_related = problem.path in entry.patch.paths
                if is_related and (entry.is_alarm or is_loss):
                    yield verdict, entry


def _needs_naming(verdict: Verdict, entry: Entry) -> str | None:
    """Why an entry is reverted only by its id."""
    if entry.id in verdict.unsure:
        return f"{_MAY_BE_YOURS}: revert it by its id"
    if entry.suggestion:
        return "its fix writes words that neither version has: read it, and revert it by its id"
    return None


def _require_none(problems: Sequence[Problem]) -> None:
    if problems:
        more = f", and {len(problems) - 1} more like that" if len(problems) > 1 else ""
        raise Unsafe(f"going back would break something: {problems[0]}{more}")


def _done_before(unfinished: Unfinished | None, ids: Iterable[str], draft: Draft) -> set[str]:
    """The files that a try at these entries wrote before it was cut short, and that are so yet."""
    if unfinished is None or not set(ids) <= set(unfinished.ids):
        return set()
    return {p for p, new in unfinished.written.items() if version_of(draft.state(p)).hash == new}


def _require_revertible(name: str, entry: Entry) -> None:
    if not entry.revertible:
        is_packed = any(is_office(span.path) for span in entry.spans)
        whole = ", or take back the whole file" * is_packed
        raise Refused(f"{name} has no automatic revert: mend it by hand, or keep it{whole}")


def _expected(session: Session, plan: Plan) -> Plan:
    # An editor may report the new text before the plan is committed.
    for edit in plan.buffer_edits:
        session.buffers.expect(edit.path, edit.new)
    return plan
