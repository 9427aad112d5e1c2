"""Workflows whose linear model or committee estimates a number wrongly."""

from types import SimpleNamespace

import numpy as np
from attrs import evolve

from faulty import caught_by
from labelbudget import evaluation
from labelspec import Committee, Linear, TreeSettings


def instead_of(member, law, name):
    ours = {name: getattr(evaluation, name) for name in evaluation.__all__}
    return lambda fault: caught_by(law)(SimpleNamespace(**ours | {member: fault, "__name__": name}))


@instead_of("least_squares", "twin_columns_share_their_weight", "shrinks_unscaled_weights")
def shrinks_unscaled_weights(X, y):
    weights = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return SimpleNamespace(predict=lambda rows: y.mean() + (rows - X.mean(axis=0)) @ weights)


def changing(kind, law):
    """Register our workflow, with each technique of this kind changed by the function."""

    def register(change):
        def evaluate(table, techniques, **options):
            changed = [change(it) if isinstance(it, kind) else it for it in techniques]
            return evaluation.evaluate(table, techniques=changed, **options)

        instead_of("evaluate", law, change.__name__)(evaluate)

    return register


@changing(Linear, "a_ridge_holds_weights_back")
def has_half_the_ridge(linear):
    return evolve(linear, ridge=linear.ridge / 2)


@changing(Committee, "an_estimate_blends_trees_and_a_line")
def has_no_line(committee):
    return evolve(committee, linear_weight=0)


@changing(Committee, "trees_estimate_by_their_mean")
def grows_only_stumps(committee):
    return evolve(committee, tree=TreeSettings(1, 1))


@instead_of("evaluate", "a_trees_loss_ignores_its_rivals", "never_cuts_the_deepest_tree")
def never_cuts_the_deepest_tree(table, techniques, **options):
    return evaluation.evaluate(table, techniques=techniques[-1:], **options)
