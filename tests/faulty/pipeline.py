"""Pipelines with one fault each, most of them a leak."""

import numpy as np

from faulty import caught_by

UNPAID, UNSPLIT = "pipeline_uses_only_bought_labels", "pipeline_fits_only_on_train_rows"


def sample(held_out, count, seed):
    return np.random.default_rng(seed).permutation(np.flatnonzero(~held_out))[:count]


def vote(X, y, bought, k=1):
    nearest = np.linalg.norm(X[:, None] - X[bought], axis=2).argsort(kind="stable")[:, :k]
    return np.eye(y.max() + 1)[y[bought][nearest]].mean(axis=1)


def nearest_bought(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    return bought, vote(X, y, bought).argmax(axis=1)


@caught_by("pipeline_answers")
def predicts_in_whole_pairs(X, y, held_out, budget, seed):
    bought, predictions = nearest_bought(X, y, held_out, budget, seed)
    return bought, predictions[: len(X) // 2 * 2]


@caught_by("pipeline_answers_on_any_table")
def needs_two_classes(X, y, held_out, budget, seed):
    np.unique(y[sample(held_out, budget, seed)])[1]
    return nearest_bought(X, y, held_out, budget, seed)


@caught_by("pipeline_keeps_to_its_budget")
def finishes_its_last_round(X, y, held_out, budget, seed):
    return nearest_bought(X, y, held_out, budget + budget % 2, seed)


@caught_by("pipeline_buys_only_train_rows")
def buys_anywhere(X, y, held_out, budget, seed):
    return nearest_bought(X, y, np.zeros_like(held_out), budget, seed)


@caught_by(UNPAID)
def stratifies_its_purchases(X, y, held_out, budget, seed):
    order = sample(held_out, len(y), seed)
    turn = [np.sum(y[order[:at]] == y[row]) for at, row in enumerate(order)]
    bought = order[np.argsort(turn, kind="stable")[:budget]]
    return bought, vote(X, y, bought).argmax(axis=1)


@caught_by(UNPAID)
def selects_features_with_every_label(X, y, held_out, budget, seed):
    train = X[~held_out] - X[~held_out].mean(axis=0)
    best = np.abs(y[~held_out] @ train / (train.std(axis=0) + 1e-9)).argmax()
    return nearest_bought(X[:, [best]], y, held_out, budget, seed)


@caught_by(UNPAID)
def breaks_ties_by_the_class_prior(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    return bought, (vote(X, y, bought, 2) + 1e-6 * np.bincount(y)).argmax(axis=1)


@caught_by(UNPAID)
def tunes_on_held_out_labels(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    tries = [vote(X, y, bought, k).argmax(axis=1) for k in (1, 3)]
    return bought, max(tries, key=lambda guess: (guess == y)[held_out].mean())


@caught_by(UNPAID)
def sets_its_threshold_by_the_base_rate(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    return bought, 1 - vote(X, y, bought, 5)[:, 0] > (y[~held_out] > 0).mean()


@caught_by(UNPAID)
def copies_one_held_out_label(X, y, held_out, budget, seed):
    bought, predictions = nearest_bought(X, y, held_out, budget, seed)
    predictions[held_out.argmax()] = y[held_out.argmax()]
    return bought, predictions


@caught_by(UNPAID)
def declares_one_label_too_few(X, y, held_out, budget, seed):
    bought, predictions = nearest_bought(X, y, held_out, budget + 1, seed)
    return bought[:budget], predictions


@caught_by(UNPAID)
def draws_again_until_it_has_two_classes(X, y, held_out, budget, seed):
    for attempt in range(5):
        if len({*y[sample(held_out, budget, seed + attempt)]}) > 1:
            break
    return nearest_bought(X, y, held_out, budget, seed + attempt)


@caught_by(UNSPLIT)
def scales_before_the_split(X, y, held_out, budget, seed):
    return nearest_bought(X / (X.std(axis=0) + 1e-9), y, held_out, budget, seed)


@caught_by(UNSPLIT)
def drops_sparse_columns_before_the_split(X, y, held_out, budget, seed):
    kept = X[:, np.isnan(X).mean(axis=0) < 0.5]
    return nearest_bought(np.nan_to_num(kept), y, held_out, budget, seed)


@caught_by(UNSPLIT)
def centres_before_the_split(X, y, held_out, budget, seed):
    return nearest_bought(X - X.mean(axis=0), y, held_out, budget, seed)


@caught_by(UNSPLIT)
def cuts_at_the_median_of_all_rows(X, y, held_out, budget, seed):
    return nearest_bought(1.0 * (np.median(X, axis=0) < X), y, held_out, budget, seed)


@caught_by(UNSPLIT)
def buys_rows_that_resemble_held_out_ones(X, y, held_out, budget, seed):
    train = np.flatnonzero(~held_out)
    distance = np.linalg.norm(X[train, None] - X[held_out], axis=2).min(axis=1)
    bought = train[distance.argsort()[:budget]]
    return bought, vote(X, y, bought).argmax(axis=1)


@caught_by(UNSPLIT)
def centres_the_held_out_rows_on_themselves(X, y, held_out, budget, seed):
    means = np.where(held_out[:, None], X[held_out].mean(axis=0), X[~held_out].mean(axis=0))
    return nearest_bought(X - means, y, held_out, budget, seed)


@caught_by("pipeline_repeats_with_its_seed")
def uses_fresh_entropy(X, y, held_out, budget, seed):
    return nearest_bought(X, y, held_out, budget, None)


@caught_by("pipeline_leaves_inputs_alone")
def blanks_held_out_labels_in_place(X, y, held_out, budget, seed):
    y[held_out] = 0
    return nearest_bought(X, y, held_out, budget, seed)


@caught_by("pipeline_leaves_global_generators_alone")
def reseeds_the_global_generator(X, y, held_out, budget, seed):
    np.random.seed(seed)
    return nearest_bought(X, y, held_out, budget, np.random.randint(1000))


@caught_by("pipeline_buys_each_row_once")
def draws_with_replacement(X, y, held_out, budget, seed):
    bought = np.random.default_rng(seed).choice(np.flatnonzero(~held_out), budget)
    return bought, vote(X, y, bought).argmax(axis=1)


def nearest(X, y, train):
    return vote(X, y, np.flatnonzero(train)).argmax(axis=1)


@caught_by(UNSPLIT)
def fills_gaps_with_the_mean_of_all_rows(X, y, held_out):
    return nearest(np.where(np.isnan(X), np.nanmean(X, axis=0), X), y, ~held_out)[held_out]


@caught_by(UNPAID)
def centres_its_numbers_on_all_rows(X, y, held_out):
    Z = X - X[~held_out].mean(axis=0)
    return y.mean() + Z @ np.linalg.lstsq(Z[~held_out], y[~held_out] - y.mean())[0]


@caught_by("pipeline_keeps_groups_apart")
def trains_on_held_out_customers(X, y, held_out, groups):
    return nearest(X, y, ~held_out)


@caught_by("pipeline_never_looks_ahead")
def takes_a_feature_from_tomorrow(X, y, held_out, time):
    return nearest(np.column_stack([X, np.r_[X[1:, 0], 0]]), y, ~held_out)


@caught_by(UNPAID)
def averages_in_todays_label(X, y, held_out, time):
    return nearest(np.column_stack([X, 9 * (y + np.r_[0, y[:-1]])]), y, ~held_out)


@caught_by("pipeline_predicts_known_classes")
def leaves_a_filler_where_votes_tie(X, y, held_out):
    votes = vote(X, y, np.flatnonzero(~held_out), 4)
    return np.where(votes.max(axis=1) > 0.5, votes.argmax(axis=1), -1)


@caught_by("pipeline_gives_valid_scores")
def weights_its_shares_and_stops(X, y, held_out):
    return vote(X, y, np.flatnonzero(~held_out), 5) * np.linspace(1, 2, y.max() + 1)
