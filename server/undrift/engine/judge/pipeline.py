"""The rules, in the order in which they run.

A rule is a module. Its name is the `rule` of the entries that it decides, its docstring is what
`undrift why` says of it, and its `propose(case, claims)` yields proposals.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, Protocol

from undrift.engine.collect import grouped
from undrift.engine.judge.case import Case
from undrift.engine.judge.claims import Claims
from undrift.engine.judge.code import (
    added_dependency,
    changed_in_refactoring,
    code_in_documentation,
    hard_coded_test_input,
    lone_value,
    lost_comment,
    lost_in_rewrite,
    lost_safeguard,
    new_option,
    rename,
    swallowed_error,
    weakened_check,
)
from undrift.engine.judge.damage import (
    broken_syntax,
    chat_text,
    damaged_characters,
    dangling_name,
    duplicate,
    masked_secret,
    mass_loss,
    placeholder,
    replaced_file,
    truncation,
)
from undrift.engine.judge.decide import Decision, decide
from undrift.engine.judge.files import (
    file_encoding,
    file_mode,
    file_presence,
    lock_file,
    stray_file,
    whole_file,
)
from undrift.engine.judge.limits import (
    declined_item,
    locked_text,
    question,
    stated_limit,
    written_rule,
)
from undrift.engine.judge.notebooks import notebook
from undrift.engine.judge.notebooks.cells import decide_cells
from undrift.engine.judge.proposal import Proposal
from undrift.engine.judge.prose import (
    added_sentence,
    bleed,
    changed_fact,
    flipped_meaning,
    lost_sentence,
    rewording,
)
from undrift.engine.judge.records import (
    broken_total,
    changed_in_conversion,
    changed_in_passing,
    conversion,
    converted_settings,
    derived_figure,
    lost_in_conversion,
    lost_within_work,
    named_cell,
    rearrangement,
    replacement,
    shared_condition,
    shared_pattern,
    unread_records,
    whole_column,
)
from undrift.engine.judge.reviewer import reviewer
from undrift.engine.judge.scope import (
    beside_the_order,
    layout,
    named_in_request,
    one_mistake,
    overwritten,
    plain_addition,
    unverified,
)
from undrift.engine.judge.tables.screening import fold_large_tables
from undrift.engine.judge.trace import lost_value, named_value, other_markup, stray_edit
from undrift.engine.report.model import Unchecked


class Rule(Protocol):
    __name__: str

    def propose(self, case: Case, claims: Claims) -> Iterable[Proposal | Unchecked]:
        """An `Unchecked` says what the rule had to leave out, and why."""


RULES: tuple[Rule, ...] = (
    # Proof that needs no knowledge of the work.
    replaced_file,
    chat_text,
    placeholder,
    duplicate,
    truncation,
    masked_secret,
    damaged_characters,
    locked_text,
    question,
    stated_limit,
    written_rule,
    # Work that spans many changes, and what deviates from it.
    notebook,
    lock_file,
    conversion,
    lost_in_conversion,
    changed_in_conversion,
    converted_settings,
    rearrangement,
    layout,
    derived_figure,
    shared_pattern,
    shared_condition,
    replacement,
    whole_column,
    named_cell,
    overwritten,
    rename,
    changed_fact,
    flipped_meaning,
    lost_sentence,
    added_sentence,
    rewording,
    # From here on every change is held, by default as one to review.
    unverified,
    other_markup,
    weakened_check,
    swallowed_error,
    hard_coded_test_input,
    declined_item,
    named_in_request,
    named_value,
    changed_in_refactoring,
    lost_in_rewrite,
    code_in_documentation,
    added_dependency,
    stray_file,
    lone_value,
    lost_comment,
    lost_safeguard,
    changed_in_passing,
    beside_the_order,
    plain_addition,
    new_option,
    mass_loss,
    stray_edit,
    lost_value,
    bleed,
    # What follows from the verdicts so far.
    unread_records,
    one_mistake,
    broken_total,
    lost_within_work,
    dangling_name,
    broken_syntax,
    reviewer,
    # Properties of whole files, which a diff does not show.
    file_presence,
    file_encoding,
    file_mode,
    whole_file,
)


class Judgement(NamedTuple):
    decisions: list[Decision]
    gaps: list[Unchecked]


def name_of(rule: Rule) -> str:
    return rule.__name__.rpartition(".")[2].replace("_", "-")


def judge(case: Case) -> Judgement:
    fold_large_tables(case)
    claims = Claims(case.diff.changes)
    gaps = [
        Unchecked(file.path, f"compared as plain text, because {file.new.limitation}")
        for file in case.diff.files
        if file.new.limitation
    ]
    for rule in RULES:
        name = name_of(rule)
        for result in rule.propose(case, claims):
            if isinstance(result, Unchecked):
                gaps.append(result)
            else:
                claims.accept(result, name)
    decisions = [decide(case, claims, each) for each in _handed_over(claims)]
    in_cells = decide_cells(case, claims, lambda cells: judge(cells).decisions)
    decisions += (reviewer.over_cell(case, decision) for decision in in_cells)
    return Judgement(decisions, gaps)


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
