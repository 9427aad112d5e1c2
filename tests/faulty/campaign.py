"""Campaigns with one fault each."""

from attrs import evolve

import labelbudget as ours
from faulty.implementation import having, instead_of
from labelspec.regimes import ByRule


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


@instead_of("run", "the_first_round_is_spread_out")
def opens_as_drawn(regime, split, seed):
    return ours.run(evolve(regime, lean=evolve(regime.lean, spread=0)), split, seed)


@instead_of("run", "curiosity_adds_a_bonus_for_distance")
def curious_for_ever(regime, split, seed):
    return ours.run(evolve(regime, curiosity=evolve(regime.curiosity, until=1000)), split, seed)


@instead_of("run", "a_decoy_cluster_is_left")
def greedy(regime, split, seed):
    return opens_as_drawn(evolve(regime, curiosity=None), split, seed)


@instead_of("run", "known_cases_lead_to_more", "unvisited_rows_stand_in_for_cleared_ones")
def waits_for_two_classes(regime, split, seed):
    return ours.run(evolve(regime, presumption=None), split, seed)
