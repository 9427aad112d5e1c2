"""Implementations of the regimes with one fault each."""

import random
from types import SimpleNamespace

import numpy as np
from attrs import evolve

import labelbudget as ours
import labelspec
from faulty import caught_by
from labelspec import (
    UNKNOWN,
    Branch,
    Leaf,
    Ledger,
    RefusedSale,
    Split,
    Supervised,
    TreeSettings,
)
from labelspec.tree import decide


def replacing(name, fault):
    """Our implementation, with this function in place of the one so named."""
    members = ("split_rows", "fit_tree", "cluster", "learn", "run")
    subject = {member: getattr(ours, member) for member in members}
    return SimpleNamespace(**subject | {name: fault, "__name__": fault.__name__})


def instead_of(name, *laws):
    def register(fault):
        caught_by(*laws)(replacing(name, fault))
        return fault

    return register


def tree_of(root):
    return SimpleNamespace(root=root, predict=lambda X: np.array([decide(root, x) for x in X]))


def having(split, **changes):
    return evolve(split, dataset=evolve(split.dataset, **changes))


# The tree


@instead_of("fit_tree", "tree_predicts_by_its_rules")
def threshold_goes_left(X, y, settings):
    tree = ours.fit_tree(X, y, settings)
    return SimpleNamespace(root=tree.root, predict=lambda X: tree.predict(X - 1e-6))


@instead_of("fit_tree", "tree_keeps_its_depth_and_size")
def a_level_too_deep(X, y, settings):
    return ours.fit_tree(X, y, evolve(settings, depth=settings.depth + 1))


@instead_of("fit_tree", "tree_keeps_its_depth_and_size")
def splits_small_nodes(X, y, settings):
    return ours.fit_tree(X, y, evolve(settings, min_size=1))


@instead_of("fit_tree", "tree_takes_the_best_split")
def ties_go_to_the_last_column(X, y, settings):
    def mirrored(node):
        if isinstance(node, Leaf):
            return node
        column = X.shape[1] - 1 - node.column
        return Branch(column, node.threshold, mirrored(node.left), mirrored(node.right))

    return tree_of(mirrored(ours.fit_tree(X[:, ::-1], y, settings).root))


@instead_of("fit_tree", "leaves_are_majorities", "tree_is_no_worse_than_the_baseline")
@instead_of("fit_tree", "tree_ignores_row_order")
def leaf_takes_its_first_row(X, y, settings):
    return ours.fit_tree(X[:1], y[:1], settings)


@instead_of("fit_tree", "shares_are_the_leaves_mixtures")
def all_or_nothing_shares(X, y, settings):
    tree = ours.fit_tree(X, y, settings)
    return SimpleNamespace(
        predict=tree.predict, shares=lambda X: np.eye(y.max() + 1)[tree.predict(X)]
    )


@instead_of("fit_tree", "only_its_settings_stop_a_tree")
def at_most_four_levels(X, y, settings):
    return ours.fit_tree(X, y, evolve(settings, depth=min(settings.depth, 4)))


@instead_of("fit_tree", "tree_ignores_increasing_transforms")
def midpoint_thresholds(X, y, settings):
    root = ours.fit_tree(X, y, settings).root
    if isinstance(root, Branch):
        values = X[:, root.column]
        below = values[values < root.threshold].max()
        root = evolve(root, threshold=float(below + root.threshold) / 2)
    return tree_of(root)


@instead_of("fit_tree", "tree_ignores_the_unit_of_a_number")
def absolute_tolerance(X, y, settings):
    return ours.fit_tree(X, y, settings if np.var(y) > 1e-9 else TreeSettings(depth=0))


# k-means


@instead_of("cluster", "columns_are_standardised")
def sample_deviation(X, settings, seed):
    found = ours.cluster(X, settings, seed)
    return evolve(found, scale=found.scale * np.sqrt(len(X) / (len(X) - 1)))


@instead_of("cluster", "rows_go_to_their_nearest_centre")
def members_of_the_first_round(X, settings, seed):
    first = ours.cluster(X, evolve(settings, rounds=0), seed)
    return evolve(ours.cluster(X, settings, seed), members=first.members)


@instead_of("cluster", "ties_go_to_the_lowest_cluster")
def ties_go_to_the_highest(X, settings, seed):
    found = ours.cluster(X, settings, seed)
    return evolve(found, centres=found.centres[::-1], members=found.members.max() - found.members)


@instead_of("cluster", "a_round_moves_centres_to_their_means")
def stops_after_one_round(X, settings, seed):
    return ours.cluster(X, evolve(settings, rounds=min(settings.rounds, 1)), seed)


@instead_of("cluster", "inertia_never_rises")
def restarts_each_round(X, settings, seed):
    return ours.cluster(X, evolve(settings, rounds=0), seed + settings.rounds)


@instead_of("cluster", "clustering_ignores_units")
def drops_columns_of_small_values(X, settings, seed):
    largest = abs(X).max(axis=0)
    return ours.cluster(np.where(largest > 0.1, X, X[::-1]), settings, seed)


@instead_of("cluster", "first_centres_are_random_rows")
def starts_with_a_round(X, settings, seed):
    return ours.cluster(X, evolve(settings, rounds=max(settings.rounds, 1)), seed)


@instead_of("run", "a_distinct_start_needs_no_rescue")
def always_starts_anywhere(regime, split, seed):
    return ours.run(evolve(regime, clustering=evolve(regime.clustering, start="any")), split, seed)


@instead_of("run", "a_rescue_takes_the_farthest_row")
def rescues_with_any_row(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    if not outcome.clustering.rescued:
        return outcome
    others = (ours.run(regime, split, seed + step) for step in range(1, 99))
    return next((other for other in others if not other.clustering.rescued), outcome)


# The committee


@instead_of("run", "a_committee_outvotes_its_members")
def a_committee_of_one(regime, split, seed):
    return ours.run(evolve(regime, learner=evolve(regime.learner, trees=1)), split, seed)


@instead_of("run", "shares_are_class_probabilities")
def shares_are_percentages(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    model = SimpleNamespace(
        predict=outcome.model.predict, shares=lambda X: 100 * outcome.model.shares(X)
    )
    return evolve(outcome, model=model)


# The oracle


@instead_of("Oracle", "oracle_sells_exactly_what_it_may", "a_campaign_keeps_its_books")
class GivesCredit(labelspec.Oracle):
    def __init__(self, labels, budget):
        super().__init__(labels, budget + 1)


@instead_of("Oracle", "ledger_lists_every_sale")
class SellsWhatItCan(labelspec.Oracle):
    def buy(self, rows):
        try:
            return super().buy(rows)
        except RefusedSale:
            super().buy(rows[:1])
            raise


@instead_of("Oracle", "oracle_takes_only_row_numbers")
class TakesAnything(labelspec.Oracle):
    def buy(self, rows):
        return super().buy(np.ravel(rows).astype(int))


# Every regime


@instead_of("run", "same_seed_same_outcome")
def global_generator(regime, split, seed):
    return ours.run(regime, split, random.randrange(1000))


@instead_of("run", "same_outcome_in_another_process")
def seed_from_a_hash(regime, split, seed):
    return ours.run(regime, split, hash(f"seed {seed}") % 1000)


@instead_of("learn", "a_regime_leaves_inputs_alone")
def centres_in_place(regime, X, oracle, seed):
    X -= X.mean(axis=0)
    return ours.learn(regime, X, oracle, seed)


@instead_of("split_rows", "train_and_held_out_cover_the_data")
def sides_overlap(rows, share, seed):
    train, held_out = ours.split_rows(rows, share, seed)
    return np.append(train, held_out[0]), held_out


@instead_of("run", "held_out_rows_change_nothing")
def scales_before_the_split(regime, split, seed):
    X = split.dataset.features
    return ours.run(regime, having(split, features=X - X.mean(axis=0)), seed)


@instead_of("run", "unbought_labels_change_nothing", "the_model_is_the_tree_of_what_is_known")
@instead_of("run", "a_row_takes_its_clusters_name", "the_pretext_adds_two_columns")
@instead_of("run", "predictions_are_bought_classes")
def fits_on_every_label(regime, split, seed):
    model = ours.run(Supervised(learner=TreeSettings(3, 1)), split, seed).model
    return evolve(ours.run(regime, split, seed), model=model)


@instead_of("run", "a_regime_pays_its_price")
def one_over_budget(regime, split, seed):
    budget = getattr(regime, "budget", None)
    return ours.run(evolve(regime, budget=budget + 1) if budget else regime, split, seed)


@instead_of("run", "the_ledger_is_the_oracles", "naming_buys_one_label_per_cluster")
@instead_of("run", "random_naming_takes_the_first_of_a_sample")
def ledger_of_other_rows(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    rows = np.arange(len(outcome.ledger))
    return evolve(outcome, ledger=Ledger(rows, split.train_labels[rows], outcome.ledger.rounds))


@instead_of("run", "another_seed_is_another_draw")
@instead_of("run", "the_lessons_figures_are_reproduced", "a_sample_is_the_start_of_the_shuffle")
@instead_of("run", "clusters_grow_from_the_drawn_centres")
def ignores_its_seed(regime, split, seed):
    return ours.run(regime, split, 0)


@instead_of("split_rows", "a_split_is_a_uniform_draw")
def holds_out_the_tail(rows, share, seed):
    return np.split(np.arange(rows), [rows - round(rows * share)])


@instead_of("run", "random_choices_are_uniform")
def never_buys_the_last_row(regime, split, seed):
    shorter = Split(split.dataset, split.train[:-1], [*split.train[-1:], *split.held_out])
    return ours.run(regime, shorter, seed)


def _with_a_larger_minimum_size(regime, split, seed):
    learner = evolve(regime.learner, min_size=regime.learner.min_size + 1)
    return ours.run(evolve(regime, learner=learner), split, seed)


caught_by("implementations_agree")((ours, replacing("run", _with_a_larger_minimum_size)))


# Each regime


@instead_of("run", "central_naming_takes_the_nearest_member")
def names_by_any_member(regime, split, seed):
    return ours.run(evolve(regime, named_by="random"), split, seed)


@instead_of("run", "a_sample_is_blind_and_shared")
def own_draw_for_each_regime(regime, split, seed):
    return ours.run(regime, split, seed + len(regime.name))


@instead_of("run", "clustering_reads_no_label")
def clusters_with_the_label(regime, split, seed):
    X = split.dataset.features + 10 * split.dataset.labels[:, None]
    return ours.run(regime, having(split, features=X), seed)


@instead_of("learn", "too_few_rows_are_refused_for_free")
def buys_before_it_clusters(regime, X, oracle, seed):
    if len(np.unique(X, axis=0)) < regime.clustering.clusters:
        oracle.buy([0])
    return ours.learn(regime, X, oracle, seed)


@instead_of("run", "pseudo_labels_cover_the_unbought_rows")
def guesses_bought_rows_too(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    return evolve(outcome, pseudo_labels=outcome.pseudo_labels.clip(0))


@instead_of("run", "pseudo_labels_are_cluster_majorities")
def pseudo_labels_are_the_truth(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    truth = np.where(outcome.pseudo_labels == UNKNOWN, UNKNOWN, split.train_labels)
    return evolve(outcome, pseudo_labels=truth)


@instead_of("run", "guesses_are_the_next_of_the_sample")
def fits_on_every_guess(regime, split, seed):
    return ours.run(regime.having(most_guesses=None), split, seed)


@instead_of("run", "the_pretext_is_least_squares")
def pretext_learns_from_filled_values(regime, split, seed):
    return ours.run(evolve(regime, gaps=()), split, seed)


# Reinforcement


@instead_of("run", "rounds_are_full_until_the_last", "a_longer_campaign_begins_as_the_shorter")
def always_three_rounds(regime, split, seed):
    return ours.run(evolve(regime, batch=1 + regime.budget // 3), split, seed)


@instead_of("run", "a_round_depends_only_on_earlier_rounds")
def keeps_the_luckier_opening(regime, split, seed):
    outcomes = [ours.run(regime, split, seed + step) for step in range(2)]
    return max(outcomes, key=lambda outcome: outcome.returns[0])


@instead_of("run", "the_return_is_the_running_sum_of_finds")
def returns_of_each_round(regime, split, seed):
    outcome = ours.run(regime, split, seed)
    return evolve(outcome, returns=np.diff(outcome.returns, prepend=0))


@instead_of("run", "a_round_visits_the_best_scored_rows", "a_plain_signal_is_followed")
@instead_of("run", "a_campaign_visits_the_likeliest_rows")
def scout_learns_nothing(regime, split, seed):
    return ours.run(evolve(regime, scout=TreeSettings(depth=0)), split, seed)


@instead_of("run", "ties_are_broken_as_the_record_says")
def ties_follow_the_file(regime, split, seed):
    return ours.run(evolve(regime, ties="first"), split, seed)


@instead_of("run", "rounds_follow_the_votes_of_the_drawn_trees")
def scout_has_one_tree(regime, split, seed):
    return ours.run(evolve(regime, scout=evolve(regime.scout, trees=1)), split, seed)


@instead_of("run", "a_campaign_keeps_its_books")
def remembers_the_last_seed(regime, split, seed, seeds=[0]):  # noqa: B006
    seeds.append(seed)
    return ours.run(regime, split, seeds.pop(0))


@instead_of("run", "a_scouts_tree_is_fitted_on_a_resample")
def scout_sees_every_visit(regime, split, seed):
    return ours.run(evolve(regime, scout=regime.scout.tree), split, seed)
