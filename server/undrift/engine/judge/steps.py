"""The judge's steps, in order. Each takes the changes it can account for and leaves the rest."""

from __future__ import annotations

from undrift.engine.judge import files, overwrites, renames
from undrift.engine.judge.damage import claim_damage, flag_stray_placeholders
from undrift.engine.judge.documents import totals
from undrift.engine.judge.documents.aim import flag_values_beside_aim
from undrift.engine.judge.documents.bleed import flag_bleed
from undrift.engine.judge.documents.conditions import claim_removals
from undrift.engine.judge.documents.conversion import claim_conversions
from undrift.engine.judge.documents.mappings import claim_columns, claim_mappings, flag_stray_cells
from undrift.engine.judge.documents.overwritten import claim_overwritten_records
from undrift.engine.judge.documents.patterns import claim_patterns
from undrift.engine.judge.documents.rearrangement import claim_rearrangement
from undrift.engine.judge.documents.restoring import restore_within_work
from undrift.engine.judge.documents.rewording import claim_rewording
from undrift.engine.judge.documents.screening import screen_bulks
from undrift.engine.judge.documents.settling import settle_folds
from undrift.engine.judge.figures import flag_changed_figures
from undrift.engine.judge.gather import gather
from undrift.engine.judge.grouping import group
from undrift.engine.judge.items import Case
from undrift.engine.judge.layout import claim_layout
from undrift.engine.judge.limits import claim_limits
from undrift.engine.judge.references import flag_dangling_references
from undrift.engine.judge.silencing import flag_silenced_checks
from undrift.engine.judge.syntax import flag_broken_syntax
from undrift.engine.judge.weighing.weigh import weigh


def sort_changes(case: Case) -> None:
    """Put every change in an item, and decide those that a rule can decide."""
    screen_bulks(case)
    claim_damage(case)
    claim_limits(case)
    files.claim_lock_files(case)
    claim_conversions(case)
    claim_rearrangement(case)
    claim_layout(case)
    totals.claim_derived_figures(case)
    claim_patterns(case)
    claim_rewording(case)
    claim_overwritten_records(case)
    flag_stray_cells(case)
    claim_mappings(case)
    claim_columns(case)
    claim_removals(case)
    overwrites.claim_overwrites(case)
    renames.claim_renames(case)
    group(case)
    flag_silenced_checks(case)
    flag_values_beside_aim(case)


def judge(case: Case) -> None:
    sort_changes(case)
    gather(case, weigh(case))
    settle_folds(case)
    files.judge_lock_files(case)
    overwrites.name_overwrites(case)
    renames.extend_to_new_code(case)
    flag_stray_placeholders(case)
    flag_changed_figures(case)
    flag_dangling_references(case)
    flag_bleed(case)
    totals.flag_broken_totals(case)
    restore_within_work(case)
    flag_broken_syntax(case)
    files.judge_presence(case)
