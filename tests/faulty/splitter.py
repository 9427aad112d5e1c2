"""Splitters with one fault each."""

import numpy as np

from faulty import caught_by


def cut(n, size, seed):
    order = np.random.default_rng(seed).permutation(n)
    return order[size:], order[:size]


@caught_by("splitter_answers")
def divides_by_its_seed(n, fraction, seed):
    return cut(n, round(n * fraction), n // seed)


@caught_by("splitter_keeps_the_sides_apart")
def rounds_both_sides_up(n, fraction, seed):
    order = np.random.default_rng(seed).permutation(n)
    return order[int(n * fraction) :], order[: int(np.ceil(n * fraction))]


@caught_by("splitter_places_every_row_once")
def rounds_both_sides_down(n, fraction, seed):
    order = np.random.default_rng(seed).permutation(n)
    return order[n - int(n * (1 - fraction)) :], order[: int(n * fraction)]


@caught_by("splitter_places_every_row_once")
def draws_with_replacement(n, fraction, seed):
    held_out = np.random.default_rng(seed).choice(n, round(n * fraction))
    return np.setdiff1d(np.arange(n), held_out), held_out


@caught_by("splitter_holds_out_its_share")
def adds_one_to_round_up(n, fraction, seed):
    return cut(n, int(n * fraction) + 1, seed)


@caught_by("splitter_holds_out_its_share")
def tosses_a_coin_for_each_row(n, fraction, seed):
    return cut(n, np.random.default_rng(seed).binomial(n, fraction), seed)


@caught_by("splitter_repeats_with_its_seed")
def uses_fresh_entropy(n, fraction, seed):
    return cut(n, round(n * fraction), None)


@caught_by("splitter_varies_with_its_seed")
def hard_codes_its_seed(n, fraction, seed):
    return cut(n, round(n * fraction), 42)


@caught_by("splitter_leaves_global_generators_alone")
def reseeds_the_global_generator(n, fraction, seed):
    np.random.seed(seed)
    return cut(n, round(n * fraction), np.random.randint(1000))
