"""The law of two implementations. `labelbudget check` tries it on ours and `labelminimal`."""

import numpy as np

from labelspec.kinds.implementation import Implementation, RunCase
from labelspec.law import expect_equal, given_that, law
from labelspec.strategies.implementation import lesson_cases


def _without_tied_distances(case: RunCase) -> RunCase:
    """Equal distances differ once rounded, and the spec leaves the order of arithmetic open."""
    features = case.split.dataset.features
    noise = np.random.default_rng(case.seed).normal(0, 0.01, features.shape)
    return case.having(features=features + noise) if case.regime.k_means else case


@law("pair", cases=lesson_cases(streams="lesson"), prepare=_without_tied_distances, examples=120)
def implementations_agree(pair: tuple[Implementation, Implementation], case: RunCase) -> None:
    """Under the lesson's streams, two implementations make the same purchases and predictions.

    So the one that is written to be read says what the one that is written to be fast does.
    """
    one, other = (case.run(subject) for subject in pair)
    if one.clustering and one.clustering.rescued:
        given_that(not case.regime.k_means.rounds, "two members may be equally far from their mean")
    expect_equal(case.observable(one), case.observable(other))
