"""Each tendency as a difference on one draw: above 0 where it holds. The names are the claims'."""

import numpy as np
from attrs import evolve

from labelbudget.lesson.draws import Draw
from labelspec.fields import UNKNOWN
from labelspec.lesson import (
    BUDGETED,
    CLUSTERED,
    REGIMES,
    REINFORCEMENT,
    SEMI_SUPERVISED,
    SUPERVISED,
    UNSUPERVISED,
)
from labelspec.regimes import Supervised

AT_30, _, AT_150, AT_400, AT_883 = BUDGETED


def _gap(draw: Draw, regime: Supervised) -> float:
    bought, held_out = draw.row(regime)
    return bought - held_out


def few_labels_beat_baseline(draw: Draw) -> float:
    return draw.row(AT_30)[1] - draw.baseline


def all_labels_beat_baseline(draw: Draw) -> float:
    return draw.accuracy(SUPERVISED) - draw.baseline


def every_budget_helps(draw: Draw) -> float:
    return float(np.diff([draw.row(regime)[1] for regime in BUDGETED]).min())


def labels_pay_less_and_less(draw: Draw) -> float:
    last = AT_883.price(len(draw.split.train)) - 400
    return few_labels_beat_baseline(draw) / 30 - (draw.row(AT_883)[1] - draw.row(AT_400)[1]) / last


def two_clusters_add_nothing(draw: Draw) -> float:
    return draw.baseline - draw.accuracy(CLUSTERED[0])


def six_clusters_beat_baseline(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.baseline


def six_clusters_beat_two(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.accuracy(CLUSTERED[0])


def six_clusters_beat_150_labels(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.row(AT_150)[1]


def pseudo_labels_beat_a_guess(draw: Draw) -> float:
    guessed, labels = draw.outcome(SEMI_SUPERVISED).pseudo_labels, draw.split.train_labels
    commonest, unbought = np.bincount(labels).argmax(), guessed != UNKNOWN
    return float((guessed == labels)[unbought].mean() - (commonest == labels)[unbought].mean())


def unlabelled_rows_help(draw: Draw) -> float:
    return draw.accuracy(SEMI_SUPERVISED) - draw.accuracy(SEMI_SUPERVISED.control())


def directed_visits_find_more(draw: Draw) -> float:
    # One round that spends the whole budget visits the first rows of the shuffled pool.
    at_random = evolve(REINFORCEMENT, batch=REINFORCEMENT.budget)
    return float(draw.outcome(REINFORCEMENT).returns[-1] - draw.outcome(at_random).returns[-1])


def last_round_finds_more(draw: Draw) -> float:
    first, *_, last = np.diff(draw.outcome(REINFORCEMENT).returns, prepend=0)
    return float(last - first)


def directed_visits_beat_baseline(draw: Draw) -> float:
    return draw.accuracy(REINFORCEMENT) - draw.baseline


def directed_visits_buy_no_accuracy(draw: Draw) -> float:
    return draw.accuracy(SEMI_SUPERVISED) - draw.accuracy(REINFORCEMENT)


def supervised_is_most_accurate(draw: Draw) -> float:
    others = (draw.accuracy(regime) for regime in REGIMES if regime != SUPERVISED)
    return draw.accuracy(SUPERVISED) - max(others)


def unsupervised_is_best_value(draw: Draw) -> float:
    value = {
        it: (draw.accuracy(it) - draw.baseline) / len(draw.outcome(it).ledger) for it in REGIMES
    }
    return value.pop(UNSUPERVISED) - max(value.values())


def more_rows_narrow_the_gap(draw: Draw) -> float:
    return _gap(draw, AT_30) - _gap(draw, AT_883)


def more_columns_widen_the_gap(draw: Draw) -> float:
    return _gap(draw.with_noise(30), AT_150) - _gap(draw, AT_150)


def error_is_higher_on_test(draw: Draw) -> float:
    train, held_out = draw.scores(SUPERVISED)
    return train - held_out
