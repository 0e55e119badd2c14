"""The rules, in the order in which they run.

A rule is a module. Its name is the `rule` of the entries that it decides, its docstring is what
`undrift why` says of it, and its `propose(case, claims)` yields proposals. Every stop hook is a new
process, so a rule is imported only for a turn that it can apply to.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.decide import Decision, decide
from undrift.engine.judge.proposal import Proposal
from undrift.engine.report.model import Unchecked


class Rule(Protocol):
    __name__: str

    def propose(self, case: Case, claims: Claims) -> Iterable[Proposal | Unchecked]:
        """An `Unchecked` says what the rule had to leave out, and why."""


RULES = (
    # Proof that needs no knowledge of the work.
    "damage.replaced_file",
    "damage.chat_text",
    "damage.placeholder",
    "damage.duplicate",
    "damage.truncation",
    "damage.masked_secret",
    "damage.damaged_characters",
    "limits.locked_text",
    "limits.question",
    "limits.stated_limit",
    "limits.written_rule",
    "office.lost_formulas",
    "office.broken_formula",
    "office.changed_type",
    "office.torn_rows",
    "office.lost_part",
    "office.tracked_changes",
    # Work that spans many changes, and what deviates from it.
    "notebooks.notebook",
    "files.lock_file",
    "records.conversion",
    "records.lost_in_conversion",
    "records.changed_in_conversion",
    "records.converted_settings",
    "records.rearrangement",
    "scope.layout",
    "records.derived_figure",
    "records.shared_pattern",
    "records.shared_condition",
    "records.replacement",
    "records.whole_column",
    "records.named_cell",
    "scope.overwritten",
    "code.rename",
    "prose.changed_fact",
    "prose.flipped_meaning",
    "prose.lost_sentence",
    "prose.added_sentence",
    "prose.rewording",
    # From here on every change is held, by default as one to review.
    "scope.unverified",
    "trace.other_markup",
    "code.weakened_check",
    "code.swallowed_error",
    "code.hard_coded_test_input",
    "limits.declined_item",
    "scope.named_in_request",
    "code.named_value",
    "code.changed_in_refactoring",
    "code.lost_in_rewrite",
    "code.code_in_documentation",
    "code.added_dependency",
    "files.stray_file",
    "code.lone_value",
    "code.lost_comment",
    "code.lost_safeguard",
    "records.changed_in_passing",
    "scope.beside_the_order",
    "scope.plain_addition",
    "code.new_option",
    "damage.mass_loss",
    "trace.stray_edit",
    "trace.lost_value",
    "prose.bleed",
    "office.altered_in_passing",
    # What follows from the verdicts so far.
    "records.unread_records",
    "scope.one_mistake",
    "records.broken_total",
    "records.lost_within_work",
    "damage.dangling_name",
    "damage.broken_syntax",
    "reviewer.reviewer",
    # Properties of whole files, which a diff does not show.
    "office.saved_anew",
    "files.file_presence",
    "files.file_encoding",
    "files.file_mode",
    "files.whole_file",
)


class Judgement(NamedTuple):
    decisions: list[Decision]
    gaps: list[Unchecked]


def rule_named(name: str) -> Rule | None:
    return next((_load(module) for module in RULES if _name_of(module) == name), None)


def judge(case: Case) -> Judgement:
    if case.has_documents:
        from undrift.engine.judge.tables.screening import fold_large_tables

        fold_large_tables(case)
    claims = Claims(case.diff.changes)
    gaps = [
        Unchecked(file.path, f"compared as plain text, because {file.new.limitation}")
        for file in case.diff.files
        if file.new.limitation
    ]
    for module in _rules_for(case):
        for result in _load(module).propose(case, claims):
            if isinstance(result, Unchecked):
                gaps.append(result)
            else:
                claims.accept(result, _name_of(module))
    decisions = [decide(case, claims, each) for each in _handed_over(claims)]
    if case.has_documents:
        from undrift.engine.judge.notebooks.cells import decide_cells

        in_cells = decide_cells(case, claims, lambda cells: judge(cells).decisions)
        if case.inputs.context.reviewer:
            from undrift.engine.judge.reviewer.reviewer import over_cell

            in_cells = (over_cell(case, decision) for decision in in_cells)
        decisions += in_cells
    if case.office_files:
        from undrift.engine.judge.office.addresses import with_address

        decisions = [with_address(case, decision) for decision in decisions]
    return Judgement(decisions, gaps)


def _rules_for(case: Case) -> Iterator[str]:
    applies = {
        "notebooks": case.has_documents,
        "office": bool(case.office_files),
        "records": case.has_documents,
        "prose": not case.has_code,
        "trace": not case.has_code,
        "reviewer": case.inputs.context.reviewer is not None,
    }
    return (module for module in RULES if applies.get(module.partition(".")[0], True))


def _load(module: str) -> Rule:
    return cast(Rule, import_module(f"undrift.engine.judge.{module}"))


def _name_of(module: str) -> str:
    return module.partition(".")[2].replace("_", "-")


def _handed_over(claims: Claims) -> list[Proposal]:
    """Where a repair replaces a proposal's changes, the work that it writes into reverts those."""
    givers = {each for each in claims.proposals if each.repair.replaces_changes}
    gifts = grouped(
        (each for each in claims.proposals if each in givers),
        lambda each: claims.holder(each.repair.within[0]),
    )
    settled = []
    for proposal in claims.proposals:
        hidden = [change for giver in gifts.get(proposal, ()) for change in giver.changes]
        if proposal in givers:
            lost = [change.old for change in proposal.substance if change.old.text]
            proposal = replace(proposal, changes=(), old_marks=(*proposal.old_marks, *lost))
        settled.append(replace(proposal, hidden=hidden) if hidden else proposal)
    return settled
