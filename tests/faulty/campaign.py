"""Campaigns with one fault each."""

from attrs import evolve

import labelbudget as ours
from faulty.implementation import having, instead_of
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
