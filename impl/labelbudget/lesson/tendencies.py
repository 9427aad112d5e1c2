"""Each tendency as a difference on one draw: above 0 where it holds. The names are the claims'."""

import numpy as np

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

AT_30, _, AT_150, AT_400, AT_883 = BUDGETED


def few_labels_beat_baseline(draw: Draw) -> float:
    return draw.row(AT_30).held_out - draw.baseline


def all_labels_beat_baseline(draw: Draw) -> float:
    return draw.accuracy(SUPERVISED) - draw.baseline


def every_budget_helps(draw: Draw) -> float:
    return float(np.diff([draw.row(regime).held_out for regime in BUDGETED]).min())


def labels_pay_less_and_less(draw: Draw) -> float:
    first, most, every = map(draw.row, (AT_30, AT_400, AT_883))
    early = (first.held_out - draw.baseline) / first.labels
    return early - (every.held_out - most.held_out) / (every.labels - most.labels)


def two_clusters_add_nothing(draw: Draw) -> float:
    return draw.baseline - draw.accuracy(CLUSTERED[0])


def six_clusters_beat_baseline(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.baseline


def six_clusters_beat_two(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.accuracy(CLUSTERED[0])


def six_clusters_beat_150_labels(draw: Draw) -> float:
    return draw.accuracy(UNSUPERVISED) - draw.row(AT_150).held_out


def pseudo_labels_beat_a_guess(draw: Draw) -> float:
    guessed, labels = draw.outcome(SEMI_SUPERVISED).pseudo_labels, draw.split.train_labels
    commonest, unbought = np.bincount(labels).argmax(), guessed != UNKNOWN
    return float((guessed == labels)[unbought].mean() - (commonest == labels)[unbought].mean())


def unlabelled_rows_help(draw: Draw) -> float:
    return draw.accuracy(SEMI_SUPERVISED) - draw.accuracy(SEMI_SUPERVISED.control())


def directed_visits_find_more(draw: Draw) -> float:
    return float(draw.outcome(REINFORCEMENT).returns[-1] - draw.random_returns()[-1])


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
        regime: (draw.accuracy(regime) - draw.baseline) / len(draw.outcome(regime).ledger)
        for regime in REGIMES
    }
    return value.pop(UNSUPERVISED) - max(value.values())


def more_rows_narrow_the_gap(draw: Draw) -> float:
    return draw.row(AT_30).gap - draw.row(AT_883).gap


def more_columns_widen_the_gap(draw: Draw) -> float:
    return draw.with_noise(30).row(AT_150).gap - draw.row(AT_150).gap


def error_is_higher_on_test(draw: Draw) -> float:
    return draw.score(SUPERVISED).gap
