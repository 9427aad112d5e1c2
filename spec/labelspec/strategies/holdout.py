"""Tables whose rows belong to entities, or come in an order in time."""

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kinds.holdout import HoldoutCase
from labelspec.law import Cases
from labelspec.strategies.tables import seeds

NOISY_GROUPS, ROWS_IN_EACH = 200, 4


def holdout_cases(*parts: str) -> Cases:
    """With these of "groups" and "time" always, and the other at times. Rows come in any order."""

    @st.composite
    def cases(draw: st.DrawFn) -> HoldoutCase:
        has = {*parts, draw(st.sampled_from(["groups", "time"]))}
        group_count, moment_count = draw(st.integers(2, 8)), draw(st.integers(2, 8))
        # Every group is at every moment once, so that they can be parted; the rest is uneven.
        pairs = [(group, moment) for group in range(group_count) for moment in range(moment_count)]
        pairs += draw(st.lists(st.sampled_from(pairs), max_size=20))
        pairs += pairs[-1:] * draw(st.sampled_from([0, 0, 50]))
        groups, time = np.random.default_rng(draw(seeds())).permutation(pairs).T
        dataset = Dataset(
            np.zeros((len(pairs), 1)),
            np.zeros(len(pairs), int),
            groups=groups * draw(st.sampled_from([1, 7])) if "groups" in has else None,
            time=time * draw(st.sampled_from([1, 0.25, -10])) if "time" in has else None,
        )
        share = draw(st.sampled_from([0.3, 0.05, 0.5, 0.9]))
        return HoldoutCase(dataset, share, draw(st.integers(2, 5)), draw(seeds()))

    return lambda tables: cases()


def group_noise_cases() -> Cases:
    """Each group has a coin's toss for its label, and features by which it can be recognised."""

    def case(seed: int) -> HoldoutCase:
        rng = np.random.default_rng(seed)
        groups = rng.permutation(NOISY_GROUPS * ROWS_IN_EACH) % NOISY_GROUPS
        features, labels = rng.normal(size=(NOISY_GROUPS, 3)), rng.integers(0, 2, NOISY_GROUPS)
        return HoldoutCase(Dataset(features[groups], labels[groups], groups=groups), 0.4, 2, seed)

    return lambda tables: seeds().map(case)
