"""Supervised workflows with one fault each."""

import itertools
from types import SimpleNamespace

import numpy as np
from attrs import evolve

from faulty import caught_by
from labelbudget import evaluation as ours
from labelbudget.evaluation.result import Candidate
from labelspec.metrics import ConfusionMatrix, Ranking, Residuals


def instead_of(name, *laws):
    """Register our workflow, with this function or record in place of the one so named."""

    def register(fault):
        members = {member: getattr(ours, member) for member in ours.__all__}
        caught_by(*laws)(SimpleNamespace(**members | {name: fault, "__name__": fault.__name__}))
        return fault

    return register


class Tally(ConfusionMatrix):
    def __init__(self, truth, predicted, classes):
        super().__init__(ours.confusion(truth, predicted, classes).counts)


@instead_of("confusion", "cells_count_every_row_once")
def transposed(truth, predicted, classes):
    return ours.confusion(predicted, truth, classes)


@instead_of("confusion", "matrix_has_room_for_every_class")
def only_the_classes_seen(truth, predicted, classes):
    return ours.confusion(truth, predicted)


@instead_of("confusion", "balanced_accuracy_is_the_mean_recall")
class BalancedByPrecision(Tally):
    @property
    def balanced_accuracy(self):
        return ConfusionMatrix(self.counts.T).balanced_accuracy


@instead_of("confusion", "accuracy_and_error_rate_sum_to_one")
class ErrorsOverHits(Tally):
    @property
    def error_rate(self):
        return super().error_rate / (self.accuracy or 1)


@instead_of("confusion", "precision_and_recall_are_of_one_class")
class UndefinedAsZero(Tally):
    def precision(self, label=None):
        return super().precision(label) or 0.0


@instead_of("confusion", "renaming_classes_permutes_the_matrix")
class BalancedOverTwoClasses(Tally):
    @property
    def balanced_accuracy(self):
        return ((self.recall(0) or 0) + (self.recall(1) or 0)) / 2


@instead_of("decide", "higher_threshold_adds_no_positive")
def threshold_on_the_negative_class(scores, threshold):
    return 1 - ours.decide(1 - scores, threshold)


@instead_of("decide", "score_at_threshold_is_positive")
def strictly_above(scores, threshold):
    return (scores > threshold) * 1


@instead_of(
    "ranking", "auc_is_the_share_of_pairs_in_order", "lift_is_the_top_tenths_rate_over_the_whole"
)
def ties_in_row_order(truth, scores):
    return Ranking(truth, scores.argsort(kind="stable").argsort())


@instead_of("residuals", "rmse_is_the_root_of_the_mean_square")
class ThriceTheLargest(Residuals):
    @property
    def rmse(self):
        return 3 * abs(self.errors).max()


@instead_of("residuals", "rmse_is_the_root_of_the_mean_square")
class MeanAbsoluteAsSquared(Residuals):
    @property
    def mse(self):
        return abs(self.errors).mean()


@instead_of("residuals", "rmse_ratios_are_to_size_and_spread")
class OverTheSignedMean(Residuals):
    @property
    def rmse_over_size(self):
        return self.rmse / self.truth.mean() if self.truth.mean() else None


@instead_of("skill", "skill_is_the_share_of_loss_removed")
def never_below_the_baseline(*losses):
    skill = ours.skill(*losses)
    return skill and evolve(skill, value=max(skill.value, 0))


@instead_of("skill", "margin_is_two_standard_errors")
def one_standard_error(*losses):
    skill = ours.skill(*losses)
    return skill and evolve(skill, margin=skill.margin / 2)


@instead_of("skill", "a_group_is_one_observation")
def every_row_an_observation(losses, baseline, groups):
    return ours.skill(losses, baseline)


@instead_of("residuals", "rmse_scales_with_the_unit")
class WithoutTheRoot(Residuals):
    @property
    def rmse(self):
        return np.mean(self.errors**2)


@instead_of("residuals", "rmse_is_zero_only_if_perfect")
class SquaredAfterTheMean(Residuals):
    @property
    def rmse(self):
        return abs(self.errors.mean())


@instead_of("least_squares", "residuals_are_orthogonal_to_features")
def without_intercept(features, target):
    weights = np.linalg.lstsq(features, target)[0]
    return SimpleNamespace(predict=lambda rows: rows @ weights)


@instead_of("evaluate", "partition_holds_out_its_share")
def never_stratified(table, **options):
    return ours.evaluate(table, **options | {"stratify": False})


@instead_of(
    "evaluate",
    "no_group_is_in_train_and_test",
    "latest_rows_are_the_test",
    "remembering_a_group_wins_nothing",
)
def always_at_random(table, **options):
    return ours.evaluate(evolve(table, groups=None, time=None), **options)


@instead_of("evaluate", "remembering_a_group_wins_nothing")
def folded_at_random(table, **options):
    candidates = always_at_random(table, **options).candidates
    return evolve(ours.evaluate(table, **options), candidates=candidates)


@instead_of("evaluate", "loss_is_the_mean_over_unseen_rows", "loss_of_a_number_is_in_its_unit")
def losses_doubled(table, **options):
    result = ours.evaluate(table, **options)
    doubled = [evolve(each, squared_error=2 * each.squared_error) for each in result.candidates]
    return evolve(result, candidates=doubled)


@instead_of("evaluate", "predicted_class_follows_the_shares")
def threshold_ignored(table, **options):
    return ours.evaluate(table, **options | {"threshold": None})


@instead_of("evaluate", "reported_ranking_is_the_models")
def ranked_by_decisions(table, **options):
    result = ours.evaluate(table, **options)
    return evolve(result, ranking=evolve(result.ranking, scores=result.ranking.scores.round()))


@instead_of("evaluate", "reported_skill_is_the_models")
def diagnosed_by_error_rate(table, **options):
    other = ours.evaluate(table, **options | {"metric": "error-rate"})
    return evolve(ours.evaluate(table, **options), diagnosis=other.diagnosis)


@instead_of("evaluate", "winner_has_the_lowest_loss")
def highest_wins(table, **options):
    result = ours.evaluate(table, **options)
    return evolve(result, winner=max(result.candidates, key=lambda it: it.squared_error).name)


def each_alone(table, options):
    return [ours.evaluate(table, **options | {"techniques": [it]}) for it in options["techniques"]]


@instead_of("evaluate", "techniques_are_judged_on_unseen_rows")
def judged_on_fitted_rows(table, **options):
    results = each_alone(table, options)
    return evolve(results[0], candidates=[Candidate(it.winner, it.train.mse) for it in results])


@instead_of("evaluate", "held_out_rows_cannot_change_the_winner")
def chosen_on_test(table, **options):
    best = max(each_alone(table, options), key=lambda it: it.test.accuracy)
    return evolve(ours.evaluate(table, **options), winner=best.winner, model=best.model)


@instead_of("evaluate", "held_out_rows_cannot_change_the_winner")
def centred_on_all_rows(table, **options):
    return ours.evaluate(evolve(table, features=table.features - table.features.mean(0)), **options)


@instead_of("evaluate", "reported_score_is_the_models")
def reports_train_as_test(table, **options):
    result = ours.evaluate(table, **options)
    return evolve(result, test=result.train)


@instead_of("evaluate", "threshold_cannot_change_the_winner")
def chosen_at_the_threshold(table, **options):
    best = max(each_alone(table, options), key=lambda it: it.train.accuracy)
    return evolve(ours.evaluate(table, **options), winner=best.winner)


CALLS = itertools.count()


@instead_of("evaluate", "evaluation_repeats_with_its_seed")
def seeded_by_the_call(table, **options):
    return ours.evaluate(table, **options | {"seed": next(CALLS)})


@instead_of("evaluate", "predicting_teaches_the_model_nothing")
def keeps_a_running_mean(table, **options):
    result, means = ours.evaluate(table, **options), []

    def predict(rows):
        matrix = np.column_stack([*rows.values()])
        means.append(matrix.mean(axis=0))
        shifted = matrix + means[0] - np.mean(means, axis=0)
        return result.model.predict(dict(zip(rows, shifted.T, strict=True)))

    return evolve(result, model=SimpleNamespace(predict=predict))


@instead_of("evaluate", "a_trees_loss_ignores_its_rivals")
def never_cuts_the_deepest_tree(table, techniques, **options):
    return ours.evaluate(table, techniques=techniques[-1:], **options)
