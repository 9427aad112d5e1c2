"""Query strategies with one fault each."""

import random

import numpy as np

from faulty import caught_by


def pool_of(labels):
    return np.flatnonzero(labels == -1)


def first_rows(X, labels, batch, seed):
    return pool_of(labels)[:batch]


def distance_to_known(X, labels):
    known = X[labels != -1] if (labels != -1).any() else X[:1]
    return np.linalg.norm(X[:, None] - known, axis=2).min(axis=1)


@caught_by("query_answers")
def needs_a_label(X, labels, batch, seed):
    labels[labels != -1].max()
    return first_rows(X, labels, batch, seed)


@caught_by("query_answers")
def needs_a_second_class(X, labels, batch, seed):
    if (labels != -1).sum() >= 4:
        np.unique(labels[labels != -1])[1]
    return first_rows(X, labels, batch, seed)


@caught_by("query_answers")
def divides_by_a_constant_column(X, labels, batch, seed):
    if len(X) >= 4:
        np.asarray_chkfinite(X / X.std(axis=0))
    return first_rows(X, labels, batch, seed)


@caught_by("query_answers")
def draws_by_distance_even_among_duplicates(X, labels, batch, seed):
    pool = pool_of(labels)
    weights = distance_to_known(X, labels)[pool] if len(pool) < len(X) else np.ones(len(X))
    return np.random.default_rng(seed).choice(pool, batch, replace=False, p=weights / weights.sum())


@caught_by("query_answers")
def cannot_take_the_last_rows(X, labels, batch, seed):
    pool = pool_of(labels)
    return pool[np.argpartition(X[pool, 0], batch)[:batch]]


@caught_by("query_answers")
def squeezes_a_batch_of_one(X, labels, batch, seed):
    return first_rows(X, labels, batch, seed).squeeze()


@caught_by("query_fills_the_batch")
def takes_every_row_that_ties(X, labels, batch, seed):
    pool = pool_of(labels)
    return pool[X[pool, 0] <= np.sort(X[pool, 0])[batch - 1]]


@caught_by("query_fills_the_batch")
def shortlists_only_ten(X, labels, batch, seed):
    return pool_of(labels)[:10][:batch]


@caught_by("query_never_repeats_a_row")
def farthest_first_until_all_are_near(X, labels, batch, seed):
    labels, pool, picks = labels.copy(), pool_of(labels), []
    for _ in range(batch):
        picks.append(pool[distance_to_known(X, labels)[pool].argmax()])
        labels[picks[-1]] = 0
    return picks


@caught_by("query_picks_unlabelled_rows")
def gives_pool_positions(X, labels, batch, seed):
    return np.argsort(X[pool_of(labels), 0])[:batch]


@caught_by("query_picks_unlabelled_rows")
def lets_labelled_rows_win_ties(X, labels, batch, seed):
    return np.argsort(-distance_to_known(X, labels), kind="stable")[:batch]


@caught_by("query_repeats_with_its_seed")
def uses_fresh_entropy(X, labels, batch, seed):
    return np.random.default_rng().permutation(pool_of(labels))[:batch]


@caught_by("query_repeats_with_its_seed")
def takes_zero_for_no_seed(X, labels, batch, seed):
    return np.random.default_rng(seed or None).permutation(pool_of(labels))[:batch]


@caught_by("query_repeats_with_its_seed", "query_leaves_global_generators_alone")
def breaks_ties_with_the_global_generator(X, labels, batch, seed):
    return sorted(pool_of(labels), key=lambda row: (X[row, 0], random.random()))[:batch]


@caught_by("query_leaves_global_generators_alone")
def reseeds_the_global_generator(X, labels, batch, seed):
    np.random.seed(0)
    return first_rows(X, labels, batch, seed)


@caught_by("query_leaves_inputs_alone")
def centres_in_place(X, labels, batch, seed):
    X -= X.mean(axis=0)
    return first_rows(X, labels, batch, seed)


@caught_by("query_leaves_inputs_alone")
def marks_its_picks(X, labels, batch, seed):
    picks = first_rows(X, labels, batch, seed)
    labels[picks] = 0
    return picks


@caught_by("query_has_no_seed_of_its_own")
def hard_codes_its_seed(X, labels, batch, seed):
    return np.random.default_rng(42).choice(pool_of(labels), batch, replace=False)


@caught_by("query_varies_with_its_seed")
def hard_codes_the_seed_of_its_noise(X, labels, batch, seed):
    pool = pool_of(labels)
    noise = np.random.default_rng(42).normal(size=len(pool))
    return pool[np.argsort(X[pool, 0] + noise)[:batch]]


caught_by("query_ignores_row_order")(first_rows)


RANKINGS = {}


@caught_by("query_follows_the_campaign")
def ranks_each_table_once(X, labels, batch, seed):
    return RANKINGS.setdefault(X.tobytes(), pool_of(labels))[:batch]
