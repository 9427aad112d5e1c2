"""Campaigns with one fault each."""

import numpy as np
from attrs import evolve

import labelbudget as ours
from faulty import caught_by
from faulty.implementation import having, instead_of
from labelspec.audit import Remaining
from labelspec.regimes import ByRule
from labelspec.search import Lean


@instead_of("run", "a_group_is_visited_once_a_round_until_a_find")
def blind_to_groups(regime, split, seed):
    return ours.run(regime, having(split, groups=None), seed)


@instead_of("run", "known_cases_are_a_free_draw_of_positives")
def counts_known_cases_as_finds(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    return evolve(outcome, returns=outcome.returns + len(outcome.known))


@instead_of("run", "a_rule_visits_in_the_order_of_its_column")
def ranks_filled_values_too(regime, split, seed):
    return ours.run(evolve(regime, gap=None) if isinstance(regime, ByRule) else regime, split, seed)


@instead_of("run", "a_decoy_cluster_is_left")
def greedy(regime, split, seed):
    return ours.run(evolve(regime, lean=Lean(spread=0, ordinary=0), curiosity=None), split, seed)


@instead_of("run", "known_cases_lead_to_more")
def waits_for_two_classes(regime, split, seed):
    return ours.run(evolve(regime, presumption=None), split, seed)


# The field loop


@caught_by("a_list_holds_what_may_be_visited")
def lists_skipped_rows(table, skip, **options):
    return ours.next_visits(table, blank=skip, **options)


@caught_by("an_audit_is_a_uniform_sample")
def audits_the_best_scored(table, audit, **options):
    visits = ours.next_visits(table, **options)
    return evolve(visits, audit_rows=visits.rows[:audit])


@caught_by("an_audit_goes_by_ids_alone")
def audits_by_position(table, **options):
    visits = ours.next_visits(table | {"id": np.arange(len(table["id"]))}, **options)
    return evolve(visits, ids=table["id"][[*visits.rows]].tolist())


@caught_by("what_remains_is_unknown_without_an_audit", "the_interval_narrows_as_it_says")
def from_none_to_all(table, **options):
    counts = {"found": 0, "audited": 0, "undecided": 0, "visits_to_halve": None}
    everything = Remaining(low=0, high=len(table["id"]), **counts)
    return evolve(ours.next_visits(table, **options), remaining=everything)


@caught_by("the_interval_holds_however_often_one_looks")
def takes_skipped_rows_for_cleared(table, **options):
    found = np.where(table["found"] == "pending", "no", table["found"])
    return ours.next_visits(table | {"found": found}, **options)


@caught_by("reasons_name_what_raised_the_score")
def reasons_of_another_row(table, **options):
    visits = ours.next_visits(table, **options)
    return evolve(visits, reasons=visits.reasons[::-1])
